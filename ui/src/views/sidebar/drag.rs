//! Dragging conversations and workspaces with the pointer.
//!
//! This uses pointer events, not HTML drag and drop, which loses its events when scrolling removes the source row.

use api::{Change, GroupId, SessionId, WorkspaceId};
use gloo_timers::future::TimeoutFuture;
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;
use web_sys::{Event, KeyboardEvent, PointerEvent, WheelEvent};

use super::moving::Moving;
use super::placement::{self, Placement, WorkspacePlacement};
use crate::ground::{Icon, dom, keys};
use crate::model::RowId;
use crate::model::wording::group_title;
use crate::views::changes;
use crate::views::list::{ConversationList, Gesture};

/// How far a press travels before it is a drag and not a click.
const THRESHOLD: f64 = 6.0;
/// How near the list's top or bottom the pointer makes it scroll.
const SCROLL_EDGE: f64 = 36.0;
const FRAME_MS: u32 = 16;

type Point = (f64, f64);

#[derive(Clone)]
enum Cargo {
    Conversations(Moving),
    Workspace(WorkspaceId),
}

#[derive(Clone, PartialEq)]
enum Target {
    Conversations(Placement),
    Workspace(WorkspacePlacement),
}

#[derive(Clone, Copy)]
pub struct Drag {
    list: ConversationList,
    press: Signal<Option<(RowId, Point)>>,
    /// None when no drag is under way.
    carried: Signal<Option<Cargo>>,
    pointer: Signal<Point>,
    /// The height at which it began.
    start: Signal<f64>,
    /// Where in the list the heading that is carried was.
    heading_at: Signal<f64>,
    target: ReadSignal<Option<Target>>,
}

impl Drag {
    pub fn new(list: ConversationList) -> Self {
        let (carried, pointer) = (create_signal(None), create_signal((0.0, 0.0)));
        let target = create_selector(move || {
            let (x, y) = pointer.get();
            carried.with(|cargo| match cargo.as_ref()? {
                Cargo::Conversations(moving) => {
                    moving.drop_at(list, list.viewport.rows_at(x, y)?).map(Target::Conversations)
                }
                Cargo::Workspace(id) => {
                    let at = list.viewport.rows_at(x, y)?;
                    list.rows.with(|rows| placement::for_workspace(rows, at, id)).map(Target::Workspace)
                }
            })
        });
        let drag = Self {
            list,
            press: create_signal(None),
            carried,
            pointer,
            start: create_signal(0.0),
            heading_at: create_signal(0.0),
            target,
        };
        dom::listen("pointermove", move |event| drag.travel(event));
        dom::listen("pointerup", move |_: &Event| drag.release());
        dom::listen("pointercancel", move |_: &Event| drag.cancel());
        dom::listen("blur", move |_: &Event| drag.cancel());
        drag
    }

    pub fn carries(self, id: &SessionId) -> bool {
        self.carried.with(|cargo| matches!(cargo, Some(Cargo::Conversations(moving)) if moving.rows.contains(id)))
    }

    fn is_active(self) -> bool {
        self.carried.with(Option::is_some)
    }

    pub fn press(self, event: &PointerEvent) {
        let (x, y) = point(event);
        let on_row = event.button() == 0 && dom::closest(event, ".row").is_some();
        let row = self.list.viewport.rows_at(x, y).and_then(|at| self.list.row_at(at as usize));
        self.press.set(row.filter(|_| on_row).map(|row| (row.id, (x, y))));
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
        if let Some((id, from)) = self.press.get_clone().filter(travelled) {
            self.press.set(None);
            self.start.set(from.1);
            self.carried.set(self.pick_up(id));
        }
        if self.is_active() {
            // Not at once, or a click that slips would drop it among other headings.
            if (y - self.start.get()).abs() >= self.list.viewport.row_height {
                self.bring_headings_together();
            }
            self.pointer.set((x, y));
        }
    }

    /// The next workspace may be thousands of rows away.
    fn bring_headings_together(self) {
        let list = self.list;
        if !list.only_headings.get() && list.rows.with(Vec::len) > list.viewport.rows_in_sight() {
            self.show_only_headings(true);
        }
    }

