//! Fills the holes in a log from what still holds their content: its relatives, and then its own remains.

mod citations;
mod generations;
mod hollow;
mod relatives;
mod remains;

use std::ops::Range;

use citations::Filling;
use hollow::has_no_data;
pub use hollow::refill;
pub use remains::{blocks_in_chunks, blocks_in_stream, reply};

use super::history::{self, Difference, DifferenceKind, History};
use super::row::Row;
use super::salvage::Salvage;
use super::strands::seed_length;
use crate::validity::Sender;
use crate::validity::stepwise::inspect;

/// A recovered row whose true seq is not known gets one from here on, which no log reaches.
const FIRST_STAND_IN: u64 = 1 << 52;

pub struct Retrieval {
    pub rows: Vec<Row>,
    pub has_start_from_parent: bool,
    format: u32,
    seed_length: u64,
    created_at: Option<i64>,
    /// In the order of the log. They are filled from the last to the first, so that positions hold.
    holes: Vec<Hole>,
    fillings: Vec<Filling>,
    /// An upgrade writes all that it converts as the first frame after the header.
    has_whole_first_frame: bool,
    next_stand_in: u64,
}

#[derive(Clone)]
struct Hole {
    /// The position of the row after it. At the end of the log, the number of rows.
    at: usize,
    seqs: Range<u64>,
}

impl Retrieval {
    pub fn new(format: u32, header: &str, rows: Vec<Row>, salvage: &Salvage) -> Self {
        let start = |at: usize| at.checked_sub(1).map_or(0, |before| rows[before].end());
        let between = (0..rows.len()).filter(|&at| rows[at].follows_hole);
        let mut holes: Vec<_> =
            between.map(|at| Hole { at, seqs: start(at)..rows[at].seq.unwrap_or_default() }).collect();
        holes.extend(salvage.lacks_end.then(|| Hole { at: rows.len(), seqs: start(rows.len())..FIRST_STAND_IN }));
        Self {
            seed_length: seed_length(format, header, &rows),
            created_at: inspect(header, |header| header["createdAt"].integer()).unwrap_or_default(),
            rows,
            has_start_from_parent: false,
            format,
            holes,
            fillings: Vec::new(),
            has_whole_first_frame: salvage.has_whole_first_frame,
            next_stand_in: FIRST_STAND_IN,
        }
    }

    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    /// Puts `rows` at the start of that hole, which then follows them.
    fn insert(&mut self, hole: usize, mut rows: Vec<Row>) {
        if rows.is_empty() {
            return;
        }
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

    /// For rows with stand-in seqs. Their true ones were among `seqs`, and `likely` estimates each.
    fn insert_stand_ins(&mut self, hole: usize, rows: Vec<Row>, seqs: Range<u64>, likely: impl Fn(u64) -> Option<u64>) {
        let messages: Vec<_> = History::of(self.format, &rows).seqs().map(|seq| (seq, likely(seq))).collect();
        if !messages.is_empty() {
            self.fillings.push(Filling { seqs, messages });
        }
        self.insert(hole, rows);
    }

    /// What a later replacement withdrew or summed up in a hole must not come back with it. Returns what stays unknown:
    /// the holes that are left, messages that have lost all their data, and the replacements that may cover other messages than they did.
    pub fn finish(&mut self) -> Vec<Difference> {
        let is_blank = |at: &usize| Sender::of(&self.rows[*at].kind).is_some() && has_no_data(&self.rows[*at]);
        let gaps = self.holes.iter().map(|hole| hole.at).chain((0..self.rows.len()).filter(is_blank));
        let mut unknown: Vec<_> = gaps.map(|at| history::gap(self.format, &self.rows[..at])).collect();
        let (format, mut turn) = (self.format, 1);
        for row in self.rows.iter_mut().filter(|_| !self.fillings.is_empty()) {
            turn = row.step.turn.filter(|_| row.step.is_bracket()).unwrap_or(turn);
            let is_message = matches!(&*row.kind, "user/message" | "assistant/message") && row.replaces();
            if is_message || row.kind == "compaction/summary" {
                // A row that cannot be edited fails later, when it is renumbered.
                let is_certain = row.edit(|event| citations::extend(format, event, &self.fillings)).unwrap_or(true);
                unknown.extend((is_message && !is_certain).then(|| Difference::at(DifferenceKind::Uncertain, turn)));
            }
        }
        unknown.dedup();
        unknown
    }
}
