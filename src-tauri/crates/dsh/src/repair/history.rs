//! The history that the model is sent, folded from rows, and how two of them differ.
//!
//! This knows nothing of the cures. It reads the rows before and after, and whatever it finds is shown to the user.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::content::items;
use super::row::Row;
use crate::json;
use crate::validity::Speaker;
use crate::validity::stepwise::{QUEUES, Role, hash, range_keys};

/// How many characters of a message are quoted.
const QUOTE: usize = 120;
/// The rest is counted in one more.
const LISTED: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DifferenceKind {
    Lost,
    Added,
    Changed,
    Moved,
    /// From this turn on the numbers differ. `before` and `after` are its numbers.
    Renumbered,
    /// Messages that the log had lost are back. `after` quotes the first.
    Recovered,
    /// What followed `before` cannot be read, and nothing else holds it.
    Unreadable,
    /// Stands for those that are not listed.
    More,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// As the log numbers it now; for a message that is new, as it will.
    pub turn: u64,
    pub speaker: Option<Speaker>,
    pub before: String,
    pub after: String,
    /// How many messages it stands for.
    pub count: usize,
}

struct Message {
    /// The seq by which a replacement names it.
    seq: Option<u64>,
    /// The seq that it had in the damaged log.
    origin: Option<u64>,
    speaker: Speaker,
    turn: u64,
    words: String,
    /// Of all that is sent, which is more than the words.
    digest: u64,
    is_sent: bool,
    is_recovered: bool,
}

pub struct History {
    messages: Vec<Message>,
    /// Prompts that wait, and are sent with the next turn. None if a hole leaves that open.
    queued: Option<Vec<Message>>,
    next_turn: u64,
}

impl History {
    pub fn of(format: u32, rows: &[Row]) -> Self {
        let (mut messages, mut queues) = (Vec::<Message>::new(), [Vec::new(), Vec::new()]);
        let (mut turn, mut is_numbered) = (0, false);
        for (index, row) in rows.iter().enumerate() {
            if row.follows_hole {
                let resumes = rows[index..].iter().map(|row| row.step).find(|step| step.names_its_turn());
                let starts = resumes.is_some_and(|step| step.role == Role::TurnStart);
                turn = resumes.and_then(|step| step.turn).map_or(turn, |it| it.saturating_sub(u64::from(starts)));
            }
            match row.step.role {
                Role::TurnStart => (turn, is_numbered) = (row.step.turn.unwrap_or(turn + 1), true),
                Role::StepStart if !is_numbered => (turn, is_numbered) = (row.step.turn.unwrap_or(turn), true),
                Role::TurnEnd => is_numbered = false,
                _ => {}
            }
            if row.kind == "agent/inbox/spliced" {
                splice(&mut queues, row.document().unwrap_or_default()["data"].take());
            }
            let Some(speaker) = Speaker::of(&row.kind) else { continue };
            let event = row.document().unwrap_or_else(|_| serde_json::json!({"data": {"content": &*row.line}}));
            let message = Message {
                seq: row.placed_at.or(row.seq),
                origin: row.seq,
                is_recovered: row.is_recovered,
                ..Message::new(format, speaker, turn, message_in(speaker, &event))
            };
            match replaced(format, &messages, speaker, &event) {
                Some((first, last)) => {
                    let turn = messages[first].turn;
                    messages.splice(first..=last, [Message { turn, ..message }]);
                }
                None => messages.push(message),
            }
        }
        // DSH counts on from the last start that it sees.
        let is_whole = rows.iter().all(|row| !row.follows_hole);
        let last_start = rows.iter().rfind(|row| row.step.role == Role::TurnStart).and_then(|row| row.step.turn);
        let next_turn = 1 + if is_whole { last_start.unwrap_or_default() } else { turn };
        let waiting = queues.iter().flatten().map(|prompt| Message::new(format, Speaker::User, turn + 1, prompt));
        Self { messages, queued: is_whole.then(|| waiting.collect()), next_turn }
    }

