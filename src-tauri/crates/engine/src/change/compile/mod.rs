//! Works out what separates a home from a set of goals. It reads, and writes nothing.

mod birth;
mod erase;
mod files;
mod logs;
mod own;
mod records;
mod tables;
mod trash;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use api::Code;
use dsh::branch::NewLog;
use dsh::log::Rewrite;
pub use erase::leaves_no_namesake;
use own::OwnFiles;
use records::Records;
pub use tables::Tables;

use super::goal::{Item, Want};
use super::plan::Plan;
use super::route::Route;
use super::running::Running;
use crate::catalog::{Snapshot, Stored};
use crate::companion::Edit;
use crate::own::trash::SessionRecords;
use crate::problem::Result;

/// One change to the files, made by renames alone once its content is staged.
#[derive(Debug)]
pub enum FileOp {
    /// Creates or replaces.
    Write {
        target: PathBuf,
        content: Vec<u8>,
    },
    Rewrite(Rewrite),
    /// A new session directory, which appears complete.
    Publish {
        dir: PathBuf,
        log: Arc<NewLog>,
    },
    /// A session directory with these logs in place of its own.
    Rebuild {
        from: PathBuf,
        to: PathBuf,
        logs: Vec<Rewrite>,
    },
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    Remove {
        target: PathBuf,
    },
}

/// A session directory that must be leased, and must still be as it was read.
#[derive(Debug)]
pub struct Touched {
    /// The id of the item that it is part of.
    pub owner: String,
    pub stored: Arc<Stored>,
    pub goes_to: Option<PathBuf>,
}

/// In the order that keeps DSH able to start: logs, then its records, then ours.
pub struct Work {
    pub touched: Vec<Touched>,
    pub files: Vec<FileOp>,
    /// For the records that a connected DSH holds in memory.
    pub edits: Vec<Edit>,
    pub finally: Vec<FileOp>,
}

/// [`Work`] in the making.
pub struct Steps<'a> {
    snapshot: &'a Snapshot,
    route: &'a Route,
    now: i64,
    owner: String,
    /// The ids that come back from the trash in these steps.
    returning: HashSet<String>,
    pub touched: Vec<Touched>,
    pub files: Vec<FileOp>,
    records: Records<'a>,
    own: OwnFiles<'a>,
    finally: Vec<FileOp>,
}

