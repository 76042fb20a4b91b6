//! Deleting: to the trash at once, or for good after a confirmation.

mod confirm;
mod forecast;
mod remains;
mod verified;

use std::rc::Rc;

use api::{Change, Code, Outcome, Session, SessionRef, SessionResult};

pub use self::confirm::{ConfirmErase, Erasing};
pub use self::verified::Verified;
use crate::dialogs::Dialog;
use crate::state::{App, Shelf};
use crate::widgets::{Toast, Tone};

/// Whether a delete passes over what DSH is using, or waits for it.
#[derive(Clone, Copy, PartialEq)]
pub enum InUse {
    Skip,
    Include,
}

/// What to ask the engine for, and the results of what is not asked for.
fn without_those_in_use(
    shelf: &Shelf,
    targets: &[Rc<Session>],
    in_use: InUse,
) -> (Vec<SessionRef>, Vec<SessionResult>) {
    let (skipped, free): (Vec<_>, Vec<_>) = targets.iter().partition(|it| in_use == InUse::Skip && shelf.is_in_use(it));
    let result = |session: &Rc<Session>| SessionResult {
        session_id: session.id.clone(),
        title: session.title.clone(),
        status: Outcome::Skipped,
        problem: Some(Code::InUse.into()),
        subagents: 0,
    };
    (free.into_iter().map(|session| session.reference()).collect(), skipped.into_iter().map(result).collect())
}

pub fn is_skipped_in_use(result: &SessionResult) -> bool {
    result.status == Outcome::Skipped && result.problem.as_ref().is_some_and(|it| it.code == Code::InUse)
}

/// The pinned conversations that a delete of several would take along.
pub fn pinned_in_bulk(shelf: &Shelf, targets: &[Rc<Session>], in_use: InUse) -> Vec<Rc<Session>> {
    let is_bulk = in_use == InUse::Skip;
    targets.iter().filter(|it| is_bulk && it.pinned && !shelf.is_in_use(it)).cloned().collect()
}

pub fn delete(app: App, targets: &[Rc<Session>], in_use: InUse) {
    let (sessions, skipped) = app.shelf.with_untracked(|shelf| without_those_in_use(shelf, targets, in_use));
    if sessions.is_empty() {
        let toast = Toast::new(Tone::Advice, t!("in-use-none-deleted", count = skipped.len()));
        return app.toast.set(Some(toast.detail(t!("in-use-advice"))));
    }
    app.attempt(async move {
        let mut report = app.apply(Change::Delete { sessions }).await?;
        report.results.extend(skipped);
        app.conclude(report, false);
        Ok(())
    });
}

pub fn delete_permanently(app: App, targets: &[Rc<Session>], in_use: InUse) {
    let (sessions, skipped) = app.shelf.with_untracked(|shelf| without_those_in_use(shelf, targets, in_use));
    let mut erasing = Erasing { skipped, ..Erasing::of(Change::DeletePermanently { sessions }) };
    if !app.shelf.with_untracked(|shelf| pinned_in_bulk(shelf, targets, in_use)).is_empty() {
        erasing.heading = || t!("ask-erase-pinned");
    }
    app.dialog.set(Some(Dialog::Erase(erasing)));
}

#[cfg(test)]
mod tests {
    use api::{Activity, Library, Need};

    use super::*;
    use crate::state::shelf_of;

    #[test]
    fn a_conversation_is_skipped_while_dsh_uses_any_of_its_family() {
        let mut shelf = shelf_of(&[("", "a b c d e s>e t>e f")]);
        let activities = [
            ("a", Activity::Loaded),
            ("b", Activity::Running),
            ("c", Activity::NeedsYou(Need::Approval)),
            ("d", Activity::Interrupted),
            ("s", Activity::Running),
        ];
        let sessions = activities.map(|(id, activity)| Session { activity, ..(*shelf.session(id).unwrap()).clone() });
        shelf.apply(Library { sessions: sessions.into(), ..Library::default() });
        let targets = ["a", "b", "c", "d", "e", "t", "f"].map(|id| shelf.session(id).unwrap());

        let (asked, skipped) = without_those_in_use(&shelf, &targets, InUse::Skip);
        assert_eq!(asked.iter().map(|it| it.id.as_str()).collect::<String>(), "df");
        assert_eq!(skipped.iter().map(|it| it.session_id.as_str()).collect::<String>(), "abcet");
        assert_eq!(without_those_in_use(&shelf, &targets, InUse::Include).0.len(), targets.len());
    }
}
