//! Builds a segment in memory.

use crate::hash::HashMap;
use api::Place;

use super::segment::{Block, Contents, POSTING_BYTES, Piece, Stamp, Tally};
use super::text::{KEY_BYTES, Key, fold, for_each_term, key};
use crate::cache::{encode, pack};

/// Larger segments make a query open fewer files; smaller ones need less memory and are sooner made again.
pub const SEGMENT_TEXT: usize = 4 << 20;
/// What has to be unpacked to check a phrase or to show a snippet.
const CHUNK_TEXT: usize = 24 << 10;
const TERM_BLOCK: usize = 16 << 10;
/// A chunk's number has to fit in two bytes, with room for a merge to overshoot.
const MAX_CHUNKS: usize = 8 << 10;

#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    contents: Contents,
    /// The encoded passages of the chunk that is open, and how many they are.
    chunk: (Vec<u8>, usize),
    /// For each term, its latest posting.
    latest: HashMap<Key, Latest>,
    /// Those that are no longer the latest, with the number of their term.
    earlier: Vec<(u32, Posting)>,
}

#[derive(Clone, Copy)]
struct Latest {
    term: u32,
    posting: Posting,
}

#[derive(Clone, Copy, Default)]
struct Posting {
    chunk: u16,
    tally: Tally,
}

impl Writer {
    pub fn is_empty(&self) -> bool {
        self.contents.pieces.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.contents.text_bytes >= SEGMENT_TEXT || self.contents.chunks.len() >= MAX_CHUNKS
    }

    /// Whether to end the segment even in the middle of a conversation.
    pub fn is_overfull(&self) -> bool {
        self.contents.text_bytes >= SEGMENT_TEXT * 3 / 2
    }

    /// What is added from now on belongs to a piece like this one.
    pub fn begin(&mut self, piece: &Piece) {
        self.close_chunk();
        let next = self.contents.chunks.len() as u32;
        self.contents.pieces.push(Piece { chunks: next..next, end: None, ..piece.clone() });
    }

    pub fn add(&mut self, place: Place, text: &str) {
        let posting = Posting { chunk: self.contents.chunks.len() as u16, tally: Tally::once_by(place.speaker) };
        let folded = fold(text);
        for_each_term(&folded, |start, end, _| {
            let fresh =
                Latest { term: self.latest.len() as u32, posting: Posting { tally: Tally::default(), ..posting } };
            let latest = self.latest.entry(key_at(folded.as_bytes(), start, end)).or_insert(fresh);
            if latest.posting.chunk == posting.chunk {
                latest.posting.tally = latest.posting.tally.or(posting.tally);
            } else {
                self.earlier.push((latest.term, std::mem::replace(&mut latest.posting, posting)));
            }
        });
        self.contents.text_bytes += text.len();
        self.chunk.0.extend(encode(&(place, text)));
        self.chunk.1 += 1;
        if self.chunk.0.len() >= CHUNK_TEXT {
            self.close_chunk();
        }
    }

    pub fn end(&mut self, stamp: Stamp, cursor: &[u8]) {
        self.close_chunk();
        let block = self.block(cursor);
        self.piece().end = Some((stamp, block));
    }

    /// The bytes of the file. The writer is empty again.
    pub fn finish(&mut self) -> Vec<u8> {
        self.close_chunk();
        self.write_terms();
        let block = self.block(&encode(&self.contents));
        self.bytes.extend((block.end - block.start).to_le_bytes());
        self.contents = Contents::default();
        std::mem::take(&mut self.bytes)
    }

    fn piece(&mut self) -> &mut Piece {
        self.contents.pieces.last_mut().expect("text is added to a piece")
    }

    fn block(&mut self, bytes: &[u8]) -> Block {
        let start = self.bytes.len() as u32;
        self.bytes.extend(pack(bytes));
        start..self.bytes.len() as u32
    }

    fn close_chunk(&mut self) {
        let (passages, count) = std::mem::take(&mut self.chunk);
        if count > 0 {
            let block = self.block(&[encode(&count), passages].concat());
            self.contents.chunks.push(block);
            self.piece().chunks.end += 1;
        }
    }

    fn write_terms(&mut self) {
        let mut terms: Vec<_> = self.latest.drain().collect();
        terms.sort_unstable_by_key(|&(key, _)| key);
        // A counting sort, after which `ends` says where the postings of each term end.
        let mut ends = vec![0_u32; terms.len()];
        self.earlier.iter().for_each(|&(term, _)| ends[term as usize] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut sorted = vec![Posting::default(); self.earlier.len()];
        for (term, posting) in self.earlier.drain(..) {
            sorted[ends[term as usize] as usize] = posting;
            ends[term as usize] += 1;
        }

        let (mut block, mut postings, mut first) = (Vec::new(), Vec::new(), 0);
        for (index, (key, latest)) in terms.iter().enumerate() {
            let term = latest.term as usize;
            let earlier = &sorted[term.checked_sub(1).map_or(0, |it| ends[it] as usize)..ends[term] as usize];
            postings.clear();
            earlier.iter().chain([&latest.posting]).fold(0, |before, &Posting { chunk, tally }| {
                let [low, high] = (chunk - before).to_le_bytes();
                postings.extend::<[u8; POSTING_BYTES]>([low, high, tally.0]);
                chunk
            });
            let name = &key.to_be_bytes()[..KEY_BYTES - key.trailing_zeros() as usize / 8];
            for bytes in [name, &postings] {
                block = postcard::to_extend(&bytes.len(), block).expect("a vector grows");
                block.extend_from_slice(bytes);
            }
            if block.len() >= TERM_BLOCK || index + 1 == terms.len() {
                let written = self.block(&[&encode(&(index + 1 - first))[..], &block].concat());
                self.contents.terms.push((terms[first].0, written));
                block.clear();
                first = index + 1;
            }
        }
    }
}

/// The same as [`key`], in one load where the text goes on far enough.
#[inline]
fn key_at(text: &[u8], start: usize, end: usize) -> Key {
    match text[start..].first_chunk() {
        Some(&bytes) if end - start < KEY_BYTES => Key::from_be_bytes(bytes) & !(Key::MAX >> ((end - start) * 8)),
        _ => key(&text[start..end]),
    }
}
