//! What Moorage knows about conversations and workspaces that DSH does not record.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use api::{SessionId, WorkspaceId};

use super::{Store, file};
use crate::id_hash::IdHash;
use crate::problem::Result;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Marks {
    pub archived_at: BTreeMap<SessionId, i64>,
    /// Taken out of their workspace on purpose.
    pub ungrouped: BTreeSet<SessionId>,
    /// Deleted under a host that has not been seen to exit, and that may write their records back.
    pub deleted_live: BTreeSet<IdHash>,
    pub manual_order: BTreeSet<WorkspaceId>,
}

impl Marks {
    pub fn path(store: &Store) -> PathBuf {
        store.root().join("marks.json")
    }

    pub fn read(store: &Store) -> Result<Self> {
        Ok(file::read(&Self::path(store))?.unwrap_or_default())
    }
}
