//! Which of the images that logs cite DSH has sent to DeepSeek's Files API. Its record of that is only a cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{At, Error, Home, Result, json};

#[derive(Deserialize)]
struct UploadIndex {
    records: Vec<Upload>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Upload {
    attachment_id: String,
    expires_at: i64,
}

pub fn file(home: &Home) -> PathBuf {
    home.root().join("llm-deepseek").join("files-v3.json")
}

/// Whether this is the record in any format, or a file that DSH was writing in its place.
pub fn is_record(home: &Home, path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains("files-v"))
        && path.parent() == file(home).parent()
}

/// For each image's SHA-256 digest, when DeepSeek drops the last of its copies, in milliseconds.
pub fn expiries(home: &Home) -> Result<HashMap<String, i64>> {
    let (file, mut expiries) = (file(home), HashMap::new());
    let Some(text) = std::fs::read_to_string(&file).optional_at(&file)? else { return Ok(expiries) };
    let index: UploadIndex = json::parse(&text).map_err(|error| Error::malformed(&file, error))?;
    for Upload { attachment_id, expires_at } in index.records {
        let latest = expiries.entry(attachment_id.trim_start_matches("sha256:").to_owned()).or_insert(expires_at);
        *latest = expires_at.max(*latest);
    }
    Ok(expiries)
}
