//! What Moorage adds to a DSH home. The window and the command line are two faces of one [`Engine`].
//!
//! Reading goes through the catalog and writes nothing. Every change goes through `change`.

mod background;
mod cache;
mod catalog;
mod change;
mod companion;
mod diagnostics;
mod disk;
mod doctor;
mod export;
mod hash;
mod live;
mod lock;
mod own;
mod patience;
mod problem;
mod run;
pub mod sample;
mod search;
pub mod settings;
mod transcript;
mod versions;
mod watcher;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use api::{Change, Code, Entry, HistoryItem, Library, Outline, Page, TrashItem};
use cache::Cache;
use catalog::{Catalog, Revisions, Stored};
pub use change::Recovery;
use disk::Disk;
pub use disk::{WriteHook, private_dirs};
use dsh::Home;
pub use export::ExportWords;
use live::Presence;
use own::Vault;
use own::trash::Trashed;
use parking_lot::{Mutex, RwLock};
use problem::Result;
use rayon::prelude::*;
pub use run::{CancelToken, Mode, Run};
use search::Index;
use transcript::Limits;
pub use watcher::Watcher;

const DAY: i64 = 24 * 60 * 60 * 1000;

/// Every method blocks on the disk.
pub struct Engine {
    home: Home,
    cache: Cache,
    catalog: Catalog,
    index: Index,
    revisions: Mutex<Revisions>,
    disk: Disk,
    /// Held for writing during a change: on Windows a log that is open keeps its directory from being renamed.
    quiet: RwLock<()>,
    trash_retention: Mutex<Option<u32>>,
    presence: Mutex<Option<Presence>>,
    assured_until: Mutex<Option<Instant>>,
}

impl Engine {
    /// What is derived from the home is kept under `cache_root`, normally [`settings::cache_root`].
    pub fn open(home: &Path, cache_root: &Path) -> Result<Self> {
        let home = settings::open_home(home)?;
        let cache = Cache::new(cache_root, &home);
        Ok(Self {
            catalog: Catalog::new(home.clone(), cache.clone()),
            index: Index::new(cache.clone()),
            cache,
            home,
            revisions: Mutex::default(),
            disk: Disk::default(),
            quiet: RwLock::default(),
            trash_retention: Mutex::default(),
            presence: Mutex::default(),
            assured_until: Mutex::default(),
        })
    }

    /// For tests that stop a change at one of its writes.
    #[must_use]
    pub fn with_write_hook(self, hook: WriteHook) -> Self {
        Self { disk: Disk { hook: Some(hook) }, ..self }
    }

    pub fn home(&self) -> &Path {
        self.home.root()
    }

    /// What changed after revision `since`, as far as it has been read.
    pub fn library(&self, since: u64) -> Library {
        let mut revisions = self.revisions.lock();
        revisions.follow(&self.catalog.current(), self.presence(), self.queue());
        revisions.since(since)
    }

    /// The first rows of the workspaces that are not `folded`, long before a large home is listed. None for a small one.
    pub fn first_rows(&self, folded: &[String]) -> Option<Library> {
        self.catalog.glimpse(folded)
    }

    /// The whole library as it is now, with every log read.
    pub fn complete_library(&self) -> Library {
        self.catalog.refresh().read_logs(None);
        self.look_for_dsh();
        self.library(0)
    }

    /// The whole library as it is now. In a large home, logs that DSH's cache is up to date with stay unread.
    pub fn quick_library(&self) -> Library {
        let (snapshot, presence) = rayon::join(|| self.catalog.refresh(), || self.look_for_dsh());
        snapshot.read_doubtful_logs();
        rayon::join(|| snapshot.library(&presence, &self.queue()), || self.catalog.save()).0
    }

    /// Whether a change was cut short and awaits [`Self::recover`].
    pub fn is_interrupted(&self) -> bool {
        Vault::of(&self.home).is_interrupted()
    }

    pub fn outline(&self, id: &str) -> Result<Outline> {
        self.reading(id, transcript::outline)
    }

    pub fn page(&self, id: &str, page: usize) -> Result<Page> {
        Ok(Page { entries: self.reading(id, |stored| transcript::page(stored, page, Limits::PAGE))? })
    }

    /// Hands over the whole conversation, with no text clipped, until `visit` returns false.
    pub fn each_entry(&self, id: &str, mut visit: impl FnMut(Entry) -> bool) -> Result<()> {
        self.reading(id, |stored| {
            transcript::pages_from(stored, 0, Limits::NONE, |_, page| page.into_iter().all(&mut visit))
        })
    }

    pub fn whole_entry(&self, id: &str, page: usize, entry: usize) -> Result<Entry> {
        self.reading(id, |stored| transcript::page(stored, page, Limits::NONE))?
            .into_iter()
            .nth(entry)
            .ok_or_else(|| Code::NoSuchSession.into())
    }

    pub fn image(&self, attachment: &str) -> Result<String> {
        transcript::image(&self.home, attachment)
    }

    pub fn directory_of(&self, id: &str) -> Result<PathBuf> {
        Ok(self.catalog.current().get(id)?.dir.path.clone())
    }

    pub fn history(&self) -> Result<Vec<HistoryItem>> {
        let _no_change_in_progress = self.quiet.read();
        change::history(&self.catalog.current())
    }

    pub fn trash(&self) -> Result<Vec<TrashItem>> {
        let _no_change_in_progress = self.quiet.read();
        Ok(Trashed::all(&Vault::of(&self.home))?.par_iter().map(Trashed::to_item).collect())
    }

    pub fn trash_retention(&self) -> Option<u32> {
        *self.trash_retention.lock()
    }

    /// A [`Watcher`] enforces it.
    pub fn set_trash_retention(&self, days: Option<u32>) {
        *self.trash_retention.lock() = days;
    }

    /// Deletes for good what has been in the trash for longer than the retention, if one is set.
    pub fn expire_trash(&self) -> Result<()> {
        let Some(days) = self.trash_retention.lock().filter(|&days| days > 0) else { return Ok(()) };
        let is_expired = |item: &TrashItem| item.problem.is_none() && now() - item.deleted_at > i64::from(days) * DAY;
        let items: Vec<_> = self.trash()?.into_iter().filter(is_expired).map(|item| item.id).collect();
        if !items.is_empty() {
            let report = self.change(&Change::ExpireTrash { items }, &Run::default())?;
            let failed = report.results.into_iter().filter(|result| result.status == api::Outcome::Failed);
            if let Some(problem) = failed.filter_map(|result| result.problem).next() {
                return Err(problem);
            }
        }
        Ok(())
    }

    /// Reads a conversation as it is on disk now.
    fn reading<T>(&self, id: &str, read: impl FnOnce(&Stored) -> Result<T>) -> Result<T> {
        let _no_change_in_progress = self.quiet.read();
        let mut stored: Arc<Stored> = self.catalog.current().get(id)?.clone();
        if dsh::store::SessionDir::read(&stored.dir.path).ok().flatten().as_ref() != Some(&stored.dir) {
            stored = self.catalog.refresh_dirs(BTreeSet::from([stored.dir.path.clone()])).get(id)?.clone();
        }
        read(&stored)
    }
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn milliseconds(time: SystemTime) -> i64 {
    jiff::Timestamp::try_from(time).map_or(0, jiff::Timestamp::as_millisecond)
}

fn modified_at(path: &Path) -> i64 {
    path.metadata().and_then(|metadata| metadata.modified()).map_or(0, milliseconds)
}
