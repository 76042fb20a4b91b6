//! The goals that put a conversation into the trash and take it out. Neither depends on parsing its log.

use std::path::Path;
use std::sync::Arc;

use api::{Code, Problem, SessionRef};
use dsh::log::Opening;
use dsh::store::SessionDir;

use super::logs::follow;
use super::{FileOp, Steps};
use crate::catalog::Stored;
use crate::change::goal::{Instead, Item, Place, Want};
use crate::change::slot::Slot;
use crate::change::standing;
use crate::own::file;
use crate::own::trash::{Manifest, Member, Name, Origin, Trashed};
use crate::problem::{Or, Result, require};

impl Steps<'_> {
    /// The manifest is written before anything moves, so after a crash it still has what the records have lost.
    pub(super) fn trash(&mut self, item: &Item, name: &Name) -> Result<()> {
        let (snapshot, session) = (self.snapshot, &item.session);
        let trashed = Trashed::at(&snapshot.vault, name);
        let written = trashed.manifest.clone()?;
        let mut manifest = match written.clone() {
            Some(manifest) => manifest,
            None => self.new_manifest(item)?,
        };
        for (id, stored) in snapshot.subagents_of(&session.id) {
            if !manifest.members.iter().any(|member| member.session.id == id) {
                manifest.members.push(self.member(stored.reference(id))?);
            }
        }
        if written.as_ref() != Some(&manifest) {
            self.files.push(FileOp::Write { target: trashed.manifest_path(), content: file::encode(&manifest) });
        }
        for Member { session, origin, .. } in &manifest.members {
            let to = origin.as_ref().map(|origin| trashed.dir.join(&origin.dir)).filter(|to| !to.exists());
            match (to, snapshot.find(session)) {
                (Some(to), Ok(stored)) => {
                    self.touch(stored, Some(to.clone()));
                    self.files.push(FileOp::Move { from: stored.dir.path.clone(), to });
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

    fn new_manifest(&mut self, item: &Item) -> Result<Manifest> {
        let (snapshot, session) = (self.snapshot, &item.session);
        let is_only_recorded =
            !snapshot.sessions.contains_key(&session.id) && standing::is_recorded(snapshot, &session.id);
        let stored = if is_only_recorded { None } else { Some(snapshot.find(session)?) };
        let mut workspaces = snapshot.registered_workspaces().iter();
        let workspace = workspaces.find(|workspace| workspace.session_ids.contains(&session.id));
        Ok(Manifest {
            session: session.clone(),
            title: stored.and_then(|stored| stored.title()).or(item.title.clone()),
            deleted_at: self.now,
            subagent_of: stored.and_then(|stored| stored.subagent_of()).map(str::to_owned),
            workspace_title: workspace.map(|workspace| workspace.title.clone()),
            workspace_path: workspace.map(|workspace| workspace.path.clone()),
            members: vec![self.member(session.clone())?],
        })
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

    /// The manifest goes last, for the same reason.
    pub(super) fn untrash(&mut self, session: &SessionRef, name: &Name, instead: Option<&Instead>) -> Result<()> {
        let snapshot = self.snapshot;
        let trashed = Trashed::at(&snapshot.vault, name);
        let Some(manifest) = trashed.manifest.clone()? else {
            return require(
                snapshot.find(session).is_ok() || standing::is_recorded(snapshot, &session.id),
                Code::NotInTrash,
            );
        };
        let place = match instead {
            Some(Instead::Workspace(id)) => {
                let path = &snapshot.settled_registry()?.workspace(id).ok_or(Code::NoSuchWorkspace)?.path;
                require(manifest.subagent_of.is_none(), Code::FollowsParent)?;
                require(Path::new(path).is_dir(), Code::FolderMissing).map_err(|problem| problem.at(path))?;
                Some(Place { cwd: Some(path.clone()), working_directory: None })
            }
            _ => None,
        };
        for Member { session: member, origin, standing, mut records } in manifest.members.clone() {
            for want in standing {
                let want = self.standing_now(&manifest, want, instead.filter(|_| member == manifest.session));
                self.records.stand(&member.id, &want).map_err(|problem| match &manifest.workspace_path {
                    Some(path) if problem.code == Code::WorkspaceGone => problem.at(path),
                    _ => problem,
                })?;
            }
            let dir = origin.as_ref().map(|origin| SessionDir::read(&trashed.dir.join(&origin.dir)).or_io());
            let stored = match (origin, dir.transpose()?.flatten()) {
                (Some(origin), Some(dir)) => Some(self.bring_back(Stored::read(dir, None), &origin, place.as_ref())?),
                _ => snapshot.find(&member).ok().cloned(),
            };
            if let Some(stored) = stored.as_ref().filter(|stored| stored.id() == member.id)
                && let Some(header) = stored.header()
            {
                follow(&mut records, header, place.as_ref().map_or(stored.cwd(), |place| place.cwd.as_deref()));
                // DSH has changed its cache's layout since.
                if records.old_cache.is_some() && records.cache_file.is_none() && self.records.has_cache_files() {
                    let header = dsh::log::Header {
                        cwd: place.clone().map_or(header.cwd.clone(), |it| it.cwd),
                        ..header.clone()
                    };
                    stored.summary().iter().for_each(|summary| self.ensure_listed(&mut records, &header, summary));
                }
            }
            self.records.set(&member.id, records)?;
        }
        self.finally.push(FileOp::Remove { target: trashed.dir });
        Ok(())
    }

    /// A workspace that was removed and added again has a new id and the same folder.
    fn standing_now(&self, manifest: &Manifest, want: Want, instead: Option<&Instead>) -> Want {
        match (want, instead) {
            (Want::Member { .. } | Want::Ungrouped { .. }, Some(instead)) => match instead {
                Instead::Workspace(id) => Want::Member { workspace: id.clone(), slot: Slot::First },
                Instead::Ungrouped => Want::Ungrouped { on_purpose: true },
            },
            (Want::Member { workspace, slot }, None) => {
                let mut workspaces = self.snapshot.registered_workspaces().iter();
                let same_folder = workspaces.find(|it| Some(&it.path) == manifest.workspace_path.as_ref());
                Want::Member { workspace: same_folder.map_or(workspace, |it| it.id.clone()), slot }
            }
            (want, _) => want,
        }
    }

    fn bring_back(&mut self, stored: Stored, origin: &Origin, place: Option<&Place>) -> Result<Arc<Stored>> {
        let (snapshot, stored) = (self.snapshot, Arc::new(stored));
        let (id, log) = (
            stored.header().map_or_else(|| dsh::naming::unescape_id(origin.dir.as_str()), |it| it.id.clone()),
            stored.dir.newest(),
        );
        if let Some(taken) = snapshot.sessions.get(&id) {
            return Err(Problem::from(Code::IdExists).at(&taken.dir.path));
        }
        require(self.returning.insert(id), Code::IdExists)?;
        let would_stop =
            |cause: &dyn ToString| Err(Problem::from(Code::WouldStopDsh).at(&log.path).because(cause.to_string()));
        if let Ok(Opening { fault: Some(fault), .. }) = &stored.opening
            && fault.stops(snapshot.host_format().max(log.format))
        {
            return would_stop(fault);
        }
        let encoding = snapshot.sessions.values().next().map_or(log.encoding, |other| other.dir.newest().encoding);
        if stored.dir.logs.iter().any(|log| log.encoding != encoding) {
            return would_stop(&dsh::startup::Fatal::MixedEncodings);
        }
        match (place.filter(|place| place.cwd.as_deref() != stored.cwd()), stored.header()) {
            (Some(place), _) => self.rebuild(&stored, place)?,
            (None, header) => {
                let as_it_was = || snapshot.home.sessions().join(&origin.project).join(&origin.dir);
                let to = header.map_or_else(as_it_was, |it| snapshot.home.session_dir(it.cwd.as_deref(), &it.id));
                self.vacate(&to)?;
                self.touch(&stored, Some(to.clone()));
                self.files.push(FileOp::Move { from: stored.dir.path.clone(), to });
            }
        }
        Ok(stored)
    }
}
