//! The rules for splices of the inbox.

use std::collections::BTreeSet;

use super::breach::{Breach, Refuser, Rule, Verdict};
use super::event::EventTree;
use super::tree::Json;
use crate::inbox::{Awaited, Inbox, SPLICED, Splice};

/// Messages are kept as the digests of their ids.
#[derive(Default)]
pub struct InboxRules {
    inbox: Inbox<u64>,
    waiting: BTreeSet<u64>,
}

fn splice_in(event: &EventTree<'_, '_>) -> Option<Splice<u64>> {
    let data = Some(event.data).filter(|_| event.kind == SPLICED)?;
    let index = |key| usize::try_from(data[key].count().unwrap_or_default()).unwrap_or(usize::MAX);
    Some(Splice {
        target: Awaited::ALL.into_iter().find(|it| data["target"].is(it.name()))?,
        start: index("start"),
        removed_count: index("removedCount"),
        inserted: data["inserted"].items().iter().map(|message| message["id"].digest()).collect(),
    })
}

impl InboxRules {
    pub fn lengths(&self) -> [usize; 2] {
        Awaited::ALL.map(|it| self.inbox.queue(it).len())
    }

    pub fn holds(&self, id_digest: u64) -> bool {
        self.waiting.contains(&id_digest)
    }

    /// The queue and the position in it.
    pub fn place_of(&self, id: &Json<'_>) -> Option<(&'static str, usize)> {
        let id = self.waiting.get(&id.digest())?;
        Awaited::ALL.into_iter().find_map(|it| Some((it.name(), self.inbox.queue(it).iter().position(|it| it == id)?)))
    }

    pub fn judge(&self, refuser: Refuser, event: &EventTree<'_, '_>) -> Verdict {
        let Some(Splice { target, start, removed_count, inserted }) = splice_in(event) else { return Ok(()) };
        let queue = self.inbox.queue(target);
        let broken = |message| -> Breach { Rule::Inbox.broken(refuser, message) };
        let Some(rest) = queue.get(start..) else {
            return Err(broken("a splice starts past the end of the inbox").setting("/data/start", queue.len()));
        };
        let Some(leaving) = rest.get(..removed_count) else {
            return Err(broken("a splice removes more than the inbox holds").setting("/data/removedCount", rest.len()));
        };
        let (leaving, mut arrived) = (BTreeSet::from_iter(leaving), BTreeSet::new());
        match inserted.iter().position(|id| !arrived.insert(id) || (self.waiting.contains(id) && !leaving.contains(id)))
        {
            Some(index) => Err(broken("a message is queued twice").removing(format!("/data/inserted/{index}"))),
            None => Ok(()),
        }
    }

    pub fn judge_delivery(&self, event: &EventTree<'_, '_>) -> Verdict {
        if event.kind == "user/message" && self.place_of(&event.data["id"]).is_some() {
            return Err(
                Rule::Inbox.broken(Refuser::Nobody, "a prompt was sent and stays queued, so it would run again")
            );
        }
        Ok(())
    }

    pub fn record(&mut self, event: &EventTree<'_, '_>) {
        let Some(splice) = splice_in(event) else { return };
        let inserted = splice.inserted.clone();
        for id in self.inbox.apply(splice) {
            self.waiting.remove(&id);
        }
        self.waiting.extend(inserted);
    }
}
