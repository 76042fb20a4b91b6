//! The record of the change in progress. While it exists, the change is finished or taken back before any other.

use std::path::Path;

use super::goal::Item;
use super::stage::{Stage, Swap};
use crate::catalog::Snapshot;
use crate::disk::{Disk, is_vacant};
use crate::own::history::Record;
use crate::own::{Vault, file};
use crate::problem::Result;

#[derive(Debug, Clone)]
pub struct Journal {
    pub goals: Vec<Item>,
    /// What the history says once they are reached. It holds the way back.
    pub record: Option<Record>,
    /// Relative to the home, which may be moved or copied before the recovery.
    pub swaps: Vec<Swap>,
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
