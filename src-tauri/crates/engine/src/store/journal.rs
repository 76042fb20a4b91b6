//! The record of the change in progress. While it exists, the change is finished or taken back before any other.

use std::collections::BTreeMap;
use std::path::PathBuf;

use api::SessionId;

use super::history::Record;
use super::{Store, file};
use crate::disk::Disk;
use crate::goal::SessionGoals;
use crate::problem::Result;

#[derive(Debug, Clone)]
pub struct Journal {
    pub items: Vec<SessionGoals>,
    /// What the history says once they are reached. It holds the way back.
    pub record: Option<Record>,
    /// Relative to the home, which may be moved or copied before the recovery.
    pub swaps: Vec<Swap>,
    /// Of each directory in the home that it touches, by id, as the change found it. Version 1 did not note them.
    pub sizes: Option<BTreeMap<SessionId, u64>>,
    /// The user has said that it may end terminals and scheduled tasks.
    pub stop_running: bool,
}

/// A directory that is replaced in two renames, and between them is in neither of its places.
#[derive(Debug, Clone)]
pub struct Swap {
    pub origin: PathBuf,
    pub parked: PathBuf,
    pub staged: PathBuf,
}

impl Journal {
    pub fn read(store: &Store) -> Result<Option<Self>> {
        file::read(&store.journal())
    }

    /// Only now may the old bytes go.
    pub fn close(disk: &Disk, store: &Store) -> Result<()> {
        if store.journal().exists() {
            disk.remove(&store.journal())?;
            disk.sync_dir(store.root())?;
        }
        store.stagings().filter(|staging| staging.exists()).try_for_each(|staging| disk.remove(&staging))
    }
}
