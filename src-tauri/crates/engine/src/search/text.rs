//! How text is cut into terms, the same for what is indexed and what is typed.
//!
//! A term is a run of letters and digits. In scripts that are written without spaces it is each character with the
//! next one, and the last of a run alone, so that a word of any length is found inside a sentence.

use std::ops::RangeInclusive;

/// The first bytes of a term, in an order that keeps terms with one prefix together.
pub type Key = u128;
pub const KEY_BYTES: usize = size_of::<Key>();

pub fn key(term: &[u8]) -> Key {
    let (mut bytes, length) = ([0; KEY_BYTES], term.len().min(KEY_BYTES));
    bytes[..length].copy_from_slice(&term[..length]);
    Key::from_be_bytes(bytes)
}

pub fn keys_from(prefix: &[u8]) -> RangeInclusive<Key> {
    let rest = u32::try_from(prefix.len() * 8).ok().and_then(|bits| Key::MAX.checked_shr(bits));
    key(prefix)..=key(prefix) | rest.unwrap_or(0)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Letter,
    Unspaced,
    Other,
}

pub fn class(c: char) -> Class {
    match c {
        '\u{4E00}'..='\u{9FFF}' => Class::Unspaced,
        _ if !c.is_alphanumeric() => Class::Other,
        // Thai and Lao, Myanmar, Khmer, kana and the rarer Han blocks. Korean joins its particles to its words.
        '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3000}'..='\u{4DBF}' => {
            Class::Unspaced
        }
        '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{3FFFF}' => {
            Class::Unspaced
        }
        _ => Class::Letter,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum TermKind {
    Word,
    Pair,
    /// The end of an unspaced run, and whether that is all of the run.
    Last {
        is_alone: bool,
    },
}

/// Hands over where each term of folded text starts and ends.
#[inline]
pub fn for_each_term(folded: &str, mut visit: impl FnMut(usize, usize, TermKind)) {
    let bytes = folded.as_bytes();
    let at_char = |at: usize| match bytes.get(at) {
        Some(b'a'..=b'z' | b'0'..=b'9') => (Class::Letter, at + 1),
        Some(..0x80) | None => (Class::Other, at + 1),
        Some(_) => folded[at..].chars().next().map_or((Class::Other, at + 1), |c| (class(c), at + c.len_utf8())),
    };
    let mut start = 0;
    while start < bytes.len() {
        let (class, mut end) = at_char(start);
        match class {
            Class::Other => {}
            Class::Letter => {
                while let (Class::Letter, next) = at_char(end) {
                    end = next;
                }
                visit(start, end, TermKind::Word);
            }
            Class::Unspaced => {
                let first = start;
                while let (Class::Unspaced, next) = at_char(end) {
                    visit(start, next, TermKind::Pair);
                    (start, end) = (end, next);
                }
                visit(start, end, TermKind::Last { is_alone: start == first });
            }
        }
        start = end;
    }
}
