//! A lock that every Moorage on this machine respects. The system releases it if its holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use api::Code;

use crate::disk::private_file;
use crate::problem::{IoAt, Result, require};

pub struct FileLock(File);

impl FileLock {
    /// Makes the file if need be, and waits for as long as `go_on` allows.
    pub fn exclusive(path: &Path, mut go_on: impl FnMut() -> bool) -> Result<Self> {
        let file = private_file().create(true).open(path).io_at(path)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::WouldBlock) => require(go_on(), Code::Busy)?,
                Err(TryLockError::Error(error)) => return Err(error).io_at(path),
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// None while someone has it exclusively, or if there is no such file.
    pub fn shared(path: &Path) -> Option<Self> {
        File::open(path).ok().filter(|file| file.try_lock_shared().is_ok()).map(Self)
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being started shares the descriptor.
        _ = self.0.unlock();
    }
}
