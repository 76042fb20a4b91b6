//! Keeps what the reader is looking at still while pages above it come, go and change height. WebKit does not.

use std::collections::BTreeMap;
use std::ops::Range;

use api::PageSize;
use sycamore::prelude::*;
use web_sys::KeyboardEvent;

use super::paging::Heights;
use crate::ground::dom;
use crate::ground::keys::Chord;

/// Within this distance of the end, the reader is at the end.
const END_SLACK: f64 = 24.0;
/// How far below the upper edge a turn starts that was asked for.
pub const TURN_MARGIN: f64 = 16.0;
/// Above the first page, as the style sheet has it.
const PAGES_MARGIN: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Scroller {
    pub node: NodeRef,
    pub content: NodeRef,
    heights: Signal<Heights>,
    pub drawn: Signal<Range<usize>>,
    pub loaded: Signal<BTreeMap<usize, NodeRef>>,
    pub following: Signal<bool>,
    /// While a message is edited, what arrives below it does not move it.
    pub is_held: Signal<bool>,
    /// The page to hold at the top, and how far into it, while pages arrive.
    aim: Signal<Option<(usize, f64)>>,
    /// The aim is the place to stay at, and is let go when all around it has arrived.
    is_landing: Signal<bool>,
    /// It has scrolled to the aim, so a move from there is the reader's.
    has_reached_aim: Signal<bool>,
    last_top: Signal<f64>,
    /// The turn on that page to aim at once the page has arrived, and how far below the upper edge.
    sought: Signal<Option<(u32, f64)>>,
    scope: NodeHandle,
}

impl Scroller {
    pub fn new() -> Self {
        let scroller = Self {
            node: create_node_ref(),
            content: create_node_ref(),
            heights: create_signal(Heights::default()),
            drawn: create_signal(0..0),
            loaded: create_signal(BTreeMap::new()),
            following: create_signal(true),
            is_held: create_signal(false),
            aim: create_signal(None),
            is_landing: create_signal(false),
            has_reached_aim: create_signal(false),
            last_top: create_signal(0.0),
            sought: create_signal(None),
            scope: use_current_scope(),
        };
        dom::on_resize(vec![scroller.node, scroller.content], move || scroller.sync());
        scroller
    }

    pub fn fit(self, pages: &[PageSize]) {
        self.heights.update(|heights| heights.fit(pages));
    }

    /// Makes a page hold the room that it was given until its entries arrive. Call it in the page's scope.
    pub fn reserve(self, page: usize, node: NodeRef) {
        on_mount(move || dom::set_pixels(node, "min-height", self.heights.with(|all| all.of(page..page + 1))));
        on_cleanup(move || {
            if self.loaded.is_alive() {
                self.loaded.update_silent(|loaded| loaded.remove(&page));
            }
        });
    }

    pub fn arrived(self, page: usize, node: NodeRef) {
        dom::set_pixels(node, "min-height", 0.0);
        self.loaded.update(|loaded| loaded.insert(page, node));
        self.sync();
    }

    /// Goes to the start of a turn, which is on this page. If there is no such turn it goes to the end.
    pub fn seek(self, page: usize, turn: u32, below_edge: f64) {
        self.sought.set(Some((turn, below_edge)));
        self.land_at(page, 0.0);
    }

    pub fn land_at(self, page: usize, offset: f64) {
        self.following.set(false);
        self.aim.set(Some((page, offset)));
        self.is_landing.set(true);
        self.has_reached_aim.set(false);
        self.sync();
    }

    /// The page at the top and how far into it, unless the reader is at the end.
    pub fn place(self) -> Option<(usize, f64)> {
        let top = self.last_top.get();
        let page = self.heights.with(|heights| heights.page_at(top));
        let place = self.aim.get().unwrap_or((page, top - self.heights.with(|heights| heights.of(0..page))));
        (!self.following.get()).then_some(place)
    }

