//! A place in one of DSH's lists, as a goal names it.

use std::cmp::Ordering;

use crate::id_hash::IdHash;

#[derive(Debug, Clone, PartialEq)]
pub enum Slot {
    First,
    /// Just before the first of `followers` that is still there; failing that, with `beyond` ids after it.
    Before {
        followers: Vec<IdHash>,
        beyond: usize,
    },
    /// Where it has been before, whatever has come and gone around that place since.
    At(Rank),
}

impl Slot {
    pub const LAST: Self = Self::Before { followers: Vec::new(), beyond: 0 };

    /// The place just before all of `rest`, which is the end of a list.
    pub fn before(rest: &[&String]) -> Self {
        match rest.split_first() {
            Some((next, others)) => Self::Before { followers: vec![IdHash::of(next)], beyond: others.len() },
            None => Self::LAST,
        }
    }

    /// Several are filled in rising order of this, so that each finds in place what it goes before.
    pub fn depth(&self) -> usize {
        match self {
            Self::At(_) => 0,
            Self::Before { followers, beyond } => 1 + followers.len() + beyond,
            Self::First => usize::MAX,
        }
    }
}

/// One number for what was added at an end of its list. What was put just before another has that one's numbers and
/// one more, so there is always room between two.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rank(pub Vec<i64>);

impl Ord for Rank {
    fn cmp(&self, other: &Self) -> Ordering {
        let shared = self.0.len().min(other.0.len());
        self.0[..shared].cmp(&other.0[..shared]).then(other.0.len().cmp(&self.0.len()))
    }
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
