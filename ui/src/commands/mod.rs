//! What can be done at this moment. Views offer their commands while they are shown, and the palette and the
//! shortcuts both draw on that.

mod filter;
mod on_screen;
mod row_action;
mod shortcuts;

use std::rc::Rc;

use sycamore::prelude::*;
use web_sys::KeyboardEvent;

pub use self::filter::filter_chip;
pub use self::on_screen::{Screen, Visible};
pub use self::row_action::{RowAction, SECTIONS, Targets, is_many};
pub use self::shortcuts::{ANYWHERE, READING, Shortcut};
use crate::ground::dom;
use crate::ground::keys::Chord;
use crate::model::MenuItem;

type Items = Box<dyn Fn() -> Vec<MenuItem>>;

pub enum Offer {
    Commands(Items),
    /// Conversations that are selected, with what can be done to them.
    Selection(Box<dyn Fn() -> (Targets, Vec<MenuItem>)>),
    WhileVisible(NodeRef, Visible, Items),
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
    pub fn offers(self) -> Vec<Rc<Offer>> {
        self.0.get_clone_untracked().into_iter().rev().collect()
    }

    fn items(self) -> Vec<MenuItem> {
        let items = |offer: Rc<Offer>| if let Offer::Commands(items) = &*offer { items() } else { Vec::new() };
        self.offers().into_iter().flat_map(items).collect()
    }

    fn on_key(self, event: &KeyboardEvent) {
        let Some(chord) = Chord::pressed(event) else { return };
        if shortcuts::is_browsers(&chord) {
            event.prevent_default();
        }
        if !(chord.command || chord.alt) || dom::is_modal_open() || Shortcut::yields(&chord, event) {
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

pub fn offer_while_visible(node: NodeRef, visible: Visible, items: impl Fn() -> Vec<MenuItem> + 'static) {
    use_context::<Commands>().add(Offer::WhileVisible(node, visible, Box::new(items)));
}

pub fn offer_for_visible_turns(items: impl Fn(u32) -> Vec<MenuItem> + 'static) {
    use_context::<Commands>().add(Offer::ForEachTurn(Box::new(items)));
}

pub fn offer_under(heading: fn() -> String, items: impl Fn() -> Vec<MenuItem> + 'static) {
    use_context::<Commands>().add(Offer::Choices(heading, Box::new(items)));
}
