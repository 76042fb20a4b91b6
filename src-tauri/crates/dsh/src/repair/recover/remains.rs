//! A prompt is logged when it is queued and again when it is sent. Before v2 a reply is logged first as chunks.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::Recovery;
use crate::compose::uuid;
use crate::repair::content::{detach_from_chunks, items};
use crate::repair::row::Row;
use crate::validity::stepwise::{Role, is_packed};

fn is_chunk(row: &Row) -> bool {
    row.kind == "assistant/chunk" || is_packed(&row.kind)
}

/// What the chunks at the end of `rows` say. Text that was cut short counts, and half a tool call does not.
pub fn blocks_in_chunks(rows: &[Row]) -> Vec<Value> {
    let count = rows.iter().rev().take_while(|row| is_chunk(row) || row.kind.starts_with("session/title")).count();
    let mut blocks = BTreeMap::<u64, Value>::new();
    for row in rows[rows.len() - count..].iter().filter(|row| is_chunk(row)) {
        let event = row.document().unwrap_or_default();
        let chunk = event["data"].get("chunk").unwrap_or(&event["data"]);
        let (index, kind) = (chunk["index"].as_u64().unwrap_or_default(), chunk["type"].as_str().unwrap_or(&row.kind));
        match kind.trim_end_matches("-delta").trim_end_matches("-chunks") {
            "block-end" => _ = blocks.insert(index, chunk["block"].clone()),
            kind @ ("text" | "reasoning") => {
                let block = blocks.entry(index).or_insert_with(|| json!({"type": kind, "text": ""}));
                if let Some(Value::String(text)) = block.get_mut("text") {
                    text.extend(items(&chunk["texts"]).iter().chain([&chunk["text"]]).filter_map(Value::as_str));
                }
            }
            _ => {}
        }
    }
    blocks.into_values().filter(|block| block.is_object() && block["text"] != "").collect()
}

/// A reply in the step of `beside`, by the model that `earlier` last asked.
pub fn reply(format: u32, earlier: &[Row], beside: &Row, content: Vec<Value>) -> Row {
    let request = earlier.iter().rfind(|row| row.kind == "request/header").and_then(|row| row.document().ok());
    let config = &request.unwrap_or_default()["data"]["header"]["config"];
    let source = json!({"kind": "model", "provider": config["provider"], "model": config["model"]});
    let id = uuid(&format!("reply {:?} {}", beside.seq, beside.time));
    let message = json!({"id": id, "role": "assistant", "content": content, "source": source});
    let data = json!({"turn": beside.step.turn, "step": beside.step.step, "message": message});
    let mut row = Row::added("assistant/message", beside.time, data);
    // A line that was just written parses.
    _ = row.edit(|event| detach_from_chunks(format, event));
    Row { is_recovered: true, is_inherited: beside.is_inherited, ..row }
}

impl Recovery {
    pub fn take_from_remains(&mut self) {
        let prompts = self.rows.iter().filter(|row| row.kind == "user/message");
        let sent: HashSet<_> = prompts.filter_map(|row| row.read(|event| event.data["id"].name().to_owned())).collect();
        for index in (0..self.holes.len()).rev() {
            let (before, after) = self.rows.split_at(self.holes[index].at);
            let mut rows = queued_prompt(before, after, &sent)
                .or_else(|| streamed_reply(self.format, before, after))
                .unwrap_or_default();
            rows.iter_mut().for_each(|row| row.seq = Some(self.stand_in_seq()));
            self.insert_stand_ins(index, rows);
        }
    }
}

/// The prompt that started the turn which the hole cuts, with the brackets that it lacks.
fn queued_prompt(before: &[Row], after: &[Row], sent: &HashSet<String>) -> Option<Vec<Row>> {
    let since = before.iter().rposition(|row| row.step.role == Role::TurnEnd || row.kind == "assistant/message");
    let is_idle = since.is_none_or(|at| before[at].step.role == Role::TurnEnd);
    let recent = &before[since.map_or(0, |at| at + 1)..];
    let splices: Vec<_> =
        recent.iter().filter(|row| row.kind == "agent/inbox/spliced").filter_map(|row| row.document().ok()).collect();
    let has = |role| recent.iter().any(|row| row.step.role == role);
    let was_cancelled = splices.iter().any(|splice| splice["data"].get("outcome").is_some());
    // With nothing after the hole, a prompt that had not started its turn still waits.
    if !is_idle
        || was_cancelled
        || (after.is_empty() && !has(Role::TurnStart))
        || recent.iter().skip(1).any(|row| row.follows_hole)
    {
        return None;
    }
    let prompt = splices
        .iter()
        .filter(|it| it["data"]["target"] == "next-turn")
        .find_map(|it| items(&it["data"]["inserted"]).first())?;
    if sent.contains(prompt["id"].as_str()?) {
        return None;
    }
    let last_turn = before.iter().rev().map(|row| row.step).find(|step| step.is_bracket()).and_then(|step| step.turn);
    let (turn, time) = (last_turn.unwrap_or_default() + u64::from(!has(Role::TurnStart)), before.last()?.time);
    let mut rows = Vec::new();
    rows.extend((!has(Role::TurnStart)).then(|| Row::added("turn/start", time, json!({"turn": turn}))));
    rows.extend((!has(Role::StepStart)).then(|| Row::added("step/start", time, json!({"turn": turn, "step": 1}))));
    rows.push(Row { is_content: true, ..Row::added("user/message", time, prompt.clone()) });
    // The hole ends before its step starts, so the prompt itself was to follow.
    let resumes = after.iter().map(|row| row.step).find(|step| step.names_its_turn());
    let is_early = resumes.is_some_and(|step| {
        step.turn == Some(turn)
            && (step.role == Role::TurnStart || (step.role == Role::StepStart && step.step == Some(1)))
    });
    (!is_early).then_some(rows)
}

fn streamed_reply(format: u32, before: &[Row], after: &[Row]) -> Option<Vec<Row>> {
    let (blocks, last) = (blocks_in_chunks(before), before.iter().rev().take(4).find(|row| is_chunk(row))?);
    let same_step = |row: &&Row| (row.step.turn, row.step.step) == (last.step.turn, last.step.step);
    let mut rest_of_step = after.iter().filter(|row| row.step.names_its_turn()).take_while(same_step);
    if blocks.is_empty() || rest_of_step.any(|row| row.kind == "assistant/message" || is_chunk(row)) {
        return None;
    }
    Some(vec![Row { is_content: true, ..reply(format, before, last, blocks) }])
}
