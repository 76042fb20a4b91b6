//! Plans that keep a conversation in the home: archive, pin, rename and move.

use std::collections::HashSet;

use api::{Action, Code, Destination, Outcome, Position, Problem, SessionRef};

use super::{Goals, Plan};
use crate::catalog::{Snapshot, Stored, require_joinable, works_in};
use crate::change::goal::{Place, Want};
use crate::change::slot::Slot;
use crate::change::standing;
use crate::problem::{Result, require};

/// Refuses a conversation that cannot have a place in the registry.
fn require_listable(snapshot: &Snapshot, session: &SessionRef) -> Result<()> {
    require(snapshot.find(session)?.subagent_of().is_none(), Code::FollowsParent)?;
    snapshot.settled_registry().map(drop)
}

pub fn archive(snapshot: &Snapshot, sessions: &[SessionRef], now: i64) -> Plan {
    Plan::for_each(Action::Archive, snapshot, sessions, |session| {
        require_listable(snapshot, session)?;
        require(standing::archive_mark(snapshot, &session.id).is_none(), Code::Unchanged)?;
        let undo: Vec<_> = [Want::NotArchived].into_iter().chain(standing::pin(snapshot, &session.id)).collect();
        Ok(Goals::new([Want::Archived { since: Some(now), slot: Slot::LAST }], undo))
    })
}

pub fn restore(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    Plan::for_each(Action::Restore, snapshot, sessions, |session| {
        snapshot.settled_registry()?;
        let mark = standing::archive_mark(snapshot, &session.id);
        require(mark.is_none() || snapshot.sessions.contains_key(&session.id), Code::LogMissing)?;
        snapshot.find(session)?;
        Ok(Goals::new([Want::NotArchived], [mark.ok_or(Code::Unchanged)?]))
    })
}

pub fn pin(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    Plan::for_each(Action::Pin, snapshot, sessions, |session| {
        require_listable(snapshot, session)?;
        require(snapshot.has_pins(), Code::NoPins)?;
        require(standing::pin(snapshot, &session.id).is_none(), Code::Unchanged)?;
        Ok(Goals::new([Want::Pinned(Slot::First)], [Want::NotPinned]))
    })
}

pub fn unpin(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    Plan::for_each(Action::Unpin, snapshot, sessions, |session| {
        require_listable(snapshot, session)?;
        Ok(Goals::new([Want::NotPinned], [standing::pin(snapshot, &session.id).ok_or(Code::Unchanged)?]))
    })
}

pub fn rename(snapshot: &Snapshot, session: &SessionRef, typed: &str) -> Plan {
    Plan::for_each(Action::Rename, snapshot, std::slice::from_ref(session), |session| {
        let before = snapshot.find(session)?.summary()?.title.clone();
        require(api::title_bytes(typed) <= api::TITLE_BYTES, Code::TitleTooLong)?;
        let title = Some(dsh::log::normalize_title(typed)).filter(|title| !title.is_empty());
        require(title.is_some(), Code::EmptyTitle)?;
        require(title != before, Code::Unchanged)?;
        Ok(Goals { title: title.clone(), ..Goals::new([Want::Titled(title)], [Want::Titled(before)]) })
    })
}

pub fn relocate(snapshot: &Snapshot, sessions: &[SessionRef], to: &Destination, position: Option<&Position>) -> Plan {
    let Destination::Workspace(id) = to else {
        return Plan::for_each(Action::Move { workspace: None }, snapshot, sessions, |session| {
            require_listable(snapshot, session)?;
            let before = standing::membership(snapshot, &session.id);
            require(matches!(before, Want::Member { .. }), Code::Unchanged)?;
            Ok(Goals::new([Want::Ungrouped { on_purpose: true }], [before]))
        });
    };
    let target = snapshot.readable_registry().and_then(|registry| registry.workspace(id));
    let members = target.map_or(&[][..], |target| &target.session_ids);
    let slot = slot_in(members, sessions, position);
    let joinable = target.map(|target| require_joinable(&target.path));
    let mut newcomers = false;
    let mut plan = Plan::for_each(Action::Reorder, snapshot, sessions, |session| {
        require_listable(snapshot, session)?;
        let stored = snapshot.find(session)?;
        let target = target.ok_or(Code::NoSuchWorkspace)?;
        let member = Want::Member { workspace: id.clone(), slot: slot.clone()? };
        let mut goals = Goals::new([member], [standing::membership(snapshot, &session.id)]);
        if snapshot.standings().workspace_of.get(&session.id) == Some(id) && works_in(stored, &target.path) {
            return require(position.is_some(), Code::Unchanged).map(|()| goals);
        }
        newcomers = true;
        joinable.clone().transpose()?;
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
    } else if is_in_order(members, &plan, position) {
        plan.leave_out_all(Outcome::Skipped, &Code::Unchanged.into());
    }
    if slot == Ok(Slot::First) {
        plan.entries.reverse();
    }
    plan
}

/// Whether the members that `plan` reorders are where it would put them.
fn is_in_order(members: &[String], plan: &Plan, position: Option<&Position>) -> bool {
    let moving: Vec<_> = plan.active().map(|entry| &entry.item.session.id).collect();
    let is_moving: HashSet<_> = moving.iter().copied().collect();
    let anchor = members.iter().position(|id| matches!(position, Some(Position::Before(anchor)) if anchor == id));
    let (before, after) = members.split_at(anchor.unwrap_or(members.len()));
    let stays = |id: &&String| !is_moving.contains(id);
    before.iter().filter(stays).chain(moving.iter().copied()).chain(after.iter().filter(stays)).eq(members)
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
    Ok(Slot::before(&members[from..].iter().filter(|id| !moving.contains(id)).collect::<Vec<_>>()))
}

/// The goal that takes its files back to where they are, and how many subagents it has.
pub fn way_back(snapshot: &Snapshot, id: &str, stored: &Stored) -> Result<(Want, usize)> {
    let own_place = |(id, stored): (&str, &std::sync::Arc<Stored>)| Ok((id.to_owned(), place_of(stored)?));
    let subagents = snapshot.subagents_of(id).into_iter().map(own_place).collect::<Result<Vec<_>>>()?;
    let count = subagents.len();
    Ok((Want::Located { place: place_of(stored)?, subagents }, count))
}

pub fn place_of(stored: &Stored) -> Result<Place> {
    let cwd = stored.sound_header()?.cwd.clone();
    Ok(Place { cwd, working_directory: stored.working_directory()?.map(|it| it.cwd.clone()) })
}
