//! The lines that differ between two texts.

use std::time::{Duration, Instant};

use api::{DiffLine, FileFate, Hunk, LineKind};
use dsh::tools::{Editing, FileEdit};
use similar::{Algorithm, DiffOp, DiffTag};

pub const CONTEXT: usize = 3;
/// After this long the rest is marked more coarsely, and is still right.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub fn ops(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE))
}

/// The ops of each hunk between two whole texts.
pub fn groups(ops: Vec<DiffOp>) -> Vec<Vec<DiffOp>> {
    similar::group_diff_ops(ops, CONTEXT)
}

pub fn hunk(group: &[DiffOp], old: &[&str], new: &[&str]) -> Hunk {
    let of =
        |kind, lines: &[&str]| lines.iter().map(|&text| DiffLine { kind, text: text.to_owned() }).collect::<Vec<_>>();
    let (mut lines, mut added) = (Vec::new(), Vec::new());
    for op in group {
        if op.tag() == DiffTag::Equal {
            lines.append(&mut added);
            lines.extend(of(LineKind::Same, &old[op.old_range()]));
        } else {
            lines.extend(of(LineKind::Removed, &old[op.old_range()]));
            added.extend(of(LineKind::Added, &new[op.new_range()]));
        }
    }
    lines.append(&mut added);
    let start = group.first().map(|op| [op.old_range(), op.new_range()].map(|lines| lines.start as u32 + 1));
    Hunk { start, lines, made_by: None }
}

/// What the call itself tells, without the file's whole text.
pub fn as_told(edit: &FileEdit) -> (FileFate, Vec<Hunk>) {
    let whole = |text: &str| {
        let all = DiffOp::Insert { old_index: 0, new_index: 0, new_len: lines(text).len() };
        Vec::from_iter((!text.is_empty()).then(|| hunk(&[all], &[], &lines(text))))
    };
    match &edit.editing {
        Editing::Write { text, is_new: true } => (FileFate::New, whole(text)),
        _ if !edit.hunks.is_empty() => {
            (FileFate::Edited, edit.hunks.iter().map(|it| stretch(&it.old, &it.new)).collect())
        }
        Editing::Write { text, .. } => (FileFate::Overwritten, whole(text)),
        Editing::Replace { old, new, .. } => (FileFate::Edited, vec![stretch(&ended(old), &ended(new))]),
        Editing::Insert { text, .. } => (FileFate::Edited, vec![stretch("", &format!("{text}\n"))]),
        Editing::Patch | Editing::Keep(_) => (FileFate::Edited, Vec::new()),
        Editing::Remove => (FileFate::Removed, Vec::new()),
        Editing::Arrive => (FileFate::New, Vec::new()),
    }
}

/// With a line break after its last line.
pub fn ended(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") }
}

/// Some lines from anywhere in a file.
pub fn stretch(old: &str, new: &str) -> Hunk {
    let (old, new) = (lines(old), lines(new));
    Hunk { start: None, ..hunk(&ops(&old, &new), &old, &new) }
}
