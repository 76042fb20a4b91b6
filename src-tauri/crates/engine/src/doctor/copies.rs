//! Two copies of one conversation: which holds the other, and how to keep both when neither does.

use std::path::Path;

use api::Code;
use dsh::Encoding;
use dsh::log::{Log, Overlap, normalize_title};

use super::Treatment;
use crate::problem::{Or, Result};

/// Whether every generation of `copy` that matters is also in `original`. Each is a session's logs, oldest first.
pub fn overlap(copy: &[Log], original: &[Log]) -> Overlap {
    let version = |log: &Log| dsh::log::Opening::read(log).ok()?.header.map(|header| header.version);
    let is_within = |inner: &[Log], outer: &[Log]| {
        let Some(newest) = inner.last() else { return false };
        let mut same_format = outer.iter().filter(|log| version(log) == version(newest));
        same_format.any(|log| newest.overlap(log).is_ok_and(|overlap| overlap == Overlap::Within))
    };
    match (is_within(copy, original), is_within(original, copy)) {
        (true, _) => Overlap::Within,
        (false, true) => Overlap::Beyond,
        (false, false) => Overlap::Diverged,
    }
}

/// Makes `log` a conversation of its own, and sets aside `place`, where it lay.
pub fn keep_both<'a>(treatment: Treatment<'a>, log: &Log, place: &Path, encoding: Encoding) -> Result<Treatment<'a>> {
    const MARK: &str = " (2)";
    let title = |title: Option<&str>| {
        let title = title.unwrap_or_default();
        normalize_title(&format!("{}{MARK}", &title[..title.floor_char_boundary(80 - MARK.len())]))
    };
    let bytes =
        log.under_id(&format!("session-{}", uuid::Uuid::new_v4()), encoding, title).or_code(Code::LogDamaged)?;
    treatment.publish(bytes, encoding)?.set_aside(place)
}
