//! The whole repair of one file, worked out in memory. A diagnosis is what this finds on its way.

use std::io;

use serde_json::{Value, json};

use super::fault::{Cure, Fault, FaultKind, Faults};
use super::history::History;
use super::rebuild::{RebuildResult, rebuild};
use super::recover::{Retrieval, refill};
use super::row::{Row, encode};
use super::salvage::{Limit, Salvage};
use super::strands::Strands;
use super::{Mended, Surroundings, copies, sendable};
use crate::log::{Header, Log};
use crate::validity::stepwise::inspect;
use crate::{Encoding, json};

/// The content of further strands counts as lost.
const BRANCHES: usize = 16;

pub struct RepairPlan {
    pub faults: Faults,
    pub format: u32,
    pub asked_relatives: bool,
    limit: Limit,
    encoding: Encoding,
    salvage: Salvage,
    strands: Strands,
}

impl RepairPlan {
    pub fn of(log: &Log, bytes: &[u8], limit: Limit) -> io::Result<Self> {
        let mut salvage = Salvage::of(bytes, log.encoding, limit)?;
        let version = salvage.header.as_ref().and_then(|line| inspect(line, |it| it["version"].count()).ok()?);
        let format = version.map_or(log.format, |version| version.try_into().unwrap_or(u32::MAX));
        let strands = Strands::of(format, &mut salvage);
        let mut faults = std::mem::take(&mut salvage.faults);
        if salvage.header.is_none() && strands.rows.is_empty() {
            let detail = if bytes.is_empty() { "the file is empty" } else { "the file holds no header and no event" };
            faults = Faults(vec![Fault::unopenable(FaultKind::Unreadable, Cure::None, detail)]);
        } else if salvage.header.is_none() {
            let is_header_alone = salvage.after_damage.iter().all(|&row| row == 0);
            faults
                .0
                .retain(|it| it.kind != FaultKind::FirstFrame && (it.kind != FaultKind::BadFrame || !is_header_alone));
            faults.add(Fault::unopenable(FaultKind::LostHeader, Cure::Consent, "the log does not start with a header"));
        }
        let mut plan = Self { faults, format, asked_relatives: false, limit, encoding: log.encoding, salvage, strands };
        if !plan.is_lossless() {
            // They go with the rest, and are not what costs anything.
            plan.faults.0.retain(|fault| fault.kind != FaultKind::TrailingZeros);
            plan.faults.0.iter_mut().for_each(|fault| fault.cure = fault.cure.max(Cure::Consent));
        }
        Ok(plan)
    }

    /// Whether the log can be written anew with every event that it has, and nothing unreadable is left behind.
    fn is_lossless(&self) -> bool {
        self.salvage.header.is_some() && self.salvage.unreadable_bytes == 0
    }

    /// Frames the same lines properly and leaves out repeats. `bytes` is the file.
    pub fn tidy(self, mut bytes: Vec<u8>) -> io::Result<Vec<u8>> {
        let cured: Vec<_> = self.faults.0.iter().filter(|it| it.cure == Cure::Auto).map(|it| it.kind).collect();
        match (&cured[..], &self.salvage.header) {
            ([], _) | (_, None) => {}
            ([FaultKind::TrailingZeros], _) => bytes.truncate(self.salvage.zeros_at.unwrap_or(bytes.len())),
            (_, Some(header)) => {
                let repeats_go = cured.contains(&FaultKind::RepeatedBatch);
                let kept: Vec<_> =
                    if repeats_go { self.strands.distinct().collect() } else { (0..self.strands.rows.len()).collect() };
                bytes = encode(header, kept.into_iter().map(|index| &self.strands.rows[index]), self.encoding)?;
            }
        }
        Ok(bytes)
    }

