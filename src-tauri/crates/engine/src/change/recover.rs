//! Ending a change that a crash, or DSH, left unfinished.
//!
//! It is finished if it can be, and else taken back. If neither can be done it is left as it is and goes into the
//! history with its way back, so that it never keeps the user from other changes.

use std::path::Path;

use api::{Action, Code, Erasure, Outcome, Problem, Report, SessionResult};
use dsh::store::{SessionDir, subdirectories};

use super::compile::Steps;
use super::execute::{Executor, Role};
use super::goal::{Item, Want};
use super::journal::Journal;
use super::pass::Pass;
use super::plan::Plan;
use super::route::{Route, is_temporary};
use super::stage::parent;
use super::sweep;
use crate::catalog::Stored;
use crate::own::history::{Record, Undoing, Undone};
use crate::own::originals::Spot;
use crate::own::{Vault, WriteLock, file};
use crate::problem::{Or, Result};
use crate::{Engine, Run, now};

#[derive(Debug, Clone, PartialEq)]
pub enum Recovery {
    NotNeeded,
    Finished,
    TakenBack,
    /// Finished but for these conversations, in which the user has gone on since.
    Spared(Box<Report>),
    /// Each result says why.
    GivenUp(Box<Report>),
}

impl Engine {
    /// An error means that it has to wait: for DSH, or for room on the disk.
    pub fn recover(&self) -> Result<Recovery> {
        if !self.is_interrupted() {
            return Ok(Recovery::NotNeeded);
        }
        let run = Run::default();
        let pass = Pass::begin(self, &run, true);
        match &pass.obstacle {
            Some(problem) => Err(problem.clone()),
            None => Ok(pass.recovery.clone()),
        }
    }

    /// Works from the disk as it is now, since DSH may have run.
    ///
    /// What fails now may pass by itself, like a file that a virus scanner holds. So only with `insist`, when the user
    /// is waiting, is the change given up.
    pub(super) fn recover_under(&self, lock: &WriteLock, insist: bool) -> Result<Recovery> {
        let vault = Vault::of(&self.home);
        let journal = match Journal::read(&vault) {
            Ok(Some(journal)) => journal,
            Ok(None) => {
                // Only staged files are left, which no change depends on.
                Journal::close(&self.disk, &vault)
                    .unwrap_or_else(|problem| tracing::warn!(%problem, "staged files stay"));
                return Ok(Recovery::NotNeeded);
            }
            Err(problem) if insist && problem.code == Code::OwnDataUnreadable && !file::is_newer(&problem) => {
                return self.give_up(None, &problem);
            }
            Err(problem) => return Err(problem),
        };
        // Once it is in the history it may have been reported as done, and then it stands.
        let is_recorded = |record: &Record| Record::read(&vault, record.id).is_ok_and(|it| it.as_ref() == Some(record));
        let way_back = journal.record.as_ref().filter(|record| record.has_way_back() && !is_recorded(record));
        let mut problem = match self.finish(lock, &journal) {
            Ok(recovery) => return Ok(recovery),
            Err(problem) => problem,
        };
        if let Some(record) = way_back.filter(|_| !has_to_wait(&problem)) {
            let undone = Some(Undoing { at: now(), how_much: Undone::All });
            match self.resume(lock, &journal, &record.undo, Some(Record { undone, ..record.clone() })) {
                Ok(()) => return Ok(Recovery::TakenBack),
                Err(second) if has_to_wait(&second) => problem = second,
                Err(_) => {}
            }
        }
        if has_to_wait(&problem) || !insist { Err(problem) } else { self.give_up(Some(journal), &problem) }
    }

    fn finish(&self, lock: &WriteLock, journal: &Journal) -> Result<Recovery> {
        self.route_for_recovery()?;
        let snapshot = self.catalog.current();
        let (spared, goals): (Vec<_>, Vec<_>) =
            journal.goals.iter().cloned().partition(|item| journal.would_lose_work(item, &snapshot));
        let Some(mut record) = journal.record.clone().filter(|_| !spared.is_empty()) else {
            return self.resume(lock, journal, &journal.goals, journal.record.clone()).map(|()| Recovery::Finished);
        };
        // Part of a delete may be in the trash already, so all of it goes back.
        if spared.iter().flat_map(Item::each_want).any(|(_, want)| matches!(want, Want::Trashed { .. })) {
            return Err(Code::UsedSince.into());
        }
        let (action, code) =
            (record.action.clone(), if record.action == Action::Rename { Code::RenamedSince } else { Code::UsedSince });
        record.count = goals.len();
        self.resume(lock, journal, &goals, Some(record))?;
        let result = |item: Item| SessionResult {
            session_id: item.session.id,
            title: item.title,
            status: Outcome::Refused,
            problem: Some(code.into()),
            subagents: 0,
        };
        Ok(Recovery::Spared(Report::new(action, spared.into_iter().map(result).collect()).into()))
    }

    fn resume(&self, lock: &WriteLock, journal: &Journal, goals: &[Item], record: Option<Record>) -> Result<()> {
        let vault = Vault::of(&self.home);
        let route = self.route_for_recovery()?;
        self.settle_swaps(&vault)?;
        let snapshot = self.catalog.refresh();
        let mut plan = Plan::reaching(record.as_ref().map_or(Action::Delete, |it| it.action.clone()), goals);
        plan.erasure = goals.iter().any(|item| item.doomed().is_some()).then(Erasure::default);
        plan.stop_running = journal.stop_running;
        Steps::for_plan(&mut plan, &snapshot, &route, now())?;
        // A conversation that is nowhere any more has no goal left to reach.
        for entry in &mut plan.entries {
            if let Some((outcome, Problem { code: Code::NoSuchSession, .. })) = &mut entry.problem {
                *outcome = Outcome::Skipped;
            }
        }
        require_no_refusal(&plan)?;
        let (lock, run) = (Some(lock), &Run::default());
        Executor { engine: self, lock, run, route, role: Role::Resuming(record) }.run(&mut plan, &snapshot)?;
        require_no_refusal(&plan)?;
        Journal::close(&self.disk, &vault)
    }

