//! Ending a change that a crash, or DSH, left unfinished.
//!
//! The journal holds goals, not steps, so a recovery never has to know how far the change got. It works from the disk as
//! it is now, since DSH may have run, and tries three things in this order:
//!
//! 1. **Finish.** A directory that was caught between its two renames is put back first; it was out of DSH's sight, so
//!    nothing has used it. Then the goals are reached like those of any change, under a journal of their own, which makes
//!    a crash during the recovery just another crash. A conversation in which the user has gone on since is spared.
//! 2. **Take back**, by reaching the goals of the undo. Not if the change is in the history: it may have been reported
//!    as done, and then it stands.
//! 3. **Give up** ([`super::give_up`]), so that one change never keeps the user from all others.
//!
//! While DSH is in the way or the disk is full it does none of them and waits, as every other change would have to.

use api::{Action, Code, Erasure, Outcome, Problem, Recovery, Report, SessionResult};

use super::compile::Steps;
use super::execute::{Executor, Purpose};
use super::pass::Pass;
use super::route::Route;
use super::{Changer, Plan};
use crate::clock::now;
use crate::goal::{Goal, SessionGoals};
use crate::problem::Result;
use crate::run::Run;
use crate::store::history::{Record, Undoing, Undone};
use crate::store::journal::Journal;
use crate::store::{Store, WriteLock, file};

impl Changer<'_> {
    /// An error means that it has to wait: for DSH, or for room on the disk.
    pub fn recover(self) -> Result<Recovery> {
        if !self.catalog.store().is_interrupted() {
            return Ok(Recovery::NotNeeded);
        }
        let run = Run::default();
        // Every pass begins with a recovery.
        let pass = Pass::begin(self, &run, true);
        match &pass.obstacle {
            Some(problem) => Err(problem.clone()),
            None => Ok(pass.recovery.clone()),
        }
    }
}

pub struct Recoverer<'a> {
    pub changer: Changer<'a>,
    pub store: Store,
    lock: &'a WriteLock,
}

impl<'a> Recoverer<'a> {
    pub fn new(changer: Changer<'a>, lock: &'a WriteLock) -> Self {
        Self { changer, store: changer.catalog.store(), lock }
    }

    /// What fails now may pass by itself, like a file that a virus scanner holds. So only with `insist`, when the user
    /// is waiting, is the change given up.
    pub fn recover(&self, insist: bool) -> Result<Recovery> {
        match Journal::read(&self.store) {
            Ok(Some(journal)) => match self.finish_or_take_back(&journal) {
                Err(problem) if insist && !has_to_wait(&problem) => self.give_up(journal, problem),
                result => result,
            },
            Ok(None) => {
                // Only staged files are left, which no change depends on.
                if let Err(problem) = Journal::close(self.changer.disk, &self.store) {
                    tracing::warn!(%problem, "staged files stay");
                }
                Ok(Recovery::NotNeeded)
            }
            Err(problem) if insist && problem.code == Code::OwnDataUnreadable && !file::is_newer(&problem) => {
                self.give_up_unreadable(problem)
            }
            Err(problem) => Err(problem),
        }
    }

    fn finish_or_take_back(&self, journal: &Journal) -> Result<Recovery> {
        // Asked first, since an attempt to finish may write the record.
        let way_back = journal.record.as_ref().filter(|record| record.has_way_back() && !self.is_in_history(record));
        let problem = match self.finish(journal) {
            Ok(recovery) => return Ok(recovery),
            Err(problem) => problem,
        };
        let Some(record) = way_back else { return Err(problem) };
        if has_to_wait(&problem) {
            return Err(problem);
        }
        let undone = Record { undone: Some(Undoing { at: now(), how_much: Undone::All }), ..record.clone() };
        match self.reach(journal, &record.undo, Some(undone)) {
            Ok(()) => Ok(Recovery::TakenBack),
            Err(second) if has_to_wait(&second) => Err(second),
            Err(_) => Err(problem),
        }
    }

