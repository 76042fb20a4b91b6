//! The changes that wait, why each does, and the ways out.

use api::{Change, Code, QueueItem, Status, Subject};
use sycamore::prelude::*;

use super::commands::stop_turns;
use super::wording;
use crate::dialogs::Dialog;
use crate::locale;
use crate::state::App;
use crate::widgets::{Icon, empty_state, loading, problem_notice};

/// A batch names this many of its conversations.
const MAX_NAMED: usize = 5;

#[component]
pub fn QueuePage() -> View {
    let app: App = use_context();
    let items = create_selector(move || app.queue.with(|queue| queue.items.clone()));
    let state = create_selector(move || {
        app.queue.with(|queue| (queue.is_loaded, queue.problem.clone(), !queue.items.is_empty()))
    });
    view! {
        header(class="page-header") { div(class="page-title") { h1 { (t!("queue")) } } }
        Connection()
        (match state.get_clone() {
            (false, ..) => loading(),
            (_, Some(problem), _) => view! { div(class="banners") { (problem_notice(problem.clone())) } },
            (_, _, false) => empty_state(Icon::Clock, t!("queue-empty"), t!("queue-empty-advice")),
            _ => view! { ul(class="cards") { Indexed(list=items, view=move |item| queue_card(app, item)) } },
        })
    }
}

/// Says how a change would reach DSH now.
#[component]
fn Connection() -> View {
    let app: App = use_context();
    let status = create_selector(move || Status { waiting: 0, ..app.status.get_clone() });
    // A DSH in a container shows only by the conversations that it holds.
    let is_held =
        create_selector(move || app.queue.with(|it| it.items.iter().any(|it| it.reason.code == Code::DshRunning)));
    let strip = move || {
        let status = status.get_clone();
        let obstacle = status.obstacle.as_ref().filter(|obstacle| obstacle.code != Code::DshRunning);
        let text = match obstacle {
            Some(obstacle) => locale::problem(obstacle),
            None if status.connected => t!("route-live"),
            None if !status.dsh_running && is_held.get() => t!("problem-dsh-running"),
            None if !status.dsh_running => t!("route-disk"),
            None if status.companion_installed => t!("companion-not-loaded"),
            None => t!("route-queue"),
        };
        let offer = (status.dsh_running && !status.companion_installed).then(|| {
            let offer = move |_| app.dialog.set(Some(Dialog::CompanionOffer));
            view! { button(class="button", on:click=offer) { (Icon::Plug) (t!("companion-set-up")) } }
        });
        view! { div(class="standing connection") { (Icon::Info) p { (text) } (offer) } }
    };
    view! { (strip()) }
}

pub fn queue_card(app: App, item: QueueItem) -> View {
    let (count, code, at) = (item.subjects.len(), item.reason.code, item.at);
    let first = item.subjects.first().and_then(|subject| subject.title.clone());
    let (action, undo) = (item.action.clone(), item.undo);
    let heading = move || wording::waiting(&action, undo, count, first.as_deref());
    let reason = move || wording::reason(code, &app.status.get_clone());
    let cause = item.reason.path.clone().filter(|_| item.stuck).map(|path| view! { p { (path) } });
    let (state, icon) = if item.needs_user() { ("needs-you", Icon::Alert) } else { ("queued", Icon::Clock) };
    let named = (count > 1).then(|| names(app, &item.subjects));
    let heading = match item.subjects.as_slice() {
        [only] if app.shelf.with_untracked(|shelf| shelf.session(&only.session_id).is_some()) => {
            let id = only.session_id.clone();
            view! { button(class="card-title link", on:click=move |_| app.open(&id)) { (heading) } }
        }
        _ => view! { h2(class="card-title") { (heading) } },
    };
    let buttons = buttons(app, &item);
    view! {
        li(class="card", data-state=state) {
            (icon)
            div(class="card-text") { (heading) p { (reason) } (cause) (named) }
            time(title=locale::date_time(at)) { (locale::relative(at, app.now.get())) }
            div(class="card-buttons") { (buttons) }
        }
    }
}

fn names(app: App, subjects: &[Subject]) -> View {
    let name = |Subject { session_id, title }: Subject| {
        let open = move |_| app.open(&session_id);
        view! { button(class="badge", on:click=open) { (locale::title(title.as_deref())) } }
    };
    let names: Vec<_> = subjects.iter().take(MAX_NAMED).cloned().map(name).collect();
    let rest = subjects.len().saturating_sub(MAX_NAMED);
    let rest = (rest > 0).then(|| view! { small { (t!("and-more", count = rest)) } });
    view! { div(class="card-names") { (names) (rest) } }
}

fn buttons(app: App, item: &QueueItem) -> Vec<View> {
    fn button(label: fn() -> String, click: impl Fn() + 'static) -> View {
        view! { button(class="button", on:click=move |_| click()) { (label) } }
    }
    let ids: Vec<_> = item.subjects.iter().map(|subject| subject.session_id.clone()).collect();
    let these = ids.clone();
    let way_on = match item.reason.code {
        Code::TurnRunning => Some(button(|| t!("stop-turn"), move || stop_turns(app, &these))),
        Code::UsedSince => Some(button(|| t!("delete-again"), move || delete_again(app, &these))),
        Code::HostUnseen => Some(button(|| t!("confirm-closed"), move || app.dialog.set(Some(Dialog::ConfirmClosed)))),
        Code::WaitingToRun => {
            Some(button(|| t!("run"), move || these.iter().for_each(|id| crate::versions::run(app, id.clone()))))
        }
        _ if item.stuck => Some(button(|| t!("try-again"), move || app.attempt(app.run_queue()))),
        _ => None,
    };
    let label: fn() -> String = if item.reason.code == Code::UsedSince { || t!("keep") } else { || t!("cancel") };
    let cancel = item.id.map(|id| button(label, move || app.cancel_queued(ids.clone(), Some(id))));
    way_on.into_iter().chain(cancel).collect()
}

/// A new delete takes the place of the one that waits.
fn delete_again(app: App, ids: &[String]) {
    let sessions =
        app.shelf.with_untracked(|shelf| ids.iter().filter_map(|id| Some(shelf.session(id)?.reference())).collect());
    app.change(Change::Delete { sessions });
}
