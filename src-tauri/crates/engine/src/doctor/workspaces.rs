//! Workspaces that DSH shows empty. It shows a member only if the real name of its folder is the workspace's path.

use std::collections::BTreeSet;

use api::{Cure, FindingKind as Kind, Remedy, SessionId, Severity};
use dsh::records::Workspace;

use super::record_files::real_folder;
use super::{Case, Exam, Treatment};
use crate::catalog::{Snapshot, other_real_name};
use crate::change::lists;
use crate::goal::{Goal, Slot};

pub struct Misnamed<'a> {
    pub workspace: &'a Workspace,
    /// The path that it should have.
    right: String,
    /// Its own path leads to the same folder.
    is_alias: bool,
    /// The workspace that has that path, or is about to get it.
    twin: Option<&'a Workspace>,
}

pub fn misnamed(snapshot: &Snapshot) -> Vec<Misnamed<'_>> {
    let (all, mut found) = (snapshot.registered_workspaces(), Vec::<Misnamed<'_>>::new());
    for workspace in all {
        let is_alias = !dsh::folders::is_missing(&workspace.path);
        let right = if is_alias { other_real_name(&workspace.path) } else { meant_folder(snapshot, workspace) };
        let Some(right) = right else { continue };
        let claimant = found.iter().find(|it| it.right == right).map(|it| it.workspace);
        let twin = all.iter().find(|it| it.path == right).or(claimant);
        found.push(Misnamed { workspace, right, is_alias, twin });
    }
    found
}

/// For a path that leads nowhere and in which nothing ever worked: the one existing folder without a workspace that its
/// members work in. DSH drops such members at its next edit, and then only the garbling tells.
fn meant_folder(snapshot: &Snapshot, workspace: &Workspace) -> Option<String> {
    let cwds: BTreeSet<_> = snapshot.sessions.values().filter_map(|it| it.cwd()).collect();
    let own = dsh::paths::comparable(&workspace.path);
    if cwds.iter().any(|cwd| dsh::paths::comparable(cwd) == own) {
        return None;
    }
    let of_members = workspace.session_ids.iter().filter_map(|id| snapshot.sessions.get(id.as_str())?.cwd());
    let garbled = cwds.into_iter().filter(|cwd| dsh::paths::is_garbled(&workspace.path, cwd));
    let named: BTreeSet<_> = of_members.chain(garbled).collect();
    let is_free = |folder: &String| snapshot.registered_workspaces().iter().all(|it| it.path != *folder);
    let mut folders: BTreeSet<_> = named.into_iter().map(real_folder).filter(is_free).collect();
    folders.pop_first().filter(|folder| folders.is_empty() && !dsh::folders::is_missing(folder))
}

impl<'a> Misnamed<'a> {
    pub fn into_case(self, exam: Exam<'a>) -> Case<'a> {
        let Self { workspace, right, is_alias, twin } = self;
        let (kind, cure, detail) = match twin {
            Some(twin) => (Kind::WorkspaceTwice, Cure::Consent, format!("it is {right}, the folder of {}", twin.title)),
            None if is_alias => (Kind::WorkspaceAlias, Cure::Auto, format!("it is {right}")),
            None => (Kind::WorkspacePath, Cure::Consent, format!("its conversations work in {right}")),
        };
        let mut case = Case::new(kind, Severity::Untidy, cure, workspace.path.as_ref(), detail);
        case.finding.title = Some(workspace.title.clone());
        match twin {
            Some(twin) => case.offer(Remedy::Merge, move || Ok(merge(exam, workspace, twin))),
            None => case.offer(Remedy::Repoint, move || Ok(repoint(exam, workspace, &right))),
        }
    }
}

fn repoint<'a>(exam: Exam<'a>, workspace: &Workspace, right: &str) -> Treatment<'a> {
    let (id, title) = (workspace.id.clone(), workspace.title.clone());
    let goal = Goal::Workspace { id: id.into(), path: right.to_owned(), title, slot: None, record: None };
    let mut treatment = exam.treatment(None).goal(goal, [lists::workspace(exam.snapshot, workspace, false)]);
    // So that those which DSH has dropped meanwhile are put back in the next round.
    let cwds: BTreeSet<_> = exam.snapshot.sessions.values().filter_map(|it| it.cwd()).collect();
    let inside: BTreeSet<_> = cwds.into_iter().filter(|cwd| real_folder(cwd) == right).collect();
    for (id, conversation) in &exam.snapshot.sessions {
        let is_dropped = !exam.snapshot.list_ranks().workspace_of.contains_key(id);
        if is_dropped
            && conversation.subagent_of().is_none()
            && conversation.cwd().is_some_and(|cwd| inside.contains(cwd))
        {
            treatment.others.push(id.clone());
        }
    }
    treatment
}

fn merge<'a>(exam: Exam<'a>, workspace: &Workspace, into: &Workspace) -> Treatment<'a> {
    let (snapshot, mut treatment) = (exam.snapshot, exam.treatment(None));
    for id in &workspace.session_ids {
        let id = &SessionId::from(id.as_str());
        let of_it = |goal| Goal::For { session: id.into(), goals: vec![Goal::InLists(vec![goal])] };
        let member = Goal::Member { workspace: into.id.clone().into(), slot: Slot::LAST };
        treatment = treatment.goal(of_it(member), [of_it(lists::membership(snapshot, id))]);
    }
    treatment.goal(Goal::NoWorkspaceIfEmpty(workspace.id.clone().into()), [lists::workspace(snapshot, workspace, true)])
}
