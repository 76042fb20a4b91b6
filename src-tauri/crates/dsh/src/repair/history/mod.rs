//! The history that the model is sent, folded from rows.
//!
//! This knows nothing of the cures. It reads the rows before and after, and whatever differs is shown to the user.

mod differences;
mod images;
mod words;

use std::collections::BTreeSet;

pub use differences::{Difference, DifferenceKind, gap};
use serde_json::Value;
use words::Wording;
pub use words::words_of;

use super::content::items;
use super::row::{Row, message_type};
use crate::inbox::{Inbox, SPLICED, Splice};
use crate::validity::Sender;
use crate::validity::stepwise::{Calls, EventRole, Json, knows, range_keys};

struct HistoryMessage {
    /// The seq by which a replacement names it.
    seq: Option<u64>,
    /// Its words are read again from here when they are quoted, so that a long log is not held once more.
    row: Row,
    speaker: Sender,
    /// For a replacement, that of the first message it replaces.
    turn: u64,
    replaces: bool,
    digest: u64,
    is_sent: bool,
    images: Vec<images::HistoryImage>,
}

#[derive(Default)]
pub struct History {
    format: u32,
    messages: Vec<HistoryMessage>,
    /// Prompts that wait, and are sent with the next turn. None if a hole leaves that open.
    queued: Option<Vec<HistoryMessage>>,
    next_turn: u64,
    /// The rows that mean to replace messages and do not say so as DSH requires, with the seqs of those messages.
    pub misworded: Vec<(usize, Vec<u64>)>,
    /// The turns in which a row means to replace messages and names none.
    aimless: Vec<u64>,
    /// DSH answers the calls that a crash left open, in other words for those that were made. True for these.
    open_calls: Vec<bool>,
}

fn open_calls(rows: &[Row]) -> Vec<bool> {
    let mut calls = Calls::default();
    let last_end = rows.iter().rposition(|row| matches!(row.step.role, EventRole::StepEnd | EventRole::TurnEnd));
    for row in &rows[last_end.unwrap_or_default()..] {
        row.read(|event| calls.record(event));
    }
    calls.unanswered().iter().map(|id| calls.made_at(id).is_some()).collect()
}

/// None for a row that is no message. One of an unknown type counts if it claims a place among the messages.
pub fn speaker(format: u32, row: &Row) -> Option<Sender> {
    if knows(format, &row.kind) {
        return Sender::of(&row.kind);
    }
    let event = row.document().ok().filter(|event| event.get("surfaceOp").is_some())?;
    if format >= 3 && event["ignorable"] == true {
        return None;
    }
    message_type(&event).and_then(Sender::of).or(Some(Sender::User))
}

impl History {
    pub fn of(format: u32, rows: &[Row]) -> Self {
        let (mut history, mut inbox) = (Self { format, ..Self::default() }, Inbox::default());
        let (mut turn, mut is_numbered, mut is_whole) = (0, false, true);
        for (index, row) in rows.iter().enumerate() {
            is_whole &= !row.follows_hole;
            if row.follows_hole {
                let resumes = rows[index..].iter().map(|row| row.step).find(|step| step.names_its_turn());
                let starts = resumes.is_some_and(|step| step.role == EventRole::TurnStart);
                turn = resumes.and_then(|step| step.turn).map_or(turn, |it| it.saturating_sub(u64::from(starts)));
            }
            match row.step.role {
                EventRole::TurnStart => (turn, is_numbered) = (row.step.turn.unwrap_or(turn + 1), true),
                EventRole::StepStart if !is_numbered => (turn, is_numbered) = (row.step.turn.unwrap_or(turn), true),
                EventRole::TurnEnd => is_numbered = false,
                _ => {}
            }
            if row.kind == SPLICED
                && let Some(splice) = Splice::salvaged(row.document().unwrap_or_default()["data"].take())
            {
                inbox.apply(splice);
            }
            if let Some(speaker) = speaker(format, row) {
                history.add(&rows[..=index], speaker, turn, is_whole);
            }
        }
        images::leave_out_oldest(format, &mut history.messages);
        history.open_calls = open_calls(rows);
        // DSH counts on from the last start that it sees.
        let last_start = rows.iter().rfind(|row| row.step.role == EventRole::TurnStart);
        let is_readable = |row: &Row| row.read(|event| *event.data != Json::Null) == Some(true);
        history.next_turn = match last_start {
            None if is_whole => 1,
            Some(start) if is_whole && is_readable(start) => start.step.turn.unwrap_or_default() + 1,
            _ => turn + 1,
        };
        let waiting = inbox.into_messages().map(|prompt| {
            let said = Wording::of(format, Sender::User, &prompt);
            HistoryMessage::new(&Row::added("user/message", 0, prompt), Sender::User, turn + 1, &said)
        });
        history.queued = is_whole.then(|| waiting.collect());
        history
    }

