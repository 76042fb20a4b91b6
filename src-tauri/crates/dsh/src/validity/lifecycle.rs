//! Turns count up from 1, steps count up from 1 in each turn, and some events belong inside one.

use super::event::Event;
use super::finding::{Refuser, Rule, Verdict};
use crate::log::is_chunk;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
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
    pub role: Role,
    pub turn: Option<u64>,
    pub step: Option<u64>,
}

impl Move {
    pub fn of(event: &Event<'_, '_>) -> Self {
        let data = event.data;
        let role = match event.kind {
            "turn/start" => Role::TurnStart,
            "turn/end" => Role::TurnEnd,
            "step/start" => Role::StepStart,
            "step/end" => Role::StepEnd,
            "tool/result" if event.line["surfaceOp"]["op"].exists() => Role::InTurn,
            "assistant/message" | "assistant/attempt" | "system/message" | "developer/message" => Role::InStep,
            "tool/call" | "tool/result" => Role::InStep,
            _ if is_chunk(event.kind) => Role::InStep,
            "request/header" | "request/context" | "tool/ptc-dispatch" | "tool/ptc-dispatch-start" => Role::InTurn,
            "tool/code-dispatch" | "tool/code-dispatch-start" => Role::InTurn,
            "agent/inbox/spliced" if data["target"].is("next-turn") && !data["inserted"].items().is_empty() => {
                Role::Queues
            }
            _ => Role::Free,
        };
        Self { role, turn: data["turn"].count(), step: data["step"].count() }
    }

    pub fn is_bracket(self) -> bool {
        matches!(self.role, Role::TurnStart | Role::TurnEnd | Role::StepStart | Role::StepEnd)
    }

    pub fn names_its_turn(self) -> bool {
        self.is_bracket() || self.role == Role::InStep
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
            Role::TurnStart => {
                // Early releases could queue a prompt and start its turn without ending the last. An upgrade ends it.
                let restarts = format < 4 && !self.in_step && self.just_queued;
                ((!self.in_turn || restarts) && next.turn == Some(self.turn + 1), "a turn starts out of order")
            }
            Role::TurnEnd => (this_turn && !self.in_step, "a turn ends that is not open, or whose step is"),
            Role::StepStart => {
                (this_turn && !self.in_step && next.step == Some(self.step + 1), "a step starts out of order")
            }
            Role::StepEnd | Role::InStep => {
                (this_turn && self.in_step && next.step == Some(self.step), "it names a step that is not open")
            }
            Role::InTurn => (self.in_turn, "it lies outside any turn"),
            Role::Queues | Role::Free => (true, ""),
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
            Role::TurnStart => (turn, 0, true, false),
            Role::TurnEnd => (turn, self.step, false, false),
            Role::StepStart | Role::InStep => (turn, step, true, true),
            Role::StepEnd => (turn, step, true, false),
            _ => (self.turn, self.step, self.in_turn, self.in_step),
        };
        let lacks_step_number = if next.role == Role::StepStart { next.step.is_none() } else { self.lacks_step_number };
        Self { turn, step, in_turn, in_step, just_queued: next.role == Role::Queues, lacks_step_number }
    }
}
