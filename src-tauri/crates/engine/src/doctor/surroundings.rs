//! What the rest of the home contributes to the diagnosis and the repair of one log.

use std::cmp::Reverse;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use api::{Operation, Role, SessionId};
use dsh::log::{Header, NEWEST_FORMAT};
use dsh::naming::project_key;
use dsh::records::cache;
use dsh::release::Release;
use dsh::repair::{Diagnosis, Installed, Parting, Relative, Surroundings};

use super::Patient;
use crate::catalog::Conversation;
use crate::id_hash::IdHash;
use crate::store::originals;

/// How many forks of a damaged conversation are read for what it has lost.
const FORKS: usize = 8;

pub fn with<T>(patient: &Patient<'_>, conversation: &Conversation, work: impl FnOnce(Surroundings<'_>) -> T) -> T {
    work(Surroundings {
        home: Some(&patient.snapshot.home),
        header: lost_header(patient, conversation),
        relatives: &|| relatives(patient, conversation),
        installed: installed(patient),
    })
}

/// Changes when anything does that `diagnosis` depends on, besides the log itself.
pub fn stamp(patient: &Patient<'_>, conversation: &Conversation, diagnosis: &Diagnosis) -> u64 {
    let mut hasher = DefaultHasher::new();
    let mut add = |path: &Path| {
        let file = path.metadata().ok();
        (path, file.map(|it| (it.len(), it.modified().ok(), it.permissions().readonly()))).hash(&mut hasher);
    };
    diagnosis.images.iter().for_each(|image| add(image));
    if diagnosis.depends_on_relatives {
        relatives(patient, conversation).iter().for_each(|relative| add(&relative.log().path));
    }
    diagnosis.depends_on_installed.then(|| installed(patient)).hash(&mut hasher);
    hasher.finish()
}

fn installed(patient: &Patient<'_>) -> Installed {
    match patient.release() {
        Some(release) if *release > Release::newest_known() => Installed::Newer,
        Some(release) if release.newest_format() == NEWEST_FORMAT => Installed::Known,
        // One that cannot read the newest format says nothing about what is in it.
        _ => Installed::Unknown,
    }
}

/// None for a plain fork, and for a conversation that is none.
fn parting_of(patient: &Patient<'_>, conversation: &Conversation) -> Option<Parting> {
    // A plugin's marker is in the log.
    _ = conversation.summary();
    let link = match conversation.header() {
        Some(_) => patient.snapshot.link_of(conversation)?,
        None => patient.snapshot.links.as_ref().ok()?.links.get(&IdHash::of(conversation.id().as_str()))?.clone(),
    };
    let is_in_reply = link.making.edited.is_some_and(|role| role != Role::User);
    let turn = link.ancestors.first()?.turn.into();
    (link.making.operation != Operation::Fork).then_some(Parting { turn, is_in_reply })
}

/// Those with the very same events come first.
fn relatives(patient: &Patient<'_>, conversation: &Conversation) -> Vec<Relative> {
    let (sessions, id, format) = (&patient.snapshot.sessions, conversation.id(), conversation.dir.newest().format);
    // A repair renumbers, so the events are as they were shared in the first log that was replaced after the fork.
    let logs_of = |id: &SessionId, since: i64| {
        let present = sessions.get(id).into_iter().flat_map(|it| it.dir.logs.clone());
        let kept = originals::logs_of(&patient.snapshot.store, id, since);
        kept.into_iter().chain(present).filter(|log| log.format == format).collect::<Vec<_>>()
    };
    let parent = origin(conversation).map(|(parent, forked_at)| logs_of(&parent.into(), forked_at)).unwrap_or_default();
    let mut forks = Vec::new();
    for (key, other) in sessions {
        if let Some((parent, forked_at)) = origin(other)
            && parent == id
            && other.dir.logs.iter().any(|log| log.format == format)
        {
            forks.push((forked_at, key));
        }
    }
    // The latest are likely to have inherited the most.
    forks.sort_by_key(|&(forked_at, key)| (Reverse(forked_at), key));
    let forks = forks.into_iter().take(FORKS).flat_map(|(_, key)| {
        let parting = parting_of(patient, &sessions[key]);
        logs_of(key, 0).into_iter().map(move |log| match parting {
            Some(parting) => Relative::Version(log, parting),
            None => Relative::Fork(log),
        })
    });
    let own_parting = parting_of(patient, conversation);
    let parent = parent.into_iter().map(|log| match own_parting {
        Some(parting) => Relative::Source(log, parting),
        None => Relative::Parent(log),
    });
    let older =
        conversation.dir.logs.iter().rev().filter(|log| log.format < format).cloned().map(Relative::OlderGeneration);
    parent.chain(forks).chain(older).collect()
}

/// The conversation that it has inherited events from, and when.
fn origin(conversation: &Conversation) -> Option<(&str, i64)> {
    let header = conversation.header().filter(|it| it.seed_length.is_some() || it.is_seeded == Some(true))?;
    Some((header.parent_session.as_deref()?, header.created_at))
}

/// What the rest of the home says that a lost header was.
fn lost_header(patient: &Patient<'_>, conversation: &Conversation) -> Option<Header> {
    let snapshot = patient.snapshot;
    if conversation.header().is_some() {
        return None;
    }
    let (id, log, project) =
        (conversation.id(), conversation.dir.newest(), conversation.dir.path.parent()?.file_name()?);
    let older = conversation.dir.logs.iter().rev().find_map(|log| dsh::log::Opening::read(log).ok()?.header);
    if let Some(older) = older {
        return Some(older.in_format(log.format));
    }
    let records = patient.records_of(&id).unwrap_or_default();
    let record = records.cached().unwrap_or_default();
    let workspaces = || snapshot.registered_workspaces().iter();
    let listed = workspaces()
        .filter(|it| it.session_ids.iter().any(|member| *member == id))
        .chain(workspaces())
        .map(|it| it.path.as_str());
    let mut folders =
        cache::cwd(record).into_iter().chain(listed).chain(snapshot.sessions.values().filter_map(|it| it.cwd()));
    let cwd = folders.find(|cwd| project_key(Some(cwd)).as_str() == project)?.to_owned();
    let modified = crate::clock::milliseconds(conversation.dir.modified);
    Some(cache::lost_header(record, id.into(), log.format, cwd, modified))
}
