//! DSH's projection cache, from which alone its list takes the title of a conversation that is not open.
//!
//! A record is `{identity, rows}`, in a file of its own or in the older single [`super::Table`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{parse_document, read_text};
use crate::log::{Header, Summary};
use crate::{Error, Home, Result, json};

pub fn dir(home: &Home) -> PathBuf {
    home.storages().join("session_projcache").join("sessions")
}

/// None for an id that DSH cannot cache.
pub fn file(home: &Home, id: &str) -> Option<PathBuf> {
    let plain = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    plain.then(|| dir(home).join(format!("{id}.json")))
}

/// Of the records that have a file of their own.
pub fn ids(home: &Home) -> Result<Vec<String>> {
    let id = |file: std::fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned());
    Ok(crate::list_dir(&dir(home))?.into_iter().filter_map(id).filter(|id| file(home, id).is_some()).collect())
}

/// The record in the whole of its own file.
pub fn record_in(file: &Value) -> &Value {
    &file["record"]
}

pub fn record_in_mut(file: &mut Value) -> Option<&mut Value> {
    file.get_mut("record")
}

/// As it is stored. [`json::readable`] makes it fit to show.
pub fn title(record: &Value) -> Option<&str> {
    record["rows"]["title"]["val"].as_str()
}

pub fn cwd(record: &Value) -> Option<&str> {
    record["identity"]["cwd"].as_str()
}

/// Whether the record is of this conversation, wherever it is.
pub fn is_of(record: &Value, header: &Header) -> bool {
    identifies(&record["identity"], header)
}

/// What a lost header was, as far as the record tells. `created_at` stands in if it gives no time.
pub fn lost_header(record: &Value, id: String, format: u32, cwd: String, created_at: i64) -> Header {
    let header = Header {
        version: format,
        id,
        created_at: record["identity"]["createdAt"].as_i64().unwrap_or(created_at),
        cwd: Some(cwd),
        parent_session: None,
        seed_length: record["identity"]["inheritedEventCount"].as_u64().filter(|&count| count > 0),
        is_seeded: None,
        origin: None,
        agent_preset: record["rows"]["agentPreset"]["val"].as_str().map(str::to_owned),
    };
    header.in_format(format)
}

/// The id whose record DSH set aside under this name.
pub fn backup_owner(name: &str) -> Option<&str> {
    name.split_once(".json.bak.").map(|(id, _)| id)
}

/// The whole of a record's own file: `{version, record}`.
pub fn read_file(file: &Path) -> Result<Option<Value>> {
    let Some(text) = read_text(file)? else { return Ok(None) };
    match parse_document(file, &text)? {
        document if document["record"].is_object() && !text.starts_with('\u{FEFF}') => Ok(Some(document)),
        _ => Err(Error::malformed(file, "it holds no record that DSH reads")),
    }
}

#[derive(Deserialize)]
struct RecordFile<Record> {
    #[serde(default)]
    version: u32,
    record: Record,
}

/// A record of the form that DSH accepts, with no tree built of its rows.
#[derive(Deserialize)]
pub struct Accepted {
    pub identity: Value,
    rows: BTreeMap<String, StoredRow>,
}

#[derive(Deserialize)]
struct StoredRow {
    ver: u64,
    seq: i64,
    val: Box<RawValue>,
}

impl Accepted {
    /// From a record's own file.
    pub fn read(file: &Path) -> Option<Self> {
        Self::in_file(json::parse(&read_text(file).ok()??).ok()?)
    }

    /// From the whole of such a file.
    pub fn of_file(document: &Value) -> Option<Self> {
        Self::in_file(RecordFile::deserialize(document).ok()?)
    }

    pub fn of(record: &Value) -> Option<Self> {
        Self::deserialize(record).ok().filter(Self::has_its_form)
    }

    /// A version above those known is a newer DSH's.
    fn in_file(file: RecordFile<Self>) -> Option<Self> {
        (file.version >= 3 && file.record.has_its_form()).then_some(file.record)
    }

    fn has_its_form(&self) -> bool {
        let is = |key, form: fn(&Value) -> bool| self.identity.get(key).is_none_or(form);
        self.identity["createdAt"].is_u64()
            && is("cwd", Value::is_string)
            && is("isSeeded", Value::is_boolean)
            && is("formatVersion", Value::is_u64)
            && is("inheritedEventCount", Value::is_u64)
            && self.rows.values().all(|row| row.seq >= -1)
    }

    /// Why the list of a DSH that writes `host_format` takes it for another conversation's, if it does. The releases
    /// with a single cache file look only at the time and the folder.
    pub fn mismatch(&self, header: &Header, host_format: u32, has_own_file: bool) -> Option<&'static str> {
        let number = |key: &str| self.identity[key].as_u64().unwrap_or(0);
        if !identifies(&self.identity, header) {
            Some("its cache record is another conversation's")
        } else if self.identity["cwd"].as_str() != header.cwd.as_deref() {
            Some("its cache record names another folder")
        } else if !has_own_file {
            None
        } else if (self.identity["isSeeded"] == true) != is_seeded(header) {
            Some("its cache record is wrong about whether it is a fork")
        } else if host_format < 4 && !is_seeded(header) && number("inheritedEventCount") > 0 {
            Some("its cache record says that it inherited events")
        } else if host_format > 0 && number("formatVersion") > host_format.max(header.version).into() {
            Some("its cache record is of a later format")
        } else {
            None
        }
    }

    /// Whether DSH's list gets no title from it. One that only lags behind its log is how DSH works.
    pub fn has_lost_title(&self, summary: &Summary) -> bool {
        let Some(row) = self.rows.get("title") else { return summary.title.is_some() };
        let lags = row.val.get() == "null" && summary.title_seq.is_some_and(|seq| row.seq < seq.cast_signed());
        let is_title = row.val.get().starts_with('"') && row.val.get() != r#""""#;
        // A later version of the row is a newer DSH's.
        summary.title.is_some() && (row.ver == 0 || row.ver == 1 && !is_title && !lags)
    }
}

