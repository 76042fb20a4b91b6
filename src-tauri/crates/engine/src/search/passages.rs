//! What is searchable in a log, and the entry of the transcript that shows each piece of it.

use std::borrow::Cow;

use api::{Place, Speaker};
use dsh::log::{Block, Message, Step, Summary};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalog::Stored;
use crate::problem::{Or, Result};

/// Where a reading ended, from which the next one goes on.
#[derive(Serialize, Deserialize)]
pub struct Cursor {
    pub summary: Summary,
    counter: Counter,
}

/// Counts entries as `transcript::page` makes them, without making them.
#[derive(Default, Serialize, Deserialize)]
struct Counter {
    page: usize,
    entries: usize,
    /// The tool calls that have no result yet, each with its entry.
    open_calls: Vec<(String, usize)>,
    ends_in_damage: bool,
}

/// Hands each passage after `from` to `visit`. None if `go_on` stopped it.
pub fn read(
    stored: &Stored,
    from: Option<Cursor>,
    go_on: impl Fn() -> bool,
    mut visit: impl FnMut(Place, &str),
) -> Result<Option<Cursor>> {
    let (earlier, counter) = from.map(|it| (it.summary, it.counter)).unzip();
    let (mut counter, mut is_whole) = (counter.unwrap_or_default(), true);
    let summary = Summary::read_on(stored.dir.newest(), stored.header(), earlier, |summary, step| {
        let (page, turn) = (summary.pages.len() - 1, summary.turns);
        if page != counter.page {
            counter = Counter { page, ..Counter::default() };
        }
        counter.count(step, &mut |entry, speaker, text| {
            if !text.is_empty() {
                visit(Place { page, entry, turn, speaker }, text);
            }
        });
        is_whole = go_on();
        is_whole
    });
    Ok(Some(Cursor { summary: summary.or_io()?, counter }).filter(|_| is_whole))
}

impl Counter {
    fn next(&mut self) -> usize {
        (self.entries, self.ends_in_damage) = (self.entries + 1, false);
        self.entries - 1
    }

    fn count(&mut self, step: &Step<'_>, say: &mut impl FnMut(usize, Speaker, &str)) {
        let message = match step {
            Step::Event(_, event) if event.kind == "system/message" && event.appends() => {
                self.next();
                return;
            }
            Step::Event(_, event) => Message::of(event).ok(),
            Step::Damage(_) => None,
        };
        let Some(message) = message else {
            self.entries += usize::from(!std::mem::replace(&mut self.ends_in_damage, true));
            return;
        };
        match message {
            Some(Message::Prompt(blocks)) => {
                let entry = self.next();
                texts(&blocks).for_each(|text| say(entry, Speaker::User, text));
            }
            Some(Message::Reply(blocks)) => blocks.into_iter().for_each(|block| self.count_reply(block, say)),
            Some(Message::ToolResult { call_id, blocks, .. }) => {
                let call = self.open_calls.iter().rposition(|(id, _)| *id == call_id);
                let entry = call.map(|at| self.open_calls.remove(at).1).unwrap_or_else(|| self.next());
                texts(&blocks).for_each(|text| say(entry, Speaker::Tool, &without_colours(text)));
            }
            Some(Message::TurnEnd(end)) => crate::transcript::ending(end).into_iter().for_each(|_| _ = self.next()),
            Some(Message::Context { .. } | Message::Compaction(_)) => _ = self.next(),
            None => {}
        }
    }

    fn count_reply(&mut self, block: Block, say: &mut impl FnMut(usize, Speaker, &str)) {
        match block {
            Block::Text(text) | Block::Reasoning(text) if text.trim().is_empty() => {}
            Block::Text(text) => say(self.next(), Speaker::Assistant, &text),
            Block::Reasoning(text) => say(self.next(), Speaker::Reasoning, &text),
            Block::ToolCall { id, arguments, .. } => {
                let (entry, mut values) = (self.next(), String::new());
                match dsh::json::parse(&arguments) {
                    Ok(parsed) => add_values(&parsed, &mut values),
                    Err(_) => values = arguments,
                }
                say(entry, Speaker::Tool, &values);
                self.open_calls.push((id, entry));
            }
            _ => _ = self.next(),
        }
    }
}

fn texts(blocks: &[Block]) -> impl Iterator<Item = &str> {
    blocks.iter().filter_map(|block| match block {
        Block::Text(text) | Block::Reasoning(text) | Block::File { name: text, .. } => Some(text.as_str()),
        Block::Image { name, .. } => name.as_deref(),
        _ => None,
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
