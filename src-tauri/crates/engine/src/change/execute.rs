//! The one executor: lease, stage, journal, apply, verify, record.

use std::collections::{BTreeSet, HashMap};

use api::{Action, Code, Erasure, Outcome, Problem, Progress, RemnantKind};
use dsh::lease::Lease;

use super::compile::{FileOp, Steps, Touched, Work};
use super::goal::{Item, Want};
use super::journal::Journal;
use super::leases;
use super::plan::Plan;
use super::route::Route;
use super::stage::{Applied, Stage, parent};
use super::sweep;
use crate::catalog::Snapshot;
use crate::companion::Edit;
use crate::own::history::{self, Record};
use crate::own::{WriteLock, backups, file, originals};
use crate::problem::{Result, require};
use crate::{Engine, Run};

pub struct Executor<'a> {
    pub engine: &'a Engine,
    /// Without the lock it only says what it would do.
    pub lock: Option<&'a WriteLock>,
    pub run: &'a Run<'a>,
    pub route: Route,
    pub role: Role,
}

#[derive(PartialEq)]
pub enum Role {
    Requested,
    /// It finishes the change in the journal, which has this record.
    Resuming(Option<Record>),
    /// It is part of an earlier change, and has no place of its own in the history.
    Tidying,
}

#[derive(Default)]
pub struct Executed {
    pub record: Option<Record>,
    pub erasure: Option<Erasure>,
}

/// How a change ends short of being done.
enum Halt {
    TakeBack(Problem),
    /// DSH may have seen part of it, so the only way is forward. The journal stays until that is safe.
    Defer(Problem),
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::TakeBack(problem)
    }
}

