//! What DSH's adapters, or the providers behind them, refuse in a message.
//!
//! Before v4 the adapter passes over any block that it does not know. From v4 on it refuses the whole request.

use std::borrow::Cow;

use super::breach::{Breach, Refuser, Rule, Verdict};
use super::event::EventTree;
use super::messages::outcome;
use super::tree::Json;
use crate::json;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Sender {
    User,
    Model,
    Tool,
    /// The system prompt, and DSH's notes on tools that come and go.
    System,
}

impl Sender {
    /// None for an event that is no message.
    pub fn of(kind: &str) -> Option<Self> {
        match kind {
            "user/message" => Some(Self::User),
            "assistant/message" => Some(Self::Model),
            "tool/result" => Some(Self::Tool),
            "system/message" | "developer/message" => Some(Self::System),
            _ => None,
        }
    }

    pub fn can_show_images(self) -> bool {
        matches!(self, Self::User | Self::Tool)
    }
}

/// Smaller than a breach, since every one is remembered until the end of the log says whether it is still sent.
#[derive(Debug, Clone, PartialEq)]
pub struct ContentFlaw {
    pub rule: Rule,
    refuser: Refuser,
    message: Cow<'static, str>,
}

impl ContentFlaw {
    /// `from` is the first format whose DSH fails on it.
    fn new(rule: Rule, from: u32, message: impl Into<Cow<'static, str>>) -> Self {
        Self { rule, refuser: Refuser::InUse(from), message: message.into() }
    }

    fn until_upgrade(rule: Rule, message: &'static str) -> Self {
        Self { rule, refuser: Refuser::Until(4), message: message.into() }
    }

    pub fn into_breach(self, seq: u64) -> Breach {
        Breach { seq: Some(seq), ..self.rule.broken(self.refuser, self.message) }
    }
}

/// The blocks of a message. Before v4 those of a tool's result lie inside one more.
pub fn blocks<'t, 'a>(format: u32, event: &EventTree<'t, 'a>) -> &'t [Json<'a>] {
    let message = if event.kind == "tool/result" { outcome(format, event.message()) } else { event.message() };
    message["content"].items()
}

/// On opening, DSH estimates the tokens of every message, whether or not it is still sent.
pub fn judge_measurable(format: u32, event: &EventTree<'_, '_>) -> Verdict {
    fn is_measurable(format: u32, block: &Json<'_>) -> bool {
        // It takes each one's length, and checks that the sum is a number.
        let has = |key: &str| match &block[key] {
            Json::Text(_) | Json::List(_) => true,
            other => other.raw().starts_with(['"', '[']),
        };
        match block["type"].name() {
            "text" | "reasoning" => has("text"),
            "tool-call" => has("name") && has("arguments"),
            "tool-result" if format < 4 => {
                has("content") && block["content"].items().iter().all(|it| is_measurable(format, it))
            }
            _ => *block != Json::Null,
        }
    }
    if blocks(format, event).iter().all(|block| is_measurable(format, block)) {
        return Ok(());
    }
    Err(Rule::ContentShape.broken(Refuser::EVERYONE, format!("a block of {} lacks its content", event.kind)))
}

/// At most one of each rule and refuser.
pub fn judge(format: u32, event: &EventTree<'_, '_>) -> Vec<ContentFlaw> {
    let Some(speaker) = Sender::of(event.kind) else { return Vec::new() };
    let blocks = blocks(format, event);
    let mut flaws: Vec<_> = blocks.iter().filter_map(|block| judge_block(format, event, speaker, block)).collect();
    if has_half_a_character(blocks) {
        flaws.push(ContentFlaw::new(Rule::WellFormedText, 0, "a message holds half of a character"));
    }
    // Before v4 the texts of a prompt are joined into a string, unless an image stands among them.
    let is_listed = |block: &Json<'_>| block["type"].is("text") && is_filled_list(&block["text"]);
    if speaker == Sender::User && blocks.iter().any(is_listed) && blocks.iter().any(|it| it["type"].is("image")) {
        flaws.push(ContentFlaw::new(Rule::ContentShape, 0, "the text of a block is not a string"));
    }
    // The adapter for v4 leaves an empty message out. Before, only a reply without any block is.
    let is_sent_anyway = match speaker {
        Sender::User => matches!(event.message()["content"], Json::List(_)),
        Sender::Model => !blocks.is_empty(),
        Sender::Tool | Sender::System => false,
    };
    if format < 4 && is_sent_anyway && !blocks.iter().any(|block| says_something(format, speaker, block)) {
        let rule = flaws.first().map_or(Rule::Content, |flaw| flaw.rule);
        flaws.push(ContentFlaw::until_upgrade(rule, "a message is sent with nothing in it"));
    }
    flaws.sort_by_key(|flaw| (flaw.rule, flaw.refuser));
    flaws.dedup_by_key(|flaw| (flaw.rule, flaw.refuser));
    flaws
}

