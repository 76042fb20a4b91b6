//! A fork and its parent have the same events, seq for seq, as far as the fork's seed goes.

use std::io::{self, ErrorKind};

use super::{Hole, Recovery};
use crate::log::Log;
use crate::repair::Relative;
use crate::repair::row::Row;
use crate::repair::salvage::{Limit, Salvage};
use crate::repair::strands::{Strands, seed_length};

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

impl Recovery {
    pub fn take_from_relatives(&mut self, relatives: &[Relative], limit: Limit) -> io::Result<()> {
        for relative in relatives {
            let log = relative.log();
            let is_of_use = match relative {
                Relative::Parent(_) => {
                    log.format == self.format && self.holes.iter().any(|it| it.seqs.start < self.seed_length)
                }
                Relative::Fork(_) => log.format == self.format && self.has_holes(),
                Relative::OlderGeneration(_) => log.format < self.format && self.has_holes(),
            };
            let Some((theirs, their_seed)) = (if is_of_use { read(log, limit)? } else { None }) else { continue };
            let lacked_start = self.holes.first().is_some_and(|hole| hole.at == 0);
            match relative {
                Relative::Parent(_) => self.take_shared(&theirs, self.seed_length, self.created_at),
                Relative::Fork(_) => self.take_shared(&theirs, their_seed, None),
                Relative::OlderGeneration(_) => self.take_from_generation(log.format, &theirs),
            }
            let has_start = self.holes.first().is_none_or(|hole| hole.at > 0);
            self.has_start_from_parent |= lacked_start && has_start && matches!(relative, Relative::Parent(_));
        }
        Ok(())
    }

    /// The events before `shared` are the same in both, unless one log has been renumbered since. The rows around a
    /// hole tell that, and so does an inherited event that is later than `forked_at`.
    fn take_shared(&mut self, theirs: &[Row], shared: u64, forked_at: Option<i64>) {
        let position = |seq: Option<u64>| theirs.binary_search_by_key(&seq, |row| row.seq).ok();
        let agrees = |ours: &Row| {
            let digest = |row: &Row| row.read(|event| event.line.digest());
            ours.seq >= Some(shared) || position(ours.seq).is_none_or(|at| digest(&theirs[at]) == digest(ours))
        };
        for index in (0..self.holes.len()).rev() {
            let Hole { at, seqs } = self.holes[index].clone();
            let around = &self.rows[at.saturating_sub(1)..self.rows.len().min(at + 1)];
            let Some(first) = position(Some(seqs.start)).filter(|_| around.iter().all(agrees)) else { continue };
            let mut end = seqs.start;
            let fits = |row: &&Row| {
                let fits = row.seq == Some(end)
                    && row.end() <= seqs.end.min(shared)
                    && forked_at.is_none_or(|it| row.time <= it);
                end = if fits { row.end() } else { end };
                fits
            };
            let rows =
                theirs[first..].iter().take_while(fits).map(|row| Row { follows_hole: false, ..row.clone() }).collect();
            self.insert(index, rows);
            self.holes[index].seqs.start = end;
            if end == seqs.end {
                let filled = self.holes.remove(index);
                self.rows[filled.at].follows_hole = false;
            }
        }
    }
}
