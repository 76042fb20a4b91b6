//! The menus that narrow a search.

use api::{DAY, Destination, Filters, Speaker};
use sycamore::prelude::*;

use crate::commands::filter_chip;
use crate::model::App;

/// The ages, in days, that a conversation's last prompt must be within or its start beyond.
#[derive(Clone, Copy, PartialEq)]
enum Period {
    Within(i64),
    Beyond(i64),
}

#[derive(Clone, Copy)]
pub struct Choices {
    workspace: Signal<Option<Destination>>,
    age: Signal<Option<Period>>,
    speaker: Signal<Option<Speaker>>,
    archived: Signal<Option<bool>>,
}

impl Choices {
    pub fn new() -> Self {
        let (workspace, age) = (create_signal(None), create_signal(None));
        Self { workspace, age, speaker: create_signal(None), archived: create_signal(None) }
    }

    pub fn reset(self) {
        batch(|| {
            self.workspace.set(None);
            self.age.set(None);
            self.speaker.set(None);
            self.archived.set(None);
        });
    }

    pub fn filters(self) -> Filters {
        let ago = |days| Some(js_sys::Date::now() as i64 - days * DAY);
        let (since, until) = match self.age.get() {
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
        view! { div(class="search-filters") { (chips) } }
    }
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
