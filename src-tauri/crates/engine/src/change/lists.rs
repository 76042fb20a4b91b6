//! Where each conversation stands in the registry's lists, as the goals that would put it back there.

use api::SessionId;
use dsh::records::Workspace;

use crate::catalog::Snapshot;
use crate::goal::Goal;

pub fn membership(snapshot: &Snapshot, id: &SessionId) -> Goal {
    let list_ranks = snapshot.list_ranks();
    if let Some(workspace) = list_ranks.workspace_of.get(id)
        && let Some(slot) = list_ranks.members[workspace].slot_of(id.as_str())
    {
        return Goal::Member { workspace: workspace.clone(), slot };
    }
    Goal::Ungrouped { on_purpose: snapshot.marks.iter().any(|marks| marks.ungrouped.contains(id)) }
}

/// With `may_go` it is made again, in its place, if it is gone by then.
pub fn workspace(snapshot: &Snapshot, it: &Workspace, may_go: bool) -> Goal {
    Goal::Workspace {
        id: it.id.clone().into(),
        path: it.path.clone(),
        title: it.title.clone(),
        slot: snapshot.list_ranks().workspaces.slot_of(&it.id).filter(|_| may_go),
        record: snapshot.readable_registry().filter(|_| may_go).and_then(|registry| registry.record_of(&it.id)),
    }
}

pub fn archive_mark(snapshot: &Snapshot, id: &SessionId) -> Option<Goal> {
    let since = snapshot.marks.iter().find_map(|marks| marks.archived_at.get(id).copied());
    snapshot.list_ranks().archive.slot_of(id.as_str()).map(|slot| Goal::Archived { since, slot })
}

pub fn pin(snapshot: &Snapshot, id: &SessionId) -> Option<Goal> {
    snapshot.list_ranks().pins.slot_of(id.as_str()).map(Goal::Pinned)
}

pub fn all(snapshot: &Snapshot, id: &SessionId) -> Vec<Goal> {
    if snapshot.readable_registry().is_none() {
        return Vec::new();
    }
    [Some(membership(snapshot, id)), archive_mark(snapshot, id), pin(snapshot, id)].into_iter().flatten().collect()
}

/// Whether the registry names it at all.
pub fn is_recorded(snapshot: &Snapshot, id: &SessionId) -> bool {
    all(snapshot, id).iter().any(|goal| !matches!(goal, Goal::Ungrouped { .. }))
}
