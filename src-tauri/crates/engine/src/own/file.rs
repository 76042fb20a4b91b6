//! Moorage's own JSON files. Each carries the version of its format.

use std::path::Path;

use api::{Code, Problem};
use dsh::{At, json};
use serde::Serialize;

use super::format::{Filed, Form};
use crate::problem::{Or, Result};

const NEWER: &str = "a newer Moorage wrote it";

/// None when there is no such file.
pub fn read<T: Filed>(path: &Path) -> Result<Option<T>> {
    let unreadable = |cause: String| Problem::from(Code::OwnDataUnreadable).at(path).because(cause);
    let Some(bytes) = std::fs::read(path).optional_at(path).or_io()? else { return Ok(None) };
    let text = String::from_utf8(bytes).map_err(|error| unreadable(error.to_string()))?;
    let document = json::parse_document(&text).map_err(|error| unreadable(error.to_string()))?;
    let version = document["version"].as_u64().unwrap_or(1);
    if version > T::VERSION {
        return Err(unreadable(NEWER.to_owned()));
    }
    let mut form: T::Form = serde_json::from_value(document).map_err(|error| unreadable(error.to_string()))?;
    T::migrate(&mut form, version);
    Ok(Some(form.open()))
}

/// Whether [`read`] failed on a file that is sound, and not ours to touch.
pub fn is_newer(problem: &Problem) -> bool {
    problem.detail.as_deref() == Some(NEWER)
}

pub fn encode<T: Filed>(content: &T) -> Vec<u8> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u64,
        #[serde(flatten)]
        content: T,
    }
    let document = serde_json::to_value(Versioned { version: T::VERSION, content: T::Form::of(content) });
    json::write_pretty(&document.expect("our files are objects with text keys")).into_bytes()
}
