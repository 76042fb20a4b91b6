//! The prompts that versions wait to be sent. A file cannot start a turn, so they are kept here until a DSH takes them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use api::SessionId;

use super::{Store, file};
use crate::goal::Prompt;
use crate::problem::Result;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prompts {
    /// By the version's id.
    pub versions: BTreeMap<SessionId, Outbox>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Outbox {
    pub created_at: i64,
    pub prompts: Vec<Prompt>,
}

impl Prompts {
    pub fn path(store: &Store) -> PathBuf {
        store.root().join("prompts.json")
    }

    pub fn read(store: &Store) -> Result<Self> {
        Ok(file::read(&Self::path(store))?.unwrap_or_default())
    }
}

impl Outbox {
    /// The SHA-256 digests of the attachments that its prompts carry.
    pub fn attachments(&self) -> impl Iterator<Item = &str> {
        self.prompts.iter().flat_map(|prompt| dsh::content::attachments(&prompt.content))
    }
}
