//! New conversations made from a log: a strand that lost to another, and the last turns of a huge one.

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Value, json};

use super::Surroundings;
use super::rebuild::{RebuildResult, Rebuilt, rebuild};
use super::row::{Row, remove, set};
use super::salvage::Salvage;
use super::strands::Strands;
use crate::log::{Event, Line, Log, LogPosition, Reader, normalize_title, user_title};
use crate::naming::uuid;
use crate::validity::stepwise::{Checker, Json};
use crate::{At, Error, Result, json};

/// The last event of each of these types holds a setting of the conversation.
pub const SETTINGS: [&str; 9] = [
    "agent-preset/selected",
    "approval/policy",
    "model/selection",
    "permission/preset",
    "plan/mode",
    "sandbox/mode",
    "session/title",
    "working-directory/change",
    "workspace-root/change",
];

/// `rows` as a fork of the log with this header, with which it has the first `shared` in common.
pub fn branch(
    format: u32,
    header: &str,
    mut rows: Vec<Row>,
    shared: usize,
    number: usize,
    surroundings: &Surroundings<'_>,
) -> RebuildResult<Rebuilt> {
    let own_marker = usize::from(format >= 2 && rows.first().is_some_and(|row| row.is_inherited));
    let inherited = rows.iter().take_while(|row| row.is_inherited).count() + own_marker;
    let cut = last_rest(format, &rows[..shared]).max(inherited).min(rows.len());
    rows.iter_mut().enumerate().for_each(|(index, row)| row.is_inherited = index < cut);
    let time = rows.get(shared).map_or(0, |row| row.time);
    let (mut header, parent) = new_header(header, &rows[shared..], time)?;
    let marker = if format < 2 { json!({}) } else { json!({"inherited": true}) };
    rows.insert(cut, Row::added("session/end-seed", rows[..cut].last().map_or(time, |row| row.time), marker));
    set(&mut header, "/parentSession", parent);
    if format < 2 {
        set(&mut header, "/seedLength", cut);
    }
    rows.push(retitle(&rows, &format!("Recovered {number}")));
    rebuild(format, &json::write(&header), rows, surroundings)
}

/// How many of `rows` lie before the last moment with no turn open and no input waiting.
fn last_rest(format: u32, rows: &[Row]) -> usize {
    let (mut checker, mut rest) = (Checker::new(format, &Json::Absent), 0);
    for (index, row) in rows.iter().enumerate() {
        row.read(|event| checker.record(event));
        if !checker.phase.in_turn && checker.compaction.is_none() && checker.inbox().lengths() == [0, 0] {
            rest = index + 1;
        }
    }
    rest
}

/// The header of a conversation that stands alone, with an id that follows from its content; and the old id.
fn new_header(old: &str, content: &[Row], time: i64) -> RebuildResult<(Value, Value)> {
    let mut header = json::parse_document(old).map_err(|error| error.to_string())?;
    let old_id = header["id"].clone();
    let id = content.iter().fold(uuid(&old_id.to_string()), |id, row| uuid(&(id + &*row.line)));
    set(&mut header, "/id", format!("session-{id}"));
    set(&mut header, "/createdAt", time.max(0));
    set(&mut header, "/delegationDepth", 0);
    ["/origin", "/parentSession", "/seedLength"].iter().for_each(|pointer| remove(&mut header, pointer));
    Ok((header, old_id))
}

fn retitle(rows: &[Row], label: &str) -> Row {
    let last = rows.iter().rfind(|row| row.kind == "session/title");
    let title = match last.and_then(|row| row.read(|event| event.data["title"].name().to_owned())) {
        Some(title) => normalize_title(&format!("{label}: {title}")),
        None => label.to_owned(),
    };

    Row::added("session/title", rows.last().map_or(0, |row| row.time), user_title(&title))
}

pub fn recent_turns(log: &Log, turns: u32, surroundings: &Surroundings<'_>) -> Result<Rebuilt> {
    let (mut salvage, settings) = read_recent(log, turns.max(1) as usize)?;
    let header = salvage.header.take().ok_or_else(|| Error::malformed(&log.path, "the log has no header"))?;
    let strands = Strands::of(log.format, &mut salvage);
    let mut rows = strands.path(log.format, &header, strands.tips().first().copied());
    rows.iter_mut().for_each(|row| row.is_inherited = false);
    rows.retain(|row| row.kind != "session/end-seed");
    let time = rows.first().map_or(0, |row| row.time);
    rows.splice(..0, settings);
    let copy = new_header(&header, &rows, time).and_then(|(header, _)| {
        rows.push(retitle(&rows, "Recent turns"));
        rebuild(log.format, &json::write(&header), rows, surroundings)
    });
    copy.map_err(|cause| Error::malformed(&log.path, cause))
}

/// The header and the last turns, and the settings that were in force before them.
fn read_recent(log: &Log, turns: usize) -> Result<(Salvage, Vec<Row>)> {
    let mut starts = VecDeque::new();
    each_line(log, |at, _, kind| {
        starts.extend((kind == "turn/start").then_some(at));
        starts.drain(..starts.len().saturating_sub(turns));
        Ok(())
    })?;
    let (mut salvage, mut settings) = (Salvage::default(), BTreeMap::new());
    each_line(log, |at, line, kind| {
        if at == LogPosition::default() || starts.front().is_some_and(|&start| at >= start) {
            return salvage.take_text(format!("{line}\n").as_bytes()).at(&log.path);
        }
        if SETTINGS.contains(&kind) {
            settings.insert(kind.to_owned(), Row::parse(line));
        }
        Ok(())
    })?;
    let mut settings: Vec<_> = settings.into_values().flatten().collect();
    settings.sort_by_key(|row| row.seq);
    Ok((salvage, settings))
}

fn each_line(log: &Log, mut visit: impl FnMut(LogPosition, &str, &str) -> Result<()>) -> Result<()> {
    let mut reader = Reader::open(log, LogPosition::default())?;
    while let Some(line) = reader.next_line()? {
        if let Line::Whole(at, line) = line {
            let line = String::from_utf8_lossy(line);
            let kind = Event::parse(&line).map(|event| event.kind).unwrap_or_default();
            visit(at, &line, &kind)?;
        }
    }
    Ok(())
}
