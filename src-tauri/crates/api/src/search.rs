//! Searching every conversation, and finding text in one.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Destination, HitPlace, Problem, SessionId, Speaker};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// All words must occur, quotes make a phrase, and the last word may be the start of one. Any text will do.
    pub text: String,
    pub filters: Filters,
    /// How many hits to return.
    pub limit: usize,
    /// Whether to count all the hits beyond the limit, even if their text has to be read for that.
    pub count_all: bool,
    /// Whether the versions of a conversation are one hit, which is the best of them.
    pub folds_versions: bool,
}

/// A subagent's workspace and archive state are those of the conversation that it works for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Filters {
    pub workspace: Option<Destination>,
    /// Its last prompt is no older than this.
    pub since: Option<i64>,
    /// It began before this.
    pub until: Option<i64>,
    /// Every word must be this speaker's, so titles and ids do not count.
    pub speaker: Option<Speaker>,
    pub archived: Option<bool>,
    /// It changed this file, or one under this folder. A relative path may lie anywhere. The text can then be empty.
    pub changed: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// One for each conversation, best first.
    pub hits: Vec<Hit>,
    pub total: usize,
    /// There may be more than `total`.
    pub is_partial: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub session_id: SessionId,
    pub title: Marked,
    /// None when only the title or the id matches.
    pub place: Option<HitPlace>,
    /// One line from around that place.
    pub snippet: Marked,
    /// It stands for other versions too.
    pub is_in_other_versions: bool,
}

/// Plain text, with the bytes of it that match.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Marked {
    pub text: String,
    /// In order, and apart.
    pub matches: Vec<Range<usize>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Occurrences {
    /// Each entry that holds the text, with how often it does.
    pub entries: Vec<(HitPlace, usize)>,
    /// There are more than could be listed.
    pub is_partial: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct IndexState {
    /// How many conversations can be searched, out of `total`.
    pub indexed: usize,
    pub total: usize,
    /// Why the rest cannot be indexed.
    pub problem: Option<Problem>,
}
