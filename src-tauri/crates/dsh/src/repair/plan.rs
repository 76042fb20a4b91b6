//! The whole repair of one file, worked out in memory. A diagnosis is what this finds on its way.

use std::io;

use serde_json::{Value, json};

use super::fault::{Cure, Fault, FaultKind, Faults};
use super::rebuild::{Outcome, Rebuilt, rebuild};
use super::row::{Row, encode};
use super::salvage::Salvage;
use super::strands::Strands;
use super::{Mended, copies};
use crate::log::{Header, Log};
use crate::validity::stepwise::{inspect, is_seed_marker};
use crate::{Encoding, json, validity};

/// The content of further strands counts as lost.
const BRANCHES: usize = 16;

pub struct Plan {
    pub faults: Faults,
    pub format: u32,
    encoding: Encoding,
    salvage: Salvage,
    strands: Strands,
}

impl Plan {
    pub fn of(log: &Log, bytes: &[u8]) -> io::Result<Self> {
        let mut salvage = Salvage::of(bytes, log.encoding)?;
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
        let mut plan = Self { faults, format, encoding: log.encoding, salvage, strands };
        if !plan.is_lossless() {
            plan.faults.0.iter_mut().for_each(|fault| fault.cure = fault.cure.max(Cure::Consent));
        }
        Ok(plan)
    }

    /// Whether the log can be written anew with every event that it has, and nothing unreadable is left behind.
    fn is_lossless(&self) -> bool {
        self.salvage.header.is_some() && self.salvage.unreadable_bytes == 0
    }

    /// Frames the same lines properly and leaves out repeats. `bytes` is the file.
    pub fn mend_without_loss(self, bytes: &[u8]) -> io::Result<Mended> {
        let cured: Vec<_> = self.faults.0.iter().filter(|it| it.cure == Cure::Auto).map(|it| it.kind).collect();
        let bytes = match (&cured[..], &self.salvage.header) {
            ([], _) | (_, None) => bytes.to_vec(),
            ([FaultKind::TrailingZeros], _) => bytes[..self.salvage.zeros_at.unwrap_or(bytes.len())].to_vec(),
            (_, Some(header)) => {
                let repeats_go = cured.contains(&FaultKind::RepeatedBatch);
                let kept: Vec<_> =
                    if repeats_go { self.strands.distinct().collect() } else { (0..self.strands.rows.len()).collect() };
                encode(header, kept.into_iter().map(|index| &self.strands.rows[index]), self.encoding)?
            }
        };
        Ok(Mended { bytes, cured, ..Mended::default() })
    }

    /// Adds to [`Self::faults`] what the rules find in the strand that is kept.
    pub fn mend(&mut self, spare_header: Option<&Header>) -> Outcome<Mended> {
        if self.faults.has(FaultKind::Unreadable) {
            return Err("the file holds nothing to keep".into());
        }
        let header = self.salvage.header.clone().or_else(|| Some(header_line(self.format, spare_header?)));
        let header = header.ok_or("the header is lost, and none is known to take its place")?;
        let tips = self.strands.tips();
        let mut is_kept = vec![false; self.strands.rows.len()];
        tips.first().into_iter().flat_map(|&tip| self.strands.ancestry(tip)).for_each(|index| is_kept[index] = true);
        let in_main = is_kept.clone();
        let mut main =
            rebuild(self.format, &header, tips.first().map(|&tip| self.path(&header, tip)).unwrap_or_default())?;
        let is_header_lost = self.salvage.header.is_none();
        main.faults.0.retain(|fault| !is_header_lost || fault.kind != FaultKind::BrokenRule);
        main.faults.0.drain(..).for_each(|fault| self.faults.add(fault));
        let mut mended = Mended { bytes: accepted(&main, self.encoding)?, loss: main.loss, ..Mended::default() };

        let mut is_seen = is_kept.clone();
        for &tip in tips.iter().skip(1) {
            let own: Vec<_> = self.strands.ancestry(tip).take_while(|&index| !is_seen[index]).collect();
            own.iter().for_each(|&index| is_seen[index] = true);
            if mended.branches.len() < BRANCHES && own.iter().any(|&index| self.strands.rows[index].is_content) {
                let shared = self.strands.ancestry(tip).filter(|&index| in_main[index]).count();
                let number = mended.branches.len() + 1;
                let branch = copies::branch(self.format, &header, self.path(&header, tip), shared, number)?;
                mended.branches.push(accepted(&branch, self.encoding)?);
                self.strands.ancestry(tip).for_each(|index| is_kept[index] = true);
            }
        }
        let dropped = self.strands.distinct().filter(|&index| !is_kept[index]);
        dropped.for_each(|index| mended.loss.count(&self.strands.rows[index]));
        mended.loss.unreadable_bytes = self.salvage.unreadable_bytes;
        Ok(Mended { cured: self.faults.0.iter().map(|it| it.kind).collect(), edit_marker: main.edit_marker, ..mended })
    }

    /// With the rows of the log's seed marked.
    fn path(&self, header: &str, tip: usize) -> Vec<Row> {
        let mut rows = self.strands.path(tip);
        let inherited = if self.format < 2 {
            let length = inspect(header, |header| header["seedLength"].count()).unwrap_or_default();
            rows.partition_point(|row| row.seq < length)
        } else {
            let is_marker = |row: &Row| row.kind == "session/end-seed" && row.read(is_seed_marker) == Some(true);
            rows.iter().rposition(is_marker).unwrap_or_default()
        };
        rows[..inherited].iter_mut().for_each(|row| row.is_inherited = true);
        rows
    }
}

/// The bytes of a log, if they pass every rule.
pub fn accepted(log: &Rebuilt, encoding: Encoding) -> Outcome<Vec<u8>> {
    let bytes = encode(&log.header, &log.rows, encoding).map_err(|error| error.to_string())?;
    match validity::check_bytes(&bytes, encoding).first() {
        Some(violation) => Err(format!("even a mended copy breaks a rule: {violation}").into()),
        None => Ok(bytes),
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
