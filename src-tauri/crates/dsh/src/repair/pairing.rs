//! Brings each tool call together with its announcement and its result, and gives the three one id and one name.
//!
//! Whichever of them still has the id or the name supplies it. The reply decides the rest, since that is what is sent.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::content::{NO_NAME, arguments_as_text, detach_from_chunks};
use super::recover::{blocks_in_chunks, blocks_in_stream, reply};
use super::row::{Row, set};
use crate::naming::uuid;
use crate::validity::Rule;
use crate::validity::stepwise::{Breach, Refuser};

/// A reply's block, and the positions of its call and its result among the rows that follow the reply.
struct PairedCall {
    block: Value,
    made: Option<usize>,
    answered: Option<usize>,
}

struct Pairing<'a> {
    format: u32,
    /// The seqs of the messages that the model is still sent.
    sent: &'a BTreeSet<u64>,
    taken: HashSet<String>,
    breaches: Vec<Breach>,
}

/// Returns what it has cured.
pub fn restore(format: u32, rows: &mut Vec<Row>, sent: &BTreeSet<u64>) -> serde_json::Result<Vec<Breach>> {
    let mut pairing = Pairing { format, sent, taken: HashSet::new(), breaches: Vec::new() };
    pairing.supply_replies(rows);
    let starts: Vec<_> = (0..rows.len()).filter(|&index| is_reply(&rows[index])).collect();
    for (order, &start) in starts.iter().enumerate() {
        let end = starts.get(order + 1).copied().unwrap_or(rows.len());
        let next = rows.get(end).map(announced).unwrap_or_default();
        let (earlier, step) = rows[..end].split_at_mut(start);
        let [reply, rest @ ..] = step else { continue };
        pairing.pair(earlier, reply, rest, &next)?;
    }
    Ok(pairing.breaches)
}

fn is_reply(row: &Row) -> bool {
    row.kind == "assistant/message" && !row.replaces()
}

fn announced(reply: &Row) -> Vec<String> {
    let ids = reply.read(|event| event.blocks("tool-call").map(|block| block["id"].name().to_owned()).collect());
    ids.unwrap_or_default()
}

fn place(row: &Row) -> [Option<u64>; 2] {
    [row.step.turn, row.step.step]
}

fn name(value: &Value) -> Option<String> {
    value.as_str().filter(|name| !name.is_empty()).map(str::to_owned)
}

fn id_of(row: &Row) -> Option<&str> {
    row.call.as_deref().filter(|id| !id.is_empty())
}

