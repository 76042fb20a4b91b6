//! What needs the user, kept current by the library's deltas.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use api::{Activity, GetLibrary, GetQueue, Need, SessionId};
use engine::Engine;

#[derive(Clone, Default, PartialEq)]
pub struct Attention {
    /// By id, with the title.
    pub conversations: BTreeMap<SessionId, (Option<String>, Need)>,
    /// Queue items that wait for a decision.
    pub changes: usize,
}

impl Attention {
    pub fn count(&self) -> usize {
        self.conversations.len() + self.changes
    }
}

#[derive(Default)]
pub struct Lookout {
    engine: Weak<Engine>,
    revision: u64,
    attention: Attention,
}

impl Lookout {
    pub fn look(&mut self, engine: &Arc<Engine>) -> Attention {
        if !self.engine.ptr_eq(&Arc::downgrade(engine)) {
            *self = Self { engine: Arc::downgrade(engine), ..Self::default() };
        }
        let delta = engine.ask(GetLibrary { since: self.revision }).unwrap_or_default();
        self.revision = delta.revision;
        let conversations = &mut self.attention.conversations;
        for id in &delta.removed {
            conversations.remove(id);
        }
        for session in delta.sessions {
            match session.activity {
                Activity::NeedsYou(need) => conversations.insert(session.id, (session.title, need)),
                _ => conversations.remove(&session.id),
            };
        }
        // The window reports a queue that cannot be read.
        self.attention.changes = engine.ask(GetQueue {}).iter().flatten().filter(|item| item.needs_user()).count();
        self.attention.clone()
    }
}