/// As DSH has it, whatever the log's format.
pub fn is_seeded(header: &Header) -> bool {
    header.is_seeded.unwrap_or(header.seed_length.is_some())
}

/// What a record says for a list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CachedRow {
    pub title: Option<String>,
    pub last_prompt_at: Option<i64>,
    pub blank: bool,
    /// The last event that all of this has seen. None while a turn is open, which a list must read the log for.
    pub settled_at: Option<u64>,
}

#[derive(Deserialize)]
struct Listed {
    identity: Value,
    rows: ListedRows,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedRows {
    #[serde(default)]
    title: Value,
    #[serde(default)]
    session_list_metadata: Value,
    #[serde(default)]
    turn_boundary: Value,
}

impl CachedRow {
    /// None unless there is a readable record of this very conversation.
    pub fn read<'a>(home: &Home, old_cache: impl Fn() -> Option<&'a super::Table>, header: &Header) -> Option<Self> {
        let record = match file(home, &header.id).and_then(|file| read_text(&file).ok()?) {
            Some(text) => json::parse::<RecordFile<Listed>>(&text).ok()?.record,
            None => Listed::deserialize(old_cache()?.get(&header.id)?).ok()?,
        };
        let list = &record.rows.session_list_metadata["val"];
        let seen = record.rows.title["seq"].as_u64().min(record.rows.session_list_metadata["seq"].as_u64());
        identifies(&record.identity, header).then(|| Self {
            settled_at: seen.filter(|_| record.rows.turn_boundary["val"]["openTurnStartSeq"].is_null()),
            title: record.rows.title["val"].as_str().map(json::readable),
            last_prompt_at: list["lastPromptAt"].as_i64(),
            blank: list["blank"] == true,
        })
    }
}

/// Whether a cache record's `identity`, or a rating's `session`, is of this conversation, wherever it is.
pub fn identifies(identity: &Value, header: &Header) -> bool {
    identity["createdAt"] == header.created_at
}

/// Whether such an identity is of this conversation, and has it elsewhere than in `cwd`.
pub fn names_another_folder(identity: &Value, header: &Header, cwd: Option<&str>) -> bool {
    identifies(identity, header) && identity["cwd"].as_str() != cwd
}

/// Makes a record follow its conversation to `cwd`. DSH works out the working directory again from the log.
pub fn relocate(record: &mut Value, cwd: Option<&str>) {
    if record["identity"]["cwd"].as_str() != cwd {
        json::set_or_remove(&mut record["identity"], "cwd", cwd);
        record.get_mut("rows").and_then(Value::as_object_mut).map(|rows| rows.shift_remove("workingDirectory"));
    }
}

/// Sets the title as of `last_seq`. A row that has seen later events would be trusted, so it goes.
pub fn retitle(record: &mut Value, title: Option<&str>, last_seq: i64) {
    let version = record["rows"]["title"]["ver"].as_u64().unwrap_or(1);
    if let Some(rows) = record.get_mut("rows").and_then(Value::as_object_mut) {
        rows.retain(|_, row| row["seq"].as_i64().is_none_or(|seq| seq <= last_seq));
        rows.insert("title".to_owned(), json!({"ver": version, "seq": last_seq, "val": title}));
    }
}

/// Whether DSH has written the record since it was as `then`. Only DSH writes more rows than [`new_record`] has.
pub fn has_moved_on(now: Option<&Value>, then: Option<&Value>) -> bool {
    let Some(rows) = now.and_then(|record| record["rows"].as_object()) else { return false };
    let is_dshs = rows.keys().any(|name| !["title", "sessionListMetadata"].contains(&name.as_str()));
    is_dshs && rows.get("title") != then.and_then(|record| record["rows"].get("title"))
}

/// The least that gives a conversation its title and date in DSH's list, for the single file.
pub fn new_record(header: &Header, summary: &Summary) -> Value {
    let mut identity = json!({"createdAt": header.created_at});
    json::set_or_remove(&mut identity, "cwd", header.cwd.as_deref());
    let row = |value: Value| json!({"ver": 1, "seq": summary.next_seq.cast_signed() - 1, "val": value});
    let list = json!({"blank": summary.turns == 0, "lastPromptAt": summary.last_prompt_at});
    json!({"identity": identity, "rows": {"title": row(json!(summary.title)), "sessionListMetadata": row(list)}})
}

/// The same for a file of its own, in the version of the releases that write this log's format.
pub fn new_file(header: &Header, summary: &Summary) -> Value {
    let mut record = new_record(header, summary);
    record["identity"]["isSeeded"] = is_seeded(header).into();
    record["identity"]["inheritedEventCount"] = summary.inherited.into();
    if header.version > 0 {
        record["identity"]["formatVersion"] = header.version.into();
    }
    json!({"version": if header.version > 0 { 7 } else { 5 }, "record": record})
}
