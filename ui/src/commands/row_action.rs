//! What can be done to conversations. Menus, shortcuts and buttons all come from this one list.

use std::rc::Rc;

use RowAction as A;
use api::{LibraryTree, Session};

use crate::ground::Icon;
use crate::ground::keys::Chord;
use crate::model::App;

/// Each folder can open a window of its own.
const MAX_REVEALED: usize = 10;

/// About a screenful.
const MOST_UNASKED: usize = 20;

pub type Targets = Vec<Rc<Session>>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RowAction {
    Rename,
    Pin,
    Unpin,
    MarkRead,
    MarkUnread,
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

/// The sections of a menu. Of two actions with one shortcut, the first that applies has it.
pub const SECTIONS: [&[RowAction]; 4] = [
    &[A::Rename, A::Pin, A::Unpin, A::MarkRead, A::MarkUnread, A::MoveTo, A::Continue],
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
            Self::MarkRead => t!("mark-read"),
            Self::MarkUnread => t!("mark-unread"),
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
            Self::MarkRead => Icon::Check,
            Self::MarkUnread => Icon::Dot,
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
            Self::MarkRead | Self::MarkUnread => Chord::plain("u"),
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
    pub fn subjects(self, library: &LibraryTree, targets: &[Rc<Session>]) -> Targets {
        let fits = |session: &&Rc<Session>| {
            let has_log = session.path.is_some();
            match self {
                Self::Rename | Self::Continue => targets.len() == 1 && has_log && !session.subagent,
                Self::Pin => library.has_pins() && !session.pinned && !session.archived && !session.subagent,
                Self::Unpin => session.pinned,
                Self::MarkRead => session.news.is_some(),
                Self::MarkUnread => {
                    let is_listed = has_log && !session.subagent && !session.archived && !session.blank;
                    is_listed && session.news.is_none() && !session.is_in_a_turn()
                }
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

    pub fn applies(self, app: App, targets: &[Rc<Session>]) -> bool {
        !app.is_home_gone() && app.library.with_untracked(|library| !self.subjects(library, targets).is_empty())
    }

    pub fn for_chord(app: App, chord: &Chord, targets: &[Rc<Session>]) -> Option<Self> {
        Self::all().find(|action| action.shortcut() == *chord && action.applies(app, targets))
    }
}

/// More rows than the user can be taken to have seen, however they were chosen.
pub fn is_many(rows: usize) -> bool {
    rows > MOST_UNASKED
}

#[cfg(test)]
mod tests {
    use api::Library;

    use super::*;

    fn offered(has_pins: bool, sessions: &[Session]) -> Vec<RowAction> {
        let mut library = LibraryTree::default();
        library.apply(Library { has_pins, ..Library::default() });
        let targets: Targets = sessions.iter().cloned().map(Rc::new).collect();
        RowAction::all().filter(|action| !action.subjects(&library, &targets).is_empty()).collect()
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
            [
                A::Pin,
                A::Unpin,
                A::MarkUnread,
                A::MoveTo,
                A::Archive,
                A::Export,
                A::CopyId,
                A::Reveal,
                A::Delete,
                A::DeletePermanently
            ]
        );
    }
}
