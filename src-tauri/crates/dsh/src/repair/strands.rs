//! Sorts rows by who wrote them. Two writers number their events alike from where they part, so the rows of a log
//! form a tree, and each path from the start to a tip is one writer's view of the conversation.

use std::collections::BTreeMap;

use super::fault::{Cure, Fault, FaultKind, Faults};
use super::row::{Row, convert_early_forms};
use super::salvage::Salvage;
use crate::validity::stepwise::{EventRole, Phase, inspect, is_seed_marker};

/// How many rows are tried after each place where a row could belong.
const LOOKAHEAD: usize = 32;
/// How many of the latest such places are considered.
const PLACES: usize = 8;

/// None is the start of the log.
type Place = Option<usize>;

#[derive(Clone, Copy, Default)]
struct StrandNode {
    parent: Place,
    /// Whether the row it continues had not been written when it was.
    is_orphan: bool,
    is_repeat: bool,
    phase: Phase,
}

pub struct Strands {
    pub rows: Vec<Row>,
    nodes: Vec<StrandNode>,
    children: BTreeMap<Place, Vec<usize>>,
    /// The places after which each seq comes.
    before: BTreeMap<u64, Vec<Place>>,
}

impl Strands {
    /// Takes the rows of `salvage`, and adds to its faults.
    pub fn of(format: u32, salvage: &mut Salvage) -> Self {
        let mut rows = std::mem::take(&mut salvage.rows);
        correct_stray_seqs(&mut rows, &mut salvage.faults);
        let before = BTreeMap::from([(0, vec![None])]);
        let mut strands =
            Self { nodes: vec![StrandNode::default(); rows.len()], rows, children: BTreeMap::new(), before };
        let (mut last, mut repeat) = (None, None);
        for index in 0..strands.rows.len() {
            let place = strands.best_place(format, index, last);
            let twin = place.and_then(|place| strands.twin(place, index));
            let parts = place.is_some_and(|place| strands.children.contains_key(&place)) && twin.is_none();
            let seq = strands.rows[index].seq.unwrap_or_default();
            if parts {
                let detail = format!("two writers each wrote an event {seq}");
                salvage.faults.add(Fault::unopenable(FaultKind::ForkedLog, Cure::Consent, detail));
                // Writers that start alike and then differ are a fork from the start.
                repeat.take_if(|_| place == Some(last));
            }
            match twin {
                Some(_) => _ = repeat.get_or_insert(seq),
                None => salvage.faults.note_repeat(repeat.take()),
            }
            strands.nodes[index].is_repeat = twin.is_some();
            last = Some(twin.unwrap_or_else(|| strands.attach(index, place)));
        }
        salvage.faults.note_repeat(repeat);
        strands.adopt_orphans(salvage);
        strands
    }

    /// Where the rows that follow make most sense. Failing that, right after the last row or at a tip.
    fn best_place(&self, format: u32, index: usize, last: Place) -> Option<Place> {
        let places = self.before.get(&self.rows[index].seq?)?;
        if let [only] = places[..] {
            return Some(only);
        }
        let recent = &places[places.len().saturating_sub(PLACES)..];
        recent.iter().copied().max_by_key(|&place| {
            let is_tip = !self.children.contains_key(&place);
            (self.run_after(format, place, index), place == last, is_tip, self.twin(place, index).is_some())
        })
    }

    /// How many consecutively numbered rows from `index` on keep the order of turns and steps after `place`.
    fn run_after(&self, format: u32, place: Place, index: usize) -> usize {
        let (mut phase, mut seq) = (self.phase(place), self.rows[index].seq);
        let fits = |row: &&Row| {
            let fits = row.seq == seq && phase.judge(format, row.step).is_ok();
            (phase, seq) = (phase.after(row.step), Some(row.end()));
            fits
        };
        self.rows[index..].iter().take(LOOKAHEAD).take_while(fits).count()
    }

    fn phase(&self, place: Place) -> Phase {
        place.map(|index| self.nodes[index].phase).unwrap_or_default()
    }

    fn twin(&self, place: Place, index: usize) -> Option<usize> {
        let children = self.children.get(&place)?.iter().copied();
        children.rev().take(PLACES).find(|&child| self.are_alike(child, index))
    }

    fn are_alike(&self, first: usize, second: usize) -> bool {
        let timeless = |index: usize| self.rows[index].read(|event| event.line.digest_without(&["time", "time0"]));
        self.rows[first].kind == self.rows[second].kind && timeless(first) == timeless(second)
    }

    fn attach(&mut self, index: usize, place: Option<Place>) -> usize {
        let (parent, row) = (place.flatten(), &self.rows[index]);
        let phase = self.phase(parent).after(row.step);
        self.nodes[index] = StrandNode { parent, is_orphan: place.is_none(), is_repeat: false, phase };
        self.before.entry(row.end()).or_default().push(Some(index));
        if let Some(place) = place {
            self.children.entry(place).or_default().push(index);
        }
        index
    }

