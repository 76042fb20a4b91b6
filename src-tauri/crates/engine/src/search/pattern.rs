//! What was typed, as words and phrases. No character but the quote has a meaning, so any text is a query.

use std::ops::{Range, RangeInclusive};

use api::Marked;
use memchr::memmem::Finder;

use api::fold;

use super::text::{Class, KEY_BYTES, Key, TermKind, class, for_each_term, key, keys_from};

/// The index narrows a search by this many terms at most. The text decides the rest.
const MAX_TERMS: usize = 24;
/// Less of an id could be any number or word.
const MIN_ID_PART: usize = 6;
const SNIPPET_BEFORE: usize = 24;
const SNIPPET_LENGTH: usize = 240;

/// A word or a phrase. It matches as it is written, but for case and the kind and amount of white space.
pub struct Pattern {
    first: Finder<'static>,
    words: Vec<String>,
    /// Whether a letter may touch its start, and its end.
    open: [bool; 2],
    /// A text that holds it has a term in each of these ranges.
    pub terms: Vec<RangeInclusive<Key>>,
    /// Whether the reverse is true too.
    pub is_one_term: bool,
}

impl Pattern {
    pub fn parse(query: &str) -> Vec<Self> {
        let query = fold(query);
        let stretches: Vec<_> = query.split(['"', '“', '”']).collect();
        let mut texts = Vec::new();
        for (index, stretch) in stretches.iter().enumerate() {
            let is_last = index + 1 == stretches.len();
            if index % 2 == 1 {
                texts.push((*stretch, is_last));
            } else {
                let mut words = stretch.split_whitespace().peekable();
                while let Some(word) = words.next() {
                    texts.push((word, is_last && words.peek().is_none()));
                }
            }
        }
        let mut seen = std::collections::HashSet::new();
        let distinct = texts.into_iter().filter(|(text, _)| seen.insert(*text));
        let mut patterns: Vec<_> = distinct.filter_map(|(text, is_prefix)| Self::new(text, is_prefix)).collect();
        let mut allowed = MAX_TERMS;
        for pattern in &mut patterns {
            pattern.terms.truncate(allowed);
            pattern.is_one_term &= allowed > 0;
            allowed -= pattern.terms.len();
        }
        patterns
    }

    /// Matches inside words too.
    pub fn anywhere(text: &str) -> Option<Self> {
        Some(Self { open: [true; 2], ..Self::new(&fold(text), true)? })
    }

    fn new(folded: &str, is_prefix: bool) -> Option<Self> {
        let text = folded.trim();
        let words: Vec<_> = text.split_whitespace().map(str::to_owned).collect();
        let (mut terms, mut is_one_term) = (Vec::new(), false);
        for_each_term(text, |start, end, kind| {
            let term = &text.as_bytes()[start..end];
            match kind {
                TermKind::Last { is_alone: false } => return,
                TermKind::Last { .. } => terms.push(keys_from(term)),
                TermKind::Word if is_prefix && end == text.len() => terms.push(keys_from(term)),
                TermKind::Word | TermKind::Pair => terms.push(key(term)..=key(term)),
            }
            is_one_term = term.len() == text.len() && term.len() < KEY_BYTES;
        });
        let open = [!is_letter(text.chars().next()), is_prefix || !is_letter(text.chars().next_back())];
        Some(Self { first: Finder::new(words.first()?).into_owned(), words, open, terms, is_one_term })
    }

    pub fn find<'a>(&'a self, folded: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut from = 0;
        std::iter::from_fn(move || {
            loop {
                let start = from + self.first.find(&folded.as_bytes()[from..])?;
                match self.end_of_match(folded, start) {
                    Some(end) => {
                        from = end;
                        return Some(start..end);
                    }
                    None => from = start + 1,
                }
            }
        })
    }

    fn end_of_match(&self, folded: &str, start: usize) -> Option<usize> {
        let rest = api::after_words(&folded[start + self.words[0].len()..], &self.words[1..])?;
        let touches = [is_letter(folded[..start].chars().next_back()), is_letter(rest.chars().next())];
        (0..2).all(|side| self.open[side] || !touches[side]).then_some(folded.len() - rest.len())
    }

    pub fn is_in(&self, folded: &str) -> bool {
        self.find(folded).next().is_some()
    }

    /// All of an id, or a telling part of it.
    pub fn names(&self, id: &str) -> bool {
        let [word] = &self.words[..] else { return false };
        let own = |id| str::strip_prefix(id, "session-").unwrap_or(id);
        let is_part = || own(word).len() >= MIN_ID_PART && own(id).to_ascii_lowercase().contains(own(word));
        id.eq_ignore_ascii_case(word) || is_part()
    }
}

fn is_letter(c: Option<char>) -> bool {
    c.is_some_and(|c| class(c) == Class::Letter)
}

pub fn mark(text: String, patterns: &[Pattern]) -> Marked {
    let folded = fold(&text);
    let mut matches: Vec<_> = patterns.iter().flat_map(|pattern| pattern.find(&folded)).collect();
    matches.sort_by_key(|range| range.start);
    matches.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    Marked { text, matches }
}

/// One line that starts a little before `found`.
pub fn snippet(text: &str, found: Range<usize>, patterns: &[Pattern]) -> Marked {
    let is_inside_word = |at: usize| is_letter(text[..at].chars().next_back()) && is_letter(text[at..].chars().next());
    let is_cut = |at: &usize| text.is_char_boundary(*at) && !is_inside_word(*at);
    let start = (found.start.saturating_sub(SNIPPET_BEFORE)..found.start).find(is_cut).unwrap_or(found.start);
    let end = (found.end..=text.len().min(start + SNIPPET_LENGTH)).rfind(is_cut).unwrap_or(found.end);
    let words: Vec<_> = text[start..end].split_whitespace().collect();
    let ellipsis = |is_needed| if is_needed { "…" } else { "" };
    mark(format!("{}{}{}", ellipsis(start > 0), words.join(" "), ellipsis(end < text.trim_end().len())), patterns)
}
