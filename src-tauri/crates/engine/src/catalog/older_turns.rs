//! What an older generation of a conversation has that its newest lacks.

use dsh::log::{Log, Opening, Summary};
use serde::{Deserialize, Serialize};

/// An older generation whose last finished turn is not, or not wholly, in the newest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OlderTurns {
    pub format: u32,
    /// How many it has finished.
    pub turns: u32,
    /// How many leading turns the newest has too.
    pub shared: u32,
    /// As [`dsh::log::Lineage`] names it.
    pub last_turn: u64,
    pub cause: Divergence,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Divergence {
    /// An older DSH went on in the older log.
    Continued,
    /// The newest was cut short, and has no turn of its own.
    Cut,
    /// The newest lost all its turns, and the conversation then went on in it.
    CutAndContinued,
}

impl OlderTurns {
    pub(super) fn of(older: &Log, newest: &Summary) -> Option<Self> {
        let summary = Summary::read(older, Some(&Opening::read(older).ok()?.header?), None).ok()?;
        let turns = summary.turns.saturating_sub(summary.turn.open_since.is_some().into());
        let (last_turn, shared) = (summary.lineage.last_turn_of(turns)?, summary.lineage.shared_turns(&newest.lineage));
        let has_own = newest.lineage.last_turn_of(newest.turns).is_some_and(|turn| !summary.lineage.has_turn(turn));
        let is_open = newest.turn.open_since.is_some();
        let cause = match (newest.lineage.has_turn(last_turn), has_own) {
            // Turns of its own may lie behind the damage, which has a finding of its own.
            (false, _) if newest.damage.is_some() => Divergence::Continued,
            (false, false) if newest.torn || is_open || shared == 0 => Divergence::Cut,
            (false, true) if shared == 0 => Divergence::CutAndContinued,
            (false, _) => Divergence::Continued,
            (true, false) if newest.torn && is_open && newest.turns == turns && newest.damage.is_none() => {
                Divergence::Cut
            }
            (true, _) => return None,
        };
        Some(Self { format: older.format, turns, shared, last_turn, cause })
    }
}
