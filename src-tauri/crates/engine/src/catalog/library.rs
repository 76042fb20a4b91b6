//! The list that the window and the command line show, and what changed in it since a revision.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use api::{Code, Library, Operation, Pending, Problem, QueueItem, Session, Tokens, Workspace};

use super::{Snapshot, Stored};
use crate::live::Presence;
use crate::patience::is_folder_missing;
use crate::problem::Result;

/// The watcher, the window and the tray all ask after one change, and share the rows that the first of them made.
const FRESH_FOR: Duration = Duration::from_millis(250);

impl Snapshot {
    /// As DSH shows them: a listed conversation is a member only if its header names the workspace's folder.
    pub fn workspaces(&self) -> Vec<Workspace> {
        let Some(registry) = self.readable_registry().filter(|it| it.is_settled() || !it.workspaces.is_empty()) else {
            return self.workspaces_from_headers();
        };
        let mut placed = HashSet::new();
        let shown = registry.workspaces.iter().map(|workspace| {
            let belongs = |id: &&String| self.sessions.get(*id).is_some_and(|it| works_in(it, &workspace.path));
            Workspace {
                id: workspace.id.clone(),
                title: workspace.title.clone(),
                path: workspace.path.clone(),
                session_ids: workspace
                    .session_ids
                    .iter()
                    .filter(belongs)
                    .filter(|id| placed.insert(*id))
                    .cloned()
                    .collect(),
                folder_missing: is_folder_missing(&workspace.path),
            }
        });
        shown.collect()
    }

    /// What DSH would build if it had no registry: a workspace for each folder, newest first.
    fn workspaces_from_headers(&self) -> Vec<Workspace> {
        let top_level = self.sessions.iter().filter(|(_, stored)| stored.subagent_of().is_none());
        let mut sessions: Vec<_> =
            top_level.filter_map(|(id, it)| Some((it.header()?.created_at, it.cwd()?, id))).collect();
        sessions.sort_by(|a, b| b.cmp(a));
        let (mut workspaces, mut index_of) = (Vec::new(), HashMap::new());
        for (_, cwd, id) in sessions {
            let index = *index_of.entry(cwd).or_insert_with(|| {
                workspaces.push(Workspace {
                    id: cwd.to_owned(),
                    title: dsh::records::folder_name(cwd).to_owned(),
                    path: cwd.to_owned(),
                    session_ids: Vec::new(),
                    folder_missing: is_folder_missing(cwd),
                });
                workspaces.len() - 1
            });
            workspaces[index].session_ids.push(id.clone());
        }
        workspaces
    }

    pub fn library(&self, presence: &Presence, queue: &Result<Vec<QueueItem>>) -> Library {
        let mut queued = HashMap::<_, Vec<_>>::new();
        for item in queue.iter().flatten() {
            item.subjects.iter().for_each(|it| queued.entry(&it.session_id).or_default().push(Pending::of(item)));
        }
        let workspaces = self.workspaces();
        let registry = self.readable_registry();
        let archived: HashSet<_> = registry.iter().flat_map(|it| &it.archived).collect();
        let pinned_ids = registry.map(|it| it.pinned.clone()).unwrap_or_default();
        let pinned: HashSet<_> = pinned_ids.iter().collect();
        let workspace_of: HashMap<_, _> =
            workspaces.iter().flat_map(|it| it.session_ids.iter().map(move |id| (id, &it.id))).collect();

        let kinships = self.kinships();
        let with_logs = self.sessions.iter().map(|(id, stored)| {
            let problem = self.duplicate_of(id).cloned().or_else(|| stored.problem());
            Session {
                workspace_id: workspace_of.get(id).map(|id| (*id).clone()),
                problem,
                activity: presence.activity(id, stored),
                kinship: kinships.get(id.as_str()).cloned(),
                ..row(id, stored)
            }
        });
        let without_logs = archived.iter().filter(|id| !self.sessions.contains_key(**id) && !self.has_other_backend);
        let without_logs = without_logs.map(|&id| Session {
            id: id.clone(),
            workspace_id: registry
                .and_then(|it| it.workspaces.iter().find(|it| it.session_ids.contains(id)))
                .map(|it| it.id.clone()),
            problem: Some(Code::LogMissing.into()),
            ..Session::default()
        });
        let marked = |row: Session| {
            let archived = archived.contains(&row.id);
            let archived_at = self.marks.iter().find_map(|marks| marks.archived_at.get(&row.id).copied());
            Session {
                archived,
                archived_at: archived_at.filter(|_| archived),
                pinned: pinned.contains(&row.id),
                queued: queued.get(&row.id).cloned().unwrap_or_default(),
                // A version that redoes the first turn has none yet, and must not be hidden for that.
                blank: row.blank && row.kinship.as_ref().is_none_or(|it| it.making.operation == Operation::Original),
                ..row
            }
        };
        let sessions = with_logs.chain(without_logs).map(marked).collect();

        let other_backend = self.has_other_backend.then(|| Problem::from(Code::OtherBackend).at(self.home.sessions()));
        let unreadable =
            [self.registry.as_ref().err(), self.marks.as_ref().err(), self.links.as_ref().err(), queue.as_ref().err()]
                .into_iter()
                .flatten();
        Library {
            sessions,
            workspaces,
            pinned_ids,
            has_pins: self.has_pins(),
            unread: self.sessions.values().filter(|stored| !stored.is_read()).count(),
            problems: unreadable.chain(&self.unlisted).cloned().chain(other_backend).collect(),
            ..Library::default()
        }
    }
}