impl<'a> Steps<'a> {
    /// Leaves out of `plan` each entry whose goals cannot be reached, or not yet.
    pub fn for_plan(plan: &mut Plan, snapshot: &'a Snapshot, route: &'a Route, now: i64) -> Result<Self> {
        let running = (!plan.stop_running).then(|| Running::look(snapshot, route));
        loop {
            let (mut steps, mut complete) = (Self::new(snapshot, route, now), true);
            for entry in plan.entries.iter_mut().filter(|entry| entry.problem.is_none()) {
                if let Err(problem) = steps.reach(&entry.item, running.as_ref()) {
                    entry.leave_out(problem);
                    complete = false;
                }
            }
            // A refused entry may have left steps behind, so start again without it.
            if complete {
                steps.forget(&plan.items())?;
                steps.files.extend(steps.own.to_ops());
                return Ok(steps);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.finally.is_empty() && self.records.is_unchanged()
    }

    pub fn is_empty_but_for_order(&self) -> bool {
        self.files.is_empty() && self.finally.is_empty() && self.records.is_unchanged_but_for_order()
    }

    pub fn repeat_to_host(&mut self, ids: &std::collections::BTreeSet<String>) -> Result<()> {
        self.records.repeat_to_host(ids)
    }

    pub fn into_work(mut self, now: jiff::Timestamp) -> Work {
        let (files, edits) = self.records.into_work(now);
        self.files.extend(files);
        Work { touched: self.touched, files: self.files, edits, finally: self.finally }
    }

    fn new(snapshot: &'a Snapshot, route: &'a Route, now: i64) -> Self {
        let (files, finally, touched, records) = (Vec::new(), Vec::new(), Vec::new(), Records::new(snapshot, route));
        let (owner, returning, own) = (String::new(), HashSet::new(), OwnFiles::new(snapshot));
        Self { snapshot, route, now, owner, returning, touched, files, records, own, finally }
    }

    fn reach(&mut self, item: &Item, running: Option<&Running>) -> Result<()> {
        let session = &item.session;
        self.owner.clone_from(&session.id);
        let (touched, edits) = (self.touched.len(), self.records.edits.len());
        for want in &item.wants {
            match want {
                Want::Titled(title) => self.retitle(session, title.as_deref())?,
                Want::Located { place, subagents } => self.locate(session, place, subagents)?,
                Want::Born(birth) => self.publish(item, birth)?,
                Want::Enlisted { workspace } => self.enlist(session, workspace.as_deref())?,
                Want::Trashed { item: name } => self.trash(item, name)?,
                Want::Untrashed { item, instead } => self.untrash(session, item, instead.as_ref())?,
                Want::Erased(doomed) => self.erase(doomed)?,
                Want::Unrecorded if self.snapshot.sessions.contains_key(&session.id) => {}
                Want::Unrecorded => self.records.remove(&session.id)?,
                Want::Standing(wants) => wants.iter().try_for_each(|want| self.records.stand(&session.id, want))?,
                Want::Records(records) => self.records.set(&session.id, (**records).clone())?,
                Want::Uncached => {
                    let feedback = self.records.get(&session.id)?.feedback;
                    self.records.set(&session.id, SessionRecords { feedback, ..SessionRecords::default() })?;
                }
                Want::Listed => self.relist(session)?,
                Want::Workspace { id, path, title } => self.records.ensure_workspace(id, path, title)?,
                Want::NoWorkspaceIfEmpty(id) => self.records.remove_workspace_if_empty(id)?,
                Want::Linked { child, link: Some(link) } => {
                    _ = self.own.links()?.links.insert(child.clone(), link.clone())
                }
                Want::Linked { child, link: None } => _ = self.own.links()?.links.remove(child),
                Want::Written(written) => self.write(written)?,
                Want::Moved { from, to, only_if } => self.relocate(from, to, only_if.as_ref())?,
                Want::Never => return Err(Code::WouldStopDsh.into()),
                _ => {
                    self.snapshot.find(session)?;
                    self.records.stand(&session.id, want)?;
                }
            }
        }
        if let Some(running) = running {
            running.require_spared(&self.touched[touched..], &self.put_away(item, touched))?;
        }
        self.route.admits(self.snapshot, &self.touched[touched..], &self.records.edits[edits..])
    }

    /// The conversations that the steps of `item` take out of DSH's list. Its first directory is `touched`.
    fn put_away(&self, item: &Item, touched: usize) -> Vec<String> {
        let id = item.session.id.as_str();
        let is_archived = || self.snapshot.readable_registry().is_some_and(|it| it.archived.iter().any(|it| it == id));
        let mut ids = Vec::new();
        for want in &item.wants {
            match want {
                Want::Archived { .. } if !is_archived() => {
                    ids.push(id.to_owned());
                    ids.extend(self.snapshot.subagents_of(id).into_iter().map(|(id, _)| id.to_owned()));
                }
                Want::Trashed { .. } | Want::Erased(_) => {
                    ids.extend(self.touched[touched..].iter().map(|it| it.stored.id()))
                }
                _ => {}
            }
        }
        ids
    }

    fn touch(&mut self, stored: &Arc<Stored>, goes_to: Option<PathBuf>) {
        self.touched.push(Touched { owner: self.owner.clone(), stored: stored.clone(), goes_to });
    }

    /// Clears the way for a session directory.
    fn vacate(&mut self, dir: &std::path::Path) -> Result<()> {
        if dir.symlink_metadata().is_err() {
            return Ok(());
        }
        if !crate::disk::is_vacant(dir) {
            return Err(api::Problem::from(Code::IdExists).at(dir));
        }
        self.files.push(FileOp::Remove { target: dir.to_owned() });
        Ok(())
    }
}
