//! Rewrites the messages that DSH would not take for what they plainly are, before any rule could drop them.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{RebuildResult, unparsed};
use crate::log::WITHDRAWN;
use crate::repair::Surroundings;
use crate::repair::content::{Reshaper, items, note, text_block};
use crate::repair::fault::{Fault, Faults};
use crate::repair::history::{History, speaker, words_of};
use crate::repair::row::{Row, message_type, remove};
use crate::validity::Rule;
use crate::validity::stepwise::{Breach, Refuser, knows, range_keys};

/// A message or a replacement under a type that DSH does not know would be removed or ignored with that type.
pub fn restore_types(format: u32, rows: &mut [Row], faults: &mut Faults) -> RebuildResult {
    for row in rows.iter_mut().filter(|row| !knows(format, &row.kind) && speaker(format, row).is_some()) {
        let (mut event, words) = (row.document().map_err(unparsed)?, words_of(format, row));
        match message_type(&event) {
            Some(kind) => event["type"] = kind.into(),
            None if words.is_empty() && event["surfaceOp"] == "append" => continue,
            None => {
                let content = vec![text_block(if words.is_empty() { WITHDRAWN } else { &words })];
                event["data"] = note(format, &format!("recovered-{}", event["seq"]), content);
                event["type"] = "user/message".into();
            }
        }
        remove(&mut event, "/ignorable");
        let broken = Rule::KnownType.broken(Refuser::EVERYONE, format!("DSH does not know the type {:?}", row.kind));
        faults.add(Fault::of(format, &Breach { seq: row.seq, ..broken }));
        *row = row.becoming(&event).ok_or("a message cannot be rewritten")?;
    }
    Ok(())
}

/// Calls are paired by what their reply announces, so those that lie too deep in it come out first.
pub fn unnest_calls(
    format: u32,
    rows: &mut [Row],
    surroundings: &Surroundings<'_>,
    faults: &mut Faults,
) -> RebuildResult {
    let calls = |reply: &Value| {
        items(&reply["data"]["message"]["content"]).iter().filter(|it| it["type"] == "tool-call").count()
    };
    for row in rows.iter_mut().filter(|row| row.kind == "assistant/message" && row.line.contains("tool-call")) {
        let mut event = row.document().map_err(unparsed)?;
        let announced = calls(&event);
        if Reshaper::new(format, surroundings).event(&mut event) && calls(&event) > announced {
            row.edit(|old| *old = event).map_err(unparsed)?;
            let broken = Rule::ContentShape.broken(Refuser::InUse(4), "a tool call lies inside something else");
            faults.add(Fault::of(format, &Breach { seq: row.seq, ..broken }));
        }
    }
    Ok(())
}

/// Makes each replacement name what it means to. Returns the seqs of the messages that the model is sent.
pub fn reword_replacements(format: u32, rows: &mut [Row], faults: &mut Faults) -> RebuildResult<BTreeSet<u64>> {
    let (history, [start, end]) = (History::of(format, rows), range_keys(format));
    let first_hole = rows.iter().position(|row| row.follows_hole || row.is_recovered).unwrap_or(rows.len());
    for (at, replaced) in history.misworded.iter().filter(|(_, replaced)| !replaced.is_empty()) {
        let row = &mut rows[*at];
        if *at < first_hole && row.kind != "assistant/message" {
            let broken = Rule::Surface.broken(Refuser::EVERYONE, "a replacement does not name what it replaces");
            faults.add(Fault::of(format, &Breach { seq: row.seq, ..broken }));
        }
        let mut event = row.document().map_err(unparsed)?;
        event["surfaceOp"] = json!({"op": "replace", start: replaced.first(), end: replaced.last()});
        event["sourceEventSeqs"] = json!(replaced);
        *row = row.becoming(&event).ok_or("a replacement cannot be rewritten")?;
    }
    Ok(history.seqs().collect())
}
