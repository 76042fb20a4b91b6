//! Keeps what a message says, and what it replaces, when the event cannot stay as it is.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{LOOKAHEAD, Next, RebuildResult, Rebuilder, unparsed};
use crate::json;
use crate::log::WITHDRAWN;
use crate::repair::content::{Reshaper, detach_from_chunks, items, note, text_block};
use crate::repair::fault::{Fault, FaultKind};
use crate::repair::history::words_of;
use crate::repair::renumber::places_of_seqs;
use crate::repair::row::{Row, remove, set};
use crate::validity::stepwise::{Breach, NodeKind, Refuser, judge_content};
use crate::validity::{Rule, Sender, Site};

impl Rebuilder<'_> {
    /// Deals with the messages that the rules would put into a turn of their own, or in the way of a tool's result.
    pub(super) fn prepare_message(&mut self, row: &mut Row) -> RebuildResult<Option<Next>> {
        let is_sent = row.seq.is_some_and(|seq| self.sent.contains(&seq));
        match (&*row.kind, row.replaces()) {
            ("user/message", false) if self.checker.calls.are_open() && self.checker.format < 4 && is_sent => {
                self.note(
                    row,
                    &Rule::Pairing.broken(Refuser::InUse(0), "a message stands between a call and its result"),
                );
                Ok(Some(Next::Wait))
            }
            ("assistant/message", true) => {
                let refuser = if self.checker.format < 2 { Refuser::MIGRATION } else { Refuser::EVERYONE };
                self.note(row, &Rule::Rewind.broken(refuser, "a reply replaces other messages"));
                self.legalise_rewind(row)
            }
            ("tool/result", true) => {
                let breaches = row.read(|event| self.checker.judge(event)).unwrap_or_default();
                let Some(breach) = breaches.iter().find(|it| matches!(it.rule, Rule::Lifecycle | Rule::Surface)) else {
                    return Ok(None);
                };
                self.note(row, breach);
                match self.named_by(&row.document().map_err(unparsed)?)[..] {
                    [only] if self.row_at(only).is_some_and(|it| it.kind == row.kind) => self.absorb(only, row),
                    _ => Ok(Some(Next::Drop)),
                }
            }
            _ => Ok(None),
        }
    }

    /// No DSH from 0.1.5 on lets a reply replace anything. New text for one reply goes into that reply, and any other
    /// replacement into a plugin's message.
    fn legalise_rewind(&mut self, row: &mut Row) -> RebuildResult<Option<Next>> {
        let mut event = row.document().map_err(unparsed)?;
        let (named, words) = (self.named_by(&event), words_of(self.checker.format, row));
        let is_reply = |seq: u64| self.row_at(seq).is_some_and(|it| it.kind == "assistant/message");
        if let [only] = named[..]
            && is_reply(only)
            && !words.is_empty()
        {
            return self.absorb(only, row);
        }
        if named.is_empty() && words.is_empty() {
            return Ok(Some(Next::Absorbed));
        }
        let id = event["data"]["message"]["id"].as_str().unwrap_or_default().to_owned();
        event["type"] = "user/message".into();
        event["data"] =
            note(self.checker.format, &id, vec![text_block(if words.is_empty() { WITHDRAWN } else { &words })]);
        *row = row.becoming(&event).ok_or("a replacement cannot be rewritten")?;
        // The new event breaks no rule, unless it cites too little, as a reply from v2 on must.
        self.fit_to_surface(row).map(|_| None)
    }

    /// Gives the kept message at `seq` the content of `row`, which replaces it and nothing else.
    fn absorb(&mut self, seq: u64, row: &Row) -> RebuildResult<Option<Next>> {
        let (format, mut event) = (self.checker.format, row.document().map_err(unparsed)?);
        let mut reshaper = Reshaper::new(format, self.surroundings);
        reshaper.event(&mut event);
        let pointer = if row.kind == "tool/result" && format < 4 {
            "/data/message/content/0/content"
        } else {
            "/data/message/content"
        };
        let content = event.pointer(pointer).map(items).unwrap_or_default();
        let position = self.rebuilt.rows.binary_search_by_key(&Some(seq), |row| row.placed_at);
        let Some(kept) = position.ok().map(|at| &mut self.rebuilt.rows[at]) else { return Ok(Some(Next::Drop)) };
        let rewrite = |old: &mut Value| {
            // The calls have been made and answered, so they stay as they were.
            let is_call = |block: &&Value| block["type"] == "tool-call";
            let calls = old.pointer(pointer).map(items).unwrap_or_default().iter().filter(is_call);
            let said = content.iter().filter(|block| !is_call(block)).map(|block| match block["type"].as_str() {
                Some(kind @ ("text" | "reasoning")) => json!({"type": kind, "text": block["text"]}),
                _ => block.clone(),
            });
            set(old, pointer, said.chain(calls.cloned()).collect::<Value>());
            if row.kind == "assistant/message" {
                detach_from_chunks(format, old);
            }
        };
        kept.edit(rewrite).map_err(unparsed)?;
        kept.seq = row.seq;
        if let Some(old) = row.seq {
            self.seqs.insert(old, seq, 1);
        }
        Ok(Some(Next::Absorbed))
    }

    fn row_at(&self, seq: u64) -> Option<&Row> {
        let rows = &self.rebuilt.rows;
        rows.get(rows.binary_search_by_key(&Some(seq), |row| row.placed_at).ok()?)
    }

    /// The seqs of the messages from the first to the last that a replacement or a compaction names.
    fn named_by(&self, event: &Value) -> Vec<u64> {
        let (list, range, keys) = places_of_seqs(self.checker.format, event);
        let (nodes, is_system) = (self.checker.surface.nodes(), event["type"] == "system/message");
        let ends = keys.map(|key| event.pointer(range).and_then(|range| range[key].as_u64()));
        let is_like = |at: usize| (nodes[at].kind == NodeKind::System) == is_system;
        let [first, last] =
            ends.map(|seq| nodes.iter().rposition(|node| Some(node.seq) == seq).filter(|&at| is_like(at)));
        let (first, last) = match first.zip(last).filter(|(first, last)| first <= last) {
            Some(exact) => exact,
            None => {
                let listed = event.pointer(list).map(items).unwrap_or_default().iter().map(Value::as_u64);
                let named: BTreeSet<_> = listed.chain(ends).flatten().collect();
                let is_named = |&at: &usize| named.contains(&nodes[at].seq) && is_like(at);
                let Some(stretch) = (0..nodes.len()).find(is_named).zip((0..nodes.len()).rfind(is_named)) else {
                    return Vec::new();
                };
                stretch
            }
        };
        nodes[first..=last].iter().map(|node| node.seq).collect()
    }

    /// Makes a replacement or a compaction cover what is left of the messages that it names.
    pub(super) fn fit_to_surface(&mut self, row: &mut Row) -> RebuildResult<Next> {
        let is_message = matches!(&*row.kind, "user/message" | "system/message" | "developer/message");
        let fit = |event: &mut Value| {
            let (named, (list, range, keys)) = (self.named_by(event), places_of_seqs(self.checker.format, event));
            if named.is_empty() {
                if !is_message {
                    return Next::Drop;
                }
                set(event, "/surfaceOp", "append");
                remove(event, "/sourceEventSeqs");
                return Next::JudgeAgain;
            }
            let mut bounds = json!({keys[0]: named.first(), keys[1]: named.last()});
            json::set_or_remove(&mut bounds, "op", (range == "/surfaceOp").then_some("replace"));
            set(event, range, bounds);
            set(event, list, named);
            Next::JudgeAgain
        };
        row.edit(fit).map_err(unparsed)
    }

    /// Whether the breach was about a message's content, which now has a form that DSH accepts.
    pub(super) fn reshape(&mut self, row: &mut Row, breach: &Breach) -> RebuildResult<bool> {
        let is_about_content = matches!(breach.site, Site::Content | Site::Attachment);
        if breach.rule != Rule::ContentShape
            && !(matches!(breach.rule, Rule::Shape | Rule::KnownMembers) && is_about_content)
        {
            return Ok(false);
        }
        let format = self.checker.format;
        let flaws = row.read(|event| judge_content(format, event)).unwrap_or_default();
        let mut event = row.document().map_err(unparsed)?;
        if !Reshaper::new(format, self.surroundings).event(&mut event) {
            return Ok(false);
        }
        let mut fault = Fault::of(format, &Breach { seq: row.seq, ..breach.clone() });
        fault.kind = match flaws.first() {
            _ if breach.site == Site::Attachment => FaultKind::BadAttachment,
            Some(flaw) if flaw.rule != Rule::WellFormedText => Fault::of(format, &flaw.clone().into_breach(0)).kind,
            _ if breach.has_refused_type => FaultKind::RefusedContent,
            _ => FaultKind::WrongShape,
        };
        self.rebuilt.faults.add(fault);
        self.reply_changed |= row.kind == "assistant/message";
        *row = row.becoming(&event).ok_or("a message cannot be rewritten")?;
        Ok(true)
    }

    /// A message that has no place as what it is, as a plugin's message that says the same. None if that adds nothing.
    pub(super) fn as_note(&self, row: &Row) -> Option<Row> {
        let (format, speaker) = (self.checker.format, Sender::of(&row.kind)?);
        let mut event = row.document().ok()?;
        let words = words_of(format, row);
        let is_repeat = |kept: &Row| kept.kind == row.kind && kept.call == row.call && words_of(format, kept) == words;
        let says_more =
            row.is_content && !words.is_empty() && !self.rebuilt.rows.iter().rev().take(LOOKAHEAD).any(is_repeat);
        let is_note = event["data"]["id"].as_str().is_some_and(|id| id.starts_with("note-"));
        if is_note || speaker == Sender::System || !(says_more || row.replaces()) {
            return None;
        }
        let mut content = Vec::new();
        match speaker {
            Sender::Model => content.push(text_block(format!("[An earlier reply]\n{words}"))),
            Sender::Tool => content.push(text_block("[The result of a tool call whose record is missing]\n")),
            Sender::User | Sender::System => {}
        }
        if speaker != Sender::Model {
            let message = event["data"].get("message").unwrap_or(&event["data"]);
            Reshaper::new(format, self.surroundings).gather(Sender::User, &message["content"], &mut content);
        }
        let operation = if row.replaces() { event["surfaceOp"].take() } else { "append".into() };
        let mut noted =
            json!({"type": "user/message", "seq": 0, "time": self.time.max(row.time), "surfaceOp": operation});
        noted["data"] = note(format, &format!("note-{}", row.seq.unwrap_or_default()), content);
        if row.replaces() && event["sourceEventSeqs"].is_array() {
            noted["sourceEventSeqs"] = event["sourceEventSeqs"].take();
        }
        let mut noted = row.becoming(&noted)?;
        noted.follows_hole = false;
        Some(noted)
    }
}
