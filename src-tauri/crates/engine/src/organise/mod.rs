//! Plans that keep a conversation in the home: archive, pin, rename and move. And those for workspaces.

mod relink;
pub mod workspaces;

use std::collections::HashSet;

use api::{Action, Code, Destination, Outcome, Position, Problem, SessionId, SessionRef, WorkspaceId};
use dsh::records::Workspace;
pub use relink::relink;

use crate::catalog::{Conversation, Snapshot, require_joinable, works_in};
use crate::change::{Plan, Planned, lists};
use crate::goal::{Folders, Goal, Slot};
use crate::problem::{Result, require};

/// Refuses a conversation that cannot have a place in the registry.
fn require_listable(snapshot: &Snapshot, session: &SessionRef) -> Result<()> {
    require(snapshot.find(session)?.subagent_of().is_none(), Code::FollowsParent)?;
    snapshot.settled_registry().map(drop)
}

pub fn archive(snapshot: &Snapshot, sessions: &[SessionRef], now: i64) -> Plan {
    Plan::for_each(Action::Archive, snapshot, sessions, |session| {
        require_listable(snapshot, session)?;
        require(lists::archive_mark(snapshot, &session.id).is_none(), Code::Unchanged)?;
        let undo: Vec<_> = [Goal::NotArchived].into_iter().chain(lists::pin(snapshot, &session.id)).collect();
        Ok(Planned::new([Goal::Archived { since: Some(now), slot: Slot::LAST }], undo))
    })
}

pub fn restore(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    Plan::for_each(Action::Restore, snapshot, sessions, |session| {
        snapshot.settled_registry()?;
        let mark = lists::archive_mark(snapshot, &session.id);
        require(mark.is_none() || snapshot.sessions.contains_key(&session.id), Code::LogMissing)?;
        snapshot.find(session)?;
        Ok(Planned::new([Goal::NotArchived], [mark.ok_or(Code::Unchanged)?]))
    })
}

pub fn pin(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    Plan::for_each(Action::Pin, snapshot, sessions, |session| {
        require_listable(snapshot, session)?;
        require(snapshot.has_pins(), Code::NoPins)?;
        require(lists::pin(snapshot, &session.id).is_none(), Code::Unchanged)?;
        Ok(Planned::new([Goal::Pinned(Slot::First)], [Goal::NotPinned]))
    })
}

pub fn unpin(snapshot: &Snapshot, sessions: &[SessionRef]) -> Plan {
    Plan::for_each(Action::Unpin, snapshot, sessions, |session| {
        require_listable(snapshot, session)?;
        Ok(Planned::new([Goal::NotPinned], [lists::pin(snapshot, &session.id).ok_or(Code::Unchanged)?]))
    })
}

pub fn rename(snapshot: &Snapshot, session: &SessionRef, typed: &str) -> Plan {
    Plan::for_each(Action::Rename, snapshot, std::slice::from_ref(session), |session| {
        let before = snapshot.find(session)?.summary()?.title.clone();
        require(api::title_bytes(typed) <= api::TITLE_BYTES, Code::TitleTooLong)?;
        let title = Some(dsh::log::normalize_title(typed)).filter(|title| !title.is_empty());
        require(title.is_some(), Code::EmptyTitle)?;
        require(title != before, Code::Unchanged)?;
        Ok(Planned { title: title.clone(), ..Planned::new([Goal::Titled(title)], [Goal::Titled(before)]) })
    })
}

pub fn relocate(snapshot: &Snapshot, sessions: &[SessionRef], to: &Destination, position: Option<&Position>) -> Plan {
    let Destination::Workspace(id) = to else {
        return Plan::for_each(Action::Move { workspace: None }, snapshot, sessions, |session| {
            require_listable(snapshot, session)?;
            let before = lists::membership(snapshot, &session.id);
            require(matches!(before, Goal::Member { .. }), Code::Unchanged)?;
            Ok(Planned::new([Goal::Ungrouped { on_purpose: true }], [before]))
        });
    };
    let target = snapshot.readable_registry().and_then(|registry| registry.workspace(id.as_str()));
    relocate_to(snapshot, sessions, id, target, position)
}