impl Pairing<'_> {
    fn note(&mut self, reply: &Row, rule: Rule, refuser: Refuser, message: &str) {
        if !reply.is_recovered {
            self.breaches.push(Breach { seq: reply.seq, ..rule.broken(refuser, message) });
        }
    }

    /// A call holds all that its announcement did. This adds a reply where a step has calls and none.
    fn supply_replies(&mut self, rows: &mut Vec<Row>) {
        let replies: Vec<_> = (0..rows.len()).filter(|&index| is_reply(&rows[index])).collect();
        let (mut supplied, mut last_place) = (Vec::new(), None);
        for (index, call) in rows.iter().enumerate().filter(|(_, row)| row.kind == "tool/call") {
            let next = replies.partition_point(|&reply| reply < index);
            let mut neighbours = replies[next.saturating_sub(1)..].iter().take(2).map(|&reply| &rows[reply]);
            let has_reply = neighbours.any(|reply| {
                place(reply) == place(call) || id_of(call).is_some_and(|id| announced(reply).iter().any(|it| it == id))
            });
            if !has_reply && last_place.replace(place(call)) != Some(place(call)) {
                supplied.push((index, reply(self.format, &rows[..index], call, Vec::new())));
            }
        }
        if supplied.is_empty() {
            return;
        }
        let mut supplied = supplied.into_iter().peekable();
        for (index, mut row) in std::mem::take(rows).into_iter().enumerate() {
            if let Some((_, mut reply)) = supplied.next_if(|(at, _)| *at == index) {
                if !row.follows_hole {
                    self.note(&row, Rule::ToolCall, Refuser::From(4), "no reply announced this tool call");
                }
                reply.follows_hole = std::mem::take(&mut row.follows_hole);
                rows.push(reply);
            }
            rows.push(row);
        }
    }

    /// `next` has the ids that the next reply announces: a call that came too early is not this reply's.
    fn pair(&mut self, earlier: &[Row], reply: &mut Row, rest: &mut [Row], next: &[String]) -> serde_json::Result<()> {
        let ids = announced(reply);
        if ids.is_empty() && rest.iter().all(|row| row.kind != "tool/call") {
            return Ok(());
        }
        let mut event = reply.document()?;
        let Some(content) = event.pointer("/data/message/content").and_then(Value::as_array) else { return Ok(()) };
        let blocks = content.iter().filter(|block| block["type"] == "tool-call");
        let mut calls: Vec<_> =
            blocks.map(|block| PairedCall { block: block.clone(), made: None, answered: None }).collect();
        let is_ours = |row: &Row| match id_of(row) {
            Some(id) if ids.iter().any(|it| it == id) => true,
            Some(id) if next.iter().any(|it| it == id) => false,
            _ => place(row) == place(reply),
        };
        let ours = |kind: &str| -> Vec<_> {
            (0..rest.len()).filter(|&at| rest[at].kind == kind && !rest[at].replaces() && is_ours(&rest[at])).collect()
        };
        let (made, results) = (ours("tool/call"), ours("tool/result"));
        if match_calls(&mut calls, rest, &made) {
            self.note(reply, Rule::ToolCall, Refuser::From(4), "no reply announced this tool call");
        }
        match_results(&mut calls, rest, &results);

        let recorded = recorded_calls(earlier, &event);
        for (order, call) in calls.iter_mut().enumerate() {
            self.identify(reply, rest, call, recorded.get(order).unwrap_or(&Value::Null), order)?;
        }
        let mut blocks = calls.into_iter().map(|call| call.block);
        let mut new = content.clone();
        for block in new.iter_mut().filter(|block| block["type"] == "tool-call") {
            *block = blocks.next().unwrap_or_default();
        }
        new.extend(blocks);
        if new != *content {
            // With what was lost put back, it may equal its chunks again.
            let is_as_recorded = new.iter().filter(|block| block["type"] == "tool-call").eq(&recorded);
            set(&mut event, "/data/message/content", new);
            if !is_as_recorded {
                detach_from_chunks(self.format, &mut event);
            }
            reply.edit(|old| *old = event)?;
        }
        Ok(())
    }

    /// `recorded` is the block as the reply's chunks have it.
    fn identify(
        &mut self,
        reply: &Row,
        rest: &mut [Row],
        call: &mut PairedCall,
        recorded: &Value,
        order: usize,
    ) -> serde_json::Result<()> {
        let made = call.made.map(|at| rest[at].document()).transpose()?.unwrap_or_default();
        let [at_call, at_result] =
            [call.made, call.answered].map(|at| at.map(|at| id_of(&rest[at]).map(str::to_owned)));
        let in_reply = name(&call.block["id"]);
        let stated: Vec<_> =
            [Some(in_reply.clone()), at_call.clone(), at_result.clone()].into_iter().flatten().collect();
        let agreed = at_call.clone().flatten().filter(|_| at_call == at_result);
        let survivors = [agreed, in_reply, at_call.flatten(), at_result.flatten(), name(&recorded["id"])];
        let id = survivors
            .into_iter()
            .flatten()
            .find(|id| !self.taken.contains(id))
            .unwrap_or_else(|| format!("call_{}", &uuid(&format!("{:?} {} {order}", reply.seq, reply.time))[24..]));
        self.taken.insert(id.clone());
        if stated.contains(&None) {
            self.note(reply, Rule::CallId, Refuser::From(4), "a tool call has no id");
        } else if !stated.contains(&Some(id.clone())) {
            self.note(reply, Rule::DistinctCallIds, Refuser::Until(4), "two tool calls share an id");
        } else if stated.iter().any(|it| it.as_ref() != Some(&id)) {
            self.note(reply, Rule::ToolCall, Refuser::From(4), "a tool call and its result have different ids");
        }
        call.block["id"] = id.clone().into();

        // The upgrade from before v3 refuses a nameless call even where it is no longer sent.
        let is_sent = reply.seq.is_some_and(|seq| self.sent.contains(&seq));
        if name(&call.block["name"]).is_none()
            && (is_sent || self.format < 3 || reply.is_recovered || !call.block["name"].is_string())
        {
            let refuser = if is_sent { Refuser::InUse(0) } else { Refuser::MIGRATION };
            self.note(reply, Rule::CallName, refuser, "a tool call has no name");
            call.block["name"] =
                name(&made["data"]["name"]).or(name(&recorded["name"])).unwrap_or(NO_NAME.to_owned()).into();
        }
        if !call.block["arguments"].is_string() {
            let kept = [&made["data"]["arguments"], &recorded["arguments"]].into_iter().find(|it| it.is_string());
            let refuser = if self.format < 4 && !is_sent { Refuser::MIGRATION } else { Refuser::EVERYONE };
            self.note(reply, Rule::ContentShape, refuser, "the arguments of a tool call are not a string");
            call.block["arguments"] = arguments_as_text(kept.unwrap_or(&call.block["arguments"])).into();
        }

        if let Some(at) = call.made {
            let (data, old_id) = (&made["data"], rest[at].call.clone());
            let differs = ["name", "arguments"].iter().any(|&key| data[key] != call.block[key]);
            if differs && self.breaches.last().is_none_or(|breach| breach.seq != reply.seq) {
                self.note(reply, Rule::ToolCall, Refuser::From(4), "a tool call differs from its announcement");
            }
            if differs {
                let agree = |event: &mut Value| {
                    ["name", "arguments"].map(|key| set(event, &format!("/data/{key}"), call.block[key].clone()))
                };
                rest[at].edit(agree)?;
            }
            rename(&mut rest[at], &["/data/callId"], &id)?;
            if let Some(old_id) = old_id.filter(|old| *old != id) {
                rename_mentions(&mut rest[at + 1..call.answered.unwrap_or(at).max(at + 1)], &old_id, &id)?;
            }
        }
        let inner = if self.format >= 4 { "/data/message/toolCallId" } else { "/data/message/content/0/toolCallId" };
        call.answered.map_or(Ok(()), |at| rename(&mut rest[at], &["/data/message/source/callId", inner], &id))
    }
}

