//! The rules that a log must keep for DSH to open and continue it, today and after an upgrade.
//!
//! A log is streamed once. The rules remember seqs and digests, and no more text than that of one reply.

mod assembly;
mod calls;
mod checker;
mod compaction;
mod content;
mod early;
mod event;
mod finding;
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
mod stream;
mod surface;
mod tree;
mod vocabulary;

use std::fmt;

pub use content::Speaker;
pub use finding::{Rule, Site};
pub use limits::{HUGE_LINES, MOST_VALUES};

use crate::log::{Log, Position, Reader};
use crate::{Encoding, Result};

/// What a repair needs to try the rules on one event at a time.
pub(crate) mod stepwise {
    pub use super::checker::Checker;
    pub use super::content::{blocks as content_blocks, judge as judge_content};
    pub use super::early::Converter;
    pub use super::event::{Event, is_surface};
    pub use super::finding::{Edit, Excuse, Finding, Refuser};
    pub use super::lifecycle::{Move, Phase, Role};
    pub use super::limits::excess;
    pub use super::scan::{Scan, is_header};
    pub use super::seed::is_seed_marker;
    pub use super::shapes::judge_header;
    pub use super::surface::{NodeKind, range_keys};
    pub use super::tree::{Json, hash, inspect};
    pub use super::vocabulary::knows;
}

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
    Ok(scan::Scan::of(Reader::open(log, Position::default())?)?.violations())
}

pub fn check_bytes(bytes: &[u8], encoding: Encoding) -> Vec<Violation> {
    match Reader::of_bytes(bytes, encoding).and_then(scan::Scan::of) {
        Ok(scan) => scan.violations(),
        Err(error) => vec![Violation { rule: Rule::Frame, seq: None, message: error.to_string(), when: When::Now }],
    }
}
