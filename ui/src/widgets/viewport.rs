//! A scrolling list of equally high rows, of which only those in sight exist.

use std::hash::Hash;
use std::ops::Range;

use sycamore::prelude::*;

use crate::ground::dom;

/// Rows drawn beyond each edge, so that scrolling shows no gap.
const SPARE_ROWS: usize = 8;

/// Outlives its view, and brings the scroll position back with it.
#[derive(Clone, Copy)]
pub struct Viewport {
    /// The scrolling element. Its `scroll` event goes to [`Self::measure`].
    pub node: NodeRef,
    pub row_height: f64,
    top: Signal<f64>,
    height: Signal<f64>,
}

impl Viewport {
    pub fn new(row_height: f64) -> Self {
        Self { node: create_node_ref(), row_height, top: create_signal(0.0), height: create_signal(0.0) }
    }

    pub fn measure(self) {
        if let Some(element) = dom::element(self.node) {
            self.top.set(element.scroll_top().into());
            self.height.set(element.client_height().into());
        }
    }

    pub fn rows_in_sight(self) -> usize {
        (self.height.get_untracked() / self.row_height) as usize
    }

    pub fn scroll_by(self, pixels: f64) {
        if let Some(element) = dom::element(self.node) {
            element.set_scroll_top(element.scroll_top() + pixels.round() as i32);
            self.measure();
        }
    }

    pub fn scroll_to_row(self, index: usize) {
        self.measure();
        let above = self.offset_of(index);
        let below = above + self.row_height - self.height.get_untracked();
        self.scroll_by(if above < 0.0 { above } else { below.max(0.0) });
    }

    /// How far below the list's upper edge a row begins.
    pub fn offset_of(self, index: usize) -> f64 {
        index as f64 * self.row_height - self.top.get_untracked()
    }

    /// Puts a row at this offset, with margins where `count` rows are too few to scroll it there.
    pub fn hold_row(self, index: usize, offset: f64, count: usize) {
        self.drop_margins();
        let top = index as f64 * self.row_height - offset;
        let lacking = top + self.height.get_untracked() - count as f64 * self.row_height;
        dom::set_pixels(self.node, "margin-top", (-top).max(0.0));
        dom::set_pixels(self.node, "margin-bottom", if top > 0.0 { lacking.max(0.0) } else { 0.0 });
        self.measure();
        self.scroll_by(top - self.top.get_untracked());
    }

    pub fn drop_margins(self) {
        ["margin-top", "margin-bottom"].into_iter().for_each(|side| dom::set_pixels(self.node, side, 0.0));
        self.measure();
    }

    /// A point of the window as a number of rows from the list's start. None outside the list.
    pub fn rows_at(self, x: f64, y: f64) -> Option<f64> {
        let element = dom::element(self.node)?;
        let start = element.get_bounding_client_rect().top() - f64::from(element.scroll_top());
        dom::covers(&element, x, y).then(|| (y - start) / self.row_height)
    }

    /// The content of the scrolling element. A row is drawn again whenever its value changes.
    pub fn rows<T: Clone + Eq + Hash>(self, rows: ReadSignal<Vec<T>>, draw: impl Fn(T) -> View + 'static) -> View {
        let count = move || rows.with(Vec::len);
        let drawn = create_selector(move || drawn(self.top.get(), self.height.get(), self.row_height, count()));
        let content = create_node_ref();
        dom::bind_pixels(content, "--row-height", move || self.row_height);
        dom::bind_pixels(content, "height", move || count() as f64 * self.row_height);
        dom::bind_pixels(content, "padding-top", move || drawn.with(|drawn| drawn.start) as f64 * self.row_height);
        on_mount(move || self.scroll_by(self.top.get_untracked()));
        dom::on_resize(vec![self.node], move || self.measure());

        let in_sight = move || {
            let drawn = drawn.get_clone();
            rows.with(|rows| rows.get(drawn).unwrap_or_default().to_vec())
        };
        view! {
            div(r#ref=content, role="presentation") { Keyed(list=in_sight, view=draw, key=T::clone) }
        }
    }
}

fn drawn(top: f64, height: f64, row_height: f64, count: usize) -> Range<usize> {
    let in_sight = (height / row_height).ceil() as usize + 1;
    // The list may have shrunk since it was scrolled.
    let first = ((top / row_height) as usize).min(count.saturating_sub(in_sight));
    first.saturating_sub(SPARE_ROWS)..(first + in_sight + SPARE_ROWS).min(count)
}

#[cfg(test)]
mod tests {
    use super::drawn;

    #[test]
    fn only_the_rows_near_the_viewport_are_drawn() {
        assert_eq!(drawn(0.0, 300.0, 30.0, 10_000), 0..19);
        assert_eq!(drawn(150_000.0, 300.0, 30.0, 10_000), 4992..5019);
        assert_eq!(drawn(150_000.0, 300.0, 30.0, 5), 0..5);
        assert_eq!(drawn(0.0, 0.0, 30.0, 0), 0..0);
    }
}
