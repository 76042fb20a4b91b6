//! The heights of a transcript's pages: guessed until a page has been drawn, and measured from then on.

use std::ops::Range;

use api::PageSize;

const GUESS_PER_MESSAGE: f64 = 90.0;
/// A page with more holds long runs of calls, which are folded.
const MOST_GUESSED: usize = 40;
/// How far beyond each edge of the viewport pages are drawn.
const MARGIN: f64 = 800.0;

#[derive(Default)]
pub struct Heights(Vec<f64>);

impl Heights {
    /// Keeps what is known, and guesses for pages that are new.
    pub fn fit(&mut self, pages: &[PageSize]) {
        self.0.truncate(pages.len());
        let new = &pages[self.0.len()..];
        self.0.extend(new.iter().map(|page| page.messages.clamp(1, MOST_GUESSED) as f64 * GUESS_PER_MESSAGE));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn set(&mut self, page: usize, height: f64) {
        if let Some(known) = self.0.get_mut(page) {
            *known = height;
        }
    }

    pub fn of(&self, pages: Range<usize>) -> f64 {
        self.0.iter().take(pages.end).skip(pages.start).sum()
    }

    pub fn page_at(&self, offset: f64) -> usize {
        let mut bottom = 0.0;
        let reaches = |height: &f64| {
            bottom += height;
            bottom > offset
        };
        self.0.iter().position(reaches).unwrap_or(self.0.len().saturating_sub(1))
    }

    pub fn to_draw(&self, top: f64, height: f64) -> Range<usize> {
        self.page_at(top - MARGIN)..self.0.len().min(self.page_at(top + height + MARGIN) + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pages(count: usize) -> Vec<PageSize> {
        vec![PageSize { messages: 20, ..PageSize::default() }; count]
    }

    #[test]
    fn only_the_pages_near_the_viewport_are_drawn() {
        let mut heights = Heights::default();
        assert_eq!(heights.to_draw(0.0, 600.0), 0..0);
        heights.fit(&pages(1000));
        assert_eq!(heights.to_draw(0.0, 600.0), 0..1);
        assert_eq!(heights.to_draw(heights.of(0..500), 600.0), 499..501);
        assert_eq!(heights.to_draw(1e12, 600.0), 999..1000);
    }

    #[test]
    fn a_measured_height_survives_the_log_growing() {
        let mut heights = Heights::default();
        heights.fit(&pages(1));
        heights.set(0, 100.0);
        heights.fit(&pages(2));
        assert_eq!([heights.of(0..1), heights.of(1..usize::MAX)], [100.0, 1800.0]);
        assert_eq!([99.0, 100.0].map(|offset| heights.page_at(offset)), [0, 1]);
    }
}
