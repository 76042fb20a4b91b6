//! The changes that wait, why each does, and the ways out.

use api::{Change, Code, QueueItem, SessionId, Status, Subject, SubjectId};
use sycamore::prelude::*;

use crate::commands;
use crate::ground::{Icon, locale};
use crate::model::wording::{self, heading_of};
use crate::model::{App, MenuItem, stop_turns};
use crate::views::changes::{self, HeldBack, confirm_closed_dialog};
use crate::views::companion::companion_dialog;
use crate::views::versions;
use crate::widgets::{empty_state, loading, problem_notice};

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
        div(class="page-body", data-page="", tabindex="-1") {
            (match state.get_clone() {
                (false, ..) => loading(),
                (_, Some(problem), _) => view! { div(class="banners") { (problem_notice(problem.clone())) } },
                (_, _, false) => empty_state(Icon::Clock, t!("queue-empty"), t!("queue-empty-advice")),
                _ => view! { ul(class="cards") { Indexed(list=items, view=move |item| queue_card(app, item)) } },
            })
        }
    }
}

/// Says how a change would reach DSH now.
#[component]
fn Connection() -> View {
    let app: App = use_context();
    let status = create_selector(move || Status { waiting: 0, ..app.status.get_clone() });
    let is_held = create_selector(move || app.queue.with(|queue| queue.is_held_by_dsh()));
    // Where conversations have no leases, even an editor's DSH holds changes up.
    let waits_for_dsh = create_selector(move || {
        app.queue.with(|queue| queue.items.iter().any(|item| item.reason.code == Code::DshRunning))
    });
    let strip = move || {
        let status = status.get_clone();
        let obstacle = status.obstacle.as_ref().filter(|obstacle| obstacle.code != Code::DshRunning);
        let text = match obstacle {
            Some(obstacle) => locale::problem(obstacle),
            None if status.companion_outdated => t!("companion-outdated"),
            None if status.connected => t!("route-live"),
            None if !status.dsh_running && is_held.get() => t!("problem-dsh-running"),
            None if !status.dsh_running => t!("route-disk"),
            None if status.obstacle.is_none() && !waits_for_dsh.get() => t!("route-beside"),
            None if status.companion_installed => t!("companion-not-loaded"),
            None => t!("route-queue"),
        };
        let offer = (status.dsh_running && !status.companion_installed).then(|| {
            let offer = move |_| app.dialog.set(Some(companion_dialog()));
            view! { button(class="button", on:click=offer) { (Icon::Plug) (t!("companion-set-up")) } }
        });
        view! { div(class="standing connection") { (Icon::Info) p { (text) } (offer) } }
    };
    view! { (strip()) }
}

pub fn queue_card(app: App, item: QueueItem) -> View {
    let (count, code, at) = (item.subjects.len(), item.reason.code, item.at);
    let heading = {
        let item = item.clone();
        move || heading_of(&item)
    };
    let reason = move || wording::reason(code, &app.status.get_clone());
    let cause = item.reason.path.clone().filter(|_| item.stuck).map(|path| view! { p { (path) } });
    let (state, icon) = if item.needs_user() { ("needs-you", Icon::Alert) } else { ("queued", Icon::Clock) };
    let named = (count > 1).then(|| names(app, &item.subjects));
    let heading = match item.subjects.as_slice() {
        [only]
            if let Some(session) = app.library.with_untracked(|library| library.conversation_of(&only.session_id)) =>
        {
            let id = session.id.clone();
            view! { button(class="card-title link", on:click=move |_| app.open(&id)) { (heading) } }
        }
        _ => view! { h2(class="card-title") { (heading) } },
    };
    let offered = item.clone();
    commands::offer(move || ways(app, &offered).into_iter().map(|way| way.note(heading_of(&offered))).collect());
    let button = |way: MenuItem| {
        let label = way.label.clone();
        view! { button(class="button", on:click=move |_| way.run()) { (label) } }
    };
    let buttons = move || ways(app, &item).into_iter().map(button).collect::<Vec<_>>();
    view! {
        li(class="card", data-state=state) {
            (icon)
            div(class="card-text") { (heading) p { (reason) } (cause) (named) }
            time(title=locale::date_time(at)) { (locale::relative(at, app.now.get())) }
            div(class="card-buttons") { (buttons()) }
        }
    }
}

fn names(app: App, subjects: &[Subject]) -> View {
    let name = |Subject { session_id, title }: Subject| {
        let open = move |_| {
            if let Some(session) = app.library.with_untracked(|library| library.conversation_of(&session_id)) {
                app.open(&session.id);
            }
        };
        view! { button(class="badge", on:click=open) { (locale::title(title.as_deref())) } }
    };
    let names: Vec<_> = subjects.iter().take(MAX_NAMED).cloned().map(name).collect();
    let rest = subjects.len().saturating_sub(MAX_NAMED);
    let rest = (rest > 0).then(|| view! { small { (t!("and-more", count = rest)) } });
    view! { div(class="card-names") { (names) (rest) } }
}

/// The ways on, if the user has any, and the way out.
fn ways(app: App, item: &QueueItem) -> Vec<MenuItem> {
    let ids: Vec<_> = item.subjects.iter().map(|subject| subject.session_id.clone()).collect();
    let these: Vec<_> = ids.iter().map(SubjectId::known_as_session).collect();
    let way_on = match item.reason.code {
        Code::TurnRunning => Some(MenuItem::new(Icon::Stop, t!("stop-turn"), move || stop_turns(app, &these))),
        Code::UsedSince => Some(MenuItem::new(Icon::Trash, t!("delete-again"), move || delete_again(app, &these))),
        Code::HostUnseen => {
            let is_second = app.status.with_untracked(|status| status.connected);
            let label = if is_second { t!("confirm-no-second") } else { t!("confirm-closed") };
            Some(MenuItem::new(Icon::Check, label, move || app.dialog.set(Some(confirm_closed_dialog()))))
        }
        Code::WaitingToRun => Some(MenuItem::new(Icon::Play, t!("run"), move || {
            these.iter().for_each(|id| versions::run(app, id.clone()))
        })),
        _ if item.stuck => {
            Some(MenuItem::new(Icon::Retry, t!("try-again"), move || app.attempt(changes::run_queue(app))))
        }
        _ => None,
    };
    let label = if item.reason.code == Code::UsedSince { t!("keep") } else { t!("cancel") };
    let cancel = item.id.map(|id| MenuItem::new(Icon::Close, label, move || app.cancel_queued(ids.clone(), Some(id))));
    let overrule =
        HeldBack::of_item(app, item).map(|held| MenuItem::new(Icon::Stop, held.label(), move || held.ask(app)));
    overrule.into_iter().chain(way_on).chain(cancel).collect()
}

/// A new delete takes the place of the one that waits.
fn delete_again(app: App, ids: &[SessionId]) {
    let sessions = app
        .library
        .with_untracked(|library| ids.iter().filter_map(|id| Some(library.session(id)?.reference())).collect());
    changes::request(app, Change::Delete { sessions });
}
