//! Which later changes stand in the way of an undo.
//!
//! A change has altered just what its undo would set, so the goals in the history are all that this needs.

use std::collections::BTreeSet;

use super::Record;
use crate::catalog::Snapshot;
use crate::change::goal::{Item, Want};
use crate::hash::HashMap;

/// What a change can alter, of a conversation or, for the last, of a workspace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Title,
    /// Its workspace, its position there, and its folder.
    Place,
    /// The archive and the pins, which exclude each other.
    Marks,
    /// Whether it is in the home or in the trash.
    Presence,
    /// Its bytes and its records, as a repair left them.
    Files,
    Workspace,
}

/// For each part of each conversation, the changes that have altered it and still stand.
#[derive(Default)]
pub struct Later(HashMap<(Part, String), Vec<u64>>);

impl Later {
    pub fn add(&mut self, record: &Record) {
        if record.undone.is_some() {
            return;
        }
        for (session, want) in record.undo.iter().flat_map(Item::each_want) {
            for &part in parts(want).0 {
                self.0.entry((part, subject(&session.id, want).to_owned())).or_default().push(record.id);
            }
        }
    }

    /// Those that have to be undone before `record` can be.
    pub fn in_the_way_of(&self, record: &Record, snapshot: &Snapshot) -> BTreeSet<u64> {
        let mut found = BTreeSet::new();
        let mut look = |part, id: &str| found.extend(self.0.get(&(part, id.to_owned())).into_iter().flatten());
        for item in &record.undo {
            // A delete is in the way of everything, until the conversation is back.
            if !snapshot.sessions.contains_key(&item.session.id) {
                look(Part::Presence, &item.session.id);
            }
            let changes_folder = item.wants.iter().any(|want| matches!(want, Want::Located { .. }));
            for (session, want) in item.each_want() {
                parts(want).1.iter().for_each(|&part| look(part, subject(&session.id, want)));
                // It would go back to a folder that its workspace has left.
                if let (Want::Member { workspace, .. }, true) = (want, changes_folder) {
                    look(Part::Workspace, workspace);
                }
            }
        }
        found
    }
}

fn subject<'a>(session: &'a str, want: &'a Want) -> &'a str {
    match want {
        Want::Workspace { id, .. } | Want::NoWorkspaceIfEmpty(id) => id,
        _ => session,
    }
}

/// What a goal of an undo sets, and what has to be as its change left it.
fn parts(want: &Want) -> (&'static [Part], &'static [Part]) {
    use Part::{Files, Marks, Place, Presence, Title, Workspace};
    const ALL: &[Part] = &[Title, Place, Marks, Presence, Files];
    match want {
        Want::Titled(_) => (&[Title], &[Title, Files]),
        Want::Member { .. } | Want::Ungrouped { .. } => (&[Place], &[Place]),
        Want::Located { .. } => (&[Place], &[Place, Files]),
        Want::Archived { .. } | Want::NotArchived | Want::Pinned(_) | Want::NotPinned => (&[Marks], &[Marks]),
        Want::Trashed { earlier: Some(earlier), .. } if earlier.from.is_some() => (&[Presence, Place], ALL),
        Want::Trashed { .. } => (&[Presence], ALL),
        Want::Untrashed { .. } => (&[Presence], &[Presence]),
        // Unlike the goals inside it, it is reached whether or not the conversation is there.
        Want::Standing(_) => (&[], &[Presence]),
        Want::Records(_) | Want::Written(_) | Want::Moved { .. } => (&[Files], &[Title, Place, Presence, Files]),
        Want::Workspace { .. } | Want::NoWorkspaceIfEmpty(_) => (&[Workspace], &[Workspace]),
        Want::For { .. } | Want::Linked { .. } | Want::Never => (&[], &[]),
        // No undo has these.
        Want::Born(_) | Want::Enlisted { .. } | Want::Erased(_) | Want::Unrecorded | Want::Uncached | Want::Listed => {
            (&[], &[])
        }
    }
}
