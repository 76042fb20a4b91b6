//! DSH's running estimate of the tokens that the model is sent.
//!
//! It adds up an estimate of each message, and subtracts what a compaction says it has replaced. Before v3 it refuses a
//! log whose sum ends below zero, as it can once messages under a compaction have been shortened or lost.

use super::breach::{Refuser, Rule, Verdict};
use super::event::{EventTree, is_surface};
use super::tree::Json;

const FIRST_LENIENT_FORMAT: u32 = 3;
const CHARACTERS_PER_TOKEN: u64 = 4;
/// For each message, and for each of its blocks.
const OVERHEAD: u64 = 4;

#[derive(Default)]
pub struct Tokens {
    pub sum: i64,
    /// What the last event said that the next one replaces.
    claim: Option<i64>,
}

pub fn can_stop_dsh(format: u32) -> bool {
    format < FIRST_LENIENT_FORMAT
}

pub fn is_claim(kind: &str) -> bool {
    matches!(kind, "compaction/summary" | "compaction/prune")
}

impl Tokens {
    pub fn record(&mut self, event: &EventTree<'_, '_>) {
        let claim = self.claim.take();
        if is_claim(event.kind) {
            self.claim = Some(event.data["shadowedTokenCount"].as_javascript_number() as i64);
        } else if is_surface(event.kind)
            && let Some(replaced) = if event.appends() { Some(0) } else { claim }
        {
            self.sum = self.sum.saturating_add_unsigned(of_message(event)).saturating_sub(replaced);
        }
    }

    pub fn judge_end(&self) -> Verdict {
        let message = "a compaction says that it replaced more tokens than there are";
        if self.sum < 0 { Err(Rule::TokenCount.broken(Refuser::Until(FIRST_LENIENT_FORMAT), message)) } else { Ok(()) }
    }
}

pub fn of_message(event: &EventTree<'_, '_>) -> u64 {
    let content = &event.message()["content"];
    if event.kind == "assistant/message" && content.items().is_empty() { 0 } else { OVERHEAD + of_blocks(content) }
}

fn of_blocks(blocks: &Json<'_>) -> u64 {
    let mut tokens = 0;
    for block in blocks.items() {
        let of_member = |key: &str| length(&block[key]).div_ceil(CHARACTERS_PER_TOKEN);
        tokens += OVERHEAD;
        tokens += match block["type"].name() {
            "text" | "reasoning" => of_member("text"),
            "tool-call" => of_member("name") + of_member("arguments"),
            "tool-result" => of_blocks(&block["content"]),
            _ => written_length(block).div_ceil(CHARACTERS_PER_TOKEN),
        };
    }
    tokens
}

/// Of a string, in UTF-16.
fn length(value: &Json<'_>) -> u64 {
    let Some(quoted) = value.raw().strip_prefix('"') else { return units(value.name()) };
    let (mut rest, mut length) = (quoted.strip_suffix('"').unwrap_or(quoted), 0);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        length += units(plain) + 1;
        rest = escaped.get(if escaped.starts_with('u') { 5 } else { 1 }..).unwrap_or_default();
    }
    length + units(rest)
}

fn units(text: &str) -> u64 {
    if text.is_ascii() { text.len() as u64 } else { text.encode_utf16().count() as u64 }
}

/// Of the value as JSON without spaces.
fn written_length(value: &Json<'_>) -> u64 {
    let of_text = |text: &str| units(&serde_json::Value::from(text).to_string());
    let punctuation = |count: usize| count.max(1) as u64 + 1;
    match value {
        Json::Absent => 0,
        Json::Null | Json::Flag(true) => 4,
        Json::Flag(false) => 5,
        Json::Integer(integer) => units(&integer.to_string()),
        Json::Number(number) => units(&number.to_string()),
        Json::Text(text) => of_text(text),
        Json::Raw(raw) => units(raw),
        Json::List(items) => punctuation(items.len()) + items.iter().map(written_length).sum::<u64>(),
        Json::Object(members) => {
            let each = members.iter().map(|(key, value)| of_text(key) + 1 + written_length(value));
            punctuation(members.len()) + each.sum::<u64>()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::validity::tree::inspect;

    #[test]
    fn lengths_are_those_that_javascript_counts() {
        let text = r#"{"text":"a\\\"\n\u00e9\ud83d中😀"}"#;
        assert_eq!(inspect(text, |block| length(&block["text"])).unwrap(), 9);
        let block =
            r#"{"type":"image","attachment":{"name":"图\"","bytes":12,"a":[],"b":[null,false,true,1.5],"text":"x"}}"#;
        assert_eq!(inspect(block, written_length).unwrap(), block.chars().count() as u64);
    }
}
