//! Commands for what is on the screen of a conversation.
//!
//! Its scrolling frame has `data-turns`, and each part of a turn in it has `data-turn`.

use std::collections::{BTreeMap, BTreeSet};

use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::ground::dom;
use crate::model::MenuItem;
use crate::widgets::Section;

/// What must be in sight for a node's commands to be on offer.
#[derive(Clone, Copy, PartialEq)]
pub enum Visible {
    Itself,
    /// Any part of its turn, since a long reply pushes its prompt off the screen.
    Turn,
}

fn turn_of(element: &Element) -> Option<u32> {
    element.closest("[data-turn]").ok()??.get_attribute("data-turn")?.parse().ok()
}

fn shows(frame: &Element, part: &Element) -> bool {
    let (part, frame) = (part.get_bounding_client_rect(), frame.get_bounding_client_rect());
    part.height() > 0.0 && part.bottom() > frame.top() && part.top() < frame.bottom()
}

fn turns_in(frame: &Element) -> BTreeSet<u32> {
    let parts = frame.query_selector_all("[data-turn]").into_iter().flat_map(|all| all.values()).flatten();
    parts.map(Element::unchecked_from_js).filter(|part| shows(frame, part)).filter_map(|part| turn_of(&part)).collect()
}

/// What is in sight as the palette opens.
pub struct Screen {
    frame: Element,
    turns: BTreeSet<u32>,
    /// With the height at which they are offered.
    items: BTreeMap<u32, Vec<(f64, Vec<MenuItem>)>>,
}

impl Screen {
    pub fn look() -> Option<Self> {
        let frame = document().query_selector("[data-turns]").ok()??;
        Some(Self { turns: turns_in(&frame), frame, items: BTreeMap::new() })
    }

    pub fn add(&mut self, node: NodeRef, visible: Visible, items: impl FnOnce() -> Vec<MenuItem>) {
        let Some((turn, element)) = dom::element(node).and_then(|it| Some((turn_of(&it)?, it))) else { return };
        if self.turns.contains(&turn) && (visible == Visible::Turn || shows(&self.frame, &element)) {
            self.items.entry(turn).or_default().push((element.get_bounding_client_rect().top(), items()));
        }
    }

    /// What comes before the first prompt is drawn as turn 0, which is none.
    pub fn add_to_each_turn(&mut self, items: impl Fn(u32) -> Vec<MenuItem>) {
        for &turn in self.turns.range(1..) {
            self.items.entry(turn).or_default().push((f64::INFINITY, items(turn)));
        }
    }

    /// One for each turn, the latest first.
    pub fn sections(self) -> impl Iterator<Item = Section> {
        self.items.into_iter().rev().map(|(turn, mut offers)| {
            offers.sort_by(|(a, _), (b, _)| a.total_cmp(b));
            let items = offers.into_iter().flat_map(|(_, items)| items).collect();
            Section { heading: Some(t!("turn-number", turn = turn)), items }
        })
    }
}