    /// Adds the last of `rows`.
    fn add(&mut self, rows: &[Row], speaker: Sender, turn: u64, is_whole: bool) {
        let [earlier @ .., row] = rows else { return };
        let event = row.document().unwrap_or_default();
        let mut message = HistoryMessage::new(row, speaker, turn, &Wording::in_event(self.format, speaker, &event));
        if event["surfaceOp"] == "append" {
            return self.messages.push(message);
        }
        let exact = self.exact_stretch(&event);
        match exact.or_else(|| self.meant_stretch(speaker, &event, earlier)) {
            Some((first, last)) => {
                (message.turn, message.replaces) = (self.messages[first].turn, true);
                let replaced: Vec<_> = self.messages.splice(first..=last, [message]).filter_map(|it| it.seq).collect();
                self.misworded.extend(exact.is_none().then_some((earlier.len(), replaced)));
            }
            None => {
                message.replaces = event["surfaceOp"].is_object() || event["surfaceOp"] == "replace";
                // After a hole, what it replaced may be lost.
                self.aimless.extend((message.replaces && is_whole).then_some(turn));
                self.messages.push(message);
            }
        }
    }

    fn position(&self, seq: &Value) -> Option<usize> {
        seq.as_u64().and_then(|seq| self.messages.iter().rposition(|message| message.seq == Some(seq)))
    }

    /// The stretch that DSH replaces.
    fn exact_stretch(&self, event: &Value) -> Option<(usize, usize)> {
        let (operation, [start, end]) = (&event["surfaceOp"], range_keys(self.format));
        let stretch = self.position(&operation[start]).zip(self.position(&operation[end]));
        stretch.filter(|(first, last)| first <= last && operation["op"] == "replace")
    }

    /// Where DSH refuses the event: from the first to the last message that it names in any way.
    fn meant_stretch(&self, speaker: Sender, event: &Value, earlier: &[Row]) -> Option<(usize, usize)> {
        let operation = &event["surfaceOp"];
        let ends =
            [["start", "startSeq"], ["end", "endSeq"]].map(|keys| keys.iter().find_map(|key| operation[key].as_u64()));
        let is_checkpoint = event["data"]["source"].get("compactionId").is_some();
        let summary = earlier.last().filter(|row| is_checkpoint && row.kind == "compaction/summary");
        let summary = summary.and_then(|row| row.document().ok()).unwrap_or_default();
        let cited = [&event["sourceEventSeqs"], &summary["data"]["shadowedSeqs"]].map(items).concat();
        let single: BTreeSet<_> = cited.iter().map(Value::as_u64).chain(ends).flatten().collect();
        let ranges: Vec<_> = cited.iter().filter_map(|range| Some(range[0].as_u64()?..=range[1].as_u64()?)).collect();
        let stretch = |is_named: &dyn Fn(u64) -> bool| {
            let fits = |it: &HistoryMessage| {
                it.seq.is_some_and(is_named) && (it.speaker == Sender::System) == (speaker == Sender::System)
            };
            self.messages.iter().position(fits).zip(self.messages.iter().rposition(fits))
        };
        let is_cited = |seq| single.contains(&seq) || ranges.iter().any(|range| range.contains(&seq));
        // A range can also be given by other events, such as the start and the end of a turn.
        let lies_between = |seq| ends[0].is_some_and(|start| start <= seq) && Some(seq) <= ends[1];
        if cited.is_empty() {
            stretch(&|seq| is_cited(seq) || lies_between(seq))
        } else {
            stretch(&is_cited).or_else(|| stretch(&lies_between))
        }
    }

    /// The seqs of its messages, in order.
    pub fn seqs(&self) -> impl Iterator<Item = u64> {
        self.messages.iter().filter_map(|message| message.seq)
    }
}

impl HistoryMessage {
    fn new(row: &Row, speaker: Sender, turn: u64, said: &Wording) -> Self {
        let is_sent = said.is_sent && (Sender::of(&row.kind).is_some() || !said.words.is_empty());
        Self {
            seq: row.placed_at.or(row.seq),
            row: row.clone(),
            speaker,
            turn,
            replaces: false,
            digest: said.digest,
            is_sent,
            images: said.images.clone(),
        }
    }
}
