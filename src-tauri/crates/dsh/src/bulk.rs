//! However many threads read logs, one at a time holds more than a few megabytes.

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

pub type BulkGuard = ReentrantMutexGuard<'static, ()>;

/// Waits until no other thread holds much. One thread can take it twice, as when it compares two logs.
pub fn wait_for_turn() -> BulkGuard {
    static TURN: ReentrantMutex<()> = ReentrantMutex::new(());
    TURN.lock()
}
