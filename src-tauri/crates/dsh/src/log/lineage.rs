//! What a log itself says about where it came from.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Event;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    /// For each turn, a hash of the id of its first message. Forks and migrations keep those ids.
    turns: Vec<Option<u64>>,
    pub inherited_turns: u32,
    /// How many prompts it has had since it was forked.
    pub own_prompts: usize,
    /// The last one. It is this log's own only if it names the header's parent.
    pub marker: Option<VersionMarker>,
}

/// What the message-edit plugin writes into a version that it makes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VersionMarker {
    pub parent: String,
    /// `edit`, `retry` or `reroll`.
    pub operation: String,
    pub turn: u32,
    /// For an edit: `user`, `assistant.response` or `assistant.reasoning`.
    pub block_kind: Option<String>,
}

pub fn is_version_marker(event: &Event<'_>) -> bool {
    matches!(&*event.kind, "message-edit/version" | "plugin:message-edit/version")
}

impl VersionMarker {
    /// The first form has the keys of `effect` at its top.
    fn of(data: &Value) -> Option<Self> {
        let effect = data.get("effect").unwrap_or(data);
        let text = |value: &Value| value.as_str().map(str::to_owned);
        Some(Self {
            parent: text(&data["inverse"]["sessionId"]).or_else(|| text(&data["sourceSessionId"]))?,
            operation: text(&effect["operation"])?,
            turn: crate::json::count(&effect["targetTurn"])?.try_into().ok()?,
            block_kind: text(&effect["blockKind"]),
        })
    }
}

impl Lineage {
    /// How many leading turns the two have in common.
    pub fn shared_turns(&self, other: &Self) -> u32 {
        let shared = self.turns.iter().zip(&other.turns).take_while(|(ours, theirs)| ours == theirs);
        (1..).zip(shared).filter(|(_, (ours, _))| ours.is_some()).last().map_or(0, |(count, _)| count)
    }

    /// Stands for the last of its first `count` turns, in every log that has that turn.
    pub fn last_turn_of(&self, count: u32) -> Option<u64> {
        self.turns.iter().take(count as usize).rev().find_map(|turn| *turn)
    }

    pub fn has_turn(&self, turn: u64) -> bool {
        self.turns.contains(&Some(turn))
    }

    /// The same for all that have a turn in common.
    pub fn first_turn(&self) -> Option<u64> {
        self.turns.iter().find_map(|turn| *turn)
    }

    /// How many leading turns this fork has from `source`, if it has one that `source` made itself.
    pub fn inherited_from(&self, source: &Self) -> Option<u32> {
        let shared = self.shared_turns(source);
        (source.inherited_turns < shared && shared <= self.inherited_turns).then_some(shared)
    }

    pub(super) fn fold(&mut self, event: &Event<'_>, is_inherited: bool) {
        if event.kind == "turn/start" {
            self.turns.push(None);
            self.inherited_turns += u32::from(is_inherited);
        } else if is_version_marker(event) {
            self.marker = event.document().ok().as_ref().and_then(VersionMarker::of);
        }
    }

    pub(super) fn note_message(&mut self, id: &str, is_own_prompt: bool) {
        self.own_prompts += usize::from(is_own_prompt);
        if let Some(first @ None) = self.turns.last_mut() {
            let mut hasher = DefaultHasher::new();
            id.hash(&mut hasher);
            *first = Some(hasher.finish());
        }
    }

    /// All that came so far was an ancestor's.
    pub(super) fn end_seed(&mut self, turns: u32) {
        (self.inherited_turns, self.own_prompts) = (turns, 0);
    }
}
