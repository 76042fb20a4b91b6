//! Oversized tool output, which DSH keeps in the system's temporary folder under one root for each run.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::{Result, list_dir};

pub fn dir_name(session_id: &str) -> String {
    format!("session-{}", hex::encode(&Sha256::digest(session_id)[..6]))
}

/// Links are left out: anyone can put one in a shared temporary folder.
pub fn roots(temp: &Path) -> Result<Vec<PathBuf>> {
    let is_root = |entry: &std::fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with("dsh-spill-") && entry.file_type().is_ok_and(|it| it.is_dir())
    };
    Ok(list_dir(temp)?.into_iter().filter(is_root).map(|entry| entry.path()).collect())
}
