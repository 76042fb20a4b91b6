//! Turns count up from 1, steps count up from 1 in each turn, and some events belong inside one.

use super::breach::{Refuser, Rule, Verdict};
use super::event::EventTree;
use crate::log::is_chunk;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventRole {
    TurnStart,
    TurnEnd,
    StepStart,
    StepEnd,
    /// Names the open turn and step.
    InStep,
    InTurn,
    /// Puts a prompt in the queue.
    Queues,
    Free,
}

/// What an event does in the order of turns and steps.
#[derive(Debug, Clone, Copy)]
pub struct Move {
    pub role: EventRole,
    pub turn: Option<u64>,
    pub step: Option<u64>,
}

impl Move {
    pub fn of(event: &EventTree<'_, '_>) -> Self {
        let data = event.data;
        let role = match event.kind {
            "turn/start" => EventRole::TurnStart,
            "turn/end" => EventRole::TurnEnd,
            "step/start" => EventRole::StepStart,
            "step/end" => EventRole::StepEnd,
            "tool/result" if event.line["surfaceOp"]["op"].exists() => EventRole::InTurn,
            "assistant/message" | "assistant/attempt" | "system/message" | "developer/message" => EventRole::InStep,
            "tool/call" | "tool/result" => EventRole::InStep,
            _ if is_chunk(event.kind) => EventRole::InStep,
            "request/header" | "request/context" | "tool/ptc-dispatch" | "tool/ptc-dispatch-start" => EventRole::InTurn,
            "tool/code-dispatch" | "tool/code-dispatch-start" => EventRole::InTurn,
            "agent/inbox/spliced" if data["target"].is("next-turn") && !data["inserted"].items().is_empty() => {
                EventRole::Queues
            }
            _ => EventRole::Free,
        };
        Self { role, turn: data["turn"].count(), step: data["step"].count() }
    }

    pub fn is_bracket(self) -> bool {
        matches!(self.role, EventRole::TurnStart | EventRole::TurnEnd | EventRole::StepStart | EventRole::StepEnd)
    }

    pub fn names_its_turn(self) -> bool {
        self.is_bracket() || self.role == EventRole::InStep
    }
}

/// The last turn and step that started, and whether they are still open.
#[derive(Debug, Clone, Copy, Default)]
pub struct Phase {
    pub turn: u64,
    pub step: u64,
    pub in_turn: bool,
    pub in_step: bool,
    just_queued: bool,
    /// The start of the last step does not say which it is.
    lacks_step_number: bool,
}

impl Phase {
    pub fn open_turn(self) -> Option<u64> {
        self.in_turn.then_some(self.turn)
    }

    pub fn judge(self, format: u32, next: Move) -> Verdict {
        let this_turn = self.in_turn && next.turn == Some(self.turn);
        let (holds, message) = match next.role {
            EventRole::TurnStart => {
                // Early releases could queue a prompt and start its turn without ending the last. An upgrade ends it.
                let restarts = format < 4 && !self.in_step && self.just_queued;
                ((!self.in_turn || restarts) && next.turn == Some(self.turn + 1), "a turn starts out of order")
            }
            EventRole::TurnEnd => (this_turn && !self.in_step, "a turn ends that is not open, or whose step is"),
            EventRole::StepStart => {
                (this_turn && !self.in_step && next.step == Some(self.step + 1), "a step starts out of order")
            }
            EventRole::StepEnd | EventRole::InStep => {
                (this_turn && self.in_step && next.step == Some(self.step), "it names a step that is not open")
            }
            EventRole::InTurn => (self.in_turn, "it lies outside any turn"),
            EventRole::Queues | EventRole::Free => (true, ""),
        };
        Rule::Lifecycle.demand(holds, message)
    }

    /// DSH closes what a crash left open, and cannot write the end of a step that has no number.
    pub fn judge_end(self) -> Verdict {
        if self.in_step && self.lacks_step_number {
            return Err(Rule::Lifecycle.broken(Refuser::EVERYONE, "the log ends in a step that has no number"));
        }
        Ok(())
    }

    /// Believes the event, so that one fault is not reported again at each event after it.
    pub fn after(self, next: Move) -> Self {
        let (turn, step) = (next.turn.unwrap_or(self.turn), next.step.unwrap_or(self.step));
        let (turn, step, in_turn, in_step) = match next.role {
            EventRole::TurnStart => (turn, 0, true, false),
            EventRole::TurnEnd => (turn, self.step, false, false),
            EventRole::StepStart | EventRole::InStep => (turn, step, true, true),
            EventRole::StepEnd => (turn, step, true, false),
            _ => (self.turn, self.step, self.in_turn, self.in_step),
        };
        let lacks_step_number =
            if next.role == EventRole::StepStart { next.step.is_none() } else { self.lacks_step_number };
        Self { turn, step, in_turn, in_step, just_queued: next.role == EventRole::Queues, lacks_step_number }
    }
}