/// A conversation whose header cannot be read stays where the registry has it.
pub(crate) fn works_in(stored: &Stored, folder: &str) -> bool {
    let resolves = |cwd: &str| cwd == folder || dsh::paths::real(cwd).is_ok_and(|real| real == Path::new(folder));
    stored.header().is_none_or(|header| header.cwd.as_deref().is_some_and(resolves))
}

/// The real name of a workspace's folder, if that is not the name that it has. DSH then shows it with no member.
pub(crate) fn other_real_name(folder: &str) -> Option<String> {
    if !Path::new(folder).is_absolute() {
        return None;
    }
    dsh::paths::real(folder).ok()?.into_os_string().into_string().ok().filter(|real| real != folder)
}

/// Refuses a workspace's folder that DSH would not show a newcomer in.
pub(crate) fn require_joinable(folder: &str) -> Result<()> {
    if !Path::new(folder).is_dir() {
        return Err(Problem::from(Code::FolderMissing).at(folder));
    }
    match other_real_name(folder) {
        Some(real) => Err(Problem::from(Code::FolderHasOtherName).at(folder).because(format!("it is {real}"))),
        None => Ok(()),
    }
}

pub(crate) fn row(id: &str, stored: &Stored) -> Session {
    let (header, summary) = (stored.header(), stored.latest_summary());
    let glance = stored.glance.as_ref().filter(|_| summary.is_none());
    let created_at = header.map(|header| header.created_at);
    let is_sound = stored.problem().is_none();
    Session {
        id: id.to_owned(),
        title: stored.title(),
        cwd: stored.cwd().map(str::to_owned),
        parent: header.and_then(|header| header.parent_session.clone()),
        subagent: stored.subagent_of().is_some(),
        path: Some(stored.dir.path.display().to_string()),
        created_at,
        updated_at: Some(stored.updated_at()),
        size: stored.dir.size,
        format: Some(stored.dir.newest().format),
        unread: summary.is_none() && !stored.is_read(),
        preset: summary.map_or_else(|| header?.agent_preset.clone(), |it| it.preset.clone()),
        model: summary.and_then(|it| it.model.clone()),
        turns: summary.map_or(0, |it| it.turns),
        blank: is_sound && summary.map_or(glance.is_some_and(|it| it.blank), |it| it.turns == 0),
        tokens: summary.map(|it| Tokens { input: it.tokens.input, output: it.tokens.output }).unwrap_or_default(),
        ..Session::default()
    }
}

/// Remembers when each row last changed, so that only those cross to the window.
#[derive(Default)]
pub struct Revisions {
    /// Without its sessions.
    library: Library,
    /// None is a row that has gone.
    rows: BTreeMap<String, (u64, Option<Session>)>,
    made: Option<(Weak<Snapshot>, Inputs, Instant)>,
}

/// Beside the snapshot: how many of its logs are read, which DSH is at work, and the queue.
type Inputs = (usize, Presence, Result<Vec<QueueItem>>);

impl Revisions {
    pub fn follow(&mut self, snapshot: &Arc<Snapshot>, presence: Presence, queue: Result<Vec<QueueItem>>) {
        let inputs = (snapshot.sessions.values().filter(|stored| stored.is_read()).count(), presence, queue);
        let source = Arc::downgrade(snapshot);
        if !self
            .made
            .as_ref()
            .is_some_and(|(from, with, at)| from.ptr_eq(&source) && *with == inputs && at.elapsed() < FRESH_FOR)
        {
            self.update(snapshot.library(&inputs.1, &inputs.2));
            self.made = Some((source, inputs, Instant::now()));
        }
    }

    fn update(&mut self, library: Library) {
        let mut library = Library { revision: self.library.revision, ..library };
        let next = library.revision + 1;
        let mut rows: HashMap<_, _> = library.sessions.drain(..).map(|row| (row.id.clone(), row)).collect();
        let mut changed = library != self.library || next == 1;
        for (id, known) in &mut self.rows {
            let row = rows.remove(id);
            if known.1 != row {
                (*known, changed) = ((next, row), true);
            }
        }
        changed |= !rows.is_empty();
        self.rows.extend(rows.into_iter().map(|(id, row)| (id, (next, Some(row)))));
        self.library = Library { revision: library.revision + u64::from(changed), ..library };
    }

    pub fn since(&self, revision: u64) -> Library {
        let newer = || self.rows.iter().filter(|(_, (changed, _))| *changed > revision);
        Library {
            sessions: newer().filter_map(|(_, (_, row))| row.clone()).collect(),
            removed: newer().filter(|(_, (_, row))| row.is_none() && revision > 0).map(|(id, _)| id.clone()).collect(),
            ..self.library.clone()
        }
    }
}
