//! A prompt is logged when it is queued and again when it is sent, and a summary twice. A reply is logged as chunks too.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::Retrieval;
use crate::inbox::{Awaited, Inbox, Splice};
use crate::log::is_chunk;
use crate::naming::uuid;
use crate::repair::content::{detach_from_chunks, items, note};
use crate::repair::row::Row;
use crate::validity::stepwise::{EventRole, range_keys};

/// A prompt is among this many events from the start of its turn.
const OPENING: u64 = 6;

/// What the chunks at the end of `rows` say. Text that was cut short counts, and half a tool call does not.
pub fn blocks_in_chunks(rows: &[Row]) -> Vec<Value> {
    let count =
        rows.iter().rev().take_while(|row| is_chunk(&row.kind) || row.kind.starts_with("session/title")).count();
    let events =
        rows[rows.len() - count..].iter().filter(|row| is_chunk(&row.kind)).filter_map(|row| row.document().ok());
    assemble(events.map(|mut event| match event["data"].get_mut("chunk") {
        Some(chunk) => chunk.take(),
        None => json!({"type": event["type"], "index": event["data"]["index"], "texts": event["data"]["texts"]}),
    }))
}

/// The same from v2 on, where a reply holds its chunks.
pub fn blocks_in_stream(reply: &Value) -> Vec<Value> {
    assemble(items(&reply["data"]["stream"]).iter().map(|record| record.get("chunk").unwrap_or(record).clone()))
}

