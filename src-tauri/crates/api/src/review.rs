//! What a conversation did to files.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::{HitPlace, SessionId};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// By turn if that was asked for, and then by name.
    pub files: Vec<ChangedFile>,
    /// For each turn that has any, how many commands and programs ran. What those change is in no log.
    pub commands: Vec<(u32, usize)>,
    /// The start of each turn's prompt.
    pub prompts: Vec<(u32, String)>,
    /// The logs that could not be read to their end.
    pub problems: Vec<crate::Problem>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangedFile {
    /// Absolute, unless the conversation has no folder.
    pub path: String,
    /// A subagent's edit counts for the turn that was under way then.
    pub turns: Vec<u32>,
    pub diff: FileDiff,
    /// The logs tell its whole text from before.
    pub has_text_before: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FileDiff {
    /// Its path within the conversation's folder, or else all of it.
    pub name: String,
    pub fate: FileFate,
    pub added: usize,
    pub removed: usize,
    pub hunks: Vec<Hunk>,
    /// How many lines were clipped off the end. `GetWholeEntry` has them.
    pub clipped: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileFate {
    #[default]
    Edited,
    New,
    /// Written over a text that no log holds, so all its lines count as added.
    Overwritten,
    Removed,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    /// The numbers of its first line before and after, if the logs tell them.
    pub start: Option<[u32; 2]>,
    pub lines: Vec<DiffLine>,
    /// In a review, the latest call that has a part in it.
    pub made_by: Option<CallPlace>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallPlace {
    /// The conversation, or one of its subagents.
    pub session_id: SessionId,
    pub place: HitPlace,
    /// Of the conversation that is reviewed.
    pub turn: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub kind: LineKind,
    /// With its line break, if it has one.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum LineKind {
    Same,
    Removed,
    Added,
}

impl LineKind {
    pub fn sign(self) -> char {
        match self {
            Self::Same => ' ',
            Self::Removed => '-',
            Self::Added => '+',
        }
    }
}

impl FileDiff {
    pub fn new(name: String, fate: FileFate, hunks: Vec<Hunk>) -> Self {
        let count = |kind| hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == kind).count();
        Self { name, fate, added: count(LineKind::Added), removed: count(LineKind::Removed), hunks, clipped: 0 }
    }

    /// The lines that these add, and those that they remove.
    pub fn totals<'a>(diffs: impl IntoIterator<Item = &'a Self>) -> (usize, usize) {
        diffs.into_iter().fold((0, 0), |(added, removed), diff| (added + diff.added, removed + diff.removed))
    }
}

impl Hunk {
    /// Its lines with their signs, for people.
    pub fn signed(&self) -> String {
        self.lines.iter().fold(String::new(), |mut all, line| {
            _ = writeln!(all, "{}{}", line.kind.sign(), line.text.trim_end_matches('\n'));
            all
        })
    }

    pub fn text_before(&self) -> String {
        self.lines.iter().filter(|line| line.kind != LineKind::Added).map(|line| line.text.as_str()).collect()
    }
}

/// Which changes of a conversation are meant. None is all of them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub turn: Option<u32>,
    pub path: Option<String>,
}

/// For `git apply` in the conversation's folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    pub text: String,
    /// The names of the files that lie elsewhere, or of which the logs tell too little.
    pub left_out: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedPatch {
    pub place: String,
    pub left_out: Vec<String>,
}

/// A conversation whose own log changes a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Toucher {
    pub session_id: SessionId,
    pub title: Option<String>,
    /// For a subagent, the conversation that it works for.
    pub parent: Option<SessionId>,
    pub turns: Vec<u32>,
    pub paths: Vec<String>,
}
