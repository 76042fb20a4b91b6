//! `show`.

use std::io::{self, Write};

use api::{Body, Ending, Part, Problem, SessionId, Standing};
use engine::{EachEntry, Engine};
use serde_json::{Value, json};

use crate::output::{Output, inert, inert_json};

/// Printed as it is read, since a conversation can be larger than memory.
pub fn show(engine: &Engine, id: &SessionId, with_context: bool, as_json: bool) -> Result<Output, Problem> {
    let outline = engine.ask(api::GetOutline { of: id.clone().into() })?;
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
