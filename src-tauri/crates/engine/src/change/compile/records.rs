//! A working copy of the record files, each read when first needed and written once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use api::{Code, Problem};
use dsh::records::{Registry, Table, cache};
use serde_json::Value;

use super::{FileOp, Tables};
use crate::catalog::Snapshot;
use crate::change::goal::Want;
use crate::change::route::Route;
use crate::change::slot::{Placer, Print};
use crate::companion::Edit;
use crate::own::file;
use crate::own::marks::Marks;
use crate::own::trash::SessionRecords;
use crate::problem::{Result, require};

const CACHE: &str = "session_projcache";
const FEEDBACK: &str = "message_feedback";

pub struct Records<'a> {
    snapshot: &'a Snapshot,
    route: &'a Route,
    /// The same changes as a running DSH has to be told them.
    pub edits: Vec<Edit>,
    lists: Option<Lists>,
    tables: Option<Tables>,
    /// None removes the file.
    cache_files: BTreeMap<PathBuf, Option<Value>>,
}

struct Lists {
    registry: Registry,
    marks: Marks,
    placer: Placer,
}

impl<'a> Records<'a> {
    pub fn new(snapshot: &'a Snapshot, route: &'a Route) -> Self {
        Self { snapshot, route, edits: Vec::new(), lists: None, tables: None, cache_files: BTreeMap::new() }
    }

    fn lists(&mut self) -> Result<&mut Lists> {
        let lists = match self.lists.take() {
            Some(lists) => lists,
            None => {
                let registry = self.snapshot.settled_registry()?.clone();
                let members = registry.workspaces.iter().flat_map(|workspace| &workspace.session_ids);
                let placer = Placer::knowing(members.chain(&registry.archived).chain(&registry.pinned));
                Lists { registry, marks: self.snapshot.marks.clone()?, placer }
            }
        };
        Ok(self.lists.insert(lists))
    }

    fn tables(&mut self) -> Result<&mut Tables> {
        let tables = self.tables.take().map_or_else(|| Tables::read(&self.snapshot.home), Ok)?;
        Ok(self.tables.insert(tables))
    }

    /// Reaches a goal that concerns only the registry.
    pub fn stand(&mut self, id: &str, want: &Want) -> Result<()> {
        // Working out the edits means searching every list, and with no DSH there is nobody to tell.
        let is_on_disk = matches!(self.route, Route::Disk);
        let as_edits = |registry: &Registry| (!is_on_disk).then(|| as_edits(registry, id)).into_iter().flatten();
        let Lists { registry, marks, placer } = self.lists()?;
        let before: Vec<_> = as_edits(registry).collect();
        let drop_from = |list: &mut Vec<String>| list.retain(|listed| listed != id);
        match want {
            Want::Archived { since, slot } => {
                drop_from(&mut registry.pinned);
                placer.place(&mut registry.archived, id, slot);
                marks.archived_at.extend(since.map(|since| (id.to_owned(), since)));
            }
            Want::NotArchived => {
                drop_from(&mut registry.archived);
                marks.archived_at.remove(id);
            }
            Want::Pinned(slot) => {
                require(!registry.archived.iter().any(|archived| archived == id), Code::ArchivedCannotBePinned)?;
                placer.place(&mut registry.pinned, id, slot);
            }
            Want::NotPinned => drop_from(&mut registry.pinned),
            Want::Member { workspace, slot } => {
                registry.workspaces.iter_mut().for_each(|workspace| drop_from(&mut workspace.session_ids));
                let target =
                    registry.workspaces.iter_mut().find(|it| it.id == *workspace).ok_or(Code::WorkspaceGone)?;
                placer.place(&mut target.session_ids, id, slot);
                marks.ungrouped.remove(id);
            }
            Want::Ungrouped { on_purpose } => {
                registry.workspaces.iter_mut().for_each(|workspace| drop_from(&mut workspace.session_ids));
                marks.ungrouped.remove(id);
                marks.ungrouped.extend(on_purpose.then(|| id.to_owned()));
            }
            _ => return Err(Problem::from(Code::OwnDataUnreadable).because("not a place in the registry")),
        }
        let after = as_edits(registry);
        self.edits.extend(after.rev().filter(|edit| !before.contains(edit)));
        Ok(())
    }

