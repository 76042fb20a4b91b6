//! What DSH's page cannot draw, although the host serves it.

use std::collections::HashSet;

use super::breach::{Refuser, Rule, Verdict};
use super::event::EventTree;
use super::tree::Json;

/// The page keeps prompts and tool calls by their ids, of which these are the digests.
#[derive(Default)]
pub struct PageRules {
    prompts: HashSet<u64>,
    calls: HashSet<u64>,
}

/// The page asks every turn how it ended.
pub fn judge_alone(format: u32, event: &EventTree<'_, '_>) -> Verdict {
    let is_missing = |value: &Json<'_>| matches!(value, Json::Absent | Json::Null);
    let reason = &event.data["reason"];
    match event.kind {
        // DSH does not even open that.
        "turn/end" if format >= 4 && is_missing(event.data) => Ok(()),
        "turn/end" if is_missing(reason) => Err(Rule::Page.broken(Refuser::InUse(0), "a turn ends for no reason")),
        "turn/end" if reason["kind"].is("aborted") && is_missing(&reason["reason"]) => Err(Rule::Page
            .broken(Refuser::InUse(4), "a turn was stopped by nobody")
            .setting("/data/reason/reason", serde_json::json!({"kind": "legacy"}))),
        _ => Ok(()),
    }
}

impl PageRules {
    pub fn judge(&self, event: &EventTree<'_, '_>) -> Verdict {
        match event.kind {
            "user/message" if event.appends() && self.prompts.contains(&event.data["id"].digest()) => Err(Rule::Page
                .broken(Refuser::Until(4), "two messages share an id")
                .setting("/data/id", "recovered-{seq}")),
            "tool/call" if self.calls.contains(&event.data["callId"].digest()) => {
                Err(Rule::DistinctCallIds.broken(Refuser::Until(4), "two tool calls share an id"))
            }
            _ => Ok(()),
        }
    }

    pub fn record(&mut self, event: &EventTree<'_, '_>) {
        match event.kind {
            "user/message" if event.appends() => _ = self.prompts.insert(event.data["id"].digest()),
            "tool/call" if !event.data["callId"].name().is_empty() => {
                self.calls.insert(event.data["callId"].digest());
            }
            _ => {}
        }
    }
}
