//! Keeps a change and those who read the home out of each other's way, within one process.
//!
//! A change takes them in this order: `change`, `whole_home`, `files`.

use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// How long readers of the whole home wait for a change to end.
const SHORT_CHANGE: Duration = Duration::from_secs(2);

pub type FilesPaused<'a> = RwLockWriteGuard<'a, ()>;

pub struct Reading<'a>(RwLockReadGuard<'a, ()>);

impl Reading<'_> {
    /// Long work asks this, and lets go.
    pub fn holds_up_a_change(&self) -> bool {
        RwLockReadGuard::rwlock(&self.0).is_locked_exclusive()
    }
}

#[derive(Default)]
pub struct Locks {
    change: Mutex<()>,
    whole_home: RwLock<()>,
    files: RwLock<()>,
    change_began: Mutex<Option<Instant>>,
}

impl Locks {
    /// Changes of one process wait for each other here, and not at the lock file, where waiting has a limit.
    pub fn one_change(&self) -> MutexGuard<'_, ()> {
        self.change.lock()
    }

    /// For the watcher, the index and the health check, which should not take half a change for the state of the home.
    ///
    /// A change that lasts is waiting for something, such as a DSH that hangs. They then read between its renames, as
    /// they do beside a change in another process.
    pub fn read_whole_home(&self) -> Reading<'_> {
        let after_a_short_change = || {
            let began = (*self.change_began.lock())?;
            self.whole_home.try_read_until(began + SHORT_CHANGE)
        };
        Reading(self.whole_home.try_read().or_else(after_a_short_change).unwrap_or_else(|| self.files.read()))
    }

    /// For as long as a change holds the lock file.
    pub fn pause_whole_home(&self) -> RwLockWriteGuard<'_, ()> {
        *self.change_began.lock() = Some(Instant::now());
        self.whole_home.write()
    }

    /// For reading a conversation, the history or the trash.
    pub fn read_files(&self) -> RwLockReadGuard<'_, ()> {
        self.files.read()
    }

    /// Only while files are renamed or removed: on Windows an open log keeps its directory from being renamed. A
    /// change does not hold this while it waits for another Moorage, or for DSH to carry something out.
    pub fn pause_files(&self) -> FilesPaused<'_> {
        self.files.write()
    }

    /// None if that would mean waiting for a reader.
    pub fn try_pause_files(&self) -> Option<FilesPaused<'_>> {
        self.files.try_write()
    }
}