/// By id, then in order. A call that is left over is announced too, and then this returns true.
fn match_calls(calls: &mut Vec<PairedCall>, rest: &[Row], made: &[usize]) -> bool {
    let (mut left, announced) = (Vec::new(), calls.len());
    for &at in made {
        let has_id = |call: &PairedCall| id_of(&rest[at]).is_some_and(|id| call.block["id"] == id);
        match calls.iter().position(|call| call.made.is_none() && has_id(call)) {
            Some(index) => calls[index].made = Some(at),
            // It was written twice.
            None if calls.iter().any(has_id) && calls.len() < made.len() => {}
            None => left.push(at),
        }
    }
    for at in left {
        match calls.iter_mut().find(|call| call.made.is_none()) {
            Some(call) => call.made = Some(at),
            None => {
                let data = rest[at].document().unwrap_or_default()["data"].take();
                let arguments = arguments_as_text(&data["arguments"]);
                let block =
                    json!({"type": "tool-call", "id": data["callId"], "name": data["name"], "arguments": arguments});
                calls.push(PairedCall { block, made: Some(at), answered: None });
            }
        }
    }
    calls.len() > announced
}

/// Calls can run side by side and end in any order. A result goes by an id that only one call has, then by the call that
/// it cites, then in order.
fn match_results(calls: &mut [PairedCall], rest: &[Row], results: &[usize]) {
    let mut left = Vec::new();
    for &at in results {
        let cited = rest[at].read(|event| Some(event.sources()?.first()?.0)).flatten();
        let has_id = |call: &PairedCall| {
            id_of(&rest[at])
                .is_some_and(|id| call.block["id"] == id || call.made.is_some_and(|it| id_of(&rest[it]) == Some(id)))
        };
        let by_id: Vec<_> = (0..calls.len()).filter(|&index| has_id(&calls[index])).collect();
        let by_citation =
            calls.iter().position(|call| cited.is_some() && call.made.is_some_and(|it| rest[it].seq == cited));
        let mut candidates =
            by_id.first().copied().filter(|_| by_id.len() == 1).into_iter().chain(by_citation).chain(by_id.clone());
        match candidates.find(|&index| calls[index].answered.is_none()) {
            Some(index) => calls[index].answered = Some(at),
            None if by_id.is_empty() => left.push(at),
            None => {}
        }
    }
    for (call, at) in calls.iter_mut().filter(|call| call.answered.is_none()).zip(left) {
        call.answered = Some(at);
    }
}

/// The calls as they arrived: in the reply's stream, or before v2 in the rows before it.
fn recorded_calls(earlier: &[Row], reply: &Value) -> Vec<Value> {
    let mut blocks = blocks_in_chunks(earlier);
    blocks.extend(blocks_in_stream(reply));
    blocks.retain(|block| block["type"] == "tool-call");
    blocks
}

fn rename(row: &mut Row, pointers: &[&str], id: &str) -> serde_json::Result<()> {
    if row.call.as_deref() == Some(id) {
        return Ok(());
    }
    row.call = Some(id.to_owned());
    row.edit(|event| pointers.iter().for_each(|pointer| set(event, pointer, id)))
}

/// Approvals and calls from code name the call that they belong to.
fn rename_mentions(rows: &mut [Row], old: &str, new: &str) -> serde_json::Result<()> {
    for row in rows.iter_mut().filter(|row| row.kind == "approval/asked" || row.kind.contains("-dispatch")) {
        row.edit(|event| {
            for pointer in ["/data/callId", "/data/rootCallId", "/data/parentCallId"] {
                if event.pointer(pointer).is_some_and(|id| id == old) {
                    set(event, pointer, new);
                }
            }
        })?;
    }
    Ok(())
}
