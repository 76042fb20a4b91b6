//! The content of a prompt as DSH stores it and takes it: a list of blocks, kept as JSON so that nothing is lost.

use serde_json::{Value, json};

/// As they are stored. [`crate::json::readable`] makes one fit to show.
pub fn texts(content: &[Value]) -> impl Iterator<Item = &str> {
    content.iter().filter_map(|block| block["text"].as_str())
}

/// The SHA-256 digests of its attachments.
pub fn attachments(content: &[Value]) -> impl Iterator<Item = &str> {
    content.iter().filter_map(|block| block["attachment"]["attachmentId"].as_str()?.strip_prefix("sha256:"))
}

/// With `text` in the place of the block `at`, or else of the first text. Content without a text gets it in front.
/// None if the block `at` is no text.
pub fn with_text(content: &[Value], at: Option<usize>, text: &str) -> Option<Vec<Value>> {
    let (mut content, block) = (content.to_vec(), json!({"type": "text", "text": text}));
    let is_text = |block: &Value| block["type"] == "text";
    match content.iter().position(is_text) {
        Some(first) => *content.get_mut(at.unwrap_or(first)).filter(|it| is_text(it))? = block,
        None => content.insert(0, block),
    }
    Some(content)
}

pub fn text_block(text: &str) -> Value {
    serde_json::json!({"type": "text", "text": text})
}
