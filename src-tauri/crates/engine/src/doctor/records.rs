//! Whether the records agree with the logs, which are the truth.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use api::Severity::{CannotOpen, Untidy};
use api::{Cure, FindingKind as Kind, Remedy};
use dsh::records::{Registry, Table, cache};
use serde_json::Value;

use super::record_files::real_folder;
use super::{Case, Exam};
use crate::catalog::Stored;
use crate::change::goal::Want;
use crate::change::slot::Slot;
use crate::change::standing;
use crate::own::trash::SessionRecords;
use crate::problem::{Or, Result};

pub type Sessions<'a> = [(&'a String, &'a Arc<Stored>)];

struct Tables {
    old_cache: Option<Table>,
    feedback: Option<Table>,
}

impl Tables {
    fn records_of(&self, exam: Exam<'_>, id: &str) -> SessionRecords {
        let cache_file = cache::file(&exam.snapshot.home, id).and_then(|file| cache::read_file(&file).ok()?);
        let [old_cache, feedback] = [&self.old_cache, &self.feedback].map(|table| table.as_ref()?.get(id).cloned());
        SessionRecords { cache_file, old_cache, feedback }
    }
}

/// `sound` are the conversations whose files are in order. Nothing is judged unless every record file can be read.
pub fn examine<'a>(exam: Exam<'a>, sound: &Sessions<'a>, unsettled: &HashSet<String>) -> Result<Vec<Case<'a>>> {
    let snapshot = exam.snapshot;
    let mut cases = missing_folders(exam);
    cases.extend(sound.iter().filter_map(|(id, stored)| orphan(exam, id, stored, unsettled)));
    let files = [Table::old_cache_file(&snapshot.home), Table::feedback_file(&snapshot.home)];
    let registry = snapshot.settled_registry().ok().filter(|it| it.faults().is_empty() && snapshot.marks.is_ok());
    let Some((registry, [Ok(old_cache), Ok(feedback)])) = registry.map(|it| (it, files.map(|file| Table::read(&file))))
    else {
        return Ok(cases);
    };
    if [(&old_cache, true), (&feedback, false)]
        .iter()
        .any(|(table, is_cache)| table.iter().any(|it| it.fault(*is_cache).is_some()))
    {
        return Ok(cases);
    }
    let tables = Tables { old_cache, feedback };
    cases.extend(ghosts(exam, registry, &tables, unsettled)?);
    cases.extend(memberships(exam, registry, sound));
    cases.extend(sound.iter().filter_map(|(id, stored)| stale_cache(exam, &tables, id, stored)));
    Ok(cases)
}

/// Never a reason to remove anything: the drive may only be unplugged.
fn missing_folders(exam: Exam<'_>) -> Vec<Case<'_>> {
    let workspaces = exam.snapshot.readable_registry().into_iter().flat_map(|registry| &registry.workspaces);
    let mut folders: BTreeMap<&str, (Option<&String>, usize)> =
        workspaces.map(|it| (&*it.path, (Some(&it.title), 0))).collect();
    for cwd in exam.snapshot.sessions.values().filter(|it| it.subagent_of().is_none()).filter_map(|it| it.cwd()) {
        folders.entry(cwd).or_default().1 += 1;
    }
    let case = |(path, (title, count)): (&str, (Option<&String>, usize))| {
        let mut case = Case::new(
            Kind::FolderMissing,
            Untidy,
            Cure::Report,
            path.as_ref(),
            format!("conversations in it: {count}"),
        );
        case.finding.title = title.cloned();
        case.finding.severity = if count > 0 { CannotOpen } else { Untidy };
        case
    };
    folders.into_iter().filter(|(path, _)| !Path::new(path).is_dir()).map(case).collect()
}

fn orphan<'a>(exam: Exam<'a>, id: &'a str, stored: &Stored, unsettled: &HashSet<String>) -> Option<Case<'a>> {
    let parent =
        stored.subagent_of().filter(|it| !exam.snapshot.sessions.contains_key(*it) && !unsettled.contains(*it))?;
    let case =
        Case::new(Kind::OrphanSubagent, Untidy, Cure::Report, &stored.dir.path, format!("its parent was {parent}"));
    Some(case.of(id, stored).offer(Remedy::Trash, move || Ok(exam.treatment(Some(id)).trash())))
}

fn ghosts<'a>(
    exam: Exam<'a>,
    registry: &Registry,
    tables: &Tables,
    unsettled: &HashSet<String>,
) -> Result<Vec<Case<'a>>> {
    let snapshot = exam.snapshot;
    // With no log at all, the conversations are more likely kept somewhere else than all gone.
    if snapshot.sessions.is_empty() {
        return Ok(Vec::new());
    }
    let mut ids: BTreeSet<_> = registry.archived.iter().chain(&registry.pinned).cloned().collect();
    // A running DSH lists a new conversation before it writes its log.
    let listed = registry.workspaces.iter().filter(|it| !it.updated_at().is_some_and(|time| exam.is_fresh(time)));
    ids.extend(listed.flat_map(|workspace| workspace.session_ids.clone()));
    ids.extend([&tables.old_cache, &tables.feedback].into_iter().flatten().flat_map(Table::ids).cloned());
    ids.extend(cache::ids(&snapshot.home).or_io()?);
    // A directory that has the id for its name and some log in it is no ghost, whatever that log says.
    let named: HashSet<_> = snapshot.sessions.values().filter_map(|it| it.dir.path.file_name()?.to_str()).collect();
    let is_gone = |id: &String| {
        !snapshot.sessions.contains_key(id) && !unsettled.contains(id) && !named.contains(&*dsh::naming::escape_id(id))
    };
    let case = |id: String| {
        let records = tables.records_of(exam, &id);
        let cached = records.cache_file.as_ref().map(|file| &file["record"]).or(records.old_cache.as_ref());
        let title = cached.and_then(|record| record["rows"]["title"]["val"].as_str()).map(dsh::json::readable);
        let case = Case::new(Kind::Ghost, Untidy, Cure::Auto, &snapshot.home.storages(), format!("{id} has no log"));
        case.about(id.as_str().into(), title).offer(Remedy::Forget, move || {
            let undo = [Want::Standing(standing::all(snapshot, &id)), Want::Records(Box::new(records.clone()))];
            Ok(exam.treatment(Some(&id)).want(Want::Unrecorded, undo))
        })
    };
    Ok(ids.into_iter().filter(is_gone).map(case).collect())
}

