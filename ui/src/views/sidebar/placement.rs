//! Where a drop, or a key that reorders, puts conversations or a workspace.

use std::collections::HashSet;
use std::ops::Range;

use api::{GroupId, Position, SessionId, WorkspaceId};

use crate::views::list::ListRow;

#[derive(Debug, Clone, PartialEq)]
pub struct Placement {
    pub group: GroupId,
    pub position: Option<Position>,
    /// The group's rows, its heading included.
    pub rows: Range<usize>,
    /// The index of the row that they would come before, when the place within the group was chosen.
    pub line: Option<usize>,
}

/// One group's rows, seen by the conversations that are being moved.
struct Slots<'a> {
    rows: &'a [ListRow],
    range: Range<usize>,
    moving: &'a HashSet<SessionId>,
}

impl<'a> Slots<'a> {
    fn around(rows: &'a [ListRow], index: usize, moving: &'a HashSet<SessionId>) -> Option<Self> {
        let start = rows.get(..=index)?.iter().rposition(|row| row.depth == 0)?;
        let end = (index + 1..rows.len()).find(|&index| rows[index].depth == 0).unwrap_or(rows.len());
        Some(Self { rows, range: start..end, moving })
    }

    fn group(&self) -> GroupId {
        self.rows[self.range.start].id.group().cloned().flatten()
    }

    fn is_moving(&self, index: usize) -> bool {
        self.rows[index].id.session().is_some_and(|id| self.moving.contains(id))
    }

    fn holds_all_moving(&self) -> bool {
        self.range.clone().filter(|&index| self.is_moving(index)).count() == self.moving.len()
    }

    /// The rows that the workspace's order places. Pins have an order of their own.
    fn ordered(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.range.clone().filter(|&index| self.rows[index].depth == 1 && !self.rows[index].pinned)
    }

    fn staying(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.ordered().filter(|&index| !self.is_moving(index))
    }

    fn anywhere(&self) -> Option<Placement> {
        let placement = Placement { group: self.group(), position: None, rows: self.range.clone(), line: None };
        (!self.holds_all_moving()).then_some(placement)
    }

    fn before(&self, gap: usize) -> Option<Placement> {
        // Ungrouped is sorted by time.
        if self.group().is_none() {
            return self.anywhere();
        }
        let next = self.staying().find(|&index| index >= gap);
        let previous = self.staying().rfind(|&index| index < gap);
        let passes_another =
            |from| next.is_some_and(|next| from > next) || previous.is_some_and(|previous| from < previous);
        if self.holds_all_moving() && !self.ordered().filter(|&index| self.is_moving(index)).any(passes_another) {
            return None;
        }
        let next_id = next.and_then(|index| self.rows[index].id.session());
        Some(Placement {
            group: self.group(),
            position: Some(next_id.map_or(Position::Last, |id| Position::Before(id.to_owned()))),
            rows: self.range.clone(),
            line: Some(self.ordered().find(|&index| index >= gap).unwrap_or(self.range.end)),
        })
    }
}

/// `pointer` is measured in rows from the top of the list. None where a drop would change nothing.
pub fn for_drop(rows: &[ListRow], pointer: f64, moving: &HashSet<SessionId>) -> Option<Placement> {
    let index = pointer as usize;
    let slots = Slots::around(rows, index, moving)?;
    if rows[index].depth == 0 { slots.anywhere() } else { slots.before(pointer.round() as usize) }
}

/// One place up or down within their workspace.
pub fn for_step(rows: &[ListRow], moving: &HashSet<SessionId>, up: bool) -> Option<Placement> {
    let first = rows.iter().position(|row| row.id.session().is_some_and(|id| moving.contains(id)))?;
    let slots = Slots::around(rows, first, moving).filter(Slots::holds_all_moving)?;
    let last = slots.ordered().rfind(|&index| slots.is_moving(index))?;
    let gap = if up {
        slots.staying().rfind(|&index| index < first)?
    } else {
        slots.staying().find(|&index| index > last)? + 1
    };
    slots.before(gap)
}

#[derive(Debug, Clone, PartialEq)]
pub struct WorkspacePlacement {
    /// None is last.
    pub before: Option<WorkspaceId>,
    /// The index of the heading that it would come before.
    pub line: usize,
}

