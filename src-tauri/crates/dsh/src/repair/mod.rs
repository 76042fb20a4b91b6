//! Says what is wrong with a log, and makes the bytes of one that DSH accepts.

mod fault;

pub use fault::{Cure, Effect, Fault, FaultKind};
use serde_json::Value;

use crate::log::{Header, Log};
use crate::validity::{self, Rule};
use crate::{At, Error, Result};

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

/// One fault for each kind that the log has.
pub fn diagnose(log: &Log) -> Result<Vec<Fault>> {
    let fault = |broken: validity::Violation| Fault {
        kind: if broken.rule == Rule::Frame { FaultKind::BadFrame } else { FaultKind::BrokenRule },
        effect: Effect::Unopenable,
        cure: Cure::None,
        detail: broken.to_string(),
    };
    Ok(validity::check(log)?.into_iter().map(fault).collect())
}

pub fn mend(log: &Log, _options: &Options) -> Result<Mended> {
    match diagnose(log)?.first() {
        Some(fault) => Err(Error::malformed(&log.path, &fault.detail)),
        None => Ok(Mended { bytes: std::fs::read(&log.path).at(&log.path)?, ..Mended::default() }),
    }
}

/// A valid log under a new id that holds the last `turns` turns.
pub fn recent_turns(log: &Log, turns: u32) -> Result<Vec<u8>> {
    Err(Error::malformed(&log.path, format!("its last {turns} turns cannot be copied")))
}
