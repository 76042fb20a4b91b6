//! What can be done to conversations. Menus, shortcuts and buttons all come from this one list.

use std::rc::Rc;

use api::{Change, CopyText, Outcome, Reveal, Session};

use crate::cleanup::{self, InUse};
use crate::dialogs::Dialog;
use crate::keys::Chord;
use crate::state::{App, Shelf};
use crate::widgets::{Icon, MenuItem, Toast, Tone};
use crate::{export, health, ipc, live, locale, questions};

/// Each folder can open a window of its own.
const MAX_REVEALED: usize = 10;

pub type Targets = Vec<Rc<Session>>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RowAction {
    Rename,
    Pin,
    Unpin,
    MoveTo,
    Continue,
    Archive,
    Restore,
    RestoreAndOpen,
    Export,
    CopyId,
    Reveal,
    Delete,
    DeletePermanently,
}

use RowAction as A;

/// How the conversations of an action were chosen.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    One,
    Selection,
    /// A whole workspace or table, whose rows the user need not have seen.
    All,
}

impl Reach {
    /// Only a conversation that is singled out is deleted while DSH uses it.
    pub fn in_use(self) -> InUse {
        if self == Self::One { InUse::Include } else { InUse::Skip }
    }
}

/// The sections of a menu. Of two actions with one shortcut, the first that applies has it.
const SECTIONS: [&[RowAction]; 4] = [
    &[A::Rename, A::Pin, A::Unpin, A::MoveTo, A::Continue],
    &[A::Archive, A::Restore, A::RestoreAndOpen],
    &[A::Export, A::CopyId, A::Reveal],
    &[A::Delete, A::DeletePermanently],
];

impl RowAction {
    pub fn all() -> impl Iterator<Item = Self> {
        SECTIONS.into_iter().flatten().copied()
    }

    pub fn label(self) -> String {
        match self {
            Self::Rename => t!("action-rename"),
            Self::Pin => t!("action-pin"),
            Self::Unpin => t!("action-unpin"),
            Self::MoveTo => t!("action-move-to"),
            Self::Continue => t!("action-continue"),
            Self::Archive => t!("action-archive"),
            Self::Restore => t!("action-restore"),
            Self::RestoreAndOpen => t!("action-restore-and-open"),
            Self::Delete => t!("action-delete"),
            Self::DeletePermanently => t!("action-delete-permanently"),
            Self::Export => t!("action-export"),
            Self::CopyId => t!("action-copy-id"),
            Self::Reveal => t!("action-reveal"),
        }
    }

    pub fn icon(self) -> Icon {
        match self {
            Self::Rename => Icon::Pencil,
            Self::Pin | Self::Unpin => Icon::Pin,
            Self::MoveTo => Icon::Move,
            Self::Continue => Icon::Preset,
            Self::Archive => Icon::Archive,
            Self::Restore => Icon::Restore,
            Self::RestoreAndOpen => Icon::Conversation,
            Self::Delete => Icon::Trash,
            Self::DeletePermanently => Icon::Erase,
            Self::Export => Icon::Export,
            Self::CopyId => Icon::Copy,
            Self::Reveal => Icon::Folder,
        }
    }

    pub fn shortcut(self) -> Chord {
        match self {
            Self::Rename => Chord::plain("F2"),
            Self::Pin | Self::Unpin => Chord::plain("p"),
            Self::MoveTo => Chord::plain("m"),
            Self::Continue => Chord::plain("c"),
            Self::Archive | Self::Restore => Chord::plain("e"),
            Self::RestoreAndOpen => Chord::shift("e"),
            Self::Delete => Chord::plain("Delete"),
            Self::DeletePermanently => Chord::shift("Delete"),
            Self::Export => Chord::plain("x"),
            Self::CopyId => Chord::command("c"),
            Self::Reveal => Chord::plain("o"),
        }
    }