    pub fn ensure_workspace(&mut self, id: &str, path: &str, title: &str) -> Result<()> {
        let workspaces = &mut self.lists()?.registry.workspaces;
        require(workspaces.iter().all(|it| it.id == id || it.path != path), Code::WouldStopDsh)?;
        match workspaces.iter_mut().find(|it| it.id == id) {
            Some(workspace) if workspace.path == path => return Ok(()),
            Some(workspace) => path.clone_into(&mut workspace.path),
            None => workspaces.insert(0, dsh::records::Workspace::new(id, path, title, jiff::Timestamp::now())),
        }
        self.route.require_no_host()
    }

    pub fn remove_workspace_if_empty(&mut self, id: &str) -> Result<()> {
        let workspaces = &mut self.lists()?.registry.workspaces;
        let removed = workspaces.extract_if(.., |it| it.id == id && it.session_ids.is_empty()).count();
        if removed > 0 { self.route.require_no_host() } else { Ok(()) }
    }

    /// Takes a conversation out of every record file. A home that has no registry has no place to take it from.
    pub fn remove(&mut self, id: &str) -> Result<()> {
        if self.snapshot.registry != Ok(None) {
            for want in [Want::Ungrouped { on_purpose: false }, Want::NotArchived, Want::NotPinned] {
                self.stand(id, &want)?;
            }
        }
        if self.route.companion().is_some() {
            self.lists()?.marks.deleted_live.insert(Print::of(id));
        }
        let file = cache::file(&self.snapshot.home, id).filter(|file| file.symlink_metadata().is_ok());
        self.set(id, SessionRecords::default())?;
        self.cache_files.extend(file.map(|file| (file, None)));
        Ok(())
    }

    pub fn get(&mut self, id: &str) -> Result<SessionRecords> {
        let home = &self.snapshot.home;
        Ok(match cache::file(home, id).and_then(|file| self.cache_files.get(&file)).cloned() {
            Some(cache_file) => SessionRecords { cache_file, ..self.tables()?.rows_of(id) },
            None => self.tables()?.records_of(home, id),
        })
    }

    /// A layout that the home does not have is never started: DSH would stop importing the older one.
    pub fn set(&mut self, id: &str, records: SessionRecords) -> Result<()> {
        let (before, has_cache_files) = (self.get(id)?, self.has_cache_files());
        let (known, wanted) = (self.held(&before), self.held(&records));
        self.edits.extend(wanted.into_iter().filter(|it| !known.contains(it)).map(|it| record_edit(id, it)));
        if before.cache_file != records.cache_file && has_cache_files {
            self.cache_files.extend(cache::file(&self.snapshot.home, id).map(|file| (file, records.cache_file)));
        }
        let Tables { old_cache, feedback } = self.tables()?;
        for (table, record) in [(old_cache, records.old_cache), (feedback, records.feedback)] {
            table.iter_mut().for_each(|table| table.set(id, record.clone()));
        }
        Ok(())
    }

