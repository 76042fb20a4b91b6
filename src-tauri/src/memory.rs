//! Hands freed memory back to the system. Left alone, glibc keeps all that listing or indexing a large home took.

use std::sync::LazyLock;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

pub use glibc::limit_hoarding;

/// Work comes in bursts, and one release follows each.
const PAUSE: Duration = Duration::from_secs(1);

/// Call it after any work.
pub fn release_soon() {
    static WAKE: LazyLock<SyncSender<()>> = LazyLock::new(|| {
        let (wake, woken) = mpsc::sync_channel(1);
        thread::spawn(move || {
            for () in woken {
                thread::sleep(PAUSE);
                glibc::release();
            }
        });
        wake
    });
    _ = WAKE.try_send(());
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
mod glibc {
    /// Otherwise each thread has a heap of its own, with its own gaps and up to 64 MB at its end that is never trimmed.
    pub fn limit_hoarding() {
        // SAFETY: it only sets limits, under the allocator's lock.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 2);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
            libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        }
    }

    pub fn release() {
        // SAFETY: it touches only memory that is free, under the allocator's locks.
        unsafe { libc::malloc_trim(0) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod glibc {
    pub fn limit_hoarding() {}

    pub fn release() {}
}
