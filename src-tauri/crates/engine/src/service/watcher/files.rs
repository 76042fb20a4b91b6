//! Turns the system's file events into what has to be read again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use api::{Code, Problem};
use dsh::Home;
use notify::{EventKindMask, RecursiveMode, Watcher as _};

use crate::host::companion;
use crate::problem::Result;
use crate::store::Store;

#[derive(Default)]
pub struct Dirty {
    pub everything: bool,
    pub sessions: BTreeSet<PathBuf>,
    /// The registry, or our own files.
    pub records: bool,
    /// A companion has come, gone or pushed its status.
    pub hosts: bool,
    /// Nothing changed on disk, but more is known.
    pub rows: bool,
}

pub struct Files {
    home: Home,
    watcher: Option<notify::RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    was_filled: bool,
    /// The system has run out of watches, so changes are found by looking.
    pub is_blind: bool,
}

impl Files {
    pub fn new(home: Home, on_change: impl notify::EventHandler) -> Self {
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let watcher = notify::RecommendedWatcher::new(on_change, config);
        let watcher = watcher.inspect_err(|error| tracing::warn!(%error, "the home cannot be watched")).ok();
        Self { home, watcher, watched: BTreeSet::new(), was_filled: false, is_blind: false }
    }

    /// A disk that is unplugged can leave an empty folder behind, so a home that has lost all its parts is gone too.
    pub fn find_home(&mut self) -> Result<()> {
        let home = &self.home;
        let is_filled = [home.sessions(), home.storages(), home.root().join("profiles")].iter().any(|it| it.is_dir());
        self.was_filled |= is_filled;
        if is_filled || !self.was_filled && home.root().is_dir() {
            return Ok(());
        }
        // The watches have died, or gone along with the folder.
        for root in std::mem::take(&mut self.watched) {
            if let Some(watcher) = &mut self.watcher {
                _ = watcher.unwatch(&root.join("."));
            }
        }
        Err(Problem::from(Code::HomeMissing).at(home.root()))
    }

    /// Roots only: on Windows a watched directory cannot be renamed, and one watch covers its whole tree.
    pub fn watch_roots(&mut self) {
        let home = &self.home;
        let roots = [
            (home.root().to_owned(), RecursiveMode::NonRecursive),
            (home.sessions(), RecursiveMode::Recursive),
            (home.storages(), RecursiveMode::NonRecursive),
            (Store::of(home).root().to_owned(), RecursiveMode::NonRecursive),
            (companion::dir(home), RecursiveMode::Recursive),
        ];
        self.watched.retain(|root| root.is_dir());
        for (root, mode) in roots {
            if root.is_dir() && self.watched.insert(root.clone()) {
                // The trailing dot makes a root that is a link stand for its target.
                match self.watcher.as_mut().map(|it| it.watch(&root.join("."), mode)) {
                    Some(Ok(())) => {}
                    Some(Err(error)) => self.go_blind(&error),
                    None => self.is_blind = true,
                }
            }
        }
    }

    fn go_blind(&mut self, error: &notify::Error) {
        if !self.is_blind {
            tracing::warn!(%error, "the home cannot be watched, and is looked at instead");
        }
        self.is_blind = true;
    }

    pub fn note(&mut self, change: notify::Result<notify::Event>, dirty: &mut Dirty) {
        let change = match change {
            Ok(change) => change,
            Err(error) => {
                dirty.everything = true;
                return self.go_blind(&error);
            }
        };
        dirty.everything |= change.need_rescan();
        let (home, store) = (&self.home, Store::of(&self.home));
        for path in &change.paths {
            let is_in = |dir: &Path| path.parent() == Some(dir);
            // It may be a new directory now. Windows also reports a directory for each change inside it.
            let may_be_new = !change.kind.is_modify()
                || matches!(change.kind, notify::EventKind::Modify(notify::event::ModifyKind::Name(_)));
            if [home.root(), &home.sessions(), &home.storages(), store.root()].contains(&path.as_path()) {
                if may_be_new {
                    self.watched.remove(path);
                    dirty.everything = true;
                }
            } else if path.starts_with(companion::dir(home)) {
                if may_be_new {
                    self.watched.remove(path);
                }
                dirty.hosts = true;
            } else if let Ok(inside) = path.strip_prefix(home.sessions()) {
                let session: PathBuf = inside.components().take(2).collect();
                match session.components().count() {
                    2 => _ = dirty.sessions.insert(home.sessions().join(session)),
                    _ => {
                        dirty.everything |=
                            !matches!(change.kind, notify::EventKind::Modify(notify::event::ModifyKind::Any))
                    }
                }
            } else {
                dirty.records |= *path == home.registry_file() || is_in(store.root()) && !path.ends_with("lock");
            }
        }
    }
}
