//! The goal that puts a conversation into the trash. A delete does not depend on parsing its log.

use std::sync::Arc;

use api::{Code, Problem, SessionRef};

use super::{FileOp, Steps};
use crate::catalog::Stored;
use crate::change::extent::Extent;
use crate::change::goal::Earlier;
use crate::change::standing;
use crate::own::trash::{Manifest, Member, Name, Origin, Trashed};
use crate::own::{file, history};
use crate::problem::Result;

impl Steps<'_> {
    /// The manifest is written before anything moves, so after a crash it still has what the records have lost.
    pub(super) fn trash(
        &mut self,
        session: &SessionRef,
        title: Option<&String>,
        name: &Name,
        extent: Option<&Extent>,
        earlier: Option<&Earlier>,
    ) -> Result<()> {
        let snapshot = self.snapshot;
        let trashed = Trashed::at(&snapshot.vault, name);
        let written = trashed.manifest.clone()?;
        let mut manifest = match written.clone() {
            Some(manifest) => manifest,
            None => self.new_manifest(session, title, earlier)?,
        };
        // After a swap, its id and the subagents under that id are another's.
        let origin = manifest.members.first().and_then(|member| member.origin.as_ref());
        let is_replaced = origin.is_some_and(|origin| trashed.dir.join(&origin.dir).exists())
            && snapshot.sessions.contains_key(&session.id);
        for (id, stored) in snapshot.subagents_of(&session.id) {
            if !is_replaced && manifest.members.iter().all(|member| member.session.id != id) {
                manifest.members.push(self.member(stored.reference(id))?);
            }
        }
        if let (Some(extent), Ok(stored)) = (extent, snapshot.find(session))
            && !is_replaced
        {
            extent.require_within(stored)?;
        }
        if written.as_ref() != Some(&manifest) {
            self.files.push(FileOp::Write { target: trashed.manifest_path(), content: file::encode(&manifest) });
        }
        let places = earlier.and_then(|it| it.from.as_ref()).map_or(&[][..], |from| &from.places);
        for Member { session, origin, .. } in &manifest.members {
            let to = origin.as_ref().map(|origin| trashed.dir.join(&origin.dir)).filter(|to| !to.exists());
            match (to, snapshot.find(session)) {
                (Some(to), Ok(stored)) => {
                    self.leaving.insert(stored.dir.path.clone());
                    match places.iter().find(|(id, place)| *id == session.id && place.cwd.as_deref() != stored.cwd()) {
                        Some((_, place)) => self.rebuild_at(stored, place, to)?,
                        None => {
                            self.touch(stored, Some(to.clone()));
                            self.files.push(FileOp::Move { from: stored.dir.path.clone(), to });
                        }
                    }
                    if snapshot.duplicate_of(&session.id).is_some() {
                        continue;
                    }
                }
                // The records are those of a directory that has the id now.
                _ if snapshot.sessions.contains_key(&session.id) => continue,
                _ => {}
            }
            self.records.remove(&session.id)?;
        }
        Ok(())
    }

    fn new_manifest(
        &mut self,
        session: &SessionRef,
        title: Option<&String>,
        earlier: Option<&Earlier>,
    ) -> Result<Manifest> {
        let snapshot = self.snapshot;
        let is_only_recorded =
            !snapshot.sessions.contains_key(&session.id) && standing::is_recorded(snapshot, &session.id);
        let stored = if is_only_recorded { None } else { Some(snapshot.find(session)?) };
        let workspace = snapshot.standings().workspace_of.get(&session.id);
        let workspace = workspace.and_then(|id| snapshot.readable_registry()?.workspace(id));
        // The trash names it, also when DSH's cache does not.
        stored.filter(|stored| stored.title().is_none()).map(|stored| stored.summary());
        let parent = stored.and_then(|stored| stored.subagent_of());
        let mut manifest = Manifest {
            session: session.clone(),
            title: stored.and_then(|stored| stored.title()).or(title.cloned()),
            deleted_at: self.now,
            serial: *self.serial.get_or_init(|| history::newest_id(&snapshot.vault).unwrap_or(0) + 1),
            subagent_of: parent.map(str::to_owned),
            parent_cwd: parent.and_then(|parent| self.cwd_of(parent)).flatten(),
            workspace_title: workspace.map(|workspace| workspace.title.clone()),
            workspace_path: workspace.map(|workspace| workspace.path.clone()),
            members: vec![self.member(session.clone())?],
        };
        if let Some(earlier) = earlier {
            (manifest.deleted_at, manifest.serial) = (earlier.deleted_at, earlier.serial);
            if let Some(from) = earlier.from.clone() {
                (manifest.workspace_title, manifest.workspace_path) = (from.workspace_title, from.workspace_path);
                manifest.members[0].standing = from.standing;
            }
        }
        Ok(manifest)
    }

    fn member(&mut self, session: SessionRef) -> Result<Member> {
        let origin_of = |stored: &Arc<Stored>| {
            let unnamed = || Problem::from(Code::Misplaced).at(&stored.dir.path).because("its name is not valid text");
            Origin::of(&stored.dir.path).ok_or_else(unnamed)
        };
        Ok(Member {
            origin: self.snapshot.sessions.get(&session.id).map(origin_of).transpose()?,
            standing: standing::all(self.snapshot, &session.id),
            records: self.records.get(&session.id)?,
            session,
        })
    }
}
