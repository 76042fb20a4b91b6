//! What the engine says unasked, and who hears it.

use api::{ClickTarget, Event, GetStartup};
use sycamore::prelude::*;

use crate::ground::{focus, ipc};
use crate::model::{App, Route, Toast};
use crate::views::changes;

/// Listens before it asks which home is open, so that no event falls between the two.
pub fn connect(app: App) {
    let scope = use_current_scope();
    app.attempt(async move {
        ipc::on_event(move |event| scope.run_in(|| hear(app, event))).await?;
        app.enter(ipc::call(GetStartup {}).await?);
        Ok(())
    });
}

fn hear(app: App, event: Event) {
    match event {
        Event::LibraryChanged => app.refresh_library(),
        Event::StatusChanged(status) => {
            app.status.set(status);
            app.refresh_queue();
        }
        Event::Progress(progress) => app.show_progress(progress),
        Event::QueueRan(report) => changes::announce(app, report),
        Event::Show(target) => arrive_at(app, target),
        Event::TroublesChanged(troubles) => app.troubles.set(troubles),
        Event::HomeOpened(Ok(startup)) => app.enter(*startup),
        Event::HomeOpened(Err(problem)) => app.toast.set(Some(Toast::problem(&problem))),
        Event::IndexChanged(state) => app.index.set(state),
        // The shell makes notifications of these.
        Event::Noticed(_) => {}
    }
}

/// The user comes from another program, and may well type on as if they were still there.
fn arrive_at(app: App, target: ClickTarget) {
    app.close_layers();
    match target {
        ClickTarget::Conversation(id) => app.open(&id),
        ClickTarget::NeedsYou => app.route.set(Route::NeedsYou),
    }
    focus::rest_on_page();
}
