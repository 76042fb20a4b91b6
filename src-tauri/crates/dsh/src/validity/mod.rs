//! The rules that a log must keep for DSH to open and continue it, today and after an upgrade.
//!
//! A log is streamed once. The rules remember seqs and digests, and no more text than that of one reply.

mod assembly;
mod breach;
mod calls;
mod checker;
mod compaction;
mod content;
mod early;
mod event;
mod inbox;
mod lifecycle;
mod limits;
mod messages;
mod page;
mod references;
mod scan;
mod seed;
mod sent;
mod shape;
mod shapes;
pub(crate) mod stepwise;
mod stream;
mod surface;
pub(crate) mod tokens;
pub(crate) mod tree;
mod vocabulary;

use std::fmt;

pub use breach::{Rule, Site};
pub use content::Sender;
pub use limits::{HUGE_LINES, MOST_VALUES};

use crate::log::{Log, LogPosition, Reader};
use crate::{Encoding, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum When {
    /// The DSH that writes the log's format refuses to open or continue it.
    Now,
    /// Only a DSH that migrates it does.
    AfterUpgrade,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    pub rule: Rule,
    /// None for the header and for bytes that hold no event.
    pub seq: Option<u64>,
    pub message: String,
    pub when: When,
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seq {
            Some(seq) => write!(out, "event {seq}: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

/// The first few violations of each rule, in the order of the log. Its header says which format's rules apply.
pub fn check(log: &Log) -> Result<Vec<Violation>> {
    Ok(scan::Scan::of(Reader::open(log, LogPosition::default())?)?.violations())
}

pub fn check_bytes(bytes: &[u8], encoding: Encoding) -> Vec<Violation> {
    match Reader::of_bytes(bytes, encoding).and_then(scan::Scan::of) {
        Ok(scan) => scan.violations(),
        Err(error) => vec![Violation { rule: Rule::Frame, seq: None, message: error.to_string(), when: When::Now }],
    }
}
