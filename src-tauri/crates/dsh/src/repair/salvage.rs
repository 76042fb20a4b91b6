//! Turns a damaged file into its header and its rows, in the order in which they were written.

use std::collections::BTreeSet;
use std::io;

use memchr::memmem;

use super::fault::{Cure, Fault, FaultKind, Faults};
use super::frames::{self, FramePiece};
use super::row::{Row, message_type};
use crate::log::Log;
use crate::validity::stepwise::{Json, inspect, is_header};
use crate::{Encoding, json};

/// A repair holds the whole log in memory, so one with more text than this is only diagnosed.
pub const MEND_LIMIT: u64 = 512 << 20;
/// A check tries the repair of a log up to this size. Of a larger one, only a preview says what a repair changes.
pub const CHECK_LIMIT: u64 = 16 << 20;
/// Fewer bytes cannot have been a frame with an event in it.
const SMALLEST_FRAME: usize = 64;
/// How many places of a broken line are tried as the start of an event.
const RESTARTS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub struct Limit {
    bytes: u64,
    /// What a row counts for besides its text.
    row: u64,
    /// Editing a line takes up to 30 times its length.
    line: u64,
}

impl Limit {
    pub const MEND: Self = Self { bytes: MEND_LIMIT, row: 128, line: MEND_LIMIT };
    pub const CHECK: Self = Self { bytes: CHECK_LIMIT, row: 256, line: CHECK_LIMIT / 16 };

    pub fn read(self, log: &Log) -> io::Result<Vec<u8>> {
        if log.path.metadata()?.len() > self.bytes {
            return Err(too_large(self.bytes));
        }
        std::fs::read(&log.path)
    }
}

impl Default for Limit {
    fn default() -> Self {
        Self::MEND
    }
}

pub fn too_large(limit: u64) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("a log of more than {} MiB is not mended", limit >> 20))
}

#[derive(Default)]
pub struct Salvage {
    pub header: Option<String>,
    pub rows: Vec<Row>,
    /// The indexes of the rows that come right after unreadable bytes.
    pub after_damage: BTreeSet<usize>,
    pub unreadable_bytes: u64,
    /// Whether the last frame is among them.
    pub lacks_end: bool,
    /// Whether the first events came in a frame that decodes.
    pub has_whole_first_frame: bool,
    pub faults: Faults,
    /// Where nothing but zeros follows.
    pub zeros_at: Option<usize>,
    /// The start of a line that the next piece may finish.
    unfinished: Vec<u8>,
    /// Of the piece being read.
    offset: usize,
    size: u64,
    limit: Limit,
}

impl Salvage {
    pub fn of(bytes: &[u8], encoding: Encoding, limit: Limit) -> io::Result<Self> {
        let mut salvage = Self { limit, ..Self::default() };
        if encoding == Encoding::Plain && !frames::starts_with_frame(bytes) {
            salvage.take_text(bytes)?;
        } else {
            if encoding == Encoding::Plain {
                salvage.note(FaultKind::FirstFrame, Cure::Auto, "the log is compressed, and its name says plain text");
            }
            frames::each_piece(bytes, limit.bytes, |offset, piece| {
                salvage.offset = offset;
                salvage.take_piece(piece, bytes.len())
            })?;
        }
        // In plain text, a last event without its newline is a write in progress.
        if encoding == Encoding::Zstd || salvage.header.is_none() {
            salvage.finish_line()?;
        }
        Ok(salvage)
    }

    fn take_piece(&mut self, piece: FramePiece, file_length: usize) -> io::Result<()> {
        let is_first = self.offset == 0;
        match piece {
            FramePiece::Frame(text) => {
                if !self.unfinished.is_empty() && self.header.is_some() {
                    self.note(FaultKind::BadFrame, Cure::Auto, "a frame ends in the middle of a line");
                }
                if is_first && memchr::memchr(b'\n', &text).is_none_or(|end| end + 1 < text.len()) {
                    self.note(FaultKind::FirstFrame, Cure::Auto, "the first frame is not the header alone");
                }
                let is_first_of_events = self.rows.is_empty() && self.unreadable_bytes == 0;
                self.take_text(&text)?;
                self.has_whole_first_frame |= is_first_of_events && !self.rows.is_empty();
                Ok(())
            }
            FramePiece::Plain(text) => {
                self.note(FaultKind::PlainUnderZstdName, Cure::Auto, "text that is not compressed");
                self.take_text(&text)?;
                self.finish_line()
            }
            FramePiece::Torn(text) => {
                self.finish_line()?;
                self.take_text(&text)?;
                self.unfinished.clear();
                Ok(())
            }
            FramePiece::Junk { length, all_zeros, was_frame, text } => {
                self.finish_line()?;
                let is_last = self.offset + length == file_length;
                if is_last && all_zeros {
                    self.zeros_at = Some(self.offset);
                    self.note(FaultKind::TrailingZeros, Cure::Auto, &format!("{length} zeros follow the last frame"));
                    return Ok(());
                }
                self.take_text(&text)?;
                self.unfinished.clear();
                let kind = if is_last && !was_frame { FaultKind::TrailingJunk } else { FaultKind::BadFrame };
                self.lacks_end = is_last && (was_frame || length >= SMALLEST_FRAME);
                self.lose(kind, length, "are not a frame that decodes");
                Ok(())
            }
        }
    }