    fn route_for_recovery(&self) -> Result<Route> {
        match Route::choose(&self.look_for_dsh(), &self.catalog.refresh()) {
            Route::Queue(problem) => Err(problem),
            route => Ok(route),
        }
    }

    /// By the journal as it is now: each attempt writes its own.
    fn settle_swaps(&self, vault: &Vault) -> Result<()> {
        Journal::read(vault)?.iter().try_for_each(|latest| latest.settle(&self.disk, self.home.root()))
    }

    /// Leaves the home as it is, in which DSH can start, and loses no conversation. `journal` is None if unreadable.
    fn give_up(&self, journal: Option<Journal>, cause: &Problem) -> Result<Recovery> {
        let vault = Vault::of(&self.home);
        // Without a journal or a staged conversation, nothing that DSH holds is touched.
        if journal.is_some() || !staged_dirs(&vault)?.is_empty() {
            self.route_for_recovery()?;
        }
        if journal.is_none() || self.settle_swaps(&vault).is_err() {
            self.rescue_staged(&vault)?;
        }
        let problem = Problem::from(Code::LeftUnfinished).because(cause);
        tracing::warn!(problem = %cause, "a recovery was given up");
        let result = |session_id, title| SessionResult {
            session_id,
            title,
            status: Outcome::Failed,
            problem: Some(problem.clone()),
            subagents: 0,
        };
        let Some(Journal { goals, record, .. }) = journal else {
            self.set_aside(&vault, &vault.journal())?;
            Journal::close(&self.disk, &vault)?;
            return Ok(Recovery::GivenUp(Report::new(Action::Repair, vec![result(String::new(), None)]).into()));
        };
        let snapshot = self.catalog.refresh();
        let is_erased = |item: &&Item| {
            item.doomed().is_some_and(|doomed| {
                doomed.sessions.iter().all(|session| snapshot.find(session).is_err())
                    && doomed.trash_items.iter().all(|name| crate::own::trash::Trashed::folder(&vault, name).is_none())
            })
        };
        let erased: Vec<_> = goals.iter().filter(is_erased).cloned().collect();
        if !erased.is_empty() {
            sweep::carry_out(self, &erased, Erasure::default());
        }
        let action = record.as_ref().map_or(Action::Delete, |record| record.action.clone());
        // An undo that was cut short is still to be done, and can be asked for again.
        if let Some(record) = record.map(|record| Record { undone: None, unfinished: true, ..record }) {
            let path = Record::path(&vault, record.id);
            let written = self
                .disk
                .create_dirs(parent(&path))
                .and_then(|_| self.disk.replace_file(&path, &file::encode(&record)));
            written.unwrap_or_else(|problem| tracing::warn!(%problem, "an unfinished change is not in the history"));
        }
        Journal::close(&self.disk, &vault)?;
        let results = goals.into_iter().map(|item| result(item.session.id, item.title)).collect();
        Ok(Recovery::GivenUp(Report::new(action, results).into()))
    }

    /// A conversation that is among the staged files and nowhere in the home goes to where its header says.
    fn rescue_staged(&self, vault: &Vault) -> Result<()> {
        let mut present: std::collections::HashSet<_> = self.catalog.refresh().sessions.keys().cloned().collect();
        for dir in staged_dirs(vault)? {
            let Some(stored) = SessionDir::read(&dir).or_io()?.map(|dir| Stored::read(dir, None)) else { continue };
            let Some(header) = stored.header().filter(|header| !present.contains(&header.id)) else { continue };
            let to = self.home.session_dir(header.cwd.as_deref(), &header.id);
            match self.disk.create_dirs(parent(&to)).and_then(|_| self.disk.rename(&dir, &to)) {
                Ok(()) => _ = present.insert(header.id.clone()),
                Err(_) => self.set_aside(vault, &dir)?,
            }
        }
        Ok(())
    }

    /// Among the originals.
    fn set_aside(&self, vault: &Vault, path: &Path) -> Result<()> {
        let name = crate::own::trash::Name::of(path).into_iter();
        let beside = if path.is_dir() { self.home.sessions() } else { vault.root().to_owned() };
        let spot = Spot::Home(crate::own::trash::Name::of(&beside).into_iter().chain(name).collect());
        let kept = spot.kept(None).path(&self.home, vault);
        self.disk.create_dirs(parent(&kept))?;
        self.disk.rename(path, &kept)
    }
}

fn staged_dirs(vault: &Vault) -> Result<Vec<std::path::PathBuf>> {
    let mut dirs = Vec::new();
    for staging in vault.stagings() {
        for attempt in subdirectories(&staging).or_io()? {
            dirs.extend(subdirectories(&attempt).or_io()?);
        }
    }
    Ok(dirs)
}

/// Whether every other change would have to wait for the same reason.
fn has_to_wait(problem: &Problem) -> bool {
    is_temporary(problem) || problem.code == Code::DiskFull
}

/// One that passes by itself counts only if there is no other.
fn require_no_refusal(plan: &Plan) -> Result<()> {
    match plan.refusals().min_by_key(|problem| is_temporary(problem)) {
        Some(problem) => Err(problem.clone()),
        None => Ok(()),
    }
}
