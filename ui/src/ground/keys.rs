//! Keyboard shortcuts, and the one guard that leaves an input method's keys to it.

use std::cell::Cell;

use sycamore::prelude::*;
use web_sys::{Event, KeyboardEvent, MouseEvent};

use super::dom;

/// The key code that browsers report for a key that an input method has seen.
const PROCESSED_KEY: u32 = 229;
/// Safari ends a composition just before it sends the key that ended it.
const CONFIRMING_KEY_MS: f64 = 100.0;

thread_local! {
    static COMPOSITION_ENDED_AT: Cell<f64> = const { Cell::new(f64::NEG_INFINITY) };
}

pub fn watch_input_method() {
    dom::listen("compositionend", |event: &Event| COMPOSITION_ENDED_AT.set(event.time_stamp()));
}

fn belongs_to_input_method(composing: bool, key_code: u32, ms_since_composition: f64) -> bool {
    composing || (key_code == PROCESSED_KEY && ms_since_composition.abs() < CONFIRMING_KEY_MS)
}

/// A key with its modifiers. Letters are lower case.
#[derive(Debug, Clone, PartialEq)]
pub struct Chord {
    pub key: String,
    /// Cmd on macOS and Ctrl elsewhere.
    pub command: bool,
    pub shift: bool,
    pub alt: bool,
}

impl Chord {
    /// None when the key is an input method's. Every key handler starts here.
    pub fn pressed(event: &KeyboardEvent) -> Option<Self> {
        let since = event.time_stamp() - COMPOSITION_ENDED_AT.get();
        if belongs_to_input_method(event.is_composing(), event.key_code(), since) {
            return None;
        }
        let (key, held) = (event.key(), [event.ctrl_key(), event.meta_key()]);
        let [command, other] = if is_mac() { [held[1], held[0]] } else { held };
        // Most Macs have no Delete key, and the Finder uses this instead.
        if key == "Backspace" && command && is_mac() {
            return Some(Self { shift: event.shift_key(), ..Self::plain("Delete") });
        }
        // Some keyboards need Shift for a digit or a slash.
        let shift = event.shift_key() && !(key.len() == 1 && key != " " && key.to_lowercase() == key.to_uppercase());
        let key = if key.len() == 1 { key.to_lowercase() } else { key };
        // Zooming in is known by both signs, and which of them needs Shift depends on the keyboard.
        let key = if command && key == "+" { "=".into() } else { key };
        // With the other key it is the system's, such as Ctrl+K in a Mac's text fields.
        (!other).then_some(Self { key, command, shift, alt: event.alt_key() })
    }

    pub fn plain(key: &str) -> Self {
        Self { key: key.into(), command: false, shift: false, alt: false }
    }

    pub fn command(key: &str) -> Self {
        Self { command: true, ..Self::plain(key) }
    }

    pub fn shift(key: &str) -> Self {
        Self { shift: true, ..Self::plain(key) }
    }

    pub fn alt(key: &str) -> Self {
        Self { alt: true, ..Self::plain(key) }
    }

    pub fn label(&self) -> String {
        self.label_on(is_mac())
    }

    fn label_on(&self, mac: bool) -> String {
        let deletes = mac && self.key == "Delete";
        let held = match mac {
            true => [(self.alt, "⌥"), (self.shift, "⇧"), (self.command || deletes, "⌘")],
            false => [(self.command, "Ctrl+"), (self.alt, "Alt+"), (self.shift, "Shift+")],
        };
        let modifiers: String = held.into_iter().filter_map(|(held, name)| held.then_some(name)).collect();
        let key = match self.key.as_str() {
            _ if deletes => "⌫",
            "ArrowUp" => "↑",
            "ArrowDown" => "↓",
            "ArrowLeft" => "←",
            "ArrowRight" => "→",
            key => key,
        };
        modifiers + &if key.len() == 1 { key.to_uppercase() } else { key.to_owned() }
    }

    pub fn opens_menu(&self) -> bool {
        self.key == "ContextMenu" || (self.key == "F10" && self.shift)
    }
}

pub fn is_key(event: &KeyboardEvent, key: &str) -> bool {
    Chord::pressed(event) == Some(Chord::plain(key))
}

/// Whether a click adds to the selection. On macOS, Ctrl with a click opens the context menu.
pub fn toggles(event: &MouseEvent) -> bool {
    if is_mac() { event.meta_key() } else { event.ctrl_key() }
}

pub fn is_mac() -> bool {
    window().navigator().platform().is_ok_and(|platform| platform.starts_with("Mac"))
}

#[cfg(test)]
mod tests {
    use super::{Chord, belongs_to_input_method};

    #[test]
    fn a_shortcut_is_written_as_its_platform_writes_it() {
        let chords = [Chord { shift: true, ..Chord::command("f") }, Chord::shift("Delete"), Chord::alt("ArrowUp")];
        assert_eq!(chords.clone().map(|it| it.label_on(false)), ["Ctrl+Shift+F", "Shift+Delete", "Alt+↑"]);
        assert_eq!(chords.map(|it| it.label_on(true)), ["⇧⌘F", "⇧⌘⌫", "⌥↑"]);
    }

    #[test]
    fn the_key_that_confirms_a_candidate_is_the_input_methods() {
        assert!(belongs_to_input_method(true, 13, f64::INFINITY));
        assert!(belongs_to_input_method(false, 229, 3.0));
    }

    #[test]
    fn a_later_key_is_ours_whatever_its_code() {
        assert!(!belongs_to_input_method(false, 229, 400.0));
        assert!(!belongs_to_input_method(false, 13, 3.0));
    }
}
