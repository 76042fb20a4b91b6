//! Text that the user decides on, in which no character may hide.

use api::{Piece, Writing, code_point, reveal, revealed};
use sycamore::prelude::*;

/// More chips would freeze the window, so then the characters are spelled out in the text.
const MAX_PIECES: usize = 2000;
/// In columns. Blanks that take more room could push the rest of a command out of sight.
const WIDEST_GAP: usize = 160;

pub fn visible_code(text: &str) -> View {
    visible(text, Writing::Code)
}

pub fn visible_prose(text: &str) -> View {
    visible(text, Writing::Prose)
}

pub fn visible(text: &str, writing: Writing) -> View {
    let parts = between_gaps(text, writing);
    let has_chips = parts.len() + reveal(text, writing).len() <= MAX_PIECES;
    let chip = move |name: String, title: String| match has_chips {
        true => view! { span(class="hidden-character", title=title) { (name) } },
        false => format!("<{name}>").into(),
    };
    let piece = |piece| match piece {
        Piece::Text(text) => text.to_owned().into(),
        Piece::Hidden(c) => chip(code_point(c), t!("hidden-character")),
    };
    let mut views = Vec::<View>::new();
    for (text, gap) in parts {
        if has_chips {
            views.extend(reveal(text, writing).into_iter().map(piece));
        } else {
            views.push(revealed(text, writing).into());
        }
        views.extend((!gap.is_empty()).then(|| chip(t!("blanks", count = gap.chars().count()), String::new())));
        // A line that ends in it still ends.
        views.extend(gap.contains('\n').then(|| "\n".into()));
    }
    views.into()
}

/// Each stretch of text, with the wide gap that follows it. The last has none.
fn between_gaps(text: &str, writing: Writing) -> Vec<(&str, &str)> {
    let room = |c: char| match c {
        ' ' => 1,
        '\t' => 4,
        '\n' => WIDEST_GAP / 4,
        _ if writing == Writing::Prose && c.is_whitespace() && c > '\u{85}' => 2,
        _ => 0,
    };
    let (mut parts, mut from, mut at) = (Vec::new(), 0, 0);
    while let Some(start) = text[at..].find(|c| room(c) > 0).map(|offset| at + offset) {
        at = text[start..].find(|c| room(c) == 0).map_or(text.len(), |length| start + length);
        if text[start..at].chars().map(room).sum::<usize>() > WIDEST_GAP {
            parts.push((&text[from..start], &text[start..at]));
            from = at;
        }
    }
    parts.push((&text[from..], ""));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_named_once_it_is_wider_than_any_layout() {
        for gap in [" ".repeat(WIDEST_GAP), "\t".repeat(WIDEST_GAP / 4), "\n".repeat(4)] {
            let (fits, wider) = (format!("项 a{gap}b"), format!("{gap} "));
            assert_eq!(between_gaps(&fits, Writing::Code), [(&*fits, "")]);
            assert_eq!(between_gaps(&format!("项 a{wider}b c"), Writing::Code), [("项 a", &*wider), ("b c", "")]);
        }
        let parts = |count, writing| between_gaps(&"\u{3000}".repeat(count), writing).len();
        assert_eq!([WIDEST_GAP / 2, WIDEST_GAP / 2 + 1].map(|count| parts(count, Writing::Prose)), [1, 2]);
        assert_eq!(parts(WIDEST_GAP, Writing::Code), 1);
    }
}
