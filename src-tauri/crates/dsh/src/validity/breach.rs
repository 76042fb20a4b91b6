//! What a rule says of one line.

use serde_json::Value;

use super::{Violation, When};
use crate::log::NEWEST_FORMAT;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
pub enum Rule {
    /// The first frame holds the header and nothing else.
    FirstFrame,
    /// Frames decode, and lines are events.
    Frame,
    Header,
    Seq,
    KnownType,
    /// An object has no member besides those that DSH defines.
    KnownMembers,
    /// Required members are there, and all have the right type.
    Shape,
    SourceKind,
    Descriptor,
    CallId,
    /// Turns and steps open and close in order, and events lie inside them.
    Lifecycle,
    /// The first message has the place of the system prompt before it.
    SystemHead,
    /// A tool call is announced, made and answered, once each.
    ToolCall,
    Surface,
    Compaction,
    /// Titles, commands, retries and the like name earlier events that exist.
    Reference,
    Inbox,
    Seed,
    Delivery,
    /// A reply equals the chunks that it arrived in.
    Stream,
    /// No reply replaces other messages.
    Rewind,
    /// No two tool calls share an id.
    DistinctCallIds,
    /// DSH's page can draw it.
    Page,
    /// No message holds half of a surrogate pair. DSH accepts one, and the model's server does not.
    WellFormedText,
    /// Content is a flat list of blocks, and text is a string.
    ContentShape,
    /// A message is not empty, and has only blocks that its role can have.
    Content,
    /// A block has a type that DSH 0.2.1 can send. A later DSH may have more.
    BlockType,
    CallName,
    /// In what the model is sent, each reply is followed by the results of its calls, and by no others.
    Pairing,
    /// Compactions replace no more tokens than the messages have.
    TokenCount,
}

/// Who refuses a log that breaks a rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Refuser {
    /// Every DSH that writes this format or a later one.
    From(u32),
    /// DSH opens the log. From this format on every turn fails, or the page stays blank.
    InUse(u32),
    /// Every DSH that writes an earlier format than this one fails on it. Later ones get by.
    Until(u32),
    /// DSH 0.2.1 does, and a later DSH may have written it.
    Unsure,
    /// DSH opens the log, and things go wrong when the conversation goes on.
    Nobody,
}

impl Refuser {
    pub const EVERYONE: Self = Self::From(0);
    pub const MIGRATION: Self = Self::From(NEWEST_FORMAT + 1);
}

/// A change that satisfies the rule, at a JSON pointer into the line.
#[derive(Debug, Clone, PartialEq)]
pub enum Correction {
    Remove(String),
    Set(String, Box<Value>),
    /// The source of a message gets a kind that its format knows.
    Reclassify(String),
}

/// A later event that takes a breach back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Excuse {
    /// A seed marker shows that the event was inherited.
    Inherited,
    /// The session was reopened while the compaction was still open.
    Reopened,
    /// A later event of this type replaces the setting.
    Superseded(&'static str),
}

/// The part of a log in which a rule is broken, as far as a repair tells parts apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Site {
    /// A member of the header.
    Header,
    Seq,
    /// The content of a message.
    Content,
    /// An attachment in that content.
    Attachment,
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Breach {
    pub rule: Rule,
    pub refuser: Refuser,
    pub message: String,
    pub site: Site,
    /// The object at fault has a `type` that its place does not allow.
    pub has_refused_type: bool,
    pub seq: Option<u64>,
    pub edit: Option<Correction>,
    pub excuse: Option<Excuse>,
}

pub type Verdict = Result<(), Breach>;

impl Rule {
    pub(crate) fn broken(self, refuser: Refuser, message: impl Into<String>) -> Breach {
        let site = if self == Self::Seq { Site::Seq } else { Site::Other };
        Breach {
            rule: self,
            refuser,
            message: message.into(),
            site,
            has_refused_type: false,
            seq: None,
            edit: None,
            excuse: None,
        }
    }

    /// For the rules that older releases leave to the upgrade.
    pub(super) fn demand(self, holds: bool, message: &str) -> Verdict {
        if holds { Ok(()) } else { Err(self.broken(Refuser::From(4), message)) }
    }
}

impl Breach {
    pub fn removing(self, pointer: impl Into<String>) -> Self {
        Self { edit: Some(Correction::Remove(pointer.into())), ..self }
    }

    pub fn setting(self, pointer: &str, value: impl Into<Value>) -> Self {
        Self { edit: Some(Correction::Set(pointer.to_owned(), Box::new(value.into()))), ..self }
    }

    pub fn unless(self, excuse: Excuse) -> Self {
        Self { excuse: Some(excuse), ..self }
    }

    /// None when no DSH refuses the log for it.
    pub fn when(&self, format: u32) -> Option<When> {
        match self.refuser {
            Refuser::From(first) if format >= first => Some(When::Now),
            Refuser::From(_) => Some(When::AfterUpgrade),
            Refuser::InUse(_) | Refuser::Until(_) | Refuser::Unsure | Refuser::Nobody => None,
        }
    }

    pub fn describe(&self) -> String {
        self.seq.map_or_else(|| self.message.clone(), |seq| format!("event {seq}: {}", self.message))
    }

    pub(super) fn into_violation(self, format: u32) -> Option<Violation> {
        Some(Violation { rule: self.rule, seq: self.seq, when: self.when(format)?, message: self.message })
    }
}
