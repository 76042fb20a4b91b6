//! Which conversation each version was made from, and how. No log holds this, and losing it leaves a plain fork.
//!
//! Conversations are named by their prints, so a permanent delete leaves no id here.

use std::collections::BTreeMap;
use std::path::PathBuf;

use api::Making;
use dsh::log::Header;

use super::{Vault, file};
use crate::change::slot::Print;
use crate::problem::Result;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Links {
    /// By child.
    pub links: BTreeMap<Print, Link>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Link {
    /// The child's. With its id, that is its identity.
    pub created_at: i64,
    pub making: Making,
    /// The parent, then its parent and so on, so that the nearest one is found whichever of them are deleted.
    pub ancestors: Vec<Ancestor>,
    /// The one in its title, which no later version of the family gets again.
    pub number: Option<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Ancestor {
    pub print: Print,
    /// The first turn in which the child differs from it.
    pub turn: u32,
}

impl Links {
    pub fn path(vault: &Vault) -> PathBuf {
        vault.root().join("versions.json")
    }

    pub fn read(vault: &Vault) -> Result<Self> {
        Ok(file::read(&Self::path(vault))?.unwrap_or_default())
    }

    pub fn of(&self, child: &Header) -> Option<&Link> {
        let link = (!self.links.is_empty()).then(|| self.links.get(&Print::of(&child.id)))??;
        (link.created_at == child.created_at).then_some(link)
    }
}
