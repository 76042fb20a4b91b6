//! Waiting input is two queues, rebuilt by replaying every splice.

use std::collections::BTreeSet;

use super::event::Event;
use super::finding::{Finding, Refuser, Rule, Verdict};
use super::tree::Json;

pub const QUEUES: [&str; 2] = ["next-turn", "next-step"];

/// The digests of the ids of waiting messages.
#[derive(Default)]
pub struct Inbox {
    queues: [Vec<u64>; 2],
    waiting: BTreeSet<u64>,
}

struct Splice {
    queue: usize,
    start: usize,
    removed: usize,
    inserted: Vec<u64>,
}

impl Splice {
    fn of(event: &Event<'_, '_>) -> Option<Self> {
        let data = Some(event.data).filter(|_| event.kind == "agent/inbox/spliced")?;
        let index = |key| usize::try_from(data[key].count().unwrap_or_default()).unwrap_or(usize::MAX);
        Some(Self {
            queue: QUEUES.iter().position(|queue| data["target"].is(queue))?,
            start: index("start"),
            removed: index("removedCount"),
            inserted: data["inserted"].items().iter().map(|message| message["id"].digest()).collect(),
        })
    }
}

impl Inbox {
    pub fn lengths(&self) -> [usize; 2] {
        self.queues.each_ref().map(Vec::len)
    }

    pub fn holds(&self, id_digest: u64) -> bool {
        self.waiting.contains(&id_digest)
    }

    /// The queue and the position in it.
    pub fn place_of(&self, id: &Json<'_>) -> Option<(&'static str, usize)> {
        let id = self.waiting.get(&id.digest())?;
        QUEUES
            .into_iter()
            .zip(&self.queues)
            .find_map(|(name, queue)| Some((name, queue.iter().position(|it| it == id)?)))
    }

    pub fn judge(&self, refuser: Refuser, event: &Event<'_, '_>) -> Verdict {
        let Some(Splice { queue, start, removed, inserted }) = Splice::of(event) else { return Ok(()) };
        let broken = |message| -> Finding { Rule::Inbox.broken(refuser, message) };
        let Some(rest) = self.queues[queue].get(start..) else {
            let length = self.queues[queue].len();
            return Err(broken("a splice starts past the end of the inbox").setting("/data/start", length));
        };
        let Some(leaving) = rest.get(..removed) else {
            return Err(broken("a splice removes more than the inbox holds").setting("/data/removedCount", rest.len()));
        };
        let (leaving, mut arrived) = (BTreeSet::from_iter(leaving), BTreeSet::new());
        match inserted.iter().position(|id| !arrived.insert(id) || (self.waiting.contains(id) && !leaving.contains(id)))
        {
            Some(index) => Err(broken("a message is queued twice").removing(format!("/data/inserted/{index}"))),
            None => Ok(()),
        }
    }

    pub fn judge_delivery(&self, event: &Event<'_, '_>) -> Verdict {
        if event.kind == "user/message" && self.place_of(&event.data["id"]).is_some() {
            return Err(
                Rule::Inbox.broken(Refuser::Nobody, "a prompt was sent and stays queued, so it would run again")
            );
        }
        Ok(())
    }

    pub fn record(&mut self, event: &Event<'_, '_>) {
        let Some(Splice { queue, start, removed, inserted }) = Splice::of(event) else { return };
        let queue = &mut self.queues[queue];
        let stretch = start.min(queue.len())..start.saturating_add(removed).min(queue.len());
        for id in queue.splice(stretch, inserted.iter().copied()) {
            self.waiting.remove(&id);
        }
        self.waiting.extend(inserted);
    }
}
