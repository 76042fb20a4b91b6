//! Which workspaces are in manual order, and how a drag turns that on.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use api::{
    Action, Change, Destination, GetHistory, GetQueue, Group, HistoryItem, Outcome, Position, Session, SessionId,
    Subject, WorkspaceId,
};
use sycamore::prelude::*;

use super::arrangement;
use crate::ground::layout::remembered;
use crate::ground::{Icon, dom, ipc, serial};
use crate::model::wording::{self, group_title};
use crate::model::{App, MenuItem};
use crate::views::changes;

/// A drag whose order is not in the library yet. Until it is, manual order would show another.
#[derive(Clone)]
struct Awaited {
    order: Vec<SessionId>,
    history_item: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Order {
    app: App,
    /// Each with the history item of the drag that turned it on, whose undo turns it off again.
    manual: Signal<BTreeMap<WorkspaceId, Option<u64>>>,
    awaited: Signal<BTreeMap<WorkspaceId, Awaited>>,
    /// Drags that wait for DSH, each with its item in the queue and the newest item of the history at the time.
    queued: Signal<BTreeMap<WorkspaceId, (u64, u64)>>,
}

impl Order {
    pub fn start(app: App) -> Self {
        let manual = remembered("manual-order", BTreeMap::new());
        let queued = remembered("queued-order", BTreeMap::new());
        let order = Self { app, manual, awaited: create_signal(BTreeMap::new()), queued };
        dom::after_change(create_memo(on((app.library, app.queue), || ())), serial(move || order.take_up_dequeued()));
        dom::after_change(create_memo(on((app.library, order.awaited), || ())), move || order.take_up_arrived());
        dom::after_change(create_memo(on((app.changes_made, app.queue), || ())), move || order.drop_undone());
        order
    }

    pub fn is_manual(self, workspace: &WorkspaceId) -> bool {
        self.manual.with(|manual| manual.contains_key(workspace))
    }

    /// The two orders, with a tick at the one in use.
    pub fn choices(self, workspace: &WorkspaceId) -> Vec<MenuItem> {
        let is_manual = self.is_manual(workspace);
        [false, true].map(|manual| self.choice(workspace, manual, Icon::tick(manual == is_manual))).into()
    }

    pub fn other_choice(self, workspace: &WorkspaceId) -> MenuItem {
        self.choice(workspace, !self.is_manual(workspace), Icon::Sort)
    }

    fn choice(self, workspace: &WorkspaceId, manual: bool, icon: Icon) -> MenuItem {
        let (workspace, label) = (workspace.clone(), if manual { t!("order-manual") } else { t!("order-by-activity") });
        MenuItem::new(icon, label, move || self.choose(&workspace, manual))
    }

    fn choose(self, workspace: &WorkspaceId, manual: bool) {
        // A toast can outlive the home that it was shown for.
        if !self.manual.is_alive() {
            return;
        }
        self.awaited.update_silent(|awaited| awaited.remove(workspace));
        self.queued.update(|queued| queued.remove(workspace));
        self.manual.update(|all| if manual { all.insert(workspace.clone(), None) } else { all.remove(workspace) });
    }

    /// Moves rows within a workspace that is sorted by activity, and keeps the others as `shown` has them.
    pub fn make_manual(self, shown: &Group, moving: &[Rc<Session>], position: &Position) {
        let (app, Some(workspace)) = (self.app, shown.id.clone()) else { return };
        let sessions = arrangement::reordered(&self.after_queue(shown), moving, position);
        let order: Vec<_> = sessions.iter().map(|it| it.id.clone()).collect();
        let title = app.library.with_untracked(|library| group_title(library, &shown.id));
        if app.library.with_untracked(|library| arrangement::is_stored(library, &workspace, &order)) {
            self.choose(&workspace, true);
            let note = t!("order-now-manual", workspace = title);
            return app.tell_own_step(note, move || self.choose(&workspace, false));
        }
        let sessions = sessions.iter().map(|it| it.reference()).collect();
        let change =
            Change::Move { sessions, to: Destination::Workspace(workspace.clone()), position: Some(Position::Last) };
        let waiting =
            wording::waiting(&Action::Reorder, false, moving.len(), moving.first().and_then(|it| it.title.as_deref()));
        let moved: HashSet<_> = moving.iter().map(|it| it.id.to_string()).collect();
        app.attempt(async move {
            let mut report = changes::apply(app, change).await?;
            let past = if report.status == Outcome::Queued { history().await } else { Vec::new() };
            if !self.awaited.is_alive() {
                return Ok(());
            }
            let note = match (report.status, report.queue_id) {
                (Outcome::Done, _) => {
                    let awaited = Awaited { order, history_item: report.history_id };
                    self.awaited.update(|all| all.insert(workspace, awaited));
                    Some(t!("order-now-manual", workspace = title))
                }
                (Outcome::Queued, Some(item)) => {
                    self.queued.update(|all| all.insert(workspace, (item, past.first().map_or(0, |it| it.id))));
                    None
                }
                _ => None,
            };
            // To the user's eye the others have stayed where they were.
            if report.status == Outcome::Done {
                report.results.retain(|result| moved.contains(result.session_id.as_str()));
            }
            let waits = report.status == Outcome::Queued;
            changes::conclude_noting(app, report, note);
            app.toast.update(|toast| toast.iter_mut().filter(|_| waits).for_each(|toast| toast.text = waiting.clone()));
            Ok(())
        });
    }

