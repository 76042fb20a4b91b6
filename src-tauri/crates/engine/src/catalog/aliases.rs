//! The other names that logs have for a workspace's folder. A log keeps the name that it was started with, which may
//! since have become a link.

use std::collections::BTreeSet;
use std::path::Path;

use dsh::paths::comparable;
use dsh::records::Workspace;

use super::Snapshot;

impl Snapshot {
    /// Those that lead to its path, and those of its members that lead nowhere. None is a workspace's own path.
    pub(crate) fn aliases_of(&self, workspace: &Workspace) -> BTreeSet<&str> {
        let mut cwds: BTreeSet<_> = self.sessions.values().filter_map(|it| it.cwd()).collect();
        self.registered_workspaces().iter().for_each(|it| _ = cwds.remove(it.path.as_str()));
        let of_members: BTreeSet<_> =
            workspace.session_ids.iter().filter_map(|id| self.sessions.get(id.as_str())?.cwd()).collect();
        let leads_there = |cwd: &str| {
            let destination = Path::new(cwd).is_absolute().then(|| dsh::folders::destination(cwd)).flatten();
            destination.is_some_and(|it| comparable(&it.to_string_lossy()) == comparable(&workspace.path))
        };
        cwds.retain(|cwd| leads_there(cwd) || of_members.contains(cwd) && dsh::folders::is_missing(cwd));
        cwds
    }
}
