//! The menus that narrow a search.

use api::{DAY, Destination, Filters, Speaker};
use sycamore::prelude::*;

use crate::commands::filter_chip;
use crate::ground::dom;
use crate::model::App;
use crate::widgets::{focus_field, search_field};

/// The ages, in days, that a conversation's last prompt must be within or its start beyond.
#[derive(Clone, Copy, PartialEq)]
enum Period {
    Within(i64),
    Beyond(i64),
    /// Between two days that the user gives.
    Days,
}

#[derive(Clone, Copy)]
pub struct Choices {
    workspace: Signal<Option<Destination>>,
    age: Signal<Option<Period>>,
    speaker: Signal<Option<Speaker>>,
    archived: Signal<Option<bool>>,
    /// The first and the last, as `2026-05-31` or empty.
    days: [Signal<String>; 2],
    file: Signal<Option<String>>,
}

impl Choices {
    pub fn new(app: App) -> Self {
        let (workspace, age) = (create_signal(None), create_signal(None));
        Self {
            workspace,
            age,
            speaker: create_signal(None),
            archived: create_signal(None),
            days: [(); 2].map(|()| create_signal(String::new())),
            file: app.changed_file,
        }
    }

    pub fn reset(self) {
        batch(|| {
            self.workspace.set(None);
            self.age.set(None);
            self.speaker.set(None);
            self.archived.set(None);
            self.file.set(None);
        });
    }

    pub fn filters(self) -> Filters {
        let ago = |days| Some(js_sys::Date::now() as i64 - days * DAY);
        let [mut first, mut last] = self.days.map(|day| day.get_clone());
        if !last.is_empty() && first > last {
            std::mem::swap(&mut first, &mut last);
        }
        let (since, until) = match self.age.get() {
            Some(Period::Days) => (midnight(&first, 0), midnight(&last, 1)),
            Some(Period::Within(days)) => (ago(days), None),
            Some(Period::Beyond(days)) => (None, ago(days)),
            None => (None, None),
        };
        Filters {
            workspace: self.workspace.get_clone(),
            since,
            until,
            speaker: self.speaker.get(),
            archived: self.archived.get(),
            changed: self.file.get_clone().filter(|path| !path.trim().is_empty()),
        }
    }

    pub fn view(self, app: App) -> View {
        let workspaces = move || {
            let named = |it: &api::Workspace| (Destination::Workspace(it.id.clone()), it.title.clone());
            let ungrouped = (Destination::Ungrouped, t!("ungrouped"));
            app.library.with(|library| library.workspaces().iter().map(named).chain([ungrouped]).collect())
        };
        let ages = || {
            vec![
                (Period::Within(1), t!("search-past-day")),
                (Period::Within(7), t!("search-past-week")),
                (Period::Within(30), t!("search-past-month")),
                (Period::Within(365), t!("search-past-year")),
                (Period::Beyond(30), t!("search-before-month")),
                (Period::Days, t!("search-between")),
            ]
        };
        let speakers = || {
            [Speaker::User, Speaker::Assistant, Speaker::Reasoning, Speaker::Tool]
                .map(|it| (it, speaker_name(it)))
                .into()
        };
        let states = || vec![(false, t!("search-not-archived")), (true, t!("search-archived"))];
        let chips = vec![
            chip(app, self.workspace, || [t!("search-workspace"), t!("search-any-workspace")], workspaces),
            chip(app, self.age, || [t!("search-date"), t!("search-any-date")], ages),
            chip(app, self.speaker, || [t!("search-speaker"), t!("search-any-speaker")], speakers),
            chip(app, self.archived, || [t!("search-archive"), t!("search-any-archive")], states),
        ];
        let (has_days, has_file) = (
            create_selector(move || self.age.get() == Some(Period::Days)),
            create_selector(move || self.file.with(Option::is_some)),
        );
        let day = move |day: Signal<String>, label: fn() -> String| {
            view! {
                label {
                    small { (label()) }
                    input(r#type="date", class="field", data-empty=day.with(String::is_empty).then_some(""), bind:value=day)
                }
            }
        };
        let days = move || {
            let (first, last) =
                (day(self.days[0], || t!("search-first-day")), day(self.days[1], || t!("search-last-day")));
            view! { div(class="search-days") { (first) (last) } }
        };
        view! {
            div(class="search-filters") {
                (chips)
                button(class="chip", title=t!("search-by-file"), aria-pressed=dom::aria(has_file.get()),
                    on:click=move |_| self.file.set((!has_file.get()).then(String::new))) { (t!("search-file")) }
                (has_days.get().then(days))
                (has_file.get().then(|| untrack(|| self.file_field())))
            }
        }
    }

    fn file_field(self) -> View {
        let (node, typed) = (create_node_ref(), create_signal(self.file.get_clone().unwrap_or_default()));
        dom::after_change(*typed, move || {
            if self.file.with(|file| file.as_ref().is_some_and(|file| *file != typed.get_clone())) {
                self.file.set(Some(typed.get_clone()));
            }
        });
        dom::after_change(*self.file, move || {
            self.file
                .get_clone()
                .filter(|file| typed.is_alive() && *file != typed.get_clone())
                .into_iter()
                .for_each(|file| typed.set(file));
        });
        on_mount(move || focus_field(node));
        let field = search_field(typed, || t!("search-file-hint"));
        view! { div(r#ref=node, class="search-file") { (field) } }
    }
}

/// The local midnight that begins this day, or one after it.
fn midnight(day: &str, days_later: u32) -> Option<i64> {
    let date = js_sys::Date::new(&format!("{day}T00:00").into());
    let time = date.get_time().is_finite().then(|| date.set_date(date.get_date() + days_later))?;
    Some(time as i64)
}

pub fn speaker_name(speaker: Speaker) -> String {
    match speaker {
        Speaker::User => t!("you"),
        Speaker::Assistant => t!("assistant"),
        Speaker::Reasoning => t!("reasoning"),
        Speaker::Tool => t!("search-tool"),
    }
}

fn chip<T: Clone + PartialEq + 'static>(
    app: App,
    choice: Signal<Option<T>>,
    names: fn() -> [String; 2],
    options: impl Fn() -> Vec<(T, String)> + Copy + 'static,
) -> View {
    filter_chip(
        app.menu,
        || t!("search-filters"),
        names,
        options,
        move || choice.get_clone(),
        move |value| choice.set(value),
    )
}
