use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use super::rows::parent_of;
use super::{ConversationList, Gesture, ListKind, ListRow};
use crate::ground::dom;
use crate::ground::keys::Chord;
use crate::model::{Menu, RowId};
use crate::views::actions;

/// Whether a key that is pressed on a list's page leads into the list. Only those that move or select do.
pub fn enters(chord: &Chord) -> bool {
    let moves = chord.key.starts_with("Arrow") || matches!(&*chord.key, "PageUp" | "PageDown" | "Home" | "End");
    moves && !chord.alt || *chord == Chord::plain("Enter") || *chord == Chord::command("a")
}

fn is_for_heading(chord: &Chord) -> bool {
    [Chord::plain("F2"), Chord::alt("ArrowUp"), Chord::alt("ArrowDown")].contains(chord)
}

impl ConversationList {
    pub(super) fn on_key(self, event: &KeyboardEvent) {
        if Chord::pressed(event)
            .is_some_and(|chord| self.run_command(&chord, event.repeat()) || self.navigate(&chord).is_some())
        {
            event.prevent_default();
        }
    }

    /// For a key that is pressed on the list's page.
    pub fn enter_by_key(self, event: &KeyboardEvent) {
        if Chord::pressed(event).is_some_and(|chord| enters(&chord)) {
            dom::focus(self.viewport.node);
            self.on_key(event);
        }
    }

    fn run_command(self, chord: &Chord, held: bool) -> bool {
        let (picked, cursor) = (self.picked(), self.cursor.get_clone());
        let for_heading = cursor.as_ref().and_then(RowId::group).map(|id| (self.heading_menu)(self, id).concat());
        if let Some(command) = for_heading.iter().flatten().find(|command| command.answers(chord)) {
            command.run();
        } else if for_heading.is_some() && is_for_heading(chord) {
            // This heading cannot do it, and the user did not mean a conversation that is selected elsewhere.
        } else if let Some(action) = picked.action_for(self.app, chord) {
            if !held {
                // Rows move with their activity, and the cursor has to know its place in case its row goes.
                cursor.iter().for_each(|id| self.pick(id, Gesture::Pass));
                actions::run_on_rows(self.app, action, &picked);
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
        let (at, page) = (cursor.unwrap_or(0), self.viewport.rows_in_sight());
        let row = self.row_at(at)?;
        match chord.key.as_str() {
            _ if chord.alt => return None,
            key if let Some(index) = self.rows.with(|rows| self.selection.with(|it| it.step(rows, key, page))) => {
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
            self.app.open_beside_list(&self.opens(id));
        }
        Some(())
    }
}