impl Executor<'_> {
    /// Carries out the entries of `plan` that can be. After an error the home is as it was, or the journal stays.
    pub fn run(&self, plan: &mut Plan, snapshot: &Snapshot) -> Result<Executed> {
        if self.lock.is_none() {
            return self.foresee(plan, snapshot);
        }
        let Some(companion) = self.route.companion() else { return self.run_unloaded(plan, snapshot) };
        let touched = super::steps_for(plan, snapshot, &self.route, crate::now())?.touched;
        self.run.cancel.check()?;
        let unloaded = leases::unload(&self.route, &touched, plan)?;
        let executed = self.run_unloaded(plan, &self.engine.catalog.refresh());

        let after = self.engine.catalog.refresh();
        // These change a row in DSH's list, and touch no directory that was there.
        let is_news =
            |want: &Want| matches!(want, Want::Born(_) | Want::Enlisted { .. } | Want::Listed | Want::Unrecorded);
        let wants = plan.active().flat_map(|entry| entry.item.each_want());
        let new = wants.filter(|(_, want)| is_news(want)).map(|(session, _)| session.id.clone());
        let mut ids: BTreeSet<_> = touched.iter().map(|it| it.stored.id()).chain(unloaded).chain(new).collect();
        if matches!(self.role, Role::Resuming(_)) {
            ids.extend(concerned(plan, &after));
        }
        let news: Vec<_> =
            ids.into_iter().map(|id| Edit::Announce { present: after.sessions.contains_key(&id), id }).collect();
        if !news.is_empty() && companion.can("announce") {
            // A page that was not told is right again after a reload.
            companion.edit(&news).unwrap_or_else(|problem| tracing::warn!(%problem, "DSH's pages were not told"));
        }
        executed
    }

    /// The same steps as far as the first write, with a look at each lease in place of taking it.
    fn foresee(&self, plan: &mut Plan, snapshot: &Snapshot) -> Result<Executed> {
        let touched = super::steps_for(plan, snapshot, &self.route, crate::now())?.touched;
        let is_held = |it: &&Touched| {
            let would_be_unloaded = self.route.companion().is_some_and(|host| host.has_loaded(&it.stored.id()));
            !would_be_unloaded && Lease::is_held(&it.stored.dir.path).unwrap_or(false)
        };
        let held: HashMap<_, _> = touched.iter().filter(is_held).map(|it| (&it.owner, &it.stored.dir.path)).collect();
        if !held.is_empty() {
            for entry in &mut plan.entries {
                if let Some(dir) = held.get(&entry.item.session.id) {
                    entry.leave_out(Problem::from(Code::InUse).at(dir));
                }
            }
            super::steps_for(plan, snapshot, &self.route, crate::now())?;
        }
        let erasure = plan.erasure.clone().filter(|_| plan.has_work());
        let erasure = erasure.map(|it| sweep::forecast(self.engine, snapshot, &plan.items(), it));
        Ok(Executed { record: None, erasure })
    }

    fn run_unloaded(&self, plan: &mut Plan, snapshot: &Snapshot) -> Result<Executed> {
        let (disk, vault) = (&self.engine.disk, &snapshot.vault);
        let now = jiff::Timestamp::now();
        let mut leases = HashMap::new();
        let mut steps = loop {
            let steps = super::steps_for(plan, snapshot, &self.route, now.as_millisecond())?;
            if leases::take_all(&steps.touched, plan, &mut leases) {
                break steps;
            }
        };
        let is_resuming = matches!(self.role, Role::Resuming(_));
        let settles_an_undo = plan.undoes.is_some() && plan.refusal().is_none();
        if !plan.has_work() && !settles_an_undo || is_resuming && plan.refusals().any(super::is_temporary) {
            return Ok(Executed::default());
        }
        if is_resuming {
            // A DSH that started in mid-change remembers records that have been replaced since.
            steps.repeat_to_host(&concerned(plan, snapshot))?;
        }
        let record = match &self.role {
            Role::Requested => Some(plan.record(snapshot, now.as_millisecond())?),
            // Each attempt at a reorder issues ranks of its own.
            Role::Resuming(record) => {
                record.clone().map(|record| Record { ranks_issued: plan.ranks_issued(snapshot), ..record })
            }
            Role::Tidying => None,
        };
        // In a swap, one that is still in the trash has the same id.
        let in_home = steps.touched.iter().filter(|it| it.stored.dir.path.starts_with(snapshot.home.sessions()));
        let sizes = Some(in_home.map(|it| (it.stored.id(), it.stored.dir.size)).collect());
        let mut journal =
            Journal { goals: plan.items(), record, swaps: Vec::new(), sizes, stop_running: plan.stop_running };
        let work = steps.into_work(now);
        let (mut stage, mut applied) = (Stage::new(disk, vault), Applied::default());
        let left_half_done = match self.commit(&work, &mut journal, snapshot, &mut stage, &mut applied) {
            Ok(()) => None,
            Err(Halt::Defer(cause)) => Some(cause),
            Err(Halt::TakeBack(problem)) => {
                let close = |()| if is_resuming { Ok(()) } else { Journal::close(disk, vault) };
                match stage.take_back(&applied).and_then(close) {
                    // The next recovery finishes it, so it has not failed.
                    Err(cause) if vault.journal().exists() => Some(cause),
                    _ => return Err(problem),
                }
            }
        };
        drop(leases);
        match left_half_done {
            Some(cause) if is_resuming => return Err(cause),
            Some(cause) => {
                plan.entries.iter_mut().for_each(|entry| entry.is_journaled = entry.problem.is_none());
                plan.leave_out_all(Outcome::Queued, &Problem::from(Code::HalfDone).because(cause));
                return Ok(Executed::default());
            }
            None => {}
        }

        // The change stands. What fails from here on is left to the next recovery.
        let erasure = plan.erasure.clone().map(|erasure| sweep::carry_out(self.engine, &journal.goals, erasure));
        let is_swept = erasure.iter().flat_map(|it| &it.remains).all(|it| it.kind != RemnantKind::NotRemoved);
        // A running DSH may be about to put a session into an empty project directory.
        if !self.engine.presence().is_running() {
            let projects = work.touched.iter().map(|touched| parent(&touched.stored.dir.path));
            projects.filter(|dir| dir.starts_with(snapshot.home.sessions())).for_each(|dir| disk.remove_if_empty(dir));
        }
        let tidied = [
            backups::keep(disk, snapshot, &self.engine.catalog.current()),
            originals::keep_to_bound(disk, vault),
            history::keep_to_bound(disk, vault),
            // A file that resists twice must not hold up every later change.
            if is_swept || is_resuming { Journal::close(disk, vault) } else { Ok(()) },
        ];
        for problem in tidied.into_iter().filter_map(Result::err) {
            tracing::warn!(%problem, "tidying after a change failed");
        }
        Ok(Executed { record: journal.record, erasure })
    }

    fn commit(
        &self,
        work: &Work,
        journal: &mut Journal,
        snapshot: &Snapshot,
        stage: &mut Stage<'_>,
        applied: &mut Applied,
    ) -> std::result::Result<(), Halt> {
        let mut progress = Progress { done: 0, total: 2 * (work.files.len() + work.finally.len()) };
        let mut tick = || {
            progress.done = progress.total.min(progress.done + 1);
            (self.run.progress)(progress);
            self.run.cancel.check()
        };
        let mut stage_all =
            |ops: &[FileOp]| ops.iter().try_for_each(|op| tick().and_then(|()| stage.add(op))).map(|()| stage.len());
        let (dshs_files, our_files) = (stage_all(&work.files)?, stage_all(&work.finally)?);
        if let Some(record) = &journal.record {
            stage.add(&FileOp::Write {
                target: Record::path(&snapshot.vault, record.id),
                content: file::encode(record),
            })?;
        }
        self.run.cancel.check()?;
        journal.write(&self.engine.disk, snapshot, stage)?;

        // Staging takes time, in which DSH may have started, or opened one of them.
        self.require_same_route(&work.touched)?;
        work.touched.iter().try_for_each(|touched| leases::require_as_read(&touched.stored.dir))?;
        let is_shared = stage.apply(applied, dshs_files, tick).map(|()| self.route.companion().is_some());
        match (self.require_same_route(&work.touched), &is_shared) {
            // It holds the old state of a conversation, so that is the one to keep.
            (Err(problem), Ok(true)) if problem.code == Code::InUse => return Err(problem.into()),
            (Err(problem), _) => return Err(Halt::Defer(problem)),
            (Ok(()), _) => {}
        }
        let halt = if is_shared? { Halt::Defer } else { Halt::TakeBack };
        let is_new_log = work.files.iter().any(|op| matches!(op, FileOp::Publish { .. }));
        if let Some(companion) = self.route.companion().filter(|_| !work.edits.is_empty()) {
            match companion.edit(&work.edits) {
                // It says so before it edits anything, so with no directory moved DSH has seen nothing.
                Err(problem) if problem.code == Code::TurnRunning && work.touched.is_empty() && !is_new_log => {
                    return Err(Halt::TakeBack(problem));
                }
                edited => edited.map_err(halt)?,
            }
        }
        stage.apply(applied, our_files, || Ok(())).map_err(halt)?;
        self.verify(journal, snapshot).map_err(halt)?;
        stage.apply(applied, stage.len(), || Ok(())).map_err(halt)
    }

    /// A DSH that starts in mid-change reads some of the old records, and would write them back.
    fn require_same_route(&self, touched: &[Touched]) -> Result<()> {
        let presence = self.engine.look_for_dsh();
        let is_same = presence.companions.first().map(|it| it.pid()) == self.route.companion().map(|it| it.pid());
        match (&self.route, presence.obstacle()) {
            (Route::Queue(_), _) => Ok(()),
            (_, Some(obstacle)) => Err(obstacle),
            _ if !is_same => Err(Code::DshRunning.into()),
            _ => require(
                !touched.iter().any(|it| presence.companions.iter().any(|host| host.has_loaded(&it.stored.id()))),
                Code::InUse,
            ),
        }
    }

    /// Reads the home again: nothing may be left to do, and nothing may be worse.
    fn verify(&self, journal: &Journal, before: &Snapshot) -> Result<()> {
        let after = self.engine.catalog.refresh();
        let mut again = Plan::reaching(Action::Restore, &journal.goals);
        again.stop_running = true;
        let steps = Steps::for_plan(&mut again, &after, &self.route, crate::now())?;
        let faults = |snapshot: &Snapshot| snapshot.readable_registry().map(|it| it.faults()).unwrap_or_default();
        let known_faults = faults(before);
        let undoes_a_repair = |it: &Record| it.undone.is_some() && matches!(it.action, Action::Repair | Action::Sync);
        let may_damage = journal.record.as_ref().is_some_and(undoes_a_repair);
        let newly_damaged = |item: &Item| {
            let [before, after] = [before, &after].map(|snapshot| snapshot.sessions.get(&item.session.id));
            after?.problem().filter(|_| !may_damage && before.is_some_and(|it| it.is_read() && it.problem().is_none()))
        };
        let cause =
            if let Some(problem) = again.refusal().cloned().or_else(|| journal.goals.iter().find_map(newly_damaged)) {
                problem.to_string()
            } else if let Some(fault) = faults(&after).into_iter().find(|fault| !known_faults.contains(fault)) {
                fault
            } else if !steps.is_reached(before) {
                "the files differ from the plan".to_owned()
            } else {
                return Ok(());
            };
        Err(Problem::from(Code::VerifyFailed).because(cause))
    }
}

/// The conversations of a plan, with their subagents.
fn concerned(plan: &Plan, snapshot: &Snapshot) -> BTreeSet<String> {
    let ids = plan.active().map(|entry| entry.item.session.id.as_str());
    let families = ids.flat_map(|id| snapshot.subagents_of(id).into_iter().map(|(id, _)| id).chain([id]));
    families.map(str::to_owned).collect()
}
