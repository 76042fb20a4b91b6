//! Which actions on conversations ask first, and in what words.

use std::rc::Rc;

use api::{InUse, LibraryTree, Session};

use super::Chosen;
use crate::commands::{self, RowAction};
use crate::ground::locale;
use crate::model::Question;
use crate::views::cleanup;

/// More would not be read.
const MOST_NAMED: usize = 3;

/// None if it can go ahead: it is for a few rows that the user chose, changes nothing, or has a dialog of its own.
pub fn before(
    action: RowAction,
    chosen: Chosen,
    in_use: InUse,
    library: &LibraryTree,
    subjects: &[Rc<Session>],
    go_ahead: Rc<dyn Fn()>,
) -> Option<Question> {
    let count = subjects.len();
    let warning = if action == RowAction::Delete { pinned_warning(library, subjects, in_use) } else { None };
    if chosen != Chosen::All && !commands::is_many(count) && warning.is_none() {
        return None;
    }
    let (heading, text, yes) = match action {
        RowAction::Delete => {
            let text = match in_use {
                InUse::Skip => t!("ask-delete-text"),
                InUse::SkipWorking => t!("ask-delete-text-connected"),
                InUse::Include => t!("ask-delete-text-all"),
            };
            (t!("ask-delete", count = count), text, t!("ask-delete-yes"))
        }
        RowAction::Archive => (t!("ask-archive", count = count), t!("ask-archive-text"), action.label()),
        RowAction::Restore | RowAction::RestoreAndOpen => {
            (t!("ask-restore", count = count), t!("ask-restore-text"), action.label())
        }
        RowAction::Pin => (t!("ask-pin", count = count), t!("ask-pin-text"), action.label()),
        RowAction::Unpin => (t!("ask-unpin", count = count), t!("ask-unpin-text"), action.label()),
        RowAction::MarkRead | RowAction::MarkUnread => return None,
        RowAction::Export | RowAction::CopyId | RowAction::Reveal => return None,
        RowAction::Rename | RowAction::MoveTo | RowAction::Continue | RowAction::DeletePermanently => return None,
    };
    Some(Question { heading, text, warning, yes, go_ahead })
}

fn pinned_warning(library: &LibraryTree, subjects: &[Rc<Session>], in_use: InUse) -> Option<String> {
    let pinned = cleanup::pinned_in_bulk(library, subjects, in_use);
    let mut titles: Vec<_> = pinned.iter().take(MOST_NAMED).map(|it| locale::title(it.title.as_deref())).collect();
    if pinned.len() > MOST_NAMED {
        titles.push("…".to_owned());
    }
    (!pinned.is_empty()).then(|| t!("ask-pinned", count = pinned.len(), titles = titles.join(" · ")))
}
