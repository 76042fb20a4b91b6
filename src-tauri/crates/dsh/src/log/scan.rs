//! Whether a log holds some text, with no line parsed.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use memchr::memmem::{self, Finder};

use super::frames::MAGIC;
use super::{Line, Log, LogPosition, Reader};
use crate::{At, Encoding, Result, json};

/// From this size on, a second thread takes the second half.
const SPLIT_FROM: u64 = 8 << 20;
/// How far from the middle to look for a frame.
const REACH: u64 = 1 << 20;

enum ScanOutcome {
    Found,
    NotFound,
    /// It came to the frame at which the other half starts.
    Met,
}

struct Sought<'a> {
    texts: &'a [&'a str],
    /// The distinct ends of the texts, from the last slash on. Escaping that slash does not hide them.
    ends: Vec<Finder<'a>>,
}

impl<'a> Sought<'a> {
    fn new(texts: &'a [&'a str]) -> Self {
        let ends: BTreeSet<_> = texts.iter().map(|text| &text[text.rfind('/').unwrap_or(0)..]).collect();
        Self { texts, ends: ends.into_iter().map(Finder::new).collect() }
    }

    fn is_in(&self, line: &[u8]) -> bool {
        if self.ends.iter().all(|end| end.find(line).is_none()) && !json::may_hide_ascii(line) {
            return false;
        }
        let line = json::without_needless_escapes(line);
        self.texts.iter().any(|text| memmem::find(&line, text.as_bytes()).is_some())
    }
}

/// `texts` are ASCII, and are found however their characters are escaped.
pub fn mentions(log: &Log, texts: &[&str]) -> Result<bool> {
    let sought = Sought::new(texts);
    let Some(middle) = middle_frame(log)? else {
        return Ok(matches!(scan(log, &sought, 0, None)?, ScanOutcome::Found));
    };
    std::thread::scope(|scope| {
        let second = scope.spawn(|| scan(log, &sought, middle, None));
        // If the first half never meets it, that was no frame, and the first half has gone on to the end.
        let outcome = match scan(log, &sought, 0, Some(middle))? {
            ScanOutcome::Met => second.join().expect("scanning does not panic")?,
            outcome => outcome,
        };
        Ok(matches!(outcome, ScanOutcome::Found))
    })
}

/// Where a frame seems to start.
fn middle_frame(log: &Log) -> Result<Option<u64>> {
    let mut file = File::open(&log.path).at(&log.path)?;
    let (size, mut bytes) = (file.metadata().at(&log.path)?.len(), Vec::new());
    if log.encoding == Encoding::Zstd && size >= SPLIT_FROM {
        file.seek(SeekFrom::Start(size / 2)).and_then(|_| file.take(REACH).read_to_end(&mut bytes)).at(&log.path)?;
    }
    Ok(memmem::find(&bytes, &MAGIC).map(|at| size / 2 + at as u64))
}

fn scan(log: &Log, sought: &Sought<'_>, offset: u64, until: Option<u64>) -> Result<ScanOutcome> {
    let mut reader = Reader::open(log, LogPosition { offset, skip: 0 })?;
    while let Some(line) = reader.next_line()? {
        match line {
            Line::Whole(at, _) if Some(at.offset) == until => return Ok(ScanOutcome::Met),
            Line::Whole(_, line) if sought.is_in(line) => return Ok(ScanOutcome::Found),
            _ => {}
        }
    }
    Ok(ScanOutcome::NotFound)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One frame of a megabyte that is stored as it is. With `decoys`, what looks like a frame starts all over it.
    fn frame(text: &str, decoys: bool) -> Vec<u8> {
        let filler = if decoys { MAGIC } else { *b"...." };
        let line = [&filler.repeat(1 << 18)[..], text.as_bytes(), b"\n"].concat();
        let mut frame = [&MAGIC[..], &[0, 0x58]].concat();
        for (index, block) in line.chunks(1 << 16).enumerate() {
            let is_last = (index + 1) << 16 >= line.len();
            frame.extend(&((block.len() as u32) << 3 | u32::from(is_last)).to_le_bytes()[..3]);
            frame.extend(block);
        }
        frame
    }

    #[test]
    fn text_is_found_in_any_frame_of_a_large_log() {
        let dir = tempfile::tempdir().unwrap();
        let log = Log::at(dir.path().join("session.v4.jsonl.zstd")).unwrap();
        for (decoys, holder) in [false, true].into_iter().flat_map(|it| [0, 4, 5, 8, 9].map(|holder| (it, holder))) {
            let frames = (0..9).flat_map(|index| frame(if index == holder { "needle" } else { "straws" }, decoys));
            std::fs::write(&log.path, frames.collect::<Vec<_>>()).unwrap();
            assert!(middle_frame(&log).unwrap().is_some());
            assert_eq!(mentions(&log, &["pin", "needle"]).unwrap(), holder < 9, "{decoys} {holder}");
        }
    }
}
