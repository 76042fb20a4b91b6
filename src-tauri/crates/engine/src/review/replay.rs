//! Plays a file's edits on its text, where the logs tell that, so that several edits show as one difference.
//!
//! The text is known after a write or a whole reading. It stays known while each edit fits it as DSH's own hunks say.

use api::{CallPlace, FileFate, Hunk};
use dsh::tools::{Editing, FileEdit};
use similar::{DiffOp, DiffTag};

use super::gather::Step;
use crate::diff::{self, ended};

/// One difference: that of a run of edits to a known text, or of one edit by itself.
pub struct Piece<'a> {
    /// Never empty.
    pub turns: Vec<u32>,
    pub fate: FileFate,
    pub hunks: Vec<Hunk>,
    pub basis: Basis<'a>,
    /// Something other than an edit has changed the file since the piece before.
    pub follows_a_gap: bool,
}

/// What the logs tell of the file around a difference.
pub enum Basis<'a> {
    Whole {
        before: &'a Known,
        after: &'a Known,
    },
    /// Lines that can be in one place only, or must change wherever they are.
    Stretches(&'a [dsh::tools::Hunk]),
    /// Perhaps its text before, and not how to get from there to after.
    TooLittle(Option<&'a Known>),
}

impl Piece<'_> {
    pub fn text_before(&self) -> Option<&str> {
        match self.basis {
            Basis::Whole { before, .. } | Basis::TooLittle(Some(before)) => Some(&before.text),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Known {
    pub text: String,
    /// The file may lack the line break that its last line has here.
    pub has_open_end: bool,
}

pub fn replay(steps: &[(i64, Step)], by_turn: bool, mut visit: impl FnMut(Piece<'_>)) {
    let (mut known, mut run, mut follows_a_gap) = (None::<Known>, None::<Run<'_>>, false);
    for (_, step) in steps {
        let told = match step {
            Step::Seen(text) => Some(Known { text: text.clone(), has_open_end: true }),
            Step::Edit(edit, _) => text_before(edit),
        };
        let is_new = matches!(step, Step::Edit(FileEdit { editing: Editing::Write { is_new: true, .. }, .. }, _));
        if let Some(told) = told {
            let differs = known.as_ref().is_some_and(|known| is_new || ended(&known.text) != ended(&told.text));
            if differs || known.is_none() || run.is_none() && !told.has_open_end {
                (follows_a_gap, known) = (follows_a_gap || differs, Some(told));
                run.take().into_iter().for_each(|run| run.close(&mut visit));
            }
        }
        let Step::Edit(edit, call) = step else { continue };
        let after = known.as_ref().and_then(|known| text_after(edit, known));
        if after.is_none() || by_turn && run.as_ref().is_some_and(|run| run.calls[0].turn != call.turn) {
            run.take().into_iter().for_each(|run| run.close(&mut visit));
        }
        match (known.take(), after) {
            (Some(before), Some(after)) => {
                let run = run.get_or_insert_with(|| Run::new(before, is_new, std::mem::take(&mut follows_a_gap)));
                run.add(call, after.clone());
                known = Some(after);
            }
            (before, _) => {
                let (fate, mut hunks) = diff::as_told(edit);
                hunks.iter_mut().for_each(|hunk| hunk.made_by = Some(call.clone()));
                let basis = match &edit.editing {
                    // DSH's three lines around an edit may be elsewhere too. It is the replaced text that is not.
                    Editing::Replace { old, .. } if is_in_each(&edit.hunks, old) => Basis::Stretches(&edit.hunks),
                    editing => Basis::TooLittle(before.as_ref().filter(|_| *editing == Editing::Remove)),
                };
                visit(Piece {
                    turns: vec![call.turn],
                    fate,
                    hunks,
                    basis,
                    follows_a_gap: std::mem::take(&mut follows_a_gap) || before.is_some(),
                });
                if let Editing::Write { text, .. } = &edit.editing {
                    known = Some(Known { text: text.clone(), has_open_end: false });
                }
            }
        }
    }
    run.take().into_iter().for_each(|run| run.close(&mut visit));
}

fn is_in_each(hunks: &[dsh::tools::Hunk], old: &str) -> bool {
    !hunks.is_empty() && hunks.iter().all(|hunk| hunk.old.contains(old))
}

/// A write tells the text that it replaced: its own, with DSH's hunks taken back.
fn text_before(edit: &FileEdit) -> Option<Known> {
    let after = match &edit.editing {
        Editing::Write { is_new: true, .. } => return Some(Known { text: String::new(), has_open_end: false }),
        Editing::Keep(text) => return Some(Known { text: text.clone(), has_open_end: false }),
        Editing::Write { text, .. } if !edit.hunks.is_empty() => text,
        _ => return None,
    };
    let mut text = swapped(&ended(after), edit.hunks.iter().map(|hunk| (&*hunk.new, &*hunk.old)))?;
    // A hunk in which nothing seems to differ is of the last line break.
    let has_other_end = edit.hunks.last().is_some_and(|hunk| hunk.old == hunk.new);
    if has_other_end && after.ends_with('\n') {
        text.pop();
    }
    Some(Known { text, has_open_end: !has_other_end })
}

/// None if the edit does not fit this text.
fn text_after(edit: &FileEdit, before: &Known) -> Option<Known> {
    let text = match &edit.editing {
        Editing::Write { text, .. } | Editing::Keep(text) => text.clone(),
        Editing::Replace { old, new, everywhere } => {
            let count = if old.is_empty() { 0 } else { before.text.matches(old).count() };
            (count == 1 || count > 1 && *everywhere).then(|| before.text.replace(old, new))?
        }
        Editing::Insert { after_line, text } => {
            let mut lines: Vec<_> = before.text.split('\n').collect();
            (*after_line <= lines.len()).then(|| lines.insert(*after_line, text))?;
            lines.join("\n")
        }
        Editing::Patch => swapped(&ended(&before.text), edit.hunks.iter().map(|hunk| (&*hunk.old, &*hunk.new)))?,
        Editing::Remove | Editing::Arrive => return None,
    };
    let [old, new] = [&before.text, &text].map(|text| ended(text));
    let fits = holds(&old, edit.hunks.iter().map(|it| &*it.old)) && holds(&new, edit.hunks.iter().map(|it| &*it.new));
    let is_write = matches!(edit.editing, Editing::Write { .. } | Editing::Keep(_));
    fits.then_some(Known { text, has_open_end: before.has_open_end && !is_write })
}

/// Whether it has these stretches, in their order.
fn holds<'a>(text: &str, mut stretches: impl Iterator<Item = &'a str>) -> bool {
    stretches.try_fold(text, |rest, stretch| Some(rest.split_once(stretch)?.1)).is_some()
}

/// Puts the second of each pair in the place of the first, in order. None unless there is one way to do that.
fn swapped<'a>(text: &str, pairs: impl DoubleEndedIterator<Item = (&'a str, &'a str)> + Clone) -> Option<String> {
    // A line break in front makes each match begin a line.
    let padded = format!("\n{text}");
    let (mut earliest, mut from) = (Vec::new(), 0);
    for (there, _) in pairs.clone() {
        let at = from + padded[from..].find(&format!("\n{there}"))?;
        earliest.push(at);
        from = at + there.len();
    }
    let (mut parts, mut until) = (Vec::new(), text.len());
    for ((there, instead), at) in pairs.rev().zip(earliest.into_iter().rev()) {
        (padded[..=until].rfind(&format!("\n{there}")) == Some(at)).then_some(())?;
        parts.extend([&text[at + there.len()..until], instead]);
        until = at;
    }
    Some([&text[..until]].into_iter().chain(parts.into_iter().rev()).collect())
}

/// Edits that follow one another on a known text.
struct Run<'a> {
    before: Known,
    after: Known,
    is_new: bool,
    follows_a_gap: bool,
    calls: Vec<&'a CallPlace>,
    latest_ops: Vec<DiffOp>,
    /// For each line of the text now.
    origins: Vec<Origin>,
    /// For each line of the text before, the call that removed it.
    removers: Vec<Option<usize>>,
}

#[derive(Clone, Copy)]
enum Origin {
    Line(usize),
    Call(usize),
}

impl<'a> Run<'a> {
    fn new(before: Known, is_new: bool, follows_a_gap: bool) -> Self {
        let lines = diff::lines(&before.text).len();
        let (origins, removers) = ((0..lines).map(Origin::Line).collect(), vec![None; lines]);
        let (after, calls, latest_ops) = (before.clone(), Vec::new(), Vec::new());
        Self { before, after, is_new, follows_a_gap, calls, latest_ops, origins, removers }
    }

    fn add(&mut self, call: &'a CallPlace, after: Known) {
        // A write most likely ends the file as it ended before.
        if self.after.has_open_end && !after.has_open_end {
            for earlier in [&mut self.before, &mut self.after] {
                earlier.has_open_end = false;
                if !after.text.is_empty() && !after.text.ends_with('\n') && earlier.text.ends_with('\n') {
                    earlier.text.pop();
                }
            }
        }
        self.latest_ops = diff::ops(&diff::lines(&self.after.text), &diff::lines(&after.text));
        let mut origins = Vec::new();
        for op in &self.latest_ops {
            let old = &self.origins[op.old_range()];
            if op.tag() == DiffTag::Equal {
                origins.extend(old);
                continue;
            }
            for origin in old {
                if let Origin::Line(line) = origin {
                    self.removers[*line] = Some(self.calls.len());
                }
            }
            origins.extend(op.new_range().map(|_| Origin::Call(self.calls.len())));
        }
        (self.origins, self.after) = (origins, after);
        self.calls.push(call);
    }

    fn close(self, visit: &mut impl FnMut(Piece<'_>)) {
        let (old, new) = (diff::lines(&self.before.text), diff::lines(&self.after.text));
        let ops = if self.calls.len() == 1 { self.latest_ops } else { diff::ops(&old, &new) };
        let hunk = |group: Vec<DiffOp>| {
            let changes = || group.iter().filter(|op| op.tag() != DiffTag::Equal);
            let removers = changes().flat_map(|op| &self.removers[op.old_range()]).flatten().copied();
            let origins = changes().flat_map(|op| &self.origins[op.new_range()]);
            let adders = origins.filter_map(|it| if let Origin::Call(call) = it { Some(*call) } else { None });
            let latest = removers.chain(adders).max().unwrap_or(self.calls.len() - 1);
            Hunk { made_by: Some(self.calls[latest].clone()), ..diff::hunk(&group, &old, &new) }
        };
        visit(Piece {
            turns: self.calls.iter().map(|call| call.turn).collect(),
            fate: if self.is_new { FileFate::New } else { FileFate::Edited },
            hunks: diff::groups(ops).into_iter().map(hunk).collect(),
            basis: Basis::Whole { before: &self.before, after: &self.after },
            follows_a_gap: self.follows_a_gap,
        });
    }
}
