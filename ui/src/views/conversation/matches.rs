//! Marks words in what is drawn, through the browser's highlights, which leave the document as it is.

use std::ops::Range;

use api::fold;
use js_sys::{Map, Reflect, Set};
use wasm_bindgen::prelude::*;
use web_sys::{DomRect, Element, Node};

/// More than fit on any screen many times over.
const MAX_MARKS: usize = 5_000;
/// The window's own words, and what repeats an entry's text.
const NOT_CONTENT: &str =
    ".fold > button, .show-all, figcaption, .entry-time, .plugin-note, .context, .compaction, .earlier";

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    #[wasm_bindgen(js_name = Range)]
    pub type TextRange;
    #[wasm_bindgen(constructor, js_class = "Range")]
    fn new() -> TextRange;
    #[wasm_bindgen(method, js_name = setStart)]
    fn set_start(this: &TextRange, node: &Node, offset: usize);
    #[wasm_bindgen(method, js_name = setEnd)]
    fn set_end(this: &TextRange, node: &Node, offset: usize);
    #[wasm_bindgen(method, getter, js_name = startContainer)]
    pub fn node(this: &TextRange) -> Node;
    #[wasm_bindgen(method, js_name = getBoundingClientRect)]
    pub fn rect(this: &TextRange) -> DomRect;

    #[wasm_bindgen(extends = Set)]
    type Highlight;
    #[wasm_bindgen(constructor, catch)]
    fn new() -> Result<Highlight, JsValue>;
}

/// In the order of reading.
pub fn under(root: &Element, words: &[String]) -> Vec<TextRange> {
    let words: Vec<_> = words.iter().map(|word| fold(word)).collect();
    let (mut found, mut waiting) = (Vec::new(), Vec::from_iter(root.first_child()));
    while let Some(node) = waiting.pop().filter(|_| found.len() < MAX_MARKS) {
        waiting.extend(node.next_sibling());
        if let Some(element) = node.dyn_ref::<Element>() {
            waiting.extend(node.first_child().filter(|_| !element.matches(NOT_CONTENT).unwrap_or(false)));
        } else if node.node_type() == Node::TEXT_NODE {
            for units in occurrences(&node.node_value().unwrap_or_default(), &words) {
                let range = TextRange::new();
                range.set_start(&node, units.start);
                range.set_end(&node, units.end);
                found.push(range);
            }
        }
    }
    found
}

/// A browser without highlights still shows which entry it is.
pub fn paint(all: &[TextRange], current: Option<&TextRange>) {
    let registry =
        Reflect::get(&js_sys::global(), &"CSS".into()).and_then(|css| Reflect::get(&css, &"highlights".into()));
    for (name, ranges) in [("match", all), ("current-match", current.map_or(&[], std::slice::from_ref))] {
        if let (Ok(registry), Ok(highlight)) = (&registry, Highlight::new()) {
            ranges.iter().for_each(|range| _ = highlight.add(range));
            registry.unchecked_ref::<Map>().set(&name.into(), &highlight);
        }
    }
}

/// In UTF-16 units, as the browser counts.
fn occurrences(text: &str, folded_words: &[String]) -> Vec<Range<usize>> {
    let text = fold(text);
    let words = folded_words.iter().filter(|word| !word.is_empty());
    let mut found: Vec<_> = words.flat_map(|word| text.match_indices(word.as_str()).take(MAX_MARKS)).collect();
    found.sort_unstable();
    found.dedup();
    let (mut counted, mut units) = (0, 0);
    let in_units = |(at, word): (usize, &str)| {
        units += text[std::mem::replace(&mut counted, at)..at].encode_utf16().count();
        units..units + word.encode_utf16().count()
    };
    found.into_iter().map(in_units).collect()
}

#[cfg(test)]
mod tests {
    use super::{fold, occurrences};

    #[test]
    fn matches_are_counted_as_the_browser_counts() {
        let words = ["登录", "ÉTÉ", "登录"].map(fold);
        assert_eq!(occurrences("😀İ Été 登录，登录", &words), [4..7, 8..10, 11..13]);
    }
}
