//! Writes one strand anew. Each row is judged, cured and judged again, and is kept only once it breaks no rule.

mod brackets;
mod cures;
mod header;
mod intent;
mod messages;

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};

use serde_json::Value;

use super::fault::{Fault, FaultKind, Faults};
use super::renumber::{SeqMap, set_seq};
use super::row::{Row, set};
use super::{Installed, Loss, Surroundings, pairing};
use crate::json;
use crate::log::{NEWEST_FORMAT, is_chunk, is_packed};
use crate::validity::Rule;
use crate::validity::stepwise::{Breach, Checker, EventTree, Excuse, Move, Refuser, inspect, judge_content};

/// How far ahead a row that came too late is looked for.
const LOOKAHEAD: usize = 64;
/// How many cures one row gets, and how deeply one cure may call for others.
const CURES: usize = 256;
const DEPTH: u32 = 8;

pub type RebuildResult<T = ()> = Result<T, Cow<'static, str>>;

#[derive(Default)]
pub struct Rebuilt {
    pub header: String,
    pub rows: Vec<Row>,
    pub faults: Faults,
    pub loss: Loss,
    pub edit_marker: Option<Value>,
}

enum Next {
    JudgeAgain,
    Drop,
    /// It is placed once the system prompt is, and no call is open.
    Wait,
    /// An earlier row now says what it did.
    Absorbed,
}

struct Rebuilder<'a> {
    surroundings: &'a Surroundings<'a>,
    /// The old seqs of the messages that the model is still sent.
    sent: BTreeSet<u64>,
    checker: Checker,
    ahead: VecDeque<Row>,
    waiting: Vec<Row>,
    rebuilt: Rebuilt,
    seqs: SeqMap,
    /// Whether any row has a new seq, or is gone.
    moved: bool,
    /// After a hole, disorder is a consequence of the hole and no fault of its own.
    past_hole: bool,
    /// Whether a cure has changed the reply under way, which then no longer equals its chunks.
    reply_changed: bool,
    /// The turn and step of the last row that had them, as its writer numbered them.
    written_at: Option<Move>,
    time: i64,
    depth: u32,
    budget: usize,
}

/// The rows of a fork's seed are marked as inherited.
pub fn rebuild(
    format: u32,
    header: &str,
    mut rows: Vec<Row>,
    surroundings: &Surroundings<'_>,
) -> RebuildResult<Rebuilt> {
    let mut rebuilt = Rebuilt::default();
    let header = header::cure(format, header, &rows, &mut rebuilt.faults)?;
    if format < NEWEST_FORMAT || surroundings.installed == Installed::Known {
        intent::restore_types(format, &mut rows, &mut rebuilt.faults)?;
    }
    intent::unnest_calls(format, &mut rows, surroundings, &mut rebuilt.faults)?;
    let sent = intent::reword_replacements(format, &mut rows, &mut rebuilt.faults)?;
    brackets::end_turns_after_their_messages(&mut rows);
    for breach in pairing::restore(format, &mut rows, &sent).map_err(unparsed)? {
        rebuilt.faults.add(Fault::of(format, &breach));
    }
    let mut checker = inspect(&header, |header| Checker::new(format, header)).map_err(unparsed)?;
    checker.seed.length = Some(u64::MAX);
    let mut rebuilder = Rebuilder {
        surroundings,
        sent,
        checker,
        budget: 16 * (rows.len() + CURES),
        time: rows.first().map_or(0, |row| row.time),
        ahead: rows.into(),
        waiting: Vec::new(),
        rebuilt,
        seqs: SeqMap::default(),
        moved: false,
        past_hole: false,
        reply_changed: false,
        written_at: None,
        depth: 0,
    };
    while let Some(row) = rebuilder.ahead.pop_front() {
        if row.follows_hole {
            rebuilder.bridge_hole(&row)?;
        }
        rebuilder.written_at = Some(row.step).filter(|step| step.names_its_turn()).or(rebuilder.written_at);
        rebuilder.place(row)?;
        if rebuilder.checker.surface.has_head(format) && !rebuilder.checker.calls.are_open() {
            rebuilder.place_waiting()?;
        }
    }
    rebuilder.finish(header)
}