fn assemble(chunks: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut blocks = BTreeMap::<u64, Value>::new();
    for chunk in chunks {
        let (index, kind) = (chunk["index"].as_u64().unwrap_or_default(), chunk["type"].as_str().unwrap_or_default());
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

impl Retrieval {
    pub fn take_from_remains(&mut self) {
        for (index, prompt) in self.next_prompts().into_iter().enumerate().rev() {
            let (before, after) = self.rows.split_at(self.holes[index].at);
            let mut rows = streamed_reply(self.format, before, after).unwrap_or_default();
            let mut seqs = self.holes[index].seqs.clone();
            // Between turns or at the start of one, the hole begins with the prompt. Otherwise it can be anywhere.
            let last =
                before.iter().rfind(|row| row.step.role == EventRole::TurnEnd || row.kind == "assistant/message");
            if rows.is_empty() && last.is_none_or(|row| row.step.role == EventRole::TurnEnd) {
                seqs.end = seqs.end.min(seqs.start + OPENING);
            }
            rows.extend(checkpoint(self.format, before, after));
            rows.extend(prompt.and_then(|prompt| started_turn(before, after, prompt)).unwrap_or_default());
            rows.iter_mut().for_each(|row| row.seq = Some(self.stand_in_seq()));
            self.insert_stand_ins(index, rows, seqs, |_| None);
        }
    }

    /// For each hole, the prompt that was next in line there and is sent nowhere in the log.
    fn next_prompts(&self) -> Vec<Option<Value>> {
        let prompts = self.rows.iter().filter(|row| row.kind == "user/message");
        let mut sent: HashSet<_> =
            prompts.filter_map(|row| row.read(|event| event.data["id"].name().to_owned())).collect();
        let (mut inbox, mut claimed, mut start) = (Inbox::default(), Vec::new(), 0);
        let mut next = Vec::new();
        for hole in &self.holes {
            for row in &self.rows[start..hole.at] {
                if row.kind == "agent/inbox/spliced" {
                    let data = row.document().unwrap_or_default()["data"].take();
                    let is_claim = data["target"] == "next-turn" && data.get("outcome").is_none();
                    let taken = Splice::salvaged(data).map(|splice| inbox.apply(splice));
                    claimed.extend(taken.into_iter().flatten().filter(|_| is_claim));
                } else if row.step.role == EventRole::TurnEnd {
                    claimed.clear();
                }
            }
            // Past the hole it is not known what still waits.
            let mut in_line = claimed.drain(..).chain(inbox.take(Awaited::NextTurn));
            next.push(in_line.find(|prompt| prompt["id"].as_str().is_some_and(|id| sent.insert(id.to_owned()))));
            start = hole.at;
        }
        next
    }
}

/// `prompt` with the brackets that it lacks, if the hole has taken the start of its turn.
fn started_turn(before: &[Row], after: &[Row], prompt: Value) -> Option<Vec<Row>> {
    let since = before
        .iter()
        .rposition(|row| row.step.role == EventRole::TurnEnd || row.kind == "assistant/message" || is_chunk(&row.kind));
    let has = |role| before[since.map_or(0, |at| at + 1)..].iter().any(|row| row.step.role == role);
    let has_started = has(EventRole::TurnStart);
    let last_turn = before.iter().rev().map(|row| row.step).find(|step| step.is_bracket()).and_then(|step| step.turn);
    let (turn, time) = (last_turn.unwrap_or_default() + u64::from(!has_started), before.last()?.time);
    let is_under_way = match after.iter().map(|row| row.step).find(|step| step.names_its_turn()) {
        None => has_started,
        Some(step) if step.turn == Some(turn) => {
            step.role != EventRole::TurnStart && (step.role, step.step) != (EventRole::StepStart, Some(1))
        }
        Some(step) => step.turn > Some(turn),
    };
    let mut rows = Vec::new();
    rows.extend((!has_started).then(|| Row::added("turn/start", time, json!({"turn": turn}))));
    rows.extend(
        (!has_started || !has(EventRole::StepStart))
            .then(|| Row::added("step/start", time, json!({"turn": turn, "step": 1}))),
    );
    rows.push(Row { is_content: true, ..Row::added("user/message", time, prompt) });
    is_under_way.then_some(rows)
}

/// The message that puts a summary in the place of what it sums up, if the hole starts with that.
fn checkpoint(format: u32, before: &[Row], after: &[Row]) -> Option<Row> {
    let summary = before.last().filter(|row| row.kind == "compaction/summary")?;
    let data = summary.document().ok()?["data"].take();
    let id = data["compactionId"]
        .as_str()
        .filter(|id| !after.iter().take(4).any(|row| row.replaces() && row.line.contains(id)))?;
    let mut message = note(format, &uuid(&format!("checkpoint {id}")), items(&data["summary"]).to_vec());
    message["source"] =
        if format < 4 { json!({"kind": "plugin", "plugin": "compact"}) } else { json!({"kind": "compact-checkpoint"}) };
    for key in ["compactionId", "sourceCommandId"].into_iter().filter(|key| data.get(key).is_some()) {
        message["source"][key] = data[key].clone();
    }
    let (mut row, [start, end]) = (Row::added("user/message", summary.time, message), range_keys(format));
    let replace = |event: &mut Value| {
        event["surfaceOp"] =
            json!({"op": "replace", start: data["shadowedRange"]["start"], end: data["shadowedRange"]["end"]});
        event["sourceEventSeqs"] = data["shadowedSeqs"].clone();
    };
    row.edit(replace).ok().map(|()| row)
}

fn streamed_reply(format: u32, before: &[Row], after: &[Row]) -> Option<Vec<Row>> {
    let (blocks, last) = (blocks_in_chunks(before), before.iter().rev().take(4).find(|row| is_chunk(&row.kind))?);
    let same_step = |row: &&Row| (row.step.turn, row.step.step) == (last.step.turn, last.step.step);
    let mut rest_of_step = after.iter().filter(|row| row.step.names_its_turn()).take_while(same_step);
    if blocks.is_empty() || rest_of_step.any(|row| row.kind == "assistant/message" || is_chunk(&row.kind)) {
        return None;
    }
    Some(vec![Row { is_content: true, ..reply(format, before, last, blocks) }])
}
