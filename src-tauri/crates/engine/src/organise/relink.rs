//! The plan that follows a project folder to a new place, with all its conversations.

use std::path::Path;

use api::{Action, Code, SessionId};

use crate::catalog::{Conversation, Snapshot};
use crate::change::{Plan, PlanEntry, Planned, Together, lists};
use crate::goal::{About, Folders, Goal, Slot};
use crate::hash::HashMap;
use crate::problem::{Result, require};

/// `from` is a workspace's id or the old folder, which need not have a workspace.
pub fn relink(snapshot: &Snapshot, from: &str, to: &str) -> Result<Plan> {
    let new = super::workspaces::real_folder(to, Code::FolderMissing)?;
    let registry = snapshot.settled_registry()?;
    // The old folder may be spelled for another system, so it is compared as text.
    let plain = |path: &str| dsh::paths::comparable(path.trim().trim_matches(['"', '\'']));
    let names = [plain(from), plain(&crate::store::settings::typed_path(from).to_string_lossy())];
    let source = registry
        .workspace(from.trim())
        .or_else(|| registry.workspaces.iter().find(|it| names.contains(&plain(&it.path))));
    let is_old = |cwd: &str| source.map_or_else(|| names.contains(&plain(cwd)), |it| plain(&it.path) == plain(cwd));
    let positions: HashMap<_, _> =
        source.into_iter().flat_map(|it| it.session_ids.iter().map(String::as_str).zip(0..)).collect();
    let listed = |id: &SessionId| positions.get(id.as_str()).copied();
    let aliases = source.map(|it| snapshot.aliases_of(it)).unwrap_or_default();
    let follows = |(id, conversation): &(&SessionId, &std::sync::Arc<Conversation>)| {
        // A member's link may have been pointed at the new folder already.
        let leads_to_new =
            |cwd| listed(id).is_some() && dsh::folders::real(cwd).is_some_and(|it| it == Path::new(&new));
        conversation.subagent_of().is_none()
            && conversation.cwd().is_some_and(|cwd| is_old(cwd) || aliases.contains(cwd) || leads_to_new(cwd))
    };
    let mut sessions: Vec<_> = snapshot.sessions.iter().filter(follows).collect();
    sessions.sort_by_key(|(id, conversation)| {
        (std::cmp::Reverse(listed(id)), conversation.header().map(|header| header.created_at))
    });
    require(source.is_some() || !sessions.is_empty(), Code::NoSuchWorkspace)
        .map_err(|problem| problem.because(from))?;
    // A folder whose name has changed only in letter case is another one to DSH.
    let is_there = source.is_none_or(|it| it.path == new) && sessions.iter().all(|(_, it)| it.cwd() == Some(&new));
    require(!is_there, Code::Unchanged)?;

    let existing = registry.workspaces.iter().find(|it| it.path == new);
    let merged = source.filter(|source| existing.is_some_and(|it| it.id != source.id)).map(|it| it.title.clone());
    // Only a merge removes it, and so only the undo of a merge makes it again.
    let as_it_is = |it| lists::workspace(snapshot, it, existing.is_some());
    let id = existing.or(source).map_or_else(|| uuid::Uuid::new_v4().to_string(), |it| it.id.clone());
    let title = existing.or(source).map_or_else(|| dsh::records::folder_name(&new).to_owned(), |it| it.title.clone());
    let before = existing.is_none().then(|| Goal::Workspace {
        id: id.clone().into(),
        path: new.clone(),
        title: title.clone(),
        slot: None,
        record: None,
    });
    let after = existing.and(source).map(|old| Goal::NoWorkspaceIfEmpty(old.id.clone().into()));
    let undo_after = existing.or(source).is_none().then(|| Goal::NoWorkspaceIfEmpty(id.clone().into()));
    let around = |goals: Vec<Goal>, undo: Vec<Goal>| {
        let goals: Vec<_> = before.clone().into_iter().chain(goals).chain(after.clone()).collect();
        Planned::new(goals, source.map(as_it_is).into_iter().chain(undo).chain(undo_after.clone()).collect::<Vec<_>>())
    };

    let references: Vec<_> = sessions.iter().map(|(id, conversation)| conversation.reference(id)).collect();
    let mut plan = Plan::for_each(Action::Relink { workspace: title, merged }, snapshot, &references, |session| {
        let conversation = snapshot.find(session)?;
        let (back, subagents) = super::way_back(snapshot, &session.id, conversation)?;
        // A subfolder that tools were running in has moved along.
        let inside = conversation.working_directory()?.and_then(|it| it.cwd.strip_prefix(conversation.cwd()?));
        let moved = inside
            .filter(|it| it.starts_with(['/', '\\']))
            .map(|it| it.split(['/', '\\']).fold(Path::new(&new).to_owned(), |path, it| path.join(it)));
        let working_directory = moved.filter(|dir| dsh::folders::is_there(dir)).map(|dir| dir.display().to_string());
        let mut goals =
            vec![Goal::Located { place: Folders { cwd: Some(new.clone()), working_directory }, subagents: Vec::new() }];
        let mut undo = vec![back];
        let was = lists::membership(snapshot, &session.id);
        if was != (Goal::Ungrouped { on_purpose: true }) && (existing.is_some() || listed(&session.id).is_none()) {
            goals.push(Goal::Member { workspace: id.clone().into(), slot: Slot::First });
            undo.push(was);
        }
        Ok(Planned { subagents, ..around(goals, undo) })
    });
    if let Some(source) = source.filter(|_| references.is_empty()) {
        plan.entries.push(PlanEntry::new(
            0,
            About::Workspace(source.id.as_str().into()),
            Some(source.title.clone()),
            Ok(around(Vec::new(), Vec::new())),
        ));
    }
    Ok(Plan { together: Together::All, ..plan })
}
