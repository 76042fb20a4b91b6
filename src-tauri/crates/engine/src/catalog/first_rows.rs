//! The top of the list, found through the registry without looking at the rest of the home.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use api::WorkspaceId;
use dsh::records::Registry;
use dsh::sessions::SessionDir;
use rayon::prelude::*;

use super::{Catalog, Snapshot};

/// More than a tall window shows.
const ROWS: usize = 64;
/// Any member may be the one that was active last, so a workspace is read whole, or else this many of its newest.
const MEMBERS: usize = 512;
/// A smaller home is listed whole about as soon.
const WORTHWHILE_FROM: usize = 1000;

impl Catalog {
    /// A snapshot that has only those conversations. None for a small home.
    pub fn first_rows(&self, folded: &[WorkspaceId]) -> Option<Snapshot> {
        let registry = Registry::read(&self.home).ok()??;
        if registry.workspaces.iter().map(|it| it.session_ids.len()).sum::<usize>() < WORTHWHILE_FROM {
            return None;
        }
        let (archived, pinned): (HashSet<_>, HashSet<_>) =
            (registry.archived.iter().collect(), registry.pinned.iter().collect());
        let mut dirs = Vec::new();
        for workspace in registry.workspaces.iter().filter(|it| folded.iter().all(|id| *id != it.id)) {
            let mut ids: Vec<_> = workspace.session_ids.iter().filter(|id| !archived.contains(id)).collect();
            ids.sort_by_key(|id| !pinned.contains(id));
            dirs.extend(ids.into_iter().take(MEMBERS).map(|id| self.home.session_dir(Some(&workspace.path), id)));
            if dirs.len() >= ROWS {
                break;
            }
        }
        let read = |dir: PathBuf| Some(Arc::new(self.read(SessionDir::read(&dir).ok()??, None, || None)));
        // A row with no cached title would show as untitled for a moment.
        let found: Vec<_> =
            dirs.into_par_iter().filter_map(read).filter(|conversation| conversation.cached_row.is_some()).collect();

        Some(Snapshot::new(&self.home, self.store(), Ok(Some(registry)), found.iter(), Vec::new()))
    }
}
