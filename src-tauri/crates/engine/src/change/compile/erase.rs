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
                self.files.push(FileOp::Remove { target: stored.dir.path.clone() });
            }
        }
        for item in &doomed.trash_items {
            let target = Trashed::at(&snapshot.vault, item).dir;
            let is_listed = self.files.iter().any(|op| matches!(op, FileOp::Remove { target: it } if *it == target));
            self.files.extend((target.exists() && !is_listed).then_some(FileOp::Remove { target }));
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

    /// Takes the conversations that `items` erase out of the history, titles and all.
    pub(super) fn forget(&mut self, items: &[Item]) -> Result<()> {
        let (snapshot, all_doomed) = (self.snapshot, || items.iter().filter_map(Item::doomed));
        let survives = |doomed: &Doomed, it: &SessionRef| snapshot.find(it).is_ok() && !doomed.sessions.contains(it);
        let gone = all_doomed().flat_map(|doomed| doomed.everyone().filter(move |session| !survives(doomed, session)));
        let gone: HashSet<_> = gone.collect();
        let gone_ids: HashSet<_> = gone.iter().map(|session| &session.id).collect();
        let gone_items: HashSet<_> = all_doomed().flat_map(|doomed| &doomed.trash_items).collect();
        if gone.is_empty() && gone_items.is_empty() {
            return Ok(());
        }
        self.own.forget(&gone)?;
        for before in history::readable(&snapshot.vault)? {
            let mut record = before.clone();
            let is_emptied = |want: &Want| matches!(want, Want::Untrashed { item, .. } if gone_items.contains(item));
            let is_gone = |it: &SessionRef| gone.contains(it) || gone_ids.contains(&it.id) && it.created_at.is_none();
            record.undo.retain(|item| !is_gone(&item.session) && !item.wants.iter().any(is_emptied));
            for want in record.undo.iter_mut().flat_map(|item| &mut item.wants) {
                if let Want::Located { subagents, .. } = want {
                    subagents.retain(|(id, _)| !gone_ids.contains(id));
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
pub fn leaves_no_namesake(snapshot: &crate::catalog::Snapshot, doomed: &Doomed, session: &SessionRef) -> bool {
    let goes = |theirs: &SessionRef| theirs.id == session.id && snapshot.find(theirs).is_ok();
    !snapshot.sessions.contains_key(&session.id)
        || doomed.sessions.iter().any(goes) && snapshot.duplicate_of(&session.id).is_none()
}