    /// Those of `targets` that it would act on.
    pub fn subjects(self, shelf: &Shelf, targets: &[Rc<Session>]) -> Targets {
        let fits = |session: &&Rc<Session>| {
            let has_log = session.path.is_some();
            match self {
                Self::Rename | Self::Continue => targets.len() == 1 && has_log && !session.subagent,
                Self::Pin => shelf.has_pins() && !session.pinned && !session.archived && !session.subagent,
                Self::Unpin => session.pinned,
                Self::MoveTo => has_log && !session.subagent,
                Self::Archive => !session.archived && !session.subagent,
                Self::Restore => session.archived,
                Self::RestoreAndOpen => session.archived && has_log,
                Self::Export => has_log,
                Self::CopyId | Self::Delete | Self::DeletePermanently => true,
                Self::Reveal => targets.len() <= MAX_REVEALED && has_log,
            }
        };
        targets.iter().filter(fits).cloned().collect()
    }

    fn applies(self, app: App, targets: &[Rc<Session>]) -> bool {
        !app.is_home_gone() && app.shelf.with_untracked(|shelf| !self.subjects(shelf, targets).is_empty())
    }

    pub fn for_chord(app: App, chord: &Chord, targets: &[Rc<Session>]) -> Option<Self> {
        Self::all().find(|action| action.shortcut() == *chord && action.applies(app, targets))
    }

    pub fn run(self, app: App, targets: &[Rc<Session>]) {
        self.ask_or_run(app, targets, if targets.len() > 1 { Reach::Selection } else { Reach::One });
    }

    fn ask_or_run(self, app: App, targets: &[Rc<Session>], reach: Reach) {
        let subjects = app.shelf.with_untracked(|shelf| self.subjects(shelf, targets));
        let chosen = subjects.clone();
        let go_ahead = Rc::new(move || self.carry_out(app, chosen.clone(), reach));
        match app.shelf.with_untracked(|shelf| questions::before(self, reach, shelf, &subjects, go_ahead.clone())) {
            Some(question) => app.question.set(Some(question)),
            None => go_ahead(),
        }
    }

    fn carry_out(self, app: App, subjects: Targets, reach: Reach) {
        let Some(first) = subjects.first().cloned() else { return };
        let sessions = subjects.iter().map(|session| session.reference()).collect();
        let ids: Vec<_> = subjects.iter().map(|session| session.id.clone()).collect();
        // The others change nothing, or not before their dialog is answered.
        let changes_now = matches!(self, A::Pin | A::Unpin | A::Archive | A::Restore | A::RestoreAndOpen | A::Delete);
        if changes_now && reach != Reach::One {
            app.selection_used.set(());
        }
        match self {
            Self::Rename => app.dialog.set(Some(Dialog::Rename(first))),
            Self::Pin => app.change(Change::Pin { sessions }),
            Self::Unpin => app.change(Change::Unpin { sessions }),
            Self::MoveTo => app.dialog.set(Some(Dialog::MoveTo(subjects))),
            Self::Continue => app.dialog.set(Some(Dialog::Continue(first))),
            Self::Archive => app.change(Change::Archive { sessions }),
            Self::Restore => app.change(Change::Restore { sessions }),
            Self::RestoreAndOpen => app.attempt(async move {
                let report = app.apply(Change::Restore { sessions }).await?;
                let restored = report.results.iter().find(|it| matches!(it.status, Outcome::Done | Outcome::Queued));
                restored.into_iter().for_each(|result| app.open(&result.session_id));
                app.conclude(report, false);
                Ok(())
            }),
            Self::Delete => cleanup::delete(app, &subjects, reach.in_use()),
            Self::DeletePermanently => cleanup::delete_permanently(app, &subjects, reach.in_use()),
            Self::Export => export::export(app, ids),
            Self::CopyId => copy(app, ids.join("\n"), t!("copied-id", count = ids.len())),
            Self::Reveal => app.attempt(async move {
                if let Err(problem) = ipc::call(Reveal { ids }).await {
                    let paths: Vec<_> = subjects.iter().filter_map(|session| session.path.as_deref()).collect();
                    let paths = paths.join("\n");
                    let copy_paths = move || copy(app, paths.clone(), t!("copied"));
                    app.toast.set(Some(Toast::problem(&problem).action(t!("copy-path"), copy_paths)));
                }
                Ok(())
            }),
        }
    }
}