    pub fn follow(self) {
        self.stop_aiming();
        self.following.set(true);
        self.sync();
    }

    pub fn aim_at(self, page: usize) {
        self.stop_aiming();
        self.following.set(false);
        self.aim.set(Some((page, 0.0)));
        self.sync();
    }

    /// Unless it is landing, which ends by itself.
    pub fn stop_aiming_at_hit(self) {
        if !self.is_landing.get() {
            self.stop_aiming();
        }
    }

    fn stop_aiming(self) {
        self.aim.set(None);
        self.sought.set(None);
        self.is_landing.set(false);
        self.has_reached_aim.set(false);
    }

    fn aim_at_sought_turn(self) {
        let Some(((page, _), (turn, below_edge))) = self.aim.get().zip(self.sought.get()) else { return };
        let Some(section) = self.loaded.with(|loaded| dom::element(*loaded.get(&page)?)) else { return };
        let first = section.query_selector(&format!("[data-turn='{turn}']:not(:empty)")).ok().flatten();
        match first {
            Some(entry) => {
                let within = entry.get_bounding_client_rect().top() - section.get_bounding_client_rect().top();
                self.aim.set(Some((page, PAGES_MARGIN + within - below_edge)));
                self.sought.set(None);
            }
            None if page + 1 < self.heights.with(Heights::count) => self.sought.set(None),
            None => {
                self.stop_aiming();
                self.following.set(true);
            }
        }
    }

    /// Scrolls to what `locate` finds at some height of the window, unless that is well in sight.
    pub fn show(self, locate: impl FnOnce() -> Option<f64> + 'static) {
        self.following.set(false);
        self.sync();
        // After any scrolling that is still to come.
        let scroll = move || {
            self.stop_aiming();
            let (Some(element), Some(y)) = (dom::element(self.node), locate()) else { return };
            let frame = element.get_bounding_client_rect();
            let is_in_sight = (0.15..0.85).contains(&((y - frame.top()) / frame.height()));
            let by = if is_in_sight { 0.0 } else { y - frame.top() - frame.height() * 0.4 };
            // The page below may still have a guessed height, which leaves too little room to scroll there now.
            let top = f64::from(element.scroll_top()) + by;
            let page = self.heights.with(|heights| heights.page_at(top + frame.height() * 0.4));
            self.land_at(page, top - self.heights.with(|heights| heights.of(0..page)));
        };
        self.scope.run_in(|| on_mount(scroll));
    }

    /// What is unfolded grows downwards, even at the end.
    pub fn hold_for_unfolding(self, event: &web_sys::Event) {
        if dom::closest(event, ".fold > button, .show-all, .raw-call, .entry-tools").is_some() {
            self.following.set(false);
        }
    }

    /// The browser would glide to an end, and be stopped by the first page that arrives on the way.
    pub fn on_key(self, event: &KeyboardEvent) {
        let Some(element) = dom::element(self.node) else { return };
        // With Shift they select.
        if event.shift_key() || dom::closest(event, "input, textarea").is_some() {
            return;
        }
        match Chord::pressed(event).as_ref().map(|chord| chord.key.as_str()) {
            Some("Home") => {
                self.stop_aiming();
                self.following.set(false);
                element.set_scroll_top(0);
                self.sync();
            }
            Some("End") => self.follow(),
            _ => return,
        }
        event.prevent_default();
    }

    pub fn scrolled(self) {
        let Some(element) = dom::element(self.node) else { return };
        // Only scrolling up and away stops the following: the content may have grown or shrunk since the last scroll.
        let is_at_end = element.scroll_height() - element.client_height() - element.scroll_top() <= 1;
        if f64::from(element.scroll_top()) < self.last_top.get() && !is_at_end {
            self.following.set(false);
        }
        // The reader who drags the thumb to the end means the end, whatever height the last page turns out to have.
        if f64::from(element.scroll_top()) > self.last_top.get() + 1.0 && is_at_end && self.can_follow() {
            self.following.set(true);
        }
        self.sync();
    }

