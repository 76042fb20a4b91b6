//! Where the user was among a conversation's changes, for when they come back from one of its edits.

use std::collections::{HashMap, HashSet};

use api::{ChangedFile, SessionId};
use sycamore::prelude::*;

use crate::ground::dom;

/// A file's path, after its turn if the changes are by turn.
pub type FileKey = String;

#[derive(Clone, Default)]
pub struct Place {
    pub are_folded: bool,
    pub toggled: HashSet<FileKey>,
    pub filter: String,
    /// The first file in sight, and how far below the upper edge it starts.
    pub top: Option<(FileKey, f64)>,
}

#[derive(Clone, Copy)]
pub struct ReviewPlaces(Signal<HashMap<SessionId, Place>>);

impl ReviewPlaces {
    pub fn new() -> Self {
        Self(create_signal(HashMap::new()))
    }
}

pub fn key(file: &ChangedFile, by_turn: bool) -> FileKey {
    format!("{:?} {}", file.turns.first().filter(|_| by_turn), file.path)
}

pub fn recall(id: SessionId) -> Place {
    use_context::<ReviewPlaces>().0.with_untracked(|all| all.get(&id).cloned()).unwrap_or_default()
}

/// When the current scope ends.
pub fn keep(id: SessionId, are_folded: Signal<bool>, toggled: Signal<HashSet<FileKey>>, filter: Signal<String>) {
    let ReviewPlaces(places) = use_context();
    on_cleanup(move || {
        if places.is_alive() {
            let place = Place {
                are_folded: are_folded.get_untracked(),
                toggled: toggled.get_clone_untracked(),
                filter: filter.get_clone_untracked(),
                top: top(),
            };
            places.update_silent(|all| all.insert(id, place));
        }
    });
}

pub fn scroll_to(key: &str, below_edge: f64) {
    let file = dom::all(".changed-file").into_iter().find(|it| it.get_attribute("data-file").as_deref() == Some(key));
    let Some((file, frame)) = file.zip(dom::all(".review-files").pop()) else { return };
    let now = file.get_bounding_client_rect().top() - frame.get_bounding_client_rect().top();
    frame.set_scroll_top(frame.scroll_top() + (now - below_edge).round() as i32);
}

pub fn top() -> Option<(FileKey, f64)> {
    let edge = dom::all(".review-files").pop().filter(|frame| frame.scroll_top() > 0)?.get_bounding_client_rect().top();
    let file = dom::all(".changed-file").into_iter().find(|file| file.get_bounding_client_rect().bottom() > edge)?;
    Some((file.get_attribute("data-file")?, file.get_bounding_client_rect().top() - edge))
}
