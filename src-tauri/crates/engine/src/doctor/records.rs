//! Whether the records agree with the logs, which are the truth.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use api::Severity::{CannotOpen, Untidy};
use api::{Cure, FindingKind as Kind, Remedy, SessionId};
use dsh::records::cache::{self, Accepted};
use dsh::records::{Registry, Table};
use rayon::prelude::*;

use super::record_files::real_folder;
use super::{Case, Exam, workspaces};
use crate::catalog::Conversation;
use crate::change::{Tables, lists};
use crate::goal::{Goal, Slot};
use crate::problem::{Or, Result};

pub type Sessions<'a> = [(&'a SessionId, &'a Arc<Conversation>)];

/// `sound` are the conversations whose files are in order. Nothing is judged unless every record file can be read.
pub fn examine<'a>(exam: Exam<'a>, sound: &Sessions<'a>, unsettled: &HashSet<SessionId>) -> Result<Vec<Case<'a>>> {
    let snapshot = exam.snapshot;
    let misnamed = workspaces::misnamed(snapshot);
    let mut cases = missing_folders(exam);
    cases.extend(sound.iter().filter_map(|(id, conversation)| orphan(exam, id, conversation, unsettled)));
    let registry = snapshot.settled_registry().ok().filter(|it| it.faults().is_empty() && snapshot.marks.is_ok());
    let are_sound = |Tables { old_cache, feedback }: &&Tables| {
        let has_old_cache = Table::old_cache_file(&snapshot.home).exists();
        old_cache.as_ref().map_or(!has_old_cache, |it| it.fault(true).is_none())
            && feedback.as_ref().is_none_or(|it| it.fault(false).is_none())
    };
    let Some((registry, tables)) = registry.zip(exam.patient.tables().ok().filter(are_sound)) else { return Ok(cases) };
    cases.extend(ghosts(exam, registry, tables, unsettled)?);
    // Their members are where they belong, and it is the workspace that is wrong.
    cases.retain(|case| {
        case.finding.kind != Kind::FolderMissing || misnamed.iter().all(|it| it.workspace.path != case.finding.path)
    });
    let members: HashSet<_> = misnamed.iter().flat_map(|it| &it.workspace.session_ids).map(String::as_str).collect();
    let others: Vec<_> = sound.iter().filter(|(id, _)| !members.contains(id.as_str())).copied().collect();
    cases.extend(memberships(exam, registry, &others));
    cases.extend(misnamed.into_iter().map(|it| it.into_case(exam)));
    let layout = CacheLayout::of(&snapshot.home);
    let stale = sound
        .par_iter()
        .filter_map(|&(id, conversation)| Some((id, conversation, staleness(exam, tables, layout, id, conversation)?)));
    cases.extend(stale.collect::<Vec<_>>().into_iter().map(|(id, conversation, detail)| {
        let case = Case::new(Kind::StaleCache, Untidy, Cure::Auto, &conversation.dir.path, detail).of(id, conversation);
        case.offer(Remedy::Relist, move || {
            let undo = Goal::Records(Box::new(tables.records_of(&snapshot.home, id)?));
            Ok(exam.treatment(Some(id)).goal(Goal::TitleCached, [undo]))
        })
    }));
    Ok(cases)
}

/// Never a reason to remove anything: the drive may only be unplugged.
fn missing_folders(exam: Exam<'_>) -> Vec<Case<'_>> {
    let workspaces = exam.snapshot.registered_workspaces().iter();
    let mut folders: BTreeMap<&str, (Option<&String>, usize)> =
        workspaces.map(|it| (&*it.path, (Some(&it.title), 0))).collect();
    let mut own_path = HashMap::new();
    for workspace in exam.snapshot.registered_workspaces().iter().filter(|it| dsh::folders::is_missing(&it.path)) {
        own_path.extend(exam.snapshot.aliases_of(workspace).into_iter().map(|alias| (alias, &*workspace.path)));
    }
    for cwd in exam.snapshot.sessions.values().filter(|it| it.subagent_of().is_none()).filter_map(|it| it.cwd()) {
        folders.entry(own_path.get(cwd).unwrap_or(&cwd)).or_default().1 += 1;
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
    folders.into_iter().filter(|(path, _)| dsh::folders::is_missing(path)).map(case).collect()
}

fn orphan<'a>(
    exam: Exam<'a>,
    id: &'a SessionId,
    conversation: &Conversation,
    unsettled: &HashSet<SessionId>,
) -> Option<Case<'a>> {
    let parent = conversation
        .subagent_of()
        .filter(|it| !exam.snapshot.sessions.contains_key(*it) && !unsettled.contains(*it))?;
    let case = Case::new(
        Kind::OrphanSubagent,
        Untidy,
        Cure::Report,
        &conversation.dir.path,
        format!("its parent was {parent}"),
    );
    Some(case.of(id, conversation).offer(Remedy::Trash, move || Ok(exam.treatment(Some(id)).trash())))
}

