//! The one way to change a home: request, plan, route, journal, apply, verify, history.
//!
//! A planner says what should be true ([`goal`]), [`compile`] finds what differs from that, and [`execute`] makes it so.

pub mod birth;
mod compile;
mod execute;
pub mod goal;
mod journal;
mod leases;
mod plan;
mod queue;
mod recover;
mod rounds;
mod route;
mod running;
pub mod slot;
mod stage;
pub mod standing;
mod sweep;

use api::{Action, Change, Code, Outcome, Problem, Report};
pub use compile::Tables;
use compile::{FileOp, Steps};
use execute::{Executed, Executor, Role};
use plan::Plan;
use route::Route;
pub use route::is_temporary;

use crate::catalog::Snapshot;
use crate::own::{Vault, WriteLock};
use crate::problem::Result;
use crate::{Engine, Mode, Run, now};

impl Engine {
    pub fn change(&self, change: &Change, run: &Run<'_>) -> Result<Report> {
        if run.mode == Mode::Preview { self.preview(change, run) } else { self.apply(change, run) }
    }

    /// What a change would do. Writes nothing. A result that is `Planned` and has a problem would be queued.
    fn preview(&self, change: &Change, run: &Run<'_>) -> Result<Report> {
        if let Change::NewVersion { revision, .. } = change {
            self.require_usable_preset(revision)?;
        }
        let snapshot = self.catalog.refresh();
        let plan = self.rehearse(change, &snapshot, run)?;
        let erasure = plan.erasure.clone().filter(|_| plan.has_work());
        let erasure = erasure.map(|it| sweep::forecast(&snapshot, &plan.items(), it)).transpose()?;
        let mut report = Report { erasure, ..plan.report(Outcome::Planned) };
        for status in report.results.iter_mut().map(|result| &mut result.status).chain([&mut report.status]) {
            *status = if *status == Outcome::Queued { Outcome::Planned } else { *status };
        }
        Ok(report)
    }

    /// An error means that no plan could be made. What becomes of each conversation is in the report.
    fn apply(&self, change: &Change, run: &Run<'_>) -> Result<Report> {
        if let Change::RestoreFromTrash { items, to, replace: true } = change {
            // By item from here on: the conversation that makes way will be in the trash under the same id.
            let items = plan::trash_item_ids(&Vault::of(&self.home), items)?;
            let restore = Change::RestoreFromTrash { items, to: to.clone(), replace: false };
            return self.make_way_for(&restore, run).and_then(|()| self.apply(&restore, run));
        }
        if let Change::NewVersion { revision, .. } = change {
            self.require_usable_preset(revision)?;
            let make = || self.apply_once(change, run).or_else(|problem| self.report_failure(change, &problem));
            return self.changing(make).map(|report| self.start_version(report));
        }
        self.changing(|| {
            let report = self.apply_once(change, run).or_else(|problem| self.report_failure(change, &problem))?;
            let is_full = report.results.iter().flat_map(|it| &it.problem).any(|it| it.code == Code::DiskFull);
            let frees_space = matches!(change, Change::DeletePermanently { .. } | Change::EmptyTrash { .. });
            if is_full && frees_space { self.erase_on_a_full_disk(change, run) } else { Ok(report) }
        })
    }

    /// Pauses this engine's readers for the length of `work`.
    fn changing<T>(&self, work: impl FnOnce() -> T) -> T {
        let _readers_paused = self.quiet.write();
        let result = work();
        self.catalog.refresh();
        result
    }

    /// The plan as it would be carried out now.
    fn rehearse(&self, change: &Change, snapshot: &Snapshot, run: &Run<'_>) -> Result<Plan> {
        let mut plan = Plan::of(change, snapshot, now())?;
        plan.stop_running = run.stop_running;
        steps_for(&mut plan, snapshot, &Route::choose(&self.look_for_dsh(), snapshot), now())?;
        Ok(plan)
    }

    fn apply_once(&self, change: &Change, run: &Run<'_>) -> Result<Report> {
        let vault = Vault::of(&self.home);
        // Taking the lock would make our folder, and a request that changes nothing should not.
        if !vault.has_lock_file() {
            let plan = self.rehearse(change, &self.catalog.refresh(), run);
            if !plan.as_ref().is_ok_and(|plan| plan.has_work() || plan.refusals().any(is_temporary))
                && !vault.has_lock_file()
            {
                return Ok(plan?.report(Outcome::Done));
            }
        }
        let lock = vault.lock(&self.disk)?;
        let obstacle = self.recover_or_wait(&lock)?;
        if matches!(change, Change::Undo { item: None })
            && let Some(report) = self.undo_queued(&lock)?
        {
            return Ok(report);
        }
        let snapshot = self.catalog.refresh();
        let mut plan = Plan::of(change, &snapshot, now())?;
        let overruled = self.overrule_queued(&lock, change, &plan)?;
        let done = self.execute_in_rounds(change, &mut plan, &snapshot, obstacle.as_ref(), &lock, run);
        let queue_id = self.enqueue(&lock, change, &plan, &snapshot)?;
        // Cancelling the opposite was all that there was to do.
        let was_enough =
            |(_, problem): &mut (Outcome, Problem)| matches!(problem.code, Code::Unchanged | Code::NotInTrash);
        for entry in plan.entries.iter_mut().filter(|entry| overruled.contains(&entry.item.session.id)) {
            entry.problem.take_if(was_enough);
        }
        Ok(Report { history_id: done.history_id, erasure: done.erasure, queue_id, ..plan.report(Outcome::Done) })
    }

