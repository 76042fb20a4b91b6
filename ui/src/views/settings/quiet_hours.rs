//! The time of day in which there are no notifications.

use api::QuietHours;
use sycamore::prelude::*;

use crate::widgets::option::switch;

const AT_FIRST: QuietHours = QuietHours { from: 22 * 60, until: 8 * 60 };

pub fn quiet_hours(
    current: impl Fn() -> Option<QuietHours> + Copy + 'static,
    save: impl Fn(Option<QuietHours>) + Copy + 'static,
) -> View {
    let hours = move || current().unwrap_or(AT_FIRST);
    let is_on = move || current().is_some();
    let toggle =
        switch(|| t!("quiet-hours"), || Some(t!("quiet-hours-hint")), is_on, move |on| save(on.then_some(AT_FIRST)));
    let from =
        time_field(|| t!("quiet-from"), move || hours().from, move |from| save(Some(QuietHours { from, ..hours() })));
    let until = time_field(
        || t!("quiet-until"),
        move || hours().until,
        move |until| save(Some(QuietHours { until, ..hours() })),
    );
    view! { (toggle) div(class="quiet-hours", hidden=!is_on()) { (from) (until) } }
}

/// A text field, since not every web view has one for times. What is no time is dropped when the field is left.
fn time_field(label: fn() -> String, current: impl Fn() -> u32 + Copy + 'static, save: impl Fn(u32) + 'static) -> View {
    let (minutes, typed) = (create_selector(current), create_signal(String::new()));
    create_effect(move || typed.set(written(minutes.get())));
    let commit = move |_| {
        if let Some(minutes) = read(&typed.get_clone()) {
            save(minutes);
        }
        typed.set(written(current()));
    };
    view! {
        label { (label) input(r#type="text", class="field", autocomplete="off", bind:value=typed, on:change=commit) }
    }
}

fn written(minutes: u32) -> String {
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

/// In minutes since midnight.
fn read(typed: &str) -> Option<u32> {
    let (hours, minutes) = typed.trim().split_once([':', '：', '.']).unwrap_or((typed.trim(), "0"));
    let (hours, minutes): (u32, u32) = (hours.parse().ok()?, minutes.parse().ok()?);
    (hours < 24 && minutes < 60).then(|| hours * 60 + minutes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_as_people_type_it() {
        assert_eq!(
            [" 7 ", "7:05", "23：59", "0.30"].map(|it| written(read(it).unwrap())),
            ["07:00", "07:05", "23:59", "00:30"]
        );
        assert_eq!(["", "24:00", "7:60", "-1", "noon"].map(read), [None; 5]);
    }
}
