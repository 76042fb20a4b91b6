//! Text that is typed into a dialog. A notification or another dialog can take that dialog's place, and the text is
//! then there again when it is next opened.

use std::collections::HashMap;

use api::SessionId;
use sycamore::prelude::*;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Field {
    /// Of the conversation with this id.
    Title(SessionId),
    /// In place of this missing folder.
    NewFolder(String),
    Home,
    /// Of the workspace that is being added.
    AddedFolder,
    AddedTitle,
    WorkspaceTitle(api::WorkspaceId),
}

#[derive(Clone, Copy)]
pub struct Drafts(Signal<HashMap<Field, String>>);

impl Drafts {
    pub fn start() -> Self {
        Self(create_signal(HashMap::new()))
    }

    /// The text of a field: what was left in it, or else `initial`.
    pub fn text(self, field: Field, initial: String) -> Signal<String> {
        let left = self.0.with_untracked(|drafts| drafts.get(&field).cloned());
        let text = create_signal(left.unwrap_or_else(|| initial.clone()));
        create_effect(on(text, move || match text.get_clone() {
            untouched if untouched == initial => self.forget(&field),
            typed => self.0.update_silent(|drafts| drop(drafts.insert(field.clone(), typed))),
        }));
        text
    }

    /// For when the user has saved it or cancelled.
    pub fn forget(self, field: &Field) {
        self.0.update_silent(|drafts| drop(drafts.remove(field)));
    }
}
