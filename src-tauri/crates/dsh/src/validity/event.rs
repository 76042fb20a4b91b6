//! One line of a log, as the rules see it.

use super::tree::Json;
use crate::log::is_packed;

pub struct EventTree<'t, 'a> {
    pub kind: &'t str,
    pub seq: u64,
    /// How many seqs it takes: one, or one for each chunk of a packed row.
    pub count: u64,
    pub line: &'t Json<'a>,
    pub data: &'t Json<'a>,
}

/// An inclusive stretch of seqs.
pub type SeqSpan = (u64, u64);

impl<'t, 'a> EventTree<'t, 'a> {
    /// None for a line without a type or a seq.
    pub fn of(line: &'t Json<'a>) -> Option<Self> {
        let (kind, data) = (line["type"].text()?, &line["data"]);
        let (seq, count) = if is_packed(kind) {
            (line["seq0"].count()?, data["dt"].unfolded().items().len() as u64 + 1)
        } else {
            (line["seq"].count()?, 1)
        };
        Some(Self { kind, seq, count, line, data })
    }

    /// Absent unless the event is of a type that the model is sent.
    pub fn message(&self) -> &'t Json<'a> {
        match self.kind {
            "user/message" => self.data,
            kind if is_surface(kind) => &self.data["message"],
            _ => &Json::Absent,
        }
    }

    pub fn appends(&self) -> bool {
        self.line["surfaceOp"].is("append")
    }

    pub fn blocks(&self, kind: &'static str) -> impl Iterator<Item = &'t Json<'a>> {
        self.message()["content"].items().iter().filter(move |block| block["type"].is(kind))
    }

    /// `sourceEventSeqs` in their order, with neighbours joined. None unless it is a list of seqs and ranges.
    pub fn sources(&self) -> Option<Vec<SeqSpan>> {
        let Json::List(entries) = &self.line["sourceEventSeqs"] else { return None };
        let mut spans = Vec::new();
        for entry in entries {
            let (first, last) = match entry.items() {
                [first, last] => (first.count()?, last.count()?),
                _ => (entry.count()?, entry.count()?),
            };
            (first <= last).then(|| extend(&mut spans, (first, last)))?;
        }
        Some(spans)
    }
}

pub fn extend(spans: &mut Vec<SeqSpan>, (first, last): SeqSpan) {
    match spans.last_mut() {
        Some((_, end)) if *end + 1 == first => *end = last,
        _ => spans.push((first, last)),
    }
}

pub fn is_surface(kind: &str) -> bool {
    matches!(kind, "user/message" | "assistant/message" | "tool/result" | "system/message" | "developer/message")
}
