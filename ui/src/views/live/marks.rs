//! What a row and a conversation's header show of DSH's work and of the queue.

use std::rc::Rc;

use api::{Action, Activity, Pending, Session};
use sycamore::prelude::*;

use super::commands::{can_cancel, open_in_dsh};
use crate::ground::Icon;
use crate::model::{App, MainPane, wording};
use crate::widgets::text_button;

/// Each with its class, icon and word.
fn marks(session: ReadSignal<Rc<Session>>, draw: fn(&'static str, Icon, String) -> View) -> View {
    let state = create_selector(move || {
        session.with(|session| (session.activity, !session.queued.is_empty(), session.is_waiting_to_run()))
    });
    let drawn = move || {
        let (activity, is_queued, waits_to_run) = state.get();
        let queued = is_queued
            .then(|| ("queued", Icon::Clock, if waits_to_run { t!("waiting-to-run") } else { t!("activity-queued") }));
        let marks = wording::activity(activity).into_iter().chain(queued);
        marks.map(|(class, icon, word)| draw(class, icon, word)).collect::<Vec<_>>()
    };
    view! { (drawn()) }
}

pub fn row_marks(session: ReadSignal<Rc<Session>>) -> View {
    marks(session, |state, icon, word| {
        let label = word.clone();
        view! { span(class="row-mark", data-state=state, role="img", title=word, aria-label=label) { (icon) } }
    })
}

#[component(inline_props)]
pub fn HeaderMarks(session: ReadSignal<Rc<Session>>) -> View {
    marks(session, |state, icon, word| view! { span(class="badge state-badge", data-state=state) { (icon) (word) } })
}

/// Under the header: what DSH waits for, and what waits for DSH.
#[component(inline_props)]
pub fn LiveStrips(session: ReadSignal<Rc<Session>>) -> View {
    let app: App = use_context();
    let needs_you = create_selector(move || session.with(|session| matches!(session.activity, Activity::NeedsYou(_))));
    let queued = create_selector(move || session.with(|session| (session.queued.clone(), session.title.clone())));

    let request = move || {
        let open = text_button(Icon::External, || t!("open-in-dsh"), move || open_in_dsh(app, &session.get_clone()));
        view! { div(class="standing request") { (Icon::Bell) p { (t!("answer-in-dsh")) } (open) } }
    };
    let waiting = move || {
        let (mut queued, title) = queued.get_clone();
        // Waiting prompts are shown where they belong, after the last turn.
        queued.retain(|pending| pending.action != Action::Prompt);
        let Pending { action, undo, .. } = queued.first()?;
        let text = match queued.len() {
            1 if *action == Action::Rename => t!("waiting-title"),
            1 => wording::waiting(action, *undo, 1, title.as_deref()),
            count => t!("changes-waiting", count = count),
        };
        let review = move |_| app.route.set(MainPane::Queue);
        let cancel = move |_| app.cancel_queued(vec![session.with(|session| session.id.clone().into())], None);
        let cancel = session
            .with_untracked(|session| can_cancel(session))
            .then(|| view! { button(class="button", on:click=cancel) { (t!("cancel")) } });
        Some(view! {
            div(class="standing waiting") {
                (Icon::Clock) p { (text) } button(class="button", on:click=review) { (t!("details")) } (cancel)
            }
        })
    };
    view! { (needs_you.get().then(request)) (waiting()) }
}
