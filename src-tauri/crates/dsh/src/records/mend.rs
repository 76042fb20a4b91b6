//! Makes a registry that DSH loads out of one that it rejects, keeping all that the file still says.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::registry::{UNIT_VERSION, folder_name, misshapen_state};
use super::salvage;
use crate::json;

/// From the mildest to the gravest. The first three lose nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordFlaw {
    Encoding,
    WrongType,
    Contradiction,
    SameFolder,
    /// Some of it, or all.
    Unreadable,
}

pub struct MendedFile {
    pub text: String,
    pub flaws: BTreeSet<RecordFlaw>,
}

/// What a mended registry can draw on.
pub struct Sources<'a> {
    /// Each top-level conversation with its folder, links resolved, newest first.
    pub folders: Vec<(&'a str, String)>,
    pub last_good: Option<Value>,
    pub now: jiff::Timestamp,
}

/// None for the registry of a newer DSH, which is not damage.
pub fn registry(bytes: &[u8], sources: &Sources<'_>) -> Option<MendedFile> {
    let mut mender = Mender {
        sources,
        folder_of: sources.folders.iter().map(|(id, it)| (*id, &**it)).collect(),
        flaws: BTreeSet::new(),
    };
    let unmarked = salvage::without_byte_order_mark(bytes);
    mender.flaws.extend(unmarked.is_some().then_some(RecordFlaw::Encoding));
    let bytes = unmarked.as_ref().map_or(bytes, String::as_bytes);
    let whole = str::from_utf8(bytes).ok().and_then(|text| json::parse_document(text).ok()).filter(Value::is_object);
    mender.flaws.extend(whole.is_none().then_some(RecordFlaw::Unreadable));
    let mut document = whole.or_else(|| salvage::readable_part(bytes)).unwrap_or_else(|| json!({}));
    if document["unit"]["version"].as_u64().is_some_and(|version| version > UNIT_VERSION.into()) {
        return None;
    }
    mender.mend(&mut document);
    Some(MendedFile { text: json::write_pretty(&document), flaws: mender.flaws })
}

struct Mender<'a> {
    sources: &'a Sources<'a>,
    folder_of: HashMap<&'a str, &'a str>,
    flaws: BTreeSet<RecordFlaw>,
}

