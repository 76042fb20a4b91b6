//! What a model wrote, as Markdown, math, code or a diff, or with its hidden characters shown. None of it is parsed as HTML.

mod code;
mod diff;
mod markup;
mod math;
mod visible;

pub use prose::markdown::MAX_BYTES as MAX_MARKDOWN_BYTES;

pub use self::code::{code_block, numbered_block, output_block, stretches};
pub use self::diff::{LINE_HEIGHT, counts, hunk_lines};
pub use self::markup::{chip, markdown, visible_markdown};
pub use self::visible::{visible_code, visible_prose};
