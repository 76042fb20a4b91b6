//! A repair goes round until its cures uncover nothing more. All its rounds are one change in the history.

use std::collections::HashSet;

use api::{Action, Change, Cured, FindingId, FindingKind, Fix, Remedy, SubjectId, Tally};

use super::execute::Executed;
use super::pass::Pass;
use super::{Plan, PlanEntry};
use crate::catalog::Snapshot;
use crate::run::Mode;

/// Record files, copies, place, name, header, log and records take one each.
const MOST_ROUNDS: usize = 10;

/// What the rounds of a repair have taken on so far.
#[derive(Default)]
pub struct Repairs {
    pub scanned: usize,
    /// By the place of its entry in the report.
    pub tried: Vec<(Fix, Cured)>,
    /// The findings of the first round, which are those that the user can have seen.
    pub shown: Option<HashSet<FindingId>>,
    /// The conversations whose files it changes or makes. Their records follow without being asked for.
    pub concerns: HashSet<SubjectId>,
    /// The findings that the mending of another has cured. In a preview they are still there to be found.
    pub covered: HashSet<FindingId>,
    /// The conversations that it moves to the trash.
    pub removed: HashSet<SubjectId>,
}

impl Pass<'_> {
    /// Afterwards `plan` has the entries of every round. A plan that is no repair has one.
    ///
    /// Behind an obstacle every round is planned and waits, so that the queue has all that was asked for. A preview
    /// likewise has every finding that can be seen now. Of what only a cure uncovers, a later round cures what loses
    /// nothing, and leaves the rest to be shown.
    pub(super) fn execute_in_rounds(&mut self, change: &Change, plan: &mut Plan, snapshot: &Snapshot) -> Executed {
        let mut executed = self.execute(plan, snapshot);
        for _ in 1..MOST_ROUNDS {
            let Some(so_far) = plan.repairs.as_ref().filter(|_| self.run.cancel.check().is_ok()) else { break };
            self.note_half_done();
            let snapshot = self.changer.catalog.refresh();
            let mut next = match self.changer.features.plan_next_round(change, &snapshot, so_far) {
                Ok(next) if next.entries.is_empty() => break,
                Ok(next) => next,
                Err(problem) => {
                    tracing::warn!(%problem, "a repair could not look for more");
                    break;
                }
            };
            (next.stop_running, next.extends) = (plan.stop_running, executed.record.clone());
            // Its steps start from what the earlier rounds leave, which a preview does not have.
            if self.run.mode == Mode::Apply {
                executed.record = self.execute(&mut next, &snapshot).record.or(executed.record);
            }
            plan.absorb(next);
        }
        executed
    }

    /// What comes after a change that is left half done has to wait for it.
    pub(super) fn note_half_done(&mut self) {
        if self.obstacle.is_none() && self.lock.is_some() && self.store.journal().exists() {
            self.obstacle = Some(api::Code::HalfDone.into());
        }
    }
}

impl Plan {
    /// Adds a later round, for the report.
    pub fn absorb(&mut self, round: Self) {
        let earlier = self.entries.len();
        self.entries.extend(round.entries.into_iter().map(|entry| PlanEntry { asked: earlier + entry.asked, ..entry }));
        if let (Some(repairs), Some(later)) = (&mut self.repairs, round.repairs) {
            repairs.tried.extend(later.tried);
            repairs.concerns.extend(later.concerns);
            repairs.covered.extend(later.covered);
            repairs.removed.extend(later.removed);
        }
    }

    pub(super) fn cures(&self) -> Vec<Cured> {
        self.repairs.iter().flat_map(|repairs| &repairs.tried).map(|(_, cured)| cured.clone()).collect()
    }

    /// What the user is told was done. Nothing is "repaired" by going to the trash.
    pub(super) fn told_action(&self) -> Action {
        match (&self.undoes, self.cures()) {
            (Some(undone), _) => undone.told_action(),
            (None, cures) if !cures.is_empty() && cures.iter().all(|it| it.remedy == Remedy::Trash) => Action::Delete,
            _ => self.action.clone(),
        }
    }

    pub(super) fn tally(&self) -> Option<Tally> {
        let repairs = self.repairs.as_ref()?;
        let mut tally = Tally { scanned: repairs.scanned, ..Tally::default() };
        for (fix, Cured { kind, .. }) in self.active().map(|entry| &repairs.tried[entry.asked]) {
            *match (fix.remedy, kind) {
                (Remedy::KeepBoth | Remedy::ShortCopy | Remedy::MakeVersion, _)
                | (_, Some(FindingKind::MissingMembership | FindingKind::LeftByPlugin)) => &mut tally.added,
                (Remedy::Forget | Remedy::SetAside | Remedy::Trash | Remedy::KeepLonger, _) => &mut tally.removed,
                _ => &mut tally.corrected,
            } += 1;
        }
        Some(tally)
    }

    /// Consent is to what was found, so a repair that waits names its findings.
    pub fn as_fixes(&self, entries: &[&PlanEntry]) -> Option<Change> {
        let repairs = self.repairs.as_ref().filter(|_| self.action == Action::Repair)?;
        Some(Change::Repair { fixes: entries.iter().map(|entry| repairs.tried[entry.asked].0.clone()).collect() })
    }
}
