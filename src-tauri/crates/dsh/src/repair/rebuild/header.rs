//! Makes the header keep its rules, and agree with the events on whether any are inherited.

use super::cures::apply;
use super::{CURES, RebuildResult, unparsed};
use crate::json;
use crate::repair::fault::{Cure, Fault, FaultKind, Faults};
use crate::repair::row::{Row, set};
use crate::validity::stepwise::{inspect, is_seed_marker, judge_header};

pub fn cure(format: u32, header: &str, rows: &[Row], faults: &mut Faults) -> RebuildResult<String> {
    let mut header = header.to_owned();
    let is_seeded = rows.iter().any(|row| row.kind == "session/end-seed" && row.read(is_seed_marker) == Some(true));
    for _ in 0..CURES {
        let mut document = json::parse_document(&header).map_err(unparsed)?;
        if let Some(breach) = inspect(&header, |header| judge_header(format, header).next()).map_err(unparsed)? {
            faults.add(Fault::of(format, &breach));
            apply(breach.edit.as_ref().ok_or_else(|| breach.message.clone())?, format, &mut document);
        } else if format >= 2 && document["isSeeded"] != is_seeded {
            let detail = "the header and the events disagree on whether any are inherited";
            faults.add(Fault::unopenable(FaultKind::BrokenRule, Cure::Consent, detail));
            set(&mut document, "/isSeeded", is_seeded);
        } else {
            return Ok(header);
        }
        header = json::write(&document);
    }
    Err("the header breaks too many rules".into())
}
