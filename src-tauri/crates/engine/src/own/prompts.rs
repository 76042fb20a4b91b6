//! The prompts that versions wait to be sent. A file cannot start a turn, so they are kept here until a DSH takes them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use api::{Action, Code, QueueItem, Subject};
use serde_json::Value;

use super::{Vault, file};
use crate::catalog::{Snapshot, Stored};
use crate::change::goal::Digest;
use crate::problem::Result;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prompts {
    /// By the version's id.
    pub versions: BTreeMap<String, Outbox>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Outbox {
    pub created_at: i64,
    pub prompts: Vec<Prompt>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Prompt {
    /// DSH keeps it in the log, and the companion sends nothing that is there already.
    pub request_id: String,
    /// Blocks as a log stores them.
    pub content: Vec<Value>,
}

impl Prompts {
    pub fn path(vault: &Vault) -> PathBuf {
        vault.root().join("prompts.json")
    }

    pub fn read(vault: &Vault) -> Result<Self> {
        Ok(file::read(&Self::path(vault))?.unwrap_or_default())
    }

    /// A prompt waits until the version has had its text, whether Moorage sent it or the user pasted it.
    pub fn waiting_for(&self, stored: &Stored) -> Vec<&Prompt> {
        let outbox = stored
            .header()
            .and_then(|header| self.versions.get(&header.id).filter(|it| it.created_at == header.created_at));
        let Some(outbox) = outbox else { return Vec::new() };
        let mut waiting: Vec<_> = outbox.prompts.iter().map(|it| (Digest::of_prompt(&it.content), it)).collect();
        for had in stored.own_prompts().unwrap_or_default().iter() {
            if let Some(at) = waiting.iter().position(|(text, _)| text == had) {
                waiting.remove(at);
            }
        }
        waiting.into_iter().map(|(_, prompt)| prompt).collect()
    }

    pub fn to_items(&self, snapshot: &Snapshot) -> Vec<QueueItem> {
        let item = |(id, outbox): (&String, &Outbox)| {
            let stored = snapshot.sessions.get(id).filter(|stored| !self.waiting_for(stored).is_empty())?;
            Some(QueueItem {
                id: Some(api::PROMPTS_ITEM),
                at: outbox.created_at,
                action: Action::Prompt,
                undo: false,
                subjects: vec![Subject { session_id: id.clone(), title: stored.title() }],
                change: None,
                reason: Code::WaitingToRun.into(),
                stuck: true,
            })
        };
        self.versions.iter().filter_map(item).collect()
    }
}

impl Outbox {
    /// The SHA-256 digests of the attachments that its prompts carry.
    pub fn attachments(&self) -> impl Iterator<Item = &str> {
        let blocks = self.prompts.iter().flat_map(|prompt| &prompt.content);
        blocks.filter_map(|block| block["attachment"]["attachmentId"].as_str()?.strip_prefix("sha256:"))
    }
}
