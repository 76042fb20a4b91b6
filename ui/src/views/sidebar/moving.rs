//! The conversations that a drag or a key moves, and the change that puts them in their new place.

use std::collections::HashSet;

use api::{Change, Group, GroupId, SessionId};

use super::placement::{self, Placement};
use super::{arrangement, order};
use crate::commands::{RowAction, Targets};
use crate::ground::locale;
use crate::model::versions::namesake;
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
            family if self.rows.len() == 1 => {
                let title = namesake(family).and_then(|it| it.title.as_deref());
                t!("drag-versions", count = family.len(), title = locale::title(title))
            }
            several => t!("conversation-count", count = several.len()),
        }
    }

    /// `pointer` is measured in rows. Newcomers have no place to choose in a workspace that is sorted by activity.
    pub fn drop_at(&self, list: ConversationList, pointer: f64) -> Option<Placement> {
        let placement = list.rows.with(|rows| placement::for_drop(rows, pointer, &self.rows))?;
        if self.is_within(&placement.group) || is_manual(list, &placement.group) {
            Some(placement)
        } else {
            Some(Placement { position: None, line: None, ..placement })
        }
    }

    pub fn place(&self, list: ConversationList, Placement { group, position, .. }: Placement) {
        let is_within = self.is_within(&group);
        // Rows that only change their order stay selected for the next step.
        if self.rows.len() > 1 && !is_within {
            list.app.selection_used.set(());
        }
        if let (Some(_), Some(position)) = (&group, &position)
            && !is_manual(list, &group)
            && let Some(shown) = list.groups.with(|groups| groups.iter().find(|it| it.id == group).cloned())
        {
            return order::make_manual(list.app, shown, &self.sessions, position);
        }
        let sessions = self.sessions.iter().map(|session| session.reference()).collect();
        changes::request(list.app, Change::Move { sessions, to: Group::destination(&group), position });
    }
}

fn is_manual(list: ConversationList, group: &GroupId) -> bool {
    list.app.library.with(|library| arrangement::is_manual(library, group))
}
