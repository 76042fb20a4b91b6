//! A place in an ordered list that can be found again after the list has changed.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const FOLLOWERS_KEPT: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Slot {
    First,
    /// Just before the first of `followers` that is still there; failing that, with `beyond` ids after it.
    /// DSH adds to the front, so what follows is the steadier guide.
    Before {
        followers: Vec<Print>,
        beyond: usize,
    },
}

/// Stands for an id without naming it, so that a permanent delete leaves no trace in its neighbours' slots.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Print(String);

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
    pub fn before(rest: &[String]) -> Self {
        let followers: Vec<_> = rest.iter().take(FOLLOWERS_KEPT).map(|id| Print::of(id)).collect();
        Self::Before { beyond: rest.len() - followers.len(), followers }
    }

    pub fn of(list: &[String], id: &str) -> Option<Self> {
        list.iter().position(|listed| listed == id).map(|index| Self::before(&list[index + 1..]))
    }

    /// How many ids followed. Several are put back correctly in rising order of this.
    pub fn depth(&self) -> usize {
        match self {
            Self::First => usize::MAX,
            Self::Before { followers, beyond } => followers.len() + beyond,
        }
    }
}

/// Knows the ids behind the prints, so that placing one does not hash a whole list.
#[derive(Default)]
pub struct Placer(HashMap<Print, String>);

impl Placer {
    pub fn knowing<'a>(ids: impl Iterator<Item = &'a String>) -> Self {
        Self(ids.map(|id| (Print::of(id), id.clone())).collect())
    }

    /// Moves or adds `id`.
    pub fn place(&mut self, list: &mut Vec<String>, id: &str, slot: &Slot) {
        list.retain(|listed| listed != id);
        let index = match slot {
            Slot::First => 0,
            Slot::Before { followers, beyond } => {
                let mut known = followers.iter().filter_map(|print| self.0.get(print));
                let found = known.find_map(|follower| list.iter().position(|listed| listed == follower));
                found.unwrap_or(list.len().saturating_sub(*beyond))
            }
        };
        list.insert(index, id.to_owned());
        self.0.insert(Print::of(id), id.to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put_back(id: &str, was: &str, is: &str) -> String {
        let list = |letters: &str| letters.chars().map(String::from).collect::<Vec<_>>();
        let mut now = list(is);
        Placer::knowing(list(is).iter()).place(&mut now, id, &Slot::of(&list(was), id).unwrap());
        now.concat()
    }

    #[test]
    fn a_slot_outlives_changes_around_it() {
        assert_eq!(put_back("b", "abcd", "acd"), "abcd");
        assert_eq!(put_back("a", "abcd", "xybcd"), "xyabcd");
        assert_eq!(put_back("b", "abcd", "ad"), "abd");
        assert_eq!(put_back("b", "abcd", "xa"), "xab");
        assert_eq!(put_back("b", "abcdefghijkl", "akl"), "abkl");
    }
}
