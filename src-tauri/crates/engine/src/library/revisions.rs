//! What changed in the list since a revision.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use api::{Library, QueueItem, Session, SessionId};

use super::rows;
use crate::catalog::Snapshot;
use crate::host::Presence;
use crate::problem::Result;
use crate::store::desk::ReadMarks;

/// The watcher, the window and the tray all ask after one change, and share the rows that the first of them made.
const FRESH_FOR: Duration = Duration::from_millis(250);

/// Remembers when each row last changed, so that only those cross to the window.
#[derive(Default)]
pub struct Revisions {
    /// Without its sessions.
    library: Library,
    /// None is a row that has gone. Boxed, since the map's nodes are half empty.
    rows: BTreeMap<SessionId, (u64, Option<Box<Session>>)>,
    made: Option<(Weak<Snapshot>, Inputs, Instant)>,
}

/// Beside the snapshot: how many of its logs are read, which DSH is at work, the queue, and what is unread.
type Inputs = (usize, Presence, Result<Vec<QueueItem>>, Arc<ReadMarks>);

impl Revisions {
    pub fn follow(
        &mut self,
        snapshot: &Arc<Snapshot>,
        presence: Presence,
        queue: Result<Vec<QueueItem>>,
        read: Arc<ReadMarks>,
    ) {
        let inputs =
            (snapshot.sessions.values().filter(|conversation| conversation.is_read()).count(), presence, queue, read);
        let source = Arc::downgrade(snapshot);
        if !self
            .made
            .as_ref()
            .is_some_and(|(from, with, at)| from.ptr_eq(&source) && *with == inputs && at.elapsed() < FRESH_FOR)
        {
            self.update(rows::library(snapshot, &inputs.1, &inputs.2, &inputs.3));
            self.made = Some((source, inputs, Instant::now()));
        }
    }

    fn update(&mut self, library: Library) {
        let mut library = Library { revision: self.library.revision, ..library };
        let next = library.revision + 1;
        let rows = std::mem::take(&mut library.sessions);
        let mut rows: HashMap<_, _> = rows.into_iter().map(|row| (row.id.clone(), Box::new(row))).collect();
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
            sessions: newer().filter_map(|(_, (_, row))| row.as_deref().cloned()).collect(),
            removed: newer().filter(|(_, (_, row))| row.is_none() && revision > 0).map(|(id, _)| id.clone()).collect(),
            ..self.library.clone()
        }
    }
}