fn memberships<'a>(exam: Exam<'a>, registry: &'a Registry, sound: &Sessions<'a>) -> Vec<Case<'a>> {
    let listed_in: HashMap<_, _> =
        registry.workspaces.iter().flat_map(|it| it.session_ids.iter().map(move |id| (id, it))).collect();
    let (mut real, mut cases) = (HashMap::new(), Vec::new());
    let mut top_level: Vec<_> = sound.iter().filter(|(_, stored)| stored.subagent_of().is_none()).collect();
    // Each goes to the front, so the newest ends up first.
    top_level.sort_by_key(|(_, stored)| stored.header().map(|header| header.created_at));
    for &(id, stored) in top_level {
        let Some(cwd) = stored.cwd().filter(|_| !exam.is_fresh(stored.header().map_or(0, |it| it.created_at))) else {
            continue;
        };
        let (folder, exists) = real.entry(cwd).or_insert_with(|| (real_folder(cwd), Path::new(cwd).is_dir()));
        let (listed, home) = (listed_in.get(id).copied(), registry.workspaces.iter().find(|it| it.path == *folder));
        let on_purpose = exam.snapshot.marks.iter().any(|marks| marks.ungrouped.contains(id));
        let want = match (listed, home) {
            _ if !*exists => continue,
            (Some(listed), home) if home.is_some_and(|it| it.id == listed.id) || listed.path == cwd => continue,
            (None, Some(_)) if on_purpose => continue,
            (_, Some(home)) => Want::Member { workspace: home.id.clone(), slot: Slot::First },
            (Some(listed), None) if real_folder(&listed.path) != *folder => Want::Ungrouped { on_purpose: false },
            _ => continue,
        };
        let kind = if listed.is_some() { Kind::WrongWorkspace } else { Kind::MissingMembership };
        let case = Case::new(kind, Untidy, Cure::Auto, &stored.dir.path, format!("it works in {cwd}")).of(id, stored);
        cases.push(case.offer(Remedy::Regroup, move || {
            let undo = Want::Standing(vec![standing::membership(exam.snapshot, registry, id)]);
            Ok(exam.treatment(Some(id)).want(Want::Standing(vec![want.clone()]), [undo]))
        }));
    }
    cases
}

/// A record that only lags behind its log is how DSH works, and no fault.
fn stale_cache<'a>(exam: Exam<'a>, tables: &Tables, id: &'a str, stored: &'a Stored) -> Option<Case<'a>> {
    let (home, header) = (&exam.snapshot.home, stored.header()?);
    let records = tables.records_of(exam, id);
    let names_another_folder =
        |identity: &Value| cache::identifies(identity, header) && identity["cwd"].as_str() != stored.cwd();
    let in_use = match cache::dir(home).is_dir() {
        true => cache::file(home, id).map(|_| records.cache_file.as_ref().map(|file| &file["record"])),
        false => tables.old_cache.as_ref().map(|_| records.old_cache.as_ref()),
    };
    // DSH writes the record when a turn ends.
    let summary = stored.summary().ok()?;
    let has_title = stored.subagent_of().is_none() && summary.title.is_some() && summary.turn.open_since.is_none();
    let detail = match in_use {
        _ if exam.is_fresh(crate::milliseconds(stored.dir.modified)) => return None,
        Some(Some(record)) if names_another_folder(&record["identity"]) => "its cache record names another folder",
        Some(record) if has_title && !record.is_some_and(|it| cache::identifies(&it["identity"], header)) => {
            "it has no valid cache record"
        }
        _ if records.feedback.as_ref().is_some_and(|it| names_another_folder(&it["session"])) => {
            "its ratings name another folder"
        }
        _ => return None,
    };
    let case = Case::new(Kind::StaleCache, Untidy, Cure::Auto, &stored.dir.path, detail).of(id, stored);
    Some(case.offer(Remedy::Relist, move || {
        Ok(exam.treatment(Some(id)).want(Want::Listed, [Want::Records(Box::new(records.clone()))]))
    }))
}
