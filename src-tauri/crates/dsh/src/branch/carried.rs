//! What plugins replaced or withdrew before a cut, with events that come after it.
//!
//! A branch that only copied would send the model the old text, and the withdrawn turns, again. They come back only
//! for a branch that parts from inside them.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::Cut;
use crate::Result;
use crate::log::{
    Event, Events, Fetcher, Log, LogPosition, Replacement, ReplacementEffect, Replacements, Step, WITHDRAWN,
    is_from_a_person, mentions,
};

#[derive(Default)]
pub struct Carried {
    /// The new content of replies and results, by seq. Between turns DSH lets only a user's message replace others.
    pub contents: HashMap<u64, Value>,
    /// To be added at the cut.
    pub markers: Vec<Marker>,
}

pub struct Marker {
    /// The seqs of what it replaces, in the order in which the model is sent them.
    replaced: Vec<u64>,
    content: Value,
    source: Option<Value>,
}

/// A message that the model is sent at the cut.
struct SentMessage {
    seq: u64,
    kind: String,
}

impl Carried {
    pub fn over(cut: &Cut, source: &Log) -> Result<Self> {
        let mut carried = Self::default();
        if !mentions(source, &["\"replace\""])? {
            return Ok(carried);
        }
        let (surface, mut later) = read(cut, source)?;
        later.sort_by_key(|it| it.seq);
        let mut fetcher = Fetcher::new(source);
        for replacement in later {
            let nodes: Vec<_> = surface.range(replacement.first..=replacement.last).map(|(_, node)| node).collect();
            let read = |event: &Event<'_>| Some((event.kind.to_string(), event.document().ok()?));
            let (kind, mut data) = fetcher.fetch(&replacement, read)?;
            let (content, is_users) = (content_of(&data), kind == "user/message");
            let is_edited = |node: &SentMessage| cut.rewording.as_ref().is_some_and(|it| it.seq == node.seq);
            match nodes[..] {
                [] => {}
                [node] if replacement.rewords() && (is_edited(node) || (node.kind == kind && !is_users)) => {
                    carried.contents.insert(node.seq, content.into());
                }
                _ => {
                    let mut content = content;
                    content.retain(|block| {
                        replacement.effect == ReplacementEffect::NewText && (is_users || block["type"] == "text")
                    });
                    if content.is_empty() {
                        content.push(json!({"type": "text", "text": WITHDRAWN}));
                    }
                    let source = data.get_mut("source").filter(|_| is_users).map(Value::take);
                    let replaced = nodes.iter().map(|node| node.seq).collect();
                    carried.markers.push(Marker { replaced, content: content.into(), source });
                }
            }
        }
        Ok(carried)
    }
}

/// The messages at the cut, by the first added message that each stands for, and the replacements to carry over it.
fn read(cut: &Cut, source: &Log) -> Result<(BTreeMap<u64, SentMessage>, Vec<Replacement>)> {
    let (mut replacements, mut surface, mut later) = (Replacements::default(), BTreeMap::new(), BTreeMap::new());
    let (mut last_kept, mut next_prompt) = (0, None);
    Events::open(source, LogPosition::default(), 0)?.visit(|step| {
        let Step::Event(at, event) = step else { return true };
        let node = || SentMessage { seq: event.seq, kind: event.kind.to_string() };
        match (replacements.fold(at, &event), event.seq < cut.before) {
            (None, true) if event.appends() => {
                surface.insert(event.seq, node());
                last_kept = event.seq;
            }
            (None, false) if event.kind == "user/message" && event.appends() && is_from_a_person(&event) => {
                next_prompt.get_or_insert(event.seq);
            }
            (Some(made), true) => made.put(&mut surface, node()),
            (Some(made), false) if holds_in_branch(&made, cut, last_kept, next_prompt) => made.put(&mut later, made),
            _ => {}
        }
        true
    })?;
    Ok((surface, later.into_values().collect()))
}

fn holds_in_branch(replacement: &Replacement, cut: &Cut, last_kept: u64, next_prompt: Option<u64>) -> bool {
    // The message that the user chose to go on from, or to send again.
    let chosen = match &cut.rewording {
        Some(rewording) => Some(rewording.seq),
        None if cut.keeps_notices || cut.ends_turn => next_prompt,
        None => Some(last_kept),
    };
    let is_chosen = chosen.is_some_and(|seq| replacement.covers(seq));
    replacement.first < cut.before && (replacement.rewords() || (replacement.withdraws() && !is_chosen))
}

/// The blocks of the message in an event's data.
pub fn content_of(data: &Value) -> Vec<Value> {
    match data.get("content").unwrap_or(&data["message"]["content"]) {
        Value::Array(blocks) => blocks.clone(),
        Value::Null => Vec::new(),
        Value::String(text) => vec![json!({"type": "text", "text": text})],
        block => vec![block.clone()],
    }
}

impl Marker {
    pub fn event(&self, format: u32, id: &str, seq: u64, time: i64) -> Value {
        let source = self.source.clone().unwrap_or_else(|| match format {
            ..4 => json!({"kind": "plugin", "plugin": "moorage"}),
            _ => json!({"kind": "plugin:moorage"}),
        });
        let [start, end] = if format < 3 { ["start", "end"] } else { ["startSeq", "endSeq"] };
        json!({
            "type": "user/message", "seq": seq, "time": time,
            "data": {"role": "user", "content": self.content, "source": source, "id": id},
            "sourceEventSeqs": self.replaced,
            "surfaceOp": {"op": "replace", start: self.replaced.first(), end: self.replaced.last()},
        })
    }
}
