//! Which conversation each version was made from, and how. No log holds this, and losing it leaves a plain fork.
//!
//! Conversations are named by their prints, so a permanent delete leaves no id here.

use std::collections::BTreeMap;
use std::path::PathBuf;

use dsh::log::Header;

use super::{Store, file};
use crate::goal::Link;
use crate::id_hash::IdHash;
use crate::problem::Result;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Links {
    /// By child.
    pub links: BTreeMap<IdHash, Link>,
}

impl Links {
    pub fn path(store: &Store) -> PathBuf {
        store.root().join("versions.json")
    }

    pub fn read(store: &Store) -> Result<Self> {
        Ok(file::read(&Self::path(store))?.unwrap_or_default())
    }

    pub fn of(&self, child: &Header) -> Option<&Link> {
        let link = (!self.links.is_empty()).then(|| self.links.get(&IdHash::of(&child.id)))??;
        (link.created_at == child.created_at).then_some(link)
    }
}
