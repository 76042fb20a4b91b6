//! Where a conversation's last turn stands: open or ended, and what it waits for.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::message::Source;
use super::{Event, TurnEnd};

/// Enough that a watcher misses none between two looks.
const ENDS_KEPT: usize = 4;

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
    pub time: i64,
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

/// What the events that open and settle a wait have in common.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    /// Calls made from model-written code have an id of their own.
    sub_call_id: Option<String>,
    call_id: Option<String>,
    name: Option<String>,
    message: Option<Answer>,
}

#[derive(Deserialize)]
struct Answer {
    source: Source,
}

impl TurnState {
    pub(super) fn fold(&mut self, turn: u32, event: &Event<'_>) {
        let approval = || Some(event.data::<Value>()?["id"].as_str()?.to_owned());
        let mut wait = |kind, id: Option<String>| self.waits.extend(id.map(|id| Wait { kind, id, time: event.time }));
        match &*event.kind {
            "approval/asked" => wait(WaitKind::Approval, approval()),
            "tool/call" | "tool/ptc-dispatch-start" | "tool/code-dispatch-start" => {
                let Some(Call { sub_call_id, call_id, name: Some(name), .. }) = event.data() else { return };
                match name.as_str() {
                    "ask_user_question" => wait(WaitKind::Question, sub_call_id.or(call_id)),
                    "exit_plan_mode" => wait(WaitKind::PlanReview, sub_call_id.or(call_id)),
                    _ => {}
                }
            }
            "approval/decided" => self.settle(approval()),
            "tool/result" | "tool/ptc-dispatch" | "tool/code-dispatch" if !self.waits.is_empty() => {
                self.settle(
                    event
                        .data::<Call>()
                        .and_then(|call| call.sub_call_id.or(call.message.and_then(|it| it.source.call_id))),
                );
            }
            "turn/start" => (self.open_since, self.waits) = (Some(event.time), Vec::new()),
            "turn/end" => {
                let started = self.open_since.take().unwrap_or(event.time);
                self.waits.clear();
                self.ends.extend(TurnEnd::of(event).map(|end| Ended { turn, started, time: event.time, end }));
                self.ends.drain(..self.ends.len().saturating_sub(ENDS_KEPT));
            }
            // A rename says nothing about the turn.
            "session/title" | "working-directory/change" | "workspace-root/change" => return,
            _ => {}
        }
        self.last_event_time = event.time;
    }

    fn settle(&mut self, id: Option<String>) {
        self.waits.retain(|wait| Some(&wait.id) != id.as_ref());
    }
}
