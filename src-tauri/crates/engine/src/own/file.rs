//! Moorage's own JSON files. Each carries the version of its format.

use std::path::Path;

use api::{Code, Problem};
use dsh::{At, json};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::problem::{Or, Result};

const FORMAT_VERSION: u64 = 1;

/// None when there is no such file.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let unreadable = |cause: String| Problem::from(Code::OwnDataUnreadable).at(path).because(cause);
    let Some(text) = std::fs::read_to_string(path).optional_at(path).or_io()? else { return Ok(None) };
    let document = json::parse_document(&text).map_err(|error| unreadable(error.to_string()))?;
    if document["version"].as_u64().is_some_and(|version| version > FORMAT_VERSION) {
        return Err(unreadable("a newer Moorage wrote it".to_owned()));
    }
    serde_json::from_value(document).map(Some).map_err(|error| unreadable(error.to_string()))
}

pub fn encode(content: &impl Serialize) -> Vec<u8> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u64,
        #[serde(flatten)]
        content: T,
    }
    let document = serde_json::to_value(Versioned { version: FORMAT_VERSION, content });
    json::write_pretty(&document.expect("our files are objects with text keys")).into_bytes()
}
