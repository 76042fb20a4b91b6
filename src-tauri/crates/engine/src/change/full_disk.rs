//! A permanent delete with no room even for its journal. It is how the user makes room, so it has to work.

use std::path::{Path, PathBuf};

use api::{Outcome, Remnant, RemnantKind};
use dsh::sessions::SessionDir;

use super::compile::FileOp;
use super::execute::Executed;
use super::pass::Pass;
use super::route::Route;
use super::{Plan, leases, steps_for};
use crate::clock::now;
use crate::hash::HashMap;
use crate::problem::Result;
use crate::run::Run;
use crate::store::trash::Trashed;

impl Pass<'_> {
    /// The logs go first, then all else that needs no room, then the records. Records without a log never stop DSH.
    pub(super) fn erase_on_a_full_disk(&mut self, plan: &mut Plan) -> Result<Executed> {
        let changer = self.changer;
        let snapshot = changer.catalog.refresh();
        let presence = changer.hosts.look();
        let (route, leases) = (Route::choose(&presence, &snapshot), &presence.leases);
        let touched = steps_for(plan, &snapshot, &route, now())?.touched;
        self.run.cancel.check()?;
        leases::unload(&route, &touched, plan)?;
        let snapshot = changer.catalog.refresh();
        let mut dirs = HashMap::<_, Vec<_>>::default();
        for it in steps_for(plan, &snapshot, &route, now())?.touched {
            dirs.entry(it.owner).or_default().push(it.conversation.dir.clone());
        }

        for entry in plan.entries.iter_mut().filter(|entry| entry.problem.is_none()) {
            let dirs = dirs.remove(&entry.item.about.id()).unwrap_or_default();
            let _readers_paused = self.changer.catalog.locks.pause_files();
            let is_in_use =
                |dir: &&SessionDir| leases.is_held(&dir.path).unwrap_or(false) || leases::require_as_read(dir).is_err();
            if let Some(in_use) = dirs.iter().find(is_in_use) {
                entry.leave_out(api::Problem::from(api::Code::InUse).at(&in_use.path));
                continue;
            }
            let mut dirs: Vec<_> = dirs.into_iter().map(|dir| dir.path).collect();
            let items = entry.item.to_erase().into_iter().flat_map(|to_erase| &to_erase.trash_items);
            dirs.extend(items.filter_map(|item| Trashed::folder(&self.store, item)));
            let Some((first, rest)) = dirs.split_first() else { continue };
            match self.remove_session(first) {
                Err(problem) if SessionDir::read(first).is_ok_and(|dir| dir.is_some()) => {
                    entry.problem = Some((Outcome::Failed, problem));
                }
                // There is no way back now. What resists is tried again below, and named if it stays.
                _ => rest.iter().for_each(|dir| _ = self.remove_session(dir)),
            }
        }
        let Some(erasure) = plan.erasure.take().filter(|_| plan.has_work()) else { return Ok(Executed::default()) };
        let mut erasure = changer.features.sweep(&plan.items(), erasure);

        // It can no longer be cancelled, and nothing that stops the records may make it count as failed.
        let uncancelled = Run { cancel: Default::default(), ..self.run.clone() };
        let mut records = Plan::reaching(plan.action.clone(), &plan.items());
        records.stop_running = true;
        self.obstacle = self.clear_the_way(true).err();
        let executed = self.try_execute_as(&uncancelled, &mut records, &changer.catalog.refresh());
        if executed.is_err() || records.refusal().is_some() {
            let first = plan.items().swap_remove(0).about;
            for path in self.remove_what_needs_no_room(plan) {
                erasure.remains.push(Remnant::new(&first, RemnantKind::NotRemoved).at(&path));
            }
        }
        Ok(Executed { record: executed.ok().and_then(|it| it.record), erasure: Some(erasure) })
    }

    /// Oldest log first, or an older generation would pass for the conversation.
    fn remove_session(&self, dir: &Path) -> Result<()> {
        let logs = SessionDir::read(dir).ok().flatten().map(|dir| dir.logs).unwrap_or_default();
        logs.iter().map(|log| log.path.as_path()).chain([dir]).try_for_each(|path| self.changer.disk.remove(path))
    }

    /// Returns the files that still name the conversations.
    fn remove_what_needs_no_room(&self, plan: &Plan) -> Vec<PathBuf> {
        let snapshot = self.changer.catalog.refresh();
        let mut records = Plan::reaching(plan.action.clone(), &plan.items());
        records.stop_running = true;
        let work = match steps_for(&mut records, &snapshot, &Route::Disk, now()) {
            Ok(steps) if records.refusal().is_none() => steps.into_work(jiff::Timestamp::now()),
            _ => return vec![snapshot.home.storages()],
        };
        let order = crate::store::order::Order::path(&self.store);
        let mut remaining = Vec::new();
        for op in work.files.into_iter().chain(work.finally) {
            match op {
                FileOp::Remove { target } if self.changer.disk.remove(&target).is_err() => remaining.push(target),
                FileOp::Write { target, .. } | FileOp::Replace { target, .. } if target != order => {
                    remaining.push(target)
                }
                _ => {}
            }
        }
        remaining
    }
}
