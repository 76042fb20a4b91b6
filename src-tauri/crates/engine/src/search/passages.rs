//! What is searchable in a log, and the entry of the transcript that shows each piece of it.

use std::borrow::Cow;

use api::{HitPlace, Speaker, Standing};
use dsh::log::{Block, Message, Replacements, Retelling, Step, Summary, Told};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalog::Conversation;
use crate::problem::{Or, Result};
use crate::transcript::{self, OpenCalls};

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
    open_calls: OpenCalls,
    ends_in_damage: bool,
}

/// Hands each passage after `from` to `visit`. None if `go_on` stopped it.
///
/// A replacement comes later in a log than what it changes. So the passages are right only if the cursor's summary
/// turns out to have no others than `replacements`.
pub fn read(
    conversation: &Conversation,
    from: Option<Cursor>,
    replacements: &Replacements,
    go_on: impl Fn() -> bool,
    mut visit: impl FnMut(HitPlace, &str),
) -> Result<Option<Cursor>> {
    let (earlier, counter) = from.map(|it| (it.summary, it.counter)).unzip();
    let (mut counter, mut is_whole) = (counter.unwrap_or_default(), true);
    let mut retelling = Retelling::new(conversation.dir.newest(), replacements);
    let summary = Summary::read_on(conversation.dir.newest(), conversation.header(), earlier, |summary, step| {
        let (page, turn) = (summary.pages.len() - 1, summary.turns);
        if page != counter.page {
            counter = Counter { page, ..Counter::default() };
        }
        counter.count(step, &mut retelling, &mut |entry, speaker, standing, text| {
            if !text.is_empty() {
                visit(HitPlace { page, entry, turn, speaker, standing }, text);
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

    fn count(
        &mut self,
        step: &Step<'_>,
        retelling: &mut Retelling<'_>,
        say: &mut impl FnMut(usize, Speaker, Standing, &str),
    ) {
        let told = match step {
            Step::Event(_, event)
                if event.kind == "system/message" && event.appends() && !retelling.brings_text(event) =>
            {
                self.next();
                return;
            }
            Step::Event(_, event) => retelling.tell(event).ok(),
            Step::Damage(_) => None,
        };
        let Some(told) = told else {
            self.entries += usize::from(!std::mem::replace(&mut self.ends_in_damage, true));
            return;
        };
        for Told { message, standing, .. } in told {
            let standing = transcript::standing(standing);
            self.count_message(message, &mut |entry, speaker, text| say(entry, speaker, standing, text));
        }
    }

    fn count_message(&mut self, message: Message, say: &mut impl FnMut(usize, Speaker, &str)) {
        match message {
            Message::Prompt(blocks) => {
                let entry = self.next();
                texts(&blocks).for_each(|text| say(entry, Speaker::User, text));
            }
            Message::Reply(blocks) => {
                self.open_calls.begin_reply();
                blocks.into_iter().for_each(|block| self.count_reply(block, say));
            }
            Message::ToolResult { call_id, blocks, .. } => {
                let entry = self.open_calls.close(&call_id).unwrap_or_else(|| self.next());
                texts(&blocks).for_each(|text| say(entry, Speaker::Tool, &without_colours(text)));
            }
            Message::TurnEnd(end) => transcript::ending(end).into_iter().for_each(|_| _ = self.next()),
            Message::Context { .. } | Message::Compaction(_) | Message::Earlier(_) => _ = self.next(),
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
                self.open_calls.open(id, entry);
            }
            _ => _ = self.next(),
        }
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
