//! The messages that are queued at some point of a log. A branch that inherited them would run them again.

use serde::Deserialize;
use serde_json::{Value, json};

pub const SPLICED: &str = "agent/inbox/spliced";
const NEXT_TURN: &str = "next-turn";
const NEXT_STEP: &str = "next-step";

#[derive(Default)]
pub struct Inbox {
    next_turn: Vec<Value>,
    next_step: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Splice {
    target: String,
    start: usize,
    #[serde(default)]
    removed_count: usize,
    inserted: Vec<Value>,
}

impl Splice {
    pub fn is_for_a_turn(&self) -> bool {
        self.target == NEXT_TURN
    }
}

impl Inbox {
    /// Returns the messages that it takes out.
    pub fn apply(&mut self, splice: Splice) -> Vec<Value> {
        let list = if splice.is_for_a_turn() { &mut self.next_turn } else { &mut self.next_step };
        let [start, end] = [0, splice.removed_count].map(|more| splice.start.saturating_add(more).min(list.len()));
        list.splice(start..end, splice.inserted).collect()
    }

    /// The splices that empty it.
    pub fn cancellations(&self) -> impl Iterator<Item = Value> + use<> {
        let counts = [(NEXT_TURN, self.next_turn.len()), (NEXT_STEP, self.next_step.len())];
        counts.into_iter().filter(|&(_, count)| count > 0).map(|(target, count)| {
            json!({"target": target, "start": 0, "removedCount": count, "inserted": [], "outcome": "canceled"})
        })
    }

    /// The splice that queues again what DSH itself had to tell the model, such as a change of mode.
    pub fn notices(&self) -> Option<Value> {
        let notices: Vec<_> = self.next_step.iter().filter(|message| message["source"]["kind"] != "user").collect();
        (!notices.is_empty()).then(|| json!({"target": NEXT_STEP, "start": 0, "inserted": notices}))
    }
}
