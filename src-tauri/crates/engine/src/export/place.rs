//! Keeps an export out of the home, however its path is spelled.

use std::path::{Component, Path, PathBuf};

use api::{Code, Problem};
use dsh::Home;
use dsh::paths::real;

use crate::problem::Result;
use crate::store::Store;

/// The folders that are DSH's or Moorage's also behind a link, each with how deep links in it lead to more folders.
/// Any other link in the home may lead to the user's own documents.
const FOLDERS: [(&str, usize); 6] =
    [("sessions", 2), ("storages", 2), ("attachments", 3), ("llm-deepseek", 0), ("profiles", 1), ("moorage", 1)];
/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// The places that hold the home's files and Moorage's.
pub struct Taken(Vec<PathBuf>);

impl Taken {
    /// `also` are Moorage's folders outside the home. Links to single files take long to find, and matter only
    /// `if_replacing` a file.
    pub fn of(home: &Home, also: impl IntoIterator<Item = PathBuf>, if_replacing: bool) -> Self {
        let mut places: Vec<_> = Store::of(home).areas().chain([home.root()]).map(Path::to_owned).chain(also).collect();
        for (name, depth) in FOLDERS {
            let entries = walkdir::WalkDir::new(home.root().join(name)).max_depth(depth + usize::from(if_replacing));
            let links = entries.into_iter().flatten().filter(walkdir::DirEntry::path_is_symlink);
            places.extend(links.map(walkdir::DirEntry::into_path));
        }
        let at_the_top = dsh::list_dir(home.root()).unwrap_or_default().into_iter().map(|entry| entry.path());
        places.extend(at_the_top.filter(|path| path.is_symlink() && !path.is_dir()));
        Self(places.iter().map(|place| resolve(place)).collect())
    }

    pub fn check(&self, file: &Path) -> Result<()> {
        // A link in the file's place is replaced, not followed. Neither of its ends may be the home's.
        let ends = [resolve(file), resolve(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default())];
        if self.0.iter().any(|taken| ends.iter().any(|end| is_within(end, taken))) {
            return Err(Problem::from(Code::ExportIntoHome).at(file));
        }
        Ok(())
    }
}

/// The same place with no `..` in its path, since the folder before one would be made on the way there.
pub fn direct(path: &Path) -> PathBuf {
    if path.components().any(|part| part == Component::ParentDir) { resolve(path) } else { path.to_owned() }
}

/// The real path of something that need not exist. A link that leads nowhere yet is followed too.
fn resolve(path: &Path) -> PathBuf {
    let mut links_left = MAX_LINKS;
    follow(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), &mut links_left)
}

fn follow(path: &Path, links_left: &mut usize) -> PathBuf {
    if let Ok(found) = real(path) {
        return found;
    }
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else { return path.to_owned() };
    let mut dir = follow(parent, links_left);
    if last == Component::ParentDir {
        dir.pop();
        return dir;
    }
    let joined = dir.join(last);
    match (real(&joined), joined.read_link()) {
        (Ok(found), _) => found,
        (_, Ok(target)) if *links_left > 0 => {
            *links_left -= 1;
            follow(&dir.join(target), links_left)
        }
        _ => joined,
    }
}

fn is_within(path: &Path, place: &Path) -> bool {
    if place.exists() {
        return path.ancestors().any(|ancestor| is_same(ancestor, place));
    }
    // No disk can say whether case counts in a name that is not there yet.
    let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    folded(path).starts_with(folded(place))
}

/// A real path here keeps the letter case that it was given, and a folder can be mounted twice.
#[cfg(unix)]
fn is_same(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
    identity(one).is_some_and(|it| Some(it) == identity(other))
}

/// A real path here has the disk's own letter case, and no short names.
#[cfg(windows)]
fn is_same(one: &Path, other: &Path) -> bool {
    dsh::paths::comparable(&one.to_string_lossy()) == dsh::paths::comparable(&other.to_string_lossy())
}
