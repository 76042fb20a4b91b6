//! What Moorage stores in place of a conversation's id.

use sha2::{Digest, Sha256};

/// Stands for an id without naming it, so that a permanent delete leaves no trace in what is kept of its neighbours.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdHash(pub String);

impl IdHash {
    pub fn of(id: &str) -> Self {
        Self(hex::encode(&Sha256::digest(id)[..5]))
    }
}

impl std::fmt::Display for IdHash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
