//! The one way to change a home: request, plan, route, journal, apply, verify, history.
//!
//! A planner says what should be true ([`goal`]), [`compile`] finds what differs from that, and [`execute`] makes it so.

mod compile;
mod execute;
pub mod goal;
mod journal;
mod plan;
mod route;
mod slot;
mod stage;
mod standing;
mod sweep;

use std::sync::atomic::Ordering;

use api::{Action, Change, Code, Erasure, Outcome, Problem, Progress, Report};
use compile::{FileOp, Steps};
use execute::{Executed, Executor};
use journal::Journal;
use plan::Plan;
use sweep::Sweep;

use crate::catalog::Snapshot;
use crate::own::history::Record;
use crate::own::{Vault, WriteLock};
use crate::problem::Result;
use crate::{Engine, now};

impl Engine {
    /// What a change would do. Writes nothing.
    pub fn preview(&self, change: &Change) -> Result<Report> {
        let snapshot = self.catalog.refresh();
        let plan = rehearse(change, &snapshot)?;
        let erasure = plan.erasure.clone().filter(|_| plan.has_work());
        let erasure =
            erasure.map(|it| Sweep::new(&snapshot, &plan.items(), it).map(|sweep| sweep.erasure)).transpose()?;
        Ok(Report { erasure, ..plan.report(Outcome::Planned) })
    }

    /// An error means that no plan could be made. What becomes of each conversation is in the report.
    pub fn apply(&self, change: &Change, progress: &dyn Fn(Progress)) -> Result<Report> {
        if let Change::RestoreFromTrash { items, to, replace: true } = change {
            // By item from here on: the conversation that makes way will be in the trash under the same id.
            let items = plan::trash_item_ids(&Vault::of(&self.home), items)?;
            let restore = Change::RestoreFromTrash { items, to: to.clone(), replace: false };
            return self.make_way_for(&restore, progress).and_then(|()| self.apply(&restore, progress));
        }
        let _readers_paused = self.quiet.write();
        self.cancelled.store(false, Ordering::Relaxed);
        let report = self.apply_once(change, progress).or_else(|problem| self.report_failure(change, &problem));
        let is_full =
            |report: &Report| report.results.iter().flat_map(|it| &it.problem).any(|it| it.code == Code::DiskFull);
        let report = match change {
            Change::DeletePermanently { .. } | Change::EmptyTrash { .. } if report.as_ref().is_ok_and(is_full) => {
                self.erase_on_a_full_disk(change, progress)
            }
            _ => report,
        };
        self.catalog.refresh();
        report
    }

    /// Stops the change in progress, which then takes back what it has done.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Finishes or takes back a change that was cut short. Returns whether there was one.
    pub fn recover(&self) -> Result<bool> {
        let vault = Vault::of(&self.home);
        if !vault.is_interrupted() {
            return Ok(false);
        }
        let _readers_paused = self.quiet.write();
        let recovered = self.recover_under(&vault.lock(&self.disk)?, &vault);
        self.catalog.refresh();
        recovered.map(|()| true)
    }

    fn apply_once(&self, change: &Change, progress: &dyn Fn(Progress)) -> Result<Report> {
        let vault = Vault::of(&self.home);
        // Taking the lock would make our folder, and a request that changes nothing should not.
        if !vault.has_lock_file() {
            let plan = rehearse(change, &self.catalog.refresh());
            if !plan.as_ref().is_ok_and(Plan::has_work) && !vault.has_lock_file() {
                return Ok(plan?.report(Outcome::Done));
            }
        }
        let lock = vault.lock(&self.disk)?;
        self.recover_under(&lock, &vault)?;
        let snapshot = self.catalog.refresh();
        let plan = routed(Plan::of(change, &snapshot, now())?, &snapshot);
        Ok(self.execute(plan, &snapshot, &lock, progress))
    }

    fn execute(&self, mut plan: Plan, snapshot: &Snapshot, lock: &WriteLock, progress: &dyn Fn(Progress)) -> Report {
        match (Executor { engine: self, _lock: lock, progress, resuming: None }).run(&mut plan, snapshot) {
            Ok(Executed { record, erasure }) => {
                let history_id = record.filter(|record| record.to_item().can_undo).map(|record| record.id);
                Report { history_id, erasure, ..plan.report(Outcome::Done) }
            }
            Err(problem) => failed(plan, &problem),
        }
    }

    /// Says of each conversation that it was stopped by a problem of the whole home.
    fn report_failure(&self, change: &Change, problem: &Problem) -> Result<Report> {
        let plan = Plan::of(change, &self.catalog.refresh(), now()).ok().filter(Plan::has_work);
        Ok(failed(plan.ok_or_else(|| problem.clone())?, problem))
    }

