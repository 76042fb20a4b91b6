//! Deleting: to the trash at once, or for good after a confirmation.

mod confirm;
mod erased;
mod remains;

use std::rc::Rc;

use api::{Change, InUse, LibraryTree, Session, without_those_in_use};

pub use self::confirm::{PermanentDelete, erase_dialog};
use crate::model::{App, Toast, Tone};
use crate::views::changes;

/// The pinned conversations that a delete of several would take along.
pub fn pinned_in_bulk(library: &LibraryTree, targets: &[Rc<Session>], in_use: InUse) -> Vec<Rc<Session>> {
    let is_bulk = in_use != InUse::Include;
    targets.iter().filter(|it| is_bulk && it.pinned && !in_use.skips(library, it)).cloned().collect()
}

pub fn delete(app: App, targets: &[Rc<Session>], in_use: InUse) {
    let (sessions, skipped) = app.library.with_untracked(|library| without_those_in_use(library, targets, in_use));
    if sessions.is_empty() {
        let toast = Toast::new(Tone::Advice, t!("in-use-none-deleted", count = skipped.len()));
        return app.toast.set(Some(toast.detail(t!("in-use-advice"))));
    }
    let change = Change::Delete { sessions };
    let note = changes::family_note(app, &change);
    app.attempt(async move {
        let mut report = changes::apply(app, change).await?;
        report.results.extend(skipped);
        changes::conclude_noting(app, report, note);
        Ok(())
    });
}

pub fn delete_permanently(app: App, targets: &[Rc<Session>], in_use: InUse) {
    let (sessions, skipped) = app.library.with_untracked(|library| without_those_in_use(library, targets, in_use));
    let mut permanent_delete =
        PermanentDelete { skipped, ..PermanentDelete::of(Change::DeletePermanently { sessions }) };
    if !app.library.with_untracked(|library| pinned_in_bulk(library, targets, in_use)).is_empty() {
        permanent_delete.heading = || t!("ask-erase-pinned");
    }
    app.dialog.set(Some(erase_dialog(permanent_delete)));
}
