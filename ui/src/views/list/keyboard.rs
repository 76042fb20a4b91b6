use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use super::rows::parent_of;
use super::{ConversationList, Gesture, ListKind, ListRow};
use crate::commands::RowAction;
use crate::ground::dom;
use crate::ground::keys::Chord;
use crate::model::Menu;
use crate::views::actions;

/// The row that a key moves the cursor to, if it is such a key. `page` is how many rows are in sight.
pub fn step(key: &str, cursor: Option<usize>, count: usize, page: usize) -> Option<usize> {
    let (at, last) = (cursor.unwrap_or(0), count.checked_sub(1)?);
    Some(match key {
        "ArrowDown" => cursor.map_or(0, |at| last.min(at + 1)),
        "ArrowUp" => at.saturating_sub(1),
        "PageDown" => last.min(at + page),
        "PageUp" => at.saturating_sub(page),
        "Home" => 0,
        "End" => last,
        _ => return None,
    })
}

impl ConversationList {
    pub(super) fn on_key(self, event: &KeyboardEvent) {
        if Chord::pressed(event)
            .is_some_and(|chord| self.run_command(&chord, event.repeat()) || self.navigate(&chord).is_some())
        {
            event.prevent_default();
        }
    }

    /// For a key that is pressed on the list's page. Only those that move or select lead into the list.
    pub fn enter_by_key(self, event: &KeyboardEvent) {
        let Some(chord) = Chord::pressed(event) else { return };
        let moves = step(&chord.key, None, 1, 1).is_some() || matches!(&*chord.key, "ArrowLeft" | "ArrowRight");
        if moves || chord == Chord::plain("Enter") || chord == Chord::command("a") {
            dom::focus(self.viewport.node);
            self.on_key(event);
        }
    }

    fn run_command(self, chord: &Chord, held: bool) -> bool {
        let targets = self.targets();
        if let Some(action) = RowAction::for_chord(self.app, chord, &targets) {
            if !held {
                actions::run(self.app, action, &targets);
            }
        } else if let Some(command) = (self.commands)(self).iter().find(|command| command.answers(chord)) {
            command.run();
        } else if *chord == Chord::command("a") {
            self.select_all(true);
        } else {
            return false;
        }
        true
    }

    /// None when the key means nothing here.
    fn navigate(self, chord: &Chord) -> Option<()> {
        let cursor = self.rows.with(|rows| self.selection.with(|selection| selection.cursor(rows)));
        let (at, count) = (cursor.unwrap_or(0), self.rows.with(Vec::len));
        let row = self.row_at(at)?;
        match chord.key.as_str() {
            _ if chord.alt => return None,
            key if let Some(index) = step(key, cursor, count, self.viewport.rows_in_sight()) => {
                self.go(index, chord)?
            }
            "ArrowRight" if row.children > 0 && row.open => self.go(at + 1, chord)?,
            "ArrowRight" if row.children > 0 => self.toggle(&row.id),
            "ArrowLeft" if row.open => self.toggle(&row.id),
            "ArrowLeft" => self.go(self.rows.with(|rows| parent_of(rows, at))?, chord)?,
            "Enter" => self.activate(&row.id),
            " " => self.pick(&row.id, Gesture::Toggle),
            "Escape" if self.kind == ListKind::Table => self.select_all(false),
            _ if chord.opens_menu() => {
                self.viewport.scroll_to_row(at);
                self.show_menu(&row.id, Menu::below(&document().get_element_by_id(&self.element_id(&row.id))?));
            }
            _ => return None,
        }
        Some(())
    }

    pub fn row_at(self, index: usize) -> Option<ListRow> {
        self.rows.with_untracked(|rows| rows.get(index).cloned())
    }

    fn go(self, index: usize, chord: &Chord) -> Option<()> {
        let id = self.row_at(index)?.id;
        let gesture = Gesture::of(chord);
        self.viewport.scroll_to_row(index);
        self.pick(&id, gesture);
        if let (ListKind::Tree, Gesture::Only, Some(id)) = (self.kind, gesture, id.session()) {
            self.app.open_beside_list(id);
        }
        Some(())
    }
}