    /// Puts the conversations that hold the ids of a restore into the trash, as a change of its own.
    fn make_way_for(&self, restore: &Change, progress: &dyn Fn(Progress)) -> Result<()> {
        let is_blocked =
            |result: &api::SessionResult| result.problem.as_ref().is_some_and(|it| it.code == Code::IdExists);
        let blocked = self.preview(restore)?.results.into_iter().filter(is_blocked);
        let sessions: Vec<_> = blocked.map(|result| result.session_id.into()).collect();
        if !sessions.is_empty() {
            self.apply(&Change::Delete { sessions }, progress)?;
        }
        Ok(())
    }

    /// With no room even for the journal, the logs go first. Records without a log never stop DSH.
    fn erase_on_a_full_disk(&self, change: &Change, progress: &dyn Fn(Progress)) -> Result<Report> {
        let vault = Vault::of(&self.home);
        let lock = vault.has_lock_file().then(|| vault.lock(&self.disk)).transpose()?;
        let snapshot = self.catalog.refresh();
        let mut plan = rehearse(change, &snapshot)?;
        for op in Steps::for_plan(&mut plan, &snapshot, now())?.files {
            let FileOp::Remove { target } = op else { continue };
            // Oldest first, or an older generation would pass for the conversation.
            let logs = dsh::store::SessionDir::read(&target).ok().flatten().map(|dir| dir.logs).unwrap_or_default();
            logs.iter().map(|log| &log.path).chain([&target]).try_for_each(|path| self.disk.remove(path))?;
        }
        let lock = lock.map_or_else(|| vault.lock(&self.disk), Ok)?;
        self.recover_under(&lock, &vault)?;
        Ok(self.execute(plan, &self.catalog.refresh(), &lock, progress))
    }

    /// Reaches the journal's goals from the disk as it is now, since DSH may have run. Failing that, goes back.
    fn recover_under(&self, lock: &WriteLock, vault: &Vault) -> Result<()> {
        let Some(journal) = Journal::read(vault)? else { return Journal::close(&self.disk, vault) };
        route::require_idle(&self.catalog.refresh())?;
        let reach = |goals: &[goal::Item], record: Record, insist: bool| -> Result<()> {
            Journal::read(vault)?.iter().try_for_each(|latest| latest.settle(&self.disk, self.home.root()))?;
            let snapshot = self.catalog.refresh();
            let mut plan = Plan::reaching(record.action.clone(), goals);
            plan.erasure = goals.iter().any(|item| item.doomed().is_some()).then(Erasure::default);
            Steps::for_plan(&mut plan, &snapshot, now())?;
            // What the user must put right first is no reason to drop the goals.
            let is_blocking = |it: &&Problem| {
                matches!(
                    it.code,
                    Code::RegistryUnreadable
                        | Code::RegistryNotReady
                        | Code::RecordUnreadable
                        | Code::OwnDataUnreadable
                )
            };
            plan.refusal().filter(|problem| !insist || is_blocking(problem)).cloned().map_or(Ok(()), Err)?;
            Executor { engine: self, _lock: lock, progress: &|_| {}, resuming: Some(record) }
                .run(&mut plan, &snapshot)?;
            Journal::close(&self.disk, vault)
        };
        let Journal { goals, record, .. } = journal;
        let has_way_back = record.undone_at.is_none() && !record.undo.is_empty();
        match reach(&goals, record.clone(), !has_way_back) {
            Err(_) if has_way_back && vault.journal().exists() => {
                reach(&record.undo, Record { undone_at: Some(now()), ..record.clone() }, true)
            }
            result => result,
        }
    }
}

/// The plan as it would be carried out now.
fn rehearse(change: &Change, snapshot: &Snapshot) -> Result<Plan> {
    let mut plan = Plan::of(change, snapshot, now())?;
    steps_for(&mut plan, snapshot, now())?;
    Ok(routed(plan, snapshot))
}

fn routed(mut plan: Plan, snapshot: &Snapshot) -> Plan {
    if plan.has_work() {
        route::require_idle(snapshot).unwrap_or_else(|problem| plan.leave_out_all(Outcome::Refused, &problem));
    }
    plan
}

/// The steps of a plan, after leaving out what cannot be done. An undo is done whole or not at all.
fn steps_for<'a>(plan: &mut Plan, snapshot: &'a Snapshot, now: i64) -> Result<Steps<'a>> {
    let steps = Steps::for_plan(plan, snapshot, now)?;
    plan.explain_missing(snapshot)?;
    if let Some(problem) = plan.refusal().filter(|_| plan.undoes.is_some()).cloned() {
        plan.leave_out_all(Outcome::Refused, &problem);
        return Steps::for_plan(plan, snapshot, now);
    }
    if steps.is_empty() && plan.action == Action::Reorder && plan.undoes.is_none() {
        plan.leave_out_all(Outcome::Skipped, &Code::Unchanged.into());
    }
    Ok(steps)
}

fn failed(mut plan: Plan, problem: &Problem) -> Report {
    let outcome = match problem.code {
        Code::Cancelled => Outcome::Skipped,
        Code::DshRunning | Code::Busy => Outcome::Refused,
        _ => Outcome::Failed,
    };
    plan.leave_out_all(outcome, problem);
    plan.report(outcome)
}
