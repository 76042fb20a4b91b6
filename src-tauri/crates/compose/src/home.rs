//! A whole home: logs, workspaces, marks and records.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use dsh::naming::uuid;
use dsh::{Encoding, Home};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::log::{put, without_nulls};
use super::records::session_table;
use super::{CacheForm, LogBuilder, START};

/// Puts a home in `<scratch>/home` and its project folders in `<scratch>/projects`.
#[derive(Debug, Clone)]
pub struct HomeBuilder {
    scratch: PathBuf,
    encoding: Encoding,
    cache: CacheForm,
    workspaces: Vec<NewWorkspace>,
    logs: Vec<LogBuilder>,
    archived: Vec<String>,
    pinned: Vec<String>,
    rated: Vec<String>,
}

#[derive(Debug, Clone)]
struct NewWorkspace {
    title: String,
    path: String,
    members: Vec<String>,
}

impl HomeBuilder {
    /// Starts with DSH's defaults: zstd logs, and a cache file for each session.
    pub fn new(scratch: &Path) -> Self {
        Self {
            scratch: scratch.to_owned(),
            encoding: Encoding::Zstd,
            cache: CacheForm::PerRecord,
            workspaces: Vec::new(),
            logs: Vec::new(),
            archived: Vec::new(),
            pinned: Vec::new(),
            rated: Vec::new(),
        }
    }

    /// The id of the workspace that [`Self::workspace`] makes for `title`.
    pub fn workspace_id(title: &str) -> String {
        uuid(&format!("workspace {title}"))
    }

    pub fn encoding(&mut self, encoding: Encoding) -> &mut Self {
        self.encoding = encoding;
        self
    }

    pub fn cache(&mut self, cache: CacheForm) -> &mut Self {
        self.cache = cache;
        self
    }

    /// Creates a project folder that is no workspace, and returns its real path.
    pub fn folder(&self, name: &str) -> io::Result<String> {
        let folder = self.scratch.join("projects").join(name);
        fs::create_dir_all(&folder)?;
        let real = dsh::paths::real(folder)?.into_os_string();
        real.into_string().map_err(|_| io::Error::new(io::ErrorKind::InvalidInput, "DSH needs a path in Unicode"))
    }

    /// Creates a folder, lists it below the earlier workspaces, and returns its real path.
    pub fn workspace(&mut self, title: &str) -> io::Result<String> {
        let path = self.folder(title)?;
        self.workspaces.push(NewWorkspace { title: title.to_owned(), path: path.clone(), members: Vec::new() });
        Ok(path)
    }

    /// Adds a session at the end of the workspace of its `cwd`, if there is one. A subagent joins none.
    ///
    /// Logs with one id and different formats become the generations of one session.
    pub fn add(&mut self, log: LogBuilder) -> &mut Self {
        if log.depth == 0
            && let Some(workspace) = self.workspaces.iter_mut().find(|it| Some(&it.path) == log.cwd.as_ref())
            && !workspace.members.contains(&log.id)
        {
            workspace.members.push(log.id.clone());
        }
        self.add_ungrouped(log)
    }

    /// Adds a session to no workspace, whatever its `cwd`.
    pub fn add_ungrouped(&mut self, log: LogBuilder) -> &mut Self {
        self.logs.push(log);
        self
    }

    pub fn archive(&mut self, id: &str) -> &mut Self {
        self.archived.push(id.to_owned());
        self
    }

    /// Pins below the earlier pins.
    pub fn pin(&mut self, id: &str) -> &mut Self {
        self.pinned.push(id.to_owned());
        self
    }

    /// Rates the session's last reply in the feedback file of DSH up to 0.1.2.
    pub fn rate(&mut self, id: &str) -> &mut Self {
        self.rated.push(id.to_owned());
        self
    }

    pub fn write(&self) -> io::Result<Home> {
        let home = Home::new(self.scratch.join("home"));
        fs::create_dir_all(home.sessions())?;
        let mut newest: BTreeMap<&String, &LogBuilder> = BTreeMap::new();
        for log in &self.logs {
            log.write(&home, self.encoding)?;
            if newest.get(&log.id).is_none_or(|other| other.format < log.format) {
                newest.insert(&log.id, log);
            }
        }
        put_json(&home.registry_file(), &self.registry()?)?;

        let storages = home.storages();
        match self.cache {
            CacheForm::Absent => {}
            CacheForm::SingleFile => {
                let entries = newest.values().map(|log| (log.id.clone(), log.cache_entry()));
                put_json(&storages.join("session_projcache.json"), &session_table("session_projcache", 3, entries))?;
            }
            CacheForm::PerRecord => {
                // The file is named by the bare id, so DSH caches only ids that are safe as names.
                let is_safe = |id: &str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
                let folder = storages.join("session_projcache").join("sessions");
                for log in newest.values().filter(|log| is_safe(&log.id)) {
                    put_json(&folder.join(format!("{}.json", log.id)), &log.cache_file())?;
                }
            }
        }
        if !self.rated.is_empty() {
            let entries = self.rated.iter().map(|id| (id.clone(), newest[id].feedback_entry()));
            put_json(&storages.join("message_feedback.json"), &session_table("message_feedback", 0, entries))?;
        }
        Ok(home)
    }

    fn registry(&self) -> io::Result<Value> {
        let oldest = self.logs.iter().map(|log| log.created_at).min().unwrap_or(START);
        let created = format!("{:.3}", Timestamp::from_millisecond(oldest).map_err(io::Error::other)?);
        let ids: Vec<_> = self.workspaces.iter().map(|workspace| Self::workspace_id(&workspace.title)).collect();
        let records = self.workspaces.iter().map(|NewWorkspace { title, path, members }| {
            json!({"path": path, "title": title, "sessionIds": members, "createdAt": created, "updatedAt": created})
        });
        // Pins came with the first DSH that writes v4.
        let has_pins = !self.pinned.is_empty() || self.logs.iter().any(|log| log.format >= 4);
        let global = without_nulls(json!({
            "initialized": true, "workspaceIds": ids, "archivedSessionIds": self.archived,
            "pinnedSessionIds": has_pins.then_some(&self.pinned),
        }));
        let workspaces = Value::from_iter(ids.into_iter().zip(records));
        Ok(json!({"unit": {"name": "workspace", "version": 2}, "global": global, "tables": {"workspaces": workspaces}}))
    }
}

fn put_json(path: &Path, value: &Value) -> io::Result<()> {
    put(path, format!("{value:#}\n").as_bytes())
}
