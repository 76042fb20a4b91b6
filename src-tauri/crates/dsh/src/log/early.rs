//! Events of format v0 in the forms that DSH wrote before its first release, and the released form of each.
//!
//! | Early form | Released form | 0.1.0 and 0.1.2 | The migration, from 0.1.5 on |
//! |---|---|---|---|
//! | A prompt without `id` and `role` | It gets both | Convert | Converts |
//! | A reply or a tool's result with `content` in `data` | `data.message` | Convert | Converts |
//! | `steering/message` | `user/message` | Convert | Converts |
//! | `turn/start` with a `trigger` | Without it | Convert | Converts |
//! | `turn/end`: `disposed`, a bare `aborted`, an `error` with a `step` | Today's reasons | Convert | Converts |
//! | `request/header` with a `messagePrefix` | Without it | Read it as it is | Converts |
//! | `llm/retry` or a compaction without its id | It gets one | Read it as it is | Converts |
//! | `compact/*` | `compaction/*` | Refuse the type unless it is `ignorable` | Converts |
//!
//! The migration refuses none of these forms as such. It holds the converted event to all its rules, which 0.1.0 and
//! 0.1.2 do not: for example, a reply must cite its chunks, and no message may come before the first step. An event
//! that only resembles one of the forms is left as it is.
//!
//! Not converted here: `request/header-delta`, `mode/set` and a header whose reason is `fallback`, which every release
//! refuses; and a goal's message with `source.change`, which 0.1.0 and 0.1.2 read as it is and the migration splits.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::json::count;

type Object = Map<String, Value>;

/// Converts the events of one log, in order.
#[derive(Debug, Clone, Default)]
pub struct Early {
    session_id: String,
    /// By seq. A result that replaces another takes over its id.
    result_ids: HashMap<u64, String>,
    /// By turn, step, provider and policy.
    retry_ids: HashMap<String, String>,
    open_compaction: Option<String>,
}

impl Early {
    pub fn new(session_id: &str) -> Self {
        Self { session_id: session_id.to_owned(), ..Self::default() }
    }