    pub fn take_text(&mut self, text: &[u8]) -> io::Result<()> {
        self.size += text.len() as u64;
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text) {
            let mut line = std::mem::take(&mut self.unfinished);
            line.extend_from_slice(&text[start..end]);
            self.take_line(&String::from_utf8_lossy(&line))?;
            start = end + 1;
        }
        self.unfinished.extend_from_slice(&text[start..]);
        if self.size > self.limit.bytes { Err(too_large(self.limit.bytes)) } else { Ok(()) }
    }

    /// Ends a line that no later piece will.
    fn finish_line(&mut self) -> io::Result<()> {
        if self.unfinished.is_empty() {
            return Ok(());
        }
        if self.header.is_some() {
            self.note(FaultKind::BadFrame, Cure::Auto, "a line has no end");
        }
        self.take_text(b"\n")
    }

    /// A writer that starts after half a line puts its event on the same line.
    fn take_line(&mut self, line: &str) -> io::Result<()> {
        self.size += self.limit.row;
        if line.len() as u64 > self.limit.line {
            return Err(too_large(self.limit.bytes));
        }
        if self.size > self.limit.bytes {
            return Err(too_large(self.limit.bytes));
        }
        if self.take_whole(line) {
            return Ok(());
        }
        let starts_event = |&at: &usize| {
            let opening = &line.as_bytes()[at..line.len().min(at + 96)];
            at > 0 && ["\"seq", "\"version\""].iter().any(|key| memmem::find(opening, key.as_bytes()).is_some())
        };
        let restart = (memmem::find_iter(line.as_bytes(), "{\"type\":").filter(starts_event).take(RESTARTS))
            .find(|&at| inspect(&line[at..], |_| ()).is_ok());
        let (before, after) = line.split_at(restart.unwrap_or(line.len()));
        for part in [before, after] {
            let is_litter = part.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\0')).is_empty();
            if !is_litter && !self.take_whole(part) {
                self.lose(FaultKind::BadFrame, part.len(), "of text are not an event");
            }
        }
        let kind = if self.rows.len() <= 1 { FaultKind::FirstFrame } else { FaultKind::BadFrame };
        if self.unreadable_bytes == 0 {
            self.note(kind, Cure::Auto, "a line is not one event");
        }
        Ok(())
    }

    fn take_whole(&mut self, line: &str) -> bool {
        let take = |tree: &Json<'_>| {
            if !is_header(tree) {
                return Row::of(line, tree).or_else(|| self.as_message(line)).map(|row| self.rows.push(row)).is_some();
            }
            match &self.header {
                None => self.header = Some(line.to_owned()),
                Some(header) if header == line => {
                    self.note(FaultKind::RepeatedBatch, Cure::Auto, "the header is repeated")
                }
                Some(_) => return false,
            }
            true
        };
        inspect(line, take).unwrap_or_default()
    }

    /// A message that has lost its type or its seq is still plainly one, and follows the row before it.
    fn as_message(&mut self, line: &str) -> Option<Row> {
        let mut event = json::parse_document(line).ok()?;
        event["type"] = message_type(&event)?.into();
        if !event["seq"].is_u64() {
            event["seq"] = self.rows.last().map_or(0, Row::end).into();
        }
        self.note(FaultKind::BrokenRule, Cure::Consent, "a message has no type or no seq");
        Row::parse(&json::write(&event))
    }

    fn lose(&mut self, kind: FaultKind, length: usize, what: &str) {
        self.unreadable_bytes += length as u64;
        self.after_damage.insert(self.rows.len());
        self.note(kind, Cure::Consent, &format!("{length} bytes {what}"));
    }

    fn note(&mut self, kind: FaultKind, cure: Cure, what: &str) {
        self.faults.add(Fault::unopenable(kind, cure, format!("{what} (at byte {})", self.offset)));
    }
}
