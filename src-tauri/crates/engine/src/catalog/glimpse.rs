//! The top of the list, found through the registry without looking at the rest of the home.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use api::Library;
use dsh::records::Registry;
use dsh::store::SessionDir;

use super::{Catalog, Snapshot};
use crate::live::Presence;
use crate::own::Vault;

/// More than a tall window shows.
const ROWS: usize = 64;
/// A smaller home is listed whole about as soon.
const WORTHWHILE_FROM: usize = 1000;

impl Catalog {
    pub fn glimpse(&self, folded: &[String]) -> Option<Library> {
        let registry = Registry::read(&self.home).ok()??;
        if registry.workspaces.iter().map(|it| it.session_ids.len()).sum::<usize>() < WORTHWHILE_FROM {
            return None;
        }
        let (archived, pinned): (HashSet<_>, HashSet<_>) =
            (registry.archived.iter().collect(), registry.pinned.iter().collect());
        let dirs = registry.workspaces.iter().filter(|it| !folded.contains(&it.id)).flat_map(|workspace| {
            let mut ids: Vec<_> = workspace.session_ids.iter().filter(|id| !archived.contains(id)).collect();
            ids.sort_by_key(|id| !pinned.contains(id));
            ids.into_iter().map(|id| self.home.session_dir(Some(&workspace.path), id))
        });
        let read = |dir: PathBuf| Some(Arc::new(self.read(SessionDir::read(&dir).ok()??, None, || None)));
        // A row with no cached title would show as untitled for a moment.
        let found: Vec<_> = dirs.take(ROWS).filter_map(read).filter(|stored| stored.glance.is_some()).collect();

        let snapshot = Snapshot::new(&self.home, Vault::of(&self.home), Ok(Some(registry)), found.iter(), Vec::new());
        let mut library = snapshot.library(&Presence::default(), &Ok(Vec::new()));
        // The logs that were not looked for are not missing.
        library.sessions.retain(|session| session.path.is_some());
        Some(Library { unread: 0, ..library }).filter(|library| !library.sessions.is_empty())
    }
}