impl Mender<'_> {
    fn mend(&mut self, document: &mut Value) {
        self.object(document, "unit");
        self.set(&mut document["unit"], "name", "workspace".into(), RecordFlaw::WrongType);
        self.set(&mut document["unit"], "version", UNIT_VERSION.into(), RecordFlaw::WrongType);
        let mut records = std::mem::take(self.object(self.object_value(document, "tables"), "workspaces"));
        self.object(document, "global");
        records.retain(|_, record| self.mend_record(record));
        let global = &mut document["global"];
        if self.flaws.contains(&RecordFlaw::Unreadable) {
            self.fill_in(&mut records, global);
        }
        let initialized = global["initialized"].as_bool().unwrap_or(true);
        self.set(global, "initialized", initialized.into(), RecordFlaw::WrongType);
        for key in misshapen_state(global) {
            self.flaws.insert(RecordFlaw::WrongType);
            json::set_or_remove(global, key, None);
        }
        for key in ["archivedSessionIds", "pinnedSessionIds"]
            .into_iter()
            .filter(|key| global.get(key).is_some())
            .collect::<Vec<_>>()
        {
            let ids = self.ids(&global[key]);
            self.set(global, key, ids.into(), RecordFlaw::WrongType);
        }
        let pending = global["pendingMutation"]["workspaceId"].as_str().map(str::to_owned);
        let listed = self.ids(&global["workspaceIds"]);
        self.set(global, "workspaceIds", listed.clone().into(), RecordFlaw::WrongType);
        let unlisted = records.keys().filter(|id| Some(*id) != pending.as_ref()).cloned();
        let mut seen = HashSet::new();
        let mut order: Vec<_> = listed
            .into_iter()
            .chain(unlisted)
            .filter(|id| records.contains_key(id) && seen.insert(id.clone()))
            .collect();
        if pending.is_some_and(|id| order.contains(&id)) {
            self.flaws.insert(RecordFlaw::Contradiction);
            json::set_or_remove(global, "pendingMutation", None);
        }
        self.merge_twins(&mut records, &mut order);
        self.set(global, "workspaceIds", order.clone().into(), RecordFlaw::Contradiction);
        self.one_place_each(&mut records, &order);
        document["tables"]["workspaces"] = records.into();
    }

    fn set(&mut self, object: &mut Value, key: &str, value: Value, flaw: RecordFlaw) {
        if object.get(key) != Some(&value) {
            object[key] = value;
            self.flaws.insert(flaw);
        }
    }

    fn object_value<'v>(&self, parent: &'v mut Value, key: &str) -> &'v mut Value {
        if !parent[key].is_object() {
            parent[key] = json!({});
        }
        &mut parent[key]
    }

    fn object<'v>(&mut self, parent: &'v mut Value, key: &str) -> &'v mut Map<String, Value> {
        if !parent[key].is_object() {
            self.flaws.insert(if key == "unit" { RecordFlaw::WrongType } else { RecordFlaw::Unreadable });
        }
        self.object_value(parent, key).as_object_mut().expect("it was just made an object")
    }

    /// PowerShell writes a list of one as its element, and a deep list as its elements with spaces between.
    fn ids(&self, value: &Value) -> Vec<String> {
        match value {
            Value::String(id) if self.folder_of.contains_key(id.as_str()) => vec![id.clone()],
            Value::String(text) => {
                text.split([',', ' ', '[', ']', '"']).filter(|id| !id.is_empty()).map(str::to_owned).collect()
            }
            Value::Array(items) => {
                items.iter().flat_map(|it| it.as_str().map_or_else(|| self.ids(it), |id| vec![id.to_owned()])).collect()
            }
            Value::Object(items) => items.values().flat_map(|item| self.ids(item)).collect(),
            _ => Vec::new(),
        }
    }

    fn in_folder(&self, path: &str) -> Vec<String> {
        self.sources.folders.iter().filter(|(_, folder)| folder == path).map(|(id, _)| (*id).to_owned()).collect()
    }

    /// Returns false for a record whose folder nothing tells.
    fn mend_record(&mut self, record: &mut Value) -> bool {
        let members = self.ids(&record["sessionIds"]);
        let from_members = || members.iter().find_map(|id| self.folder_of.get(id.as_str()).copied());
        let Some(path) =
            record["path"].as_str().or(record["path"][0].as_str()).or_else(from_members).map(str::to_owned)
        else {
            self.flaws.insert(RecordFlaw::Unreadable);
            return false;
        };
        let is_list =
            record["sessionIds"].is_array() || members.iter().any(|id| self.folder_of.contains_key(id.as_str()));
        let members = if is_list { members } else { self.in_folder(&path) };
        let title = match &record["title"] {
            Value::String(title) => title.clone(),
            Value::Number(number) => number.to_string(),
            _ => folder_name(&path).to_owned(),
        };
        for (key, value) in [("path", Value::from(path)), ("title", title.into()), ("sessionIds", members.into())] {
            self.set(record, key, value, RecordFlaw::WrongType);
        }
        for key in ["createdAt", "updatedAt"].into_iter().filter(|key| !record[key].is_string()).collect::<Vec<_>>() {
            let time = record[key].as_i64().and_then(|it| jiff::Timestamp::from_millisecond(it).ok());
            self.set(record, key, format!("{:.3}", time.unwrap_or(self.sources.now)).into(), RecordFlaw::WrongType);
        }
        true
    }

    /// What was lost comes from the last good copy, and failing that from the logs, as DSH would group them.
    fn fill_in(&mut self, records: &mut Map<String, Value>, global: &mut Value) {
        let has_folder = |records: &Map<String, Value>, path: &Value| records.values().any(|it| it["path"] == *path);
        if let Some(good) = &self.sources.last_good {
            for (id, record) in good["tables"]["workspaces"].as_object().into_iter().flatten() {
                if !records.contains_key(id) && !has_folder(records, &record["path"]) {
                    records.insert(id.clone(), record.clone());
                }
            }
            for (key, value) in
                good["global"].as_object().into_iter().flatten().filter(|(key, _)| *key != "pendingMutation")
            {
                if global.get(key).is_none() {
                    global[key] = value.clone();
                }
            }
        }
        // With a whole list of workspaces, a folder that has none was ungrouped all along.
        let known = self.ids(&global["workspaceIds"]);
        let may_lack_some = known.is_empty() || known.iter().any(|id| !records.contains_key(id));
        for (_, path) in self.sources.folders.iter().filter(|_| may_lack_some) {
            if !has_folder(records, &path.as_str().into()) && crate::folders::is_there(path) {
                let mut record = json!({"path": path});
                self.mend_record(&mut record);
                records.insert(uuid::Uuid::new_v4().to_string(), record);
            }
        }
    }

    fn merge_twins(&mut self, records: &mut Map<String, Value>, order: &mut Vec<String>) {
        let mut first_with = HashMap::new();
        order.retain(|id| {
            let first = first_with.entry(records[id]["path"].to_string()).or_insert(id.clone()).clone();
            if first != *id
                && let Some(twin) = records.shift_remove(id)
            {
                let members = [&records[&first], &twin].map(|record| self.ids(&record["sessionIds"])).concat();
                records[&first]["sessionIds"] = members.into();
                self.flaws.insert(RecordFlaw::SameFolder);
            }
            first == *id
        });
    }

    /// The header's folder decides between two places, and else the first stands.
    fn one_place_each(&mut self, records: &mut Map<String, Value>, order: &[String]) {
        let mut place = HashMap::new();
        for workspace in order {
            for id in self.ids(&records[workspace]["sessionIds"]) {
                let is_home =
                    self.folder_of.get(id.as_str()).is_some_and(|folder| records[workspace]["path"] == *folder);
                place.entry(id).and_modify(|it| *it = if is_home { workspace } else { *it }).or_insert(workspace);
            }
        }
        for workspace in order {
            let mut members = self.ids(&records[workspace]["sessionIds"]);
            members.retain(|id| place.get(id) == Some(&workspace) && place.remove(id).is_some());
            self.set(&mut records[workspace], "sessionIds", members.into(), RecordFlaw::Contradiction);
        }
    }
}
