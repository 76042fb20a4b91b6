//! Keeps a change and those who read the home out of each other's way, within one process.
//!
//! A change takes them in the order of the fields.

use parking_lot::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub type FilesPaused<'a> = RwLockWriteGuard<'a, ()>;

#[derive(Default)]
pub struct Locks {
    change: Mutex<()>,
    whole_home: RwLock<()>,
    files: RwLock<()>,
}

impl Locks {
    /// Changes of one process wait for each other here, and not at the lock file, where waiting has a limit.
    pub fn one_change(&self) -> MutexGuard<'_, ()> {
        self.change.lock()
    }

    /// For the watcher, the index and the health check, which must not take half a change for the state of the home.
    pub fn read_whole_home(&self) -> RwLockReadGuard<'_, ()> {
        self.whole_home.read()
    }

    /// For as long as a change holds the lock file.
    pub fn pause_whole_home(&self) -> RwLockWriteGuard<'_, ()> {
        self.whole_home.write()
    }

    /// Long work asks this, and lets go.
    pub fn is_change_waiting(&self) -> bool {
        self.whole_home.is_locked_exclusive()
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
