//! Which actions on conversations ask first, and in what words.

use std::rc::Rc;

use api::Session;

use crate::actions::{Reach, RowAction};
use crate::cleanup;
use crate::locale;
use crate::state::Shelf;
use crate::widgets::Question;

/// More would not be read.
const MOST_NAMED: usize = 3;
/// About a screenful.
const MOST_UNASKED: usize = 20;

/// More rows than the user can be taken to have seen, however they were chosen.
pub fn is_many(rows: usize) -> bool {
    rows > MOST_UNASKED
}

/// None if it can go ahead: it is for a few rows that the user chose, changes nothing, or has a dialog of its own.
pub fn before(
    action: RowAction,
    reach: Reach,
    shelf: &Shelf,
    subjects: &[Rc<Session>],
    go_ahead: Rc<dyn Fn()>,
) -> Option<Question> {
    let count = subjects.len();
    let warning = if action == RowAction::Delete { pinned_warning(shelf, subjects, reach) } else { None };
    if reach != Reach::All && !is_many(count) && warning.is_none() {
        return None;
    }
    let (heading, text, yes) = match action {
        RowAction::Delete => (t!("ask-delete", count = count), t!("ask-delete-text"), t!("ask-delete-yes")),
        RowAction::Archive => (t!("ask-archive", count = count), t!("ask-archive-text"), action.label()),
        RowAction::Restore | RowAction::RestoreAndOpen => {
            (t!("ask-restore", count = count), t!("ask-restore-text"), action.label())
        }
        RowAction::Pin => (t!("ask-pin", count = count), t!("ask-pin-text"), action.label()),
        RowAction::Unpin => (t!("ask-unpin", count = count), t!("ask-unpin-text"), action.label()),
        _ => return None,
    };
    Some(Question { heading, text, warning, yes, go_ahead })
}

fn pinned_warning(shelf: &Shelf, subjects: &[Rc<Session>], reach: Reach) -> Option<String> {
    let pinned = cleanup::pinned_in_bulk(shelf, subjects, reach.in_use());
    let mut titles: Vec<_> = pinned.iter().take(MOST_NAMED).map(|it| locale::title(it.title.as_deref())).collect();
    if pinned.len() > MOST_NAMED {
        titles.push("…".to_owned());
    }
    (!pinned.is_empty()).then(|| t!("ask-pinned", count = pinned.len(), titles = titles.join(" · ")))
}