    /// Adds to [`Self::faults`] what the rules find in the strand that is kept. Reading a relative can fail.
    pub fn mend(&mut self, surroundings: &Surroundings<'_>) -> io::Result<RebuildResult<Mended>> {
        if self.faults.has(FaultKind::Unreadable) {
            return Ok(Err("the file holds nothing to keep".into()));
        }
        let spare = || Some(header_line(self.format, surroundings.header.as_ref()?));
        let Some(header) = self.salvage.header.clone().or_else(spare) else {
            return Ok(Err("the header is lost, and none is known to take its place".into()));
        };
        let tips = self.strands.tips();
        let mut rows = self.strands.path(self.format, &header, tips.first().copied());
        let before = History::of(self.format, &rows);
        refill(self.format, &mut rows, &mut self.faults);
        let lacks_start = rows.first().is_some_and(|row| row.follows_hole);
        let mut recovery = Retrieval::new(self.format, &header, rows, &self.salvage);
        if recovery.has_holes() {
            self.asked_relatives = true;
            recovery.take_from_relatives(&(surroundings.relatives)(), self.limit)?;
            recovery.take_from_remains();
        }
        if lacks_start && recovery.has_start_from_parent {
            self.faults
                .0
                .iter_mut()
                .filter(|it| it.kind == FaultKind::Hole)
                .for_each(|it| it.kind = FaultKind::LostPrefix);
        }
        let unknown = recovery.finish();
        Ok(self.rebuild_all(&header, recovery.rows, &tips, surroundings).map(|(mut mended, after)| {
            mended.loss.differences = before.differences(&after, unknown);
            mended
        }))
    }

    /// `rows` become the log, and each other strand with content a branch.
    fn rebuild_all(
        &mut self,
        header: &str,
        rows: Vec<Row>,
        tips: &[usize],
        surroundings: &Surroundings<'_>,
    ) -> RebuildResult<(Mended, History)> {
        let mut is_kept = vec![false; self.strands.rows.len()];
        tips.first().into_iter().flat_map(|&tip| self.strands.ancestry(tip)).for_each(|index| is_kept[index] = true);
        let in_main = is_kept.clone();
        let mut main = rebuild(self.format, header, rows, surroundings)?;
        let bytes = sendable::finish(&mut main, self.encoding, surroundings);
        let is_header_lost = self.salvage.header.is_none();
        main.faults.0.retain(|fault| !is_header_lost || fault.kind != FaultKind::BrokenRule);
        main.faults.0.drain(..).for_each(|fault| self.faults.add(fault));
        let after = History::of(self.format, &main.rows);
        let mut mended = Mended { bytes: bytes?, loss: main.loss, edit_marker: main.edit_marker, branches: Vec::new() };

        let mut is_seen = is_kept.clone();
        for &tip in tips.iter().skip(1) {
            let own: Vec<_> = self.strands.ancestry(tip).take_while(|&index| !is_seen[index]).collect();
            own.iter().for_each(|&index| is_seen[index] = true);
            if mended.branches.len() < BRANCHES && own.iter().any(|&index| self.strands.rows[index].is_content) {
                let shared = self.strands.ancestry(tip).filter(|&index| in_main[index]).count();
                let (rows, number) = (self.strands.path(self.format, header, Some(tip)), mended.branches.len() + 1);
                let mut branch = copies::branch(self.format, header, rows, shared, number, surroundings)?;
                let bytes = sendable::finish(&mut branch, self.encoding, surroundings)?;
                // A check keeps only their number, and would otherwise hold the log once for each.
                mended.branches.push(if self.limit == Limit::CHECK { Vec::new() } else { bytes });
                self.strands.ancestry(tip).for_each(|index| is_kept[index] = true);
            }
        }
        let dropped = self.strands.distinct().filter(|&index| !is_kept[index]);
        dropped.for_each(|index| mended.loss.count(&self.strands.rows[index]));
        (mended.loss.unreadable_bytes, mended.loss.versions) = (self.salvage.unreadable_bytes, mended.branches.len());
        Ok((mended, after))
    }
}

fn header_line(format: u32, header: &Header) -> String {
    let mut line = json!({
        "type": "session", "version": format, "id": header.id, "createdAt": header.created_at, "cwd": header.cwd,
        "parentSession": header.parent_session, "seedLength": header.seed_length.filter(|_| format < 2),
        "isSeeded": (format >= 2).then_some(header.is_seeded.unwrap_or_default()), "origin": header.origin,
        "delegationDepth": u8::from(header.subagent_of().is_some()), "agentPreset": header.agent_preset,
    });
    if let Value::Object(members) = &mut line {
        members.retain(|_, value| !value.is_null());
    }
    json::write(&line)
}