    /// The seqs of its messages, in order.
    pub fn seqs(&self) -> impl Iterator<Item = u64> {
        self.messages.iter().filter_map(|message| message.seq)
    }

    /// Empty only if both have the same messages in the same order and turns, and there are no `gaps`.
    pub fn differences(&self, later: &Self, gaps: Vec<Difference>) -> Vec<Difference> {
        let with_queue = self.queued.is_some();
        let [before, after] = [self, later].map(|history| {
            let queued = history.queued.iter().flatten().filter(|_| with_queue);
            history.messages.iter().chain(queued).filter(|message| message.is_sent).collect::<Vec<_>>()
        });
        let mut differences = gaps;
        let mut is_kept = vec![false; before.len()];
        let (mut furthest, mut shift, mut was_recovered) = (0, 0, false);
        for (&new, counterpart) in after.iter().zip(counterparts(&before, &after)) {
            let Some(index) = counterpart else {
                match differences.last_mut() {
                    // The user knows a conversation by its first prompt, and not by the system's.
                    Some(run) if was_recovered && new.is_recovered && run.speaker == Some(Speaker::System) => {
                        *run = Difference { count: run.count + 1, ..new.difference(run.kind, "", &new.words) };
                    }
                    Some(run) if was_recovered && new.is_recovered => run.count += 1,
                    _ if new.is_recovered => {
                        differences.push(new.difference(DifferenceKind::Recovered, "", &new.words))
                    }
                    _ => differences.push(new.difference(DifferenceKind::Added, "", &new.words)),
                }
                was_recovered = new.is_recovered;
                continue;
            };
            let old = before[index];
            (is_kept[index], was_recovered) = (true, false);
            if old.digest != new.digest {
                let from = start_of_change(&old.words, &new.words);
                let [before, after] =
                    [old, new].map(|it| format!("{}{}", if from > 0 { "…" } else { "" }, &it.words[from..]));
                differences.push(old.difference(DifferenceKind::Changed, &before, &after));
            }
            if index < furthest {
                differences.push(old.difference(DifferenceKind::Moved, &old.words, ""));
            }
            furthest = furthest.max(index);
            // A message before the first turn is in none.
            let new_shift = i128::from(new.turn) - i128::from(old.turn);
            if old.turn > 0 && old.seq.is_some() && std::mem::replace(&mut shift, new_shift) != shift && shift != 0 {
                let (from, to) = (old.turn.to_string(), new.turn.to_string());
                differences
                    .push(Difference { speaker: None, ..old.difference(DifferenceKind::Renumbered, &from, &to) });
            }
        }
        let last_shift = i128::from(later.next_turn) - i128::from(self.next_turn);
        if last_shift != shift && last_shift != 0 && after.iter().all(|message| !message.is_recovered) {
            let (turn, [before, after]) = (self.next_turn, [self, later].map(|it| it.next_turn.to_string()));
            differences.push(Difference {
                kind: DifferenceKind::Renumbered,
                turn,
                speaker: None,
                before,
                after,
                count: 1,
            });
        }
        let lost = before.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept);
        differences.extend(lost.map(|(old, _)| old.difference(DifferenceKind::Lost, &old.words, "")));
        shortened(differences)
    }
}

/// What is lost is listed in any case, as far as there is room.
fn shortened(mut differences: Vec<Difference>) -> Vec<Difference> {
    differences.sort_by_key(|it| !matches!(it.kind, DifferenceKind::Lost | DifferenceKind::Unreadable));
    let rest = differences.split_off(differences.len().min(LISTED));
    differences.sort_by_key(|difference| difference.turn);
    if let Some(first) = rest.first() {
        let (before, after, count) = (String::new(), String::new(), rest.len());
        differences.push(Difference {
            kind: DifferenceKind::More,
            turn: first.turn,
            speaker: None,
            before,
            after,
            count,
        });
    }
    differences
}

