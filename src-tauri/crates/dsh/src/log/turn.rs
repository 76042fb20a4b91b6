//! Where a conversation's last turn stands: open or ended, and what it waits for.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Event, TurnEnd};
use crate::json;

/// Enough that a watcher misses none between two looks.
const ENDS_KEPT: usize = 4;
/// The events that make a tool call: by the model, or from code that it wrote.
pub(super) const CALLS: [&str; 3] = ["tool/call", "tool/ptc-dispatch-start", "tool/code-dispatch-start"];

/// Of a conversation's own events. Whether an open turn is running or was cut short, only its host knows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TurnState {
    /// When the open turn started.
    pub open_since: Option<i64>,
    pub waits: Vec<Wait>,
    /// Oldest first.
    pub ends: Vec<Ended>,
    pub last_event_time: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    pub kind: WaitKind,
    /// Of the approval or the call.
    pub id: String,
    /// Of the event that asks.
    pub seq: u64,
    pub time: i64,
    /// The model has gone on without the answer, which can still be given.
    pub outlasts_turn: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum WaitKind {
    Approval,
    Question,
    PlanReview,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ended {
    pub turn: u32,
    pub started: i64,
    pub time: i64,
    pub end: TurnEnd,
}

impl TurnState {
    pub(super) fn fold(&mut self, turn: u32, event: &Event<'_>) {
        let text = |key: &str| event.member::<String>(&[key]);
        let mut wait = |kind, id: Option<String>| {
            self.waits.extend(id.map(|id| Wait { kind, id, seq: event.seq, time: event.time, outlasts_turn: false }));
        };
        match &*event.kind {
            "approval/asked" => wait(WaitKind::Approval, text("id")),
            kind if CALLS.contains(&kind) => {
                let id = || call_id(event);
                match text("name").as_deref() {
                    Some("ask_user_question") => wait(WaitKind::Question, id()),
                    Some("exit_plan_mode") => wait(WaitKind::PlanReview, id()),
                    _ => {}
                }
            }
            "approval/decided" => self.settle(text("id")),
            "tool/result" if !self.waits.is_empty() => {
                self.answer(event.member(&["message", "source", "callId"]), &event.value(&["message", "content"]));
            }
            "tool/ptc-dispatch" | "tool/code-dispatch" if !self.waits.is_empty() => {
                self.answer(text("subCallId"), &event.value(&["content"]));
            }
            "user/message" if !self.waits.is_empty() && event.value(&["source", "kind"]) == "user-question-reply" => {
                self.settle(event.member(&["source", "callId"]));
            }
            "turn/start" => {
                self.open_since = Some(event.time);
                self.waits.retain(|wait| wait.outlasts_turn);
            }
            "turn/end" => {
                let started = self.open_since.take().unwrap_or(event.time);
                self.waits.retain(|wait| wait.outlasts_turn);
                self.ends.push(Ended { turn, started, time: event.time, end: TurnEnd::of(event) });
                self.ends.drain(..self.ends.len().saturating_sub(ENDS_KEPT));
            }
            // A rename says nothing about the turn.
            "session/title" | "working-directory/change" | "workspace-root/change" => return,
            _ => {}
        }
        self.last_event_time = event.time;
    }

    /// A timed question whose time has run out gets a result that says so, and the user can still answer it.
    fn answer(&mut self, call: Option<String>, content: &Value) {
        let is_pending = || {
            let text = content.as_array()?.iter().find(|block| block["type"] == "text")?["text"].as_str()?;
            Some(json::parse_value(text).ok()?["pending"] == true)
        };
        match self.waits.iter_mut().find(|wait| Some(&wait.id) == call.as_ref()) {
            Some(wait) if wait.kind == WaitKind::Question && is_pending() == Some(true) => wait.outlasts_turn = true,
            _ => self.settle(call),
        }
    }

    fn settle(&mut self, id: Option<String>) {
        self.waits.retain(|wait| Some(&wait.id) != id.as_ref());
    }
}

/// A call that is made from code has an id of its own.
pub(super) fn call_id(event: &Event<'_>) -> Option<String> {
    event.member(&["subCallId"]).or_else(|| event.member(&["callId"]))
}
