//! Ends a turn that DSH never finished, as DSH itself does after a crash: the outcome of its open calls is unknown.

use serde_json::{Value, json};

use crate::log::Event;

const UNKNOWN_OUTCOME: &str = "The result of this tool call was not recorded. It may or may not have taken effect.";

/// The data of the `tool/result` with this seq, without its turn and step.
pub fn unknown_outcome(format: u32, call: &str, seq: u64) -> Value {
    let mut message =
        json!({"toolCallId": call, "content": [{"type": "text", "text": UNKNOWN_OUTCOME}], "isError": true});
    if format < 4 {
        message["type"] = "tool-result".into();
        message = json!({"content": [message]});
    }
    message["id"] = format!("interrupted-tool-result-{call}-{seq}").into();
    message["role"] = if format < 4 { "user" } else { "tool" }.into();
    message["source"] = json!({"kind": "tool", "callId": call});
    json!({"message": message, "error": {"name": "ToolOutcomeUnknownError", "code": "TOOL_OUTCOME_UNKNOWN"}})
}

/// What is still open after the events so far.
#[derive(Default)]
pub struct OpenStep {
    step: Option<u64>,
    /// The block that announced each call without a result, and whether the call was made.
    calls: Vec<(Value, bool)>,
}

impl OpenStep {
    pub fn fold(&mut self, event: &Event<'_>) -> serde_json::Result<()> {
        match &*event.kind {
            "step/start" => *self = Self { step: event.member(&["step"]), calls: Vec::new() },
            "step/end" => *self = Self::default(),
            "assistant/message" if event.appends() => {
                let reply = event.document()?;
                let blocks = reply["message"]["content"].as_array().into_iter().flatten();
                self.calls.extend(blocks.filter(|it| it["type"] == "tool-call").map(|it| (it.clone(), false)));
            }
            "tool/call" => {
                let id = event.value(&["callId"]);
                if let Some((_, is_made)) = self.calls.iter_mut().find(|(it, is_made)| it["id"] == id && !is_made) {
                    *is_made = true;
                }
            }
            "tool/result" if event.appends() => {
                let id = event.value(&["message", "source", "callId"]);
                if let Some(at) = self.calls.iter().position(|(it, _)| it["id"] == id) {
                    self.calls.remove(at);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The type and the data of each event that ends the turn. The first of them gets this seq.
    pub fn ending(&self, format: u32, turn: u32, seq: u64) -> Vec<(&'static str, Value)> {
        let mut events = Vec::new();
        for (block, is_made) in &self.calls {
            if !is_made {
                let call = json!({"callId": block["id"], "name": block["name"], "arguments": block["arguments"]});
                events.push(("tool/call", call));
            }
            let id = block["id"].as_str().unwrap_or_default();
            events.push(("tool/result", unknown_outcome(format, id, seq + events.len() as u64)));
        }
        events.extend(self.step.map(|_| ("step/end", json!({}))));
        for (_, data) in &mut events {
            (data["turn"], data["step"]) = (turn.into(), self.step.into());
        }
        events.push(("turn/end", json!({"turn": turn, "reason": {"kind": "interrupted"}})));
        events
    }
}
