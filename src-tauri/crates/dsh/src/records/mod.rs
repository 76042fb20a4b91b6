//! The files under `storages/`. Each is edited as a document, so that what Moorage does not know survives.

pub mod cache;
pub mod feedback;
pub mod mend;
mod registry;
pub mod salvage;
pub mod schedule;
mod table;

use std::io::Read;
use std::path::Path;

pub use registry::{Registry, Workspace, folder_name};
use serde_json::Value;
pub use table::Table;

use crate::{At, Error, Result, json};

/// A larger record file is refused unread. One of 10,000 conversations takes about 60 MiB.
pub const MAX_RECORD_BYTES: u64 = 128 << 20;

/// None when there is no such file.
pub(crate) fn read_bytes(file: &Path) -> Result<Option<Vec<u8>>> {
    let Some(mut open) = std::fs::File::open(file).optional_at(file)? else { return Ok(None) };
    if open.metadata().at(file)?.len() > MAX_RECORD_BYTES {
        return Err(Error::malformed(file, format!("it is larger than {} MiB", MAX_RECORD_BYTES >> 20)));
    }
    let mut bytes = Vec::new();
    open.read_to_end(&mut bytes).at(file)?;
    Ok(Some(bytes))
}

fn read_text(file: &Path) -> Result<Option<String>> {
    let Some(bytes) = read_bytes(file)? else { return Ok(None) };
    String::from_utf8(bytes).map(Some).map_err(|_| Error::malformed(file, "it is not UTF-8 text"))
}

fn parse_document(file: &Path, text: &str) -> Result<Value> {
    json::parse_document(text).map_err(|error| Error::malformed(file, format!("it is not valid JSON: {error}")))
}

fn read_document(file: &Path) -> Result<Option<Value>> {
    read_text(file)?.map(|text| parse_document(file, &text)).transpose()
}

/// Why DSH would not take `document` for the record file of this name, whatever its records are.
pub(crate) fn unit_fault(document: &Value, name: &str) -> Option<&'static str> {
    if document["unit"]["name"] != name || !document["unit"]["version"].is_number() {
        return Some("it does not say which record file it is");
    }
    (!document["tables"].is_object()).then_some("it has no tables")
}
