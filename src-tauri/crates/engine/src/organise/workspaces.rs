//! The plans that add, rename, place, order and remove a workspace.
//!
//! A conversation that joins or leaves with it has an entry of its own, so that deleting it for good takes only that
//! entry out of the history.

use api::{Action, Code, Problem, SessionId, SessionRef, WorkspaceId};
use dsh::records::{Workspace, folder_name};

use crate::catalog::{Snapshot, require_joinable, works_in};
use crate::change::{Plan, PlanEntry, Planned, Together, lists};
use crate::goal::{About, Goal, Rank, Slot};
use crate::id_hash::IdHash;
use crate::problem::{Result, require};
use crate::store::settings::typed_path;

pub fn add(snapshot: &Snapshot, typed_folder: &str, typed_title: Option<&str>) -> Result<Plan> {
    let (mut new, all) = (fresh(typed_folder)?, &snapshot.settled_registry()?.workspaces);
    let known = all.iter().find(|it| it.path == new.path);
    match (known, typed_title) {
        (Some(known), _) => new.title.clone_from(&known.title),
        (None, Some(typed)) => new.title = title_for(snapshot, &new.id, typed)?,
        (None, None) => {}
    }
    let id = WorkspaceId::from(new.id.as_str());
    let planned =
        require(known.is_none(), Code::Unchanged).map(|()| Planned::new([made(&new)], [Goal::NoWorkspace(id.clone())]));
    // A new one has another id each time that it is planned, so the queue knows it by its folder.
    let about = known.map_or_else(|| About::Path(new.path.clone()), |it| About::Workspace(it.id.as_str().into()));
    let mut entries = vec![PlanEntry::new(0, about, Some(new.title.clone()), planned)];
    let mut joining: Vec<_> = snapshot.sessions.iter().filter(|_| known.is_none()).collect();
    joining.retain(|(id, conversation)| {
        conversation.sound_header().is_ok_and(|header| header.subagent_of().is_none())
            && snapshot.duplicate_of(id).is_none()
            && lists::membership(snapshot, id) == Goal::Ungrouped { on_purpose: false }
            && works_in(conversation, &new.path)
    });
    joining.sort_by_key(|(_, conversation)| conversation.updated_at());
    let joins = Goal::Member { workspace: id, slot: Slot::First };
    entries.extend(joining.into_iter().map(|(id, _)| member(snapshot, id, joins.clone())));
    Ok(Plan { together: Together::All, ..Plan::new(Action::AddWorkspace { workspace: new.title }, entries) })
}

pub fn rename(snapshot: &Snapshot, id: &WorkspaceId, typed: &str) -> Result<Plan> {
    let workspace = find(snapshot, id)?;
    let title = title_for(snapshot, &workspace.id, typed)?;
    let titled = |title: &String| Goal::WorkspaceTitled { id: id.clone(), title: title.clone() };
    let planned = require(title != workspace.title, Code::Unchanged);
    let entry = own(id, &title, planned.map(|()| Planned::new([titled(&title)], [titled(&workspace.title)])));
    Ok(Plan::new(Action::RenameWorkspace { workspace: title }, vec![entry]))
}

pub fn place(snapshot: &Snapshot, id: &WorkspaceId, before: Option<&WorkspaceId>) -> Result<Plan> {
    let title = &find(snapshot, id)?.title;
    before.map(|before| find(snapshot, before)).transpose()?;
    let from = |first: Option<&WorkspaceId>| -> Vec<_> {
        let ids = snapshot.registered_workspaces().iter().map(|it| &it.id);
        ids.skip_while(|it| first.is_none_or(|first| *it != first)).filter(|it| *it != id).collect()
    };
    let at = |slot| Goal::WorkspaceAt { id: id.clone(), slot };
    let back: Vec<_> = snapshot.list_ranks().workspaces.slot_of(id.as_str()).map(at).into_iter().collect();
    let planned = require(from(before) != from(Some(id)), Code::Unchanged);
    let entry = own(id, title, planned.map(|()| Planned::new([at(Slot::before(&from(before)))], back)));
    Ok(Plan::new(Action::MoveWorkspace { workspace: title.clone() }, vec![entry]))
}

/// One entry for all of it, so that what becomes of a member neither holds it up nor stands in the way of its undo.
pub fn order(snapshot: &Snapshot, id: &WorkspaceId, is_manual: bool, members: &[SessionId]) -> Result<Plan> {
    let title = &find(snapshot, id)?.title;
    let was_manual = snapshot.marks.as_ref().map_err(Problem::clone)?.manual_order.contains(id);
    let list = &snapshot.list_ranks().members[id];
    let mut places: Vec<_> = members.iter().filter_map(|it| Some((it, list.rank_of(it.as_str())?))).collect();
    if places.is_sorted_by_key(|&(_, rank)| rank) {
        places.clear();
    }
    let ordered = |is_manual, slot: fn(&Rank) -> Slot| {
        let members = places.iter().map(|(member, rank)| (IdHash::of(member.as_str()), slot(rank))).collect();
        [Goal::Ordered { id: id.clone(), is_manual, members }]
    };
    let planned = require(is_manual != was_manual || !places.is_empty(), Code::Unchanged)
        .map(|()| Planned::new(ordered(is_manual, |_| Slot::LAST), ordered(was_manual, |it| Slot::At(it.clone()))));
    let action = Action::OrderWorkspace { workspace: title.clone(), manual: is_manual };
    Ok(Plan::new(action, vec![own(id, title, planned)]))
}

