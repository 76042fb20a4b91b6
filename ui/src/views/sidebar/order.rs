//! Choosing a workspace's order, in its menu or by a first drag.

use std::collections::HashMap;
use std::rc::Rc;

use api::{Change, Group, Position, Session, SessionId, Workspace, WorkspaceId};

use super::arrangement;
use crate::ground::Icon;
use crate::model::{App, MenuItem};
use crate::views::changes;

/// The two orders, with a tick at the one in use.
pub fn choices(app: App, workspace: &Workspace) -> Vec<MenuItem> {
    [false, true].map(|manual| choice(app, workspace, manual, Icon::tick(manual == workspace.manual_order))).into()
}

pub fn other_choice(app: App, workspace: &Workspace) -> MenuItem {
    choice(app, workspace, !workspace.manual_order, Icon::Sort)
}

fn choice(app: App, workspace: &Workspace, is_manual: bool, icon: Icon) -> MenuItem {
    let change = Change::OrderWorkspace { workspace: workspace.id.clone(), is_manual, members: Vec::new() };
    let label = if is_manual { t!("order-manual") } else { t!("order-by-activity") };
    MenuItem::new(icon, label, move || changes::request(app, change.clone()))
}

/// Moves rows within a workspace that is sorted by activity, and keeps the others as `shown` has them.
pub fn make_manual(app: App, mut shown: Group, moving: &[Rc<Session>], position: &Position) {
    let Some(workspace) = shown.id.clone() else { return };
    // It replaces a drag that still waits, and so starts from that one's order.
    let places: HashMap<_, _> = waiting_order(app, &workspace).into_iter().zip(0..).collect();
    shown.members.sort_by_key(|it| places.get(&it.id));
    let members = arrangement::reordered(&shown, moving, position);
    changes::request(app, Change::OrderWorkspace { workspace, is_manual: true, members });
}

fn waiting_order(app: App, id: &WorkspaceId) -> Vec<SessionId> {
    let of = |change: &Change| match change {
        Change::OrderWorkspace { workspace, members, .. } if workspace == id => Some(members.clone()),
        _ => None,
    };
    app.queue.with_untracked(|queue| queue.items.iter().find_map(|item| of(item.change.as_ref()?))).unwrap_or_default()
}
