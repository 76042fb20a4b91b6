//! One line of a log under repair. It keeps its bytes until a cure changes it.

use std::io;
use std::rc::Rc;

use serde_json::{Value, json};

use super::Loss;
use crate::validity::stepwise::{Converter, EventRole, EventTree, Json, Move, inspect, is_surface};
use crate::{Encoding, json};

/// A frame ends with its turn, or at about this size, so that later damage takes little with it.
const FRAME: usize = 1 << 20;

#[derive(Debug, Clone)]
pub struct Row {
    pub line: Rc<str>,
    pub kind: String,
    /// As its writer numbered it. None for an event that the repair adds.
    pub seq: Option<u64>,
    /// Its seq in the mended log, once it has one.
    pub placed_at: Option<u64>,
    pub count: u64,
    pub time: i64,
    pub step: Move,
    /// The tool call that it makes or answers.
    pub call: Option<String>,
    /// Whether a person, the model or a tool wrote it, as opposed to DSH's bookkeeping.
    pub is_content: bool,
    pub is_inherited: bool,
    /// Whether events are missing between the row before and this one.
    pub follows_hole: bool,
    /// Whether it was taken from another log, or put together from what other rows hold.
    pub is_recovered: bool,
    /// Whether the seqs that it names are those of the mended log.
    pub is_renumbered: bool,
}

impl Row {
    pub fn of(line: &str, tree: &Json<'_>) -> Option<Self> {
        let event = EventTree::of(tree)?;
        let by_user = |message: &Json<'_>| message["source"]["kind"].is("user");
        let is_content = match event.kind {
            "user/message" => by_user(event.data),
            "agent/inbox/spliced" => event.data["inserted"].items().iter().any(by_user),
            "assistant/message" => true,
            "tool/result" => !matches!(event.data["error"]["code"].name(), "TOOL_OUTCOME_UNKNOWN" | "TOOL_NOT_STARTED"),
            _ => false,
        };
        let call = event.data["callId"].text().or(event.message()["source"]["callId"].text());
        Some(Self {
            line: line.into(),
            kind: event.kind.to_owned(),
            seq: Some(event.seq),
            placed_at: None,
            count: event.count,
            time: tree["time"].integer().or(tree["time0"].integer()).unwrap_or_default(),
            step: Move::of(&event),
            call: call.map(str::to_owned),
            is_content,
            is_inherited: false,
            follows_hole: false,
            is_recovered: false,
            is_renumbered: false,
        })
    }

    pub fn parse(line: &str) -> Option<Self> {
        inspect(line, |tree| Self::of(line, tree)).ok()?
    }

    pub fn added(kind: &str, time: i64, data: Value) -> Self {
        let mut event = json!({"type": kind, "seq": 0, "time": time, "data": data});
        if is_surface(kind) {
            event["surfaceOp"] = "append".into();
        }
        let row = Self::parse(&json::write(&event)).expect("an event with a type and a seq is a row");
        Self { seq: None, is_content: false, ..row }
    }

    pub fn read<T>(&self, visit: impl FnOnce(&EventTree<'_, '_>) -> T) -> Option<T> {
        inspect(&self.line, |tree| EventTree::of(tree).map(|event| visit(&event))).ok()?
    }

    pub fn document(&self) -> serde_json::Result<Value> {
        json::parse_document(&self.line)
    }

    /// This row with another event in it.
    pub fn becoming(&self, event: &Value) -> Option<Self> {
        let Self { line, kind, step, call, is_content, .. } = Self::parse(&json::write(event))?;
        Some(Self { line, kind, step, call, is_content: is_content || self.is_content, ..self.clone() })
    }

    pub fn replaces(&self) -> bool {
        is_surface(&self.kind) && self.read(|event| event.line["surfaceOp"]["op"].exists()) == Some(true)
    }

    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Value) -> T) -> serde_json::Result<T> {
        let mut event = self.document()?;
        let outcome = change(&mut event);
        self.line = json::write(&event).into();
        Ok(outcome)
    }

    pub fn end(&self) -> u64 {
        self.seq.unwrap_or_default() + self.count
    }
}

/// The type that an event's message calls for.
pub fn message_type(event: &Value) -> Option<&'static str> {
    let (data, message) = (&event["data"], &event["data"]["message"]);
    match (data["role"].as_str(), message["role"].as_str()) {
        _ if event.get("surfaceOp").is_none() => None,
        _ if message["source"]["kind"] == "tool" => Some("tool/result"),
        (Some("user"), _) => Some("user/message"),
        (_, Some("assistant")) => Some("assistant/message"),
        (_, Some("system")) => Some("system/message"),
        _ => None,
    }
}

/// Gives events from before DSH's first release their released form.
pub fn convert_early_forms(format: u32, header: &str, rows: &mut [Row]) {
    let Ok(mut converter) = inspect(header, |header| Converter::new(format, header)) else { return };
    for row in rows.iter_mut().filter(|_| format == 0) {
        let converted = row.read(|event| converter.convert(&row.line, event)).flatten();
        if let Some(converted) = converted.and_then(|line| row.becoming(&json::parse_document(&line).ok()?)) {
            *row = converted;
        }
    }
}

/// Sets the member at `pointer`, if what holds it is an object or has that item.
pub fn set(document: &mut Value, pointer: &str, value: impl Into<Value>) {
    if let Some(present) = document.pointer_mut(pointer) {
        *present = value.into();
    } else if let Some((Value::Object(object), key)) = holder(document, pointer) {
        object.insert(key, value.into());
    }
}

pub fn remove(document: &mut Value, pointer: &str) {
    match holder(document, pointer) {
        Some((Value::Object(object), key)) => _ = object.shift_remove(&key),
        Some((Value::Array(items), key)) => {
            if let Some(index) = key.parse().ok().filter(|&index| index < items.len()) {
                items.remove(index);
            }
        }
        _ => {}
    }
}

fn holder<'a>(document: &'a mut Value, pointer: &str) -> Option<(&'a mut Value, String)> {
    let (holder, key) = pointer.rsplit_once('/')?;
    Some((document.pointer_mut(holder)?, key.replace("~1", "/").replace("~0", "~")))
}

impl Loss {
    pub(super) fn count(&mut self, row: &Row) {
        self.events += row.count;
        self.turns += u32::from(row.step.role == EventRole::TurnStart);
        self.messages += u32::from(row.is_content && is_surface(&row.kind));
    }
}

pub fn encode<'a>(header: &str, rows: impl IntoIterator<Item = &'a Row>, encoding: Encoding) -> io::Result<Vec<u8>> {
    let (mut bytes, mut batch) = (encoding.encode(format!("{header}\n").as_bytes())?, String::new());
    let mut rows = rows.into_iter().peekable();
    while let Some(row) = rows.next() {
        batch.extend([&row.line, "\n"]);
        if row.step.role == EventRole::TurnEnd || batch.len() >= FRAME || rows.peek().is_none() {
            bytes.extend(encoding.encode(batch.as_bytes())?);
            batch.clear();
        }
    }
    Ok(bytes)
}