    fn is_in_history(&self, record: &Record) -> bool {
        matches!(Record::read(&self.store, record.id), Ok(Some(written)) if written == *record)
    }

    fn finish(&self, journal: &Journal) -> Result<Recovery> {
        self.route()?;
        let snapshot = self.changer.catalog.current();
        let (spared, rest): (Vec<_>, Vec<_>) =
            journal.items.iter().cloned().partition(|item| journal.would_lose_work(item, &snapshot));
        let record = match &journal.record {
            Some(record) if !spared.is_empty() => record,
            _ => {
                self.reach(journal, &journal.items, journal.record.clone())?;
                return Ok(Recovery::Finished);
            }
        };
        // Part of a delete may be in the trash already, so all of it goes back.
        if spared.iter().flat_map(SessionGoals::each_goal).any(|(_, goal)| matches!(goal, Goal::Trashed { .. })) {
            return Err(Code::UsedSince.into());
        }
        self.reach(journal, &rest, Some(Record { count: rest.len(), ..record.clone() }))?;
        let code = if record.action == Action::Rename { Code::RenamedSince } else { Code::UsedSince };
        let refused =
            |item: SessionGoals| SessionResult::new(&item.about, item.title, Outcome::Refused, Some(code.into()));
        let report = Report::new(record.action.clone(), spared.into_iter().map(refused).collect());
        Ok(Recovery::Spared(Box::new(Report { is_undo: record.undone.is_some(), ..report })))
    }

    /// Reaches all of these goals, writes `record` into the history, and closes the journal.
    fn reach(&self, journal: &Journal, items: &[SessionGoals], record: Option<Record>) -> Result<()> {
        let route = self.route()?;
        self.put_back_parked_dirs()?;
        let snapshot = self.changer.catalog.refresh();
        let mut plan = Plan::reaching(action_of(record.as_ref()), items);
        plan.stop_running = journal.stop_running;
        if items.iter().any(|item| item.to_erase().is_some()) {
            plan.erasure = Some(Erasure::default());
        }
        // Compiled once beforehand, so that nothing is written unless all of it can be.
        Steps::for_plan(&mut plan, &snapshot, &route, now())?;
        // A conversation that is nowhere any more has no goal left to reach.
        for entry in &mut plan.entries {
            if let Some((outcome, Problem { code: Code::NoSuchSession, .. })) = &mut entry.problem {
                *outcome = Outcome::Skipped;
            }
        }
        require_no_refusal(&plan)?;

        let (changer, run, purpose) = (self.changer, &Run::default(), Purpose::Resuming(record));
        let leases = changer.hosts.last_seen().leases;
        Executor { changer, lock: Some(self.lock), run, route, leases, purpose }.run(&mut plan, &snapshot)?;
        require_no_refusal(&plan)?;
        Journal::close(changer.disk, &self.store)
    }

    /// Fails while a DSH is in the way.
    pub fn route(&self) -> Result<Route> {
        match Route::choose(&self.changer.hosts.look(), &self.changer.catalog.refresh()) {
            Route::Queue(problem) => Err(problem),
            route => Ok(route),
        }
    }

    /// By the journal as it is now: each attempt writes its own.
    pub fn put_back_parked_dirs(&self) -> Result<()> {
        let Some(latest) = Journal::read(&self.store)? else { return Ok(()) };
        let _paused = self.changer.catalog.locks.pause_files();
        latest.settle(self.changer.disk, self.changer.catalog.home.root())
    }
}

/// Only the tidying after a delete has no record.
pub fn action_of(record: Option<&Record>) -> Action {
    record.map_or(Action::Delete, |record| record.action.clone())
}

/// Whether every other change would have to wait for the same reason.
fn has_to_wait(problem: &Problem) -> bool {
    problem.is_temporary() || problem.code == Code::DiskFull
}

fn require_no_refusal(plan: &Plan) -> Result<()> {
    match plan.gravest_refusal() {
        Some(problem) => Err(problem.clone()),
        None => Ok(()),
    }
}