/// A tree has U+FFFD where a name has half of a character, so only `line` tells the two apart.
pub fn judge_names(line: &str, event: &EventTree<'_, '_>) -> Option<ContentFlaw> {
    let is_suspect = event.blocks("tool-call").any(|call| call["name"].name().contains('\u{FFFD}'));
    let is_cut = is_suspect && json::has_lone_surrogate(line);
    is_cut.then(|| ContentFlaw::new(Rule::WellFormedText, 0, "the name of a tool call holds half of a character"))
}

fn is_filled_list(value: &Json<'_>) -> bool {
    value.raw().strip_prefix('[').is_some_and(|rest| !rest.trim_start().starts_with(']'))
}

fn says_something(format: u32, speaker: Sender, block: &Json<'_>) -> bool {
    let has_text = !matches!(block["text"].raw(), "" | "null" | "\"\"" | "[]");
    match block["type"].name() {
        "text" => has_text,
        "reasoning" => has_text && speaker == Sender::Model,
        "tool-call" => speaker == Sender::Model,
        "image" | "tool-result" => speaker == Sender::User,
        "file" => format >= 3,
        _ => false,
    }
}

fn has_half_a_character(blocks: &[Json<'_>]) -> bool {
    let is_cut = |text: &Json<'_>| json::has_lone_surrogate(text.raw());
    blocks.iter().any(|block| is_cut(&block["text"]) || is_cut(&block["arguments"]))
}

fn judge_block(format: u32, event: &EventTree<'_, '_>, speaker: Sender, block: &Json<'_>) -> Option<ContentFlaw> {
    let is_string = |key: &str| block[key].raw().starts_with('"');
    let misplaced =
        |from, kind: &str| ContentFlaw::new(Rule::Content, from, format!("{} cannot hold {kind}", event.kind));
    let Some(kind) = block["type"].text() else {
        return Some(ContentFlaw::new(Rule::ContentShape, 4, "a message holds something that is not a block"));
    };
    match (kind, speaker) {
        ("text", _) | ("reasoning", Sender::Model) if is_string("text") => None,
        ("text", _) | ("reasoning", Sender::Model) => {
            Some(ContentFlaw::new(Rule::ContentShape, 4, "the text of a block is not a string"))
        }
        ("reasoning" | "tool-call", Sender::User | Sender::Tool) => None,
        ("tool-call", Sender::Model) if block["name"].name().is_empty() => {
            Some(ContentFlaw::new(Rule::CallName, 0, "a tool call has no name"))
        }
        ("tool-call", Sender::Model) if format < 4 && !is_string("arguments") => {
            Some(ContentFlaw::until_upgrade(Rule::ContentShape, "the arguments of a tool call are not a string"))
        }
        ("tool-call", Sender::Model) => None,
        ("image", _) if speaker.can_show_images() => None,
        ("image", _) => Some(misplaced(0, "an image")),
        ("file", _) if matches!(block["attachment"], Json::Absent | Json::Null) => {
            Some(ContentFlaw::new(Rule::Content, 3, "a message names no file"))
        }
        ("file", _) => None,
        ("tool-addition" | "tool-removal", _) if event.kind == "developer/message" => None,
        ("tool-result", Sender::User) => Some(misplaced(0, "a tool's result")),
        ("reasoning" | "tool-call" | "tool-result", _) => Some(misplaced(4, kind)),
        _ => {
            let rule = if format == 4 && !kind.starts_with("plugin:") { Rule::BlockType } else { Rule::Content };
            let kind = &kind[..kind.floor_char_boundary(60)];
            Some(ContentFlaw::new(rule, 4, format!("a message holds a block of the type {kind:?}")))
        }
    }
}
