//! Text that the user decides on, in which no character may hide.

use api::{Piece, code_point, reveal, revealed};
use sycamore::prelude::*;

/// More chips would freeze the window, so then the characters are spelled out in the text.
const MAX_PIECES: usize = 2000;
/// In columns. Blanks that take more room could push the rest of a command out of sight.
const WIDEST_GAP: usize = 160;

pub fn visible(text: &str) -> View {
    let text = &without_gaps(text, |count| t!("blanks", count = count));
    let pieces = reveal(text);
    if pieces.len() > MAX_PIECES {
        return revealed(text).into();
    }
    let draw = |piece| match piece {
        Piece::Text(text) => text.to_owned().into(),
        Piece::Hidden(c) => {
            let name = code_point(c);
            view! { span(class="hidden-character", title=t!("hidden-character")) { (name) } }
        }
    };
    pieces.into_iter().map(draw).collect::<Vec<View>>().into()
}

/// Says how many blanks there are in place of a wide gap. A line that ends in it still ends.
fn without_gaps(text: &str, name: impl Fn(usize) -> String) -> String {
    let room = |c: char| match c {
        ' ' => 1,
        '\t' => 4,
        '\n' => WIDEST_GAP / 4,
        _ => 0,
    };
    let (mut shown, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(|c| room(c) > 0) {
        let end = rest[start..].find(|c| room(c) == 0).map_or(rest.len(), |length| start + length);
        let gap = &rest[start..end];
        if gap.chars().map(room).sum::<usize>() > WIDEST_GAP {
            shown +=
                &format!("{} ⟦{}⟧{}", &rest[..start], name(gap.len()), if gap.contains('\n') { '\n' } else { ' ' });
        } else {
            shown += &rest[..end];
        }
        rest = &rest[end..];
    }
    shown + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_named_once_it_is_wider_than_any_layout() {
        let shown = |gap: &str| without_gaps(&format!("项 a{gap}b"), |count| count.to_string());
        for gap in [" ".repeat(WIDEST_GAP), "\t".repeat(WIDEST_GAP / 4), "\n".repeat(4)] {
            assert_eq!(shown(&gap), format!("项 a{gap}b"));
            let end = if gap.contains('\n') { '\n' } else { ' ' };
            assert_eq!(shown(&format!("{gap} ")), format!("项 a ⟦{}⟧{end}b", gap.len() + 1));
        }
    }
}
