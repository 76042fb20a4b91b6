//! What is wrong with a home, and what can be done about it.

mod kinds;

pub use kinds::{FindingKind, Remedy};
use serde::{Deserialize, Serialize};

use crate::{FindingId, SessionId};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Health {
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// How many conversations were checked.
    pub scanned: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// Holds for as long as what was found stays the same.
    pub id: FindingId,
    pub kind: FindingKind,
    pub severity: Severity,
    pub outcome: Cure,
    pub session_id: Option<SessionId>,
    pub title: Option<String>,
    pub path: String,
    /// The technical facts, in English.
    pub detail: String,
    /// The first is the recommended one. A finding that is only reported can still offer some.
    pub remedies: Vec<Remedy>,
    /// What mending the log would change or leave out. The original is kept all the same.
    pub loss: Option<Loss>,
}

/// From the gravest to the mildest.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::EnumIter, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Severity {
    CannotStart,
    /// Of Moorage itself.
    CannotChange,
    CannotOpen,
    AfterUpgrade,
    Untidy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Cure {
    /// One answer is provably right and loses nothing.
    Auto,
    /// Content changes, or there is a choice.
    Consent,
    Report,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Loss {
    pub turns: u32,
    pub messages: u32,
    /// Those that say nothing in the conversation too.
    pub events: u64,
    pub unreadable_bytes: u64,
    /// How many versions are made of content that cannot stay in the log.
    pub versions: usize,
    /// How the history that the model is sent will differ. Empty if it stays the same.
    pub differences: Vec<Difference>,
    /// The log is too large for a check to try its repair, so nothing here is known until that is previewed.
    pub needs_preview: bool,
}

impl Loss {
    /// Whether something that was said will be in no conversation afterwards.
    pub fn loses_history(&self) -> bool {
        let is_lost = |it: &Difference| matches!(it.kind, DifferenceKind::Lost | DifferenceKind::Unreadable);
        self.turns > 0 || self.messages > 0 || self.differences.iter().any(is_lost)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub kind: DifferenceKind,
    pub turn: u64,
    pub speaker: Option<Sender>,
    /// The start of the message, or of the part that changes.
    pub before: String,
    pub after: String,
    /// How many messages it stands for.
    pub count: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DifferenceKind {
    Lost,
    Added,
    Changed,
    Moved,
    /// From this turn on the numbers differ. `before` and `after` are its numbers.
    Renumbered,
    /// Messages that the log had lost come back. `after` is the first.
    Recovered,
    /// What followed `before` cannot be read, and nothing else holds it.
    Unreadable,
    /// A replacement in this turn does not say for certain which messages it stands for.
    Uncertain,
    /// Stands for `count` more that are not listed.
    More,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sender {
    User,
    Model,
    Tool,
    System,
}

/// What one result of a sync or a repair is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cured {
    /// None if the finding is no longer there.
    pub kind: Option<FindingKind>,
    pub remedy: Remedy,
    pub loss: Option<Loss>,
}

/// One finding with the remedy that the user chose.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub finding: FindingId,
    pub remedy: Remedy,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub scanned: usize,
    pub added: usize,
    pub removed: usize,
    pub corrected: usize,
}
