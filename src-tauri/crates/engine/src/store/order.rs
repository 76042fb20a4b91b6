//! The rank of everything in DSH's lists, by which it finds its way back after it has left one.
//!
//! No rank is given twice or renumbered, and ranks have one total order. So whatever leaves takes its rank along, and
//! any number come back to where they were, in whatever order they left and return.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{Store, file};
use crate::goal::{Rank, Slot};
use crate::hash::{HashMap, HashSet};
use crate::id_hash::IdHash;

/// The lists as Moorage last left them, by name.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Order {
    pub lists: BTreeMap<String, Remembered>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Remembered {
    /// The greatest number that a rank has been given.
    pub issued: i64,
    pub ranks: BTreeMap<IdHash, Rank>,
}

impl Order {
    pub fn path(store: &Store) -> PathBuf {
        store.root().join("order.json")
    }

    /// Without the file every list is ranked afresh, which still brings each back near its place.
    pub fn read(store: &Store) -> Self {
        let read = file::read(&Self::path(store)).inspect_err(|problem| tracing::warn!(%problem, "the order was lost"));
        read.ok().flatten().unwrap_or_default()
    }
}

/// Where DSH adds to a list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grows {
    AtFront,
    AtBack,
}

/// A list as it is now, with a rank for each id.
#[derive(Debug, Clone, Default)]
pub struct Ranked {
    issued: i64,
    entries: BTreeSet<RankedId>,
    ranks: HashMap<IdHash, Rank>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct RankedId {
    rank: Rank,
    id_hash: IdHash,
    id: String,
}

impl Ranked {
    /// What DSH has added or moved since `remembered` gets a new rank.
    pub fn of(ids: &[String], remembered: Option<&Remembered>, grows: Grows) -> Self {
        let prints: Vec<_> = ids.iter().map(|id| IdHash::of(id)).collect();
        let mut ranks: Vec<_> = prints.iter().map(|id_hash| remembered?.ranks.get(id_hash).cloned()).collect();
        keep_longest_rise(&mut ranks);
        let mut list = Self { issued: remembered.map_or(0, |it| it.issued), ..Self::default() };
        let all_new = if grows == Grows::AtFront { ids.len() } else { 0 };
        let front = ranks.iter().position(Option::is_some).unwrap_or(all_new);
        let mut run_start = front;
        for end in front..=ids.len() {
            let next = ranks.get(end).cloned();
            if next == Some(None) {
                continue;
            }
            let next = next.flatten();
            for rank in &mut ranks[run_start..end] {
                *rank = Some(list.issue_before(next.as_ref()));
            }
            run_start = end + 1;
        }
        // Last and from the back, so that what DSH adds to the front changes no other rank.
        for rank in ranks[..front].iter_mut().rev() {
            *rank = Some(list.issue_first());
        }
        for ((id, id_hash), rank) in ids.iter().zip(prints).zip(ranks.into_iter().flatten()) {
            list.insert(RankedId { rank, id_hash, id: id.clone() });
        }
        list
    }

    pub fn rank_of(&self, id: &str) -> Option<&Rank> {
        self.ranks.get(&IdHash::of(id))
    }

    pub fn slot_of(&self, id: &str) -> Option<Slot> {
        self.rank_of(id).cloned().map(Slot::At)
    }

    pub fn issued(&self) -> i64 {
        self.issued
    }

    /// Whether it was put where it is after the list had issued this many ranks.
    pub fn was_placed_after(&self, id: &IdHash, issued: i64) -> bool {
        self.ranks.get(id).and_then(|rank| rank.0.last()).is_some_and(|number| number.saturating_abs() > issued)
    }

    pub fn ids(&self) -> Vec<String> {
        self.entries.iter().map(|entry| entry.id.clone()).collect()
    }

    /// Takes out all that `moves`, and only then puts in the `arrivals`, so none is placed by a neighbour that leaves.
    pub fn rearrange(&mut self, moves: impl Fn(&str) -> bool, mut arrivals: Vec<(&str, &Slot)>) {
        for entry in self.entries.extract_if(.., |entry| moves(&entry.id)) {
            self.ranks.remove(&entry.id_hash);
        }
        arrivals.sort_by_key(|(_, slot)| slot.depth());
        for (id, slot) in arrivals {
            let rank = match slot {
                Slot::At(rank) => rank.clone(),
                Slot::First => self.issue_first(),
                Slot::Before { followers, beyond } => {
                    let follower = followers.iter().find_map(|id_hash| self.ranks.get(id_hash));
                    let counted = || {
                        self.entries
                            .iter()
                            .nth_back((*beyond).min(self.entries.len()).checked_sub(1)?)
                            .map(|entry| &entry.rank)
                    };
                    let next = follower.or_else(counted).cloned();
                    self.issue_before(next.as_ref())
                }
            };
            self.insert(RankedId { rank, id_hash: IdHash::of(id), id: id.to_owned() });
        }
    }

    pub fn remembered(&self, without: &HashSet<&str>) -> Remembered {
        let kept = self.entries.iter().filter(|entry| !without.contains(entry.id.as_str()));
        Remembered {
            issued: self.issued,
            ranks: kept.map(|entry| (entry.id_hash.clone(), entry.rank.clone())).collect(),
        }
    }

