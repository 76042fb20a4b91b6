//! The goals that add, change, place, order and remove a workspace.

use api::{Code, WorkspaceId};
use dsh::records::Workspace;

use super::lists::Lists;
use crate::goal::{Goal, Slot};
use crate::hash::HashMap;
use crate::host::companion::Edit;
use crate::id_hash::IdHash;
use crate::problem::{Result, require};

impl Lists<'_> {
    /// Returns the kinds of edit that a running DSH would be asked for.
    pub fn shape(&mut self, goal: &Goal) -> Result<Vec<Edit>> {
        let Some(id) = goal.workspace() else { return Ok(Vec::new()) };
        self.shaped.insert(id.clone());
        let at = self.registry.workspaces.iter().position(|it| it.id == *id);
        match (goal, at) {
            (Goal::Workspace { path, title, slot, record, .. }, _) => {
                let workspaces = &mut self.registry.workspaces;
                require(workspaces.iter().all(|it| it.id == *id || it.path != *path), Code::WouldStopDsh)?;
                if let Some(at) = at {
                    workspaces[at].path.clone_from(path);
                } else {
                    let mut workspace = Workspace::new(id.as_str(), path, title, jiff::Timestamp::now());
                    workspace.earlier_record.clone_from(record);
                    workspaces.push(workspace);
                    self.list_ranks.add_workspace(id);
                    self.sizes.insert(id.clone(), 0);
                }
                // One that is there already may have been made by this very change, before a crash.
                if at.is_none() || slot.is_some() && self.before.workspaces.first().is_some_and(|it| it.id == *id) {
                    self.arrange(id, slot.as_ref().unwrap_or(&Slot::First));
                }
            }
            (Goal::WorkspaceTitled { title, .. }, Some(at)) => self.registry.workspaces[at].title.clone_from(title),
            (Goal::WorkspaceAt { slot, .. }, Some(_)) => self.arrange(id, slot),
            (Goal::WorkspaceTitled { .. } | Goal::WorkspaceAt { .. }, None) => return Err(Code::NoSuchWorkspace.into()),
            (Goal::NoWorkspaceIfEmpty(_), _) if self.sizes.get(id) != Some(&0) => {}
            (_, Some(at)) => {
                self.sizes.remove(id);
                self.registry.workspaces.remove(at);
                self.list_ranks.workspaces.rearrange(|it| it == id.as_str(), Vec::new());
            }
            (_, None) => {}
        }
        let facts = |it: &Workspace| (it.path.clone(), it.title.clone());
        let is_changed =
            self.before.workspace(id.as_str()).map(facts) != self.registry.workspace(id.as_str()).map(facts);
        let record = is_changed.then(|| Edit::Workspace { id: id.clone(), record: None });
        let place = self.arranged.contains(id).then(|| Edit::Arrange { id: id.clone(), before: None });
        Ok(record.into_iter().chain(place).collect())
    }

    /// Returns what a running DSH would be asked for.
    pub fn order(&mut self, id: &WorkspaceId, is_manual: bool, members: &[(IdHash, Slot)]) -> Result<Vec<Edit>> {
        let listed = &self.before.workspace(id.as_str()).ok_or(Code::NoSuchWorkspace)?.session_ids;
        let by_hash: HashMap<_, _> = listed.iter().map(|member| (IdHash::of(member), member)).collect();
        self.marks.manual_order.remove(id);
        self.marks.manual_order.extend(is_manual.then(|| id.clone()));
        let mut asks = Vec::new();
        for (member, slot) in members.iter().filter_map(|(hash, slot)| Some((by_hash.get(hash)?, slot))) {
            let goal = Goal::Member { workspace: id.clone(), slot: slot.clone() };
            asks.extend(self.stand(&member.as_str().into(), &goal)?);
        }
        Ok(asks)
    }

    fn arrange(&mut self, id: &WorkspaceId, slot: &Slot) {
        self.arranged.insert(id.clone());
        self.list_ranks.workspaces.rearrange(|it| it == id.as_str(), vec![(id.as_str(), slot)]);
        let order = self.list_ranks.workspaces.ids();
        self.registry.workspaces.sort_by_cached_key(|it| order.iter().position(|id| *id == it.id));
    }

    /// Also what the file says already, since a DSH that started in mid-change may remember otherwise.
    pub fn workspace_edits(&self) -> Vec<Edit> {
        let record = |id: &WorkspaceId| self.registry.workspace(id.as_str()).map(Workspace::new_record);
        let mut edits: Vec<_> =
            self.shaped.iter().map(|id| Edit::Workspace { id: id.clone(), record: record(id) }).collect();
        let mut next = None;
        for workspace in self.registry.workspaces.iter().rev() {
            let id = WorkspaceId::from(workspace.id.as_str());
            if self.arranged.contains(&id) {
                edits.push(Edit::Arrange { id: id.clone(), before: next });
            }
            next = Some(id);
        }
        edits
    }
}
