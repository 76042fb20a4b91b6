//! Past changes, a file for each, with the goals that undo them.

use std::path::PathBuf;

use api::{Action, Change, Code, HistoryItem, Problem, Subject};
use serde::{Deserialize, Serialize};

use super::queue::Queue;
use super::{Vault, file};
use crate::change::goal::{Item, Want};
use crate::problem::{Or, Result};

pub const KEPT: usize = api::HISTORY_KEPT;
const SUBJECTS_SHOWN: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub id: u64,
    pub at: i64,
    pub action: Action,
    pub count: usize,
    /// One item for each conversation, in the order that undoes them. Empty once nothing can.
    pub undo: Vec<Item>,
    pub undone_at: Option<i64>,
}

impl Record {
    pub fn path(vault: &Vault, id: u64) -> PathBuf {
        dir(vault).join(format!("{id:08}.json"))
    }

    pub fn read(vault: &Vault, id: u64) -> Result<Option<Self>> {
        file::read(&Self::path(vault, id))
    }

    pub fn to_item(&self) -> HistoryItem {
        let subject = |item: &Item| Subject { session_id: item.session.id.clone(), title: item.title.clone() };
        let mut seen = std::collections::HashSet::new();
        let once_each = self.undo.iter().filter(|item| seen.insert(&item.session));
        HistoryItem {
            id: self.id,
            at: self.at,
            action: self.action.clone(),
            count: self.count,
            subjects: once_each.take(SUBJECTS_SHOWN).map(subject).collect(),
            undone_at: self.undone_at,
            can_undo: self.undone_at.is_none() && self.undo.iter().any(|item| item.wants != [Want::Never]),
        }
    }
}

fn dir(vault: &Vault) -> PathBuf {
    vault.root().join("history")
}

/// Newest first.
pub fn ids(vault: &Vault) -> Result<Vec<u64>> {
    let id = |entry: std::fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok();
    Ok(dsh::list_dir(&dir(vault)).or_io()?.into_iter().filter_map(id).rev().collect())
}

/// Newest first. An unreadable record does not hide the others.
pub fn readable(vault: &Vault) -> Result<impl Iterator<Item = Record>> {
    let read = |id| Record::read(vault, id).inspect_err(|problem| tracing::warn!(%problem)).ok()?;
    Ok(ids(vault)?.into_iter().filter_map(read))
}

/// `id`, or the newest change that is neither undone nor waiting to be.
pub fn to_undo(vault: &Vault, id: Option<u64>) -> Result<Record> {
    let queue = Queue::read(vault)?;
    let is_waiting = |id: &u64| queue.entries.iter().any(|entry| entry.change == Change::Undo { item: Some(*id) });
    let newest_first = || ids(vault).map(|ids| ids.into_iter().filter(|id| !is_waiting(id)).collect());
    for id in id.map_or_else(newest_first, |id| Ok(vec![id]))? {
        match Record::read(vault, id)? {
            Some(record) if record.undone_at.is_none() && record.undo.is_empty() => {
                return Err(Problem::from(Code::CannotUndo).because("what it changed was deleted permanently"));
            }
            Some(record) if record.undone_at.is_none() => return Ok(record),
            _ => {}
        }
    }
    Err(Code::NothingToUndo.into())
}
