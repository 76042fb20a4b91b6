//! A repair goes round until its cures uncover nothing more. All its rounds are one change in the history.

use api::Change;

use super::execute::Executed;
use super::pass::Pass;
use super::plan::{Plan, next_round};
use crate::Mode;
use crate::catalog::Snapshot;

/// Record files, copies, place, name, header, log and records take one each.
const MOST_ROUNDS: usize = 10;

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
            let snapshot = self.engine.catalog.refresh();
            let mut next = match next_round(&snapshot, change, so_far) {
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
        if self.obstacle.is_none() && self.lock.is_some() && self.vault.journal().exists() {
            self.obstacle = Some(api::Code::HalfDone.into());
        }
    }
}