    fn can_follow(self) -> bool {
        self.aim.get().is_none() && !self.is_held.get()
    }

    pub fn sync(self) {
        let Some(element) = dom::element(self.node) else { return };
        let (top, height) = (f64::from(element.scroll_top()), f64::from(element.client_height()));
        let end = || f64::from(element.scroll_height()) - height;
        // The reader who scrolls during a landing takes the aim along. At the end it may be the content that shrank.
        if let Some((page, offset)) = self.aim.get().filter(|_| self.has_reached_aim.get() && end() - top > 1.0) {
            self.aim.set(Some((page, offset + top - self.last_top.replace(top))));
        }
        self.aim_at_sought_turn();
        let shift = self.measure(top, height);
        let shift =
            self.aim.get().map_or(shift, |(page, offset)| self.heights.with(|all| all.of(0..page)) + offset - top);
        let following = self.following.get() && self.aim.get().is_none();
        let wanted = if following { self.heights.with(|all| all.of(0..usize::MAX)) - height } else { top + shift };

        let mut drawn = self.heights.with(|heights| heights.to_draw(wanted, height));
        // The place may lie further into its page than the page is guessed to reach.
        if let Some((page, _)) = self.aim.get() {
            drawn.start = drawn.start.min(page);
        }
        // On opening, the end does not wait for the pages above it.
        if following && self.loaded.with(BTreeMap::is_empty) {
            drawn.start = drawn.end.saturating_sub(1);
        }
        self.heights.with(|heights| {
            dom::set_pixels(self.content, "padding-top", heights.of(0..drawn.start));
            dom::set_pixels(self.content, "padding-bottom", heights.of(drawn.end..usize::MAX));
        });
        if self.drawn.get_clone() != drawn {
            self.has_reached_aim.set(false);
            self.drawn.set(drawn);
            // New pages take up their room as they mount, and scrolling before that would fall short.
            return self.scope.run_in(|| on_mount(move || self.settle(following, shift, top)));
        }
        // Until then the end is a guess, and a place that seems to be at it may lie far above.
        let has_all_arrived = self.loaded.with(|loaded| drawn.clone().all(|page| loaded.contains_key(&page)))
            && element.query_selector("[aria-busy=true]") == Ok(None);
        if has_all_arrived && !following && self.can_follow() && shift == 0.0 && end() - top < END_SLACK {
            self.following.set(true);
        }
        if has_all_arrived && self.is_landing.get() {
            self.stop_aiming();
        }
        self.settle(following, shift, top);
    }

    fn settle(self, following: bool, shift: f64, top: f64) {
        let Some(element) = dom::element(self.node) else { return };
        if following {
            element.set_scroll_top(element.scroll_height());
        } else if shift != 0.0 {
            element.set_scroll_top((top + shift).round() as i32);
        }
        self.last_top.set(element.scroll_top().into());
        self.has_reached_aim.set(self.is_landing.get());
    }

    /// Records the drawn pages' heights, and returns how far that moves the page that the reader is looking at.
    fn measure(self, top: f64, height: f64) -> f64 {
        let loaded = self.loaded.get_clone();
        self.heights.update_silent(|heights| {
            let measured: Vec<_> = loaded
                .iter()
                .filter_map(|(&page, &node)| Some((page, dom::element(node)?.get_bounding_client_rect().height())))
                .collect();
            // A page that has only just arrived is not the one that was being read.
            let mut in_sight = heights.page_at(top)..=heights.page_at(top + height);
            let first = *in_sight.start();
            let anchor = in_sight.find(|&page| measured.contains(&(page, heights.of(page..page + 1)))).unwrap_or(first);
            let before = heights.of(0..anchor);
            measured.into_iter().for_each(|(page, height)| heights.set(page, height));
            heights.of(0..anchor) - before
        })
    }
}
