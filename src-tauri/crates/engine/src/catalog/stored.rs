//! One session directory and what has been read of it so far.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use api::{Code, Problem, SessionRef};
use dsh::lease::Lease;
use dsh::log::{Header, NEWEST_FORMAT, Opening, Summary};
use dsh::records::cache::Glance;
use dsh::store::SessionDir;

use crate::problem::{Or, Result};

/// Immutable: a directory that changes gets a new one.
#[derive(Debug)]
pub struct Stored {
    pub dir: SessionDir,
    pub opening: Result<Opening>,
    /// DSH's cached answer, shown until the log is read.
    pub glance: Option<Glance>,
    pub misplaced: bool,
    pub diagnosis: OnceLock<Result<crate::doctor::Diagnosis>>,
    summary: OnceLock<Result<Arc<Summary>>>,
    /// Of the same log before it changed.
    earlier: Option<Arc<Summary>>,
    was_seen_unleased: AtomicBool,
}

impl Stored {
    /// Reads only the header.
    pub fn read(dir: SessionDir, before: Option<&Self>) -> Self {
        let opening = Opening::read(dir.newest()).or_code(Code::HeaderUnreadable);
        let same_log = before.filter(|before| before.opening == opening && before.dir.newest() == dir.newest());
        let earlier = same_log.and_then(|before| before.latest_summary().cloned());
        Self {
            dir,
            opening,
            glance: None,
            misplaced: false,
            diagnosis: OnceLock::new(),
            summary: OnceLock::new(),
            earlier,
            was_seen_unleased: AtomicBool::new(false),
        }
    }

    pub fn header(&self) -> Option<&Header> {
        self.opening.as_ref().ok()?.header.as_ref()
    }

    /// From the header, else from the directory's name.
    pub fn id(&self) -> String {
        let from_name = || dsh::naming::unescape_id(&self.dir.path.file_name().unwrap_or_default().to_string_lossy());
        self.header().map_or_else(from_name, |header| header.id.clone())
    }

    pub fn reference(&self, key: &str) -> SessionRef {
        SessionRef { id: key.to_owned(), created_at: self.header().map(|header| header.created_at) }
    }

    pub fn cwd(&self) -> Option<&str> {
        self.header()?.cwd.as_deref()
    }

    pub fn subagent_of(&self) -> Option<&str> {
        self.header()?.subagent_of()
    }

    /// Reads the log, or what it has grown by, on the first call.
    pub fn summary(&self) -> Result<&Arc<Summary>> {
        let read = || Summary::read(self.dir.newest(), self.header(), self.earlier.as_deref());
        self.summary.get_or_init(|| read().map(Arc::new).or_code(Code::LogDamaged)).as_ref().map_err(Problem::clone)
    }

    /// Probing a free lease can trip DSH up, so that is done once: whoever takes it next also writes to the log.
    pub fn is_leased(&self) -> bool {
        let is_held =
            !self.was_seen_unleased.load(Ordering::Relaxed) && Lease::is_held(&self.dir.path).unwrap_or(false);
        self.was_seen_unleased.store(!is_held, Ordering::Relaxed);
        is_held
    }

    pub fn is_read(&self) -> bool {
        self.summary.get().is_some()
    }

    /// A failed read may succeed later, with no change to the file.
    pub fn failed_to_read(&self) -> bool {
        self.opening.is_err() || self.summary.get().is_some_and(Result::is_err)
    }

    /// Without reading anything.
    pub fn latest_summary(&self) -> Option<&Arc<Summary>> {
        self.summary.get().and_then(|summary| summary.as_ref().ok()).or(self.earlier.as_ref())
    }

    /// Without reading anything.
    pub fn title(&self) -> Option<String> {
        let cached = || self.glance.as_ref()?.title.clone();
        match self.latest_summary() {
            Some(summary) if summary.damage.is_some() => summary.display_title().map(str::to_owned).or_else(cached),
            Some(summary) => summary.display_title().map(str::to_owned),
            None => cached(),
        }
    }

    /// The header of a log that may be rewritten, or why it may not.
    pub fn sound_header(&self) -> Result<&Header> {
        let header = self.header_wherever_it_lies()?;
        if self.misplaced { Err(Problem::from(Code::Misplaced).at(&self.dir.path)) } else { Ok(header) }
    }

    pub fn header_wherever_it_lies(&self) -> Result<&Header> {
        let log = self.dir.newest();
        if log.format > NEWEST_FORMAT {
            return Err(Problem::from(Code::TooNew).at(&log.path).because(format!("format v{}", log.format)));
        }
        match self.opening.as_ref().map_err(Problem::clone)? {
            Opening { header: Some(header), fault: None, .. } => Ok(header),
            Opening { fault, .. } => {
                let cause = fault.as_ref().map(ToString::to_string).unwrap_or_default();
                Err(Problem::from(Code::HeaderUnreadable).at(&log.path).because(cause))
            }
        }
    }

    /// What is known to be wrong with it, without reading anything.
    pub fn problem(&self) -> Option<Problem> {
        self.sound_header().err().or_else(|| match self.summary.get()? {
            Ok(summary) => Some(self.damaged(summary.damage.as_ref()?)),
            Err(problem) => Some(problem.clone()),
        })
    }

    pub fn damaged(&self, cause: impl ToString) -> Problem {
        Problem::from(Code::LogDamaged).at(&self.dir.newest().path).because(cause)
    }
}