/// The menu sections for these conversations.
pub fn menu(app: App, targets: &Targets) -> Vec<Vec<MenuItem>> {
    let item = |&action: &RowAction| {
        let targets = targets.clone();
        MenuItem::new(action.icon(), action.label(), move || action.run(app, &targets)).shortcut(&action.shortcut())
    };
    let applying = |section: &[RowAction]| section.iter().filter(|it| it.applies(app, targets)).map(item).collect();
    let mut sections = Vec::from(SECTIONS.map(applying));
    sections.insert(1, live::menu_items(app, targets));
    sections.insert(1, health::menu_items(app, targets));
    sections
}

/// The menu sections for a whole workspace or a whole table. Each item says how many it acts on.
pub fn menu_for_all(app: App, targets: &Targets) -> Vec<Vec<MenuItem>> {
    let item = |action: RowAction, label: String, targets: &Targets| {
        let subjects = app.shelf.with_untracked(|shelf| action.subjects(shelf, targets));
        let count = subjects.len();
        let run = move || action.ask_or_run(app, &subjects, Reach::All);
        (count > 0).then(|| MenuItem::new(action.icon(), label, run).note(locale::grouped(count)))
    };
    let lost = targets.iter().filter(|session| session.path.is_none()).cloned().collect();
    let plain = |action: RowAction| item(action, action.label(), targets);
    let sections = [
        vec![plain(A::Restore), plain(A::RestoreAndOpen), plain(A::Archive), plain(A::MoveTo)],
        vec![plain(A::Export), plain(A::CopyId), plain(A::Reveal)],
        vec![
            item(A::Delete, t!("action-clean-up-all"), &lost),
            item(A::Delete, t!("action-delete-all"), targets),
            item(A::DeletePermanently, t!("action-delete-all-permanently"), targets),
        ],
    ];
    sections.map(|section| section.into_iter().flatten().collect()).into()
}

pub fn copy(app: App, text: String, confirmation: String) {
    app.attempt(async move {
        ipc::call(CopyText { text }).await?;
        app.toast.set(Some(Toast::new(Tone::Done, confirmation)));
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use api::Library;

    use super::*;

    fn offered(has_pins: bool, sessions: &[Session]) -> Vec<RowAction> {
        let mut shelf = Shelf::default();
        shelf.apply(Library { has_pins, ..Library::default() });
        let targets: Targets = sessions.iter().cloned().map(Rc::new).collect();
        RowAction::all().filter(|action| !action.subjects(&shelf, &targets).is_empty()).collect()
    }

    fn ordinary() -> Session {
        Session { path: Some("directory".into()), ..Session::default() }
    }

    #[test]
    fn pins_are_offered_only_where_dsh_has_them() {
        assert!(offered(true, &[ordinary()]).contains(&A::Pin));
        assert!(!offered(false, &[ordinary()]).contains(&A::Pin));
    }

    #[test]
    fn a_subagent_or_a_lost_log_is_offered_only_what_can_work() {
        assert_eq!(
            offered(true, &[Session { subagent: true, ..ordinary() }]),
            [A::Export, A::CopyId, A::Reveal, A::Delete, A::DeletePermanently]
        );
        assert_eq!(
            offered(true, &[Session { archived: true, ..Session::default() }]),
            [A::Restore, A::CopyId, A::Delete, A::DeletePermanently]
        );
    }

    #[test]
    fn a_mixed_selection_is_offered_what_fits_any_of_it_but_not_rename() {
        let mixed = [ordinary(), Session { pinned: true, ..ordinary() }];
        assert_eq!(
            offered(true, &mixed),
            [A::Pin, A::Unpin, A::MoveTo, A::Archive, A::Export, A::CopyId, A::Reveal, A::Delete, A::DeletePermanently]
        );
    }
}
