//! Tidying up after a DSH that ran while conversations were deleted.

use api::{Action, SessionId};
use dsh::records::{Table, cache};

use super::execute::{Executor, Purpose};
use super::route::Route;
use super::{Changer, Plan};
use crate::goal::{Goal, SessionGoals};
use crate::id_hash::IdHash;
use crate::problem::{Or, Result};
use crate::run::Run;
use crate::store::marks::Marks;
use crate::store::{WriteLock, file};

impl Changer<'_> {
    /// Removes the records that a host wrote back, from memory, for conversations that were deleted while it ran.
    pub(super) fn clean_up_after_dsh(&self, lock: &WriteLock) -> Result<()> {
        let snapshot = self.catalog.refresh();
        let (home, marks) = (&snapshot.home, snapshot.marks.clone()?);
        let route = Route::choose(&self.hosts.look(), &snapshot);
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
            .map(SessionId::from)
            .filter(|id| !snapshot.sessions.contains_key(id) && marks.deleted_live.contains(&IdHash::of(id.as_str())));
        let items: Vec<_> = written_back
            .map(|id| SessionGoals {
                about: api::SessionRef::from(id).into(),
                title: None,
                goals: vec![Goal::Unrecorded],
            })
            .collect();

        let is_over = matches!(route, Route::Disk);
        let mut plan = Plan::reaching(Action::Delete, &items);
        Executor {
            leases: self.hosts.last_seen().leases,
            changer: *self,
            lock: Some(lock),
            run: &Run::default(),
            route,
            purpose: Purpose::Tidying,
        }
        .run(&mut plan, &snapshot)?;
        if is_over && plan.refusal().is_none() {
            let marks = Marks { deleted_live: [].into(), ..Marks::read(&snapshot.store)? };
            self.disk.replace_file(&Marks::path(&snapshot.store), &file::encode(&marks))?;
        }
        Ok(())
    }
}
