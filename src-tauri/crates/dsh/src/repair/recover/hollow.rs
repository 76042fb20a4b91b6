//! A message that has lost its content gets it back from where the log repeats it, or from where it was put instead.

use serde_json::{Value, json};

use super::remains::{blocks_in_chunks, blocks_in_stream};
use crate::inbox::{Inbox, SPLICED, Splice};
use crate::repair::content::items;
use crate::repair::fault::{Fault, FaultKind, Faults};
use crate::repair::row::{Row, remove, set};
use crate::validity::stepwise::{Breach, EventTree, Json, Refuser, content_blocks};
use crate::validity::{Rule, Sender};

/// The members of a message, and of an event's data around it, that hold nothing that was said.
const BOOKKEEPING: [&str; 15] = [
    "id",
    "role",
    "source",
    "type",
    "toolCallId",
    "callId",
    "isError",
    "turn",
    "step",
    "stream",
    "usage",
    "error",
    "meta",
    "interrupted",
    "provenance",
];

fn is_hollow(format: u32, event: &EventTree<'_, '_>) -> bool {
    let is_missing = |value: &Json<'_>| matches!(value, Json::Absent | Json::Null | Json::Raw("null"));
    let message = event.message();
    let inner = match message["content"].items() {
        [wrapper] if event.kind == "tool/result" && wrapper["type"].is("tool-result") => &wrapper["content"],
        _ => &message["content"],
    };
    is_missing(inner)
        || matches!(content_blocks(format, event), [block] if block["type"].is("text") && is_missing(&block["text"]))
        || matches!(content_blocks(format, event), [Json::Null])
        || (event.kind == "assistant/message" && event.blocks("text").any(|block| is_missing(&block["text"])))
}

pub fn refill(format: u32, rows: &mut [Row], faults: &mut Faults) {
    for at in 0..rows.len() {
        let (earlier, [row, ..]) = rows.split_at_mut(at) else { continue };
        if let Some(data) = data_from_elsewhere(row, earlier)
            && let Ok(mut event) = row.document()
        {
            event["data"] = data;
            let broken = Rule::ContentShape.broken(Refuser::EVERYONE, format!("{} has no data", row.kind));
            faults.add(Fault::of(format, &Breach { seq: row.seq, ..broken }));
            if let Some(refilled) = row.becoming(&event) {
                *row = Row { is_recovered: true, ..refilled };
            }
            continue;
        }
        let is_hollow = Sender::of(&row.kind).is_some() && row.read(|event| is_hollow(format, event)) == Some(true);
        let Some(mut event) = is_hollow.then(|| row.document().ok()).flatten() else { continue };
        if event["data"].get("content").is_some_and(|content| !content.is_null()) && row.kind != "user/message" {
            continue;
        }
        let holder = match &*row.kind {
            "user/message" => "/data",
            _ if !event["data"]["message"].is_object() => "/data",
            "tool/result" if event["data"]["message"]["content"][0]["type"] == "tool-result" => {
                "/data/message/content/0"
            }
            _ => "/data/message",
        };
        let Some(content) = elsewhere_in(&mut event, holder).or_else(|| repeated(&event, earlier)) else { continue };
        set(&mut event, &format!("{holder}/content"), content);
        let broken = Rule::ContentShape.broken(Refuser::EVERYONE, "a message has no content of its own");
        faults.add(Fault { kind: FaultKind::WrongShape, ..Fault::of(format, &Breach { seq: row.seq, ..broken }) });
        if let Some(refilled) = row.becoming(&event) {
            *row = Row { is_recovered: true, ..refilled };
        }
    }
}

/// Whether nothing is left of what it said or did.
pub fn has_no_data(row: &Row) -> bool {
    row.read(|event| matches!(event.data, Json::Absent | Json::Null)) == Some(true)
}

/// For a prompt or a call that has lost all of it: the prompt that left the queue, or the call that the reply announced.
fn data_from_elsewhere(row: &Row, earlier: &[Row]) -> Option<Value> {
    if !matches!(&*row.kind, "user/message" | "tool/call") || row.replaces() || !has_no_data(row) {
        return None;
    }
    if row.kind == "tool/call" {
        let at = earlier.iter().rposition(|row| row.kind == "assistant/message")?;
        let reply = earlier[at].document().ok()?["data"].take();
        let made = earlier[at..].iter().filter(|row| row.kind == "tool/call").count();
        let call = items(&reply["message"]["content"]).iter().filter(|block| block["type"] == "tool-call").nth(made)?;
        let (turn, step) = (&reply["turn"], &reply["step"]);
        return Some(
            json!({"turn": turn, "step": step, "callId": call["id"], "name": call["name"], "arguments": call["arguments"]}),
        );
    }
    let (mut inbox, mut claimed) = (Inbox::default(), Vec::new());
    for row in earlier {
        match &*row.kind {
            SPLICED => {
                let data = row.document().ok()?["data"].take();
                let is_claim = data.get("outcome").is_none();
                claimed.extend(inbox.apply(Splice::salvaged(data)?).into_iter().filter(|_| is_claim));
            }
            "user/message" => claimed.retain(|it: &Value| it["id"].as_str().is_none_or(|id| !row.line.contains(id))),
            "turn/end" => claimed.clear(),
            _ => {}
        }
    }
    claimed.into_iter().next()
}

/// Takes what lies under another key, such as `text` or `output`.
fn elsewhere_in(event: &mut Value, holder: &str) -> Option<Value> {
    let says_something = |(key, value): &(&String, &Value)| {
        *key != "content" && !BOOKKEEPING.contains(&key.as_str()) && (value.is_string() || value.is_array())
    };
    let (key, value) =
        event.pointer(holder)?.as_object()?.iter().find(says_something).map(|(key, it)| (key.clone(), it.clone()))?;
    remove(event, &format!("{holder}/{}", key.replace('~', "~0").replace('/', "~1")));
    Some(value)
}

/// A reply's chunks, a summary's own event, or a prompt's place in the queue.
fn repeated(event: &Value, earlier: &[Row]) -> Option<Value> {
    let data = &event["data"];
    let content = match event["type"].as_str()? {
        "assistant/message" => [blocks_in_stream(event), blocks_in_chunks(earlier)].concat(),
        "user/message" if data["source"].get("compactionId").is_some() => {
            let summary = earlier.last().filter(|row| row.kind == "compaction/summary")?.document().ok()?;
            items(&summary["data"]["summary"]).to_vec()
        }
        "user/message" => {
            let id = data["id"].as_str()?;
            let splice = earlier
                .iter()
                .rfind(|row| row.kind == "agent/inbox/spliced" && row.line.contains(id))?
                .document()
                .ok()?;
            items(&items(&splice["data"]["inserted"]).iter().find(|prompt| prompt["id"] == id)?["content"]).to_vec()
        }
        _ => Vec::new(),
    };
    (!content.is_empty()).then(|| content.into())
}
