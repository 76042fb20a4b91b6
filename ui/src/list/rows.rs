//! Groups, conversations and subagents as one flat list of rows.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::state::{Group, GroupId, Shelf};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RowId {
    Group(GroupId),
    Session(String),
}

impl RowId {
    pub fn session(&self) -> Option<&str> {
        match self {
            Self::Session(id) => Some(id),
            Self::Group(_) => None,
        }
    }

    pub fn group(&self) -> Option<&GroupId> {
        match self {
            Self::Group(id) => Some(id),
            Self::Session(_) => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Row {
    pub id: RowId,
    /// 0 for a group, 1 for its conversations, and more for subagents.
    pub depth: usize,
    /// How many rows are directly under it when it is open.
    pub children: usize,
    pub open: bool,
    pub pinned: bool,
}

/// Groups start open and subagents start folded. `toggled` has the rows that the user has set the other way.
pub fn flatten(shelf: &Shelf, groups: &[Group], toggled: &BTreeSet<RowId>) -> Vec<Row> {
    let mut rows = Vec::new();
    for group in groups {
        let id = RowId::Group(group.id.clone());
        let open = !toggled.contains(&id);
        rows.push(Row { id, depth: 0, children: group.members.len(), open, pinned: false });
        let mut waiting: Vec<_> = group.members.iter().filter(|_| open).rev().map(|session| (session, 1)).collect();
        while let Some((session, depth)) = waiting.pop() {
            let id = RowId::Session(session.id.clone());
            let subagents = shelf.subagents(&session.id);
            let open = !subagents.is_empty() && toggled.contains(&id);
            rows.push(Row { id, depth, children: subagents.len(), open, pinned: session.pinned });
            waiting.extend(subagents.iter().filter(|_| open).rev().map(|subagent| (subagent, depth + 1)));
        }
    }
    rows
}

/// The index of the row that the one at `index` is directly under.
pub fn parent_of(rows: &[Row], index: usize) -> Option<usize> {
    let depth = rows.get(index)?.depth;
    rows[..index].iter().rposition(|row| row.depth < depth)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::shelf_of;

    fn rows(toggled: &[RowId]) -> Vec<Row> {
        let shelf = shelf_of(&[("alpha", "a s>a t>s b"), ("", "x")]);
        flatten(&shelf, &shelf.groups(|_| true), &toggled.iter().cloned().collect())
    }

    fn sketch(rows: &[Row]) -> String {
        let word = |row: &Row| format!("{}{}", row.id.session().unwrap_or("#"), row.depth);
        rows.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn groups_start_open_and_subagents_folded() {
        assert_eq!(sketch(&rows(&[])), "#0 a1 b1 #0 x1");
    }

    #[test]
    fn subagents_unfold_under_their_parents() {
        let rows = rows(&[RowId::Session("a".into()), RowId::Session("s".into())]);
        assert_eq!(sketch(&rows), "#0 a1 s2 t3 b1 #0 x1");
        assert_eq!([0, 3, 4].map(|index| parent_of(&rows, index)), [None, Some(2), Some(0)]);
    }

    #[test]
    fn a_collapsed_group_keeps_its_count() {
        let rows = rows(&[RowId::Group(Some("alpha".into()))]);
        assert_eq!(sketch(&rows), "#0 #0 x1");
        assert_eq!(rows[0].children, 2);
    }
}