/// A workspace takes the place of the one that it is dropped on, anywhere among that one's rows.
pub fn for_workspace(rows: &[ListRow], pointer: f64, moving: &WorkspaceId) -> Option<WorkspacePlacement> {
    let headings: Vec<_> = rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.id.group()?))).collect();
    let from = headings.iter().position(|(_, id)| id.as_ref() == Some(moving))?;
    // Ungrouped stays last.
    let to = headings.iter().rposition(|&(index, id)| index <= pointer as usize && id.is_some())?;
    let &(line, before) = headings.get(if to > from { to + 1 } else { to })?;
    (to != from).then(|| WorkspacePlacement { before: before.clone(), line })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::library_of;
    use crate::model::RowId;
    use crate::views::list::flatten;

    /// 0 alpha, 1 p, 2 a, 3 s, 4 b, 5 c, 6 beta, 7 d, 8 Ungrouped, 9 y, 10 x
    fn rows() -> Vec<ListRow> {
        let library = library_of(&[("alpha", "a s>a b *p c"), ("beta", "d"), ("", "x y")]);
        flatten(&library, &library.groups(|_| true), &[RowId::Session("a".into())].into())
    }

    fn ids(letters: &str) -> HashSet<SessionId> {
        letters.chars().map(|letter| letter.to_string().into()).collect()
    }

    fn words(placement: Option<Placement>) -> String {
        let Some(Placement { group, position, line, .. }) = placement else { return "nowhere".into() };
        let group = group.unwrap_or("ungrouped".into());
        match position.zip(line) {
            Some((Position::Before(id), line)) => format!("{group} before {id}, line {line}"),
            Some((Position::Last, line)) => format!("{group} last, line {line}"),
            None => group.into(),
        }
    }

    #[test]
    fn drops() {
        for (moving, pointer, expected) in [
            ("a", 6.5, "beta"),
            ("a", 7.2, "beta before d, line 7"),
            ("a", 7.8, "beta last, line 8"),
            ("a", 9.5, "ungrouped"),
            ("c", 2.1, "alpha before a, line 2"),
            ("d", 1.1, "alpha before a, line 2"),
            ("d", 3.1, "alpha before b, line 4"),
            ("ac", 5.1, "alpha last, line 5"),
            ("ad", 2.1, "alpha before b, line 2"),
        ] {
            assert_eq!(words(for_drop(&rows(), pointer, &ids(moving))), expected, "{moving} at {pointer}");
        }
    }

    #[test]
    fn a_drop_that_would_change_nothing_has_no_target() {
        for (moving, pointer) in [("a", 0.5), ("a", 2.2), ("a", 4.2), ("bc", 5.9), ("p", 5.9), ("x", 9.1), ("a", 11.5)]
        {
            assert_eq!(for_drop(&rows(), pointer, &ids(moving)), None, "{moving} at {pointer}");
        }
    }

    #[test]
    fn a_workspace_takes_the_place_of_the_one_under_the_pointer() {
        let drop = |id: &str, pointer| for_workspace(&rows(), pointer, &id.into()).map(|it| (it.before, it.line));
        assert_eq!(
            [0.5, 5.9].map(|at| drop("beta", at)),
            [Some((Some("alpha".into()), 0)), Some((Some("alpha".into()), 0))]
        );
        assert_eq!([6.1, 30.0].map(|at| drop("alpha", at)), [Some((None, 8)), Some((None, 8))]);
        assert_eq!([drop("alpha", 5.9), drop("beta", 9.5)], [None, None]);
    }

    #[test]
    fn steps_stay_within_the_workspace_and_below_its_pins() {
        let step = |moving, up| words(for_step(&rows(), &ids(moving), up));
        assert_eq!(step("b", true), "alpha before a, line 2");
        assert_eq!(step("a", false), "alpha before c, line 5");
        assert_eq!(step("ab", false), "alpha last, line 6");
        for (moving, up) in [("a", true), ("c", false), ("p", false), ("x", true), ("bd", true)] {
            assert_eq!(step(moving, up), "nowhere", "{moving}");
        }
    }
}
