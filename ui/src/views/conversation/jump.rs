//! Brings an entry that was searched for into sight, and marks it.

use api::SessionId;
use sycamore::prelude::*;
use web_sys::Element;

use super::matches::{self, TextRange};
use super::scroller::Scroller;
use super::setup::{EntryPosition, Fold, Folds};
use crate::ground::dom;
use crate::model::{App, Jump};

#[derive(Clone, Copy)]
pub struct Jumper {
    /// The app's, if it is in this conversation.
    jump: ReadSignal<Option<Jump>>,
    is_pending: Signal<bool>,
    /// The card of the call that was found does not show the match.
    needs_raw: Signal<bool>,
    scroller: Scroller,
    folds: Signal<Folds>,
}

impl Jumper {
    pub fn new(app: App, id: SessionId, scroller: Scroller, folds: Signal<Folds>, pages: ReadSignal<usize>) -> Self {
        let here = id.clone();
        let jump = create_memo(move || app.jump.get_clone().filter(|jump| jump.id == here));
        let jumper = Self { jump, is_pending: create_signal(false), needs_raw: create_signal(false), scroller, folds };
        let is_reachable = create_selector(move || jumper.place().is_some_and(|place| place.page < pages.get()));
        create_effect(on((jump, is_reachable), move || {
            // Not while the change is still spreading.
            on_mount(move || match jumper.place().filter(|_| is_reachable.get()) {
                Some(place) => {
                    jumper.needs_raw.set(false);
                    folds.update(|folds| {
                        folds.retain(|fold, is_open| *is_open || matches!(fold, Fold::Entry(_)));
                        folds.insert(Fold::Entry(place), true);
                    });
                    jumper.go_there();
                }
                None => jumper.look(),
            });
        }));
        create_effect(on((scroller.loaded, folds, jumper.needs_raw), move || on_mount(move || jumper.look())));
        on_cleanup(move || {
            matches::paint(&[], None);
            app.jump.update_silent(|jump| jump.take_if(|jump| jump.id == id));
        });
        jumper
    }

    pub fn place(self) -> Option<EntryPosition> {
        self.jump.with(|it| it.as_ref().map(|it| EntryPosition { page: it.place.page, entry: it.place.entry }))
    }

    pub fn needs_raw(self, place: EntryPosition) -> bool {
        self.needs_raw.get() & (self.place() == Some(place))
    }

    /// Also for when the entry has been drawn anew.
    pub fn go_there(self) {
        let Some(EntryPosition { page, .. }) = self.place() else { return };
        self.is_pending.set(true);
        if !self.scroller.loaded.with(|loaded| loaded.contains_key(&page)) {
            self.scroller.aim_at(page);
        }
        self.look();
    }

    /// Marks what is drawn now, and scrolls if the entry is there at last.
    fn look(self) {
        let (Some(jump), Some(content)) = (self.jump.get_clone(), dom::element(self.scroller.content)) else {
            self.scroller.stop_aiming_at_hit();
            return matches::paint(&[], None);
        };
        let entry = content.query_selector(".entry[data-found]").ok().flatten();
        let own = entry.as_ref().map(|entry| matches::under(entry, &jump.words)).unwrap_or_default();
        let has =
            |selector| entry.as_ref().is_some_and(|entry| entry.query_selector(selector).is_ok_and(|it| it.is_some()));
        // A card that is clipped is about to be shown whole, and a subagent's transcript may be on its way.
        if own.len() <= jump.nth
            && !jump.words.is_empty()
            && has(".raw-call")
            && !has(".show-all:not(.subagent-transcript *), [aria-busy=true]")
            && !self.needs_raw.get()
        {
            return self.needs_raw.set(true);
        }
        // The run stays unfolded when the search is over.
        if let Some(first) =
            entry.as_ref().and_then(|it| it.closest("[data-run]").ok()??.get_attribute("data-run")?.parse().ok())
        {
            let run = Fold::Run(EntryPosition { page: jump.place.page, entry: first });
            self.folds.update_silent(|folds| _ = folds.entry(run).or_insert(true));
        }
        let current = own.get(jump.nth).or(own.last());
        let all = jump.marks_all.then(|| matches::under(&content, &jump.words));
        matches::paint(all.as_ref().unwrap_or(&own), current);
        if self.is_pending.get() && self.scroller.loaded.with(|loaded| loaded.contains_key(&jump.place.page)) {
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
    if let Some(block) = around("pre, .arguments") {
        let (frame, found) = (block.get_bounding_client_rect(), current.rect());
        block.set_scroll_top(block.scroll_top() + (found.top() - frame.top() - frame.height() / 2.0) as i32);
        block.set_scroll_left(block.scroll_left() + (found.left() - frame.left() - frame.width() / 2.0) as i32);
    }
    current.rect().top()
}
