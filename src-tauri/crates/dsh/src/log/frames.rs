//! Finds where a zstd frame ends from its block headers alone (RFC 8878), which works when its content is damaged.

use std::io::{self, Read, Seek, SeekFrom};

pub const MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// None when no frame starts at `start`, or its blocks run past the end of the file.
pub fn end_of_frame(file: &mut (impl Read + Seek), start: u64) -> io::Result<Option<u64>> {
    let length = file.seek(SeekFrom::End(0))?;
    let mut read_at = |at: u64, bytes: &mut [u8]| -> io::Result<bool> {
        if at + bytes.len() as u64 > length {
            return Ok(false);
        }
        file.seek(SeekFrom::Start(at))?;
        file.read_exact(bytes).map(|()| true)
    };
    let mut opening = [0; 5];
    if !read_at(start, &mut opening)? || opening[..4] != MAGIC {
        return Ok(None);
    }
    let descriptor = opening[4];
    let single_segment = u64::from(descriptor >> 5 & 1);
    let content_size = [single_segment, 2, 4, 8][usize::from(descriptor >> 6)];
    let dictionary = [0, 1, 2, 4][usize::from(descriptor & 3)];
    let checksum = u64::from(descriptor & 4);
    let mut at = start + 5 + (1 - single_segment) + dictionary + content_size;
    loop {
        let mut block = [0; 4];
        if !read_at(at, &mut block[..3])? {
            return Ok(None);
        }
        let block = u32::from_le_bytes(block);
        let run_length = block >> 1 & 3 == 1;
        at += 3 + if run_length { 1 } else { u64::from(block >> 3) };
        if block & 1 == 1 {
            return Ok(Some(at + checksum).filter(|&end| end <= length));
        }
    }
}
