//! The part of a permanent delete that can still be taken back: directories, records and the history.

use std::collections::HashSet;

use api::SessionRef;

use super::{FileOp, Steps};
use crate::change::goal::{Doomed, Item, Want};
use crate::change::route::Route;
use crate::own::file;
use crate::own::history::{self, Record};
use crate::own::trash::Trashed;
use crate::problem::Result;

impl Steps<'_> {
    pub(super) fn erase(&mut self, doomed: &Doomed) -> Result<()> {
        let snapshot = self.snapshot;
        for session in &doomed.sessions {
            if let Ok(stored) = snapshot.find(session) {
                self.touch(stored, None);
                self.leaving.insert(stored.dir.path.clone());
                self.files.push(FileOp::Remove { target: stored.dir.path.clone() });
            }
        }
        for item in &doomed.trash_items {
            let target = Trashed::at(&snapshot.vault, item).dir;
            if target.exists() && self.leaving.insert(target.clone()) {
                self.files.push(FileOp::Remove { target });
            }
        }
        for session in doomed.everyone().filter(|session| leaves_no_namesake(self.snapshot, doomed, session)) {
            // What is in the trash left the records when it went there, so DSH is no reason to wait.
            if matches!(self.route, Route::Queue(_)) && !doomed.sessions.contains(session) {
                continue;
            }
            self.records.remove(&session.id)?;
        }
        Ok(())
    }

    /// Takes the conversations that `items` erase out of the history and the queue, titles and all.
    pub(super) fn forget(&mut self, items: &[Item]) -> Result<()> {
        let (snapshot, all_doomed) = (self.snapshot, || items.iter().filter_map(Item::doomed));
        let survives = |doomed: &Doomed, it: &SessionRef| snapshot.find(it).is_ok() && !doomed.sessions.contains(it);
        let gone = all_doomed().flat_map(|doomed| doomed.everyone().filter(move |session| !survives(doomed, session)));
        let gone: HashSet<_> = gone.collect();
        let gone_ids: HashSet<_> = gone.iter().map(|session| session.id.as_str()).collect();
        let gone_items: HashSet<_> = all_doomed().flat_map(|doomed| &doomed.trash_items).collect();
        if gone.is_empty() && gone_items.is_empty() {
            return Ok(());
        }
        self.own.forget(&gone)?;
        if let Ok(queue) = self.own.queue() {
            queue.forget(|id| gone_ids.contains(id));
        }
        // One whose log had gone before is known by its id alone.
        let is_gone = |it: &SessionRef| {
            gone.contains(it)
                || gone.contains(&SessionRef::from(&it.id))
                || gone_ids.contains(it.id.as_str()) && it.created_at.is_none()
        };
        let is_void = |(session, want): (&SessionRef, &Want)| {
            is_gone(session) || matches!(want, Want::Untrashed { item, .. } if gone_items.contains(item))
        };
        for before in history::readable(&snapshot.vault)? {
            let mut record = before.clone();
            record.undo.retain(|item| !item.each_want().into_iter().any(is_void));
            for want in record.undo.iter_mut().flat_map(|item| &mut item.wants) {
                let places = match want {
                    Want::Located { subagents, .. } => Some(subagents),
                    Want::Trashed { earlier: Some(earlier), .. } => earlier.from.as_mut().map(|from| &mut from.places),
                    _ => None,
                };
                if let Some(places) = places {
                    places.retain(|(id, _)| !gone_ids.contains(id.as_str()));
                }
            }
            if record != before {
                let target = Record::path(&snapshot.vault, record.id);
                self.finally.push(FileOp::Write { target, content: file::encode(&record) });
            }
        }
        Ok(())
    }
}

/// Whether no directory has this id afterwards. If one does, the records under the id are its own.
fn leaves_no_namesake(snapshot: &crate::catalog::Snapshot, doomed: &Doomed, session: &SessionRef) -> bool {
    let goes = |theirs: &SessionRef| theirs.id == session.id && snapshot.find(theirs).is_ok();
    !snapshot.sessions.contains_key(&session.id)
        || doomed.sessions.iter().any(goes) && snapshot.duplicate_of(&session.id).is_none()
}
