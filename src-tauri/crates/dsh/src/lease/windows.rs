//! The lease as a named semaphore with a count of one.
#![expect(unsafe_code, reason = "the standard library has no named semaphores")]

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_FILE_NOT_FOUND, HANDLE, WAIT_OBJECT_0, WAIT_TIMEOUT};
use windows_sys::Win32::System::Threading::{
    CreateSemaphoreW, OpenSemaphoreW, ReleaseSemaphore, SYNCHRONIZATION_SYNCHRONIZE, WaitForSingleObject,
};

use super::semaphore_name;
use crate::naming::LOCK_FILE;
use crate::{At, Result};

/// One semaphore for each path that it covers.
pub struct Lease(Vec<(Vec<u16>, OwnedHandle)>);

impl Lease {
    /// None when someone else holds it.
    pub fn take(session_dir: &Path) -> Result<Option<Self>> {
        let mut lease = Self(Vec::new());
        Ok(lease.extend_to(session_dir)?.then_some(lease))
    }

    /// Extends the lease to where the directory is about to go. False when someone else holds that one.
    pub fn extend_to(&mut self, session_dir: &Path) -> Result<bool> {
        let name = name_for(session_dir)?;
        if self.0.iter().any(|(held, _)| *held == name) {
            return Ok(true);
        }
        // SAFETY: the name ends in NUL and outlives the call.
        let semaphore = match owned(unsafe { CreateSemaphoreW(null(), 1, 1, name.as_ptr()) }) {
            Err(error) if is_anothers(&error) => return Ok(false),
            created => created.at(session_dir)?,
        };
        // SAFETY: the handle is open.
        match unsafe { WaitForSingleObject(semaphore.as_raw_handle(), 0) } {
            WAIT_OBJECT_0 => self.0.push((name, semaphore)),
            WAIT_TIMEOUT => return Ok(false),
            _ => return Err(io::Error::last_os_error()).at(session_dir),
        }
        Ok(true)
    }

    /// The semaphore exists only while a holder has it open. This handle closes at once, or it would outlive a crash.
    pub fn is_held(session_dir: &Path) -> Result<bool> {
        let name = name_for(session_dir)?;
        // SAFETY: the name ends in NUL and outlives the call.
        match owned(unsafe { OpenSemaphoreW(SYNCHRONIZATION_SYNCHRONIZE, 0, name.as_ptr()) }) {
            Err(error) if error.raw_os_error() == Some(ERROR_FILE_NOT_FOUND.cast_signed()) => Ok(false),
            Err(error) if is_anothers(&error) => Ok(true),
            opened => opened.map(|_| true).at(session_dir),
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        for (_, semaphore) in &self.0 {
            // SAFETY: the handle is open, and the previous count is not asked for.
            unsafe { ReleaseSemaphore(semaphore.as_raw_handle(), 1, null_mut()) };
        }
    }
}

fn name_for(session_dir: &Path) -> Result<Vec<u16>> {
    let path = std::path::absolute(session_dir.join(LOCK_FILE)).at(session_dir)?;
    Ok(semaphore_name(&path.to_string_lossy()).encode_utf16().chain([0]).collect())
}

/// The semaphore exists, and a DSH with more rights made it, such as one that was run as administrator.
fn is_anothers(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_ACCESS_DENIED.cast_signed())
}

fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle was just opened and has no other owner.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
