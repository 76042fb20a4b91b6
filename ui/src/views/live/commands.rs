//! What Moorage can ask of DSH itself. None has a shortcut, since none can be undone.

use std::rc::Rc;

use api::{
    Activity, Change, Code, CopyText, OpenDsh, Opened, Outcome, Release, Session, SessionId, SessionResult, SubjectId,
};

use crate::ground::{Icon, ipc, locale};
use crate::model::wording::group_title;
use crate::model::{App, MenuItem, Toast, Tone, stop_turns};
use crate::views::changes::{self, HeldBack};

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
    if let Some(ids) = ids(&|session| status.connected && session.is_in_a_turn()) {
        items.push(MenuItem::new(Icon::Stop, t!("stop-turn"), move || stop_turns(app, &ids)));
    }
    if let Some(ids) = ids(&|session| status.connected && session.activity == Activity::Loaded && !session.subagent) {
        items.push(MenuItem::new(Icon::Eject, t!("release"), move || release(app, ids.clone(), false)));
    }
    if let Some(ids) = ids(&can_cancel) {
        items.push(MenuItem::new(Icon::Clock, t!("cancel-waiting"), move || {
            app.cancel_queued(ids.iter().map(SubjectId::from).collect(), None)
        }));
    }
    items
}

pub fn can_cancel(session: &Session) -> bool {
    session.queued.iter().any(|mark| !matches!(mark.reason, Code::QueuedByPlugin | Code::HalfDone))
}

/// Without `stop_running` it asks about those that have something running, and releases the others.
fn release(app: App, ids: Vec<SessionId>, stop_running: bool) {
    app.attempt(async move {
        let (mut released, mut held) = (Vec::new(), Vec::new());
        for id in ids {
            let title = app.library.with_untracked(|library| library.session(&id)?.title.clone());
            match ipc::call(Release { id: id.clone(), stop_running }).await {
                Ok(()) => released.push(title),
                Err(problem) if api::Spared::of(&problem).is_some() => {
                    let (status, problem) = (Outcome::Refused, Some(problem));
                    held.push(SessionResult { session_id: id.into(), title, status, problem, subagents: 0 });
                }
                Err(problem) => return Err(problem),
            }
        }
        app.refresh_library();
        if let Some(title) = released.first() {
            let subject = t!("subject", count = released.len(), title = locale::title(title.as_deref()));
            app.toast.set(Some(Toast::new(Tone::Done, t!("released", subject = subject))));
        }
        let ids: Vec<_> = held.iter().map(|result| result.session_id.known_as_session()).collect();
        if let Some(held) = HeldBack::new(&held, move || release(app, ids.clone(), true)) {
            held.ask(app);
        }
        Ok(())
    });
}

/// A subagent is opened through the conversation that it works for.
pub fn open_in_dsh(app: App, session: &Rc<Session>) {
    let (root, workspace) = app.library.with_untracked(|library| {
        let root = library.root(session);
        (root.clone(), group_title(library, &root.workspace_id))
    });
    app.attempt(async move {
        if root.archived && app.status.with_untracked(|status| status.dsh_running) {
            let report = changes::apply(app, Change::Restore { sessions: vec![root.reference()] }).await?;
            if report.status > Outcome::Done {
                changes::announce(app, report);
                return Ok(());
            }
        }
        let title = locale::title(root.title.as_deref());
        let toast = match ipc::call(OpenDsh { id: Some(root.id.clone()), in_new_page: false }).await? {
            Opened::ByLink => Toast::new(Tone::Done, t!("opened-in-dsh", title = title)),
            Opened::InOpenPage => {
                let id = root.id.clone();
                let again = move || {
                    let opening = ipc::call(OpenDsh { id: Some(id.clone()), in_new_page: true });
                    app.attempt(async move { opening.await.map(drop) });
                };
                Toast::new(Tone::Done, t!("shown-in-dsh", title = title)).action(t!("open-new-tab"), again)
            }
            Opened::Unlinked => {
                let toast = Toast::new(Tone::Advice, t!("look-for", title = title.clone(), workspace = workspace));
                toast.action(t!("copy-title"), move || app.attempt(ipc::call(CopyText { text: title.clone() })))
            }
        };
        app.toast.set(Some(if root.archived { toast.detail(t!("restored-for-dsh")) } else { toast }));
        Ok(())
    });
}
