//! Which rows are selected, by the rules of a file manager.

use std::collections::HashSet;

use api::{SessionId, TrashId};

use super::ListRow;
use crate::ground::keys::Chord;
use crate::model::RowId;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gesture {
    Only,
    Toggle,
    /// From the anchor to here.
    Extend,
    /// Moves the cursor and leaves the selection.
    Pass,
}

impl Gesture {
    /// Of a key that moves the cursor.
    pub fn of(chord: &Chord) -> Self {
        match chord {
            Chord { shift: true, .. } => Self::Extend,
            Chord { command: true, .. } => Self::Pass,
            _ => Self::Only,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// No group is among them.
    ids: HashSet<RowId>,
    anchor: Option<RowId>,
    /// The row that the keyboard is on, and the place that is left if it goes with the selection.
    cursor: Option<(RowId, usize)>,
}

impl Selection {
    pub fn contains(&self, id: &SessionId) -> bool {
        self.ids.contains(&RowId::Session(id.clone()))
    }

    pub fn contains_item(&self, id: &TrashId) -> bool {
        self.ids.contains(&RowId::TrashItem(id.clone()))
    }

    pub fn count(&self) -> usize {
        self.ids.len()
    }

    pub fn cursor(&self, rows: &[ListRow]) -> Option<usize> {
        let (id, was_at) = self.cursor.as_ref()?;
        rows.iter().position(|row| row.id == *id).or(rows.len().checked_sub(1).map(|last| last.min(*was_at)))
    }

    /// The row that a key moves the cursor to, if it is such a key. `page` is how many rows are in sight.
    pub fn step(&self, rows: &[ListRow], key: &str, page: usize) -> Option<usize> {
        let (at, last) = (self.cursor(rows).unwrap_or(0), rows.len().checked_sub(1)?);
        // If its own row has gone, the cursor is on the next one already, which the user has not been to.
        let is_on_its_row = self.cursor.as_ref().is_some_and(|(id, _)| rows[at].id == *id);
        let was_below_the_end = self.cursor.as_ref().is_some_and(|&(_, was_at)| was_at > last);
        Some(match key {
            "ArrowDown" if is_on_its_row => last.min(at + 1),
            "ArrowDown" => at,
            "ArrowUp" if !is_on_its_row && was_below_the_end => last,
            "ArrowUp" => at.saturating_sub(1),
            "PageDown" => last.min(at + page),
            "PageUp" => at.saturating_sub(page),
            "Home" => 0,
            "End" => last,
            _ => return None,
        })
    }

    /// In list order. Rows that are folded away or gone are not acted on.
    pub fn listed<'a>(&self, rows: &'a [ListRow]) -> Vec<&'a SessionId> {
        rows.iter().filter(|row| self.ids.contains(&row.id)).filter_map(|row| row.id.session()).collect()
    }

    pub fn pick(&mut self, rows: &[ListRow], index: usize, gesture: Gesture) {
        let Some(row) = rows.get(index) else { return };
        self.select(rows, index, gesture);
        let staying_above = rows[..index].iter().filter(|row| !self.ids.contains(&row.id)).count();
        self.cursor = Some((row.id.clone(), staying_above));
    }

    fn select(&mut self, rows: &[ListRow], index: usize, gesture: Gesture) {
        let row = &rows[index];
        let anchor = rows.iter().position(|row| Some(&row.id) == self.anchor.as_ref());
        match (gesture, anchor) {
            (Gesture::Pass, _) => return,
            (Gesture::Extend, Some(anchor)) => return self.set(&rows[anchor.min(index)..=anchor.max(index)]),
            (Gesture::Only | Gesture::Extend, _) => self.set(&rows[index..=index]),
            (Gesture::Toggle, _) => {
                if row.id.group().is_none() && !self.ids.remove(&row.id) {
                    self.ids.insert(row.id.clone());
                }
            }
        }
        self.anchor = Some(row.id.clone());
    }

    pub fn set(&mut self, rows: &[ListRow]) {
        self.ids = rows.iter().filter(|row| row.id.group().is_none()).map(|row| row.id.clone()).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::Gesture::{Extend, Only, Pass, Toggle};
    use super::*;
    use crate::fixtures::library_of;
    use crate::views::list::flatten;

    fn rows(beta: &str) -> Vec<ListRow> {
        let library = library_of(&[("alpha", "a b"), ("beta", beta)]);
        flatten(&library, &library.groups(|_| true)[..2], &[].into())
    }

    fn after(gestures: &[(usize, Gesture)]) -> Selection {
        let mut selection = Selection::default();
        gestures.iter().for_each(|&(index, gesture)| selection.pick(&rows("c d"), index, gesture));
        selection
    }

    #[test]
    fn gestures_select_as_in_a_file_manager() {
        let selected =
            |gestures: &[_]| after(gestures).listed(&rows("c d")).iter().map(|id| id.as_str()).collect::<String>();
        assert_eq!(selected(&[(1, Only), (2, Only)]), "b");
        assert_eq!(selected(&[(5, Only), (1, Toggle), (2, Toggle), (2, Toggle)]), "ad");
        assert_eq!(selected(&[(2, Only), (5, Extend)]), "bcd");
        assert_eq!(selected(&[(2, Only), (5, Extend), (1, Extend)]), "ab");
        assert_eq!(selected(&[(4, Extend), (1, Pass)]), "c");
        assert_eq!(selected(&[(1, Only), (3, Only)]), "");
    }

    #[test]
    fn an_arrow_after_rows_have_gone_skips_none() {
        let arrows =
            |selection: &Selection, beta| ["ArrowUp", "ArrowDown"].map(|key| selection.step(&rows(beta), key, 9));
        let one = after(&[(4, Only)]);
        assert_eq!(arrows(&one, "c d"), [Some(3), Some(5)]);
        assert_eq!(arrows(&one, "d e"), [Some(3), Some(4)]);
        assert_eq!(arrows(&after(&[(4, Only), (5, Extend)]), "e f"), [Some(3), Some(4)]);
        assert_eq!(arrows(&after(&[(5, Only)]), "c"), [Some(4), Some(4)]);
    }

    #[test]
    fn the_cursor_follows_its_row_or_stays_in_its_place() {
        let selection = after(&[(4, Only)]);
        assert_eq!(selection.cursor(&rows("d c")), Some(5));
        assert_eq!(selection.cursor(&rows("d")), Some(4));
        assert_eq!(selection.cursor(&rows("")), Some(3));
        assert!(selection.listed(&rows("d")).is_empty());
    }
}
