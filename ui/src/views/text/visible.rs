//! Text that the user decides on, in which no character may hide.

use api::{Piece, code_point, reveal, revealed};
use sycamore::prelude::*;

/// More chips would freeze the window, so then the characters are spelled out in the text.
const MAX_PIECES: usize = 2000;

pub fn visible(text: &str) -> View {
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
