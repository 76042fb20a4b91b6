//! How two histories differ, in the words of their messages.

use std::collections::{HashMap, HashSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::images::sent_only_by;
use super::{History, HistoryMessage, words_of};
use crate::repair::row::Row;
use crate::validity::Sender;
use crate::validity::stepwise::NOT_STARTED;

/// How many characters of a message are quoted.
const QUOTE: usize = 120;
/// The rest is counted in one more.
const LISTED: usize = 200;
/// How DSH starts its answer to a call that was made before a crash.
const OUTCOME_UNKNOWN: &str =
    "The tool call was interrupted after it was recorded, but no result was durably recorded.";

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
    /// A replacement in this turn does not say for certain which messages it stands for.
    Uncertain,
    /// Stands for those that are not listed.
    More,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// As the log numbers it now; for a message that is new, as it will.
    pub turn: u64,
    pub speaker: Option<Sender>,
    pub before: String,
    pub after: String,
    /// How many messages it stands for.
    pub count: usize,
}

impl Difference {
    pub(crate) fn at(kind: DifferenceKind, turn: u64) -> Self {
        Self { kind, turn, speaker: None, before: String::new(), after: String::new(), count: 1 }
    }

    fn of(kind: DifferenceKind, message: &HistoryMessage, before: &str, after: &str) -> Self {
        Self {
            speaker: Some(message.speaker),
            before: quote(before),
            after: quote(after),
            ..Self::at(kind, message.turn)
        }
    }

    fn renumbered(from: u64, to: u64) -> Self {
        Self { before: from.to_string(), after: to.to_string(), ..Self::at(DifferenceKind::Renumbered, from) }
    }
}

impl History {
    /// Empty only if both have the same messages in the same order and turns, and nothing is `unknown`.
    pub fn differences(&self, later: &Self, unknown: Vec<Difference>) -> Vec<Difference> {
        let is_whole = self.queued.is_some();
        let [before, after] = [self, later].map(|history| {
            let queued = history.queued.iter().flatten().filter(|_| is_whole);
            history.messages.iter().chain(queued).filter(|message| message.is_sent).collect::<Vec<_>>()
        });
        let words = |message: &HistoryMessage| words_of(self.format, &message.row);
        let (mut differences, mut is_kept) = (Vec::<Difference>::new(), vec![false; before.len()]);
        let (mut furthest, mut shift, mut was_recovered) = (0, 0, false);
        for (&new, counterpart) in after.iter().zip(counterparts(&before, &after)) {
            let is_recovered = new.row.is_recovered;
            let Some(index) = counterpart else {
                let kind = if is_recovered { DifferenceKind::Recovered } else { DifferenceKind::Added };
                match differences.last_mut().filter(|_| was_recovered && is_recovered) {
                    // The user knows a conversation by its first prompt, and not by the system's.
                    Some(run) if run.speaker == Some(Sender::System) => {
                        *run = Difference { count: run.count + 1, ..Difference::of(kind, new, "", &words(new)) };
                    }
                    Some(run) => run.count += 1,
                    None => differences.push(Difference::of(kind, new, "", &words(new))),
                }
                was_recovered = is_recovered;
                continue;
            };
            let old = before[index];
            (is_kept[index], was_recovered) = (true, false);
            if old.digest != new.digest && is_recovered {
                differences.push(Difference::of(DifferenceKind::Recovered, new, "", &words(new)));
            } else if old.digest != new.digest {
                let [was, is] = [old, new].map(words);
                let from = start_of_change(&was, &is);
                let [was, is] = [was, is].map(|it| format!("{}{}", if from > 0 { "…" } else { "" }, &it[from..]));
                differences.push(Difference::of(DifferenceKind::Changed, old, &was, &is));
            }
            if let Some(images) = sent_only_by(new, old) {
                differences.push(Difference::of(DifferenceKind::Added, old, "", &images));
            }
            if let Some(images) = sent_only_by(old, new) {
                differences.push(Difference::of(DifferenceKind::Lost, old, &images, ""));
            }
            // What a replacement stands for may have been lost, and then it had no place to move from.
            if is_whole || !old.replaces {
                if index < furthest {
                    differences.push(Difference::of(DifferenceKind::Moved, old, &words(old), ""));
                }
                furthest = furthest.max(index);
            }
            // A replacement, a waiting prompt and a message before the first turn are in no turn of their own.
            if old.turn > 0 && old.seq.is_some() && !old.replaces && !new.replaces {
                let new_shift = i128::from(new.turn) - i128::from(old.turn);
                if new_shift != shift && new_shift != 0 {
                    differences.push(Difference::renumbered(old.turn, new.turn));
                }
                shift = new_shift;
            }
        }
        let last_shift = i128::from(later.next_turn) - i128::from(self.next_turn);
        if last_shift != shift && last_shift != 0 && after.iter().all(|message| !message.row.is_recovered) {
            differences.push(Difference::renumbered(self.next_turn, later.next_turn));
        }
        let lost = before.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept);
        differences.extend(lost.map(|(old, _)| Difference::of(DifferenceKind::Lost, old, &words(old), "")));
        let note = |is_made| quote(if is_made { OUTCOME_UNKNOWN } else { NOT_STARTED });
        for (&was_made, &is_made) in self.open_calls.iter().zip(&later.open_calls).filter(|(was, is)| was != is) {
            let changed = Difference::at(DifferenceKind::Changed, self.next_turn.saturating_sub(1));
            differences.push(Difference {
                speaker: Some(Sender::Tool),
                before: note(was_made),
                after: note(is_made),
                ..changed
            });
        }
        differences.extend(self.aimless.iter().map(|&turn| Difference::at(DifferenceKind::Uncertain, turn)));
        differences.extend(unknown);
        shortened(differences)
    }
}

/// In the order of turns. If there are too many, losses are listed before the others.
fn shortened(mut differences: Vec<Difference>) -> Vec<Difference> {
    let mut rest = Vec::new();
    if differences.len() > LISTED {
        differences.sort_by_key(|it| !matches!(it.kind, DifferenceKind::Lost | DifferenceKind::Unreadable));
        rest = differences.split_off(LISTED);
    }
    differences.sort_by_key(|difference| difference.turn);
    differences.extend(
        rest.first().map(|first| Difference { count: rest.len(), ..Difference::at(DifferenceKind::More, first.turn) }),
    );
    differences
}

/// For each message of `after`, the one of `before` that it came from, or else one that says the same.
fn counterparts(before: &[&HistoryMessage], after: &[&HistoryMessage]) -> Vec<Option<usize>> {
    let mut by_origin: HashMap<_, _> =
        before.iter().enumerate().filter_map(|(index, message)| Some((message.row.seq?, index))).collect();
    let mut found: Vec<_> = after.iter().map(|message| by_origin.remove(&message.row.seq?)).collect();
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
    let last = rows.iter().rev().filter(|row| row.is_content).find_map(|row| Some((Sender::of(&row.kind)?, row)));
    let before = last.map(|(_, row)| quote(&words_of(format, row))).unwrap_or_default();
    let (kind, speaker) = (DifferenceKind::Unreadable, last.map(|(speaker, _)| speaker));
    Difference { kind, turn: turn.unwrap_or(1), speaker, before, after: String::new(), count: 1 }
}

fn quote(words: &str) -> String {
    let end = words.char_indices().nth(QUOTE).map_or(words.len(), |(end, _)| end);
    let text = words[..end].split_whitespace().collect::<Vec<_>>().join(" ");
    if end < words.len() { text + "…" } else { text }
}
