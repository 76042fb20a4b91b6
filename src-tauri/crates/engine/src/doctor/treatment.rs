//! The goals that cure one finding, built up together with the goals that take the cure back.

use std::path::Path;
use std::sync::Arc;

use api::SessionId;
use dsh::At;

use crate::catalog::Snapshot;
use crate::change::place_for_new_log;
use crate::disk::parent;
use crate::goal::{Digest, Goal, HomePath, Link, MAKING_WAY, Written};
use crate::id_hash::IdHash;
use crate::plain_name::PlainName;
use crate::problem::{Or, Result};

pub struct Treatment<'a> {
    snapshot: &'a Snapshot,
    /// The conversation whose permanent delete also takes the originals.
    owner: Option<SessionId>,
    pub goals: Vec<Goal>,
    pub undo: Vec<Goal>,
    /// The ids of the other conversations that it makes or moves.
    pub others: Vec<SessionId>,
    /// For the mending of a log.
    pub loss: Option<api::Loss>,
}

impl<'a> Treatment<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, owner: Option<&SessionId>) -> Self {
        Self { snapshot, owner: owner.cloned(), goals: Vec::new(), undo: Vec::new(), others: Vec::new(), loss: None }
    }

    pub(super) fn goal(mut self, goal: Goal, undo: impl IntoIterator<Item = Goal>) -> Self {
        self.goals.push(goal);
        self.undo.splice(..0, undo);
        self
    }

    /// Creates or replaces a file. What it replaces is kept.
    pub(super) fn write(self, file: &Path, bytes: Vec<u8>) -> Result<Self> {
        let at = HomePath::of(&self.snapshot.home, file)?;
        let was = std::fs::read(file).optional_at(file).or_io()?.map(|old| Digest::of(&old));
        let (digest, kept) = (Digest::of(&bytes), at.kept(self.owner.as_ref()));
        let undo = match was.clone() {
            Some(old) => Goal::Written(Written {
                at: at.clone(),
                was: Some(digest.clone()),
                digest: old,
                bytes: None,
                from: Some(kept.clone()),
                keep: None,
            }),
            None => Goal::Moved { from: at.clone(), to: kept.clone(), only_if: Some(digest.clone()) },
        };
        Ok(self.goal(
            Goal::Written(Written { at, was, digest, bytes: Some(Arc::new(bytes)), from: None, keep: Some(kept) }),
            [undo],
        ))
    }

    /// Writes a whole log where its own header says, as a conversation that is not there yet.
    pub(super) fn publish(mut self, bytes: Vec<u8>, encoding: dsh::Encoding) -> Result<Self> {
        let header = dsh::log::Header::of_bytes(&bytes, encoding).ok_or(api::Code::HeaderUnreadable)?;
        let log = place_for_new_log(self.snapshot, &header, encoding)?;
        self.others.push(header.id.into());
        let mut published = self.write(&log, bytes)?;
        // Taking it back takes its directory too.
        if let Some(Goal::Moved { from, .. }) = published.undo.first_mut() {
            *from = HomePath::of(&published.snapshot.home, parent(&log))?;
        }
        Ok(published)
    }

    pub(super) fn link(self, id: &SessionId, link: Link) -> Self {
        let child = IdHash::of(id.as_str());
        let before = self.snapshot.links.as_ref().ok().and_then(|links| links.links.get(&child).cloned());
        self.goal(Goal::Linked { child: child.clone(), link: Some(link) }, [Goal::Linked { child, link: before }])
    }

    pub(super) fn relocate(self, from: &Path, to: &Path) -> Result<Self> {
        let [from, to] = [from, to].map(|path| HomePath::of(&self.snapshot.home, path));
        Ok(self.moved(from?, to?))
    }

    /// Frees the place of a misplaced conversation. It stays in sight, and a later round puts it back.
    pub(super) fn make_way(mut self, id: &SessionId, dir: &Path) -> Result<Self> {
        self.others.push(id.to_owned());
        self.relocate(dir, &dir.with_file_name(format!("{}.{MAKING_WAY}", uuid::Uuid::new_v4())))
    }

    pub(super) fn set_aside(self, path: &Path) -> Result<Self> {
        let from = HomePath::of(&self.snapshot.home, path)?;
        let to = from.kept(self.owner.as_ref());
        Ok(self.moved(from, to))
    }

    fn moved(self, from: HomePath, to: HomePath) -> Self {
        self.goal(
            Goal::Moved { from: from.clone(), to: to.clone(), only_if: None },
            [Goal::Moved { from: to, to: from, only_if: None }],
        )
    }

    pub(super) fn trash(self) -> Self {
        let item = PlainName::fresh();
        self.goal(Goal::trashed(item.clone()), [Goal::Untrashed { item, instead: None }])
    }
}
