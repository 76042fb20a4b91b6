//! What is searchable in a log, and the entry of the transcript that shows each piece of it.

use std::borrow::Cow;

use api::{HitPlace, Speaker};
use dsh::log::entries::{self, Body, Cursor, Entry};
use dsh::log::{Block, Replacements};
use serde_json::Value;

use crate::catalog::Conversation;
use crate::problem::{Or, Result};
use crate::transcript;

/// Hands each passage after `from` to `visit`, on the terms of [`entries::read_on`].
pub fn read(
    conversation: &Conversation,
    from: Option<Cursor>,
    replacements: &Replacements,
    go_on: impl Fn() -> bool,
    mut visit: impl FnMut(HitPlace, &str),
) -> Result<Option<Cursor>> {
    let (log, header) = (conversation.dir.newest(), conversation.header());
    entries::read_on(log, header, from, replacements, go_on, |entry| passages_of(entry, &mut visit)).or_io()
}

fn passages_of(entry: Entry<'_>, visit: &mut impl FnMut(HitPlace, &str)) {
    let Entry { page, index, turn, standing, body, .. } = entry;
    let mut say = |speaker, text: &str| {
        if !text.is_empty() {
            visit(HitPlace { page, entry: index, turn, speaker, standing: transcript::standing(standing) }, text);
        }
    };
    match body {
        Body::Prompt(blocks) => texts(&blocks).for_each(|text| say(Speaker::User, text)),
        Body::Reply(Block::Text(text)) => say(Speaker::Assistant, &text),
        Body::Reply(Block::Reasoning(text)) => say(Speaker::Reasoning, &text),
        Body::ToolCall { arguments, .. } => {
            let mut values = String::new();
            match dsh::json::parse(&arguments) {
                Ok(parsed) => add_values(&parsed, &mut values),
                Err(_) => values = arguments,
            }
            say(Speaker::Tool, &values);
        }
        Body::ToolResult { blocks, .. } => texts(&blocks).for_each(|text| say(Speaker::Tool, &without_colours(text))),
        Body::Reply(_)
        | Body::Context { .. }
        | Body::Earlier(_)
        | Body::Compaction(_)
        | Body::TurnEnd(_)
        | Body::Damage(_) => {}
    }
}

fn texts(blocks: &[Block]) -> impl Iterator<Item = &str> {
    blocks.iter().filter_map(|block| match block {
        Block::Text(text) | Block::Reasoning(text) | Block::File { name: text, .. } => Some(text.as_str()),
        Block::Image { name, .. } => name.as_deref(),
        Block::ToolCall { arguments, .. } => Some(arguments),
        Block::Unknown(_) => None,
    })
}

/// Arguments are searched by what they say: in JSON a `\n` would join the next word, and a path double its `\`.
fn add_values(value: &Value, lines: &mut String) {
    match value {
        Value::String(text) => lines.extend([text, "\n"]),
        Value::Number(number) => lines.extend([&number.to_string(), "\n"]),
        Value::Array(items) => items.iter().for_each(|item| add_values(item, lines)),
        Value::Object(members) => members.values().for_each(|member| add_values(member, lines)),
        Value::Null | Value::Bool(_) => {}
    }
}

/// A terminal's `ESC [ 32 m` would join the word that it colours.
fn without_colours(text: &str) -> Cow<'_, str> {
    if !text.contains('\u{1B}') {
        return Cow::Borrowed(text);
    }
    let mut pieces = text.split('\u{1B}');
    let first = pieces.next().unwrap_or_default().to_owned();
    Cow::Owned(pieces.fold(first, |plain, piece| {
        let after_code =
            piece.strip_prefix('[').and_then(|it| it.trim_start_matches(|c| matches!(c, ' '..='?')).get(1..));
        plain + after_code.unwrap_or(piece)
    }))
}
