//! Tidying up after a DSH that ran while conversations were deleted.

use api::Action;
use dsh::records::{Table, cache};

use super::execute::{Executor, Role};
use super::goal::{Item, Want};
use super::plan::Plan;
use super::route::Route;
use super::slot::Print;
use crate::own::marks::Marks;
use crate::own::{WriteLock, file};
use crate::problem::{Or, Result};
use crate::{Engine, Run};

impl Engine {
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
        Executor { engine: self, lock: Some(lock), run: &Run::default(), route, role: Role::Tidying }
            .run(&mut plan, &snapshot)?;
        if is_over && plan.refusal().is_none() {
            let marks = Marks { deleted_live: [].into(), ..Marks::read(&snapshot.vault)? };
            self.disk.replace_file(&Marks::path(&snapshot.vault), &file::encode(&marks))?;
        }
        Ok(())
    }
}