    /// An orphan continues the row that ends nearest before it, wherever in the file that is.
    fn adopt_orphans(&mut self, salvage: &mut Salvage) {
        for index in 0..self.rows.len() {
            let (true, Some(seq)) = (self.nodes[index].is_orphan, self.rows[index].seq) else { continue };
            let Some((&end, places)) = self.before.range(..=seq).next_back() else { continue };
            let parent = places[places.partition_point(|&place| place < Some(index)).saturating_sub(1)];
            let (kind, detail) = if self.children.contains_key(&parent) {
                (FaultKind::ForkedLog, format!("two writers each wrote an event {seq}"))
            } else if end == seq {
                (FaultKind::EventOrder, format!("event {seq} stands before event {}", seq - 1))
            } else {
                (FaultKind::Hole, format!("events {end} to {} are missing", seq - 1))
            };
            if kind != FaultKind::Hole || !salvage.after_damage.contains(&index) {
                salvage.faults.add(Fault::unopenable(kind, Cure::Consent, detail));
            }
            self.rows[index].follows_hole = end < seq;
            self.nodes[index].parent = parent;
            self.children.entry(parent).or_default().push(index);
        }
    }

    /// The last row of each strand, first that of the strand which goes on longest.
    pub fn tips(&self) -> Vec<usize> {
        // Turns, content, turns that a writer ended itself, and rows. A parent's seq is below its child's.
        let mut weights = vec![[0_usize; 4]; self.rows.len()];
        let mut order: Vec<_> = self.distinct().collect();
        order.sort_by_key(|&index| self.rows[index].seq);
        for &index in &order {
            let (row, inherited) = (&self.rows[index], self.nodes[index].parent.map(|parent| weights[parent]));
            let ends_itself = row.step.role == EventRole::TurnEnd
                && row.read(|event| event.data["reason"]["kind"].is("interrupted")) == Some(false);
            let own = [row.step.role == EventRole::TurnStart, row.is_content, ends_itself, true];
            weights[index] = std::array::from_fn(|at| inherited.unwrap_or_default()[at] + usize::from(own[at]));
        }
        order.retain(|&index| !self.children.contains_key(&Some(index)));
        order.sort_by_key(|&index| std::cmp::Reverse((weights[index], index)));
        order
    }

    /// The rows that repeat no earlier one.
    pub fn distinct(&self) -> impl Iterator<Item = usize> {
        (0..self.rows.len()).filter(|&index| !self.nodes[index].is_repeat)
    }

    /// From `tip` back to the start.
    pub fn ancestry(&self, tip: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tip), |&index| self.nodes[index].parent)
    }

    /// One writer's rows in their released form, with those of the log's seed marked.
    pub fn path(&self, format: u32, header: &str, tip: Option<usize>) -> Vec<Row> {
        let ancestry = tip.into_iter().flat_map(|tip| self.ancestry(tip));
        let mut rows: Vec<_> = ancestry.map(|index| self.rows[index].clone()).collect();
        rows.reverse();
        convert_early_forms(format, header, &mut rows);
        let length = seed_length(format, header, &rows);
        rows.iter_mut().for_each(|row| row.is_inherited = row.seq < Some(length));
        rows
    }
}

/// How many events are inherited.
pub fn seed_length(format: u32, header: &str, rows: &[Row]) -> u64 {
    let is_marker = |row: &&Row| row.kind == "session/end-seed" && row.read(is_seed_marker) == Some(true);
    let length = match format {
        ..2 => inspect(header, |header| header["seedLength"].count()).unwrap_or_default(),
        _ => rows.iter().rfind(is_marker).and_then(|marker| marker.seq),
    };
    length.unwrap_or_default()
}

impl Faults {
    fn note_repeat(&mut self, from: Option<u64>) {
        if let Some(seq) = from {
            let detail = format!("the events from {seq} on were written twice");
            self.add(Fault::unopenable(FaultKind::RepeatedBatch, Cure::Auto, detail));
        }
    }
}

/// A row that exactly fills the gap between its neighbours has a wrong number.
fn correct_stray_seqs(rows: &mut [Row], faults: &mut Faults) {
    let mut expected = 0;
    for index in 0..rows.len() {
        let fills_gap = rows.get(index + 1).is_some_and(|next| next.seq == Some(expected + rows[index].count));
        if fills_gap && rows[index].seq.replace(expected) != Some(expected) {
            let detail = format!("event {expected} has another number");
            faults.add(Fault::unopenable(FaultKind::BrokenRule, Cure::Consent, detail));
        }
        expected = rows[index].end();
    }
}
