//! The record of the change in progress. While it exists, the change is finished or taken back before any other.

use std::collections::BTreeMap;
use std::path::Path;

use api::SessionRef;

use super::goal::{Item, Want};
use super::stage::{Stage, Swap};
use crate::catalog::Snapshot;
use crate::disk::{Disk, is_vacant};
use crate::own::history::Record;
use crate::own::trash::Trashed;
use crate::own::{Vault, file};
use crate::problem::Result;

#[derive(Debug, Clone)]
pub struct Journal {
    pub goals: Vec<Item>,
    /// What the history says once they are reached. It holds the way back.
    pub record: Option<Record>,
    /// Relative to the home, which may be moved or copied before the recovery.
    pub swaps: Vec<Swap>,
    /// Of each directory in the home that it touches, by id, as the change found it. Version 1 did not note them.
    pub sizes: Option<BTreeMap<String, u64>>,
    /// The user has said that it may end terminals and scheduled tasks.
    pub stop_running: bool,
}

impl Journal {
    pub fn read(vault: &Vault) -> Result<Option<Self>> {
        file::read(&vault.journal())
    }

    pub fn write(&mut self, disk: &Disk, snapshot: &Snapshot, stage: &mut Stage<'_>) -> Result<()> {
        let relative = |path: &Path| path.strip_prefix(snapshot.home.root()).unwrap_or(path).to_owned();
        let swap = |it: &Swap| Swap {
            origin: relative(&it.origin),
            parked: relative(&it.parked),
            staged: relative(&it.staged),
        };
        self.swaps = stage.swaps.iter().map(swap).collect();
        let path = snapshot.vault.journal();
        let staged = stage.file(&path, &file::encode(self))?;
        stage.make_durable()?;
        disk.rename(&staged, &path)?;
        disk.sync_dir(snapshot.vault.root())
    }

    /// Whether reaching `item` now would take away what the user has done in DSH since the crash.
    pub fn would_lose_work(&self, item: &Item, snapshot: &Snapshot) -> bool {
        let has_gone_on = |session: &SessionRef| match (snapshot.find(session), &self.sizes, &self.record) {
            (Ok(stored), Some(sizes), _) => sizes.get(&stored.id()).is_some_and(|&size| size != stored.dir.size),
            (Ok(stored), None, Some(record)) => stored.summary().is_ok_and(|it| it.last_prompt_at > Some(record.at)),
            _ => false,
        };
        item.each_want().into_iter().any(|(session, want)| match want {
            Want::Erased(doomed) => doomed.sessions.iter().any(has_gone_on),
            // An undo has its own measure. Once the directory is in the item, the one with its id is another.
            Want::Trashed { item, extent: None, .. } => {
                let dirs = Trashed::folder(&snapshot.vault, item).and_then(|dir| dsh::store::subdirectories(&dir).ok());
                dirs.unwrap_or_default().is_empty() && has_gone_on(session)
            }
            Want::Titled(_) => {
                let title = snapshot.find(session).ok().and_then(|stored| stored.summary().ok()).map(|it| &it.title);
                title.is_some_and(|title| !self.knows_title(title))
            }
            _ => false,
        })
    }

    /// Whether it is the title before the change or after it.
    fn knows_title(&self, title: &Option<String>) -> bool {
        let mut items = self.goals.iter().chain(self.record.iter().flat_map(|record| &record.undo));
        items.any(|item| item.title == *title || item.wants.contains(&Want::Titled(title.clone())))
    }

    /// Puts back each directory that a crash caught between its two renames. DSH cannot have seen it since.
    pub fn settle(&self, disk: &Disk, home: &Path) -> Result<()> {
        for swap in &self.swaps {
            let [origin, parked, staged] = [&swap.origin, &swap.parked, &swap.staged].map(|path| home.join(path));
            if parked.exists() && staged.exists() {
                disk.create_dirs(super::stage::parent(&origin))?;
                if is_vacant(&origin) {
                    disk.remove(&origin)?;
                }
                disk.rename(&parked, &origin)?;
            }
        }
        Ok(())
    }

    /// Only now may the old bytes go.
    pub fn close(disk: &Disk, vault: &Vault) -> Result<()> {
        if vault.journal().exists() {
            disk.remove(&vault.journal())?;
            disk.sync_dir(vault.root())?;
        }
        vault.stagings().filter(|staging| staging.exists()).try_for_each(|staging| disk.remove(&staging))
    }
}
