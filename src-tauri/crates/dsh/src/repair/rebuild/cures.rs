//! What is done to a row for each rule that it can break.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Next, Outcome, Rebuilder, unparsed};
use crate::json;
use crate::repair::row::{Row, remove, set};
use crate::validity::Rule;
use crate::validity::stepwise::{Edit, Finding, NodeKind, Role, range_keys};

impl Rebuilder {
    pub(super) fn cure(&mut self, row: &mut Row, finding: &Finding) -> Outcome<Next> {
        let (format, again) = (self.checker.format, |()| Next::JudgeAgain);
        let kind = row.kind.clone();
        let mut change = |change: &dyn Fn(&mut Value)| row.edit(change).map(again).map_err(unparsed);
        match (finding.rule, kind.as_str(), &finding.edit) {
            (Rule::Stream, "assistant/message" | "assistant/attempt", _) => change(&|event| {
                set(event, if format < 2 { "/sourceEventSeqs" } else { "/data/stream" }, json!([]));
                remove(event, "/data/message/source/replayState");
            }),
            (_, _, Some(Edit::Set(pointer, _))) if pointer == "/time" => {
                change(&|event| set(event, pointer, self.time))
            }
            (_, _, Some(edit)) => {
                let drops_block = matches!(edit, Edit::Remove(at) if at.rsplit('/').nth(1) == Some("content"));
                self.rebuilt.loss.messages += u32::from(drops_block && kind != "agent/inbox/spliced");
                change(&|event| apply(edit, format, event))
            }
            (Rule::Reference, "session/title", _) => change(&|event| {
                set(event, "/data/messageSeqs", json!([]));
                set(event, "/data/source", json!({"kind": "user"}));
            }),
            (Rule::Reference, "llm/retry" | "llm/retry-started", _) => change(&|event| {
                set(event, "/data/turn", self.checker.phase.turn);
                set(event, "/data/step", self.checker.phase.step);
            }),
            (Rule::WellFormedText, ..) => {
                row.line = json::well_formed(&row.line).into_owned();
                Ok(Next::JudgeAgain)
            }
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

    /// Supplies what must come before a call or a result. A result proves that its call was made.
    fn complete_call(&mut self, row: &Row) -> Outcome {
        let id = row.call.as_deref().unwrap_or_default();
        if !self.checker.calls.is_open(id) {
            let announces = |reply: &Row| reply.read(|event| event.blocks("tool-call").any(|it| it["id"].is(id)));
            self.pull(|later| later.step.role == Role::InStep && announces(later) == Some(true))?;
        }
        if row.kind == "tool/result" && self.checker.calls.is_open(id) { self.make_call(id) } else { Ok(()) }
    }

    /// Makes a replacement or a compaction cover what is left of the messages that it names.
    fn fit_to_surface(&mut self, row: &mut Row) -> Outcome<Next> {
        let (format, nodes) = (self.checker.format, self.checker.surface.nodes());
        let is_system = row.kind == "system/message";
        let fit = |event: &mut Value| {
            let is_summary = event["data"].get("shadowedRange").is_some();
            let (list, range, keys) = match is_summary {
                true => ("/data/shadowedSeqs", "/data/shadowedRange", ["start", "end"]),
                false => ("/sourceEventSeqs", "/surfaceOp", range_keys(format)),
            };
            let listed = event.pointer(list).and_then(Value::as_array).into_iter().flatten();
            let ends = keys.iter().filter_map(|key| event.pointer(range)?.get(key));
            let named: BTreeSet<_> = listed.chain(ends).filter_map(Value::as_u64).collect();
            let is_named =
                |&at: &usize| named.contains(&nodes[at].seq) && (nodes[at].kind == NodeKind::System) == is_system;
            let (Some(first), Some(mut last)) = ((0..nodes.len()).find(is_named), (0..nodes.len()).rfind(is_named))
            else {
                set(event, "/surfaceOp", "append");
                remove(event, "/sourceEventSeqs");
                return if is_system { Next::JudgeAgain } else { Next::Drop };
            };
            // A result must not outlive its call.
            let is_result = |at: usize| nodes.get(at).is_some_and(|node| matches!(node.kind, NodeKind::Result(_)));
            while !is_result(first) && is_result(last + 1) {
                last += 1;
            }
            let mut bounds = json!({keys[0]: nodes[first].seq, keys[1]: nodes[last].seq});
            json::set_or_remove(&mut bounds, "op", (!is_summary).then_some("replace"));
            set(event, range, bounds);
            set(event, list, nodes[first..=last].iter().map(|node| node.seq).collect::<Value>());
            Next::JudgeAgain
        };
        row.edit(fit).map_err(unparsed)
    }
}

pub fn apply(edit: &Edit, format: u32, line: &mut Value) {
    match edit {
        Edit::Remove(pointer) => remove(line, pointer),
        Edit::Set(pointer, value) => match value.as_str() {
            Some(text) => set(line, pointer, text.replace("{seq}", &line["seq"].to_string())),
            None => set(line, pointer, Value::clone(value)),
        },
        Edit::Reclassify(pointer) => {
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
