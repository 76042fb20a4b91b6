//! Deleted conversations: a folder for each, with its directories as they were and a manifest of its records.

use std::path::{Component, Path, PathBuf};

use api::{Code, Problem, SessionRef, TrashItem};
use dsh::store::SessionDir;
use rayon::prelude::*;
use serde_json::Value;

use super::{Vault, file};
use crate::catalog::Stored;
use crate::change::goal::Want;
use crate::disk::size_of;
use crate::problem::{Or, Result};

const MANIFEST: &str = "item.json";

#[derive(Debug, Clone, PartialEq)]
pub struct Manifest {
    pub session: SessionRef,
    pub title: Option<String>,
    pub deleted_at: i64,
    /// Rises from one delete to the next, whatever the clock does.
    pub serial: u64,
    /// When a subagent was deleted by itself, whose it is.
    pub subagent_of: Option<String>,
    /// That parent's folder at the time.
    pub parent_cwd: Option<String>,
    pub workspace_title: Option<String>,
    pub workspace_path: Option<String>,
    /// The conversation itself, then its subagents.
    pub members: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub session: SessionRef,
    /// None for records whose log was gone.
    pub origin: Option<Origin>,
    /// What puts it back into its workspace, the archive and the pins.
    pub standing: Vec<Want>,
    pub records: SessionRecords,
}

/// Where under `sessions/` a directory was.
#[derive(Debug, Clone, PartialEq)]
pub struct Origin {
    pub project: Name,
    pub dir: Name,
}

/// What DSH's record files hold of one conversation, apart from the registry.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SessionRecords {
    pub cache_file: Option<Value>,
    pub old_cache: Option<Value>,
    pub feedback: Option<Value>,
}

impl SessionRecords {
    pub fn title(&self) -> Option<String> {
        let cached = self.cache_file.as_ref().map(|file| &file["record"]).or(self.old_cache.as_ref())?;
        cached["rows"]["title"]["val"].as_str().map(dsh::json::readable)
    }
}

/// One component of a path, so that a name read from a file cannot lead anywhere else.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Name(String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> std::result::Result<Self, String> {
        match Path::new(&name).components().next() {
            Some(Component::Normal(first)) if first == name.as_str() => Ok(Self(name)),
            _ => Err(format!("{name:?} is not a plain name")),
        }
    }
}

impl Name {
    pub fn fresh() -> Self {
        Self(hex::encode(&uuid::Uuid::new_v4().as_bytes()[..6]))
    }

    pub fn of(path: &Path) -> Option<Self> {
        path.file_name()?.to_str()?.to_owned().try_into().ok()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl AsRef<Path> for Name {
    fn as_ref(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl Origin {
    pub fn of(dir: &Path) -> Option<Self> {
        Some(Self { project: Name::of(dir.parent()?)?, dir: Name::of(dir)? })
    }
}

#[derive(Debug, Clone)]
pub struct Trashed {
    pub id: Name,
    pub dir: PathBuf,
    /// None when the folder does not exist or holds no manifest.
    pub manifest: Result<Option<Manifest>>,
}

impl Trashed {
    /// The item with this id, or where a new one would go.
    pub fn at(vault: &Vault, id: &Name) -> Self {
        let dir = Self::folder(vault, id).unwrap_or_else(|| vault.area_for(&vault.sessions).join("trash").join(id));
        Self { id: id.clone(), manifest: file::read(&dir.join(MANIFEST)), dir }
    }

    /// None if there is no such item.
    pub fn folder(vault: &Vault, id: &Name) -> Option<PathBuf> {
        vault.areas().map(|area| area.join("trash").join(id)).find(|dir| dir.exists())
    }

    /// Newest first.
    pub fn all(vault: &Vault) -> Result<Vec<Self>> {
        let mut dirs = Vec::new();
        for area in vault.areas() {
            dirs.extend(dsh::store::subdirectories(&area.join("trash")).or_io()?);
        }
        let mut all: Vec<_> = dirs.par_iter().filter_map(|dir| Some(Self::at(vault, &Name::of(dir)?))).collect();
        all.retain(|item| item.dir.read_dir().is_ok_and(|mut entries| entries.next().is_some()));
        all.sort_by_key(|item| {
            std::cmp::Reverse(item.readable().map(|manifest| (manifest.serial, manifest.deleted_at)))
        });
        Ok(all)
    }

    pub fn manifest_path(&self) -> PathBuf {
        self.dir.join(MANIFEST)
    }

    /// A member's directory. None if it had none, or that has left the item.
    pub fn stored(&self, member: &Member) -> Result<Option<Stored>> {
        let Some(origin) = &member.origin else { return Ok(None) };
        Ok(SessionDir::read(&self.dir.join(&origin.dir)).or_io()?.map(|dir| Stored::read(dir, None)))
    }

    pub fn readable(&self) -> Option<&Manifest> {
        self.manifest.as_ref().ok()?.as_ref()
    }

    pub fn required(&self) -> Result<&Manifest> {
        let missing = || Problem::from(Code::OwnDataUnreadable).at(self.manifest_path()).because("it is missing");
        self.manifest.as_ref().map_err(Problem::clone)?.as_ref().ok_or_else(missing)
    }

    /// The conversation that it holds; without a manifest, the item's own id stands in.
    pub fn session(&self) -> SessionRef {
        self.readable().map_or_else(|| self.id.as_str().into(), |manifest| manifest.session.clone())
    }

    pub fn to_item(&self) -> TrashItem {
        let manifest = self.readable();
        let is_archive = |want: &Want| matches!(want, Want::Archived { .. });
        TrashItem {
            id: self.id.0.clone(),
            session_id: self.session().id,
            title: manifest.and_then(|it| it.title.clone()),
            workspace: manifest.and_then(|it| it.workspace_title.clone()),
            deleted_at: manifest.map_or_else(|| crate::modified_at(&self.dir), |it| it.deleted_at),
            size: size_of(&self.dir),
            subagents: manifest.map_or(0, |it| it.members.len().saturating_sub(1)),
            archived: manifest.and_then(|it| it.members.first()).is_some_and(|it| it.standing.iter().any(is_archive)),
            problem: self.required().err(),
        }
    }
}
