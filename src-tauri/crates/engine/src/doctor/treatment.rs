//! The goals that cure one finding, built up together with the goals that take the cure back.

use std::path::Path;
use std::sync::Arc;

use dsh::At;

use crate::catalog::Snapshot;
use crate::change::goal::{Digest, NUDGED, Want, Written};
use crate::change::slot::Print;
use crate::own::originals::Spot;
use crate::own::trash::Name;
use crate::own::versions::Link;
use crate::problem::{Or, Result};

pub struct Treatment<'a> {
    snapshot: &'a Snapshot,
    /// The conversation whose permanent delete also takes the originals.
    owner: Option<String>,
    pub wants: Vec<Want>,
    pub undo: Vec<Want>,
    /// The ids of the other conversations that it makes or moves.
    pub others: Vec<String>,
    /// For the mending of a log.
    pub loss: Option<api::Loss>,
}

impl<'a> Treatment<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, owner: Option<&str>) -> Self {
        Self {
            snapshot,
            owner: owner.map(str::to_owned),
            wants: Vec::new(),
            undo: Vec::new(),
            others: Vec::new(),
            loss: None,
        }
    }

    pub(super) fn want(mut self, want: Want, undo: impl IntoIterator<Item = Want>) -> Self {
        self.wants.push(want);
        self.undo.splice(..0, undo);
        self
    }

    /// Creates or replaces a file. What it replaces is kept.
    pub(super) fn write(self, file: &Path, bytes: Vec<u8>) -> Result<Self> {
        let at = Spot::of(&self.snapshot.home, file)?;
        let was = std::fs::read(file).optional_at(file).or_io()?.map(|old| Digest::of(&old));
        let (digest, kept) = (Digest::of(&bytes), at.kept(self.owner.as_deref()));
        let undo = match was.clone() {
            Some(old) => Want::Written(Written {
                at: at.clone(),
                was: Some(digest.clone()),
                digest: old,
                bytes: None,
                from: Some(kept.clone()),
                keep: None,
            }),
            None => Want::Moved { from: at.clone(), to: kept.clone(), only_if: Some(digest.clone()) },
        };
        Ok(self.want(
            Want::Written(Written { at, was, digest, bytes: Some(Arc::new(bytes)), from: None, keep: Some(kept) }),
            [undo],
        ))
    }

    /// Writes a whole log where its own header says, as a conversation that is not there yet.
    pub(super) fn publish(mut self, bytes: Vec<u8>, encoding: dsh::Encoding) -> Result<Self> {
        let header = dsh::log::Header::of_bytes(&bytes, encoding).ok_or(api::Code::HeaderUnreadable)?;
        if self.snapshot.sessions.contains_key(&header.id) {
            return Err(api::Code::IdExists.into());
        }
        let dir = self.snapshot.home.session_dir(header.cwd.as_deref(), &header.id);
        self.others.push(header.id);
        let mut published = self.write(&dir.join(dsh::naming::log_name(header.version, encoding)), bytes)?;
        // Taking it back takes its directory too.
        if let Some(Want::Moved { from, .. }) = published.undo.first_mut() {
            *from = Spot::of(&published.snapshot.home, &dir)?;
        }
        Ok(published)
    }

    pub(super) fn link(self, id: &str, link: Link) -> Self {
        let child = Print::of(id);
        let before = self.snapshot.links.as_ref().ok().and_then(|links| links.links.get(&child).cloned());
        self.want(Want::Linked { child: child.clone(), link: Some(link) }, [Want::Linked { child, link: before }])
    }

    pub(super) fn relocate(self, from: &Path, to: &Path) -> Result<Self> {
        let [from, to] = [from, to].map(|path| Spot::of(&self.snapshot.home, path));
        Ok(self.moved(from?, to?))
    }

    /// Frees the place of a misplaced conversation. It stays in sight, and a later round puts it back.
    pub(super) fn nudge(mut self, id: &str, dir: &Path) -> Result<Self> {
        self.others.push(id.to_owned());
        self.relocate(dir, &dir.with_file_name(format!("{}.{NUDGED}", uuid::Uuid::new_v4())))
    }

    pub(super) fn set_aside(self, path: &Path) -> Result<Self> {
        let from = Spot::of(&self.snapshot.home, path)?;
        let to = from.kept(self.owner.as_deref());
        Ok(self.moved(from, to))
    }

    fn moved(self, from: Spot, to: Spot) -> Self {
        self.want(
            Want::Moved { from: from.clone(), to: to.clone(), only_if: None },
            [Want::Moved { from: to, to: from, only_if: None }],
        )
    }

    pub(super) fn trash(self) -> Self {
        let item = Name::fresh();
        self.want(Want::trashed(item.clone()), [Want::Untrashed { item, instead: None }])
    }
}
