//! A place in one of DSH's lists, as a goal names it.

use sha2::{Digest, Sha256};

use crate::own::order::Rank;

#[derive(Debug, Clone, PartialEq)]
pub enum Slot {
    First,
    /// Just before the first of `followers` that is still there; failing that, with `beyond` ids after it.
    Before {
        followers: Vec<Print>,
        beyond: usize,
    },
    /// Where it has been before, whatever has come and gone around that place since.
    At(Rank),
}

/// Stands for an id without naming it, so that a permanent delete leaves no trace in what is kept of its neighbours.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Print(pub String);

impl Print {
    pub fn of(id: &str) -> Self {
        Self(hex::encode(&Sha256::digest(id)[..5]))
    }
}

impl std::fmt::Display for Print {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl Slot {
    pub const LAST: Self = Self::Before { followers: Vec::new(), beyond: 0 };

    /// The place just before all of `rest`, which is the end of a list.
    pub fn before(rest: &[&String]) -> Self {
        match rest.split_first() {
            Some((next, others)) => Self::Before { followers: vec![Print::of(next)], beyond: others.len() },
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
