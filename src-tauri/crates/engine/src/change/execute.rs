//! The one executor: lease, stage, journal, apply, verify, record.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use api::{Code, Erasure, Outcome, Problem, Progress, RemnantKind};
use dsh::lease::Lease;
use dsh::store::SessionDir;

use super::compile::{FileOp, Steps, Touched};
use super::goal::Item;
use super::journal::Journal;
use super::plan::Plan;
use super::stage::{Applied, Stage, parent};
use super::sweep::Sweep;
use crate::Engine;
use crate::catalog::Snapshot;
use crate::own::history::{self, Record};
use crate::own::{WriteLock, file};
use crate::problem::{Or, Result, require};

/// Earlier states of `workspace.json` are kept up to both of these bounds.
const BACKUPS_KEPT: usize = 20;
const BACKUP_BYTES: u64 = 16 << 20;

pub struct Executor<'a> {
    pub engine: &'a Engine,
    pub _lock: &'a WriteLock,
    pub progress: &'a dyn Fn(Progress),
    /// Set when it finishes a change that was cut short, with that change's record.
    pub resuming: Option<Record>,
}

#[derive(Default)]
pub struct Executed {
    pub record: Option<Record>,
    pub erasure: Option<Erasure>,
}

impl Executor<'_> {
    /// Carries out the entries of `plan` that can be. After an error the home is as it was, or the journal stays.
    pub fn run(&self, plan: &mut Plan, snapshot: &Snapshot) -> Result<Executed> {
        let (disk, vault) = (&self.engine.disk, &snapshot.vault);
        let now = jiff::Timestamp::now();
        let mut leases = HashMap::new();
        let steps = loop {
            let steps = super::steps_for(plan, snapshot, now.as_millisecond())?;
            if lease_all(&steps.touched, plan, &mut leases) {
                break steps;
            }
        };
        let settles_an_undo = plan.undoes.is_some() && plan.refusal().is_none();
        if !plan.has_work() && !settles_an_undo {
            return Ok(Executed::default());
        }
        let record = self.resuming.clone().map_or_else(|| plan.record(snapshot, now.as_millisecond()), Ok)?;
        let mut journal = Journal::new(plan.items(), record);
        let vacated: BTreeSet<_> = steps.touched.iter().map(|it| parent(&it.stored.dir.path).to_owned()).collect();

        let (mut stage, mut applied) = (Stage::new(disk, vault), Applied::default());
        let ops: Vec<_> = steps.files.into_iter().chain(steps.records.into_files(now)).chain(steps.finally).collect();
        if let Err(problem) = self.commit(&ops, &mut journal, snapshot, &mut stage, &mut applied) {
            let interrupted = |cause: Problem| Problem::from(Code::Interrupted).because(cause);
            stage.take_back(&applied).map_err(interrupted)?;
            if self.resuming.is_none() {
                Journal::close(disk, vault).map_err(interrupted)?;
            }
            return Err(problem);
        }
        drop(leases);

        // The change stands. What fails from here on is left to the next recovery.
        let erasure = plan.erasure.clone().map(|erasure| self.sweep(&journal.goals, erasure)).transpose()?;
        let is_swept = erasure.iter().flat_map(|it| &it.remains).all(|it| it.kind != RemnantKind::NotRemoved);
        let tidy = || {
            if erasure.is_none() {
                self.keep_backup(snapshot, &stage)?;
            }
            history::ids(vault)?
                .iter()
                .skip(history::KEPT)
                .try_for_each(|&id| disk.remove(&Record::path(vault, id)))?;
            vacated
                .iter()
                .filter(|dir| dir.starts_with(snapshot.home.sessions()))
                .for_each(|dir| disk.remove_if_empty(dir));
            // A file that resists twice must not hold up every later change.
            if is_swept || self.resuming.is_some() { Journal::close(disk, vault) } else { Ok(()) }
        };
        tidy().unwrap_or_else(|problem| tracing::warn!(%problem, "tidying after a change failed"));
        Ok(Executed { record: Some(journal.record), erasure })
    }

    fn commit(
        &self,
        ops: &[FileOp],
        journal: &mut Journal,
        snapshot: &Snapshot,
        stage: &mut Stage<'_>,
        applied: &mut Applied,
    ) -> Result<()> {
        let mut progress = Progress { done: 0, total: 2 * ops.len() };
        let mut tick = || {
            progress.done = progress.total.min(progress.done + 1);
            (self.progress)(progress);
            require(self.resuming.is_some() || !self.engine.cancelled.load(Ordering::Relaxed), Code::Cancelled)
        };
        ops.iter().try_for_each(|op| tick().and_then(|()| stage.add(op)))?;
        let before_record = stage.len();
        let target = Record::path(&snapshot.vault, journal.record.id);
        stage.add(&FileOp::Write { target, content: file::encode(&journal.record) })?;
        journal.write(&self.engine.disk, snapshot, stage)?;
        stage.apply(applied, before_record, tick)?;
        self.verify(journal, snapshot)?;
        stage.apply(applied, stage.len(), || Ok(()))
    }

    /// Reads the home again: nothing may be left to do, and nothing may be worse.
    fn verify(&self, journal: &Journal, before: &Snapshot) -> Result<()> {
        let after = self.engine.catalog.refresh();
        let failed = |cause: String| Err(Problem::from(Code::VerifyFailed).because(cause));
        let mut again = Plan::reaching(journal.record.action.clone(), &journal.goals);
        let steps = Steps::for_plan(&mut again, &after, journal.record.at)?;
        let faults = |snapshot: &Snapshot| snapshot.readable_registry().map(|it| it.faults()).unwrap_or_default();
        let known_faults = faults(before);
        let newly_damaged = |item: &Item| {
            let [before, after] = [before, &after].map(|snapshot| snapshot.sessions.get(&item.session.id));
            after?.problem().filter(|_| before.is_some_and(|it| it.is_read() && it.problem().is_none()))
        };
        if let Some(problem) = again.refusal().cloned().or_else(|| journal.goals.iter().find_map(newly_damaged)) {
            failed(problem.to_string())
        } else if let Some(fault) = faults(&after).into_iter().find(|fault| !known_faults.contains(fault)) {
            failed(fault)
        } else if !steps.is_empty() {
            failed("the files differ from the plan".to_owned())
        } else {
            // A DSH that started meanwhile has read the old records, and would write them back.
            super::route::require_no_host(&after)
        }
    }

    /// Removes what lies outside the conversations, and looks at what is still there.
    fn sweep(&self, goals: &[Item], erasure: Erasure) -> Result<Erasure> {
        let snapshot = self.engine.catalog.current();
        let interrupted = |cause| Problem::from(Code::Interrupted).because(cause);
        let mut sweep = Sweep::new(&snapshot, goals, erasure).map_err(interrupted)?;
        let root = goals.first().map_or("", |item| &item.session.id);
        let targets: Vec<_> = sweep.targets.drain(..).chain(snapshot.vault.stagings().map(|it| (it, root))).collect();
        for (path, root) in targets.into_iter().filter(|(path, _)| path.symlink_metadata().is_ok()) {
            self.engine.disk.remove(&path).unwrap_or_else(|problem| tracing::warn!(%problem));
            if path.symlink_metadata().is_ok() {
                sweep.remains(root, RemnantKind::NotRemoved, &path, None);
            }
        }
        Ok(sweep.erasure)
    }

    fn keep_backup(&self, snapshot: &Snapshot, stage: &Stage<'_>) -> Result<()> {
        let (disk, dir) = (&self.engine.disk, snapshot.vault.backups());
        let Some(replaced) = stage.replaced(&snapshot.home.registry_file()) else { return Ok(()) };
        disk.create_dirs(&dir)?;
        let backup = dir.join(format!("workspace-{}.json", jiff::Timestamp::now().as_nanosecond()));
        disk.create_file(&backup, |file| std::io::copy(&mut std::fs::File::open(replaced)?, file))?;
        let mut bytes = 0;
        for (newer, backup) in dsh::list_dir(&dir).or_io()?.iter().rev().enumerate() {
            bytes += crate::disk::size_of(&backup.path());
            if newer >= BACKUPS_KEPT || bytes > BACKUP_BYTES {
                disk.remove(&backup.path())?;
            }
        }
        Ok(())
    }
}

