//! Brings an entry that was searched for into sight, and marks it.

use std::collections::HashSet;

use sycamore::prelude::*;
use web_sys::Element;

use super::entry::HitPlace;
use super::matches::{self, TextRange};
use super::scroller::Scroller;
use crate::dom;
use crate::state::App;

#[derive(Debug, Clone, PartialEq)]
pub struct Landing {
    pub id: String,
    pub place: api::HitPlace,
    pub words: Vec<String>,
    /// Which of the matches in that entry.
    pub nth: usize,
    /// Whether the words are marked in the other entries too.
    pub marks_all: bool,
}

#[derive(Clone, Copy)]
pub struct Lander {
    /// The app's, if it is in this conversation.
    landing: ReadSignal<Option<Landing>>,
    is_pending: Signal<bool>,
    scroller: Scroller,
}

impl Lander {
    pub fn new(
        app: App,
        id: String,
        scroller: Scroller,
        unfolded: Signal<HashSet<HitPlace>>,
        pages: ReadSignal<usize>,
    ) -> Self {
        let here = id.clone();
        let landing = create_memo(move || app.landing.get_clone().filter(|landing| landing.id == here));
        let lander = Self { landing, is_pending: create_signal(false), scroller };
        let is_reachable = create_selector(move || lander.place().is_some_and(|place| place.page < pages.get()));
        create_effect(on((landing, is_reachable), move || {
            // Not while the change is still spreading.
            on_mount(move || match lander.place().filter(|_| is_reachable.get()) {
                Some(place) => {
                    unfolded.update(|unfolded| unfolded.insert(place));
                    lander.land();
                }
                None => lander.look(),
            });
        }));
        create_effect(on((scroller.loaded, unfolded), move || on_mount(move || lander.look())));
        on_cleanup(move || {
            matches::paint(&[], None);
            app.landing.update_silent(|landing| landing.take_if(|landing| landing.id == id));
        });
        lander
    }

    pub fn place(self) -> Option<HitPlace> {
        self.landing.with(|it| it.as_ref().map(|it| HitPlace { page: it.place.page, entry: it.place.entry }))
    }

    /// Also for when the entry has been drawn anew.
    pub fn land(self) {
        let Some(HitPlace { page, .. }) = self.place() else { return };
        self.is_pending.set(true);
        if !self.scroller.loaded.with(|loaded| loaded.contains_key(&page)) {
            self.scroller.aim_at(page);
        }
        self.look();
    }

    /// Marks what is drawn now, and scrolls if the entry is there at last.
    fn look(self) {
        let (Some(landing), Some(content)) = (self.landing.get_clone(), dom::element(self.scroller.content)) else {
            self.scroller.stop_aiming();
            return matches::paint(&[], None);
        };
        let entry = content.query_selector(".entry[data-found]").ok().flatten();
        let own = entry.as_ref().map(|entry| matches::under(entry, &landing.words)).unwrap_or_default();
        let current = own.get(landing.nth).or(own.last());
        let all = landing.marks_all.then(|| matches::under(&content, &landing.words));
        matches::paint(all.as_ref().unwrap_or(&own), current);
        if self.is_pending.get() && self.scroller.loaded.with(|loaded| loaded.contains_key(&landing.place.page)) {
            self.is_pending.set(false);
            let current = current.cloned();
            self.scroller.show(move || entry.map(|entry| top_of(&entry, current.as_ref())));
        }
    }
}

/// In the window, after scrolling a block of code or output so that the match shows in it.
fn top_of(entry: &Element, current: Option<&TextRange>) -> f64 {
    let Some(current) = current else { return entry.get_bounding_client_rect().top() };
    let around = |selector| current.node().parent_element()?.closest(selector).ok()?;
    // A stretch that is far away has no layout, and the one before it would get its height only after the scroll.
    if let Some(stretch) = around(".stretch") {
        stretch
            .previous_element_sibling()
            .iter()
            .chain([&stretch])
            .for_each(|it| _ = it.set_attribute("data-shown", ""));
    }
    if let Some(block) = around("pre") {
        let (frame, found) = (block.get_bounding_client_rect(), current.rect());
        block.set_scroll_top(block.scroll_top() + (found.top() - frame.top() - frame.height() / 2.0) as i32);
        block.set_scroll_left(block.scroll_left() + (found.left() - frame.left() - frame.width() / 2.0) as i32);
    }
    current.rect().top()
}
