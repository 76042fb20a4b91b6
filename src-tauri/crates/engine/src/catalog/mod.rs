//! What is in a home, kept up to date by reading only what changed.

mod kinship;
mod library;
mod snapshot;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use api::Problem;
use dsh::Home;
use dsh::records::Table;
use dsh::records::cache::Glance;
use dsh::store::{self, SessionDir};
pub use library::Revisions;
pub(crate) use library::{row, works_in};
use parking_lot::Mutex;
use rayon::prelude::*;
pub use snapshot::Snapshot;
pub use stored::Stored;

use crate::own::Vault;
use crate::problem::{Or, Result};

pub struct Catalog {
    home: Home,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    dirs: BTreeMap<PathBuf, Result<Arc<Stored>>>,
    unlisted: Vec<Problem>,
    snapshot: Option<Arc<Snapshot>>,
}

impl Catalog {
    pub fn new(home: Home) -> Self {
        Self { home, state: Mutex::default() }
    }

    /// The home as it was last seen.
    pub fn current(&self) -> Arc<Snapshot> {
        let known = self.state.lock().snapshot.clone();
        known.unwrap_or_else(|| self.refresh())
    }

    /// The home as it is now.
    pub fn refresh(&self) -> Arc<Snapshot> {
        let mut state = self.state.lock();
        let mut unlisted = Vec::new();
        let mut list =
            |dir: &Path| store::subdirectories(dir).or_io().map_err(|it| unlisted.push(it)).unwrap_or_default();
        let paths: BTreeSet<_> = list(&self.home.sessions()).iter().flat_map(|project| list(project)).collect();
        state.unlisted = unlisted;
        state.dirs.retain(|path, _| paths.contains(path));
        self.look_at(&mut state, paths)
    }

    /// The same when only these session directories and the record files can have changed.
    pub fn refresh_dirs(&self, paths: BTreeSet<PathBuf>) -> Arc<Snapshot> {
        self.current();
        self.look_at(&mut self.state.lock(), paths)
    }

    fn look_at(&self, state: &mut State, paths: BTreeSet<PathBuf>) -> Arc<Snapshot> {
        let old_cache = LazyLock::new(|| Table::read(&Table::old_cache_file(&self.home)).ok().flatten());
        let look = |path: PathBuf| {
            let before = state.dirs.get(&path).and_then(|known| known.as_ref().ok());
            let read = |dir: SessionDir| match before {
                Some(before) if before.dir == dir && !before.failed_to_read() => before.clone(),
                _ => Arc::new(self.read(dir, before.map(Arc::as_ref), || old_cache.as_ref())),
            };
            let found = SessionDir::read(&path).or_io().map(|dir| dir.map(read)).transpose();
            (path, found)
        };
        for (path, found) in paths.into_par_iter().map(look).collect::<Vec<_>>() {
            match found {
                Some(found) => state.dirs.insert(path, found),
                None => state.dirs.remove(&path),
            };
        }
        let unreadable = state.dirs.values().filter_map(|found| found.as_ref().err());
        let unlisted = state.unlisted.iter().chain(unreadable).cloned().collect();
        let snapshot = Snapshot::new(&self.home, Vault::of(&self.home), state.dirs.values().flatten(), unlisted);
        state.snapshot.insert(Arc::new(snapshot)).clone()
    }

    fn read<'a>(&self, dir: SessionDir, before: Option<&Stored>, old_cache: impl Fn() -> Option<&'a Table>) -> Stored {
        let mut stored = Stored::read(dir, before);
        if let Some(header) = stored.header().cloned() {
            stored.misplaced = !store::belongs(&self.home, &stored.dir.path, header.cwd.as_deref(), &header.id);
            stored.glance = match stored.latest_summary() {
                Some(_) => before.and_then(|before| before.glance.clone()),
                None => Glance::read(&self.home, old_cache, &header),
            };
        }
        stored
    }
}
