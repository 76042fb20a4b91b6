//! What Moorage knows about a conversation that DSH does not record.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{Vault, file};
use crate::change::slot::Print;
use crate::problem::Result;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Marks {
    pub archived_at: BTreeMap<String, i64>,
    /// Taken out of their workspace on purpose.
    pub ungrouped: BTreeSet<String>,
    /// Deleted under a host that has not been seen to exit, and that may write their records back.
    pub deleted_live: BTreeSet<Print>,
}

impl Marks {
    pub fn path(vault: &Vault) -> PathBuf {
        vault.root().join("marks.json")
    }

    pub fn read(vault: &Vault) -> Result<Self> {
        Ok(file::read(&Self::path(vault))?.unwrap_or_default())
    }
}
