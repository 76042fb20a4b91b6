//! A reply announces each tool call, a `tool/call` makes it, and one result answers it before the step ends.

use std::collections::{BTreeMap, BTreeSet};

use super::breach::{Rule, Verdict};
use super::event::EventTree;
use super::messages::outcome;
use super::tree::{Json, hash};

/// DSH accepts a result without a call only in these words.
pub const NOT_STARTED: &str =
    "The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.";

#[derive(Default)]
pub struct Calls {
    open: BTreeMap<String, TrackedCall>,
    announced: u64,
}

struct TrackedCall {
    order: u64,
    /// Of its name and arguments.
    digest: u64,
    made_at: Option<u64>,
}

fn digest(call: &Json<'_>) -> u64 {
    hash((call["name"].digest(), call["arguments"].digest()))
}

impl Calls {
    pub fn judge(&self, format: u32, event: &EventTree<'_, '_>) -> Verdict {
        match event.kind {
            "assistant/message" => {
                let mut seen = BTreeSet::new();
                event.blocks("tool-call").map(|block| block["id"].name()).try_for_each(|id| {
                    Rule::CallId.demand(!id.is_empty(), "a tool call has no id")?;
                    let is_new = seen.insert(id) && !self.open.contains_key(id);
                    Rule::DistinctCallIds.demand(is_new, "two tool calls share an id")
                })
            }
            "tool/call" => {
                let id = event.data["callId"].name();
                Rule::CallId.demand(!id.is_empty(), "a tool call has no id")?;
                // DSH compares them with `===`, by which no two objects are equal.
                let is_plain = !event.data["arguments"].raw().starts_with(['{', '[']);
                let fits = |call: &TrackedCall| call.made_at.is_none() && is_plain && call.digest == digest(event.data);
                Rule::ToolCall.demand(self.open.get(id).is_some_and(fits), "no reply announced this tool call")
            }
            "tool/result" if event.appends() => {
                let call = self.open.get(event.message()["source"]["callId"].name());
                let answers = call.is_some_and(|call| call.made_at.is_some() || says_not_started(format, event));
                Rule::ToolCall.demand(answers, "a tool result answers no call")
            }
            "step/end" => Rule::ToolCall.demand(self.open.is_empty(), "a step ends with a tool call unanswered"),
            _ => Ok(()),
        }
    }

    pub fn record(&mut self, event: &EventTree<'_, '_>) {
        match event.kind {
            "assistant/message" => {
                for block in event.blocks("tool-call") {
                    self.announced += 1;
                    let call = TrackedCall { order: self.announced, digest: digest(block), made_at: None };
                    self.open.insert(block["id"].name().to_owned(), call);
                }
            }
            "tool/call" => {
                if let Some(call) = self.open.get_mut(event.data["callId"].name()) {
                    call.made_at = Some(event.seq);
                }
            }
            "tool/result" if event.appends() => _ = self.open.remove(event.message()["source"]["callId"].name()),
            "step/end" | "turn/start" | "turn/end" => self.open.clear(),
            _ => {}
        }
    }

    /// The ids of the calls that wait for a result, oldest first.
    pub fn unanswered(&self) -> Vec<String> {
        let mut ids: Vec<_> = self.open.keys().cloned().collect();
        ids.sort_by_key(|id| self.open[id].order);
        ids
    }

    pub fn are_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.open.contains_key(id)
    }

    pub fn made_at(&self, id: &str) -> Option<u64> {
        self.open.get(id)?.made_at
    }
}

fn says_not_started(format: u32, event: &EventTree<'_, '_>) -> bool {
    let (message, error) = (event.message(), &event.data["error"]);
    let number = |cause: &str| {
        let prefix = format!("{cause}-tool-result-{}-", message["source"]["callId"].name());
        message["id"].name().strip_prefix(&prefix)?.parse::<u64>().ok()
    };
    let [block] = outcome(format, message)["content"].items() else { return false };
    let interrupted = number("interrupted").is_some() && block["text"].digest() == hash(NOT_STARTED);
    error["name"].is("ToolNotStartedError")
        && error["code"].is("TOOL_NOT_STARTED")
        && !event.line["sourceEventSeqs"].exists()
        && (interrupted || number("forked") == Some(event.seq))
}
