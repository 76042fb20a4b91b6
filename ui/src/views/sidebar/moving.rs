//! The conversations that a drag or a key moves, and the change that puts them in their new place.

use std::collections::HashSet;

use api::{Change, Group, GroupId, SessionId};

use super::arrangement;
use super::order::Order;
use super::placement::{self, Placement};
use crate::commands::{RowAction, Targets};
use crate::ground::locale;
use crate::views::changes;
use crate::views::list::ConversationList;

#[derive(Clone)]
pub struct Moving {
    pub rows: HashSet<SessionId>,
    /// With the versions that are folded under those rows.
    sessions: Targets,
    groups: HashSet<GroupId>,
}

impl Moving {
    /// None if nothing that is selected can be moved.
    pub fn selected(list: ConversationList) -> Option<Self> {
        let picked = list.picked();
        list.app.library.with(|library| {
            let rows = RowAction::MoveTo.subjects(library, &picked.rows);
            (!rows.is_empty()).then(|| Self {
                sessions: RowAction::MoveTo.subjects(library, &picked.whole),
                groups: rows.iter().map(|it| arrangement::listed_in(library, it)).collect(),
                rows: rows.iter().map(|it| it.id.clone()).collect(),
            })
        })
    }

    pub fn is_within(&self, group: &GroupId) -> bool {
        self.groups.iter().all(|it| it == group)
    }

    pub fn label(&self) -> String {
        match self.sessions.as_slice() {
            [only] => locale::title(only.title.as_deref()),
            [head, ..] if self.rows.len() == 1 => {
                t!("drag-versions", count = self.sessions.len(), title = locale::title(head.title.as_deref()))
            }
            several => t!("conversation-count", count = several.len()),
        }
    }

    /// `pointer` is measured in rows. Newcomers have no place to choose in a workspace that is sorted by activity.
    pub fn drop_at(&self, list: ConversationList, order: Order, pointer: f64) -> Option<Placement> {
        let placement = list.rows.with(|rows| placement::for_drop(rows, pointer, &self.rows))?;
        if self.is_within(&placement.group) || placement.group.as_ref().is_some_and(|id| order.is_manual(id)) {
            Some(placement)
        } else {
            Some(Placement { position: None, line: None, ..placement })
        }
    }

    pub fn place(&self, list: ConversationList, order: Order, Placement { group, position, .. }: Placement) {
        let is_within = self.is_within(&group);
        // Rows that only change their order stay selected for the next step.
        if self.rows.len() > 1 && !is_within {
            list.app.selection_used.set(());
        }
        if let (Some(workspace), Some(position)) = (&group, &position)
            && !order.is_manual(workspace)
            && let Some(shown) = list.groups.with(|groups| groups.iter().find(|it| it.id == group).cloned())
        {
            return order.make_manual(&shown, &self.sessions, position);
        }
        let sessions = self.sessions.iter().map(|session| session.reference()).collect();
        changes::request(list.app, Change::Move { sessions, to: Group::destination(&group), position });
    }
}