    /// In the order of an earlier drag that still waits, since the new one replaces it.
    fn after_queue(self, shown: &Group) -> Group {
        let item = self.queued.with_untracked(|queued| Some(queued.get(shown.id.as_ref()?)?.0));
        let places: HashMap<_, _> = self.app.queue.with_untracked(|queue| {
            let waiting = queue.items.iter().filter(|it| item.is_some() && it.id == item).flat_map(|it| &it.subjects);
            waiting.map(|it| it.session_id.known_as_session()).zip(0..).collect()
        });
        let mut group = shown.clone();
        group.members.sort_by_key(|it| places.get(&it.id));
        group
    }

    /// A drag that has left the queue is in the history, unless it was cancelled.
    async fn take_up_dequeued(self) {
        if !self.queued.is_alive() || self.queued.with(BTreeMap::is_empty) {
            return;
        }
        let queued = self.queued.get_clone();
        // The window's copy may be older than the drag.
        let Ok(queue) = ipc::call(GetQueue {}).await else { return };
        for (workspace, waited @ (_, newest)) in
            queued.into_iter().filter(|(_, (item, _))| queue.iter().all(|it| it.id != Some(*item)))
        {
            let since: Vec<_> = history().await.into_iter().take_while(|it| it.id > newest).collect();
            // Another drag may have taken its place.
            if !self.queued.is_alive() || self.queued.with(|queued| queued.get(&workspace) != Some(&waited)) {
                return;
            }
            let is_member = |subject: &Subject| {
                let session = self.app.library.with(|it| it.session(&subject.session_id.known_as_session()));
                session.is_some_and(|it| it.workspace_id.as_ref() == Some(&workspace))
            };
            let drag = since.iter().rfind(|it| it.action == Action::Reorder && it.subjects.iter().any(is_member));
            self.queued.update(|queued| queued.remove(&workspace));
            if let Some(drag) = drag.filter(|it| it.undone_at.is_none()) {
                self.manual.update(|manual| manual.insert(workspace, Some(drag.id)));
            }
        }
    }

    fn take_up_arrived(self) {
        for (workspace, Awaited { order, history_item }) in self.awaited.get_clone_untracked() {
            if self.app.library.with_untracked(|library| arrangement::is_stored(library, &workspace, &order)) {
                self.awaited.update_silent(|awaited| awaited.remove(&workspace));
                self.manual.update(|manual| manual.insert(workspace, history_item));
            }
        }
    }

    fn drop_undone(self) {
        let is_here =
            |id: &WorkspaceId| self.app.library.with_untracked(|it| it.workspace(&Some(id.clone())).is_some());
        let mut dragged = self.manual.get_clone_untracked();
        dragged.retain(|workspace, item| item.is_some() && is_here(workspace));
        if dragged.is_empty() {
            return;
        }
        self.app.attempt(async move {
            let history = history().await;
            for (workspace, item) in dragged {
                if history.iter().any(|it| Some(it.id) == item && it.undone_at.is_some()) {
                    self.choose(&workspace, false);
                }
            }
            Ok(())
        });
    }
}

/// Newest first. The history's own page says why it cannot be read.
async fn history() -> Vec<HistoryItem> {
    ipc::call(GetHistory {}).await.unwrap_or_default()
}
