//! The last step of a repair: DSH opens the log by now, and what it still sends must go through.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::json;

use super::content::{Reshaper, detach_from_chunks, note, text_block};
use super::fault::{Cure, Effect, Fault, FaultKind};
use super::history::words_of;
use super::rebuild::{RebuildResult, Rebuilt, unparsed};
use super::row::{Row, encode};
use super::{Surroundings, estimates};
use crate::image::ImageState;
use crate::log::Reader;
use crate::validity::Rule;
use crate::validity::stepwise::{Scan, range_keys};
use crate::{Encoding, json};

/// The bytes of the log, once it passes every rule.
pub fn finish(log: &mut Rebuilt, encoding: Encoding, surroundings: &Surroundings<'_>) -> RebuildResult<Vec<u8>> {
    let (mut bytes, mut scan) = scanned(log, encoding)?;
    let is_cured = cure(log, &scan, surroundings)?;
    // After a hole a wrong count is no fault of its own.
    if !log.rows.iter().any(|row| row.follows_hole) {
        let miscounts = scan.breaches.iter().filter(|breach| breach.rule == Rule::TokenCount);
        miscounts.for_each(|breach| log.faults.add(Fault::of(scan.format, breach)));
    }
    let is_recounted = estimates::recount(scan.format, &mut log.rows).map_err(unparsed)?;
    if is_cured || is_recounted {
        drop(bytes);
        (bytes, scan) = scanned(log, encoding)?;
    }
    let is_fault = |breach: &&_| Fault::judged(scan.format, breach, surroundings.installed).effect < Effect::Untidy;
    match scan.breaches.iter().find(is_fault) {
        Some(breach) => Err(format!("even a mended copy breaks a rule: {}", breach.describe()).into()),
        None => Ok(bytes),
    }
}

fn scanned(log: &Rebuilt, encoding: Encoding) -> RebuildResult<(Vec<u8>, Scan)> {
    let bytes = encode(&log.header, &log.rows, encoding).map_err(|error| error.to_string())?;
    let scan = Reader::of_bytes(&bytes, encoding).and_then(Scan::of).map_err(|error| error.to_string())?;
    Ok((bytes, scan))
}

/// With the seq of the message that holds the image.
pub fn image_faults(scan: &Scan, surroundings: &Surroundings<'_>) -> Vec<(u64, Fault)> {
    let Some(home) = surroundings.home else { return Vec::new() };
    let (mut states, mut faults) = (HashMap::new(), Vec::new());
    // Nothing then fits a request, so DSH before v4 leaves out every image and reads none.
    let are_left_out = scan.format < 4 && scan.sent.images.iter().any(|image| !image.has_length);
    let effect = if are_left_out { Effect::AfterUpgrade } else { Effect::Unopenable };
    for image in &scan.sent.images {
        let (cure, what) = match states
            .entry(&image.reference)
            .or_insert_with(|| image.reference.check(home, scan.format))
        {
            ImageState::Sound => continue,
            ImageState::Misstated(_) => (Cure::Consent, "has another type or size than its reference says".to_owned()),
            ImageState::Lost(why) => (Cure::Consent, (*why).to_owned()),
            ImageState::Unreadable(cause) => (Cure::None, format!("cannot be read: {cause}")),
        };
        let id = &image.reference.id[..image.reference.id.floor_char_boundary(19)];
        let detail = format!("event {}: the image {id} {what}", image.seq);
        faults.push((image.seq, Fault { effect, ..Fault::unopenable(FaultKind::BadAttachment, cure, detail) }));
    }
    faults
}

/// Whether it changed anything. No seq changes.
fn cure(log: &mut Rebuilt, scan: &Scan, surroundings: &Surroundings<'_>) -> RebuildResult<bool> {
    let (format, mut flawed) = (scan.format, BTreeSet::new());
    let positions: BTreeMap<_, _> =
        log.rows.iter().enumerate().filter_map(|(at, row)| Some((row.placed_at?, at))).collect();
    for breach in scan.sent.breaches().filter(|breach| !surroundings.installed.may_know(breach)) {
        flawed.extend(breach.seq);
        log.faults.add(Fault::of(format, &breach));
    }
    for (seq, fault) in image_faults(scan, surroundings) {
        flawed.insert(seq);
        log.faults.add(fault);
    }
    for seq in &flawed {
        let row = &mut log.rows[positions[seq]];
        let mut reshaper = Reshaper::new(format, surroundings);
        reshaper.offloaded = scan.sent.offloaded.get(seq).copied().unwrap_or_default();
        row.edit(|event| reshaper.event(event)).map_err(unparsed)?;
    }
    if scan.sent.breaches().any(|breach| breach.rule == Rule::WellFormedText) {
        complete_characters(format, log, &flawed)?;
    }
    for seqs in &scan.sent.unpaired {
        let words: Vec<_> = seqs.iter().map(|seq| words_of(format, &log.rows[positions[seq]])).collect();
        let text = format!("[Earlier use of a tool, of which a part is missing]\n{}", words.join("\n"));
        let (last, first) =
            (log.rows.last().ok_or("a log without events sends nothing")?, &log.rows[positions[&seqs[0]]]);
        let seq = last.placed_at.unwrap_or_default() + last.count;
        let mut row =
            Row::added("user/message", last.time, note(format, &format!("recovered-{seq}"), vec![text_block(text)]));
        let [start, end] = range_keys(format);
        let place = |event: &mut serde_json::Value| {
            event["seq"] = seq.into();
            event["surfaceOp"] = json!({"op": "replace", start: seqs.first(), end: seqs.last()});
            event["sourceEventSeqs"] = json!(BTreeSet::from_iter(seqs));
        };
        row.edit(place).map_err(unparsed)?;
        (row.placed_at, row.seq, row.is_recovered) = (Some(seq), first.seq, first.is_recovered);
        log.rows.push(row);
    }
    Ok(!flawed.is_empty())
}

/// A call must equal its announcement, so the two change together.
fn complete_characters(format: u32, log: &mut Rebuilt, flawed: &BTreeSet<u64>) -> RebuildResult {
    let mut follows_flawed_reply = false;
    for row in &mut log.rows {
        let is_flawed = row.placed_at.is_some_and(|seq| flawed.contains(&seq));
        if row.kind == "assistant/message" {
            follows_flawed_reply = is_flawed;
        }
        let is_its_call = follows_flawed_reply && row.kind == "tool/call";
        if (is_flawed || is_its_call)
            && let Cow::Owned(line) = json::well_formed(&row.line)
        {
            row.line = line.into();
            if row.kind == "assistant/message" {
                row.edit(|event| detach_from_chunks(format, event)).map_err(unparsed)?;
            }
        }
    }
    Ok(())
}
