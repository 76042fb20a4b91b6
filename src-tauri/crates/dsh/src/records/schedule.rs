//! `storages/schedule.json`, where DSH 0.1.7 and later keep the user's scheduled tasks. Moorage never edits a task.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::read_document;
use crate::{Error, Home, Result};

pub fn file(home: &Home) -> PathBuf {
    home.storages().join("schedule.json")
}

/// The conversations that a task is still to send a prompt to. A task that cannot be understood is an error, since it
/// could be that of any.
pub fn conversations(home: &Home) -> Result<HashSet<String>> {
    let file = file(home);
    let mut ids = HashSet::new();
    let Some(document) = read_document(&file)? else { return Ok(ids) };
    let tasks = match document["tables"].as_object().map(|tables| tables.get("tasks")) {
        Some(Some(Value::Object(tasks))) => tasks,
        Some(None) => return Ok(ids),
        _ => return Err(Error::malformed(&file, "it has no table of tasks")),
    };
    for (key, task) in tasks {
        if matches!(task["status"].as_str(), Some("inactive" | "ended" | "paused")) {
            continue;
        }
        let unknown = || Error::malformed(&file, format!("it does not say which conversation the task {key} is for"));
        ids.extend(targets(key, task).ok_or_else(unknown)?);
    }
    Ok(ids)
}

/// Version 1 of the file has `sessionId`. Version 2 has `target`, which overrides it.
fn targets(key: &str, task: &Value) -> Option<Vec<String>> {
    let (target, mut ids) = (&task["target"], Vec::new());
    let named = if target.is_null() { &task["sessionId"] } else { &target["sessionId"] };
    match (named.as_str(), target["kind"].as_str()) {
        (Some(id), _) => ids.push(id.to_owned()),
        // Each run starts a conversation of its own.
        (None, Some("new")) => {}
        (None, Some("new_once")) => ids.push(format!("session-schedule-{}", hex::encode(Sha256::digest(key)))),
        _ => return None,
    }
    ids.extend(task["pendingDelivery"]["targetSessionId"].as_str().map(str::to_owned));
    Some(ids)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<Vec<String>> {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path());
        std::fs::create_dir(home.storages()).unwrap();
        std::fs::write(file(&home), text).unwrap();
        conversations(&home).map(Vec::from_iter)
    }

    fn with_task(task: &Value) -> Result<Vec<String>> {
        read(&json!({"tables": {"tasks": {"abc": task}}}).to_string())
    }

    #[test]
    fn a_task_counts_for_its_conversation_until_it_has_ended_or_is_paused() {
        let reserved = "session-schedule-ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        for (task, expected) in [
            (json!({"sessionId": "a"}), &["a"][..]),
            (json!({"sessionId": "a", "status": "active"}), &["a"]),
            (json!({"sessionId": "a", "status": "of a later release"}), &["a"]),
            (json!({"sessionId": "a", "status": "inactive"}), &[]),
            (json!({"sessionId": "a", "target": {"kind": "session", "sessionId": "b"}}), &["b"]),
            (json!({"target": {"kind": "session", "sessionId": "b"}, "status": "ended"}), &[]),
            (json!({"target": {"kind": "session", "sessionId": "b"}, "status": "paused"}), &[]),
            (json!({"target": {"kind": "new_once", "sessionId": "b"}}), &["b"]),
            (json!({"target": {"kind": "new_once"}}), &[reserved]),
            (json!({"target": {"kind": "new"}, "involvedSessionIds": ["earlier"]}), &[]),
            (json!({"target": {"kind": "new"}, "pendingDelivery": {"targetSessionId": "c"}}), &["c"]),
        ] {
            assert_eq!(with_task(&task).unwrap(), expected, "{task}");
        }
    }

    #[test]
    fn only_an_absent_file_or_table_means_no_tasks() {
        assert!(conversations(&Home::new(tempfile::tempdir().unwrap().path())).unwrap().is_empty());
        assert!(read(r#"{"tables": {}}"#).unwrap().is_empty());
        for text in ["", "{", "[]", "{}", r#"{"tables": {"tasks": []}}"#] {
            assert!(read(text).unwrap_err().to_string().contains("schedule.json"), "{text}");
        }
        for task in [json!(null), json!({"sessionId": 7}), json!({"target": {"kind": "of a later release"}})] {
            assert!(with_task(&task).unwrap_err().to_string().contains("the task abc"), "{task}");
        }
    }
}
