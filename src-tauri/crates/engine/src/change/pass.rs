//! One pass of a request through the home. A preview is the same pass without the lock, and so without a write.

use api::{Action, Change, Code, Outcome, Problem, Report};
use parking_lot::RwLockWriteGuard;

use super::compile::cannot_enlist;
use super::execute::{Executed, Executor, Role};
use super::goal::Want;
use super::journal::Journal;
use super::plan::Plan;
use super::recover::Recovery;
use super::route::Route;
use crate::catalog::Snapshot;
use crate::own::history::Record;
use crate::own::{Vault, WriteLock};
use crate::problem::Result;
use crate::{Engine, Mode, Run, now};

pub struct Pass<'a> {
    pub engine: &'a Engine,
    pub run: &'a Run<'a>,
    pub vault: Vault,
    pub lock: Option<WriteLock>,
    /// What stops every change: the lock could not be had, or an earlier change is still unfinished.
    pub obstacle: Option<Problem>,
    /// What became of a change that had been cut short.
    pub recovery: Recovery,
    /// That change's record, as its journal had it.
    pub interrupted: Option<Record>,
    /// The finding about that journal, if it could not be read.
    journal_finding: Option<String>,
    readers_paused: Option<RwLockWriteGuard<'a, ()>>,
}

impl<'a> Pass<'a> {
    /// With `insist` the user is waiting, so a recovery that cannot succeed is given up.
    pub fn begin(engine: &'a Engine, run: &'a Run<'a>, insist: bool) -> Self {
        let vault = Vault::of(&engine.home);
        let mut pass = Self {
            engine,
            run,
            vault,
            lock: None,
            obstacle: None,
            recovery: Recovery::NotNeeded,
            interrupted: None,
            journal_finding: None,
            readers_paused: None,
        };
        if run.mode == Mode::Apply {
            pass.readers_paused = Some(engine.quiet.write());
            pass.obstacle = pass.clear_the_way(insist).err();
        } else if pass.vault.is_interrupted() {
            pass.interrupted = pass.record_in_journal();
        }
        pass
    }

    pub fn clear_the_way(&mut self, insist: bool) -> Result<()> {
        let lock = match self.lock.take() {
            Some(lock) => lock,
            None => self.vault.lock_unless(&self.engine.disk, &self.run.cancel)?,
        };
        self.interrupted = self.record_in_journal();
        self.journal_finding = crate::doctor::journal_finding(&self.engine.home);
        self.recovery = self.engine.recover_under(self.lock.insert(lock), insist)?;
        Ok(())
    }

    fn record_in_journal(&self) -> Option<Record> {
        Journal::read(&self.vault).ok()??.record
    }

    pub fn change(mut self, change: &Change) -> Result<Report> {
        let journal = self.journal_finding.take().filter(|_| self.obstacle.is_none());
        let report = match (change, journal) {
            (Change::Undo { item }, _) => self.undo(*item),
            (Change::Sync { .. }, Some(_)) => self.carry_out(change).map(|it| with_journal_set_aside(it, &self.vault)),
            (Change::Repair { fixes }, Some(finding)) => {
                let fixes = fixes.iter().filter(|fix| fix.finding != finding).cloned().collect();
                self.carry_out(&Change::Repair { fixes }).map(|it| with_journal_set_aside(it, &self.vault))
            }
            _ => self.carry_out(change),
        };
        report.map(|report| self.as_told(report))
    }

    pub fn carry_out(&mut self, change: &Change) -> Result<Report> {
        let snapshot = self.engine.catalog.refresh();
        let mut plan = self.plan(change, &snapshot)?;
        let Executed { record, erasure } = self.execute_in_rounds(change, &mut plan, &snapshot);
        let queue_id = self.update_queue(change, &mut plan, &snapshot, record.as_ref().map(|record| record.id));
        self.start_versions(&mut plan);
        let history_id = record.filter(Record::has_way_back).map(|record| record.id);
        Ok(Report { history_id, erasure, queue_id, ..plan.report(Outcome::Done) })
    }

    /// In a preview nothing is done or queued yet.
    pub fn as_told(&self, mut report: Report) -> Report {
        if self.run.mode == Mode::Preview {
            for status in report.results.iter_mut().map(|result| &mut result.status).chain([&mut report.status]) {
                if matches!(status, Outcome::Done | Outcome::Queued) {
                    *status = Outcome::Planned;
                }
            }
        }
        report
    }

    fn plan(&self, change: &Change, snapshot: &Snapshot) -> Result<Plan> {
        if let Change::NewVersion { revision, .. } = change {
            self.engine.require_usable_preset(revision)?;
        }
        // A home that is half changed may lack what the request names, and then the obstacle is the reason.
        Plan::of(change, snapshot, now()).map_err(|problem| self.obstacle.clone().unwrap_or(problem))
    }

    /// Afterwards each entry of `plan` is done, or says why not.
    pub fn execute(&mut self, plan: &mut Plan, snapshot: &Snapshot) -> Executed {
        plan.stop_running |= self.run.stop_running;
        let result = match self.try_execute_as(self.run, plan, snapshot) {
            Err(problem) if problem.code == Code::DiskFull && plan.erasure.is_some() => self.erase_on_a_full_disk(plan),
            result => result,
        };
        result.unwrap_or_else(|problem| {
            plan.stop(&problem);
            Executed::default()
        })
    }

    pub fn try_execute_as(&self, run: &Run<'_>, plan: &mut Plan, snapshot: &Snapshot) -> Result<Executed> {
        run.cancel.check()?;
        if let Some(obstacle) = &self.obstacle {
            return Err(obstacle.clone());
        }
        let route = Route::choose(&self.engine.look_for_dsh(), snapshot);
        let role = if plan.action == Action::Enlist { Role::Tidying } else { Role::Requested };
        Executor { engine: self.engine, lock: self.lock.as_ref(), run, route, role }.run(plan, snapshot)
    }

    /// Sends the prompts of a conversation that the plan has made. What still waits keeps it from counting as done.
    fn start_versions(&mut self, plan: &mut Plan) {
        // DSH takes a while to load a conversation, and no file is renamed any more.
        self.readers_paused = None;
        let engine = self.engine;
        for entry in plan.entries.iter_mut().filter(|entry| entry.problem.is_none()) {
            let [Want::Born(birth)] = &entry.item.wants[..] else { continue };
            let send = || {
                let companion = engine.taker_of_prompts()?;
                engine.send_to(&companion, &entry.item.session.id, self.lock.as_ref())
            };
            let sent = if birth.prompts.is_empty() { Ok(()) } else { send() };
            let wait = match sent {
                Err(cause) => Some(Problem::from(Code::WaitingToRun).because(cause)),
                Ok(()) => cannot_enlist(&Route::choose(&engine.presence(), &engine.catalog.current())),
            };
            entry.problem = wait.map(|problem| (Outcome::Queued, problem));
        }
    }
}

/// For a repair, whose recovery has cured that finding before it could be planned.
fn with_journal_set_aside(mut report: Report, vault: &Vault) -> Report {
    let file = vault.journal();
    let name = file.file_name().map(|name| name.to_string_lossy().into_owned());
    report.results.insert(0, super::queue::result_for(&file.to_string_lossy(), name, Outcome::Done, None));
    report.status = report.status.max(Outcome::Done);
    report.tally.iter_mut().for_each(|tally| tally.removed += 1);
    report
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        if self.run.mode == Mode::Apply {
            self.engine.catalog.refresh();
        }
    }
}