    /// False for an event that [`Self::convert`] need not see, so that no tree is built for it. `has` says whether
    /// its data has a member at a path. Of a `tool/result` that is passed over, tell [`Self::note_result`].
    pub fn wants(&self, kind: &str, has: impl Fn(&[&'static str]) -> bool) -> bool {
        match kind {
            "user/message" => self.open_compaction.is_some() || !has(&["id"]),
            "assistant/message" | "tool/result" => !has(&["message"]),
            "request/header" => has(&["header", "messagePrefix"]),
            "turn/start" => has(&["trigger"]),
            "turn/end" | "steering/message" | "llm/retry" | "session/end-seed" => true,
            _ => kind.starts_with("compact"),
        }
    }

    /// Without this, an early result that replaces one in the released form gets another id than DSH gives it.
    pub fn note_result(&mut self, seq: u64, message_id: &str) {
        self.result_ids.insert(seq, message_id.to_owned());
    }

    /// Whether it changed. `event` is a whole line, as [`crate::json::parse_document`] gives it.
    pub fn convert(&mut self, event: &mut Value) -> bool {
        let (Some(stored_kind), Some(seq)) = (event["type"].as_str(), count(&event["seq"])) else { return false };
        let stored_kind = stored_kind.to_owned();
        let replaced = count(&event["surfaceOp"]["start"]).filter(|_| event["surfaceOp"]["op"] == "replace");
        let Some(Value::Object(data)) = event.get_mut("data") else { return false };
        let kind = match stored_kind.as_str() {
            "compact/start" => "compaction/start",
            "compact/summary" => "compaction/summary",
            "compact/prune" => "compaction/prune",
            "compact/end" => "compaction/end",
            "steering/message" if self.steering(data, seq) => "user/message",
            kind => kind,
        };
        let changed = match kind {
            "turn/start" => turn_start(data),
            "turn/end" => turn_end(data),
            "request/header" => request_header(data),
            "llm/retry" => self.retry(data, seq),
            "user/message" => self.prompt(data, seq),
            "assistant/message" => self.reply(data, seq),
            "tool/result" => self.result(data, seq, replaced),
            _ => self.compaction(kind, data, seq),
        };
        event["type"] = kind.into();
        changed || kind != stored_kind
    }

    fn id(&self, of: &str, seq: u64) -> String {
        format!("legacy-{of}:{}:{seq}", self.session_id)
    }

    fn steering(&self, data: &mut Object, seq: u64) -> bool {
        if data.get("turn").and_then(count).is_none() {
            return false;
        }
        if has_only(data, &["turn", "content", "source"], &[]) {
            data.shift_remove("turn");
            self.identify(data, seq);
            return true;
        }
        match data.get("message") {
            Some(Value::Object(message)) if data.len() == 2 => {
                *data = message.clone();
                true
            }
            _ => false,
        }
    }

    fn identify(&self, prompt: &mut Object, seq: u64) {
        prompt.insert("id".to_owned(), self.id("message", seq).into());
        prompt.insert("role".to_owned(), "user".into());
    }

    fn prompt(&self, data: &mut Object, seq: u64) -> bool {
        let mut changed = false;
        if let (Some(id), Some(source)) = (&self.open_compaction, data.get_mut("source"))
            && source["kind"] == "plugin"
            && source["plugin"] == "compact"
            && source.get("compactionId").is_none()
        {
            source["compactionId"] = id.as_str().into();
            changed = true;
        }
        if has_all(data, &["content", "source"]) && !["id", "role", "message"].iter().any(|it| data.contains_key(*it)) {
            self.identify(data, seq);
            changed = true;
        }
        changed
    }

    fn reply(&self, data: &mut Object, seq: u64) -> bool {
        let has_model = data.get("provenance").is_some_and(Value::is_object);
        if !has_model || !data.contains_key("content") || data.contains_key("message") {
            return false;
        }
        let (content, mut source) = (take(data, "content"), take(data, "provenance"));
        source["kind"] = "model".into();
        let mut message = json!({"id": self.id("message", seq), "role": "assistant"});
        (message["content"], message["source"]) = (content, source);
        data.insert("message".to_owned(), message);
        true
    }

    fn result(&mut self, data: &mut Object, seq: u64, replaced: Option<u64>) -> bool {
        let is_early = !data.contains_key("message") && has_all(data, &["callId", "content", "isError"]);
        if is_early {
            let id = match replaced {
                Some(start) => self.result_ids.get(&start).cloned().unwrap_or_else(|| self.id("message", start)),
                None => self.id("message", seq),
            };
            let call_id = take(data, "callId");
            let mut block = json!({"type": "tool-result", "toolCallId": call_id});
            (block["content"], block["isError"]) = (take(data, "content"), take(data, "isError"));
            let mut message = json!({"id": id, "role": "user"});
            (message["content"], message["source"]) = (vec![block].into(), json!({"kind": "tool", "callId": call_id}));
            data.insert("message".to_owned(), message);
        }
        // The id that an early result gets from its own seq need not be kept.
        if (!is_early || replaced.is_some())
            && let Some(id) = data.get("message").and_then(|message| message["id"].as_str())
        {
            self.note_result(seq, id);
        }
        is_early
    }

    fn retry(&mut self, data: &mut Object, seq: u64) -> bool {
        let chain = format!("{:?}", ["turn", "step", "provider", "policyKey"].map(|key| data.get(key)));
        let fresh = self.id("retry", seq);
        let changed = add(data, "retryId", self.retry_ids.get(&chain).unwrap_or(&fresh));
        if let Some(id) = name(data, "retryId") {
            self.retry_ids.insert(chain, id);
        }
        changed
    }

    fn compaction(&mut self, kind: &str, data: &mut Object, seq: u64) -> bool {
        let changed = match (kind, &self.open_compaction) {
            ("compaction/start", _) => add(data, "compactionId", &self.id("compaction", seq)),
            ("compaction/summary" | "compaction/end", Some(id)) => add(data, "compactionId", id),
            _ => false,
        };
        match kind {
            "compaction/start" => self.open_compaction = name(data, "compactionId").or(self.open_compaction.take()),
            "compaction/end" | "session/end-seed" => self.open_compaction = None,
            _ => {}
        }
        changed
    }
}

fn turn_start(data: &mut Object) -> bool {
    let is_early =
        is_about_a_turn(data, "trigger") && data["trigger"]["kind"].as_str().is_some_and(|it| !it.is_empty());
    is_early && data.shift_remove("trigger").is_some()
}

fn turn_end(data: &mut Object) -> bool {
    if !is_about_a_turn(data, "reason") {
        return false;
    }
    let Some(reason) = data["reason"].as_object() else { return false };
    data["reason"] = match (reason.get("kind").and_then(Value::as_str), reason.len()) {
        (Some("aborted"), 1) => json!({"kind": "aborted", "reason": {"kind": "legacy"}}),
        (Some("disposed"), 1) => json!({"kind": "aborted", "reason": {"kind": "disposed"}}),
        (Some("error"), _) => match early_error(reason) {
            Some(error) => json!({"kind": "error", "error": error}),
            None => return false,
        },
        _ => return false,
    };
    true
}

fn early_error(reason: &Object) -> Option<Value> {
    count(reason.get("step")?)?;
    let error = if has_only(reason, &["kind", "step", "message"], &["code"]) {
        json!({"message": reason["message"], "code": reason.get("code").cloned().unwrap_or("UNKNOWN".into())})
    } else {
        let failure = reason.get("failure")?.as_object().filter(|_| reason.len() == 3)?;
        let is_sound = has_only(failure, &["message", "code"], &["status", "providerRetryAfterMs", "requestId"])
            && ["status", "providerRetryAfterMs"].iter().all(|key| failure.get(*key).is_none_or(Value::is_number))
            && failure.get("requestId").is_none_or(Value::is_string);
        is_sound.then(|| failure.clone())?.into()
    };
    (error["message"].is_string() && error["code"].is_string()).then_some(error)
}

fn request_header(data: &mut Object) -> bool {
    match data.get_mut("header") {
        Some(Value::Object(header)) if header.get("messagePrefix").is_some_and(Value::is_array) => {
            header.shift_remove("messagePrefix").is_some()
        }
        _ => false,
    }
}

/// Whether it has a turn's number, `other` and nothing else.
fn is_about_a_turn(data: &Object, other: &str) -> bool {
    has_only(data, &["turn", other], &[]) && count(&data["turn"]).is_some_and(|turn| turn >= 1)
}

fn has_all(object: &Object, keys: &[&str]) -> bool {
    keys.iter().all(|key| object.contains_key(*key))
}

fn has_only(object: &Object, required: &[&str], optional: &[&str]) -> bool {
    has_all(object, required) && object.keys().all(|key| required.contains(&&**key) || optional.contains(&&**key))
}

fn name(object: &Object, key: &str) -> Option<String> {
    object.get(key)?.as_str().filter(|name| !name.is_empty()).map(str::to_owned)
}

fn take(object: &mut Object, key: &str) -> Value {
    object.shift_remove(key).unwrap_or_default()
}

/// False if it has that member already.
fn add(object: &mut Object, key: &str, text: &str) -> bool {
    !object.contains_key(key) && object.insert(key.to_owned(), text.into()).is_none()
}

#[cfg(test)]
mod tests;
