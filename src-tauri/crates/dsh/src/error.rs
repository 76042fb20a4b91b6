//! Errors that name their file.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    /// The bytes were read, and are not what DSH defines.
    #[error("{}: {cause}", path.display())]
    Malformed { path: PathBuf, cause: String },
}

impl Error {
    pub(crate) fn malformed(path: &Path, cause: impl ToString) -> Self {
        Self::Malformed { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Gives an I/O error its path.
pub trait At<T> {
    fn at(self, path: &Path) -> Result<T>;

    /// A file that does not exist is None.
    fn optional_at(self, path: &Path) -> Result<Option<T>>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { path: path.to_owned(), source })
    }

    fn optional_at(self, path: &Path) -> Result<Option<T>> {
        match self {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            other => other.map(Some).at(path),
        }
    }
}

/// The entries of a directory, by name; none if it does not exist.
pub fn list_dir(dir: &Path) -> Result<Vec<std::fs::DirEntry>> {
    let entries = std::fs::read_dir(dir).optional_at(dir)?.into_iter().flatten();
    let mut entries = entries.collect::<io::Result<Vec<_>>>().at(dir)?;
    entries.sort_by_cached_key(std::fs::DirEntry::file_name);
    Ok(entries)
}
