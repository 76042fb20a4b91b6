//! Every directory that holds a conversation, whether DSH sees it or not, and what its logs cite.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use api::SessionId;
use dsh::Encoding;
use dsh::log::{Header, Lineage, Log, Opening, References, Summary};
use dsh::sessions::{SessionDir, subdirectories};
use rayon::prelude::*;

use crate::catalog::{Conversation, Snapshot};
use crate::plain_name::PlainName;
use crate::store::trash::Trashed;

pub struct LogFolder<'a> {
    pub id: SessionId,
    pub dir: PathBuf,
    pub header: Option<Header>,
    pub whereabouts: Whereabouts<'a>,
}

pub enum Whereabouts<'a> {
    Home(&'a Conversation),
    /// With the title of its item.
    Trash(Option<String>),
    /// Under `sessions/`, with only files that are not named as logs, such as a `.bak`.
    Stray,
    /// A link under `sessions/` leads to it or to its project. DSH follows neither.
    BehindLink,
}

impl<'a> LogFolder<'a> {
    /// None if it has no log.
    pub(super) fn at(dir: PathBuf, whereabouts: Whereabouts<'a>) -> Option<Self> {
        let (logs, _) = logs_under(&dir);
        let header = logs.iter().find_map(|log| Opening::read(log).ok()?.header);
        let id = match &header {
            Some(header) => header.id.clone(),
            None => dsh::naming::unescape_id(&dir.file_name()?.to_string_lossy()),
        };
        let is_in_trash = matches!(whereabouts, Whereabouts::Trash(_));
        (is_in_trash || !logs.is_empty()).then_some(Self { id: id.into(), dir, header, whereabouts })
    }

    /// What to call it, so that the user can find it.
    pub fn name(&self) -> String {
        match &self.whereabouts {
            Whereabouts::Home(conversation) => conversation.title().unwrap_or_else(|| self.id.to_string()),
            Whereabouts::Trash(title) => title.clone().unwrap_or_else(|| self.id.to_string()),
            Whereabouts::Stray | Whereabouts::BehindLink => self.dir.display().to_string(),
        }
    }

    /// In DSH, now or after a restore.
    pub fn can_be_opened(&self) -> bool {
        matches!(self.whereabouts, Whereabouts::Home(_) | Whereabouts::Trash(_))
    }

    /// Reads the log, unless the catalog has.
    pub fn lineage(&self) -> Option<Lineage> {
        if let Whereabouts::Home(conversation) = self.whereabouts {
            return Some(conversation.summary().ok()?.lineage.clone());
        }
        let dir = SessionDir::read(&self.dir).ok()??;
        Some(Summary::read(dir.newest(), self.header.as_ref(), None).ok()?.lineage)
    }
}

/// With the folders that could not be listed, and may hold more.
pub fn all(snapshot: &Snapshot) -> (Vec<LogFolder<'_>>, Vec<PathBuf>) {
    let mut all = Vec::new();
    for conversation in snapshot.sessions.values() {
        let (dir, header) = (conversation.dir.path.clone(), conversation.header().cloned());
        all.push(LogFolder { id: conversation.id(), dir, header, whereabouts: Whereabouts::Home(conversation) });
    }
    let mut unlisted: Vec<_> = snapshot.unlisted.iter().filter_map(|it| it.path.as_ref()).map(PathBuf::from).collect();
    let mut others = in_trash(snapshot, &mut unlisted);
    others.extend(unseen(snapshot, &mut unlisted));
    all.par_extend(others.into_par_iter().filter_map(|(dir, whereabouts)| LogFolder::at(dir, whereabouts)));
    (all, unlisted)
}

/// The directories in `dir`. If it cannot be listed, it joins `unlisted`.
pub(super) fn list(dir: &Path, unlisted: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    subdirectories(dir).unwrap_or_else(|_| {
        unlisted.push(dir.to_owned());
        Vec::new()
    })
}

/// Listed here, folder by folder, so that one that is closed hides no other.
fn in_trash<'a>(snapshot: &Snapshot, unlisted: &mut Vec<PathBuf>) -> Vec<(PathBuf, Whereabouts<'a>)> {
    let mut found = Vec::new();
    for area in snapshot.store.areas() {
        for item in list(&area.join("trash"), unlisted) {
            let title = PlainName::of(&item).and_then(|id| Trashed::at(&snapshot.store, &id).readable()?.title.clone());
            found.extend(list(&item, unlisted).into_iter().map(|dir| (dir, Whereabouts::Trash(title.clone()))));
        }
    }
    found
}

/// The directories under `sessions/` that the catalog, like DSH, passes over.
fn unseen<'a>(snapshot: &Snapshot, unlisted: &mut Vec<PathBuf>) -> Vec<(PathBuf, Whereabouts<'a>)> {
    let sessions = snapshot.home.sessions();
    let Ok(real_sessions) = dsh::paths::real(&sessions) else { return Vec::new() };
    let seen: HashSet<_> = snapshot.sessions.values().map(|conversation| conversation.dir.path.as_path()).collect();
    let mut found = Vec::new();
    for project in dsh::list_dir(&sessions).unwrap_or_default().iter().map(|it| it.path()).filter(|it| it.is_dir()) {
        let Ok(entries) = dsh::list_dir(&project) else {
            unlisted.push(project);
            continue;
        };
        for dir in entries.iter().map(|it| it.path()).filter(|dir| !seen.contains(dir.as_path()) && dir.is_dir()) {
            if !project.is_symlink() && !dir.is_symlink() {
                found.push((dir, Whereabouts::Stray));
            } else if let Ok(real) = dsh::paths::real(&dir)
                && !real.starts_with(&real_sessions)
            {
                found.push((real, Whereabouts::BehindLink));
            }
        }
    }
    found
}

/// Every generation, and the copies that people and sync tools leave beside them; and whether that is surely all.
pub(super) fn logs_under(dir: &Path) -> (Vec<Log>, bool) {
    /// A trash item has its logs two levels down. A link can lead to a whole disk.
    const MAX_DEPTH: usize = 4;
    let (mut logs, mut is_all) = (Vec::new(), true);
    for entry in walkdir::WalkDir::new(dir).max_depth(MAX_DEPTH).sort_by_file_name() {
        let Ok(entry) = entry else {
            is_all = false;
            continue;
        };
        let name = entry.file_name().to_string_lossy();
        if !name.contains(".jsonl") || entry.file_type().is_dir() {
            continue;
        }
        // DSH reads a log through a link.
        if entry.path().is_file() {
            let encoding = if name.contains(".zstd") { Encoding::Zstd } else { Encoding::Plain };
            logs.push(Log { path: entry.into_path(), format: 0, encoding });
        } else {
            is_all = false;
        }
    }
    (logs, is_all)
}

pub fn references_under(dirs: &[PathBuf]) -> References {
    let mut references = References::default();
    for dir in dirs {
        let (logs, is_all) = logs_under(dir);
        references.incomplete |= !is_all;
        logs.iter().for_each(|log| references.add_from(log));
    }
    references
}
