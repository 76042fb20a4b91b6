//! Where the rest of the window shows damage, each with its way to the cure.

use std::rc::Rc;

use api::{Code, Finding, Problem, Session, SessionId, Severity, Workspace};
use sycamore::prelude::*;
use web_sys::MouseEvent;

use super::relink::relink_dialog;
use super::repair::repair_dialog;
use super::{Checkup, Relinking, groups, waiting};
use crate::ground::{Icon, locale};
use crate::model::wording::Worded;
use crate::model::{App, MainPane, MenuItem};
use crate::widgets::{problem_notice, text_button};

fn show(app: App, session: Option<SessionId>) {
    app.route.set(MainPane::Health(session));
}

fn relink(app: App, workspace: &Workspace) {
    let relinking = Relinking { name: workspace.title.clone(), folder: workspace.path.clone() };
    app.dialog.set(Some(relink_dialog(relinking)));
}

fn show_queue(app: App) {
    app.route.set(MainPane::Queue);
}

/// `state` gives it another colour than a warning's.
fn mark(icon: Icon, state: Option<&'static str>, reason: String, follow: impl Fn() + 'static) -> View {
    let label = reason.clone();
    let click = move |event: MouseEvent| {
        event.stop_propagation();
        follow();
    };
    view! {
        span(class="row-warning", data-state=state, role="img", title=reason, aria-label=label, on:click=click) { (icon) }
    }
}

pub fn row_mark(session: ReadSignal<Rc<Session>>) -> View {
    let (app, checkup): (App, Checkup) = (use_context(), use_context());
    let reason = create_selector(move || {
        let session = session.get_clone();
        let grave = checkup.gravest(&session.id).filter(|(severity, _)| *severity <= Severity::CannotOpen);
        session.problem.as_ref().map(locale::problem).or_else(|| grave.map(|(_, kind)| kind.name()))
    });
    let follow = move || show(app, Some(session.get_clone().id.clone()));
    view! { (reason.get_clone().map(|reason| mark(Icon::Alert, None, reason, follow))) }
}

pub fn workspace_mark(app: App, workspace: Workspace) -> View {
    match waiting::relink_of(app, &workspace.path) {
        Some(heading) => mark(Icon::Clock, Some("queued"), heading, move || show_queue(app)),
        None => mark(Icon::Alert, None, t!("problem-folder-missing"), move || relink(app, &workspace)),
    }
}

pub fn menu_items(app: App, targets: &[Rc<Session>]) -> Vec<MenuItem> {
    let [session] = targets else { return Vec::new() };
    let id = session.id.clone();
    let repairs = |checkup: Checkup| -> Vec<_> {
        let groups = checkup.with_findings(|findings| groups::of(findings, Some(&id)));
        groups.into_iter().map(|group| repair(app, checkup, group)).collect()
    };
    let repairs = untrack(|| try_use_context().map(repairs)).unwrap_or_default();
    let is_damaged = !repairs.is_empty() || session.problem.is_some();
    let item = MenuItem::new(Icon::Pulse, t!("show-in-health"), move || show(app, Some(id.clone())));
    repairs.into_iter().flatten().chain(is_damaged.then_some(item)).collect()
}

/// The findings are of one kind.
fn repair(app: App, checkup: Checkup, mut findings: Vec<Finding>) -> Option<MenuItem> {
    findings.retain(|finding| checkup.can_repair(finding));
    let kind = findings.first()?.kind.name();
    let label = if findings.len() > 1 { t!("repair-all", count = findings.len()) } else { t!("action-repair") };
    let open = move || app.dialog.set(Some(repair_dialog(findings.clone())));
    Some(MenuItem::new(Icon::Tool, label, open).note(kind))
}

pub fn workspace_items(app: App, workspace: Option<Workspace>) -> Vec<MenuItem> {
    let item = |workspace: Workspace| match waiting::relink_of(app, &workspace.path) {
        Some(heading) => MenuItem::new(Icon::Clock, heading, move || show_queue(app)),
        None => MenuItem::new(Icon::Folder, t!("action-relink"), move || relink(app, &workspace)),
    };
    workspace.filter(|workspace| workspace.folder_missing).map(item).into_iter().collect()
}

/// Relinking each workspace whose folder is missing, and repairing each kind of finding.
pub fn commands(app: App, checkup: Checkup) -> Vec<MenuItem> {
    let workspaces = app.library.with(|library| library.workspaces().to_vec()).into_iter();
    let relinks =
        workspaces.flat_map(|it| workspace_items(app, Some(it.clone())).pop().map(|item| item.note(it.title)));
    let groups = checkup.with_findings(|findings| groups::of(findings, None));
    let repair_all = |group: Vec<Finding>| match group.len() {
        1 => repair(app, checkup, group),
        _ => repair(app, checkup, group).map(MenuItem::for_all),
    };
    relinks.chain(groups.into_iter().filter_map(repair_all)).collect()
}

/// Under a conversation's header. Damage that reading it comes across has a notice of its own.
#[component(inline_props)]
pub fn ConversationStrip(session: ReadSignal<Rc<Session>>) -> View {
    let (app, checkup): (App, Checkup) = (use_context(), use_context());
    let id = create_selector(move || session.with(|session| session.id.clone()));
    let found = create_selector(move || {
        let is_unsaid = session.with(|session| session.problem.is_none());
        checkup.gravest(&id.get_clone()).filter(|(severity, _)| is_unsaid && *severity != Severity::Untidy)
    });
    view! {
        (found.get().map(|(severity, kind)| {
            let open = text_button(Icon::Pulse, || t!("show-in-health"), move || show(app, Some(id.get_clone())));
            view! {
                div(class="standing damaged") {
                    (Icon::Alert) p { strong { (severity.name()) } (kind.name()) } (open)
                }
            }
        }))
    }
}

/// A problem with the way to its cure. `session` is the conversation that it is in, whose header has the path.
pub fn notice(app: App, mut problem: Problem, session: Option<SessionId>) -> View {
    problem.path.take_if(|_| session.is_some());
    let (notice, open) = (
        problem_notice(problem),
        text_button(Icon::Pulse, || t!("show-in-health"), move || show(app, session.clone())),
    );
    view! { div(class="notice-with-cure") { (notice) (open) } }
}

/// The home's problems, above every page. Health itself has better words for those that it can cure.
pub fn banners(app: App, problems: ReadSignal<Vec<Problem>>) -> View {
    let checkup: Checkup = use_context();
    let is_on_page = create_selector(move || app.route.with(|route| matches!(route, MainPane::Health(_))));
    let cannot_start = create_selector(move || checkup.count(|it| it.severity == Severity::CannotStart) > 0);
    let is_curable = |problem: &Problem| {
        matches!(problem.code, Code::RegistryUnreadable | Code::RecordUnreadable | Code::OwnDataUnreadable)
    };
    let banner = move |problem: Problem| match is_curable(&problem) {
        true if is_on_page.get() => View::new(),
        true => notice(app, problem, None),
        false => problem_notice(problem),
    };
    let alarm = move || {
        let is_unsaid = cannot_start.get() && !is_on_page.get() && !problems.get_clone().iter().any(is_curable);
        is_unsaid.then(|| {
            let open = text_button(Icon::Pulse, || t!("show-in-health"), move || show(app, None));
            view! { div(class="standing damaged", role="alert") { (Icon::Alert) p { (t!("health-alarm")) } (open) } }
        })
    };
    view! { (alarm()) (problems.get_clone().into_iter().map(banner).collect::<Vec<_>>()) }
}
