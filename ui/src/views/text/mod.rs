//! What a model wrote, as Markdown, as code, or with its hidden characters shown. None of it is parsed as HTML.

mod code;
mod highlight;
mod markdown;
mod markup;
mod visible;

pub use self::code::{code_block, stretches};
pub use self::markup::{MAX_MARKDOWN_BYTES, chip, markdown, visible_markdown};
pub use self::visible::{visible_code, visible_prose};
