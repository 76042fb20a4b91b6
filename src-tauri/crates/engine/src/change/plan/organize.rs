//! Plans that keep a conversation in the home: archive, pin, rename and move.

use std::collections::HashSet;
use std::path::Path;

use api::{Action, Code, Destination, Position, Problem, SessionRef};
use dsh::records::Registry;

use super::{Goals, Plan};
use crate::catalog::{Snapshot, Stored, works_in};
use crate::change::goal::{Place, Want};
use crate::change::slot::Slot;
use crate::change::standing;
use crate::problem::{Result, require};

/// The registry, for a conversation that can have a place in it.
fn registry_for<'a>(snapshot: &'a Snapshot, session: &SessionRef) -> Result<&'a Registry> {
    require(snapshot.find(session)?.subagent_of().is_none(), Code::FollowsParent)?;
    snapshot.settled_registry()
}

pub fn archive(snapshot: &Snapshot, sessions: &[SessionRef], now: i64) -> Plan {
    Plan::for_each(Action::Archive, snapshot, sessions, |session| {
        let registry = registry_for(snapshot, session)?;
        require(!registry.archived.contains(&session.id), Code::Unchanged)?;
        let undo: Vec<_> = [Want::NotArchived].into_iter().chain(standing::pin(registry, &session.id)).collect();
        Ok(Goals::new([Want::Archived { since: Some(now), slot: Slot::LAST }], undo))
    })
}

pub fn restore(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    Plan::for_each(Action::Restore, snapshot, sessions, |session| {
        let mark = standing::archive_mark(snapshot, snapshot.settled_registry()?, &session.id);
        require(mark.is_none() || snapshot.sessions.contains_key(&session.id), Code::LogMissing)?;
        snapshot.find(session)?;
        Ok(Goals::new([Want::NotArchived], [mark.ok_or(Code::Unchanged)?]))
    })
}

pub fn pin(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    let has_pins = snapshot.has_pins();
    Plan::for_each(Action::Pin, snapshot, sessions, |session| {
        let registry = registry_for(snapshot, session)?;
        require(has_pins, Code::NoPins)?;
        require(!registry.pinned.contains(&session.id), Code::Unchanged)?;
        Ok(Goals::new([Want::Pinned(Slot::First)], [Want::NotPinned]))
    })
}

pub fn unpin(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    Plan::for_each(Action::Unpin, snapshot, sessions, |session| {
        let pin = standing::pin(registry_for(snapshot, session)?, &session.id);
        Ok(Goals::new([Want::NotPinned], [pin.ok_or(Code::Unchanged)?]))
    })
}

pub fn rename(snapshot: &Snapshot, session: &SessionRef, typed: &str) -> Plan {
    Plan::for_each(Action::Rename, snapshot, std::slice::from_ref(session), |session| {
        let before = snapshot.find(session)?.summary()?.title.clone();
        let title = Some(dsh::log::normalize_title(typed)).filter(|title| !title.is_empty());
        require(title.is_some(), Code::EmptyTitle)?;
        require(title != before, Code::Unchanged)?;
        Ok(Goals { title: title.clone(), ..Goals::new([Want::Titled(title)], [Want::Titled(before)]) })
    })
}

pub fn relocate(snapshot: &Snapshot, sessions: &[SessionRef], to: &Destination, position: Option<&Position>) -> Plan {
    let Destination::Workspace(id) = to else {
        return Plan::for_each(Action::Move { workspace: None }, snapshot, sessions, |session| {
            let before = standing::membership(snapshot, registry_for(snapshot, session)?, &session.id);
            require(matches!(before, Want::Member { .. }), Code::Unchanged)?;
            Ok(Goals::new([Want::Ungrouped { on_purpose: true }], [before]))
        });
    };
    let target = snapshot.readable_registry().and_then(|registry| registry.workspace(id));
    let members = target.map_or(&[][..], |target| &target.session_ids);
    let slot = slot_in(members, sessions, position);
    let mut newcomers = false;
    let mut plan = Plan::for_each(Action::Reorder, snapshot, sessions, |session| {
        let (stored, registry) = (snapshot.find(session)?, registry_for(snapshot, session)?);
        let target = target.ok_or(Code::NoSuchWorkspace)?;
        let member = Want::Member { workspace: id.clone(), slot: slot.clone()? };
        let mut goals = Goals::new([member], [standing::membership(snapshot, registry, &session.id)]);
        if members.contains(&session.id) && works_in(stored, &target.path) {
            return require(position.is_some(), Code::Unchanged).map(|()| goals);
        }
        newcomers = true;
        if !Path::new(&target.path).is_dir() {
            return Err(Problem::from(Code::FolderMissing).at(&target.path));
        }
        if stored.header().is_none() || !works_in(stored, &target.path) {
            let place = Place { cwd: Some(target.path.clone()), working_directory: None };
            let (back, subagents) = way_back(snapshot, &session.id, stored)?;
            goals.subagents = subagents;
            goals.wants.insert(0, Want::Located { place, subagents: Vec::new() });
            goals.undo.insert(0, back);
        }
        Ok(goals)
    });
    if newcomers {
        plan.action = Action::Move { workspace: target.map(|target| target.title.clone()) };
    }
    if slot == Ok(Slot::First) {
        plan.entries.reverse();
    }
    plan
}

fn slot_in(members: &[String], moving: &[SessionRef], position: Option<&Position>) -> Result<Slot> {
    let anchor = match position {
        None => return Ok(Slot::First),
        Some(Position::Last) => return Ok(Slot::LAST),
        Some(Position::Before(anchor)) => anchor,
    };
    let absent = || Problem::from(Code::NoSuchSession).because(format!("{anchor} is not in that workspace"));
    let from = members.iter().position(|member| member == anchor).ok_or_else(absent)?;
    let moving: HashSet<_> = moving.iter().map(|session| &session.id).collect();
    Ok(Slot::before(&members[from..].iter().filter(|id| !moving.contains(id)).cloned().collect::<Vec<_>>()))
}

/// The goal that takes its files back to where they are, and how many subagents it has.
pub fn way_back(snapshot: &Snapshot, id: &str, stored: &Stored) -> Result<(Want, usize)> {
    let own_place = |(id, stored): (&str, &std::sync::Arc<Stored>)| Ok((id.to_owned(), place_of(stored)?));
    let subagents = snapshot.subagents_of(id).into_iter().map(own_place).collect::<Result<Vec<_>>>()?;
    let count = subagents.len();
    Ok((Want::Located { place: place_of(stored)?, subagents }, count))
}

fn place_of(stored: &Stored) -> Result<Place> {
    let cwd = stored.sound_header()?.cwd.clone();
    Ok(Place { cwd, working_directory: stored.working_directory()?.map(|it| it.cwd.clone()) })
}
