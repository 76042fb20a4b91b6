//! Corrects the [tokens](crate::validity::tokens) that a compaction says it has replaced.

use std::collections::HashMap;

use super::content::items;
use super::row::{Row, set};
use crate::validity::stepwise::is_surface;
use crate::validity::tokens::{self, Tokens};

/// Lowers each count to what the messages under it come to now. Whether any changed.
pub fn recount(format: u32, rows: &mut [Row]) -> serde_json::Result<bool> {
    if !tokens::can_stop_dsh(format) || !rows.iter().any(|row| tokens::is_claim(&row.kind)) {
        return Ok(false);
    }
    let (mut tokens_at, mut running, mut has_changed) = (HashMap::new(), Tokens::default(), false);
    for row in rows {
        if is_surface(&row.kind) {
            tokens_at.insert(row.placed_at, row.read(tokens::of_message).unwrap_or_default());
        } else if tokens::is_claim(&row.kind) {
            let data = &row.document()?["data"];
            let covered: u64 = items(&data["shadowedSeqs"]).iter().filter_map(|seq| tokens_at.get(&seq.as_u64())).sum();
            // DSH has not counted a message that a plugin put in the place of others.
            let most = covered.min(running.sum.try_into().unwrap_or_default());
            if data["shadowedTokenCount"].as_u64() > Some(most) {
                row.edit(|event| set(event, "/data/shadowedTokenCount", most))?;
                has_changed = true;
            }
        }
        row.read(|event| running.record(event));
    }
    Ok(has_changed)
}
