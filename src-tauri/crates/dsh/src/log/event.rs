//! The envelope of an event, read without building a tree of its payload.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

use super::{Damage, Line, Log, Position, Reader};
use crate::{Result, json};

#[derive(Deserialize)]
pub struct Event<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    /// For a packed row of v0 and v1, that of its first chunk.
    #[serde(alias = "seq0")]
    pub seq: u64,
    #[serde(alias = "time0")]
    pub time: i64,
    #[serde(borrow)]
    data: &'a RawValue,
    #[serde(rename = "surfaceOp", borrow)]
    surface_op: Option<&'a RawValue>,
}

impl Event<'_> {
    /// None when the payload has another shape.
    pub fn data<T: DeserializeOwned>(&self) -> Option<T> {
        self.try_data().ok()
    }

    pub fn try_data<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        json::parse(self.data.get())
    }

    /// The payload for editing, as [`json::parse_document`] gives it.
    pub fn document(&self) -> serde_json::Result<serde_json::Value> {
        json::parse_document(self.data.get())
    }

    /// One member of the payload. What follows it, such as a reply's stream, is not even passed over.
    pub fn member<T: DeserializeOwned>(&self, path: &[&'static str]) -> serde_json::Result<T> {
        json::parse_member(self.data.get(), path)
    }

    pub fn size(&self) -> usize {
        self.data.get().len()
    }

    /// Whether it adds a message to the conversation, as opposed to replacing some for the model.
    pub fn appends(&self) -> bool {
        self.surface_op.is_some_and(|op| op.get() == "\"append\"")
    }

    /// How many seqs it takes: one, or one for each chunk of a packed row.
    fn count(&self) -> u64 {
        #[derive(Deserialize)]
        struct Packed {
            dt: Vec<IgnoredAny>,
        }
        let packed = matches!(&*self.kind, "text-chunks" | "reasoning-chunks" | "tool-call-chunks");
        1 + packed.then(|| self.data::<Packed>()).flatten().map_or(0, |row| row.dt.len() as u64)
    }
}

pub enum Step<'a> {
    Event(Position, Event<'a>),
    Damage(Damage),
}

/// Walks the events of a log and checks that their seqs are dense.
pub struct Events {
    pub(super) reader: Reader,
    /// None after damage, which explains the gap that follows it.
    expected: Option<u64>,
    pub(super) next_seq: u64,
}

impl Events {
    /// `seq` is that of the event at `start`. From the very start of a log, the header is passed over.
    pub fn open(log: &Log, start: Position, seq: u64) -> Result<Self> {
        Ok(Self { reader: Reader::open(log, start)?, expected: Some(seq), next_seq: seq })
    }

    /// Hands everything to `visit`, and stops early when that returns false.
    pub fn visit(&mut self, mut visit: impl FnMut(Step<'_>) -> bool) -> Result<()> {
        while let Some(line) = self.reader.next_line()? {
            let (at, line) = match line {
                Line::Whole(at, line) => (at, Ok(text_of(line))),
                Line::Damaged(damage) => (damage.at, Err(damage.cause)),
            };
            if at == Position::default() && line.is_ok() {
                continue;
            }
            let event = line.as_deref().map_err(String::clone).and_then(|line| {
                serde_json::from_str::<Event<'_>>(line).map_err(|error| format!("a line is not an event: {error}"))
            });
            let go_on = match event {
                Err(cause) => {
                    self.expected = None;
                    visit(Step::Damage(Damage { at, cause }))
                }
                Ok(event) => {
                    self.next_seq = event.seq.saturating_add(event.count());
                    let gap = self.expected.replace(self.next_seq).filter(|&expected| expected != event.seq);
                    gap.is_none_or(|expected| {
                        let cause = format!("event {} stands where event {expected} belongs", event.seq);
                        visit(Step::Damage(Damage { at, cause }))
                    }) && visit(Step::Event(at, event))
                }
            };
            if !go_on {
                break;
            }
        }
        Ok(())
    }
}

/// The lossy conversion is several times slower, even when it has nothing to replace.
fn text_of(line: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed)
}
