//! The dialog that lists every shortcut.

use sycamore::prelude::*;

use crate::commands::{self, RowAction, Shortcut};
use crate::ground::keys::Chord;
use crate::model::{App, Dialog};
use crate::widgets::Modal;

pub fn shortcuts_dialog() -> Dialog {
    Dialog::new(|| view! { ShortcutList() })
}

#[component]
fn ShortcutList() -> View {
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
    let (anywhere, reading) = (
        section(t!("shortcuts-anywhere"), lines(&commands::ANYWHERE)),
        section(t!("shortcuts-reading"), lines(&commands::READING)),
    );
    let on_rows = section(t!("shortcuts-selection"), on_rows);
    view! {
        Modal(title=|| t!("shortcuts"), close=move || app.dialog.set(None)) {
            div(class="shortcuts") { div { (anywhere) (reading) } (on_rows) }
        }
    }
}
