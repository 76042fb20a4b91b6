//! Removing a link leaves what it leads to. That may be anybody's, so it is named and not removed.

use std::path::{Path, PathBuf};

use dsh::paths::real;

use crate::disk::files_under;

/// What the links under `path`, or `path` itself if it is one, lead to outside it.
///
/// A relative link breaks on the way to the trash, so it is also tried from each of the directories that it came from.
pub fn leading_out_of(path: &Path, origins: &[PathBuf]) -> Vec<PathBuf> {
    let mut targets = Vec::new();
    for link in files_under(path).filter(|file| file.file_type().is_symlink()) {
        let from_origin = || origins.iter().find_map(|origin| seen_from(origin, link.path()));
        targets.extend(real(link.path()).ok().or_else(from_origin));
    }
    targets.retain(|target| real_place(path).is_none_or(|place| !target.starts_with(place)));
    targets.sort();
    targets
}

/// Where `link` led while it lay in `origin`, which is gone and so cannot be climbed out of by the system.
fn seen_from(origin: &Path, link: &Path) -> Option<PathBuf> {
    let (text, mut dir) = (link.read_link().ok()?, origin);
    let mut rest = text.as_path();
    while !dir.exists() {
        (dir, rest) = (dir.parent()?, rest.strip_prefix("..").ok()?);
    }
    real(dir.join(rest)).ok()
}

/// Where `path` itself is: only the links above it are resolved.
pub fn real_place(path: &Path) -> Option<PathBuf> {
    Some(real(path.parent()?).ok()?.join(path.file_name()?))
}
