//! A fork and its parent have the same events, seq for seq, as far as the fork's seed goes.

use std::collections::HashSet;
use std::io::{self, ErrorKind};

use super::{Hole, Retrieval};
use crate::log::Log;
use crate::repair::row::Row;
use crate::repair::salvage::{Limit, Salvage};
use crate::repair::strands::{Strands, seed_length};
use crate::repair::{Parting, Relative};
use crate::validity::stepwise::{EventRole, is_surface};

/// The rows of a relative, and how many events it inherits. None if it is gone or cannot be read.
fn read(log: &Log, limit: Limit) -> io::Result<Option<(Vec<Row>, u64)>> {
    let mut salvage = match limit.read(log).and_then(|bytes| Salvage::of(&bytes, log.encoding, limit)) {
        // A repair may read more than a check, and must not then do other than the check has said.
        Err(error) if error.kind() == ErrorKind::FileTooLarge && limit == Limit::CHECK => return Err(error),
        Err(_) => return Ok(None),
        Ok(salvage) => salvage,
    };
    let (header, strands) = (salvage.header.take().unwrap_or_default(), Strands::of(log.format, &mut salvage));
    let rows = strands.path(log.format, &header, strands.tips().first().copied());
    let length = seed_length(log.format, &header, &rows);
    Ok(Some((rows, length)))
}

/// What a message or a bracket still has once it is renumbered. Other events can be alike within a millisecond.
fn likeness(row: &Row) -> Option<u64> {
    if !row.step.is_bracket() && !is_surface(&row.kind) {
        return None;
    }
    row.read(|event| event.line.digest_without(&["seq", "sourceEventSeqs", "surfaceOp"]))
}

/// The seq before which a version has the events of its source. `rows` are those of either.
fn end_of_shared(rows: &[Row], Parting { turn, is_in_reply }: Parting) -> u64 {
    let is_shared = |row: &&Row| match row.step.role {
        EventRole::TurnEnd => row.step.turn.is_some_and(|it| it < turn),
        EventRole::StepStart => is_in_reply && (row.step.turn, row.step.step) == (Some(turn), Some(1)),
        _ => false,
    };
    let Some(last) = rows.iter().rposition(|row| is_shared(&row)) else { return 0 };
    if rows[last].step.role == EventRole::TurnEnd {
        return rows[last].end();
    }
    // What the model is sent in that step comes before its reply.
    let before_reply = rows[last..].iter().take_while(|row| row.kind != "assistant/message" && !row.follows_hole);
    before_reply.last().unwrap_or(&rows[last]).end()
}

/// Where a plugin replaced a reply or a result after the `shared` events, a version has the new text in its place.
fn without_reworded(mut rows: Vec<Row>, shared: u64) -> Vec<Row> {
    let later = rows.iter().filter(|row| row.seq >= Some(shared) && row.replaces());
    let cited = later.filter(|row| matches!(&*row.kind, "assistant/message" | "tool/result"));
    let sources = cited.filter_map(|row| row.read(|event| event.sources()).flatten());
    let reworded: HashSet<_> =
        sources.filter(|it| matches!(it[..], [(first, last)] if first == last)).map(|it| it[0].0).collect();
    rows.retain(|row| row.seq.is_none_or(|seq| !reworded.contains(&seq)));
    rows
}

impl Retrieval {
    pub fn take_from_relatives(&mut self, relatives: &[Relative], limit: Limit) -> io::Result<()> {
        for relative in relatives {
            let log = relative.log();
            let is_of_use = match relative {
                Relative::Parent(_) | Relative::Source(..) => {
                    log.format == self.format && self.holes.iter().any(|it| it.seqs.start < self.seed_length)
                }
                Relative::Fork(_) | Relative::Version(..) => log.format == self.format && self.has_holes(),
                Relative::OlderGeneration(_) => log.format < self.format && self.has_holes(),
            };
            let Some((theirs, their_seed)) = (if is_of_use { read(log, limit)? } else { None }) else { continue };
            let lacked_start = self.holes.first().is_some_and(|hole| hole.at == 0);
            match relative {
                Relative::Parent(_) => self.take_shared(&theirs, self.seed_length, self.created_at),
                Relative::Fork(_) => self.take_shared(&theirs, their_seed, None),
                Relative::Source(_, parting) => {
                    let shared = end_of_shared(&theirs, *parting).min(self.seed_length);
                    self.take_shared(&without_reworded(theirs, shared), shared, self.created_at);
                }
                Relative::Version(_, parting) => {
                    self.take_shared(&theirs, end_of_shared(&theirs, *parting).min(their_seed), None);
                }
                Relative::OlderGeneration(_) => self.take_from_generation(log.format, &theirs),
            }
            let has_start = self.holes.first().is_none_or(|hole| hole.at > 0);
            self.has_start_from_parent |=
                lacked_start && has_start && matches!(relative, Relative::Parent(_) | Relative::Source(..));
        }
        Ok(())
    }

    /// The events before `shared` are the same in both, unless one log has been renumbered since. The rows around a
    /// hole tell that, and so do an inherited event that is later than `forked_at` and one that this log has elsewhere.
    fn take_shared(&mut self, theirs: &[Row], shared: u64, forked_at: Option<i64>) {
        let position = |seq: Option<u64>| theirs.binary_search_by_key(&seq, |row| row.seq).ok();
        let agrees = |ours: &Row| {
            let digest = |row: &Row| row.read(|event| event.line.digest());
            ours.seq >= Some(shared) || position(ours.seq).is_none_or(|at| digest(&theirs[at]) == digest(ours))
        };
        let present: HashSet<_> = self.rows.iter().filter_map(likeness).collect();
        for index in (0..self.holes.len()).rev() {
            let Hole { at, seqs } = self.holes[index].clone();
            let around = &self.rows[at.saturating_sub(1)..self.rows.len().min(at + 1)];
            let fits = |row: &&Row| row.end() <= seqs.end.min(shared) && forked_at.is_none_or(|it| row.time <= it);
            let first = theirs.partition_point(|row| row.seq < Some(seqs.start));
            let rows: Vec<_> = theirs[first..].iter().take_while(fits).cloned().collect();
            if around.iter().all(agrees) && !rows.iter().filter_map(likeness).any(|it| present.contains(&it)) {
                self.fill(index, rows);
            }
        }
    }

    /// Puts rows with their true seqs into a hole. What they lack as well is left as smaller holes.
    fn fill(&mut self, index: usize, mut rows: Vec<Row>) {
        let Hole { at, seqs } = self.holes[index].clone();
        let (mut left, mut end) = (Vec::new(), seqs.start);
        for (offset, row) in rows.iter_mut().enumerate() {
            let start = row.seq.unwrap_or(end);
            row.follows_hole = start > end;
            left.extend(row.follows_hole.then_some(Hole { at: at + offset, seqs: end..start }));
            end = row.end();
        }
        let after = at + rows.len();
        self.insert(index, rows);
        if end == seqs.end {
            self.rows[after].follows_hole = false;
        } else {
            left.push(Hole { at: after, seqs: end..seqs.end });
        }
        self.holes.splice(index..=index, left);
    }
}
