//! The profiles of a home, and when DSH started in each.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::{Home, sessions};

/// Every start of every release writes this file in its profile.
const WRITTEN_AT_START: &str = "cordis.yml";

pub fn all(home: &Home) -> Vec<PathBuf> {
    let dirs = sessions::subdirectories(&home.profiles()).unwrap_or_default();
    dirs.into_iter().filter(|dir| !dir.ends_with("node_modules")).collect()
}

pub(crate) fn started_at(profile: &Path) -> Option<SystemTime> {
    profile.join(WRITTEN_AT_START).metadata().ok()?.modified().ok()
}

/// Tells a start from a copy, which can give the file a new time too. True where the system cannot tell.
pub(crate) fn was_started_again(profile: &Path) -> bool {
    let made = profile.join(WRITTEN_AT_START).metadata().and_then(|file| file.created());
    made.ok().is_none_or(|made| started_at(profile) > Some(made + Duration::from_secs(1)))
}
