//! What can be wrong with a log, in the terms of its cure.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum FaultKind {
    /// The first frame is not the header alone.
    FirstFrame,
    PlainUnderZstdName,
    /// Nothing in the file can be kept.
    Unreadable,
    LostHeader,
    TrailingZeros,
    TrailingJunk,
    BadFrame,
    /// Two writers gave different events the same seqs.
    ForkedLog,
    RepeatedBatch,
    Hole,
    BrokenInbox,
    UnknownEvent,
    ExtraMember,
    SourceKind,
    OldDescriptor,
    EmptyCallId,
    LoneSurrogate,
    /// A reply differs from the chunks that it arrived in.
    StaleStream,
    EventOrder,
    BrokenRule,
    Huge,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effect {
    /// The DSH that writes the log's format cannot open or continue it.
    Unopenable,
    AfterUpgrade,
    Untidy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cure {
    /// One answer is provably right, and no history is lost.
    Auto,
    /// Content changes, or there is a choice.
    Consent,
    None,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub kind: FaultKind,
    pub effect: Effect,
    pub cure: Cure,
    /// The first place where it shows, in English.
    pub detail: String,
}
