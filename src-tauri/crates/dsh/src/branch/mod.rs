//! A new, self-contained log made from the start of another, which DSH continues today and after it migrates it.
//!
//! Every inherited event keeps its seq, so no reference between events needs remapping. One of an unknown type
//! is inherited as it is, since it may be a newer DSH's own.

mod carried;
mod turns;
mod writer;

pub use turns::{Turn, TurnPrompt, TurnReply, Turns};

use std::collections::HashSet;

use crate::image::ImageState;
use crate::log::{Header, NEWEST_FORMAT, Reader, Summary, WorkingDirectory};
use crate::validity::Rule;
use crate::validity::stepwise::{Breach, Refuser, Scan};
use crate::{Encoding, Home};

/// All that decides a branch's bytes, so that writing it again gives the same log.
#[derive(Debug, Clone, PartialEq)]
pub struct Branch {
    pub id: String,
    pub created_at: i64,
    pub title: String,
    pub preset: Option<String>,
    /// Where the source's tools run now. It replaces an inherited directory that a move has left behind.
    pub directory: Option<WorkingDirectory>,
    pub cut: Cut,
}

/// How much of the source a branch keeps. [`Turns`] finds the places where a log may be cut.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cut {
    /// The seq of the first event that is left out.
    pub before: u64,
    /// It falls between two steps, so the branch ends the turn itself.
    pub ends_turn: bool,
    /// It falls where DSH exited in mid-turn, so the branch ends what was open.
    pub is_interrupted: bool,
    /// The next turn is run again, and gets the notices that DSH had queued for it.
    pub keeps_notices: bool,
    pub rewording: Option<Rewording>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rewording {
    pub seq: u64,
    pub block: usize,
    pub text: String,
}

/// A complete log that is not on disk yet.
#[derive(Clone, PartialEq)]
pub struct NewLog {
    pub header: Header,
    /// What DSH's list needs of it: the title, the counts and the time of the last prompt.
    pub summary: Summary,
    pub encoding: Encoding,
    pub bytes: Vec<u8>,
}

impl NewLog {
    /// Why DSH would refuse it, now or after an upgrade. With `must_work`, also why it would open it in vain.
    pub fn objection(&self, home: &Home, must_work: bool) -> Option<String> {
        let scan = match Reader::of_bytes(&self.bytes, self.encoding).and_then(Scan::of) {
            Ok(scan) => scan,
            Err(error) => return Some(error.to_string()),
        };
        let stands = |breach: &&Breach| match breach.refuser {
            // A later DSH may have written that block, and can then send it.
            Refuser::InUse(_) if breach.rule == Rule::BlockType && scan.format == NEWEST_FORMAT => false,
            Refuser::InUse(first) => must_work && scan.format >= first,
            _ => breach.when(scan.format).is_some(),
        };
        if let Some(breach) = scan.breaches.iter().find(stands) {
            return Some(breach.describe());
        }
        if !must_work {
            return None;
        }
        let mut seen = HashSet::new();
        let mut images = scan.sent.images.iter().filter(|image| seen.insert(&image.reference));
        let spoilt = images.find(|image| image.reference.check(home, scan.format) != ImageState::Sound)?;
        Some(format!("event {}: its image is missing, unreadable or not what its reference says", spoilt.seq))
    }
}

impl std::fmt::Debug for NewLog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes of {}", self.bytes.len(), self.header.id)
    }
}
