//! Collects, for each term, the chunks that hold it. Indexing spends more time here than anywhere else.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::segment::Frequency;
use super::text::{KEY_BYTES, Key};

/// The table is larger than the processor's cache. This many slots are fetched at once, and not one after another.
const BATCH: usize = 32;
const MIN_SLOTS: usize = 1 << 12;

#[derive(Clone, Copy, Default)]
pub struct Posting {
    pub chunk: u16,
    pub tally: Frequency,
}

/// Free while its tally is empty.
#[derive(Clone, Copy, Default)]
struct TermSlot {
    /// As bytes, which need no padding.
    key: [u8; KEY_BYTES],
    /// Terms are numbered as they first occur.
    term: u32,
    latest: Posting,
}

#[derive(Default)]
pub struct Postings {
    hasher: RandomState,
    /// With linear probing, and at most three quarters full.
    slots: Vec<TermSlot>,
    terms: usize,
    /// Those that are no longer the latest of their term.
    earlier: Vec<(u32, Posting)>,
}

impl Postings {
    /// Chunks come in order.
    pub fn add(&mut self, keys: &[Key], posting: Posting) {
        for batch in keys.chunks(BATCH) {
            if (self.terms + BATCH) * 4 > self.slots.len() * 3 {
                self.grow();
            }
            let mut homes = [0; BATCH];
            homes.iter_mut().zip(batch).for_each(|(home, key)| *home = self.home(key.to_ne_bytes()));
            std::hint::black_box(homes[..batch.len()].iter().fold(0, |sum, &home| sum ^ self.slots[home].term));
            for (key, home) in batch.iter().map(|key| key.to_ne_bytes()).zip(homes) {
                let at = self.probe(key, home);
                let slot = &mut self.slots[at];
                if slot.latest.tally.is_empty() {
                    *slot = TermSlot { key, term: self.terms as u32, latest: posting };
                    self.terms += 1;
                } else if slot.latest.chunk == posting.chunk {
                    slot.latest.tally = slot.latest.tally.or(posting.tally);
                } else {
                    self.earlier.push((slot.term, std::mem::replace(&mut slot.latest, posting)));
                }
            }
        }
    }

    /// Hands over each term in order, with its earlier postings and its last, and is empty again.
    pub fn drain(&mut self, mut visit: impl FnMut(Key, &[Posting], Posting)) {
        let mut terms: Vec<_> =
            self.slots.iter_mut().map(std::mem::take).filter(|it| !it.latest.tally.is_empty()).collect();
        terms.sort_unstable_by_key(|slot| Key::from_ne_bytes(slot.key));
        // A counting sort, after which `ends` says where the postings of each term end.
        let mut ends = vec![0_u32; std::mem::take(&mut self.terms)];
        self.earlier.iter().for_each(|&(term, _)| ends[term as usize] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut sorted = vec![Posting::default(); self.earlier.len()];
        for (term, posting) in self.earlier.drain(..) {
            sorted[ends[term as usize] as usize] = posting;
            ends[term as usize] += 1;
        }
        for TermSlot { key, term, latest } in terms {
            let start = term.checked_sub(1).map_or(0, |before| ends[before as usize]);
            visit(Key::from_ne_bytes(key), &sorted[start as usize..ends[term as usize] as usize], latest);
        }
    }

    fn home(&self, key: [u8; KEY_BYTES]) -> usize {
        self.hasher.hash_one(Key::from_ne_bytes(key)) as usize & (self.slots.len() - 1)
    }

    /// The slot that has the key, or the free one where it belongs.
    fn probe(&self, key: [u8; KEY_BYTES], mut at: usize) -> usize {
        while self.slots[at].key != key && !self.slots[at].latest.tally.is_empty() {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    fn grow(&mut self) {
        let larger = vec![TermSlot::default(); MIN_SLOTS.max(self.slots.len() * 2)];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|it| !it.latest.tally.is_empty()) {
            let at = self.probe(slot.key, self.home(slot.key));
            self.slots[at] = slot;
        }
    }
}
