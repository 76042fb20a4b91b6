//! The plugin that runs inside DSH: putting it there, and talking to it.

mod announcements;
mod channel;
mod client;
mod holds;
pub mod install;
mod patch;
mod pushes;

use std::path::PathBuf;

pub use announcements::Announcements;
pub use channel::Timeouts;
pub use client::{Connection, Edit, HeldRequest};
use dsh::Home;
pub use holds::Intent;
pub use pushes::Pushes;

/// Beside our own folder and not in it, so that deleting that one cannot stop DSH from starting.
pub fn dir(home: &Home) -> PathBuf {
    home.root().join("moorage-companion")
}

/// Each host that has loaded the companion announces itself here.
pub fn hosts_dir(home: &Home) -> PathBuf {
    dir(home).join("hosts")
}
