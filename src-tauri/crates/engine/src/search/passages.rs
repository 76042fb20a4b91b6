//! What is searchable in a log, and the entry of the transcript that shows each piece of it.

use api::HitPlace;
use dsh::log::entries::{self, Body, Cursor, Entry};
use dsh::log::{Block, Replacements};
use dsh::tools::{FileEdit, FileRead, Tool};
use prose::{ansi, markdown};
use serde_json::Value;

use crate::catalog::Conversation;
use crate::problem::{Or, Result};
use crate::transcript;

pub enum Passage<'a> {
    /// As it is on the screen.
    Shown(&'a str),
    /// The addresses behind links.
    Unshown(&'a str),
    /// With the seq of its result.
    Edit(&'a FileEdit, u64),
}

/// Hands each passage after `from` to `visit`, on the terms of [`entries::read_on`].
pub fn read(
    conversation: &Conversation,
    from: Option<Cursor>,
    replacements: &Replacements,
    go_on: impl Fn() -> bool,
    mut visit: impl FnMut(HitPlace, Passage<'_>),
) -> Result<Option<Cursor>> {
    let (log, header) = (conversation.dir.newest(), conversation.header());
    entries::read_on(log, header, from, replacements, go_on, |entry| passages_of(entry, &mut visit)).or_io()
}

fn passages_of(entry: Entry<'_>, visit: &mut impl FnMut(HitPlace, Passage<'_>)) {
    let place = transcript::place_of(&entry);
    let Entry { body, provenance, .. } = entry;
    let mut say = |text: &str, is_markdown: bool| {
        if is_markdown {
            visit(place, Passage::Shown(&markdown::plain(text)));
            visit(place, Passage::Unshown(&markdown::addresses(text).join("\n")));
        } else {
            visit(place, Passage::Shown(text));
        }
    };
    match body {
        Body::Prompt(blocks) => texts(&blocks).for_each(|text| say(text, false)),
        Body::Reply(Block::Text(text) | Block::Reasoning(text)) => say(&text, true),
        Body::ToolCall { name, arguments, .. } => {
            let mut values = String::new();
            match dsh::json::parse(&arguments) {
                Ok(parsed) => add_values(&parsed, &mut values),
                Err(_) => values = arguments,
            }
            say(&values, Tool::named(&name) == Tool::Plan);
        }
        Body::ToolResult { tool, blocks, edits, failed } => {
            let is_markdown = matches!(tool, Tool::WebSearch | Tool::WebFetch | Tool::Subagent) && !failed;
            for text in texts(&blocks) {
                match (tool == Tool::Read).then(|| FileRead::of(text)).flatten() {
                    Some(read) => say(&read.lines.join("\n"), false),
                    None => say(&ansi::plain(text), is_markdown),
                }
            }
            let seq = provenance.map_or(0, |it| it.event.seq);
            edits.iter().for_each(|edit| visit(place, Passage::Edit(edit, seq)));
        }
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
