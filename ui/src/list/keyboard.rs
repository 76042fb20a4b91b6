use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use super::rows::parent_of;
use super::{Gesture, Kind, List, Row};
use crate::actions::RowAction;
use crate::keys::Chord;
use crate::widgets::Menu;

impl List {
    pub(super) fn on_key(self, event: &KeyboardEvent) {
        if Chord::pressed(event)
            .is_some_and(|chord| self.run_command(&chord, event.repeat()) || self.navigate(&chord).is_some())
        {
            event.prevent_default();
        }
    }

    fn run_command(self, chord: &Chord, held: bool) -> bool {
        let targets = self.targets();
        if let Some(action) = RowAction::for_chord(self.app, chord, &targets) {
            if !held {
                action.run(self.app, &targets);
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
        let (at, last) = (cursor.unwrap_or(0), self.rows.with(Vec::len).checked_sub(1)?);
        let row = self.row_at(at)?;
        let page = self.viewport.rows_in_sight();
        match chord.key.as_str() {
            _ if chord.alt => return None,
            "ArrowDown" => self.go(cursor.map_or(0, |at| last.min(at + 1)), chord)?,
            "ArrowUp" => self.go(at.saturating_sub(1), chord)?,
            "PageDown" => self.go(last.min(at + page), chord)?,
            "PageUp" => self.go(at.saturating_sub(page), chord)?,
            "Home" => self.go(0, chord)?,
            "End" => self.go(last, chord)?,
            "ArrowRight" if row.children > 0 && row.open => self.go(at + 1, chord)?,
            "ArrowRight" if row.children > 0 => self.toggle(&row.id),
            "ArrowLeft" if row.open => self.toggle(&row.id),
            "ArrowLeft" => self.go(self.rows.with(|rows| parent_of(rows, at))?, chord)?,
            "Enter" => self.activate(&row.id),
            " " => self.pick(&row.id, Gesture::Toggle),
            "Escape" if self.kind == Kind::Table => self.select_all(false),
            key if key == "ContextMenu" || (key == "F10" && chord.shift) => {
                self.include(&row.id);
                self.viewport.scroll_to_row(at);
                self.show_menu(Menu::below(&document().get_element_by_id(&self.element_id(&row.id))?));
            }
            _ => return None,
        }
        Some(())
    }

    pub fn row_at(self, index: usize) -> Option<Row> {
        self.rows.with_untracked(|rows| rows.get(index).cloned())
    }

    fn go(self, index: usize, chord: &Chord) -> Option<()> {
        let id = self.row_at(index)?.id;
        let gesture = match chord {
            Chord { shift: true, .. } => Gesture::Extend,
            Chord { command: true, .. } => Gesture::Pass,
            _ => Gesture::Only,
        };
        self.viewport.scroll_to_row(index);
        self.pick(&id, gesture);
        if let (Kind::Tree, Gesture::Only, Some(id)) = (self.kind, gesture, id.session()) {
            self.app.open(id);
        }
        Some(())
    }
}