/// Returns false after leaving out of `plan` an entry that is held, or has changed since it was read.
pub fn lease_all(touched: &[Touched], plan: &mut Plan, leases: &mut HashMap<PathBuf, Lease>) -> bool {
    // Each lease is an open file, and the usual limit is as low as 256.
    _ = rlimit::increase_nofile_limit(2 * touched.len() as u64 + 1024);
    let mut refused = HashMap::new();
    for Touched { owner, stored, goes_to } in touched {
        if !leases.contains_key(&stored.dir.path) {
            match lease(&stored.dir, goes_to.as_deref()) {
                Ok(lease) => _ = leases.insert(stored.dir.path.clone(), lease),
                Err(problem) => _ = refused.insert(owner, problem),
            }
        }
    }
    for entry in &mut plan.entries {
        if let Some(problem) = refused.get(&entry.item.session.id) {
            let outcome = if problem.code == Code::InUse { Outcome::Refused } else { Outcome::Failed };
            entry.problem = Some((outcome, problem.clone()));
        }
    }
    refused.is_empty()
}

fn lease(dir: &SessionDir, goes_to: Option<&Path>) -> Result<Lease> {
    let in_use = || Problem::from(Code::InUse).at(&dir.path);
    let mut lease = Lease::take(&dir.path).or_io()?.ok_or_else(in_use)?;
    let is_covered = goes_to.map_or(Ok(true), |to| lease.extend_to(to)).or_io()?;
    let now = SessionDir::read(&dir.path).or_io()?;
    let is_as_read = now.is_some_and(|now| (&now.logs, now.size, now.modified) == (&dir.logs, dir.size, dir.modified));
    if is_covered && is_as_read { Ok(lease) } else { Err(in_use()) }
}