    /// `obstacle` is why an earlier change is still unfinished, which everything else has to wait for.
    fn execute(
        &self,
        plan: &mut Plan,
        snapshot: &Snapshot,
        obstacle: Option<&Problem>,
        lock: &WriteLock,
        run: &Run<'_>,
    ) -> Report {
        let route = Route::choose(&self.look_for_dsh(), snapshot);
        plan.stop_running |= run.stop_running;
        let role = if plan.action == Action::Enlist { Role::Tidying } else { Role::Requested };
        let executor = Executor { engine: self, _lock: lock, run, route, role };
        match obstacle.cloned().map_or_else(|| executor.run(plan, snapshot), Err) {
            Ok(Executed { record, erasure }) => {
                let history_id = record.filter(|record| record.to_item().can_undo).map(|record| record.id);
                Report { history_id, erasure, ..plan.report(Outcome::Done) }
            }
            Err(problem) => stopped_by(plan, &problem),
        }
    }

    /// Says of each conversation that it was stopped by a problem of the whole home.
    fn report_failure(&self, change: &Change, problem: &Problem) -> Result<Report> {
        let plan = Plan::of(change, &self.catalog.refresh(), now()).ok().filter(Plan::has_work);
        Ok(stopped_by(&mut plan.ok_or_else(|| problem.clone())?, problem))
    }

    /// Puts the conversations that hold the ids of a restore into the trash, as a change of its own.
    fn make_way_for(&self, restore: &Change, run: &Run<'_>) -> Result<()> {
        let is_blocked =
            |result: &api::SessionResult| result.problem.as_ref().is_some_and(|it| it.code == Code::IdExists);
        let blocked = self.preview(restore, run)?.results.into_iter().filter(is_blocked);
        let sessions: Vec<_> = blocked.map(|result| result.session_id.into()).collect();
        if !sessions.is_empty() {
            self.apply(&Change::Delete { sessions }, run)?;
        }
        Ok(())
    }

    /// With no room even for the journal, the logs go first. Records without a log never stop DSH.
    fn erase_on_a_full_disk(&self, change: &Change, run: &Run<'_>) -> Result<Report> {
        let vault = Vault::of(&self.home);
        let lock = vault.has_lock_file().then(|| vault.lock(&self.disk)).transpose()?;
        let snapshot = self.catalog.refresh();
        let route = Route::choose(&self.look_for_dsh(), &snapshot);
        let mut plan = Plan::of(change, &snapshot, now())?;
        let touched = Steps::for_plan(&mut plan, &snapshot, &route, now())?.touched;
        leases::unload(&route, &touched, &mut plan)?;
        for op in Steps::for_plan(&mut plan, &snapshot, &route, now())?.files {
            let FileOp::Remove { target } = op else { continue };
            if dsh::lease::Lease::is_held(&target).unwrap_or(false) {
                continue;
            }
            // Oldest first, or an older generation would pass for the conversation.
            let logs = dsh::store::SessionDir::read(&target).ok().flatten().map(|dir| dir.logs).unwrap_or_default();
            logs.iter().map(|log| &log.path).chain([&target]).try_for_each(|path| self.disk.remove(path))?;
        }
        let lock = lock.map_or_else(|| vault.lock(&self.disk), Ok)?;
        let obstacle = self.recover_or_wait(&lock)?;
        let report = self.execute(&mut plan, &self.catalog.refresh(), obstacle.as_ref(), &lock, run);
        Ok(Report { queue_id: self.enqueue(&lock, change, &plan, &snapshot)?, ..report })
    }
}

/// The steps of a plan, after leaving out what cannot be done now. An undo is done whole or not at all.
fn steps_for<'a>(plan: &mut Plan, snapshot: &'a Snapshot, route: &'a Route, now: i64) -> Result<Steps<'a>> {
    let steps = Steps::for_plan(plan, snapshot, route, now)?;
    plan.explain_missing(snapshot)?;
    if plan.undoes.is_some()
        && let Some(problem) = plan.refusals().min_by_key(|it| is_temporary(it)).cloned()
    {
        for entry in plan.entries.iter_mut().filter(|it| it.problem.as_ref().is_none_or(|(_, it)| is_temporary(it))) {
            entry.leave_out(problem.clone());
        }
        return Steps::for_plan(plan, snapshot, route, now);
    }
    let holds_up_all = plan.refusals().find(|it| plan.waits_together && is_temporary(it)).cloned();
    if let Some(problem) = holds_up_all {
        plan.leave_out_all(Outcome::Queued, &problem);
        return Steps::for_plan(plan, snapshot, route, now);
    }
    if steps.is_empty() && plan.action == Action::Reorder && plan.undoes.is_none() {
        plan.leave_out_all(Outcome::Skipped, &Code::Unchanged.into());
    }
    Ok(steps)
}

fn stopped_by(plan: &mut Plan, problem: &Problem) -> Report {
    let outcome = match problem.code {
        Code::Cancelled => Outcome::Skipped,
        Code::Busy => Outcome::Refused,
        // Nothing is ever erased later, behind the user's back.
        _ if is_temporary(problem) && plan.action == Action::EmptyTrash => Outcome::Refused,
        // Planned later, it would be a version of another history than the one that the user saw.
        _ if is_temporary(problem) && matches!(plan.action, Action::Version { .. }) => Outcome::Refused,
        _ if is_temporary(problem) => Outcome::Queued,
        _ => Outcome::Failed,
    };
    plan.leave_out_all(outcome, problem);
    plan.report(outcome)
}