/// For each message of `after`, the one of `before` that it came from, or else one that says the same.
fn counterparts(before: &[&Message], after: &[&Message]) -> Vec<Option<usize>> {
    let mut by_origin: HashMap<_, _> =
        before.iter().enumerate().filter_map(|(index, message)| Some((message.origin?, index))).collect();
    let mut found: Vec<_> = after.iter().map(|message| by_origin.remove(&message.origin?)).collect();
    let taken: HashSet<_> = found.iter().flatten().copied().collect();
    let mut by_digest = HashMap::<_, VecDeque<_>>::new();
    for index in (0..before.len()).filter(|index| !taken.contains(index)) {
        by_digest.entry(before[index].digest).or_default().push_back(index);
    }
    for (message, found) in after.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
        *found = by_digest.get_mut(&message.digest).and_then(VecDeque::pop_front);
    }
    found
}

/// A place shortly before the first character that differs.
fn start_of_change(before: &str, after: &str) -> usize {
    let same = before.chars().zip(after.chars()).take_while(|(old, new)| old == new).count();
    let skipped = if same < QUOTE / 2 { 0 } else { same - QUOTE / 4 };
    before.chars().take(skipped).map(char::len_utf8).sum()
}

/// The events after `rows` cannot be read.
pub fn gap(format: u32, rows: &[Row]) -> Difference {
    let turn = rows.iter().rev().map(|row| row.step).find(|step| step.names_its_turn()).and_then(|step| step.turn);
    let last = rows.iter().rev().filter(|row| row.is_content).find_map(|row| Some((Speaker::of(&row.kind)?, row)));
    let before = last.map(|(_, row)| quote(&words_of(format, row))).unwrap_or_default();
    let (kind, speaker) = (DifferenceKind::Unreadable, last.map(|(speaker, _)| speaker));
    Difference { kind, turn: turn.unwrap_or(1), speaker, before, after: String::new(), count: 1 }
}

/// All that a message says, as text.
pub fn words_of(format: u32, row: &Row) -> String {
    let (speaker, event) = (Speaker::of(&row.kind).unwrap_or(Speaker::User), row.document().unwrap_or_default());
    Message::new(format, speaker, 0, message_in(speaker, &event)).words
}

fn quote(words: &str) -> String {
    let end = words.char_indices().nth(QUOTE).map_or(words.len(), |(end, _)| end);
    let text = words[..end].split_whitespace().collect::<Vec<_>>().join(" ");
    if end < words.len() { text + "…" } else { text }
}

fn message_in(speaker: Speaker, event: &Value) -> &Value {
    let data = &event["data"];
    if speaker != Speaker::User && data["message"].is_object() { &data["message"] } else { data }
}

fn splice(queues: &mut [Vec<Value>; 2], mut data: Value) {
    let Some(queue) = QUEUES.iter().position(|name| data["target"] == *name).map(|at| &mut queues[at]) else { return };
    let [start, removed] = ["start", "removedCount"].map(|key| data[key].as_u64().unwrap_or_default() as usize);
    let stretch = start.min(queue.len())..start.saturating_add(removed).min(queue.len());
    queue.splice(stretch, data["inserted"].as_array_mut().map(std::mem::take).unwrap_or_default());
}

/// The stretch that DSH replaces. Where DSH would refuse the event, from the first to the last message that it names.
fn replaced(format: u32, messages: &[Message], speaker: Speaker, event: &Value) -> Option<(usize, usize)> {
    let operation = event["surfaceOp"].as_object()?;
    let ends = range_keys(format).map(|key| operation.get(key).and_then(Value::as_u64));
    let position = |seq: Option<u64>| seq.and_then(|seq| messages.iter().rposition(|it| it.seq == Some(seq)));
    if let (Some(first), Some(last)) = (position(ends[0]), position(ends[1]))
        && first <= last
    {
        return Some((first, last));
    }
    let cited = items(&event["sourceEventSeqs"]);
    let single: BTreeSet<_> = cited.iter().map(Value::as_u64).chain(ends).flatten().collect();
    let ranges: Vec<_> = cited.iter().filter_map(|range| Some(range[0].as_u64()?..=range[1].as_u64()?)).collect();
    let is_named = |message: &Message| {
        let is_cited = |seq| single.contains(&seq) || ranges.iter().any(|range| range.contains(&seq));
        message.seq.is_some_and(is_cited) && (message.speaker == Speaker::System) == (speaker == Speaker::System)
    };
    Some((messages.iter().position(is_named)?, messages.iter().rposition(is_named)?))
}

