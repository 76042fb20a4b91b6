//! Dragging rows with the pointer.
//!
//! This uses pointer events, not HTML drag and drop, which loses its events when scrolling removes the source row.

use std::collections::HashSet;

use api::{Change, Group, SessionId};
use gloo_timers::future::TimeoutFuture;
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;
use web_sys::{Event, KeyboardEvent, PointerEvent, WheelEvent};

use super::placement::{self, Placement};
use crate::commands::{RowAction, Targets};
use crate::ground::{Icon, dom, keys, locale};
use crate::model::RowId;
use crate::model::wording::group_title;
use crate::views::changes;
use crate::views::list::ConversationList;

/// How far a press travels before it is a drag and not a click.
const THRESHOLD: f64 = 6.0;
/// How near the list's top or bottom the pointer makes it scroll.
const SCROLL_EDGE: f64 = 36.0;
const FRAME_MS: u32 = 16;

type Point = (f64, f64);

#[derive(Clone, Copy)]
pub struct Drag {
    list: ConversationList,
    press: Signal<Option<(RowId, Point)>>,
    /// Empty when no drag is under way.
    carried: Signal<Targets>,
    ids: ReadSignal<HashSet<SessionId>>,
    pointer: Signal<Point>,
    target: ReadSignal<Option<Placement>>,
}

impl Drag {
    pub fn new(list: ConversationList) -> Self {
        let carried = create_signal(Targets::new());
        let ids = create_memo(move || carried.with(ids_of));
        let pointer = create_signal((0.0, 0.0));
        let target = create_selector(move || {
            let (x, y) = pointer.get();
            let at = ids.with(|ids| !ids.is_empty()).then(|| list.viewport.rows_at(x, y))??;
            list.rows.with(|rows| ids.with(|ids| placement::for_drop(rows, at, ids)))
        });
        let drag = Self { list, press: create_signal(None), carried, ids, pointer, target };
        dom::listen("pointermove", move |event| drag.travel(event));
        dom::listen("pointerup", move |_: &Event| drag.release());
        dom::listen("pointercancel", move |_: &Event| drag.cancel());
        dom::listen("blur", move |_: &Event| drag.cancel());
        drag
    }

    pub fn carries(self, id: &SessionId) -> bool {
        self.ids.with(|ids| ids.contains(id))
    }

    fn is_active(self) -> bool {
        self.carried.with(|carried| !carried.is_empty())
    }

    pub fn press(self, event: &PointerEvent) {
        let (x, y) = point(event);
        let on_row = event.button() == 0 && dom::closest(event, ".row").is_some();
        let row = self.list.viewport.rows_at(x, y).and_then(|at| self.list.row_at(at as usize));
        self.press.set(row.filter(|row| on_row && row.depth == 1).map(|row| (row.id, (x, y))));
    }

    /// For the `keydown` of an ancestor of the list.
    pub fn cancel_on_escape(self, event: &KeyboardEvent) {
        if keys::is_key(event, "Escape") {
            self.cancel();
        }
    }

    fn travel(self, event: &PointerEvent) {
        let (x, y) = point(event);
        let travelled = |(_, from): &(RowId, Point)| (x - from.0).hypot(y - from.1) >= THRESHOLD;
        if let Some((id, _)) = self.press.get_clone().filter(travelled) {
            self.press.set(None);
            self.list.include(&id);
            self.carried.set(movable(self.list));
        }
        if self.is_active() {
            self.pointer.set((x, y));
        }
    }

    fn release(self) {
        if let Some(placement) = self.target.get_clone() {
            place(self.list, &self.carried.get_clone(), placement);
        }
        self.cancel();
    }

    fn cancel(self) {
        self.press.set(None);
        if self.is_active() {
            self.carried.set(Targets::new());
        }
    }

    fn scroll_near_edge(self) {
        let Some(list) = dom::element(self.list.viewport.node) else { return };
        let (rect, (x, y)) = (list.get_bounding_client_rect(), self.pointer.get());
        let depth = (y - rect.bottom() + SCROLL_EDGE).max(0.0) - (rect.top() + SCROLL_EDGE - y).max(0.0);
        if depth != 0.0 && x < rect.right() {
            self.scroll_by(depth / 2.0);
        }
    }