    fn insert(&mut self, entry: RankedId) {
        self.issued = entry.rank.0.iter().fold(self.issued, |issued, number| issued.max(number.saturating_abs()));
        self.ranks.insert(entry.id_hash.clone(), entry.rank.clone());
        self.entries.insert(entry);
    }

    fn issue_first(&mut self) -> Rank {
        self.issued = self.issued.saturating_add(1);
        Rank(vec![-self.issued])
    }

    /// With no `next`, the last.
    fn issue_before(&mut self, next: Option<&Rank>) -> Rank {
        self.issued = self.issued.saturating_add(1);
        let mut rank = next.cloned().unwrap_or(Rank(Vec::new()));
        rank.0.push(self.issued);
        rank
    }
}

/// Keeps as many ranks as can be while they rise, so that a row which was dragged in DSH is the one to lose its own.
fn keep_longest_rise(ranks: &mut [Option<Rank>]) {
    // For each length, where the rise of that length with the lowest end ends.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; ranks.len()];
    for at in (0..ranks.len()).filter(|&at| ranks[at].is_some()) {
        let length = ends.partition_point(|&end| ranks[end] < ranks[at]);
        previous[at] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let kept: HashSet<_> = std::iter::successors(ends.last().copied(), |&at| previous[at]).collect();
    for (at, rank) in ranks.iter_mut().enumerate() {
        if !kept.contains(&at) {
            *rank = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn letters(text: &str) -> Vec<String> {
        text.chars().map(String::from).collect()
    }

    /// `id` leaves `was`, DSH makes `is` of the rest, and `id` comes back.
    fn put_back(id: &str, was: &str, is: &str, grows: Grows) -> String {
        let mut list = Ranked::of(&letters(was), None, grows);
        let slot = list.slot_of(id).unwrap();
        list.rearrange(|it| it == id, Vec::new());
        let mut list = Ranked::of(&letters(is), Some(&list.remembered(&HashSet::default())), grows);
        assert_eq!(list.ids(), letters(is));
        list.rearrange(|_| false, vec![(id, &slot)]);
        list.ids().concat()
    }

    #[test]
    fn a_rank_outlives_what_dsh_does_around_it() {
        assert_eq!(put_back("b", "abcd", "acd", Grows::AtFront), "abcd");
        assert_eq!(put_back("a", "abcd", "xybcd", Grows::AtFront), "xyabcd");
        assert_eq!(put_back("d", "abcd", "abcxy", Grows::AtBack), "abcdxy");
        assert_eq!(put_back("b", "abcd", "xa", Grows::AtFront), "xab");
        assert_eq!(put_back("b", "abcdefghijkl", "akl", Grows::AtFront), "abkl");
        assert_eq!(put_back("b", "abcdef", "fadec", Grows::AtFront), "fabdec");
        assert_eq!(put_back("a", "a", "x", Grows::AtFront), "xa");
        assert_eq!(put_back("a", "a", "x", Grows::AtBack), "ax");
    }

    #[test]
    fn an_id_that_is_listed_twice_stays_so_until_it_moves() {
        let mut list = Ranked::of(&letters("aba"), None, Grows::AtBack);
        let remembered = list.remembered(&HashSet::default());
        assert_eq!(Ranked::of(&letters("aba"), Some(&remembered), Grows::AtBack).ids(), letters("aba"));
        list.rearrange(|id| id == "a", vec![("a", &Slot::LAST)]);
        assert_eq!(list.ids(), letters("ba"));
    }

    #[test]
    fn a_slot_whose_followers_are_gone_counts_from_the_end() {
        for (beyond, expected) in [(0, "abcx"), (2, "axbc"), (3, "xabc"), (9, "xabc")] {
            let mut list = Ranked::of(&letters("abc"), None, Grows::AtFront);
            list.rearrange(|_| false, vec![("x", &Slot::Before { followers: vec![IdHash::of("gone")], beyond })]);
            assert_eq!(list.ids().concat(), expected);
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

        #[test]
        fn all_return_to_their_places_in_any_order(
            ids in Just(letters("abcdefghijklmnopqrst")).prop_shuffle(),
            leaving in Just(letters("abcdefghijklmno")).prop_shuffle(),
            returning in Just(letters("abcdefghijklmno")).prop_shuffle(),
        ) {
            // Ranked once in another order, so that ranks have several numbers.
            let mut list = Ranked::of(&letters("abcdefghijklmnopqrst"), None, Grows::AtFront);
            let reread = |list: &Ranked, ids: &[String]| Ranked::of(ids, Some(&list.remembered(&HashSet::default())), Grows::AtFront);
            list = reread(&list, &ids);
            let mut slots = BTreeMap::new();
            for id in &leaving {
                slots.insert(id, list.slot_of(id).unwrap());
                list.rearrange(|it| it == id, Vec::new());
                list = reread(&list, &list.ids());
            }
            for id in &returning {
                list.rearrange(|_| false, vec![(id, &slots[id])]);
                list = reread(&list, &list.ids());
            }
            prop_assert_eq!(list.ids(), ids);
        }
    }
}
