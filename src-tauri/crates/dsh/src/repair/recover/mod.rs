//! Fills the holes in a log from what still holds their content: its relatives, and then its own remains.

mod generations;
mod relatives;
mod remains;

use std::ops::Range;

pub use remains::{blocks_in_chunks, reply};
use serde_json::Value;

use super::content::items;
use super::history::{self, Difference, History};
use super::renumber::places_of_seqs;
use super::row::{Row, set};
use super::strands::seed_length;
use crate::validity::stepwise::inspect;

/// A recovered row whose true seq is not known gets one from here on, which no log reaches.
const FIRST_STAND_IN: u64 = 1 << 52;

pub struct Recovery {
    pub rows: Vec<Row>,
    pub has_start_from_parent: bool,
    format: u32,
    seed_length: u64,
    created_at: Option<i64>,
    /// In the order of the log. They are filled from the last to the first, so that positions hold.
    holes: Vec<Hole>,
    next_stand_in: u64,
}

#[derive(Clone)]
struct Hole {
    /// The position of the row after it. At the end of the log, the number of rows.
    at: usize,
    seqs: Range<u64>,
}

impl Recovery {
    pub fn new(format: u32, header: &str, rows: Vec<Row>, lacks_end: bool) -> Self {
        let start = |at: usize| at.checked_sub(1).map_or(0, |before| rows[before].end());
        let between = (0..rows.len()).filter(|&at| rows[at].follows_hole);
        let mut holes: Vec<_> =
            between.map(|at| Hole { at, seqs: start(at)..rows[at].seq.unwrap_or_default() }).collect();
        holes.extend(lacks_end.then(|| Hole { at: rows.len(), seqs: start(rows.len())..FIRST_STAND_IN }));
        Self {
            seed_length: seed_length(format, header, &rows),
            created_at: inspect(header, |header| header["createdAt"].integer()).unwrap_or_default(),
            rows,
            has_start_from_parent: false,
            format,
            holes,
            next_stand_in: FIRST_STAND_IN,
        }
    }

    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    /// One for each hole that is left.
    pub fn gaps(&self) -> Vec<Difference> {
        let mut gaps: Vec<_> = self.holes.iter().map(|hole| history::gap(self.format, &self.rows[..hole.at])).collect();
        gaps.dedup();
        gaps
    }

    /// Puts `rows` at the start of that hole, which then follows them.
    fn insert(&mut self, hole: usize, mut rows: Vec<Row>) {
        let Hole { at, seqs } = self.holes[hole].clone();
        for row in &mut rows {
            let seq = row.seq.filter(|&seq| seq < FIRST_STAND_IN).unwrap_or(seqs.start);
            (row.is_recovered, row.is_inherited) = (true, seq < self.seed_length);
        }
        self.holes[hole..].iter_mut().for_each(|later| later.at += rows.len());
        self.rows.splice(at..at, rows);
    }

    fn stand_in_seq(&mut self) -> u64 {
        self.next_stand_in += 1;
        self.next_stand_in
    }

    /// For rows with stand-in seqs. What a later replacement withdrew or summed up in the hole must not come back.
    fn insert_stand_ins(&mut self, hole: usize, rows: Vec<Row>) {
        let messages: Vec<_> = History::of(self.format, &rows).seqs().collect();
        self.insert(hole, rows);
        let (Hole { at, seqs }, format) = (self.holes[hole].clone(), self.format);
        for row in self.rows[at..].iter_mut().filter(|_| !messages.is_empty()) {
            let is_summary = row.kind == "compaction/summary";
            if is_summary || (matches!(&*row.kind, "user/message" | "assistant/message") && row.replaces()) {
                // A row that cannot be edited fails later, when it is renumbered.
                _ = row.edit(|event| cite(format, event, is_summary, &seqs, &messages));
            }
        }
    }
}

/// Makes `event` name as many of the recovered `messages` as it names seqs in their `hole`.
fn cite(format: u32, event: &mut Value, is_summary: bool, hole: &Range<u64>, messages: &[u64]) {
    let (list, range, keys) = places_of_seqs(format, event);
    let mut cited = event.pointer(list).map(items).unwrap_or_default().to_vec();
    let in_hole = |entry: &Value| match (entry.as_u64().or(entry[0].as_u64()), entry.as_u64().or(entry[1].as_u64())) {
        (Some(first), Some(last)) => last.saturating_add(1).min(hole.end).saturating_sub(first.max(hole.start)),
        _ => 0,
    };
    let count = cited.iter().map(in_hole).fold(0, u64::saturating_add).min(messages.len() as u64) as usize;
    let ends = keys.map(|key| format!("{range}/{key}"));
    let [starts_in_it, ends_in_it] = ends.each_ref().map(|end| event.pointer(end).is_some_and(|seq| in_hole(seq) > 0));
    let is_compaction = is_summary || event["data"]["source"].get("compactionId").is_some();
    // A compaction sums up the oldest messages, and a plugin withdraws the latest.
    let named = match (starts_in_it, ends_in_it) {
        _ if count == 0 => return,
        (false, false) => messages,
        (false, true) => &messages[..count],
        (true, true) if is_compaction => &messages[..count],
        // Which single message it replaced cannot be told.
        (true, true) if count == 1 && messages.len() > 1 => return,
        (true, _) => &messages[messages.len() - count..],
    };
    cited.extend(named.iter().map(|&seq| Value::from(seq)));
    set(event, list, cited);
}
