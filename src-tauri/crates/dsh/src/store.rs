//! The tree under `sessions/`, seen as DSH sees it: every directory is a project, every directory in that a session.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::log::Log;
use crate::naming::LOCK_FILE;
use crate::{At, Home, Result, list_dir};

/// What a directory listing says about a session, before any log is opened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionDir {
    pub path: PathBuf,
    /// Oldest first, and never empty. The last one is the session.
    pub logs: Vec<Log>,
    /// Of all its files.
    pub size: u64,
    /// Of the newest log.
    pub modified: SystemTime,
    pub has_lock_file: bool,
}

impl SessionDir {
    /// None when it is gone or holds no log, and so is no session.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let (mut logs, mut size, mut has_lock_file) = (Vec::new(), 0, false);
        for entry in list_dir(path)? {
            // On Windows an entry's own metadata can lag behind a file that is being written.
            let file = entry.path();
            let metadata = if cfg!(windows) { file.symlink_metadata() } else { entry.metadata() };
            let Some(metadata) = metadata.optional_at(&file)?.filter(|it| !it.is_dir()) else {
                continue;
            };
            size += metadata.len();
            has_lock_file |= entry.file_name() == LOCK_FILE;
            let modified = metadata.modified().at(&file)?;
            logs.extend(Log::at(file).map(|log| (log, modified)));
        }
        logs.sort_by_key(|(log, _)| (log.format, log.encoding));
        let Some(&(_, modified)) = logs.last() else { return Ok(None) };
        let logs = logs.into_iter().map(|(log, _)| log).collect();
        Ok(Some(Self { path: path.to_owned(), logs, size, modified, has_lock_file }))
    }

    pub fn newest(&self) -> &Log {
        self.logs.last().expect("a session has a log")
    }
}

/// The directories in `dir`. A link is none, as in DSH.
pub fn subdirectories(dir: &Path) -> Result<Vec<PathBuf>> {
    let is_dir = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
    Ok(list_dir(dir)?.into_iter().filter(is_dir).map(|entry| entry.path()).collect())
}

pub fn projects(home: &Home) -> Result<Vec<PathBuf>> {
    subdirectories(&home.sessions())
}

/// Whether `dir` is where a header with this `cwd` and id belongs. On most disks letter case makes no difference.
pub fn belongs(home: &Home, dir: &Path, cwd: Option<&str>, id: &str) -> bool {
    let expected = home.session_dir(cwd, id);
    expected == dir || same_file::is_same_file(expected, dir).unwrap_or(false)
}
