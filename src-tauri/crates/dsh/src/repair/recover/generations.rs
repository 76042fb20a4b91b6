//! An upgrade leaves the older log beside the new one. It has the same messages, under other seqs and in another form.

use std::collections::HashMap;

use serde_json::Value;

use super::Retrieval;
use crate::log::is_chunk;
use crate::repair::content::detach_from_chunks;
use crate::repair::copies::SETTINGS;
use crate::repair::renumber::SeqMap;
use crate::repair::row::{Row, remove, set};
use crate::validity::stepwise::{EventRole, hash, range_keys};

/// No turn has so few events. These may be the mark of a reopening, and a setting.
const UPGRADE_ADDS: u64 = 3;

/// What an event is known by in every generation. None for those that an upgrade adds, drops or merges.
fn key(row: &Row) -> Option<u64> {
    let is_told = row.step.is_bracket()
        || matches!(&*row.kind, "user/message" | "assistant/message" | "tool/call" | "tool/result");
    let is_kept = is_told || row.kind.starts_with("compaction/") || SETTINGS.contains(&&*row.kind);
    let id = || row.read(|event| event.message()["id"].digest());
    is_kept.then(|| hash((&row.kind, row.time, row.step.turn, row.step.step, &row.call, id())))
}

impl Retrieval {
    pub(super) fn take_from_generation(&mut self, their_format: u32, theirs: &[Row]) {
        let positions: HashMap<_, _> =
            theirs.iter().enumerate().filter_map(|(at, row)| Some((key(row)?, at))).collect();
        let mut seqs = SeqMap::default();
        for row in &self.rows {
            if let (Some(&at), Some(ours)) = (key(row).and_then(|key| positions.get(&key)), row.seq) {
                seqs.insert(theirs[at].seq.unwrap_or_default(), ours, 1);
            }
        }
        let counts = counts_after_upgrade(their_format, self.format, theirs);
        let mut index = 0;
        while let Some(hole) = self.holes.get(index).cloned() {
            index += 1;
            let anchor = self.rows[..hole.at].iter().rev().find_map(|row| Some((positions.get(&key(row)?), row.end())));
            let (first, first_seq) = match anchor {
                None => (0, 0),
                Some((Some(at), end)) => (at + 1, end),
                // The hole lies after the upgrade.
                Some((None, _)) => continue,
            };
            let resumes = self.rows[hole.at..].iter().find_map(key).and_then(|key| positions.get(&key).copied());
            let Some(between) = theirs.get(first..resumes.unwrap_or(theirs.len())) else { continue };
            let likely_seq = |at: usize| first_seq + counts[at] - counts[first];
            // An older DSH may have reopened it since the upgrade, and added turns that this log never had. So its end
            // is taken only for the frame that the upgrade wrote, or for a hole that starts earlier and has its size.
            let is_upgrades_frame = hole.at == 0 || !self.has_whole_first_frame;
            let mut opening = between.iter().take_while(|row| row.step.role != EventRole::TurnStart);
            let starts_anew = opening.any(|row| row.kind == "session/end-seed");
            let fits = !starts_anew && likely_seq(theirs.len()).abs_diff(hole.seqs.end) <= UPGRADE_ADDS;
            if resumes.is_none() && !is_upgrades_frame && !fits {
                continue;
            }
            let until = self.rows.get(hole.at).map_or(i64::MAX, |row| row.time);
            let is_lost = |&(at, row): &(usize, &Row)| {
                key(row).is_some() && (resumes.is_some() || (row.time <= until && likely_seq(at) < hole.seqs.end))
            };
            let (mut rows, mut likely) = (Vec::new(), HashMap::new());
            for (at, row) in (first..).zip(between).filter(is_lost) {
                let (seq, mut row) = (self.stand_in_seq(), row.clone());
                let converted = row.edit(|event| {
                    seqs.apply(their_format, event);
                    convert(their_format, self.format, event);
                });
                seqs.insert(row.seq.replace(seq).unwrap_or_default(), seq, 1);
                likely.insert(seq, likely_seq(at));
                // Input that was queued before the hole has been sent inside it.
                row.follows_hole |= rows.is_empty();
                rows.extend(converted.map(|()| row));
            }
            let reaches_the_end =
                resumes.is_some() || likely_seq(theirs.len()).saturating_add(UPGRADE_ADDS) >= hole.seqs.end;
            self.insert_stand_ins(index - 1, rows, hole.seqs, |seq| likely.get(&seq).copied());
            if reaches_the_end && between.iter().all(|row| !row.follows_hole) {
                index -= 1;
                self.holes.remove(index);
            }
        }
    }
}

/// For each of `rows` and for their end, how many events precede it after an upgrade. From v2 on chunks lie in their
/// reply, and from v3 on the system prompt is a message: an empty one at the first step, and one at each change.
fn counts_after_upgrade(from: u32, to: u32, rows: &[Row]) -> Vec<u64> {
    let (mut counts, mut prompt, mut has_stepped) = (vec![0], 0, false);
    for (at, row) in rows.iter().enumerate() {
        let mut becomes = if is_chunk(&row.kind) && to >= 2 { 0 } else { row.count };
        if is_chunk(&row.kind)
            && to >= 2
            && rows.get(at + 1).is_none_or(|next| next.kind == "step/end" || next.kind == "llm/retry")
        {
            // Chunks that no reply follows become one attempt.
            becomes = 1;
        } else if from < 3 && to >= 3 && row.kind == "step/start" && !std::mem::replace(&mut has_stepped, true) {
            becomes += 1;
        } else if from < 3 && to >= 3 && row.kind == "request/header" {
            let new = row.read(|event| event.data["header"]["system"].digest()).unwrap_or_default();
            becomes += u64::from(std::mem::replace(&mut prompt, new) != new);
        }
        counts.push(counts[at] + becomes);
    }
    counts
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
