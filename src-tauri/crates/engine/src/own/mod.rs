//! What Moorage keeps in `<DSH home>/moorage/`.

pub mod file;
pub mod history;
pub mod marks;
pub mod originals;
pub mod prompts;
pub mod queue;
pub mod trash;
pub mod versions;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use api::Code;
use dsh::Home;

use crate::disk::{Disk, private_file};
use crate::problem::{IoAt, Result, require};

const LOCK_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone)]
pub struct Vault {
    root: PathBuf,
    /// `sessions/` and `storages/` where they are links, each with our folder beside its target.
    linked: Vec<(PathBuf, PathBuf)>,
    sessions: PathBuf,
}

/// Proof that no other Moorage is changing this home. The system releases it if we die.
pub struct WriteLock(File);

impl Drop for WriteLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being started shares the descriptor.
        _ = self.0.unlock();
    }
}

impl Vault {
    pub fn of(home: &Home) -> Self {
        let beside = |link: PathBuf| {
            let target = dsh::paths::real(&link).ok().filter(|_| link.is_symlink())?;
            let ours = target.with_file_name(format!(".moorage-{}", target.file_name()?.display()));
            Some((link, ours))
        };
        let linked = [home.sessions(), home.storages()].into_iter().filter_map(beside).collect();
        Self { root: home.root().join("moorage"), linked, sessions: home.sessions() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn journal(&self) -> PathBuf {
        self.root.join("journal.json")
    }

    /// Earlier states of `workspace.json`.
    pub fn backups(&self) -> PathBuf {
        self.root.join("backups")
    }

    /// Our folder on the same volume as `path`, so that a rename reaches it.
    fn area_for(&self, path: &Path) -> &Path {
        let linked = self.linked.iter().find(|(link, ours)| path.starts_with(link) || path.starts_with(ours));
        linked.map_or(&self.root, |(_, ours)| ours)
    }

    pub fn areas(&self) -> impl Iterator<Item = &Path> {
        self.linked.iter().map(|(_, ours)| ours.as_path()).chain([self.root.as_path()])
    }

    pub fn staging_for(&self, path: &Path) -> PathBuf {
        self.area_for(path).join("staging")
    }

    pub fn stagings(&self) -> impl Iterator<Item = PathBuf> {
        self.areas().map(|area| area.join("staging"))
    }

    /// Whether any Moorage has changed this home, so that taking the lock writes nothing.
    pub fn has_lock_file(&self) -> bool {
        self.root.join("lock").exists()
    }

    pub fn lock(&self, disk: &Disk) -> Result<WriteLock> {
        disk.create_dirs(&self.root)?;
        let path = self.root.join("lock");
        let file = private_file().create(true).open(&path).io_at(&path)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(WriteLock(file)),
                Err(TryLockError::WouldBlock) => require(started.elapsed() < LOCK_PATIENCE, Code::Busy)?,
                Err(TryLockError::Error(error)) => return Err(error).io_at(&path),
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Whether a change was left unfinished by a Moorage that is no longer at it.
    pub fn is_interrupted(&self) -> bool {
        let unfinished = || self.journal().exists() || self.stagings().any(|staging| staging.exists());
        let shared = || File::open(self.root.join("lock")).ok().filter(|file| file.try_lock_shared().is_ok());
        unfinished() && shared().map(WriteLock).is_some_and(|_lock| unfinished())
    }
}
