//! `list`: the workspaces and their conversations as a tree, or those that pass some filters as rows.

use std::collections::HashMap;

use api::{Age, Destination, Library, LibraryTree, ListFilter, Problem, Session, SessionId, StateFilter, Workspace};
use engine::Engine;
use serde::Serialize;

use crate::args::ListArgs;
use crate::change::destination;
use crate::output::{Output, date, title};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing<'a> {
    workspaces: &'a [Workspace],
    sessions: &'a [&'a Session],
    archived_without_log: Vec<&'a SessionId>,
    problems: &'a [Problem],
}

/// Only the form that will be printed is made, since there may be ten thousand rows.
pub fn list(engine: &Engine, asked: &ListArgs, as_json: bool) -> Result<Output, Problem> {
    let filter = filter(engine, asked)?;
    // DSH's cache cannot answer these two.
    let is_complete = filter.blank.is_some() || filter.state == Some(StateFilter::Damaged);
    let mut library = engine.ask(api::ReadLibrary { is_complete })?;
    let is_filtered = filter != ListFilter::default() || !asked.words.is_empty();
    if is_filtered {
        library.sessions = matching(library.clone(), &filter, &asked.words.join(" "));
    }
    // An archive mark without a log is no conversation.
    let (sessions, missing): (Vec<_>, Vec<_>) = library.sessions.iter().partition(|session| session.path.is_some());
    if as_json {
        let archived_without_log = missing.iter().map(|session| &session.id).collect();
        let (workspaces, problems) = (&library.workspaces, &library.problems);
        return Ok(Output::new(Listing { workspaces, sessions: &sessions, archived_without_log, problems }, ""));
    }
    let damaged = sessions.iter().filter_map(|session| session.problem.as_ref());
    let text = if is_filtered { rows(&sessions) } else { tree(&library, &sessions) };
    Ok(Output::new((), text).complaining(library.problems.iter().chain(damaged)))
}

fn filter(engine: &Engine, asked: &ListArgs) -> Result<ListFilter, Problem> {
    let workspace = match &asked.workspace {
        None => None,
        Some(typed) => match destination(engine, typed)? {
            Destination::Workspace(id) => Some(Some(id)),
            Destination::Ungrouped => Some(None),
        },
    };
    let within = asked.within.map(|days| Age::Within(days.into()));
    let untouched = asked.untouched.map(|days| Age::Untouched(days.into()));
    let &ListArgs { larger_than, blank, subagents, state, .. } = asked;
    Ok(ListFilter { workspace, age: within.or(untouched), larger_than, blank, subagents, state })
}

/// The one with the latest prompt first.
fn matching(library: Library, filter: &ListFilter, words: &str) -> Vec<Session> {
    let library = LibraryTree::from(library);
    let matches = filter.matcher(&library, words, jiff::Timestamp::now().as_millisecond());
    let mut found: Vec<_> = library.all().filter(|it| matches(it)).map(|it| Session::clone(it)).collect();
    found.sort_by(|a, b| b.updated_at.cmp(&a.updated_at).then_with(|| a.id.cmp(&b.id)));
    found
}

fn rows(sessions: &[&Session]) -> String {
    if sessions.is_empty() {
        return "No conversation matches".to_owned();
    }
    sessions.iter().map(|session| row(session, 0) + "\n").collect()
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
