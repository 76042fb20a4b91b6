//! Rules within one event that tie two of its members together.

use super::breach::{Refuser, Rule, Verdict};
use super::event::EventTree;
use super::tree::Json;
use crate::log::is_packed;

pub fn judge(format: u32, event: &EventTree<'_, '_>) -> Verdict {
    match event.kind {
        "tool/result" => tool_result(format, event),
        "request/header" => {
            let header = &event.data["header"];
            match header["adapterDefaults"].members().iter().find(|(key, _)| !header["config"][key].exists()) {
                Some((key, _)) => Err(Rule::Shape
                    .broken(Refuser::EVERYONE, format!("the request has a default for {key} and no value"))
                    .removing(format!("/data/header/adapterDefaults/{key}"))),
                None => Ok(()),
            }
        }
        // DSH adds these up as it opens the log.
        "assistant/chunk" if event.data["chunk"]["type"].is("usage") => {
            let usage = &event.data["chunk"]["usage"];
            let required = ["inputTokens", "outputTokens"].into_iter();
            let is_stated = |key: &&str| !matches!(usage[key], Json::Absent | Json::Null);
            let stated = ["cacheReadTokens", "cacheWriteTokens"].into_iter().filter(is_stated);
            match required.chain(stated).find(|key| usage[key].count().is_none()) {
                Some(key) => Err(Rule::Shape
                    .broken(Refuser::EVERYONE, format!("a chunk has no count for {key}"))
                    .setting(&format!("/data/chunk/usage/{key}"), 0)),
                None => Ok(()),
            }
        }
        kind if is_packed(kind) && !is_whole_run(event.data) => {
            Err(Rule::Shape.broken(Refuser::EVERYONE, "a packed row has not one time for each chunk"))
        }
        _ => Ok(()),
    }
}

/// Whether a run of chunks has one gap in time between each two of them.
pub fn is_whole_run(run: &Json<'_>) -> bool {
    let length = |key| run[key].unfolded().items().len();
    length("texts") + length("args") == length("dt") + 1
}

/// Where a tool result says which call it answers, and whether that failed.
pub fn outcome<'t, 'a>(format: u32, message: &'t Json<'a>) -> &'t Json<'a> {
    match message["content"].items() {
        _ if format >= 4 => message,
        [wrapper] => wrapper,
        _ => &Json::Absent,
    }
}

fn tool_result(format: u32, event: &EventTree<'_, '_>) -> Verdict {
    let (outcome, call) = (outcome(format, event.message()), &event.message()["source"]["callId"]);
    let pointer = if format >= 4 { "/data/message" } else { "/data/message/content/0" };
    if outcome["toolCallId"] != *call {
        let broken = Rule::Shape.broken(Refuser::EVERYONE, "a tool result does not name one call");
        return Err(broken.setting(&format!("{pointer}/toolCallId"), call.name()));
    }
    if event.data["error"].exists() && !outcome["isError"].is_true() {
        let broken = Rule::Shape.broken(Refuser::From(3), "a tool result has an error and is not marked as one");
        return Err(broken.setting(&format!("{pointer}/isError"), true));
    }
    Ok(())
}
