//! What can be done at this moment. Views offer their commands while they are shown, and the palette and the
//! shortcuts both draw on that.

mod everywhere;
mod palette;
mod shortcuts;

use std::rc::Rc;

use sycamore::prelude::*;
use web_sys::KeyboardEvent;

pub use self::everywhere::{copy_diagnostics, offer_always, offer_for_home};
pub use self::palette::Palette;
pub use self::shortcuts::{Shortcut, ShortcutList};
use crate::actions::Targets;
use crate::dom;
use crate::keys::Chord;
use crate::widgets::MenuItem;

#[derive(Clone)]
enum Offer {
    Commands(Rc<dyn Fn() -> Vec<MenuItem>>),
    /// Conversations that are selected, with what can be done to them.
    Selection(Rc<dyn Fn() -> (Targets, Vec<MenuItem>)>),
}

#[derive(Clone, Copy)]
pub struct Commands(Signal<Vec<Rc<Offer>>>);

impl Commands {
    pub fn start() -> Self {
        let commands = Self(create_signal(Vec::new()));
        dom::listen("keydown", move |event| commands.on_key(event));
        commands
    }

    /// Those of the innermost view first.
    fn offers(self) -> Vec<Offer> {
        self.0.get_clone_untracked().iter().rev().map(|offer| Offer::clone(offer)).collect()
    }

    fn items(self) -> Vec<MenuItem> {
        let items = |offer| if let Offer::Commands(items) = offer { items() } else { Vec::new() };
        self.offers().into_iter().flat_map(items).collect()
    }

    fn on_key(self, event: &KeyboardEvent) {
        let Some(chord) = Chord::pressed(event) else { return };
        if !chord.command || dom::is_modal_open() || Shortcut::yields(&chord, event) {
            return;
        }
        if let Some(item) = self.items().into_iter().find(|item| item.answers(&chord)) {
            event.prevent_default();
            if !event.repeat() {
                item.run();
            }
        }
    }

    fn add(self, offer: Offer) {
        let offer = Rc::new(offer);
        self.0.update_silent(|offers| offers.push(offer.clone()));
        on_cleanup(move || self.0.update_silent(|offers| offers.retain(|it| !Rc::ptr_eq(it, &offer))));
    }
}

/// Until the current scope ends.
pub fn offer(items: impl Fn() -> Vec<MenuItem> + 'static) {
    use_context::<Commands>().add(Offer::Commands(Rc::new(items)));
}

pub fn offer_selection(selection: impl Fn() -> (Targets, Vec<MenuItem>) + 'static) {
    let scope = use_current_scope();
    use_context::<Commands>().add(Offer::Selection(Rc::new(move || scope.run_in(&selection))));
}
