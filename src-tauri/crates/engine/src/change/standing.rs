//! Where each conversation stands in the registry, as the goals that would put it back there.

use std::collections::BTreeMap;

use dsh::records::{Registry, Workspace};

use super::goal::Want;
use crate::catalog::Snapshot;
use crate::hash::{HashMap, HashSet};
use crate::own::order::{Grows, Order, Ranked};

const ARCHIVE: &str = "archive";
const PINS: &str = "pins";
const WORKSPACES: &str = "workspaces";

/// The registry's lists with their ranks.
#[derive(Debug, Clone, Default)]
pub struct Standings {
    /// The members of each workspace, by its id.
    pub members: BTreeMap<String, Ranked>,
    pub archive: Ranked,
    pub pins: Ranked,
    pub workspaces: Ranked,
    /// By conversation.
    pub workspace_of: HashMap<String, String>,
    pub remembered: Order,
}

impl Standings {
    pub fn of(registry: &Registry, remembered: Order) -> Self {
        let ranked = |ids: &[String], name: &str, grows| Ranked::of(ids, remembered.lists.get(name), grows);
        let (mut members, mut workspace_of) = (BTreeMap::new(), HashMap::default());
        for workspace in registry.workspaces.iter().rev() {
            let list = ranked(&workspace.session_ids, &members_of(&workspace.id), Grows::AtFront);
            members.insert(workspace.id.clone(), list);
            workspace_of.extend(workspace.session_ids.iter().map(|id| (id.clone(), workspace.id.clone())));
        }
        let workspaces: Vec<_> = registry.workspaces.iter().map(|workspace| workspace.id.clone()).collect();
        Self {
            members,
            archive: ranked(&registry.archived, ARCHIVE, Grows::AtBack),
            pins: ranked(&registry.pinned, PINS, Grows::AtFront),
            workspaces: ranked(&workspaces, WORKSPACES, Grows::AtFront),
            workspace_of,
            remembered,
        }
    }

    /// An empty list for a workspace that is added. If it was there before, no rank of that time is given again.
    pub fn add_workspace(&mut self, id: &str) {
        let list = Ranked::of(&[], self.remembered.lists.get(&members_of(id)), Grows::AtFront);
        self.members.entry(id.to_owned()).or_insert(list);
    }

    /// What to remember. The three sets are left out of the workspaces, the archive and the pins.
    pub fn to_order(&self, [members, archive, pins]: &[HashSet<&str>; 3]) -> Order {
        let mut order = self.remembered.clone();
        // Of a workspace that is gone only the count of its ranks matters.
        order.lists.values_mut().for_each(|list| list.ranks.clear());
        order.lists.extend(self.members.iter().map(|(id, list)| (members_of(id), list.remembered(members))));
        order.lists.insert(ARCHIVE.to_owned(), self.archive.remembered(archive));
        order.lists.insert(PINS.to_owned(), self.pins.remembered(pins));
        order.lists.insert(WORKSPACES.to_owned(), self.workspaces.remembered(&HashSet::default()));
        order
    }
}

fn members_of(workspace: &str) -> String {
    format!("workspace {workspace}")
}

pub fn membership(snapshot: &Snapshot, id: &str) -> Want {
    let standings = snapshot.standings();
    if let Some(workspace) = standings.workspace_of.get(id)
        && let Some(slot) = standings.members[workspace].slot_of(id)
    {
        return Want::Member { workspace: workspace.clone(), slot };
    }
    Want::Ungrouped { on_purpose: snapshot.marks.iter().any(|marks| marks.ungrouped.contains(id)) }
}

/// With `may_go` it is made again, in its place, if it is gone by then.
pub fn workspace(snapshot: &Snapshot, it: &Workspace, may_go: bool) -> Want {
    Want::Workspace {
        id: it.id.clone(),
        path: it.path.clone(),
        title: it.title.clone(),
        slot: snapshot.standings().workspaces.slot_of(&it.id).filter(|_| may_go),
        record: snapshot.readable_registry().filter(|_| may_go).and_then(|registry| registry.record_of(&it.id)),
    }
}

pub fn archive_mark(snapshot: &Snapshot, id: &str) -> Option<Want> {
    let since = snapshot.marks.iter().find_map(|marks| marks.archived_at.get(id).copied());
    snapshot.standings().archive.slot_of(id).map(|slot| Want::Archived { since, slot })
}

pub fn pin(snapshot: &Snapshot, id: &str) -> Option<Want> {
    snapshot.standings().pins.slot_of(id).map(Want::Pinned)
}

pub fn all(snapshot: &Snapshot, id: &str) -> Vec<Want> {
    if snapshot.readable_registry().is_none() {
        return Vec::new();
    }
    [Some(membership(snapshot, id)), archive_mark(snapshot, id), pin(snapshot, id)].into_iter().flatten().collect()
}

/// Whether the registry names it at all.
pub fn is_recorded(snapshot: &Snapshot, id: &str) -> bool {
    all(snapshot, id).iter().any(|want| !matches!(want, Want::Ungrouped { .. }))
}
