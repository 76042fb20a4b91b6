//! What Moorage can ask of DSH itself. None has a shortcut, since none can be undone.

use std::rc::Rc;

use api::{Activity, Change, Code, CopyText, OpenDsh, Outcome, Release, Session, SessionResult, StopTurn};

use super::HeldBack;
use crate::state::{App, Shelf};
use crate::widgets::{Icon, MenuItem, Toast, Tone};
use crate::{ipc, locale};

fn is_busy(session: &Session) -> bool {
    matches!(session.activity, Activity::Running | Activity::NeedsYou(_))
}

/// Those that apply to some of `targets` now.
pub fn menu_items(app: App, targets: &[Rc<Session>]) -> Vec<MenuItem> {
    let status = app.status.get_clone_untracked();
    let ids = |keep: &dyn Fn(&Session) -> bool| {
        let ids: Vec<_> = targets.iter().filter(|session| keep(session)).map(|session| session.id.clone()).collect();
        Some(ids).filter(|ids| !ids.is_empty())
    };
    let mut items = Vec::new();
    if let [session] = targets
        && session.path.is_some()
    {
        let session = session.clone();
        items.push(MenuItem::new(Icon::External, t!("open-in-dsh"), move || open_in_dsh(app, &session)));
    }
    if let Some(ids) = ids(&|session| status.connected && is_busy(session)) {
        items.push(MenuItem::new(Icon::Stop, t!("stop-turn"), move || stop_turns(app, &ids)));
    }
    if let Some(ids) = ids(&|session| status.connected && session.activity == Activity::Loaded && !session.subagent) {
        items.push(MenuItem::new(Icon::Eject, t!("release"), move || release(app, ids.clone(), false)));
    }
    if let Some(ids) = ids(&can_cancel) {
        items.push(MenuItem::new(Icon::Clock, t!("cancel-waiting"), move || app.cancel_queued(ids.clone(), None)));
    }
    items
}

pub fn can_cancel(session: &Session) -> bool {
    session.queued.iter().any(|pending| !matches!(pending.reason, Code::QueuedByPlugin | Code::HalfDone))
}

/// Stops these conversations and their subagents, any of which keeps a change waiting.
pub fn stop_turns(app: App, ids: &[String]) {
    let busy = app.shelf.with_untracked(|shelf| busy_in_families(shelf, ids));
    app.attempt(async move {
        let mut has_stopped = false;
        for id in busy {
            match ipc::call(StopTurn { id }).await {
                Ok(()) => has_stopped = true,
                // It ended meanwhile, as a subagent's does with its parent's.
                Err(problem) if problem.code == Code::Unchanged => {}
                Err(problem) => return Err(problem),
            }
        }
        app.toast.set(Some(Toast::new(Tone::Neutral, if has_stopped { t!("turn-stopped") } else { t!("turn-over") })));
        Ok(())
    });
}

fn busy_in_families(shelf: &Shelf, ids: &[String]) -> Vec<String> {
    let mut family: Vec<_> = ids.iter().filter_map(|id| shelf.session(id)).collect();
    let mut busy = Vec::new();
    while let Some(session) = family.pop() {
        family.extend(shelf.subagents(&session.id).iter().cloned());
        busy.extend(is_busy(&session).then(|| session.id.clone()));
    }
    busy
}

/// Without `stop_running` it asks about those that have something running, and releases the others.
fn release(app: App, ids: Vec<String>, stop_running: bool) {
    app.attempt(async move {
        let (mut released, mut held) = (Vec::new(), Vec::new());
        for id in ids {
            let title = app.shelf.with_untracked(|shelf| shelf.session(&id)?.title.clone());
            match ipc::call(Release { id: id.clone(), stop_running }).await {
                Ok(()) => released.push(title),
                Err(problem) if api::Spared::of(&problem).is_some() => {
                    let (status, problem) = (Outcome::Refused, Some(problem));
                    held.push(SessionResult { session_id: id, title, status, problem, subagents: 0 });
                }
                Err(problem) => return Err(problem),
            }
        }
        app.refresh_library();
        if let Some(title) = released.first() {
            let subject = t!("subject", count = released.len(), title = locale::title(title.as_deref()));
            app.toast.set(Some(Toast::new(Tone::Done, t!("released", subject = subject))));
        }
        let ids: Vec<_> = held.iter().map(|result| result.session_id.clone()).collect();
        if let Some(held) = HeldBack::new(&held, move || release(app, ids.clone(), true)) {
            held.ask(app);
        }
        Ok(())
    });
}

/// DSH has no link to a conversation, so this opens DSH and says what to look for.
pub fn open_in_dsh(app: App, session: &Rc<Session>) {
    let (root, workspace) = app.shelf.with_untracked(|shelf| {
        let root = shelf.root(session);
        (root.clone(), shelf.group_title(&root.workspace_id))
    });
    app.attempt(async move {
        if root.archived && app.status.with_untracked(|status| status.dsh_running) {
            let report = app.apply(Change::Restore { sessions: vec![root.reference()] }).await?;
            if report.status > Outcome::Done {
                app.announce(report, false);
                return Ok(());
            }
        }
        ipc::call(OpenDsh {}).await?;
        let text = locale::title(root.title.as_deref());
        let toast = Toast::new(Tone::Advice, t!("look-for", title = text.clone(), workspace = workspace));
        let toast = if root.archived { toast.detail(t!("restored-for-dsh")) } else { toast };
        let copy = move || app.attempt(ipc::call(CopyText { text: text.clone() }));
        app.toast.set(Some(toast.action(t!("copy-title"), copy)));
        Ok(())
    });
}