fn ghosts<'a>(
    exam: Exam<'a>,
    registry: &Registry,
    tables: &Tables,
    unsettled: &HashSet<SessionId>,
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
    let is_gone = |id: &SessionId| {
        !snapshot.sessions.contains_key(id)
            && !unsettled.contains(id)
            && !named.contains(&*dsh::naming::escape_id(id.as_str()))
    };
    let case = |id: SessionId| {
        let records = tables.records_of(&snapshot.home, &id);
        let title = records.as_ref().ok().and_then(|records| records.title());
        let case = Case::new(Kind::Ghost, Untidy, Cure::Auto, &snapshot.home.storages(), format!("{id} has no log"));
        case.about((&id).into(), title).offer(Remedy::Forget, move || {
            let undo = [Goal::InLists(lists::all(snapshot, &id)), Goal::Records(Box::new(records.clone()?))];
            Ok(exam.treatment(Some(&id)).goal(Goal::Unrecorded, undo))
        })
    };
    Ok(ids.into_iter().map(SessionId::from).filter(is_gone).map(case).collect())
}

fn memberships<'a>(exam: Exam<'a>, registry: &'a Registry, sound: &Sessions<'a>) -> Vec<Case<'a>> {
    let listed_in: HashMap<_, _> =
        registry.workspaces.iter().flat_map(|it| it.session_ids.iter().map(move |id| (id.as_str(), it))).collect();
    let (mut real, mut cases) = (HashMap::new(), Vec::new());
    let mut top_level: Vec<_> = sound.iter().filter(|(_, conversation)| conversation.subagent_of().is_none()).collect();
    // Each goes to the front, so the newest ends up first.
    top_level.sort_by_key(|(_, conversation)| conversation.header().map(|header| header.created_at));
    for &(id, conversation) in top_level {
        let Some(cwd) =
            conversation.cwd().filter(|_| !exam.is_fresh(conversation.header().map_or(0, |it| it.created_at)))
        else {
            continue;
        };
        let (folder, exists) = real.entry(cwd).or_insert_with(|| (real_folder(cwd), dsh::folders::is_there(cwd)));
        let (listed, home) =
            (listed_in.get(id.as_str()).copied(), registry.workspaces.iter().find(|it| it.path == *folder));
        let on_purpose = exam.snapshot.marks.iter().any(|marks| marks.ungrouped.contains(id));
        let goal = match (listed, home) {
            _ if !*exists => continue,
            (Some(listed), home) if home.is_some_and(|it| it.id == listed.id) || listed.path == cwd => continue,
            (None, Some(_)) if on_purpose => continue,
            (_, Some(home)) => Goal::Member { workspace: home.id.clone().into(), slot: Slot::First },
            (Some(listed), None) if real_folder(&listed.path) != *folder => Goal::Ungrouped { on_purpose: false },
            _ => continue,
        };
        let kind = if listed.is_some() { Kind::WrongWorkspace } else { Kind::MissingMembership };
        let case = Case::new(kind, Untidy, Cure::Auto, &conversation.dir.path, format!("it works in {cwd}"))
            .of(id, conversation);
        cases.push(case.offer(Remedy::Regroup, move || {
            let undo = Goal::InLists(vec![lists::membership(exam.snapshot, id)]);
            Ok(exam.treatment(Some(id)).goal(Goal::InLists(vec![goal.clone()]), [undo]))
        }));
    }
    cases
}

/// What is wrong with its cache record or its ratings.
fn staleness(
    exam: Exam<'_>,
    tables: &Tables,
    layout: CacheLayout,
    id: &SessionId,
    conversation: &Conversation,
) -> Option<&'static str> {
    let (header, summary) = (conversation.header()?, conversation.summary().ok()?);
    if exam.is_fresh(crate::clock::milliseconds(conversation.dir.modified)) {
        return None;
    }
    let cwd = conversation.cwd();
    // None where DSH keeps no record of it.
    let record = match layout.has_files {
        true => cache::file(&exam.snapshot.home, id.as_str()).map(|file| Accepted::read(&file)),
        false => tables.old_cache.as_ref().map(|table| Accepted::of(table.get(id.as_str())?)),
    };
    // DSH writes the record when a turn ends.
    let has_title =
        conversation.subagent_of().is_none() && summary.title.is_some() && summary.turn.open_since.is_none();
    let is_looked_up = layout.has_files && (layout.is_used_for_forks || !cache::is_seeded(header));
    let of_record = match record {
        Some(Some(record)) if cache::names_another_folder(&record.identity, header, cwd) => {
            Some("its cache record names another folder")
        }
        Some(Some(record)) if has_title => {
            let untitled = record.has_lost_title(summary).then_some("its cache record has no title");
            record.mismatch(header, exam.host_format, is_looked_up).or(untitled)
        }
        // One that another program holds may be sound.
        Some(None) if has_title && tables.records_of(&exam.snapshot.home, id).is_ok() => {
            Some("it has no valid cache record")
        }
        _ => None,
    };
    let ratings = tables.feedback.as_ref().and_then(|table| table.get(id.as_str()));
    let are_elsewhere = ratings.is_some_and(|it| dsh::records::feedback::names_another_folder(it, header, cwd));
    of_record.or(are_elsewhere.then_some("its ratings name another folder"))
}

#[derive(Clone, Copy)]
struct CacheLayout {
    /// One for each record.
    has_files: bool,
    is_used_for_forks: bool,
}

impl CacheLayout {
    fn of(home: &dsh::Home) -> Self {
        let is_used_for_forks = dsh::release::last_started(home)
            .is_none_or(|release| dsh::format::lists_forks_from_the_cache(release.newest_format()));
        Self { has_files: cache::dir(home).is_dir(), is_used_for_forks }
    }
}
