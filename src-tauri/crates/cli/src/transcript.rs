//! `show` and `export`.

use std::io::{self, Write};
use std::path::PathBuf;

use api::{Body, Code, Ending, Part, Problem, SessionId, Standing};
use engine::{EachEntry, Engine, ExportTo, ExportWords, Run};
use serde_json::{Value, json};

use crate::args::Options;
use crate::change::with_progress;
use crate::output::{Output, inert, inert_json};

/// Printed as it is read, since a conversation can be larger than memory.
pub fn show(engine: &Engine, id: &SessionId, with_context: bool, as_json: bool) -> Result<Output, Problem> {
    let outline = engine.ask(api::GetOutline { id: id.to_owned() })?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut printed = out.write_all(if as_json { br#"{"messages":["# } else { b"" });
    let mut separator = "";
    let visit = |entry: api::Entry| {
        let (turn, mark) = (entry.turn, mark(entry.standing));
        printed = blocks(entry.body).into_iter().try_for_each(|(role, text)| match (as_json, role) {
            (_, "earlier") if !with_context => Ok(()),
            (true, "note") => Ok(()),
            (true, _) => {
                let message =
                    inert_json(&marked(json!({"turn": turn, "role": role, "text": text}), entry.standing).to_string());
                write!(out, "{}{message}", std::mem::replace(&mut separator, ","))
            }
            (false, "context") if !with_context => Ok(()),
            (false, _) => writeln!(out, "--- {role}, turn {turn}{mark}\n{}\n", inert(text.trim_end())),
        });
        printed.is_ok()
    };
    let read = engine.ask(EachEntry { id, visit });
    let (succeeded, problem) = (read.is_ok(), read.err().or(outline.problem));
    let end =
        if as_json { format!("],\"problem\":{}}}\n", inert_json(&json!(problem).to_string())) } else { String::new() };
    let printed = printed.and_then(|()| out.write_all(end.as_bytes())).and_then(|()| out.flush());
    Ok(Output::already(printed).complaining(problem).succeeding(succeeded))
}

fn word(standing: Standing) -> Option<&'static str> {
    match standing {
        Standing::Current => None,
        Standing::Replaced => Some("replaced"),
        Standing::Withdrawn => Some("withdrawn"),
    }
}

/// What follows the number of a turn.
pub fn mark(standing: Standing) -> String {
    word(standing).map(|word| format!(" ({word})")).unwrap_or_default()
}

/// With `"replaced": true` or `"withdrawn": true`, if it is.
pub fn marked(mut object: Value, standing: Standing) -> Value {
    if let Some(word) = word(standing) {
        object[word] = true.into();
    }
    object
}

/// Each with its role. A `note` is a marker for people and no message.
fn blocks(body: Body) -> Vec<(&'static str, String)> {
    let all = |role, parts: Vec<Part>| parts.into_iter().map(move |part| (role, part_text(part)));
    match body {
        Body::User(parts) => all("user", parts).collect(),
        Body::Assistant(part) => vec![("assistant", part_text(part))],
        Body::Reasoning(text) => vec![("reasoning", text.text)],
        Body::Context { parts, .. } => all("context", parts).collect(),
        Body::Earlier(parts) => all("earlier", parts).collect(),
        Body::Compaction(text) => vec![("note", "Earlier messages were compacted".to_owned()), ("context", text.text)],
        Body::Tool(tool) => {
            let call = format!("{} {}", tool.name, tool.arguments.text).trim_start().to_owned();
            (!call.is_empty())
                .then_some(("tool", call))
                .into_iter()
                .chain(all("tool", tool.result.unwrap_or_default()))
                .collect()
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

pub fn export(engine: &Engine, ids: &[SessionId], typed: &str, options: &Options) -> Result<Output, Problem> {
    let mut out = engine::settings::typed_path(typed);
    if typed.ends_with(std::path::is_separator) {
        out.push("");
    }
    let success: &str = options.run().success().into();
    let request = ExportTo { ids, out: &out, words: &ExportWords::default() };
    let files = with_progress(|run| engine.ask_in(&Run { progress: run.progress, ..options.run() }, request))?;
    let status_of = |file: &Result<PathBuf, Problem>| match file {
        Ok(_) => success,
        Err(problem) if problem.code == Code::ExportIntoHome => "refused",
        Err(_) => "failed",
    };
    let result = |(id, file): (&SessionId, &Result<PathBuf, Problem>)| match file {
        Ok(path) => json!({"sessionId": id, "status": success, "reason": null, "path": path.display().to_string()}),
        Err(problem) => {
            json!({"sessionId": id, "status": status_of(file), "reason": problem.to_string(), "code": problem.code})
        }
    };
    let problems: Vec<_> =
        ids.iter().zip(&files).filter_map(|(id, file)| Some(format!("{id}: {}", file.as_ref().err()?))).collect();
    let results: Vec<_> = ids.iter().zip(&files).map(result).collect();
    let worst = ["failed", "refused"].into_iter().find(|status| files.iter().any(|file| status_of(file) == *status));
    let json = json!({"status": worst.unwrap_or(success), "results": results});
    let text: String = files.iter().flatten().map(|file| format!("{}\n", file.display())).collect();
    Ok(Output::new(json, text).succeeding(problems.is_empty()).complaining(problems))
}
