//! Where a conversation stands in the registry, as the goals that would put it back there.

use dsh::records::Registry;

use super::goal::Want;
use super::slot::Slot;
use crate::catalog::Snapshot;

pub fn membership(snapshot: &Snapshot, registry: &Registry, id: &str) -> Want {
    let member = registry.workspaces.iter().find_map(|workspace| {
        Some(Want::Member { slot: Slot::of(&workspace.session_ids, id)?, workspace: workspace.id.clone() })
    });
    member.unwrap_or_else(|| Want::Ungrouped { on_purpose: snapshot.marks.iter().any(|it| it.ungrouped.contains(id)) })
}

pub fn archive_mark(snapshot: &Snapshot, registry: &Registry, id: &str) -> Option<Want> {
    let since = snapshot.marks.iter().find_map(|marks| marks.archived_at.get(id).copied());
    Slot::of(&registry.archived, id).map(|slot| Want::Archived { since, slot })
}

pub fn pin(registry: &Registry, id: &str) -> Option<Want> {
    Slot::of(&registry.pinned, id).map(Want::Pinned)
}

pub fn all(snapshot: &Snapshot, id: &str) -> Vec<Want> {
    let wants = snapshot.readable_registry().map(|registry| {
        [Some(membership(snapshot, registry, id)), archive_mark(snapshot, registry, id), pin(registry, id)]
    });
    wants.into_iter().flatten().flatten().collect()
}

/// Whether the registry names it at all.
pub fn is_recorded(snapshot: &Snapshot, id: &str) -> bool {
    all(snapshot, id).iter().any(|want| !matches!(want, Want::Ungrouped { .. }))
}
