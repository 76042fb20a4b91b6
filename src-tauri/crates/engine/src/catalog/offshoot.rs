//! What an older generation of a conversation has that its newest lacks.

use dsh::log::{Log, Opening, Summary};
use serde::{Deserialize, Serialize};

/// An older generation whose last finished turn is not in the newest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offshoot {
    pub format: u32,
    /// How many it has finished.
    pub turns: u32,
    /// How many leading turns the newest has too.
    pub shared: u32,
    /// As [`dsh::log::Lineage`] names it.
    pub last_turn: u64,
}

impl Offshoot {
    pub(super) fn of(older: &Log, newest: &Summary) -> Option<Self> {
        let summary = Summary::read(older, Some(&Opening::read(older).ok()?.header?), None).ok()?;
        let turns = summary.turns.saturating_sub(summary.turn.open_since.is_some().into());
        let last_turn = summary.lineage.last_turn_of(turns).filter(|&turn| !newest.lineage.has_turn(turn))?;
        Some(Self { format: older.format, turns, shared: summary.lineage.shared_turns(&newest.lineage), last_turn })
    }
}
