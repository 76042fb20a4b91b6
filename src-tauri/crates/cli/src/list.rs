//! `list`: the workspaces and their conversations as a tree.

use std::collections::HashMap;

use api::{Library, Problem, Session, Workspace};
use engine::Engine;
use serde::Serialize;

use crate::output::{Output, date, title};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing<'a> {
    workspaces: &'a [Workspace],
    sessions: &'a [&'a Session],
    archived_without_log: Vec<&'a str>,
    problems: &'a [Problem],
}

/// Only the form that will be printed is made, since there may be ten thousand rows.
pub fn list(engine: &Engine, as_json: bool) -> Result<Output, Problem> {
    let library = engine.ask(api::ReadLibrary { is_complete: false })?;
    // An archive mark without a log is no conversation.
    let (sessions, missing): (Vec<_>, Vec<_>) = library.sessions.iter().partition(|session| session.path.is_some());
    if as_json {
        let archived_without_log = missing.iter().map(|session| &*session.id).collect();
        let (workspaces, problems) = (&library.workspaces, &library.problems);
        return Ok(Output::new(Listing { workspaces, sessions: &sessions, archived_without_log, problems }, ""));
    }
    let damaged = sessions.iter().filter_map(|session| session.problem.as_ref());
    Ok(Output::new((), tree(&library, &sessions)).complaining(library.problems.iter().chain(damaged)))
}

fn tree(library: &Library, sessions: &[&Session]) -> String {
    let by_id: HashMap<_, _> = sessions.iter().map(|&session| (&session.id, session)).collect();
    let mut subagents = HashMap::<_, Vec<_>>::new();
    let mut ungrouped = Vec::new();
    for &session in sessions {
        match session.parent.as_ref().filter(|parent| session.subagent && by_id.contains_key(parent)) {
            Some(parent) => subagents.entry(parent).or_default().push(session),
            None => ungrouped.extend(session.workspace_id.is_none().then_some(session)),
        }
    }
    ungrouped.sort_by_key(|session| std::cmp::Reverse(session.updated_at));
    let groups = library.workspaces.iter().map(|workspace| {
        let members = workspace.session_ids.iter().filter_map(|id| by_id.get(id).copied());
        (format!("{}  {}", title(Some(&workspace.title)), workspace.path), members.collect::<Vec<_>>())
    });
    let mut lines = Vec::new();
    for (heading, members) in groups.chain((!ungrouped.is_empty()).then(|| ("Ungrouped".to_owned(), ungrouped))) {
        lines.push(heading);
        let mut rest: Vec<_> = members.into_iter().rev().map(|session| (0, session)).collect();
        while let Some((depth, session)) = rest.pop() {
            lines.push(row(session, depth));
            rest.extend(subagents.remove(&session.id).into_iter().flatten().map(|child| (depth + 1, child)));
        }
        lines.push(String::new());
    }
    if lines.is_empty() { "No conversations".to_owned() } else { lines.join("\n") }
}

fn row(session: &Session, depth: usize) -> String {
    let marks =
        [(session.pinned, "  [pinned]"), (session.archived, "  [archived]"), (session.problem.is_some(), "  [!]")];
    let marks: String = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
    let (indent, updated) = ("  ".repeat(depth), session.updated_at.map(date).unwrap_or_default());
    format!("  {:44}  {updated}  {indent}{}{marks}", session.id, title(session.title.as_deref()))
}
