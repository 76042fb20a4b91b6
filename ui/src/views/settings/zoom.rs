//! How large the window draws everything. The shell applies what is saved.

use api::{Settings, ZOOMS};
use sycamore::prelude::*;

use crate::commands::Shortcut;
use crate::model::{App, MenuItem, Toast, Tone};

const NORMAL: u32 = 100;

/// Where one of the three shortcuts leads from `percent`. None where it would change nothing.
fn next(shortcut: Shortcut, percent: u32) -> Option<u32> {
    match shortcut {
        Shortcut::ZoomIn => ZOOMS.into_iter().find(|&it| it > percent),
        Shortcut::ZoomOut => ZOOMS.into_iter().rfind(|&it| it < percent),
        _ => (percent != NORMAL).then_some(NORMAL),
    }
}

fn percent(app: App) -> u32 {
    app.settings().zoom.unwrap_or(NORMAL)
}

fn zoomed(app: App, percent: u32) -> Settings {
    Settings { zoom: (percent != NORMAL).then_some(percent), ..app.settings() }
}

pub fn zoom_commands(app: App) -> Vec<MenuItem> {
    let command = |shortcut: Shortcut| {
        let percent = next(shortcut, untrack(|| percent(app)))?;
        Some(shortcut.item(move || {
            app.toast.set(Some(Toast::new(Tone::Neutral, t!("zoom-now", percent = percent))));
            app.attempt(app.save_settings(zoomed(app, percent)));
        }))
    };
    [Shortcut::ZoomIn, Shortcut::ZoomOut, Shortcut::ZoomReset].into_iter().filter_map(command).collect()
}

pub fn zoom_setting(app: App, save: impl Fn(Settings) + Copy + 'static) -> View {
    let button = |shortcut: Shortcut| {
        let (icon, _) = untrack(|| shortcut.look());
        let step = move |_| next(shortcut, percent(app)).into_iter().for_each(|percent| save(zoomed(app, percent)));
        view! {
            button(r#type="button", class="icon-button", title=shortcut.hint(), aria-label=shortcut.look().1,
                disabled=next(shortcut, percent(app)).is_none(), on:click=step) { (icon) }
        }
    };
    let (smaller, larger) = (button(Shortcut::ZoomOut), button(Shortcut::ZoomIn));
    view! {
        div(class="setting") {
            span(class="setting-name") { (t!("zoom")) }
            div(class="stepper", data-steps="") { (smaller) span(role="status") { (format!("{}%", percent(app))) } (larger) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_leads_to_the_nearest_zoom_and_stops_at_the_ends() {
        let steps = |percent| [Shortcut::ZoomOut, Shortcut::ZoomIn, Shortcut::ZoomReset].map(|it| next(it, percent));
        assert_eq!(steps(100), [Some(90), Some(110), None]);
        assert_eq!(steps(80), [None, Some(90), Some(100)]);
        assert_eq!(steps(150), [Some(125), None, Some(100)]);
        assert_eq!(steps(120), [Some(110), Some(125), Some(100)]);
    }
}
