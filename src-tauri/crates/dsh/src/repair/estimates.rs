//! The tokens that a compaction says it has replaced.
//!
//! DSH adds up an estimate of each message, and subtracts that count. Before v3 it refuses a log whose sum is
//! negative, as it can be once a repair has lost messages from under a compaction.

use std::collections::HashMap;

use serde_json::Value;

use super::content::items;
use super::row::{Row, set};
use crate::json;
use crate::validity::stepwise::is_surface;

const CHARACTERS_PER_TOKEN: usize = 4;
/// For each message, and for each of its blocks.
const OVERHEAD: u64 = 4;

/// Lowers each count to what the messages under it come to now. Whether any changed.
pub fn recount(format: u32, rows: &mut [Row]) -> serde_json::Result<bool> {
    let has_count = |row: &Row| matches!(row.kind.as_str(), "compaction/summary" | "compaction/prune");
    if format >= 3 || !rows.iter().any(has_count) {
        return Ok(false);
    }
    let (mut tokens_at, mut has_changed) = (HashMap::new(), false);
    for row in rows {
        if is_surface(&row.kind) {
            tokens_at.insert(row.placed_at, of_message(&row.document()?));
        } else if has_count(row) {
            let data = &row.document()?["data"];
            let covered: u64 = items(&data["shadowedSeqs"]).iter().filter_map(|seq| tokens_at.get(&seq.as_u64())).sum();
            if data["shadowedTokenCount"].as_u64() > Some(covered) {
                row.edit(|event| set(event, "/data/shadowedTokenCount", covered))?;
                has_changed = true;
            }
        }
    }
    Ok(has_changed)
}

fn of_message(event: &Value) -> u64 {
    let message = if event["type"] == "user/message" { &event["data"] } else { &event["data"]["message"] };
    if event["type"] == "assistant/message" && items(&message["content"]).is_empty() {
        return 0;
    }
    OVERHEAD + of_blocks(&message["content"])
}

fn of_blocks(blocks: &Value) -> u64 {
    let mut tokens = 0;
    for block in items(blocks) {
        let of_member = |key: &str| of_text(block[key].as_str().unwrap_or_default());
        tokens += OVERHEAD;
        tokens += match block["type"].as_str() {
            Some("text" | "reasoning") => of_member("text"),
            Some("tool-call") => of_member("name") + of_member("arguments"),
            Some("tool-result") => of_blocks(&block["content"]),
            _ => of_text(&json::write(block)),
        };
    }
    tokens
}

fn of_text(text: &str) -> u64 {
    text.encode_utf16().count().div_ceil(CHARACTERS_PER_TOKEN) as u64
}
