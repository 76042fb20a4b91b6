//! The last event of a log, found from the end of the file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use super::events::text_of;
use super::frames::MAGIC;
use super::{Event, Line, Log, LogPosition, Reader};
use crate::Encoding;

/// How far back to look for the start of the last frame: first as far as most are long.
const REACHES: [u64; 2] = [8 << 10, 256 << 10];

/// None unless the log ends with a sound frame of ordinary size, which is all that is read.
pub fn last_seq(log: &Log) -> Option<u64> {
    let mut file = File::open(&log.path).ok().filter(|_| log.encoding == Encoding::Zstd)?;
    let length = file.metadata().ok()?.len();
    let offset = REACHES.into_iter().find_map(|reach| {
        let from = length.saturating_sub(reach);
        let mut end = vec![0; usize::try_from(length - from).ok()?];
        file.seek(SeekFrom::Start(from)).and_then(|_| file.read_exact(&mut end)).ok()?;
        Some(from + memchr::memmem::rfind(&end, &MAGIC)? as u64)
    })?;
    let (mut reader, mut last) = (Reader::open(log, LogPosition { offset, skip: 0 }).ok()?, Vec::new());
    while let Some(line) = reader.next_line().ok()? {
        let Line::Whole(_, line) = line else { return None };
        line.clone_into(&mut last);
    }
    Event::parse(&text_of(&last)).ok().filter(|_| reader.torn_at().is_none()).map(|event| event.seq)
}
