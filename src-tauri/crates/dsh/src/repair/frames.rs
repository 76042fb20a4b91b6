//! Gets all the text out of a damaged file.

use std::io::{self, ErrorKind};

use memchr::memmem;
use zstd::stream::raw::{Decoder, InBuffer, Operation, OutBuffer};

use super::salvage::{MEND_LIMIT, too_large};
use crate::log::MAGIC;

/// The most that one zstd block decodes to.
const BLOCK: usize = 128 << 10;

#[derive(Debug, PartialEq)]
pub enum FramePiece {
    Frame(Vec<u8>),
    /// Lines that are not compressed.
    Plain(Vec<u8>),
    /// What an incomplete last frame gives.
    Torn(Vec<u8>),
    /// `text` is what a frame of many blocks gave before it failed. No checksum vouches for it.
    Junk {
        length: usize,
        all_zeros: bool,
        /// Whether it starts as a frame does, and so held events.
        was_frame: bool,
        text: Vec<u8>,
    },
}

enum Decoded {
    Whole { length: usize, text: Vec<u8> },
    Torn(Vec<u8>),
    Failed(Vec<u8>),
}

struct Salvager {
    decoder: Decoder<'static>,
    /// Small, since a call that fails gives nothing of what it decoded.
    buffer: Vec<u8>,
    /// Failed attempts count too, so that no file takes long.
    budget: usize,
    /// The most text that one frame may have.
    limit: u64,
}

/// Hands each piece to `take`, with its offset.
pub fn each_piece(
    bytes: &[u8],
    limit: u64,
    mut take: impl FnMut(usize, FramePiece) -> io::Result<()>,
) -> io::Result<()> {
    let mut salvager =
        Salvager { decoder: Decoder::new()?, buffer: vec![0; BLOCK / 8], budget: 2 * MEND_LIMIT as usize, limit };
    let mut offset = 0;
    while offset < bytes.len() {
        let rest = &bytes[offset..];
        let (length, piece) = match salvager.decode(rest)? {
            Decoded::Whole { length, text } => (length, FramePiece::Frame(text)),
            broken => {
                let bad = &rest[..salvager.next_frame(rest)?];
                let piece = match broken {
                    Decoded::Torn(text) if bad.len() == rest.len() => FramePiece::Torn(text),
                    _ if bad.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bad).starts_with(b"{") => {
                        FramePiece::Plain(bad.to_vec())
                    }
                    Decoded::Torn(text) | Decoded::Failed(text) | Decoded::Whole { text, .. } => FramePiece::Junk {
                        length: bad.len(),
                        all_zeros: bad.iter().all(|&byte| byte == 0),
                        was_frame: starts_with_frame(bad),
                        text: if text.len() > BLOCK { text } else { Vec::new() },
                    },
                };
                (bad.len(), piece)
            }
        };
        take(offset, piece)?;
        offset += length;
    }
    Ok(())
}

pub fn starts_with_frame(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC)
}

impl Salvager {
    /// The magic number also occurs inside compressed data, so only a frame that decodes counts.
    fn next_frame(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for start in memmem::find_iter(bytes, &MAGIC).filter(|&start| start > 0) {
            if matches!(self.decode(&bytes[start..])?, Decoded::Whole { .. }) {
                return Ok(start);
            }
        }
        Ok(bytes.len())
    }

    fn decode(&mut self, bytes: &[u8]) -> io::Result<Decoded> {
        let (mut input, mut text) = (InBuffer::around(bytes), Vec::new());
        if bytes.iter().zip(MAGIC).any(|(&found, expected)| found != expected) {
            return Ok(Decoded::Failed(text));
        }
        self.decoder.reinit()?;
        loop {
            let (read, mut output) = (input.pos(), OutBuffer::around(&mut self.buffer[..]));
            let outcome = self.decoder.run(&mut input, &mut output);
            let work = (input.pos() - read).max(output.pos());
            text.extend_from_slice(output.as_slice());
            let cost = if outcome.is_ok() { work } else { BLOCK };
            let given_up = || io::Error::new(ErrorKind::InvalidData, "too much of the file only looks like frames");
            self.budget = self.budget.checked_sub(cost).ok_or_else(given_up)?;
            if text.len() as u64 > self.limit {
                return Err(too_large(self.limit));
            }
            match outcome {
                Ok(0) => {
                    text.shrink_to_fit();
                    return Ok(Decoded::Whole { length: input.pos(), text });
                }
                Ok(_) if work == 0 => return Ok(Decoded::Torn(text)),
                Ok(_) => {}
                Err(_) => return Ok(Decoded::Failed(text)),
            }
        }
    }
}
