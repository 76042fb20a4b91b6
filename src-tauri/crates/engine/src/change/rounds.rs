//! A repair goes round until its cures uncover nothing more. All its rounds are one change in the history.

use api::{Change, Outcome, Problem, Report};

use super::plan::{Plan, next_round};
use crate::catalog::Snapshot;
use crate::own::history::Record;
use crate::own::{Vault, WriteLock};
use crate::{Engine, Run};

/// Record files, copies, place, name, header, log and records take one each.
const MOST_ROUNDS: usize = 10;

impl Engine {
    /// Afterwards `plan` has the entries of every round. A plan that is no repair has one.
    pub(super) fn execute_in_rounds(
        &self,
        change: &Change,
        plan: &mut Plan,
        snapshot: &Snapshot,
        obstacle: Option<&Problem>,
        lock: &WriteLock,
        run: &Run<'_>,
    ) -> Report {
        let vault = Vault::of(&self.home);
        let newest = || crate::own::history::ids(&vault).ok()?.first().copied();
        let (before, mut report) = (newest(), self.execute(plan, snapshot, obstacle, lock, run));
        for _ in 1..MOST_ROUNDS {
            // Behind an obstacle every round is planned and waits, so that the queue has all that was asked for.
            let is_stopped = obstacle.is_none() && vault.journal().exists() || run.cancel.check().is_err();
            let Some(so_far) = plan.repairs.as_ref().filter(|_| !is_stopped) else { return report };
            let snapshot = self.catalog.refresh();
            let next = next_round(&snapshot, change, so_far).inspect_err(|problem| tracing::warn!(%problem));
            let Some(mut next) = next.ok().filter(|next| !next.entries.is_empty()) else { return report };
            next.stop_running = plan.stop_running;
            next.extends = newest().filter(|id| Some(*id) != before).and_then(|id| Record::read(&vault, id).ok()?);
            let history_id = self.execute(&mut next, &snapshot, obstacle, lock, run).history_id.or(report.history_id);
            plan.absorb(next);
            report = Report { history_id, ..plan.report(Outcome::Done) };
        }
        report
    }
}
