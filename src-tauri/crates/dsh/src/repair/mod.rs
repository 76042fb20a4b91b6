//! Says what is wrong with a log, and makes the bytes of one that DSH accepts.
//!
//! A repair gets what text it can out of the file, sorts the rows by who wrote them, and writes the strand that goes
//! on longest anew, one judged event at a time.

mod call_ids;
mod copies;
mod fault;
mod frames;
mod plan;
mod rebuild;
mod renumber;
mod row;
mod salvage;
mod strands;

use std::io::ErrorKind;

use fault::Faults;
pub use fault::{Cure, Effect, Fault, FaultKind};
use plan::Plan;
use serde_json::Value;

use crate::log::{Header, Log, NEWEST_FORMAT, Position, Reader};
use crate::validity::Rule;
use crate::validity::stepwise::Scan;
use crate::{At, Error, Result};

/// A repair holds the whole log in memory, so one with more text than this is only diagnosed.
pub const MEND_LIMIT: u64 = 512 << 20;
/// From about here on DSH runs out of memory as it opens a log.
const HUGE_LINES: u64 = 1_000_000;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Without it, only the cures that lose nothing are applied.
    pub consent: bool,
    /// Takes the place of a lost header.
    pub header: Option<Header>,
}

/// What neither the mended log nor its branches hold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Loss {
    pub turns: u32,
    pub messages: u32,
    pub events: u64,
    pub unreadable_bytes: u64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mended {
    /// The whole new log, encoded as the old one's name says.
    pub bytes: Vec<u8>,
    pub cured: Vec<FaultKind>,
    pub loss: Loss,
    /// Whole logs, each a fork of this one, for content that has no place in it.
    pub branches: Vec<Vec<u8>>,
    /// The data of the log's own message-edit version marker, if that had to go.
    pub edit_marker: Option<Value>,
}

/// One fault for each kind that the log has. A healthy log is only streamed.
pub fn diagnose(log: &Log) -> Result<Vec<Fault>> {
    let scan = Scan::of(Reader::open(log, Position::default())?)?;
    if log.format.max(scan.format) > NEWEST_FORMAT {
        return Ok(Vec::new());
    }
    // What looks like a torn last frame can be a damaged length with whole frames behind it.
    let mut faults = if scan.findings.is_empty() && !scan.torn { Faults::default() } else { examine(log, &scan)? };
    if scan.lines >= HUGE_LINES || scan.decoded_bytes > MEND_LIMIT {
        let detail = format!("it holds {} events in {} MiB", scan.lines, scan.decoded_bytes >> 20);
        faults.add(Fault { kind: FaultKind::Huge, effect: Effect::Untidy, cure: Cure::Consent, detail });
    }
    Ok(faults.0)
}

/// Tries the repair, to learn the causes of what `scan` found and whether they can be cured.
fn examine(log: &Log, scan: &Scan) -> Result<Faults> {
    let found = || scan.findings.iter().map(|finding| Fault::of(scan.format, finding));
    let mut plan = match read(log).and_then(|bytes| Plan::of(log, &bytes).at(&log.path)) {
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::FileTooLarge => {
            let mut faults = Faults::default();
            found().for_each(|fault| faults.add(Fault { cure: Cure::None, ..fault }));
            return Ok(faults);
        }
        plan => plan?,
    };
    if scan.findings.is_empty() && plan.faults.0.is_empty() {
        return Ok(plan.faults);
    }
    let is_curable = plan.mend(Some(&stand_in_header(log))).is_ok();
    let mut faults = plan.faults;
    // A cure can hide that DSH refuses the same event for a second reason, and sooner.
    for fault in found() {
        if faults.0.iter().all(|known| fault.effect < known.effect) {
            faults.add(fault);
        }
    }
    if scan.findings.iter().all(|finding| finding.rule == Rule::WellFormedText) && scan.torn {
        faults.0.iter_mut().filter(|it| it.kind == FaultKind::BadFrame).for_each(|it| it.effect = Effect::Untidy);
    }
    faults.0.iter_mut().filter(|it| !is_curable && it.cure == Cure::Consent).for_each(|it| it.cure = Cure::None);
    Ok(faults)
}

fn stand_in_header(log: &Log) -> Header {
    let directory = log.path.parent().and_then(|directory| directory.file_name());
    Header {
        version: log.format,
        id: directory.map_or("session".into(), |name| name.to_string_lossy().into_owned()),
        created_at: 0,
        cwd: None,
        parent_session: None,
        seed_length: None,
        is_seeded: None,
        origin: None,
        agent_preset: None,
    }
}

/// The same file and options give the same bytes. A log with nothing to cure comes back as it is.
pub fn mend(log: &Log, options: &Options) -> Result<Mended> {
    let bytes = read(log)?;
    let mut plan = Plan::of(log, &bytes).at(&log.path)?;
    if log.format.max(plan.format) > NEWEST_FORMAT {
        return Err(Error::malformed(&log.path, "its format is newer than Moorage knows"));
    }
    if !options.consent {
        return plan.mend_without_loss(&bytes).at(&log.path);
    }
    let mended = plan.mend(options.header.as_ref()).map_err(|cause| Error::malformed(&log.path, cause))?;
    let is_untouched = mended.cured.is_empty() && crate::validity::check_bytes(&bytes, log.encoding).is_empty();
    Ok(if is_untouched { Mended { bytes, ..mended } } else { mended })
}

/// A valid log under a new id that holds the last `turns` turns. Only those are held in memory.
pub fn recent_turns(log: &Log, turns: u32) -> Result<Vec<u8>> {
    if log.format > NEWEST_FORMAT {
        return Err(Error::malformed(&log.path, "its format is newer than Moorage knows"));
    }
    plan::accepted(&copies::recent_turns(log, turns)?, log.encoding).map_err(|cause| Error::malformed(&log.path, cause))
}

fn read(log: &Log) -> Result<Vec<u8>> {
    let fits = log.path.metadata().at(&log.path)?.len() <= MEND_LIMIT;
    if fits { std::fs::read(&log.path) } else { Err(frames::too_large()) }.at(&log.path)
}
