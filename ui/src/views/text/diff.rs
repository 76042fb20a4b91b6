//! The lines of a hunk, under each other or side by side.

use std::rc::Rc;

use api::{Hunk, LineKind};
use prose::diff::{Layout, Line};
use sycamore::prelude::*;

use super::markup::styled;
use crate::ground::locale;
use crate::widgets::lazy;

/// As the style sheet has it, for a line that is not wrapped.
pub const LINE_HEIGHT: f64 = 20.0;
const ROWS_AT_A_TIME: usize = 40;
/// The rest of a minified file's one line would take seconds to lay out.
const MOST_LINE_BYTES: usize = 2000;

pub fn counts(added: usize, removed: usize) -> View {
    let count = |class: &'static str, sign: char, count: usize| {
        let text = (count > 0).then(|| format!("{sign}{}", locale::grouped(count)))?;
        Some(view! { span(class=class) { (text) } })
    };
    let (added, removed) = (count("added", '+', added), count("removed", '−', removed));
    view! { span(class="diff-counts") { (added) (removed) } }
}

/// The rows after the first `at_once` are drawn as they come near the screen.
pub fn hunk_lines(hunk: Hunk, name: &str, is_split: bool, at_once: usize) -> View {
    let (layout, has_numbers) = (Layout::of(&hunk), hunk.start.map(|_| ""));
    let count = if is_split { layout.pairs.len() } else { hunk.lines.len() };
    let shared = Rc::new((hunk, layout, prose::highlight::language_of(name).to_owned()));
    let some = |first: usize| {
        let (shared, rows) = (shared.clone(), first..count.min(first + ROWS_AT_A_TIME));
        let height = rows.len() as f64 * LINE_HEIGHT;
        let draw = move || {
            let (hunk, layout, language) = &*shared;
            let lines = |indices: Vec<usize>| layout.lines(hunk, &indices, language, MOST_LINE_BYTES).into_iter();
            if !is_split {
                return View::from(lines(rows.clone().collect()).map(|it| line(Some(it))).collect::<Vec<_>>());
            }
            let pairs = &layout.pairs[rows.clone()];
            let mut sides = [0, 1].map(|side| lines(pairs.iter().filter_map(|pair| pair[side]).collect()));
            let cells =
                pairs.iter().flat_map(|pair| [0, 1].map(|side| line(pair[side].and_then(|_| sides[side].next()))));
            let cells: Vec<_> = cells.collect();
            view! { div(class="sides") { (cells) } }
        };
        if first < at_once { draw() } else { lazy(height, draw) }
    };
    let rows: Vec<View> = (0..count).step_by(ROWS_AT_A_TIME).map(some).collect();
    view! { div(class="hunk", data-numbered=has_numbers) { (rows) } }
}

/// Its numbers and its sign come from the style sheet, so they are neither found nor copied.
fn line(line: Option<Line>) -> View {
    let Some(Line { kind, numbers, content }) = line else { return view! { div(class="line blank") } };
    let [old, new] = numbers.map(|number| number.map(|it| it.to_string()));
    let (content, tag) = (
        styled(content),
        match kind {
            LineKind::Same => "span",
            LineKind::Removed => "del",
            LineKind::Added => "ins",
        },
    );
    let text = View::from(sycamore::web::custom_element(tag).children(content));
    view! { div(class="line", data-kind=tag, data-old=old, data-new=new) { (text) } }
}
