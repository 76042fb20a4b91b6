//! The bytes that repairs replaced or set aside, and the places that a repair can name.

use std::path::{Path, PathBuf};

use api::{Code, Problem, SessionId};
use dsh::Home;
use dsh::log::Log;
use dsh::sessions::{SessionDir, subdirectories};

use super::Store;
use crate::disk::{Disk, size_of};
use crate::goal::HomePath;
use crate::id_hash::IdHash;
use crate::plain_name::PlainName;
use crate::problem::{Or, Result};

/// Past this the oldest go, though never those of the last day.
const KEPT_BYTES: u64 = 2 << 30;
/// Stands in for a conversation, for what is of the whole home.
const HOME: &str = "home";

impl HomePath {
    pub fn of(home: &Home, path: &Path) -> Result<Self> {
        let names = path
            .strip_prefix(home.root())
            .ok()
            .and_then(|rest| rest.iter().map(|it| PlainName::of(it.as_ref())).collect());
        names.map(Self::Home).ok_or_else(|| Problem::from(Code::Io).at(path).because("its name is not valid text"))
    }

    /// A fresh place for what is here, filed under the conversation that it is of.
    pub fn kept(&self, owner: Option<&SessionId>) -> Self {
        let (Self::Home(names) | Self::Kept { path: names, .. }) = self;
        let name = |text: String| PlainName::try_from(text).expect("digits and letters are a plain name");
        let folders = [
            owner.map_or(HOME.to_owned(), |id| IdHash::of(id.as_str()).to_string()),
            format!("{}-{}", crate::clock::now(), PlainName::fresh().as_str()),
        ];
        let path = folders.into_iter().map(name).chain(names.last().cloned()).collect();
        Self::Kept { beside: names.first().cloned().unwrap_or_else(PlainName::fresh), path }
    }

    pub fn path(&self, home: &Home, store: &Store) -> PathBuf {
        let (root, names) = match self {
            Self::Home(names) => (home.root().to_owned(), names),
            Self::Kept { beside, path } => (store.area_for(&home.root().join(beside)).join("originals"), path),
        };
        names.iter().fold(root, |path, name| path.join(name))
    }
}

/// The folders that hold originals of a conversation, or with None of the home's record files.
pub fn folders_of(store: &Store, owner: Option<&SessionId>) -> impl Iterator<Item = PathBuf> {
    let name = owner.map_or(HOME.to_owned(), |id| IdHash::of(id.as_str()).to_string());
    store.areas().map(move |area| area.join("originals").join(&name)).filter(|dir| dir.exists())
}

/// The folder of each original.
pub fn all(store: &Store) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for area in store.areas() {
        for owner in subdirectories(&area.join("originals")).or_io()? {
            all.extend(subdirectories(&owner).or_io()?);
        }
    }
    Ok(all)
}

/// The logs of a conversation that were replaced or set aside at `since` or later, the oldest first.
pub fn logs_of(store: &Store, id: &SessionId, since: i64) -> Vec<Log> {
    let mut dirs: Vec<_> = folders_of(store, Some(id)).flat_map(|it| subdirectories(&it).unwrap_or_default()).collect();
    dirs.retain(|dir| kept_at(dir) >= Some(since));
    dirs.sort_by_key(|dir| kept_at(dir));
    dirs.iter().filter_map(|dir| SessionDir::read(dir).ok()?).flat_map(|dir| dir.logs).collect()
}

fn kept_at(dir: &Path) -> Option<i64> {
    dir.file_name()?.to_str()?.split('-').next()?.parse().ok()
}

pub fn keep_to_bound(disk: &Disk, store: &Store) -> Result<()> {
    let mut all = all(store)?;
    all.sort_by_key(|dir| std::cmp::Reverse(kept_at(dir)));
    let mut bytes = 0;
    for dir in all {
        bytes += size_of(&dir);
        if bytes > KEPT_BYTES && kept_at(&dir).is_some_and(|at| crate::clock::now() - at > api::DAY) {
            disk.remove(&dir)?;
        }
    }
    Ok(())
}
