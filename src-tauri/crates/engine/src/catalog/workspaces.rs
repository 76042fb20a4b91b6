//! The workspaces as DSH shows them, and whether a conversation can be in one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use api::{Code, Problem, Workspace};

use super::{Conversation, Snapshot};
use crate::problem::Result;

impl Snapshot {
    /// As DSH shows them: a listed conversation is a member only if its header names the workspace's folder.
    pub fn workspaces(&self) -> Vec<Workspace> {
        let Some(registry) = self.readable_registry().filter(|it| it.is_settled() || !it.workspaces.is_empty()) else {
            return self.workspaces_from_headers();
        };
        let mut placed = HashSet::new();
        let shown = registry.workspaces.iter().map(|workspace| {
            let belongs = |id: &&String| self.sessions.get(id.as_str()).is_some_and(|it| works_in(it, &workspace.path));
            Workspace {
                id: workspace.id.clone().into(),
                title: workspace.title.clone(),
                path: workspace.path.clone(),
                session_ids: workspace
                    .session_ids
                    .iter()
                    .filter(belongs)
                    .filter(|id| placed.insert(*id))
                    .map(|id| id.as_str().into())
                    .collect(),
                folder_missing: dsh::folders::is_missing(&workspace.path),
                manual_order: self.marks.iter().any(|marks| marks.manual_order.contains(workspace.id.as_str())),
            }
        });
        shown.collect()
    }

    /// What DSH would build if it had no registry: a workspace for each folder, newest first.
    fn workspaces_from_headers(&self) -> Vec<Workspace> {
        let top_level = self.sessions.iter().filter(|(_, conversation)| conversation.subagent_of().is_none());
        let mut sessions: Vec<_> =
            top_level.filter_map(|(id, it)| Some((it.header()?.created_at, it.cwd()?, id))).collect();
        sessions.sort_by(|a, b| b.cmp(a));
        let (mut workspaces, mut index_of) = (Vec::new(), HashMap::new());
        for (_, cwd, id) in sessions {
            let index = *index_of.entry(cwd).or_insert_with(|| {
                workspaces.push(Workspace {
                    id: cwd.into(),
                    title: dsh::records::folder_name(cwd).to_owned(),
                    path: cwd.to_owned(),
                    session_ids: Vec::new(),
                    folder_missing: dsh::folders::is_missing(cwd),
                    manual_order: false,
                });
                workspaces.len() - 1
            });
            workspaces[index].session_ids.push(id.clone());
        }
        workspaces
    }
}

/// A conversation whose header cannot be read stays where the registry has it.
pub fn works_in(conversation: &Conversation, folder: &str) -> bool {
    let resolves =
        |cwd: &str| cwd == folder || dsh::folders::real_at_a_glance(cwd).is_some_and(|real| real == Path::new(folder));
    conversation.header().is_none_or(|header| header.cwd.as_deref().is_some_and(resolves))
}

/// The real name of a workspace's folder, if that is not the name that it has. DSH then shows it with no member.
pub fn other_real_name(folder: &str) -> Option<String> {
    if !Path::new(folder).is_absolute() {
        return None;
    }
    dsh::folders::real(folder)?.into_os_string().into_string().ok().filter(|real| real != folder)
}

/// Refuses a workspace's folder that DSH would not show a newcomer in.
pub fn require_joinable(folder: &str) -> Result<()> {
    match dsh::folders::look_for(folder) {
        Some(true) => {}
        Some(false) => return Err(Problem::from(Code::FolderMissing).at(folder)),
        None => return Err(Problem::from(Code::Io).at(folder).because("its server does not answer")),
    }
    match other_real_name(folder) {
        Some(real) => Err(Problem::from(Code::FolderHasOtherName).at(folder).because(format!("it is {real}"))),
        None => Ok(()),
    }
}
