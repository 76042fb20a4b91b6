//! Finishing what a crash, or DSH, left unfinished.

use api::{Action, Code, Erasure, Problem};
use dsh::records::{Table, cache};

use super::compile::Steps;
use super::execute::{Executor, Role};
use super::goal::{Item, Want};
use super::journal::Journal;
use super::plan::Plan;
use super::route::{Route, is_temporary};
use super::slot::Print;
use crate::own::history::Record;
use crate::own::marks::Marks;
use crate::own::{Vault, WriteLock, file};
use crate::problem::{Or, Result};
use crate::{Engine, Run, now};

impl Engine {
    /// Finishes or takes back a change that was cut short. Returns whether there was one.
    pub fn recover(&self) -> Result<bool> {
        let vault = Vault::of(&self.home);
        if !vault.is_interrupted() {
            return Ok(false);
        }
        self.changing(|| self.recover_under(&vault.lock(&self.disk)?)).map(|()| true)
    }

    /// Returns why every change has to wait, if the recovery does.
    pub(super) fn recover_or_wait(&self, lock: &WriteLock) -> Result<Option<Problem>> {
        self.recover_under(lock).map(|()| None).or_else(|it| if is_temporary(&it) { Ok(Some(it)) } else { Err(it) })
    }

    /// Reaches the journal's goals from the disk as it is now, since DSH may have run. Failing that, goes back.
    fn recover_under(&self, lock: &WriteLock) -> Result<()> {
        let vault = Vault::of(&self.home);
        let Some(Journal { goals, record, .. }) = Journal::read(&vault)? else {
            return Journal::close(&self.disk, &vault);
        };
        // Once it is in the history it may have been reported as done, and then it stands.
        let is_recorded = |record: &Record| Record::read(&vault, record.id).is_ok_and(|it| it.as_ref() == Some(record));
        let way_back = record.clone().filter(|record| record.to_item().can_undo && !is_recorded(record));
        match (self.resume(lock, &goals, record, way_back.is_none()), way_back) {
            (Err(problem), Some(record)) if !is_temporary(&problem) && vault.journal().exists() => {
                self.resume(lock, &record.undo, Some(Record { undone_at: Some(now()), ..record.clone() }), true)
            }
            (result, _) => result,
        }
    }

    /// With `insist`, a goal that can no longer be reached is dropped and the others still are.
    fn resume(&self, lock: &WriteLock, goals: &[Item], record: Option<Record>, insist: bool) -> Result<()> {
        let vault = Vault::of(&self.home);
        let route = Route::choose(&self.look_for_dsh(), &self.catalog.refresh());
        if let Route::Queue(problem) = route {
            return Err(problem);
        }
        Journal::read(&vault)?.iter().try_for_each(|latest| latest.settle(&self.disk, self.home.root()))?;
        let snapshot = self.catalog.refresh();
        let mut plan = Plan::reaching(record.as_ref().map_or(Action::Delete, |it| it.action.clone()), goals);
        plan.erasure = goals.iter().any(|item| item.doomed().is_some()).then(Erasure::default);
        Steps::for_plan(&mut plan, &snapshot, &route, now())?;
        let may_pass = |problem: &&Problem| {
            use Code::{OwnDataUnreadable, RecordUnreadable, RegistryNotReady, RegistryUnreadable};
            is_temporary(problem)
                || matches!(problem.code, RegistryUnreadable | RegistryNotReady | RecordUnreadable | OwnDataUnreadable)
        };
        plan.refusals().find(may_pass).or(plan.refusal().filter(|_| !insist)).cloned().map_or(Ok(()), Err)?;
        Executor { engine: self, _lock: lock, run: &Run::default(), route, role: Role::Resuming(record) }
            .run(&mut plan, &snapshot)?;
        plan.refusals().find(may_pass).cloned().map_or_else(|| Journal::close(&self.disk, &vault), Err)
    }

    /// Removes the records that a host wrote back, from memory, for conversations that were deleted while it ran.
    pub(super) fn clean_up_after_dsh(&self, lock: &WriteLock) -> Result<()> {
        let snapshot = self.catalog.refresh();
        let (home, marks) = (&snapshot.home, snapshot.marks.clone()?);
        let route = Route::choose(&self.look_for_dsh(), &snapshot);
        if marks.deleted_live.is_empty() || matches!(route, Route::Queue(_)) || !snapshot.unlisted.is_empty() {
            return Ok(());
        }
        let registry = snapshot.settled_registry()?;
        let members = registry.workspaces.iter().flat_map(|workspace| &workspace.session_ids);
        let mut ids: std::collections::BTreeSet<_> =
            members.chain(&registry.archived).chain(&registry.pinned).cloned().collect();
        for table in [Table::old_cache_file(home), Table::feedback_file(home)] {
            ids.extend(Table::read(&table).ok().flatten().iter().flat_map(Table::ids).cloned());
        }
        ids.extend(cache::ids(home).or_io()?);
        let written_back = ids
            .into_iter()
            .filter(|id| !snapshot.sessions.contains_key(id) && marks.deleted_live.contains(&Print::of(id)));
        let goals: Vec<_> =
            written_back.map(|id| Item { session: id.into(), title: None, wants: vec![Want::Unrecorded] }).collect();

        let is_over = matches!(route, Route::Disk);
        let mut plan = Plan::reaching(Action::Delete, &goals);
        Executor { engine: self, _lock: lock, run: &Run::default(), route, role: Role::Tidying }
            .run(&mut plan, &snapshot)?;
        if is_over && plan.refusal().is_none() {
            let marks = Marks { deleted_live: [].into(), ..Marks::read(&snapshot.vault)? };
            self.disk.replace_file(&Marks::path(&snapshot.vault), &file::encode(&marks))?;
        }
        Ok(())
    }
}
