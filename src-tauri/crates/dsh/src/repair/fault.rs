//! What can be wrong with a log, in the terms of its cure.

use serde::{Deserialize, Serialize};

use crate::validity::stepwise::Finding;
use crate::validity::{Rule, When};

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

impl Fault {
    pub(super) fn of(format: u32, finding: &Finding) -> Self {
        let kind = match finding.rule {
            Rule::FirstFrame => FaultKind::FirstFrame,
            Rule::Frame => FaultKind::BadFrame,
            Rule::KnownType => FaultKind::UnknownEvent,
            Rule::KnownMembers => FaultKind::ExtraMember,
            Rule::SourceKind => FaultKind::SourceKind,
            Rule::Descriptor => FaultKind::OldDescriptor,
            Rule::CallId => FaultKind::EmptyCallId,
            Rule::Lifecycle | Rule::SystemHead | Rule::ToolCall | Rule::Compaction => FaultKind::EventOrder,
            Rule::Inbox => FaultKind::BrokenInbox,
            Rule::Stream => FaultKind::StaleStream,
            Rule::WellFormedText => FaultKind::LoneSurrogate,
            Rule::Header | Rule::Seq | Rule::Shape | Rule::Surface | Rule::Reference | Rule::Seed | Rule::Delivery => {
                FaultKind::BrokenRule
            }
        };
        let effect = match finding.when(format) {
            Some(When::Now) => Effect::Unopenable,
            Some(When::AfterUpgrade) => Effect::AfterUpgrade,
            None if kind == FaultKind::LoneSurrogate => Effect::Unopenable,
            None => Effect::Untidy,
        };
        Self { kind, effect, cure: Cure::Consent, detail: finding.describe() }
    }

    pub(super) fn unopenable(kind: FaultKind, cure: Cure, detail: impl Into<String>) -> Self {
        Self { kind, effect: Effect::Unopenable, cure, detail: detail.into() }
    }
}

/// One fault for each kind, with the worst effect and the most cautious cure of its cases.
#[derive(Debug, Default)]
pub(super) struct Faults(pub Vec<Fault>);

impl Faults {
    pub fn add(&mut self, fault: Fault) {
        match self.0.iter_mut().find(|known| known.kind == fault.kind) {
            Some(known) => {
                known.cure = known.cure.max(fault.cure);
                if fault.effect < known.effect {
                    (known.effect, known.detail) = (fault.effect, fault.detail);
                }
            }
            None => self.0.push(fault),
        }
    }

    pub fn has(&self, kind: FaultKind) -> bool {
        self.0.iter().any(|fault| fault.kind == kind)
    }
}