impl Message {
    fn new(format: u32, speaker: Speaker, turn: u64, message: &Value) -> Self {
        let (mut content, mut reading) = (&message["content"], Reading::default());
        if let ([wrapper], Speaker::Tool, ..4) = (items(content), speaker, format)
            && wrapper["type"] == "tool-result"
        {
            content = &wrapper["content"];
        } else if speaker == Speaker::Tool {
            reading.is_refused = true;
        }
        reading.is_refused |= format >= 4 || !content.is_array() || items(content).contains(&Value::Null);
        match content {
            Value::Array(blocks) => blocks.iter().for_each(|block| reading.block(block)),
            other => reading.block(other),
        }
        let Reading { words, unseen, .. } = reading;
        let is_empty = words.is_empty() && unseen.is_empty();
        Self {
            seq: None,
            origin: None,
            speaker,
            turn,
            digest: hash((speaker, &words, unseen)),
            is_sent: !is_empty || speaker == Speaker::Tool || (speaker == Speaker::User && format < 4),
            words: json::readable(&words),
            is_recovered: false,
        }
    }

    fn difference(&self, kind: DifferenceKind, before: &str, after: &str) -> Difference {
        Difference {
            kind,
            turn: self.turn,
            speaker: Some(self.speaker),
            before: quote(before),
            after: quote(after),
            count: 1,
        }
    }
}

#[derive(Default)]
struct Reading {
    /// Whether DSH refuses what it does not understand here, so that what counts is what was meant. Otherwise DSH
    /// passes over it, and it is no part of what is sent.
    is_refused: bool,
    words: String,
    /// Reasoning, and which attachments.
    unseen: String,
}

impl Reading {
    fn block(&mut self, block: &Value) {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match block["type"].as_str() {
            Some("text") if block["text"].is_string() => self.words += block["text"].as_str().unwrap_or_default(),
            Some("reasoning") => self.unseen += block["text"].as_str().unwrap_or_default(),
            Some("tool-call") => {
                self.aside(&format!("{}({})", block["name"].as_str().unwrap_or_default(), plain(&block["arguments"])));
            }
            Some(kind @ ("image" | "file")) => {
                self.aside(&format!("[{}]", block["attachment"]["name"].as_str().unwrap_or(kind)));
                self.unseen += block["attachment"]["attachmentId"].as_str().unwrap_or_default();
            }
            Some("text") if !self.is_refused && !block["text"].is_null() => self.words += &plain(&block["text"]),
            _ if !self.is_refused => {}
            None | Some("text" | "tool-result") => self.inside(block),
            Some(_) if block["text"].is_string() && block.as_object().is_some_and(|it| it.len() == 2) => {
                self.inside(block)
            }
            Some(kind) => self.aside(&format!("[{kind}]")),
        }
    }

    fn inside(&mut self, value: &Value) {
        match value {
            Value::Null => {}
            Value::String(text) => self.words += text,
            Value::Array(blocks) => blocks.iter().for_each(|block| self.block(block)),
            Value::Object(members) => {
                ["text", "content"].iter().filter_map(|key| members.get(*key)).for_each(|inner| self.block(inner));
            }
            other => self.words += &other.to_string(),
        }
    }

    fn aside(&mut self, words: &str) {
        if !self.words.is_empty() {
            self.words.push(' ');
        }
        self.words += words;
    }
}
