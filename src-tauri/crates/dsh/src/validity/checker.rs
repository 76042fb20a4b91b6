//! All rules together, over the events of one log. Judging an event changes nothing, so a repair can try again.

use super::breach::{Breach, Refuser, Rule, Verdict};
use super::calls::Calls;
use super::compaction::{self, Compaction};
use super::event::EventTree;
use super::inbox::InboxRules;
use super::lifecycle::{Move, Phase};
use super::page::{self, PageRules};
use super::references::ReferenceRules;
use super::seed::Seed;
use super::stream::{self, Attempt};
use super::surface::Surface;
use super::tokens::{self, Tokens};
use super::tree::Json;
use super::{content, messages, shapes, vocabulary};

pub struct Checker {
    pub format: u32,
    pub next_seq: u64,
    pub phase: Phase,
    pub calls: Calls,
    pub surface: Surface,
    pub compaction: Option<Compaction>,
    pub seed: Seed,
    inbox: InboxRules,
    /// A DSH that writes v0 replays only a fork's own splices.
    own_inbox: InboxRules,
    references: ReferenceRules,
    attempt: Option<Attempt>,
    page: PageRules,
    pub tokens: Tokens,
}

impl Checker {
    pub fn new(format: u32, header: &Json<'_>) -> Self {
        Self {
            format,
            next_seq: 0,
            phase: Phase::default(),
            calls: Calls::default(),
            surface: Surface::default(),
            compaction: None,
            seed: Seed::new(format, header),
            inbox: InboxRules::default(),
            own_inbox: InboxRules::default(),
            references: ReferenceRules::default(),
            attempt: None,
            page: PageRules::default(),
            tokens: Tokens::default(),
        }
    }

    /// The inbox that the next event meets in the DSH that writes this format.
    pub fn inbox(&self) -> &InboxRules {
        if self.replays_own_splices() { &self.own_inbox } else { &self.inbox }
    }

    /// DSH answers the calls that a crash left open, even if their reply has been replaced since.
    pub fn judge_end(&self) -> Verdict {
        if self.calls.are_open() && !self.surface.awaits_results() {
            return Err(
                Rule::Pairing.broken(Refuser::InUse(0), "an open tool call is no longer sent, and its result would be")
            );
        }
        self.phase.judge_end()
    }

    fn replays_own_splices(&self) -> bool {
        self.format < 2 && self.seed.length.is_some_and(|length| length > 0 && self.next_seq >= length)
    }

    /// The rules that need no other event.
    pub fn judge_alone(&self, event: &EventTree<'_, '_>) -> Vec<Breach> {
        let format = self.format;
        let mut breaches: Vec<_> = shapes::judge_envelope(format, event).collect();
        if vocabulary::is_early_goal(format, event) {
            return breaches;
        }
        if vocabulary::knows(format, event.kind) {
            breaches.extend(page::judge_alone(format, event).err());
            breaches.extend(shapes::judge_payload(format, event));
            breaches.extend(messages::judge(format, event).err());
            breaches.extend(content::judge_measurable(format, event).err());
        } else {
            breaches.extend(vocabulary::judge_unknown(format, event).err());
        }
        breaches
    }

    /// All that is wrong with this as the next event, in the order in which to mend it.
    pub fn judge(&self, event: &EventTree<'_, '_>) -> Vec<Breach> {
        let (format, phase, mut breaches) = (self.format, self.phase, self.judge_alone(event));
        if !vocabulary::knows(format, event.kind) {
            return breaches;
        }
        let inherited_in_v0 = format < 2 && self.seed.length > Some(event.seq);
        let verdicts = [
            phase.judge(format, Move::of(event)),
            self.surface.judge_head(format, phase, event),
            self.calls.judge(format, event),
            compaction::judge(self.compaction.as_ref(), format, phase, &self.surface, event),
            self.surface.judge(format, event),
            self.references.judge(phase, &self.surface, event),
            (self.inbox().judge(if inherited_in_v0 { Refuser::MIGRATION } else { Refuser::EVERYONE }, event))
                .and_then(|()| self.inbox.judge(Refuser::MIGRATION, event))
                .and_then(|()| self.inbox().judge_delivery(event)),
            self.seed.judge(format, event),
            if format >= 2 { stream::judge_opening(event) } else { Ok(()) },
            stream::judge(self.attempt.as_ref(), format, self.seed.length.unwrap_or_default(), event),
            self.page.judge(event),
        ];
        breaches.extend(verdicts.into_iter().filter_map(Verdict::err));
        breaches
    }

    pub fn record(&mut self, event: &EventTree<'_, '_>) {
        self.surface.record(self.format, event);
        if tokens::can_stop_dsh(self.format) {
            self.tokens.record(event);
        }
        if vocabulary::knows(self.format, event.kind) {
            self.phase = self.phase.after(Move::of(event));
            self.calls.record(event);
            self.page.record(event);
            compaction::record(&mut self.compaction, event);
            self.references.record(event);
            self.inbox.record(event);
            if self.replays_own_splices() {
                self.own_inbox.record(event);
            }
            self.seed.record(event);
            stream::record(&mut self.attempt, event);
        }
        self.next_seq = event.seq + event.count;
    }
}
