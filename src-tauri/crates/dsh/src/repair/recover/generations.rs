//! An upgrade leaves the older log beside the new one. It has the same messages, under other seqs and in another form.

use std::collections::HashMap;

use serde_json::Value;

use super::Recovery;
use crate::repair::content::detach_from_chunks;
use crate::repair::copies::SETTINGS;
use crate::repair::renumber::SeqMap;
use crate::repair::row::{Row, remove, set};
use crate::validity::stepwise::{hash, range_keys};

/// What an event is known by in every generation. None for those that an upgrade adds, drops or merges.
fn key(row: &Row) -> Option<u64> {
    let is_told = row.step.is_bracket()
        || matches!(&*row.kind, "user/message" | "assistant/message" | "tool/call" | "tool/result");
    let is_kept = is_told || row.kind.starts_with("compaction/") || SETTINGS.contains(&&*row.kind);
    let id = || row.read(|event| event.message()["id"].digest());
    is_kept.then(|| hash((&row.kind, row.time, row.step.turn, row.step.step, &row.call, id())))
}

impl Recovery {
    pub(super) fn take_from_generation(&mut self, their_format: u32, theirs: &[Row]) {
        let positions: HashMap<_, _> =
            theirs.iter().enumerate().filter_map(|(at, row)| Some((key(row)?, at))).collect();
        let mut seqs = SeqMap::default();
        for row in &self.rows {
            if let (Some(&at), Some(ours)) = (key(row).and_then(|key| positions.get(&key)), row.seq) {
                seqs.insert(theirs[at].seq.unwrap_or_default(), ours, 1);
            }
        }
        let mut index = 0;
        while let Some(hole) = self.holes.get(index).cloned() {
            index += 1;
            let first = match self.rows[..hole.at].iter().rev().find_map(key).map(|key| positions.get(&key)) {
                None => 0,
                Some(Some(at)) => at + 1,
                // The hole lies after the upgrade.
                Some(None) => continue,
            };
            let resumes = self.rows[hole.at..].iter().find_map(key).and_then(|key| positions.get(&key).copied());
            let Some(between) = theirs.get(first..resumes.unwrap_or(theirs.len())) else { continue };
            let until = self.rows.get(hole.at).map_or(i64::MAX, |row| row.time);
            let is_lost = |row: &&Row| key(row).is_some() && (resumes.is_some() || row.time <= until);
            let lost: Vec<_> =
                between.iter().filter(is_lost).take((hole.seqs.end - hole.seqs.start) as usize).collect();
            let mut rows = Vec::new();
            for row in lost {
                let (seq, mut row) = (self.stand_in_seq(), row.clone());
                let converted = row.edit(|event| {
                    seqs.apply(their_format, event);
                    convert(their_format, self.format, event);
                });
                seqs.insert(row.seq.replace(seq).unwrap_or_default(), seq, 1);
                // Input that was queued before the hole has been sent inside it.
                row.follows_hole |= rows.is_empty();
                rows.extend(converted.map(|()| row));
            }
            let is_whole = resumes.is_some() && between.iter().all(|row| !row.follows_hole);
            self.insert_stand_ins(index - 1, rows);
            if is_whole {
                index -= 1;
                self.holes.remove(index);
            }
        }
    }
}

/// The rules cure the rest, such as the kind of a plugin's source.
fn convert(from: u32, to: u32, event: &mut Value) {
    if event["surfaceOp"].is_object() {
        for (old, new) in range_keys(from).into_iter().zip(range_keys(to)) {
            let seq = event["surfaceOp"][old].take();
            remove(event, &format!("/surfaceOp/{old}"));
            set(event, &format!("/surfaceOp/{new}"), seq);
        }
    } else if event["type"] == "assistant/message" {
        remove(event, "/sourceEventSeqs");
        detach_from_chunks(to, event);
    }
    if event["type"] == "tool/result" && to >= 4 {
        let wrapper = event["data"]["message"]["content"][0].clone();
        set(event, "/data/message/role", "tool");
        for key in ["toolCallId", "content", "isError"].into_iter().filter(|key| wrapper.get(key).is_some()) {
            set(event, &format!("/data/message/{key}"), wrapper[key].clone());
        }
    }
}
