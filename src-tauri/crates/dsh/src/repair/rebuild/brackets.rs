//! Opens and closes turns, steps and tool calls where their own events are lost or misplaced.
//!
//! What is added says only what DSH itself says after a crash: that work was interrupted, with an unknown outcome.

use serde_json::{Value, json};

use super::{Next, RebuildResult, Rebuilder, unparsed};
use crate::inbox::Awaited;
use crate::interruption::unknown_outcome;
use crate::json;
use crate::naming::uuid;
use crate::repair::row::{Row, set};
use crate::validity::stepwise::{EventRole, Json, is_seed_marker, is_surface};

/// A message that a plugin put after the end of a turn joins that turn. A turn of its own would renumber the later ones.
pub fn end_turns_after_their_messages(rows: &mut [Row]) {
    let mut end: Option<usize> = None;
    for at in 0..rows.len() {
        let row = &rows[at];
        let ends_seed = row.kind == "session/end-seed" && row.read(is_seed_marker) == Some(true);
        if row.step.is_bracket() || row.follows_hole || ends_seed {
            end = (row.step.role == EventRole::TurnEnd).then_some(at);
            continue;
        }
        let Some(from) = end else { continue };
        let needs_a_step = row.step.role == EventRole::InStep && row.call.is_none() && is_surface(&row.kind);
        let is_rewind = row.kind == "assistant/message" && row.replaces();
        let belongs = row.step.turn <= rows[from].step.turn && row.is_inherited == rows[from].is_inherited;
        if needs_a_step && !is_rewind && belongs {
            rows[from..=at].rotate_left(1);
            end = Some(at);
        }
    }
}

