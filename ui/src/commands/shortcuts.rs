//! The shortcuts that work anywhere, and the dialog that lists them with those of the lists.

use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use crate::actions::RowAction;
use crate::dom;
use crate::keys::Chord;
use crate::state::App;
use crate::widgets::{Icon, MenuItem, Modal};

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

use Shortcut as S;

const ANYWHERE: [Shortcut; 10] = [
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
const READING: [Shortcut; 3] = [S::Find, S::VersionBack, S::VersionForward];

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

    fn look(self) -> (Icon, String) {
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

#[component]
pub fn ShortcutList() -> View {
    let app: App = use_context();
    let section = |heading: String, lines: Vec<(String, Chord)>| {
        let line = |(name, chord): (String, Chord)| view! { div { dt { (name) } dd { kbd { (chord.label()) } } } };
        let lines: Vec<_> = lines.into_iter().map(line).collect();
        view! { section { h3 { (heading) } dl { (lines) } } }
    };
    let lines = |shortcuts: &[Shortcut]| shortcuts.iter().map(|it| (it.look().1, it.chord())).collect();
    let mut on_rows: Vec<(String, Chord)> = Vec::new();
    for action in RowAction::all() {
        let name = action.label().trim_end_matches('…').to_owned();
        match on_rows.iter_mut().find(|(_, chord)| *chord == action.shortcut()) {
            Some((first, _)) => *first = format!("{first} / {name}"),
            None => on_rows.push((name, action.shortcut())),
        }
    }
    on_rows.extend([
        (t!("move-up"), Chord::alt("ArrowUp")),
        (t!("move-down"), Chord::alt("ArrowDown")),
        (t!("select-all"), Chord::command("a")),
        (t!("more-actions"), Chord::shift("F10")),
    ]);
    let (anywhere, reading) =
        (section(t!("shortcuts-anywhere"), lines(&ANYWHERE)), section(t!("shortcuts-reading"), lines(&READING)));
    let on_rows = section(t!("shortcuts-selection"), on_rows);
    view! {
        Modal(title=|| t!("shortcuts"), close=move || app.dialog.set(None)) {
            div(class="shortcuts") { div { (anywhere) (reading) } (on_rows) }
        }
    }
}
