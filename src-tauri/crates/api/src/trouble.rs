//! What fails in the background, where no request is waiting to be told.

use serde::{Deserialize, Serialize};

use crate::Problem;

/// Work that an open window does by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::EnumIter)]
pub enum Job {
    /// Finding the home where it was. The other jobs pause while it is gone.
    Home,
    /// Following the disk and DSH.
    Watcher,
    Indexer,
    /// Recovering, and applying the changes that wait.
    Queue,
    /// Deleting what has been in the trash for longer than the retention.
    Expiry,
}

/// A job whose latest try failed. It is tried again by itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trouble {
    pub job: Job,
    pub problem: Problem,
}
