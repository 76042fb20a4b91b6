//! An open home: the sidebar beside whatever the route names.

mod place;

use api::{Code, Problem};
use sycamore::prelude::*;
use web_sys::KeyboardEvent;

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
    let route = create_selector(move || app.route.get_clone().page());
    let problems = create_selector(move || home_problems(app));
    let checkup = Checkup::start(app);
    provide_context(checkup);
    commands::offer_for_home(app, checkup);
    place::remember(app);
    let banners = health::banners(app, problems);
    dom::listen("keydown", move |event| act_on_what_is_read(app, event));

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
                    Route::Trash | Route::History => view! { TrashAndHistory() },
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

/// The keys of a list's rows also act on the conversation that is being read. Copying is left to its text.
fn act_on_what_is_read(app: App, event: &KeyboardEvent) {
    let is_taken = event.repeat() || event.default_prevented() || dom::is_modal_open();
    let is_elsewhere = dom::closest(event, "dialog, input, textarea, .editor, .sidebar").is_some();
    let chord = Chord::pressed(event).filter(|chord| !chord.command && !is_taken && !is_elsewhere);
    let (Some(chord), Route::Conversation(id)) = (chord, app.route.get_clone()) else { return };
    let targets = Vec::from_iter(app.shelf.with(|shelf| shelf.session(&id)));
    if let Some(action) = RowAction::for_chord(app, &chord, &targets) {
        event.prevent_default();
        action.run(app, &targets);
    }
}