    /// The heading that is carried stays where it is on the screen.
    fn show_only_headings(self, only: bool) {
        let (list, Some(Cargo::Workspace(id))) = (self.list, self.carried.get_clone()) else { return };
        let heading = RowId::Group(Some(id));
        if only {
            self.heading_at.set(list.index_of(&heading).map_or(0.0, |index| list.viewport.offset_of(index)));
        }
        list.only_headings.set(only);
        list.viewport.hold_row(list.index_of(&heading).unwrap_or(0), self.heading_at.get(), list.rows.with(Vec::len));
        if !only {
            list.viewport.drop_margins();
        }
    }

    fn pick_up(self, row: RowId) -> Option<Cargo> {
        if let RowId::Group(id) = &row {
            self.list.pick(&row, Gesture::Pass);
            return id.clone().map(Cargo::Workspace);
        }
        self.list.include(&row);
        Moving::selected(self.list).map(Cargo::Conversations)
    }

    fn release(self) {
        match (self.carried.get_clone(), self.target.get_clone()) {
            (Some(Cargo::Conversations(moving)), Some(Target::Conversations(placement))) => {
                moving.place(self.list, placement);
            }
            (Some(Cargo::Workspace(workspace)), Some(Target::Workspace(WorkspacePlacement { before, .. }))) => {
                changes::request(self.list.app, Change::MoveWorkspace { workspace, before });
            }
            _ => {}
        }
        self.cancel();
    }

    fn cancel(self) {
        self.press.set(None);
        if self.list.only_headings.get() {
            self.show_only_headings(false);
        }
        if self.is_active() {
            self.carried.set(None);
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
        let title = |group: &GroupId| self.list.app.library.with(|library| group_title(library, group));
        let is_within =
            |group| self.carried.with(|cargo| matches!(cargo, Some(Cargo::Conversations(it)) if it.is_within(group)));
        Some(match &self.target.get_clone()? {
            Target::Conversations(it) if is_within(&it.group) => t!("drop-reorders", workspace = title(&it.group)),
            Target::Conversations(it) => t!("drop-moves", workspace = title(&it.group)),
            Target::Workspace(it) if it.before.is_none() => t!("drop-last"),
            Target::Workspace(it) => t!("drop-before", workspace = title(&it.before)),
        })
    }

    fn look(self) -> (Icon, String) {
        match self.carried.get_clone_untracked() {
            Some(Cargo::Conversations(moving)) => (Icon::Conversation, moving.label()),
            Some(Cargo::Workspace(id)) => {
                (Icon::Folder, self.list.app.library.with_untracked(|library| group_title(library, &Some(id))))
            }
            None => (Icon::Nothing, String::new()),
        }
    }

    /// The marks inside the list that show where a drop would land.
    pub fn target_view(self) -> View {
        let height = self.list.viewport.row_height;
        let line = move |index: usize, class: &'static str| {
            let node = create_node_ref();
            dom::bind_pixels(node, "top", move || index as f64 * height);
            view! { div(r#ref=node, class=class) }
        };
        let marks = move |target: Target| match target {
            Target::Workspace(placement) => line(placement.line, "drop-line between-workspaces"),
            Target::Conversations(Placement { rows, line: index, .. }) => {
                let area = create_node_ref();
                dom::bind_pixels(area, "top", move || rows.start as f64 * height);
                dom::bind_pixels(area, "height", move || (rows.end - rows.start) as f64 * height);
                let line = index.map(|index| line(index, "drop-line"));
                view! { div(r#ref=area, class="drop-area") (line) }
            }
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
            let (icon, label) = self.look();
            let outcome = create_selector(move || self.outcome());
            view! {
                div(class="drag-sheet", on:wheel=move |event| self.scroll_with_wheel(&event)) {
                    div(r#ref=node, class="drag-ghost") {
                        (icon) span { (label) } (outcome.get_clone().map(|text| view! { small { (text) } }))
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