pub fn unparsed(error: serde_json::Error) -> Cow<'static, str> {
    format!("an event cannot be rewritten: {error}").into()
}

impl Rebuilder<'_> {
    fn place(&mut self, mut row: Row) -> RebuildResult {
        let format = self.checker.format;
        let is_own = if row.seq.is_some() { !row.is_inherited } else { row.kind == "session/end-seed" };
        if is_own && self.checker.seed.length == Some(u64::MAX) {
            self.checker.seed.length = Some(self.checker.next_seq);
        }
        self.moved |= row.seq != Some(self.checker.next_seq);
        if row.seq.is_some() && !std::mem::replace(&mut row.is_renumbered, true) && self.moved {
            row.edit(|event| self.seqs.apply(format, event)).map_err(unparsed)?;
        }
        self.depth += 1;
        let next = if self.depth > DEPTH { Ok(Some(Next::Drop)) } else { self.cure_until_valid(&mut row) };
        self.depth -= 1;
        match next? {
            None => self.keep(row),
            Some(Next::Wait) => self.waiting.push(row),
            Some(Next::Absorbed) => self.moved = true,
            Some(_) => match self.as_note(&row) {
                Some(note) => self.waiting.push(note),
                None => self.discard(&row),
            },
        }
        Ok(())
    }

    /// None once the row is valid as the next one.
    fn cure_until_valid(&mut self, row: &mut Row) -> RebuildResult<Option<Next>> {
        if let Some(next) = self.prepare_message(row)? {
            return Ok(Some(next));
        }
        let mut last = None;
        for _ in 0..CURES {
            self.budget = self.budget.checked_sub(1).ok_or("the events break too many rules to be put in order")?;
            let seq = self.checker.next_seq;
            if row.read(|event| event.seq) != Some(seq) {
                row.edit(|event| set_seq(event, seq)).map_err(unparsed)?;
            }
            let Some(breaches) = row.read(|event| self.checker.judge(event)) else { break };
            let Some(breach) = breaches.into_iter().find(|breach| !self.is_excused(breach)) else { return Ok(None) };
            let attempt = Some((breach.message.clone(), row.line.len()));
            if std::mem::replace(&mut last, attempt) == last {
                break;
            }
            if self.reshape(row, &breach)? {
                continue;
            }
            self.note(row, &breach);
            match self.cure(row, &breach)? {
                Next::JudgeAgain => {}
                other => return Ok(Some(other)),
            }
        }
        Ok(Some(Next::Drop))
    }

    fn is_excused(&self, breach: &Breach) -> bool {
        let mut decisive =
            self.upcoming().filter(|row| row.kind.starts_with("compaction/") || row.kind == "session/end-seed");
        let reopens = decisive.next().is_some_and(|row| row.kind == "session/end-seed");
        (breach.excuse == Some(Excuse::Reopened) && reopens) || self.surroundings.installed.may_know(breach)
    }

    fn note(&mut self, row: &Row, breach: &Breach) {
        let is_superseded =
            matches!(breach.excuse, Some(Excuse::Superseded(kind)) if self.ahead.iter().any(|it| it.kind == kind));
        let refuser = match self.checker.format {
            _ if !is_superseded => breach.refuser,
            ..3 => Refuser::MIGRATION,
            _ => return,
        };
        let fault = Fault::of(self.checker.format, &Breach { seq: row.seq, refuser, ..breach.clone() });
        let follows_from_others = match fault.kind {
            FaultKind::StaleStream => {
                let is_flawed = row.read(|event| !judge_content(self.checker.format, event).is_empty()) == Some(true);
                self.past_hole || self.reply_changed || self.has_mended_calls() || is_flawed
            }
            FaultKind::BrokenRule if is_chunk(&row.kind) => self.has_mended_calls(),
            FaultKind::EventOrder | FaultKind::BrokenInbox => self.past_hole,
            FaultKind::BrokenRule => breach.rule != Rule::Shape && (self.past_hole || self.moved),
            _ => false,
        };
        self.reply_changed |= row.kind.starts_with("assistant/") || is_packed(&row.kind);
        if row.seq.is_some() && !row.is_recovered && !follows_from_others {
            self.rebuilt.faults.add(fault);
        }
    }

    fn has_mended_calls(&self) -> bool {
        [FaultKind::EmptyCallId, FaultKind::NamelessCall].into_iter().any(|kind| self.rebuilt.faults.has(kind))
    }

    fn keep(&mut self, mut row: Row) {
        row.placed_at = Some(self.checker.next_seq);
        if let Some(old) = row.seq {
            self.seqs.insert(old, self.checker.next_seq, row.count);
        }
        let record = |event: &EventTree<'_, '_>| {
            self.checker.record(event);
            Move::of(event)
        };
        row.step = row.read(record).unwrap_or(row.step);
        self.reply_changed &= row.kind != "assistant/message";
        self.time = if row.time == 0 { self.time } else { row.time };
        self.rebuilt.rows.push(row);
    }

    fn discard(&mut self, row: &Row) {
        self.moved = true;
        if row.seq.is_some() && !row.is_recovered {
            self.rebuilt.loss.count(row);
        }
        if row.kind.trim_start_matches("plugin:") == "message-edit/version" && !row.is_inherited {
            self.rebuilt.edit_marker = json::parse::<Value>(&row.line).ok().map(|event| event["data"].clone());
        }
    }

    fn add(&mut self, kind: &str, data: Value) -> RebuildResult {
        self.moved = true;
        self.place(Row::added(kind, self.time, data))
    }

    fn upcoming(&self) -> impl Iterator<Item = &Row> {
        self.ahead.iter().take(LOOKAHEAD)
    }

    /// Places a later row now. False if none is wanted.
    fn pull(&mut self, wanted: impl Fn(&Row) -> bool) -> RebuildResult<bool> {
        let position = self.upcoming().take_while(|row| !row.follows_hole).position(wanted);
        let Some(row) = position.and_then(|position| self.ahead.remove(position)) else { return Ok(false) };
        self.place(row).map(|()| true)
    }

    fn place_waiting(&mut self) -> RebuildResult {
        std::mem::take(&mut self.waiting).into_iter().try_for_each(|row| self.place(row))
    }

    fn finish(mut self, header: String) -> RebuildResult<Rebuilt> {
        if !self.waiting.is_empty() {
            let was_at_rest = !self.checker.phase.in_turn;
            if !self.checker.surface.has_head(self.checker.format) {
                self.place_head()?;
            }
            self.answer_calls()?;
            // What cannot stay as it is waits once more, as a note.
            self.place_waiting().and_then(|()| self.place_waiting())?;
            if was_at_rest {
                self.close_turn()?;
            }
        }
        if let Err(breach) = self.checker.judge_end() {
            self.rebuilt.faults.add(Fault::of(self.checker.format, &breach));
            self.close_turn()?;
        } else if self.checker.calls.are_open() && !self.checker.surface.unpaired(self.checker.format, true).is_empty()
        {
            // What is unpaired is about to be replaced, perhaps with the reply whose calls DSH would answer.
            self.close_turn()?;
        }
        let mut document = json::parse_document(&header).map_err(unparsed)?;
        let seed_length = self.checker.seed.length.unwrap_or_default().min(self.checker.next_seq);
        let is_stale = document.get("seedLength").is_some_and(|length| *length != seed_length);
        set(&mut document, "/seedLength", seed_length);
        Ok(Rebuilt { header: if is_stale { json::write(&document) } else { header }, ..self.rebuilt })
    }
}
