//! The shortcuts that work anywhere, and those of an open conversation.

use Shortcut as S;
use web_sys::KeyboardEvent;

use crate::ground::keys::Chord;
use crate::ground::{Icon, dom};
use crate::model::MenuItem;

#[derive(Clone, Copy)]
pub enum Shortcut {
    Palette,
    Search,
    Undo,
    NeedsYou,
    AllSessions,
    Archive,
    Trash,
    Health,
    Settings,
    List,
    Find,
    VersionBack,
    VersionForward,
}

pub const ANYWHERE: [Shortcut; 10] = [
    S::Palette,
    S::Search,
    S::Undo,
    S::NeedsYou,
    S::AllSessions,
    S::Archive,
    S::Trash,
    S::Health,
    S::Settings,
    S::List,
];
pub const READING: [Shortcut; 3] = [S::Find, S::VersionBack, S::VersionForward];

impl Shortcut {
    pub fn chord(self) -> Chord {
        match self {
            Self::Palette => Chord::command("k"),
            Self::Search => Chord { shift: true, ..Chord::command("f") },
            Self::Undo => Chord::command("z"),
            Self::NeedsYou => Chord::command("1"),
            Self::AllSessions => Chord::command("2"),
            Self::Archive => Chord::command("3"),
            Self::Trash => Chord::command("4"),
            Self::Health => Chord::command("5"),
            Self::Settings => Chord::command(","),
            Self::List => Chord::command("/"),
            Self::Find => Chord::command("f"),
            Self::VersionBack => Chord::command("["),
            Self::VersionForward => Chord::command("]"),
        }
    }

    pub fn look(self) -> (Icon, String) {
        match self {
            Self::Palette => (Icon::Command, t!("palette")),
            Self::Search => (Icon::Search, t!("search-everything")),
            Self::Undo => (Icon::Restore, t!("undo-latest")),
            Self::NeedsYou => (Icon::Bell, t!("needs-you")),
            Self::AllSessions => (Icon::Table, t!("all-sessions")),
            Self::Archive => (Icon::Archive, t!("open-archive")),
            Self::Trash => (Icon::Trash, t!("trash-and-history")),
            Self::Health => (Icon::Pulse, t!("health")),
            Self::Settings => (Icon::Settings, t!("settings")),
            Self::List => (Icon::Keyboard, t!("shortcuts")),
            Self::Find => (Icon::Search, t!("find")),
            Self::VersionBack => (Icon::Restore, t!("version-back")),
            Self::VersionForward => (Icon::Redo, t!("version-forward")),
        }
    }

    pub fn item(self, run: impl Fn() + 'static) -> MenuItem {
        let (icon, label) = self.look();
        MenuItem::new(icon, label, run).shortcut(&self.chord())
    }

    /// For a tooltip.
    pub fn hint(self) -> String {
        format!("{} ({})", self.look().1, self.chord().label())
    }

    /// Undo is a text field's own.
    pub(super) fn yields(chord: &Chord, event: &KeyboardEvent) -> bool {
        *chord == S::Undo.chord() && dom::closest(event, "input[type=text], textarea").is_some()
    }
}
