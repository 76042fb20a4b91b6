//! What can be done at this moment. Views offer their commands while they are shown, and the palette and the
//! shortcuts both draw on that.

mod everywhere;
mod in_sight;
mod matching;
mod palette;
mod shortcuts;

use std::rc::Rc;

use sycamore::prelude::*;
use web_sys::KeyboardEvent;

pub use self::everywhere::{copy_diagnostics, offer_always, offer_for_home};
pub use self::in_sight::Sight;
pub use self::palette::Palette;
pub use self::shortcuts::{Shortcut, ShortcutList};
use crate::actions::Targets;
use crate::dom;
use crate::keys::Chord;
use crate::widgets::MenuItem;

type Items = Box<dyn Fn() -> Vec<MenuItem>>;

enum Offer {
    Commands(Items),
    /// Conversations that are selected, with what can be done to them.
    Selection(Box<dyn Fn() -> (Targets, Vec<MenuItem>)>),
    InSight(NodeRef, Sight, Items),
    ForEachTurn(Box<dyn Fn(u32) -> Vec<MenuItem>>),
    /// Choices that are too many to go among the commands, with their heading.
    Choices(fn() -> String, Items),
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
    fn offers(self) -> Vec<Rc<Offer>> {
        self.0.get_clone_untracked().into_iter().rev().collect()
    }

    fn items(self) -> Vec<MenuItem> {
        let items = |offer: Rc<Offer>| if let Offer::Commands(items) = &*offer { items() } else { Vec::new() };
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
    use_context::<Commands>().add(Offer::Commands(Box::new(items)));
}

pub fn offer_selection(selection: impl Fn() -> (Targets, Vec<MenuItem>) + 'static) {
    let scope = use_current_scope();
    use_context::<Commands>().add(Offer::Selection(Box::new(move || scope.run_in(&selection))));
}

pub fn offer_in_sight(node: NodeRef, sight: Sight, items: impl Fn() -> Vec<MenuItem> + 'static) {
    use_context::<Commands>().add(Offer::InSight(node, sight, Box::new(items)));
}

pub fn offer_for_turns_in_sight(items: impl Fn(u32) -> Vec<MenuItem> + 'static) {
    use_context::<Commands>().add(Offer::ForEachTurn(Box::new(items)));
}

pub fn offer_under(heading: fn() -> String, items: impl Fn() -> Vec<MenuItem> + 'static) {
    use_context::<Commands>().add(Offer::Choices(heading, Box::new(items)));
}
