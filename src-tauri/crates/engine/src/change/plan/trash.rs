//! Plans that put conversations into the trash and take them out again.

use std::collections::{HashMap, HashSet};

use api::{Action, Code, Destination, SessionRef};

use super::{Entry, Goals, Plan};
use crate::catalog::Snapshot;
use crate::change::goal::{Instead, Want};
use crate::change::standing;
use crate::own::Vault;
use crate::own::trash::{Name, Trashed};
use crate::problem::{Result, require};

pub fn delete(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    Plan::for_each(Action::Delete, snapshot, &without_followers(snapshot, sessions), |session| {
        deletable(snapshot, session)?;
        let item = Name::fresh();
        let goals = Goals::new([Want::Trashed { item: item.clone() }], [Want::Untrashed { item, instead: None }]);
        Ok(Goals { subagents: snapshot.subagents_of(&session.id).len(), ..goals })
    })
}

/// It has a log, or records that outlived one.
pub fn deletable(snapshot: &Snapshot, session: &SessionRef) -> Result<()> {
    if snapshot.sessions.contains_key(&session.id) {
        return snapshot.find(session).map(drop);
    }
    // Its log may be in a directory that cannot be listed.
    snapshot.unlisted.first().cloned().map_or(Ok(()), Err)?;
    require(standing::is_recorded(snapshot, &session.id), Code::NoSuchSession)
}

/// Leaves out the subagents that go with a parent anyway.
pub fn without_followers(snapshot: &Snapshot, sessions: &[SessionRef]) -> Vec<SessionRef> {
    let mut followers = HashSet::new();
    for session in sessions.iter().filter(|session| snapshot.find(session).is_ok()) {
        if !followers.contains(session.id.as_str()) {
            followers.extend(snapshot.subagents_of(&session.id).into_iter().map(|(id, _)| id));
        }
    }
    sessions.iter().filter(|session| !followers.contains(session.id.as_str())).cloned().collect()
}

/// For each name, the trash item with that id, or else the newest that holds that conversation.
pub fn look_up<'a>(trash: &'a [Trashed], names: &'a [String]) -> Vec<(&'a String, Option<&'a Trashed>)> {
    let by_session = trash.iter().rev().map(|item| (item.session().id, item));
    let by_name: HashMap<_, _> =
        by_session.chain(trash.iter().map(|item| (item.id.as_str().to_owned(), item))).collect();
    let mut seen = HashSet::new();
    let found = names.iter().map(|name| (name, by_name.get(name).copied()));
    found.filter(|(_, item)| item.is_none_or(|item| seen.insert(&item.id))).collect()
}

pub fn trash_item_ids(vault: &Vault, names: &[String]) -> Result<Vec<String>> {
    let trash = Trashed::all(vault)?;
    Ok(look_up(&trash, names)
        .into_iter()
        .map(|(name, item)| item.map_or(&**name, |it| it.id.as_str()).to_owned())
        .collect())
}

pub fn restore(snapshot: &Snapshot, names: &[String], to: Option<&Destination>) -> Result<Plan> {
    let instead = to.map(|to| match to {
        Destination::Workspace(id) => Instead::Workspace(id.clone()),
        Destination::Ungrouped => Instead::Ungrouped,
    });
    let trash = Trashed::all(&snapshot.vault)?;
    let mut found: Vec<_> = look_up(&trash, names).into_iter().enumerate().collect();
    // Each goes back among the neighbours that it had: the last deleted first, and from the end of a list.
    found.sort_by_key(|(_, (_, item))| {
        let manifest = item.and_then(Trashed::readable)?;
        let depth = |want: &Want| if let Want::Member { slot, .. } = want { Some(slot.depth()) } else { None };
        Some((std::cmp::Reverse(manifest.deleted_at), manifest.members.first()?.standing.iter().find_map(depth)))
    });
    let entry = |(asked, (name, item)): (usize, (&String, Option<&Trashed>))| {
        let Some(item) = item else { return Entry::new(asked, name.into(), None, Err(Code::NotInTrash.into())) };
        let goals = item.required().map(|manifest| Goals {
            subagents: manifest.members.len().saturating_sub(1),
            ..Goals::new(
                [Want::Untrashed { item: item.id.clone(), instead: instead.clone() }],
                [Want::Trashed { item: item.id.clone() }],
            )
        });
        Entry::new(asked, item.session(), item.readable().and_then(|manifest| manifest.title.clone()), goals)
    };
    Ok(Plan::new(Action::RestoreFromTrash, found.into_iter().map(entry).collect()))
}