    /// What a running DSH would hold of these records, by domain. They can be megabytes, so nothing is copied.
    fn held<'r>(&self, records: &'r SessionRecords) -> Vec<(&'static str, Option<&'r Value>)> {
        let cached = match self.has_cache_files() {
            true => records.cache_file.as_ref().map(|file| &file["record"]),
            false => records.old_cache.as_ref(),
        };
        let is_held = |domain: &str| match self.route {
            Route::Disk => false,
            Route::Live(companion) => companion.holds(domain),
            Route::Queue(_) => true,
        };
        [(CACHE, cached), (FEEDBACK, records.feedback.as_ref())].into_iter().filter(|it| is_held(it.0)).collect()
    }

    /// Tells a connected DSH all about these conversations, also what the files say already.
    pub fn repeat_to_host(&mut self, ids: &BTreeSet<String>) -> Result<()> {
        let Some(companion) = self.route.companion() else { return Ok(()) };
        let registry = &self.lists()?.registry;
        // Last first, so that the row that each goes before is in its place.
        let members = registry.workspaces.iter().flat_map(|workspace| &workspace.session_ids).rev();
        let mut rest = ids.clone();
        let grouped: Vec<_> = members.filter_map(|id| rest.take(id)).collect();
        let mut edits: Vec<_> = grouped.iter().chain(&rest).flat_map(|id| as_edits(registry, id)).collect();
        for id in ids.iter().filter(|id| !companion.has_loaded(id)) {
            let records = self.get(id)?;
            edits.extend(self.held(&records).into_iter().map(|it| record_edit(id, it)));
        }
        self.edits.extend(edits.into_iter().filter(|edit| companion.can(edit.into())));
        Ok(())
    }

    pub fn has_cache_files(&self) -> bool {
        cache::dir(&self.snapshot.home).is_dir()
    }

    pub fn is_unchanged(&self) -> bool {
        self.is_unchanged_but_for_order()
            && self.lists.iter().all(|it| Some(&it.registry) == self.snapshot.readable_registry())
    }

    pub fn is_unchanged_but_for_order(&self) -> bool {
        let sorted = |registry: &Registry| {
            let members = registry.workspaces.iter().map(|workspace| &workspace.session_ids);
            members
                .chain([&registry.archived, &registry.pinned])
                .map(|ids| BTreeSet::from_iter(ids.clone()))
                .collect::<Vec<_>>()
        };
        let same_lists = |lists: &Lists| {
            Some(sorted(&lists.registry)) == self.snapshot.readable_registry().map(sorted)
                && self.snapshot.marks.as_ref() == Ok(&lists.marks)
        };
        let mut tables = self.tables.iter().flat_map(|tables| [&tables.old_cache, &tables.feedback]).flatten();
        let renames = self.edits.iter().any(|edit| matches!(edit, Edit::Rename { .. }));
        !renames && self.cache_files.is_empty() && self.lists.iter().all(same_lists) && !tables.any(Table::is_edited)
    }

    /// The files that differ from the disk. Those that a connected DSH holds are left to it, as edits.
    pub fn into_work(self, now: jiff::Timestamp) -> (Vec<FileOp>, Vec<Edit>) {
        let (Snapshot { home, vault, .. }, host) = (self.snapshot, self.route.companion());
        let is_held = |domain| host.is_some_and(|companion| companion.holds(domain));
        let write = |target, text: String| FileOp::Write { target, content: text.into_bytes() };
        let holds_old_cache = is_held(CACHE) && !self.has_cache_files();
        let mut files = Vec::new();
        if let Some(Lists { registry, marks, .. }) = self.lists {
            files.extend(registry.edited(now).filter(|_| host.is_none()).map(|text| write(home.registry_file(), text)));
            if self.snapshot.marks.as_ref() != Ok(&marks) {
                files.push(FileOp::Write { target: Marks::path(vault), content: file::encode(&marks) });
            }
        }
        if let Some(Tables { old_cache, feedback }) = self.tables {
            let tables = [
                (old_cache, Table::old_cache_file(home), holds_old_cache),
                (feedback, Table::feedback_file(home), is_held(FEEDBACK)),
            ];
            for (table, target, is_held) in tables {
                files.extend(
                    table.filter(|it| it.is_edited() && !is_held).map(|table| write(target, table.into_text())),
                );
            }
        }
        files.extend(self.cache_files.into_iter().filter_map(|(target, document)| match document {
            Some(document) => (!is_held(CACHE)).then(|| write(target, dsh::json::write_pretty(&document))),
            // Also under a host, which does not know a file that it could not read or that came after its start.
            None => Some(FileOp::Remove { target }),
        }));
        (files, if host.is_some() { self.edits } else { Vec::new() })
    }
}

fn record_edit(id: &str, (domain, record): (&'static str, Option<&Value>)) -> Edit {
    Edit::Record { domain, id: id.to_owned(), record: record.cloned() }
}

/// Where `id` stands, as the edits that would put it there.
fn as_edits(registry: &Registry, id: &str) -> [Edit; 3] {
    let follower = |list: &[String]| list.iter().position(|listed| listed == id).map(|at| list.get(at + 1).cloned());
    let place = registry.workspaces.iter().find_map(|it| Some((it.id.clone(), follower(&it.session_ids)?)));
    let ((workspace, before), pin) = (place.unzip(), follower(&registry.pinned));
    [
        Edit::Place { id: id.to_owned(), workspace, before: before.flatten() },
        Edit::Archive { id: id.to_owned(), archived: follower(&registry.archived).is_some() },
        Edit::Pin { id: id.to_owned(), pinned: pin.is_some(), before: pin.flatten() },
    ]
}
