//! Every place where an event names another by its seq.

use std::collections::BTreeMap;

use serde_json::Value;

use super::row::{remove, set};
use crate::validity::stepwise::range_keys;

/// No event has this seq, so a rule finds what refers to it and a cure decides what to do.
const GONE: u64 = (1 << 53) - 1;

/// For each row that was kept, by its old seq: its new seq and how many it takes.
#[derive(Default)]
pub struct SeqMap(BTreeMap<u64, (u64, u64)>);

impl SeqMap {
    pub fn insert(&mut self, old: u64, new: u64, count: u64) {
        self.0.insert(old, (new, count));
    }

    /// The new seqs of what is left of `first..=last`.
    fn stretch(&self, first: u64, last: u64) -> impl Iterator<Item = u64> {
        let from = self.0.range(..=first).next_back().map_or(first, |(&old, _)| old);
        let rows = self.0.range(from..).take_while(move |(old, _)| **old <= last);
        rows.flat_map(move |(&old, &(new, count))| {
            (first.max(old)..(old + count).min(last.saturating_add(1))).map(move |seq| seq - old + new)
        })
    }

    fn one(&self, seq: &Value) -> Option<u64> {
        self.stretch(seq.as_u64()?, seq.as_u64()?).next()
    }

    /// Ranges are spelled out, since the first releases do not read them.
    fn list(&self, list: &[Value]) -> Vec<u64> {
        let bounds = |entry: &Value| match entry {
            Value::Array(range) => range.first()?.as_u64().zip(range.last()?.as_u64()),
            seq => seq.as_u64().zip(seq.as_u64()),
        };
        let mut covered = 0;
        let spans = list.iter().filter_map(|entry| {
            // Ranges ascend, so no list grows beyond the length of the log.
            let (first, last) = bounds(entry)?;
            let first = if entry.is_array() { first.max(covered) } else { first };
            covered = covered.max(last.saturating_add(1));
            Some((first, last))
        });
        spans.flat_map(|(first, last)| self.stretch(first, last)).collect()
    }

    pub fn apply(&self, format: u32, event: &mut Value) {
        let [start, end] = range_keys(format).map(|key| format!("/surfaceOp/{key}"));
        let targets = event["data"]["targets"].as_array().map_or(0, Vec::len);
        let targets: Vec<_> = (0..targets).map(|index| format!("/data/targets/{index}/seq")).collect();
        let (list, mut single) = match event["type"].as_str().unwrap_or_default() {
            "compaction/summary" | "compaction/prune" => {
                (Some("/data/shadowedSeqs"), vec!["/data/shadowedRange/start", "/data/shadowedRange/end"])
            }
            "session/title" | "session/title-llm-request" => (Some("/data/messageSeqs"), Vec::new()),
            "command/done" => (None, vec!["/data/sourceEventSeq"]),
            "developer/message" => (None, vec!["/data/headerSeq"]),
            "image/offload" => (None, targets.iter().map(String::as_str).collect()),
            "session-log-deepseek/delivery-accepted"
                if event["data"]["sessionFormatVersion"].as_u64().unwrap_or(0) == u64::from(format) =>
            {
                (None, vec!["/data/throughSeq"])
            }
            _ => (None, Vec::new()),
        };
        single.extend([start.as_str(), end.as_str()]);
        for pointer in single {
            if let Some(seq) = event.pointer_mut(pointer) {
                *seq = self.one(seq).unwrap_or(GONE).into();
            }
        }
        for pointer in list.into_iter().chain(["/sourceEventSeqs"]) {
            if let Some(Value::Array(seqs)) = event.pointer(pointer) {
                let seqs = self.list(seqs);
                if seqs.is_empty() && pointer == "/sourceEventSeqs" && event["type"] != "assistant/message" {
                    remove(event, pointer);
                } else {
                    set(event, pointer, seqs);
                }
            }
        }
    }
}

pub fn set_seq(event: &mut Value, seq: u64) {
    set(event, if event.get("seq0").is_some() { "/seq0" } else { "/seq" }, seq);
    // The result that closes a call in a fork has its own seq in its id.
    let id = event["data"]["message"]["id"].as_str().filter(|id| id.starts_with("forked-tool-result-"));
    if let (Some((stem, _)), true) = (id.and_then(|id| id.rsplit_once('-')), event["surfaceOp"] == "append") {
        let id = format!("{stem}-{seq}");
        set(event, "/data/message/id", id);
    }
}

/// The list of what an event covers, its range, and the keys of that.
pub fn places_of_seqs(format: u32, event: &Value) -> (&'static str, &'static str, [&'static str; 2]) {
    if event["data"].get("shadowedRange").is_some() {
        ("/data/shadowedSeqs", "/data/shadowedRange", ["start", "end"])
    } else {
        ("/sourceEventSeqs", "/surfaceOp", range_keys(format))
    }
}
