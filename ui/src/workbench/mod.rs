//! An open home: the sidebar beside whatever the route names.

mod place;

use api::{Code, Problem};
use sycamore::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use crate::actions::RowAction;
use crate::commands::{self, Shortcut};
use crate::conversation::Conversation;
use crate::dom;
use crate::health::{self, Checkup};
use crate::keys::Chord;
use crate::live::{NeedsYou, QueuePage};
use crate::sidebar::Sidebar;
use crate::state::{App, Route};
use crate::table::{Scope, TableMemory, TablePage};
use crate::trash::TrashAndHistory;
use crate::widgets::{Icon, ToastLayer, empty_state};

#[component]
pub fn Workbench() -> View {
    let app: App = use_context();
    let (archive, everything) = (TableMemory::new(Scope::Archive), TableMemory::new(Scope::Everything));
    let route = create_selector(move || app.route.get_clone());
    let problems = create_selector(move || home_problems(app));
    let checkup = Checkup::start(app);
    provide_context(checkup);
    commands::offer_everywhere(app, checkup);
    place::remember(app);
    let banners = health::banners(app, problems);
    dom::listen("keydown", move |event| on_key(app, event));
    dom::listen("contextmenu", keep_browser_menu_for_text);

    view! {
        div(class="workbench") {
            Sidebar()
            main {
                div(class="banners") { (banners) }
                (match route.get_clone() {
                    Route::Nothing => view! { NothingOpen() },
                    Route::Conversation(id) => view! { Conversation(id=id) },
                    Route::NeedsYou => view! { NeedsYou() },
                    Route::Queue => view! { QueuePage() },
                    Route::AllSessions => view! { TablePage(scope=Scope::Everything, memory=everything) },
                    Route::Archive => view! { TablePage(scope=Scope::Archive, memory=archive) },
                    Route::Trash => view! { TrashAndHistory() },
                    Route::Health(only) => untrack(|| health::page(only)),
                })
                ToastLayer(toast=app.toast)
            }
        }
    }
}

#[component]
fn NothingOpen() -> View {
    let app: App = use_context();
    let empty = create_selector(move || app.shelf.with(|shelf| shelf.is_loaded().then(|| shelf.is_empty())));
    view! {
        (empty.get().map(|empty| match empty {
            true => empty_state(Icon::Conversation, t!("home-empty"), t!("home-empty-advice")),
            false => empty_state(Icon::Conversation, t!("nothing-open"), t!("nothing-open-advice", palette = Shortcut::Palette.chord().label())),
        }))
    }
}

fn home_problems(app: App) -> Vec<Problem> {
    let mut problems = app.shelf.with(|shelf| shelf.problems().to_vec());
    problems.extend(app.status.with(|status| status.interrupted).then(|| Code::Interrupted.into()));
    problems.extend(app.startup.with(|startup| startup.as_ref()?.settings_problem.clone()));
    problems
}

fn on_key(app: App, event: &KeyboardEvent) {
    let is_free = !event.repeat()
        && !event.default_prevented()
        && dom::closest(event, "dialog, input, textarea, .sidebar").is_none();
    if let Some(chord) = Chord::pressed(event).filter(|chord| is_free && chord.key == "Delete") {
        act_on_what_is_read(app, &chord);
        event.prevent_default();
    }
}

fn act_on_what_is_read(app: App, chord: &Chord) {
    let Route::Conversation(id) = app.route.get_clone() else { return };
    let targets = Vec::from_iter(app.shelf.with(|shelf| shelf.session(&id)));
    RowAction::for_chord(app, chord, &targets).into_iter().for_each(|action| action.run(app, &targets));
}

/// Elsewhere the browser's menu offers only Back and Reload, which make no sense in an app.
fn keep_browser_menu_for_text(event: &MouseEvent) {
    let has_selection = window().get_selection().ok().flatten().is_some_and(|selection| !selection.is_collapsed());
    if !has_selection && dom::closest(event, "input, textarea").is_none() {
        event.prevent_default();
    }
}
