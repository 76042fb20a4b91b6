//! The lease as an exclusive `flock` on `session.lock`, which is what `File::try_lock` takes on Unix.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::naming::LOCK_FILE;
use crate::{At, Result};

pub struct Lease {
    file: File,
    /// Where the lock file may be by the time it is released, if it was made for this lease.
    made_at: Vec<PathBuf>,
}

impl Lease {
    /// None when someone else holds it.
    pub fn take(session_dir: &Path) -> Result<Option<Self>> {
        let path = session_dir.join(LOCK_FILE);
        // As in DSH: the file may be replaced between opening and locking.
        for _ in 0..3 {
            let (file, made_at) = match File::open(&path).optional_at(&path)? {
                Some(file) => (file, Vec::new()),
                None => {
                    (File::options().append(true).create(true).mode(0o600).open(&path).at(&path)?, vec![path.clone()])
                }
            };
            if !try_lock(&file).at(&path)? {
                break;
            }
            if is_at(&file, &path) {
                return Ok(Some(Self { file, made_at }));
            }
        }
        Ok(None)
    }

    /// Extends the lease to where the directory is about to go. The lock file travels with it.
    pub fn extend_to(&mut self, session_dir: &Path) -> Result<bool> {
        let path = session_dir.join(LOCK_FILE);
        if self.made_at.last().is_some_and(|last| *last != path) {
            self.made_at.push(path);
        }
        Ok(true)
    }

    /// Holds it for an instant, which can make DSH fail to open the session. Never call this in a loop.
    pub fn is_held(session_dir: &Path) -> Result<bool> {
        let path = session_dir.join(LOCK_FILE);
        let Some(file) = File::open(&path).optional_at(&path)? else { return Ok(false) };
        let free = try_lock(&file).at(&path)?;
        file.unlock().at(&path)?;
        Ok(!free)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // An empty lock file that stays is harmless.
        for path in self.made_at.iter().filter(|path| is_at(&self.file, path)) {
            _ = fs::remove_file(path);
        }
        // Closing is not enough while a child that is being started shares the descriptor.
        _ = self.file.unlock();
    }
}

fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn is_at(file: &File, path: &Path) -> bool {
    matches!((file.metadata(), path.metadata()), (Ok(a), Ok(b)) if (a.dev(), a.ino()) == (b.dev(), b.ino()))
}