pub fn remove(snapshot: &Snapshot, id: &WorkspaceId) -> Result<Plan> {
    let workspace = find(snapshot, id)?;
    let members = workspace.session_ids.iter().map(|it| SessionId::from(it.as_str()));
    // In a damaged registry one may be listed in another workspace too, and stays there.
    let members = members.filter(|it| snapshot.list_ranks().workspace_of.get(it) == Some(id));
    let mut entries: Vec<_> = members.map(|it| member(snapshot, &it, Goal::Ungrouped { on_purpose: false })).collect();
    let planned = Planned::new([Goal::NoWorkspace(id.clone())], [lists::workspace(snapshot, workspace, true)]);
    entries.push(own(id, &workspace.title, Ok(planned)));
    let action = Action::RemoveWorkspace { workspace: workspace.title.clone() };
    Ok(Plan { together: Together::All, ..Plan::new(action, entries) })
}

/// Each conversation makes the workspace if it is the first to arrive, so none is made for a move that is refused.
pub fn move_to_folder(snapshot: &Snapshot, sessions: &[SessionRef], typed: &str) -> Result<Plan> {
    let new = fresh(typed)?;
    let known = snapshot.settled_registry()?.workspaces.iter().find(|it| it.path == new.path);
    let target = known.unwrap_or(&new);
    let id = WorkspaceId::from(target.id.as_str());
    let mut plan = super::relocate_to(snapshot, sessions, &id, Some(target), None);
    for entry in plan.entries.iter_mut().filter(|entry| known.is_none() && entry.problem.is_none()) {
        entry.item.goals.insert(0, made(&new));
        entry.undo.push(Goal::NoWorkspaceIfEmpty(id.clone()));
    }
    Ok(plan)
}

/// The name that DSH gives a folder which the user has typed.
pub(super) fn real_folder(typed: &str, if_missing: Code) -> Result<String> {
    require(!typed.trim().is_empty(), if_missing)?;
    let path = typed_path(typed);
    let real = dsh::folders::real(&path).filter(|real| dsh::folders::is_there(real));
    Ok(real.ok_or_else(|| Problem::from(if_missing).at(&path))?.display().to_string())
}

fn fresh(typed_folder: &str) -> Result<Workspace> {
    let path = real_folder(typed_folder, Code::NoSuchFolder)?;
    require_joinable(&path)?;
    Ok(Workspace::new(&uuid::Uuid::new_v4().to_string(), &path, folder_name(&path), jiff::Timestamp::now()))
}

fn made(new: &Workspace) -> Goal {
    let (id, path, title) = (new.id.as_str().into(), new.path.clone(), new.title.clone());
    Goal::Workspace { id, path, title, slot: None, record: None }
}

fn find<'a>(snapshot: &'a Snapshot, id: &WorkspaceId) -> Result<&'a Workspace> {
    snapshot.settled_registry()?.workspace(id.as_str()).ok_or_else(|| Code::NoSuchWorkspace.into())
}

/// One line that no other workspace has, as DSH demands.
fn title_for(snapshot: &Snapshot, id: &str, typed: &str) -> Result<String> {
    let words = typed.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{FEFF}');
    let title = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let is_visible = |piece: &api::Piece<'_>| matches!(piece, api::Piece::Text(text) if !text.trim().is_empty());
    require(api::reveal(&title, api::Writing::Code).iter().any(is_visible), Code::EmptyTitle)?;
    require(title.chars().count() <= api::WORKSPACE_TITLE_CHARS, Code::WorkspaceTitleTooLong)?;
    let holders: Vec<_> = snapshot.registered_workspaces().iter().filter(|it| it.title == title).collect();
    require(holders.is_empty() || holders.iter().any(|it| it.id == id), Code::WorkspaceTitleTaken)?;
    Ok(title)
}

fn own(id: &WorkspaceId, title: &str, planned: Result<Planned>) -> PlanEntry {
    PlanEntry::new(0, About::Workspace(id.clone()), Some(title.to_owned()), planned)
}

fn member(snapshot: &Snapshot, id: &SessionId, goal: Goal) -> PlanEntry {
    let session = snapshot.sessions.get(id).map_or_else(|| id.into(), |conversation| conversation.reference(id));
    let back = Goal::InLists(vec![lists::membership(snapshot, id)]);
    PlanEntry::new(1, session, None, Ok(Planned::new([Goal::InLists(vec![goal])], [back])))
}
