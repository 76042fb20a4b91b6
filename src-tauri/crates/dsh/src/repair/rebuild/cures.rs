//! What is done to a row for each rule that it can break.

use serde_json::{Value, json};

use super::{Next, RebuildResult, Rebuilder, unparsed};
use crate::repair::content::{as_text, detach_from_chunks, text_block};
use crate::repair::row::{Row, remove, set};
use crate::validity::Rule;
use crate::validity::stepwise::{Breach, Correction, EventRole};

impl Rebuilder<'_> {
    pub(super) fn cure(&mut self, row: &mut Row, breach: &Breach) -> RebuildResult<Next> {
        let (format, again) = (self.checker.format, |()| Next::JudgeAgain);
        let kind = row.kind.clone();
        let mut change = |change: &dyn Fn(&mut Value)| row.edit(change).map(again).map_err(unparsed);
        match (breach.rule, kind.as_str(), &breach.edit) {
            (Rule::Stream, "assistant/message" | "assistant/attempt", _) => {
                change(&|event| detach_from_chunks(format, event))
            }
            (_, _, Some(Correction::Set(pointer, _))) if pointer == "/time" => {
                change(&|event| set(event, pointer, self.time))
            }
            (_, "request/header", Some(Correction::Set(pointer, _))) if let Some(name) = self.lost_name(pointer) => {
                change(&|event| set(event, pointer, name.as_str()))
            }
            (_, _, Some(Correction::Remove(block))) if block.rsplit('/').nth(1) == Some("content") => {
                change(&|event| set(event, block, text_block(as_text(event.pointer(block).unwrap_or(&Value::Null)))))
            }
            (_, _, Some(edit)) => change(&|event| apply(edit, format, event)),
            (Rule::Page, "turn/end", None) => {
                let reason = json!({"kind": if self.ends_with_an_answer() { "completed" } else { "interrupted" }});
                change(&|event| set(event, "/data/reason", reason.clone()))
            }
            (Rule::Reference, "session/title", _) => change(&|event| {
                set(event, "/data/messageSeqs", json!([]));
                set(event, "/data/source", json!({"kind": "user"}));
            }),
            (Rule::Reference, "llm/retry" | "llm/retry-started", _) => change(&|event| {
                set(event, "/data/turn", self.checker.phase.turn);
                set(event, "/data/step", self.checker.phase.step);
            }),
            (Rule::Lifecycle, ..) => self.align(row),
            (Rule::SystemHead, "user/message", _) => Ok(Next::Wait),
            (Rule::SystemHead, ..) => self.place_head().and_then(|()| self.place_waiting()).map(again),
            (Rule::ToolCall, "step/end", _) => self.answer_calls().map(again),
            (Rule::ToolCall, ..) => self.complete_call(row).map(again),
            (Rule::Compaction, "turn/start" | "turn/end" | "compaction/start", _) => self.close_compaction().map(again),
            (Rule::Surface, ..) => self.fit_to_surface(row),
            (Rule::Inbox, ..) => match row.read(|event| self.checker.inbox().place_of(&event.data["id"])).flatten() {
                Some((queue, position)) => self.unqueue(queue, position, 1).map(again),
                None => Ok(Next::Drop),
            },
            _ => Ok(Next::Drop),
        }
    }

    /// The provider or the model that a request's header has lost: as its reply names it, or else the header before.
    fn lost_name(&self, pointer: &str) -> Option<String> {
        let key = pointer.strip_prefix("/data/header/config/")?;
        let is_header = |row: &&Row| row.kind == "request/header";
        let reply = self.ahead.iter().take_while(|row| !is_header(row)).find(|row| row.kind == "assistant/message");
        let of_reply = reply.and_then(|row| row.read(|event| event.message()["source"][key].name().to_owned()));
        let earlier = self.rebuilt.rows.iter().rfind(is_header);
        let of_earlier =
            earlier.and_then(|row| row.read(|event| event.data["header"]["config"][key].name().to_owned()));
        of_reply.into_iter().chain(of_earlier).find(|name| !name.is_empty())
    }

    /// Whether the last message is a reply that calls no tool.
    fn ends_with_an_answer(&self) -> bool {
        let last = self.rebuilt.rows.iter().rfind(|row| row.is_content && row.kind != "agent/inbox/spliced");
        let answers = |reply: &Row| {
            reply.read(|event| event.blocks("tool-call").next().is_none() && !event.data["interrupted"].is_true())
        };
        last.is_some_and(|row| row.kind == "assistant/message" && answers(row) == Some(true))
    }

    /// Supplies what must come before a call or a result. A result proves that its call was made.
    fn complete_call(&mut self, row: &Row) -> RebuildResult {
        let id = row.call.as_deref().unwrap_or_default();
        if !self.checker.calls.is_open(id) {
            let announces = |reply: &Row| reply.read(|event| event.blocks("tool-call").any(|it| it["id"].is(id)));
            self.pull(|later| later.step.role == EventRole::InStep && announces(later) == Some(true))?;
        }
        if row.kind == "tool/result" && self.checker.calls.is_open(id) { self.make_call(id) } else { Ok(()) }
    }
}

pub fn apply(edit: &Correction, format: u32, line: &mut Value) {
    match edit {
        Correction::Remove(pointer) => remove(line, pointer),
        Correction::Set(pointer, value) => match value.as_str() {
            Some(text) => set(line, pointer, text.replace("{seq}", &line["seq"].to_string())),
            None => set(line, pointer, Value::clone(value)),
        },
        Correction::Reclassify(pointer) => {
            let source = line.pointer(pointer).cloned().unwrap_or_default();
            set(line, pointer, reclassified(format, source));
        }
    }
}

/// Before v4 a producer that DSH does not know is a `plugin`. From v4 on its name is the kind.
fn reclassified(format: u32, mut source: Value) -> Value {
    let name = |key: &str| source[key].as_str().filter(|name| !name.is_empty() && *name != "plugin");
    let producer = name("plugin").or(name("kind")).unwrap_or("unknown").to_owned();
    if format < 4 {
        // DSH reserves this name for the summary of a compaction, which has an id.
        return json!({"kind": "plugin", "plugin": if producer == "compact" { "unknown" } else { &producer }});
    }
    if !source.is_object() {
        source = json!({});
    }
    remove(&mut source, "/plugin");
    source["kind"] = match producer.as_str() {
        "compact" => "compact-checkpoint".to_owned(),
        "@deepseek-ai/dsh-system-prompt" => "runtime-context".to_owned(),
        _ => format!("plugin:{producer}"),
    }
    .into();
    source
}