impl Rebuilder<'_> {
    /// Makes room for `row` in the order of turns and steps, and gives it their new numbers.
    pub(super) fn align(&mut self, row: &mut Row) -> RebuildResult<Next> {
        let phase = self.checker.phase;
        match row.step.role {
            EventRole::TurnEnd if !phase.in_turn => return Ok(Next::Drop),
            EventRole::StepEnd if !phase.in_step => return Ok(Next::Drop),
            EventRole::InStep if row.call.is_some() && !phase.in_step => return Ok(Next::Drop),
            EventRole::TurnStart => self.close_turn()?,
            EventRole::TurnEnd => self.close_step()?,
            EventRole::StepStart => self.close_step().and_then(|()| self.open_turn())?,
            EventRole::InStep => self.open_step()?,
            EventRole::InTurn => self.open_turn()?,
            EventRole::StepEnd | EventRole::Queues | EventRole::Free => {}
        }
        let (phase, role) = (self.checker.phase, row.step.role);
        let change = |event: &mut Value| {
            if role != EventRole::InTurn {
                set(event, "/data/turn", phase.turn + u64::from(role == EventRole::TurnStart));
            }
            if !matches!(role, EventRole::InTurn | EventRole::TurnStart | EventRole::TurnEnd) {
                set(event, "/data/step", phase.step + u64::from(role == EventRole::StepStart));
            }
        };
        row.edit(change).map(|()| Next::JudgeAgain).map_err(unparsed)
    }

    fn next_bracket(&self) -> Option<EventRole> {
        self.upcoming().find(|row| row.step.is_bracket()).map(|row| row.step.role)
    }

    /// Takes the next bracket if it has this role, and adds one otherwise.
    fn bracket(&mut self, role: EventRole, kind: &str, data: Value) -> RebuildResult {
        let pulled = self.next_bracket() == Some(role) && self.pull(|row| row.step.role == role)?;
        if pulled { Ok(()) } else { self.add(kind, data) }
    }

    fn open_turn(&mut self) -> RebuildResult {
        let phase = self.checker.phase;
        if phase.in_turn {
            Ok(())
        } else {
            self.bracket(EventRole::TurnStart, "turn/start", json!({"turn": phase.turn + 1}))
        }
    }

    pub(super) fn open_step(&mut self) -> RebuildResult {
        self.open_turn()?;
        let phase = self.checker.phase;
        let data = json!({"turn": phase.turn, "step": phase.step + 1});
        if phase.in_step { Ok(()) } else { self.bracket(EventRole::StepStart, "step/start", data) }
    }

    fn close_step(&mut self) -> RebuildResult {
        if !self.checker.phase.in_step {
            return Ok(());
        }
        self.answer_calls()?;
        self.add("step/end", self.in_step(json!({})))
    }

    pub(super) fn close_turn(&mut self) -> RebuildResult {
        self.close_step()?;
        let Some(turn) = self.checker.phase.open_turn() else { return Ok(()) };
        self.add("turn/end", json!({"turn": turn, "reason": {"kind": "interrupted"}}))
    }

    pub(super) fn close_compaction(&mut self) -> RebuildResult {
        if self.pull(|row| row.kind == "compaction/end")? {
            return Ok(());
        }
        let Some(open) = &self.checker.compaction else { return Ok(()) };
        let mut data = json!({"compactionId": open.id, "turn": open.turn});
        json::set_or_remove(&mut data, "sourceCommandId", open.command.as_deref());
        self.add("compaction/end", data)
    }

    fn in_step(&self, mut data: Value) -> Value {
        set(&mut data, "/turn", self.checker.phase.turn);
        set(&mut data, "/step", self.checker.phase.step);
        data
    }

    /// An empty system prompt holds the place, as after an upgrade. DSH fills it at the next request.
    pub(super) fn place_head(&mut self) -> RebuildResult {
        self.open_step()?;
        let source = match self.checker.format {
            format if self.checker.surface.has_head(format) => return Ok(()),
            ..4 => json!({"kind": "plugin", "plugin": "@deepseek-ai/dsh-system-prompt"}),
            _ => json!({"kind": "system-prompt"}),
        };
        let message =
            json!({"id": uuid(&format!("system {}", self.time)), "role": "system", "source": source, "content": []});
        self.add("system/message", self.in_step(json!({"message": message})))
    }

    /// Logs the call that a reply of this step announced under `id`.
    pub(super) fn make_call(&mut self, id: &str) -> RebuildResult {
        self.pull(|row| row.kind == "tool/call" && row.call.as_deref() == Some(id))?;
        if self.checker.calls.made_at(id).is_some() {
            return Ok(());
        }
        let announcement = |reply: &Row| {
            let reply = reply.document().ok()?;
            reply["data"]["message"]["content"].as_array()?.iter().find(|block| block["id"] == id).cloned()
        };
        let this_step = self.rebuilt.rows.iter().rev().take_while(|row| row.step.role != EventRole::StepStart);
        let block = this_step.filter(|row| row.kind == "assistant/message").find_map(announcement).unwrap_or_default();
        self.add(
            "tool/call",
            self.in_step(json!({"callId": id, "name": block["name"], "arguments": block["arguments"]})),
        )
    }

    pub(super) fn answer_calls(&mut self) -> RebuildResult {
        for id in self.checker.calls.unanswered() {
            self.make_call(&id)?;
            if self.pull(|row| row.kind == "tool/result" && row.call.as_ref() == Some(&id))? {
                continue;
            }
            self.add("tool/result", self.in_step(unknown_outcome(self.checker.format, &id, self.checker.next_seq)))?;
        }
        Ok(())
    }

    /// Ends what ended inside the hole before `row`, and starts what started there.
    pub(super) fn bridge_hole(&mut self, row: &Row) -> RebuildResult {
        (self.moved, self.past_hole) = (true, true);
        self.ahead.push_front(Row { follows_hole: true, ..row.clone() });
        let resumes = self.upcoming().map(|row| row.step).find(|step| step.names_its_turn());
        if let Some(resumes) = resumes {
            let stopped = self.written_at.filter(|stopped| stopped.turn == resumes.turn);
            match stopped {
                None => self.close_turn()?,
                Some(stopped) if resumes.step != stopped.step => self.close_step()?,
                Some(_) => {}
            }
            if row.kind == "user/message" && matches!(resumes.role, EventRole::InStep | EventRole::StepEnd) {
                self.open_step()?;
            }
        }
        self.forget_claimed_input()?;
        self.ahead.pop_front();
        Ok(())
    }

    /// Input that was claimed inside a hole must not run again. The next splice shows how much of it was left.
    fn forget_claimed_input(&mut self) -> RebuildResult {
        for (queue, length) in Awaited::ALL.map(Awaited::name).into_iter().zip(self.checker.inbox().lengths()) {
            let left = |row: &Row| {
                let count = |data: &Json<'_>, key| data[key].count().unwrap_or_default();
                row.read(|it| {
                    it.data["target"].is(queue).then(|| count(it.data, "start") + count(it.data, "removedCount"))
                })?
            };
            let left = self.upcoming().filter(|row| row.kind == "agent/inbox/spliced").find_map(left);
            let claimed = (length as u64).saturating_sub(left.unwrap_or_default());
            if claimed > 0 {
                self.unqueue(queue, 0, claimed)?;
            }
        }
        Ok(())
    }

    pub(super) fn unqueue(&mut self, queue: &str, start: usize, count: u64) -> RebuildResult {
        self.add("agent/inbox/spliced", json!({"target": queue, "start": start, "removedCount": count, "inserted": []}))
    }
}
