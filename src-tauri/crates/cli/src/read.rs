//! The commands that only read.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use api::{Action, Body, Ending, Library, Part, Problem, Session, Workspace};
use engine::{Engine, ExportWords};
use indicatif::DecimalBytes;
use serde::Serialize;
use serde_json::json;

use crate::change::with_progress;
use crate::output::{Output, count, date, inert, inert_json, title};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing<'a> {
    workspaces: &'a [Workspace],
    sessions: &'a [&'a Session],
    archived_without_log: Vec<&'a str>,
    problems: &'a [Problem],
}

/// Only the form that will be printed is made, since there may be ten thousand rows.
pub fn list(engine: &Engine, as_json: bool) -> Output {
    let library = engine.quick_library();
    // An archive mark without a log is no conversation.
    let (sessions, missing): (Vec<_>, Vec<_>) = library.sessions.iter().partition(|session| session.path.is_some());
    if as_json {
        let archived_without_log = missing.iter().map(|session| &*session.id).collect();
        let (workspaces, problems) = (&library.workspaces, &library.problems);
        return Output::new(Listing { workspaces, sessions: &sessions, archived_without_log, problems }, "");
    }
    let damaged = sessions.iter().filter_map(|session| session.problem.as_ref());
    Output::new((), tree(&library, &sessions)).complaining(library.problems.iter().chain(damaged))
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

/// Printed as it is read, since a conversation can be larger than memory.
pub fn show(engine: &Engine, id: &str, with_context: bool, as_json: bool) -> Result<Output, Problem> {
    let outline = engine.outline(id)?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut printed = out.write_all(if as_json { br#"{"messages":["# } else { b"" });
    let mut separator = "";
    let read = engine.each_entry(id, |entry| {
        printed = blocks(entry.body).into_iter().try_for_each(|(role, text)| match (as_json, role) {
            (true, "note") => Ok(()),
            (true, _) => {
                let message = inert_json(&json!({"turn": entry.turn, "role": role, "text": text}).to_string());
                write!(out, "{}{message}", std::mem::replace(&mut separator, ","))
            }
            (false, "context") if !with_context => Ok(()),
            (false, _) => writeln!(out, "--- {role}, turn {}\n{}\n", entry.turn, inert(text.trim_end())),
        });
        printed.is_ok()
    });
    let (succeeded, problem) = (read.is_ok(), read.err().or(outline.problem));
    let end =
        if as_json { format!("],\"problem\":{}}}\n", inert_json(&json!(problem).to_string())) } else { String::new() };
    let printed = printed.and_then(|()| out.write_all(end.as_bytes())).and_then(|()| out.flush());
    Ok(Output::already(printed).complaining(problem).succeeding(succeeded))
}

/// Each with its role. A `note` is a marker for people and no message.
fn blocks(body: Body) -> Vec<(&'static str, String)> {
    let all = |role, parts: Vec<Part>| parts.into_iter().map(move |part| (role, part_text(part)));
    match body {
        Body::User(parts) => all("user", parts).collect(),
        Body::Assistant(part) => vec![("assistant", part_text(part))],
        Body::Reasoning(text) => vec![("reasoning", text.text)],
        Body::Context { parts, .. } => all("context", parts).collect(),
        Body::Compaction(text) => vec![("note", "Earlier messages were compacted".to_owned()), ("context", text.text)],
        Body::Tool(tool) => {
            let call = (!tool.name.is_empty()).then(|| ("tool", format!("{} {}", tool.name, tool.arguments.text)));
            call.into_iter().chain(all("tool", tool.result.unwrap_or_default())).collect()
        }
        Body::Ended(Ending::Error { message }) => vec![("note", format!("The turn failed: {message}"))],
        Body::Ended(_) => vec![("note", "The turn did not finish".to_owned())],
        Body::Damage(problem) => vec![("note", problem.to_string())],
    }
}

fn part_text(part: Part) -> String {
    match part {
        Part::Text(text) => text.text,
        Part::Image { name, attachment, .. } => format!("[image: {}]", name.unwrap_or(attachment)),
        Part::File { name, .. } => format!("[file: {name}]"),
        Part::Unknown { kind } => format!("[{kind}]"),
    }
}

pub fn export(engine: &Engine, ids: &[String], typed: &str, dry_run: bool) -> Output {
    let out = engine::settings::typed_path(typed);
    // A trailing separator asks for a folder, also for one conversation.
    let into_folder = |id: &String| engine.export_name(id).map(|name| out.join(name));
    let export = |out: &Path| with_progress(|progress| engine.export(ids, out, &ExportWords::default(), progress));
    let (status, files) = match ids {
        _ if dry_run => ("planned", ids.iter().map(|id| engine.export_name(id).map(|_| out.clone())).collect()),
        [id] if typed.ends_with(std::path::is_separator) && !out.is_dir() => {
            ("done", into_folder(id).map_or_else(|problem| vec![Err(problem)], |file| export(&file)))
        }
        _ => ("done", export(&out)),
    };
    let result = |(id, file): (&String, &Result<PathBuf, Problem>)| match file {
        Ok(file) => json!({"sessionId": id, "status": status, "reason": null, "path": file.display().to_string()}),
        Err(problem) => {
            json!({"sessionId": id, "status": "failed", "reason": problem.to_string(), "code": problem.code})
        }
    };
    let problems: Vec<_> =
        ids.iter().zip(&files).filter_map(|(id, file)| Some(format!("{id}: {}", file.as_ref().err()?))).collect();
    let results: Vec<_> = ids.iter().zip(&files).map(result).collect();
    let json = json!({"status": if problems.is_empty() { status } else { "failed" }, "results": results});
    let text: String = files.iter().flatten().map(|file| format!("{}\n", file.display())).collect();
    Output::new(json, text).succeeding(problems.is_empty()).complaining(problems)
}

pub fn history(engine: &Engine) -> Result<Output, Problem> {
    let items = engine.history()?;
    let lines = items.iter().map(|item| {
        let subject = match item.subjects.as_slice() {
            [subject] if item.count == 1 => title(subject.title.as_deref()),
            _ => count(item.count, "conversation"),
        };
        let undone = if item.undone_at.is_some() { "  [undone]" } else { "" };
        format!("{:>4}  {}  {}: {subject}{undone}\n", item.id, date(item.at), describe(&item.action))
    });
    let text = if items.is_empty() { "No changes yet".to_owned() } else { lines.collect() };
    Ok(Output::new(json!({"items": items}), text))
}

pub fn describe(action: &Action) -> String {
    match action {
        Action::Archive => "Archive",
        Action::Restore => "Restore",
        Action::Pin => "Pin",
        Action::Unpin => "Unpin",
        Action::Rename => "Rename",
        Action::Move { workspace } => return format!("Move to {}", workspace.as_deref().unwrap_or("Ungrouped")),
        Action::Sync => "Sync records",
        Action::Repair => "Repair",
        Action::Relink { workspace } => return format!("Relink {workspace}"),
        Action::Reorder => "Reorder",
        Action::Version { operation } => return format!("New version ({})", <&str>::from(operation)),
        Action::Enlist => "Add to DSH's list",
        Action::Prompt => "Send the waiting prompts",
        Action::Delete => "Move to the trash",
        Action::DeletePermanently => "Delete permanently",
        Action::RestoreFromTrash => "Restore from the trash",
        Action::EmptyTrash => "Delete from the trash",
    }
    .to_owned()
}

pub fn trash(engine: &Engine) -> Result<Output, Problem> {
    let items = engine.trash()?;
    let lines = items.iter().map(|item| {
        let size = DecimalBytes(item.size).to_string();
        format!("{:44}  {}  {size:>10}  {}\n", item.session_id, date(item.deleted_at), title(item.title.as_deref()))
    });
    let size: u64 = items.iter().map(|item| item.size).sum();
    let total = format!("{} in the trash, {}", count(items.len(), "conversation"), DecimalBytes(size));
    let text = lines.chain([total]).collect::<String>();
    Ok(Output::new(json!({"items": items, "size": size}), text).complaining(items.iter().flat_map(|it| &it.problem)))
}