    /// The wheel turns over the sheet, so the list does not hear of it.
    fn scroll_with_wheel(self, event: &WheelEvent) {
        let viewport = self.list.viewport;
        let unit = match event.delta_mode() {
            WheelEvent::DOM_DELTA_LINE => viewport.row_height,
            WheelEvent::DOM_DELTA_PAGE => viewport.row_height * viewport.rows_in_sight() as f64,
            _ => 1.0,
        };
        event.prevent_default();
        self.scroll_by(event.delta_y() * unit);
    }

    fn scroll_by(self, pixels: f64) {
        self.list.viewport.scroll_by(pixels);
        // Other rows are under the pointer now.
        self.pointer.set(self.pointer.get());
    }

    /// What a drop would do, in words, since the heading of a long workspace is out of sight.
    fn outcome(self) -> Option<String> {
        let group = self.target.get_clone()?.group;
        let workspace = self.list.app.library.with(|library| group_title(library, &group));
        if self.carried.with(|carried| carried.iter().all(|session| session.workspace_id == group)) {
            Some(t!("drop-reorders", workspace = workspace))
        } else {
            Some(t!("drop-moves", workspace = workspace))
        }
    }

    /// The marks inside the list that show where a drop would land.
    pub fn target_view(self) -> View {
        let height = self.list.viewport.row_height;
        let marks = move |placement: Placement| {
            let (area, line) = (create_node_ref(), create_node_ref());
            dom::bind_pixels(area, "top", move || placement.rows.start as f64 * height);
            dom::bind_pixels(area, "height", move || (placement.rows.end - placement.rows.start) as f64 * height);
            let line = placement.line.map(|index| {
                dom::bind_pixels(line, "top", move || index as f64 * height);
                view! { div(r#ref=line, class="drop-line") }
            });
            view! { div(r#ref=area, class="drop-area") (line) }
        };
        view! { (self.target.get_clone().map(marks)) }
    }

    /// What follows the pointer, on a sheet that keeps the rest of the window from reacting to it.
    pub fn ghost_view(self) -> View {
        let active = create_selector(move || self.is_active());
        let ghost = move || {
            spawn_local_scoped(async move {
                loop {
                    TimeoutFuture::new(FRAME_MS).await;
                    self.scroll_near_edge();
                }
            });
            let node = create_node_ref();
            dom::bind_pixels(node, "--x", move || self.pointer.get().0);
            dom::bind_pixels(node, "--y", move || self.pointer.get().1);
            let label = self.carried.with_untracked(|carried| match carried.as_slice() {
                [only] => locale::title(only.title.as_deref()),
                several => t!("conversation-count", count = several.len()),
            });
            let outcome = create_selector(move || self.outcome());
            view! {
                div(class="drag-sheet", on:wheel=move |event| self.scroll_with_wheel(&event)) {
                    div(r#ref=node, class="drag-ghost") {
                        (Icon::Conversation) span { (label) } (outcome.get_clone().map(|text| view! { small { (text) } }))
                    }
                }
            }
        };
        view! { (active.get().then(ghost)) }
    }
}

fn point(event: &PointerEvent) -> Point {
    (event.client_x().into(), event.client_y().into())
}

pub fn ids_of(sessions: &Targets) -> HashSet<SessionId> {
    sessions.iter().map(|session| session.id.clone()).collect()
}

pub fn movable(list: ConversationList) -> Targets {
    list.app.library.with(|library| RowAction::MoveTo.subjects(library, &list.targets()))
}

pub fn place(list: ConversationList, sessions: &Targets, placement: Placement) {
    // Rows that only change their order stay selected for the next step.
    if sessions.len() > 1 && sessions.iter().any(|session| session.workspace_id != placement.group) {
        list.app.selection_used.set(());
    }
    changes::request(
        list.app,
        Change::Move {
            sessions: sessions.iter().map(|session| session.reference()).collect(),
            to: Group::destination(&placement.group),
            position: placement.position,
        },
    );
}
