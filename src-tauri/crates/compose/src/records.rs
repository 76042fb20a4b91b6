//! What DSH keeps about a session outside its log: the projection cache and old ratings.

use dsh::naming::uuid;
use serde_json::{Value, json};

use super::LogBuilder;
use super::log::{merged, without_nulls};

/// The layout of the projection cache, from which DSH lists titles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CacheForm {
    Absent,
    /// As up to DSH 0.1.1.
    SingleFile,
    PerRecord,
}

/// A storage file that holds one table of sessions.
pub(super) fn session_table(name: &str, version: u32, records: impl Iterator<Item = (String, Value)>) -> Value {
    json!({"unit": {"name": name, "version": version}, "global": null, "tables": {"sessions": Value::from_iter(records)}})
}

impl LogBuilder {
    fn identity(&self) -> Value {
        without_nulls(json!({"createdAt": self.created_at, "cwd": self.cwd}))
    }

    pub(super) fn cache_entry(&self) -> Value {
        let row = |value: Value| json!({"ver": 1, "seq": self.next_seq.cast_signed() - 1, "val": value});
        let listed = json!({"blank": self.turn.number == 0, "lastPromptAt": self.prompts.last().map(|(_, time)| time)});
        json!({"identity": self.identity(), "rows": {"title": row(json!(self.title)), "sessionListMetadata": row(listed)}})
    }

    pub(super) fn cache_file(&self) -> Value {
        let lineage = without_nulls(json!({
            "formatVersion": (self.format >= 2).then_some(self.format),
            "isSeeded": self.inherited.is_some(), "inheritedEventCount": self.inherited.unwrap_or(0),
        }));
        let record = merged(self.cache_entry(), json!({"identity": merged(self.identity(), lineage)}));
        json!({"version": if self.format >= 2 { 7 } else { 5 }, "record": record})
    }

    /// A good rating of the last reply.
    pub(super) fn feedback_entry(&self) -> Value {
        let reply = self.last_reply.as_ref().expect("a rating needs a reply");
        json!({"session": self.identity(), "items": [{
            "messageId": reply, "rating": "positive", "version": uuid(reply),
            "createdAt": self.clock, "updatedAt": self.clock,
        }]})
    }
}
