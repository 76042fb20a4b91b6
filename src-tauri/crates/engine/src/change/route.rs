//! Whether a home may be changed on disk now.

use api::{Code, Problem};
use dsh::lease::Lease;

use crate::catalog::Snapshot;
use crate::problem::{Or, Result};

/// A running DSH keeps its records in memory and would write over ours.
pub fn require_no_host(snapshot: &Snapshot) -> Result<()> {
    match dsh::host::find(&snapshot.home).or_io()?.first() {
        Some(host) => Err(Problem::from(Code::DshRunning).because(format!("process {}", host.pid))),
        None => Ok(()),
    }
}

/// A held lease gives away a DSH whose process cannot be seen, such as one in a container.
pub fn require_idle(snapshot: &Snapshot) -> Result<()> {
    require_no_host(snapshot)?;
    let mut leasable = snapshot.sessions.values().filter(|stored| cfg!(windows) || stored.dir.has_lock_file);
    match leasable.find(|stored| Lease::is_held(&stored.dir.path).unwrap_or(false)) {
        Some(stored) => Err(Problem::from(Code::DshRunning).at(&stored.dir.path).because("it holds this conversation")),
        None => Ok(()),
    }
}
