//! The messages that wait at some point of a log: two queues, rebuilt by replaying every splice.

use serde::Deserialize;
use serde_json::{Value, json};

pub const SPLICED: &str = "agent/inbox/spliced";

/// What the messages of a queue wait for.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Awaited {
    NextTurn,
    #[serde(other)]
    NextStep,
}

impl Awaited {
    pub const ALL: [Self; 2] = [Self::NextTurn, Self::NextStep];

    /// As the `target` of a splice has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::NextTurn => "next-turn",
            Self::NextStep => "next-step",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name() == name)
    }
}

/// `M` is what is kept of a message: all of it, or only a digest of its id.
#[derive(Default)]
pub struct Inbox<M = Value> {
    queues: [Vec<M>; 2],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Splice<M = Value> {
    pub target: Awaited,
    pub start: usize,
    #[serde(default)]
    pub removed_count: usize,
    pub inserted: Vec<M>,
}

impl Splice {
    /// As much as the data of a damaged event says. None if it names no queue.
    pub fn salvaged(mut data: Value) -> Option<Self> {
        let target = Awaited::named(data["target"].as_str()?)?;
        let [start, removed_count] =
            ["start", "removedCount"].map(|key| data[key].as_u64().unwrap_or_default() as usize);
        let inserted = data["inserted"].as_array_mut().map(std::mem::take).unwrap_or_default();
        Some(Self { target, start, removed_count, inserted })
    }
}

impl<M> Inbox<M> {
    pub fn queue(&self, awaited: Awaited) -> &[M] {
        &self.queues[awaited as usize]
    }

    /// Returns the messages that it takes out. What lies past the end of the queue is passed over.
    pub fn apply(&mut self, splice: Splice<M>) -> Vec<M> {
        let queue = &mut self.queues[splice.target as usize];
        let [start, end] = [0, splice.removed_count].map(|more| splice.start.saturating_add(more).min(queue.len()));
        queue.splice(start..end, splice.inserted).collect()
    }

    /// Empties one queue.
    pub fn take(&mut self, awaited: Awaited) -> Vec<M> {
        std::mem::take(&mut self.queues[awaited as usize])
    }

    pub fn into_messages(self) -> impl Iterator<Item = M> {
        self.queues.into_iter().flatten()
    }
}

impl Inbox {
    /// The splices that empty it.
    pub fn cancellations(&self) -> impl Iterator<Item = Value> + use<> {
        let counts = Awaited::ALL.map(|it| (it.name(), self.queue(it).len()));
        counts.into_iter().filter(|&(_, count)| count > 0).map(|(target, count)| {
            json!({"target": target, "start": 0, "removedCount": count, "inserted": [], "outcome": "canceled"})
        })
    }

    /// The splice that queues again what DSH itself had to tell the model, such as a change of mode.
    pub fn notices(&self) -> Option<Value> {
        let target = Awaited::NextStep;
        let notices: Vec<_> = self.queue(target).iter().filter(|message| message["source"]["kind"] != "user").collect();
        (!notices.is_empty()).then(|| json!({"target": target.name(), "start": 0, "inserted": notices}))
    }
}