fn relocate_to(
    snapshot: &Snapshot,
    sessions: &[SessionRef],
    id: &WorkspaceId,
    target: Option<&Workspace>,
    position: Option<&Position>,
) -> Plan {
    let members = target.map_or(&[][..], |target| &target.session_ids);
    let slot = slot_in(members, sessions, position);
    let joinable = target.map(|target| require_joinable(&target.path));
    let mut newcomers = false;
    let mut plan = Plan::for_each(Action::Reorder, snapshot, sessions, |session| {
        require_listable(snapshot, session)?;
        let conversation = snapshot.find(session)?;
        let target = target.ok_or(Code::NoSuchWorkspace)?;
        let member = Goal::Member { workspace: id.clone(), slot: slot.clone()? };
        let mut planned = Planned::new([member], [lists::membership(snapshot, &session.id)]);
        if snapshot.list_ranks().workspace_of.get(&session.id) == Some(id) && works_in(conversation, &target.path) {
            return require(position.is_some(), Code::Unchanged).map(|()| planned);
        }
        newcomers = true;
        joinable.clone().transpose()?;
        if conversation.header().is_none() || !works_in(conversation, &target.path) {
            let place = Folders { cwd: Some(target.path.clone()), working_directory: None };
            let (back, subagents) = way_back(snapshot, &session.id, conversation)?;
            planned.subagents = subagents;
            planned.goals.insert(0, Goal::Located { place, subagents: Vec::new() });
            planned.undo.insert(0, back);
        }
        Ok(planned)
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
    let moving: Vec<_> =
        plan.active().filter_map(|entry| entry.item.about.session_id()).map(SessionId::as_str).collect();
    let is_moving: HashSet<_> = moving.iter().copied().collect();
    let anchor = members.iter().position(|id| matches!(position, Some(Position::Before(anchor)) if anchor == id));
    let (before, after) = members.split_at(anchor.unwrap_or(members.len()));
    let stays = |id: &&String| !is_moving.contains(id.as_str());
    let [before, after] = [before, after].map(|ids| ids.iter().filter(stays).map(String::as_str));
    before.chain(moving).chain(after).eq(members)
}

fn slot_in(members: &[String], moving: &[SessionRef], position: Option<&Position>) -> Result<Slot> {
    let anchor = match position {
        None => return Ok(Slot::First),
        Some(Position::Last) => return Ok(Slot::LAST),
        Some(Position::Before(anchor)) => anchor,
    };
    let absent = || Problem::from(Code::NoSuchSession).because(format!("{anchor} is not in that workspace"));
    let from = members.iter().position(|member| member == anchor).ok_or_else(absent)?;
    let moving: HashSet<_> = moving.iter().map(|session| session.id.as_str()).collect();
    Ok(Slot::before(&members[from..].iter().filter(|id| !moving.contains(id.as_str())).collect::<Vec<_>>()))
}

/// The goal that takes its files back to where they are, and how many subagents it has.
pub fn way_back(snapshot: &Snapshot, id: &SessionId, conversation: &Conversation) -> Result<(Goal, usize)> {
    let own_place =
        |(id, conversation): (&SessionId, &std::sync::Arc<Conversation>)| Ok((id.to_owned(), place_of(conversation)?));
    let subagents = snapshot.subagents_of(id).into_iter().map(own_place).collect::<Result<Vec<_>>>()?;
    let count = subagents.len();
    Ok((Goal::Located { place: place_of(conversation)?, subagents }, count))
}

pub fn place_of(conversation: &Conversation) -> Result<Folders> {
    let cwd = conversation.sound_header()?.cwd.clone();
    Ok(Folders { cwd, working_directory: conversation.working_directory()?.map(|it| it.cwd.clone()) })
}
