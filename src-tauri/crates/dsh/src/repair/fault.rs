//! What can be wrong with a log, in the terms of its cure.

use serde::{Deserialize, Serialize};

use super::Installed;
use crate::validity::stepwise::{Breach, Refuser};
use crate::validity::{Rule, Site};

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
    /// Moorage does not know it, and a later DSH may.
    NewerEvent,
    NewerBlock,
    /// A fork lacks the events that it inherited, and its parent has them.
    LostPrefix,
    /// An upgrade refuses what DSH wrote before its first release.
    EarlyForm,
    /// A plugin replaced messages with a reply.
    PluginRewind,
    RepeatedCallId,
    NamelessCall,
    BadAttachment,
    RefusedContent,
    WrongShape,
    Undrawable,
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
    /// An event is too large for a check, so the rest of the log was not judged.
    PartlyChecked,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effect {
    /// The DSH that writes the log's format cannot open or continue it.
    Unopenable,
    /// A DSH that writes an earlier format than this one cannot draw or continue it. For later ones it is only untidy.
    Until(u32),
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
    /// Of that place.
    pub site: Site,
}

impl Fault {
    pub(super) fn of(format: u32, breach: &Breach) -> Self {
        let kind = match breach.rule {
            Rule::FirstFrame => FaultKind::FirstFrame,
            Rule::Frame => FaultKind::BadFrame,
            Rule::KnownType => FaultKind::UnknownEvent,
            Rule::KnownMembers => FaultKind::ExtraMember,
            Rule::SourceKind => FaultKind::SourceKind,
            Rule::Descriptor => FaultKind::OldDescriptor,
            Rule::CallId => FaultKind::EmptyCallId,
            Rule::DistinctCallIds => FaultKind::RepeatedCallId,
            Rule::CallName => FaultKind::NamelessCall,
            Rule::Rewind => FaultKind::PluginRewind,
            Rule::Page => FaultKind::Undrawable,
            Rule::ContentShape => FaultKind::WrongShape,
            Rule::Content | Rule::BlockType => FaultKind::RefusedContent,
            Rule::Lifecycle | Rule::SystemHead | Rule::ToolCall | Rule::Compaction | Rule::Pairing => {
                FaultKind::EventOrder
            }
            Rule::Inbox => FaultKind::BrokenInbox,
            Rule::Stream => FaultKind::StaleStream,
            Rule::WellFormedText => FaultKind::LoneSurrogate,
            Rule::Header
            | Rule::Seq
            | Rule::Shape
            | Rule::Surface
            | Rule::Reference
            | Rule::Seed
            | Rule::Delivery
            | Rule::TokenCount => FaultKind::BrokenRule,
        };
        let effect = match breach.refuser {
            Refuser::From(first) | Refuser::InUse(first) if format < first => Effect::AfterUpgrade,
            Refuser::From(_) | Refuser::InUse(_) | Refuser::Unsure => Effect::Unopenable,
            Refuser::Until(first) if format < first => Effect::Until(first),
            Refuser::Until(_) | Refuser::Nobody => Effect::Untidy,
        };
        Self { kind, effect, cure: Cure::Consent, detail: breach.describe(), site: breach.site }
    }

    /// What the installed DSH may have written itself is no damage.
    pub(super) fn judged(format: u32, breach: &Breach, installed: Installed) -> Self {
        let fault = Self::of(format, breach);
        if installed.may_know(breach) {
            let kind = if breach.rule == Rule::BlockType { FaultKind::NewerBlock } else { FaultKind::NewerEvent };
            Self { kind, effect: Effect::Untidy, ..fault }
        } else {
            fault
        }
    }

    pub(super) fn unopenable(kind: FaultKind, cure: Cure, detail: impl Into<String>) -> Self {
        Self { kind, effect: Effect::Unopenable, cure, detail: detail.into(), site: Site::Other }
    }
}

impl Installed {
    pub(super) fn may_know(self, breach: &Breach) -> bool {
        match self {
            Self::Known => false,
            Self::Unknown => breach.refuser == Refuser::Unsure,
            Self::Newer => breach.refuser == Refuser::Unsure || breach.rule == Rule::BlockType,
        }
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
                let effects = [known.effect.min(fault.effect), known.effect.max(fault.effect)];
                if fault.effect < known.effect {
                    (known.effect, known.detail, known.site) = (fault.effect, fault.detail, fault.site);
                }
                if matches!(effects, [Effect::Until(_), Effect::AfterUpgrade]) {
                    known.effect = Effect::Unopenable;
                }
            }
            None => self.0.push(fault),
        }
    }

    pub fn without_cure(mut self) -> Self {
        self.0.iter_mut().for_each(|fault| fault.cure = Cure::None);
        self
    }

    /// Logs from before the first release cite no chunks, and put a prompt before its step.
    pub fn blaming_early_forms(self) -> Self {
        let mut faults = Self::default();
        for fault in self.0 {
            let is_typical = matches!(fault.kind, FaultKind::StaleStream | FaultKind::EventOrder);
            let is_early = is_typical && fault.effect == Effect::AfterUpgrade;
            faults.add(Fault { kind: if is_early { FaultKind::EarlyForm } else { fault.kind }, ..fault });
        }
        faults
    }

    pub fn has(&self, kind: FaultKind) -> bool {
        self.0.iter().any(|fault| fault.kind == kind)
    }
}
