//! Marks words in what is drawn, through the browser's highlights, which leave the document as it is.

use std::ops::Range;

use api::{after_words, fold};
use js_sys::{Map, Reflect, Set};
use wasm_bindgen::prelude::*;
use web_sys::{DomRect, Element, Node};

/// More than fit on any screen many times over.
const MAX_MARKS: usize = 5_000;
/// The window's own words, and what repeats an entry's text.
const NOT_CONTENT: &str = ".fold > button, .show-all, figcaption, dt, .entry-time, .plugin-note, .context, .compaction, \
                           .earlier, .subagent-end, .attachment small";
/// Text runs on through these. Any other element parts it, as a line break does.
const INLINE: [&str; 8] = ["SPAN", "EM", "STRONG", "DEL", "INS", "CODE", "A", "MARK"];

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
    #[wasm_bindgen(method, js_name = setStartBefore)]
    fn set_start_before(this: &TextRange, node: &Node);
    #[wasm_bindgen(method, js_name = setEndAfter)]
    fn set_end_after(this: &TextRange, node: &Node);
    #[wasm_bindgen(method, getter, js_name = startContainer)]
    pub fn node(this: &TextRange) -> Node;
    #[wasm_bindgen(method, js_name = getBoundingClientRect)]
    pub fn rect(this: &TextRange) -> DomRect;

    #[wasm_bindgen(extends = Set)]
    type Highlight;
    #[wasm_bindgen(constructor, catch)]
    fn new() -> Result<Highlight, JsValue>;
}

/// In the order of reading. A match can reach across bold, colours and line breaks.
pub fn under(root: &Element, words: &[String]) -> Vec<TextRange> {
    let shown = Shown::under(root);
    occurrences(&shown.text, words).into_iter().take(MAX_MARKS).filter_map(|bytes| shown.range(bytes)).collect()
}

pub fn text_under(root: &Element) -> String {
    Shown::under(root).text
}

/// The text on the screen, and the node in which each stretch of it starts.
#[derive(Default)]
struct Shown {
    text: String,
    nodes: Vec<(usize, Node)>,
}

impl Shown {
    fn under(root: &Element) -> Self {
        let mut shown = Self::default();
        shown.add_children(root);
        shown
    }

    fn add_children(&mut self, parent: &Node) {
        for node in std::iter::successors(parent.first_child(), Node::next_sibling) {
            match node.dyn_ref::<Element>() {
                Some(element) if element.matches(NOT_CONTENT).unwrap_or(false) => {}
                Some(element) if let Some(source) = element.get_attribute("data-source") => self.add(&source, &node),
                Some(element) if INLINE.contains(&element.tag_name().as_str()) => self.add_children(element),
                Some(element) => {
                    self.text.push('\n');
                    self.add_children(element);
                    self.text.push('\n');
                }
                None if node.node_type() == Node::TEXT_NODE => self.add(&node.node_value().unwrap_or_default(), &node),
                None => {}
            }
        }
    }

    fn add(&mut self, text: &str, node: &Node) {
        self.nodes.push((self.text.len(), node.clone()));
        self.text += text;
    }

    /// A formula is marked whole.
    fn range(&self, bytes: Range<usize>) -> Option<TextRange> {
        // The browser counts in UTF-16.
        let place = |within: usize, at: usize| {
            let (start, node) =
                &self.nodes[self.nodes.partition_point(|(start, _)| *start <= within).checked_sub(1)?];
            Some((node, (node.node_type() == Node::TEXT_NODE).then(|| self.text[*start..at].encode_utf16().count())))
        };
        let range = TextRange::new();
        match place(bytes.start, bytes.start)? {
            (node, Some(offset)) => range.set_start(node, offset),
            (node, None) => range.set_start_before(node),
        }
        match place(bytes.end - 1, bytes.end)? {
            (node, Some(offset)) => range.set_end(node, offset),
            (node, None) => range.set_end_after(node),
        }
        Some(range)
    }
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

/// As the engine counts them: without case, and with any white space between the words of a phrase.
pub fn occurrences(text: &str, phrases: &[String]) -> Vec<Range<usize>> {
    let (text, mut found) = (fold(text), Vec::new());
    for phrase in phrases {
        let words: Vec<_> = fold(phrase).split_whitespace().map(str::to_owned).collect();
        let Some((first, others)) = words.split_first() else { continue };
        let (mut from, most) = (0, found.len() + MAX_MARKS);
        while let Some(start) = text[from..].find(first.as_str()).map(|at| from + at).filter(|_| found.len() < most) {
            let end = after_words(&text[start + first.len()..], others).map(|rest| text.len() - rest.len());
            found.extend(end.map(|end| start..end));
            from = end.unwrap_or(text.ceil_char_boundary(start + 1));
        }
    }
    found.sort_by_key(|range| (range.start, range.end));
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::occurrences;

    #[test]
    fn a_phrase_is_found_across_lines_and_a_path_with_either_slash() {
        let phrases = ["登录", "ÉTÉ  à", "登录", "a/b", "x x y"].map(String::from);
        assert_eq!(occurrences("Été\n à登录 A\\B x x x y", &phrases), [0..9, 9..15, 16..19, 22..27]);
    }
}
