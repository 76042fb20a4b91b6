//! The log's two files: the one that grows, and the one before it.
//!
//! The crates that rotate logs keep the file open and count only their own bytes. Here a window and any number of
//! commands write at once, so each line takes a lock and looks at the file as it is.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Of each of the two files.
pub const MAX_BYTES: u64 = 256 * 1024;
const LOCK_TRIES: usize = 200;
const LOCK_PAUSE: Duration = Duration::from_millis(5);

/// Returns the file that was written.
pub fn append(folder: &Path, text: &str) -> io::Result<PathBuf> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)?;

    let lock = open(&folder.join("log.lock"))?;
    // A program that is suspended while it holds the lock must not hang the others.
    for _ in 0..LOCK_TRIES {
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
            _ => break,
        }
    }
    let path = folder.join("moorage.log");
    if path.metadata().is_ok_and(|file| file.len() + text.len() as u64 > MAX_BYTES) {
        fs::rename(&path, folder.join("moorage.old.log"))?;
    }
    open(&path)?.write_all(text.as_bytes())?;
    Ok(path)
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Windows does not lock a file that is open only for appending.
    options.create(true).read(true).append(true).open(path)
}
