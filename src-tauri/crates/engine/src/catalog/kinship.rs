//! Which conversations are versions of which: from Moorage's links, a plugin's markers, DSH's headers and shared turns.

use std::cell::{LazyCell, OnceCell};
use std::collections::{HashMap, HashSet};

use api::{Kinship, Making, Operation, Role, SessionId};
use dsh::log::{Header, Lineage, VersionMarker};

use super::{Conversation, Snapshot};
use crate::goal::{Ancestor, Link};
use crate::id_hash::IdHash;

impl Snapshot {
    /// For each conversation that is a version of another, or has one. It reads no log.
    pub fn kinships(&self) -> HashMap<&SessionId, Kinship> {
        let by_id_hash = LazyCell::new(|| self.by_id_hash());
        let makers = Makers::of(self);
        let (mut kinships, mut founders) = (HashMap::new(), HashMap::new());
        for (id, conversation) in &self.sessions {
            let Some(Link { making, ancestors, .. }) = self.link_among(conversation, &makers) else { continue };
            let Some((first, last)) = ancestors.first().zip(ancestors.last()) else { continue };
            let in_header = conversation.header().and_then(|header| self.sessions.get_key_value(header.fork_of()?));
            let direct = in_header.map(|(id, _)| id).or_else(|| by_id_hash.get(&first.id_hash).copied());
            let listed = || ancestors.iter().find_map(|it| Some((*by_id_hash.get(&it.id_hash)?, it.turn)));
            let nearest = direct.map(|id| (id, first.turn)).or_else(listed).or_else(|| makers.nearest(conversation));
            let (parent, turn) = nearest.map_or((None, last.turn), |(id, turn)| (Some(id.to_owned()), turn));
            let kinship = Kinship { family: String::new(), parent, orphan: direct.is_none(), turn, making };
            kinships.insert(id, kinship);
            founders.insert(id, last.id_hash.clone());
        }
        for id in self.sessions.keys().filter(|id| founders.contains_key(id)) {
            let root = self.root_of(id, &kinships);
            let family = founders.get(root).map_or_else(|| IdHash::of(root.as_str()), IdHash::clone).to_string();
            // Headers can form a circle, which this opens.
            kinships.entry(root).or_default().parent = None;
            for member in [id, root] {
                kinships.entry(member).or_default().family.clone_from(&family);
            }
        }
        kinships
    }

    /// The same for all versions of one conversation. Worked out when a search first asks.
    pub fn family_of(&self, id: &SessionId) -> Option<&String> {
        self.families
            .get_or_init(|| self.kinships().into_iter().map(|(id, it)| (id.clone(), it.family)).collect())
            .get(id)
    }

    /// The ancestors of a new version of `id` that parts from it at `turn`.
    pub fn ancestors_from(&self, id: &SessionId, turn: u32) -> Vec<Ancestor> {
        let (by_id_hash, mut seen) = (self.by_id_hash(), HashSet::new());
        let makers = Makers::of(self);
        let mut ancestors = vec![Ancestor { id_hash: IdHash::of(id.as_str()), turn }];
        while let Some(last) = ancestors.last().filter(|last| seen.insert(last.id_hash.clone())) {
            let conversation = by_id_hash.get(&last.id_hash).map(|id| &self.sessions[*id]);
            // A fork's turn is in its log.
            conversation.map(|conversation| conversation.summary());
            if conversation.and_then(|conversation| conversation.header()).is_some_and(Header::is_fork_without_parent) {
                self.read_logs(None);
            }
            let own = conversation.and_then(|conversation| self.link_among(conversation, &makers));
            let link = own.or_else(|| self.links.as_ref().ok()?.links.get(&last.id_hash).cloned());
            let turn = last.turn;
            ancestors.extend(link.into_iter().flat_map(|link| no_later_than(link.ancestors, turn)));
        }
        ancestors
    }

    /// Moorage's own link, or as much of one as the log tells. None for a conversation that is no version.
    pub fn link_of(&self, conversation: &Conversation) -> Option<Link> {
        self.link_among(conversation, &Makers::of(self))
    }

    fn link_among(&self, conversation: &Conversation, makers: &Makers<'_>) -> Option<Link> {
        let (header, links) = (conversation.header()?, self.links.as_ref().ok());
        if let Some(link) = links.and_then(|links| links.of(header)) {
            return Some(link.clone());
        }
        let lineage = conversation.latest_summary().map(|summary| &summary.lineage);
        let id_hash =
            if header.is_fork_without_parent() { makers.source(conversation)? } else { IdHash::of(header.fork_of()?) };
        let marker = lineage.and_then(|it| it.marker.as_ref()).filter(|it| Some(&*it.parent) == header.fork_of());
        let as_fork = (Operation::Fork.into(), lineage.map_or(0, |it| it.inherited_turns) + 1);
        let (making, turn) = marker.and_then(|it| Some((making_of(it)?, it.turn))).unwrap_or(as_fork);
        let further = links.and_then(|it| it.links.get(&id_hash)).map(|it| it.ancestors.clone()).unwrap_or_default();
        let ancestors = [Ancestor { id_hash, turn }].into_iter().chain(no_later_than(further, turn)).collect();
        Some(Link { created_at: header.created_at, making, ancestors, number: None })
    }

    fn by_id_hash(&self) -> HashMap<IdHash, &SessionId> {
        self.sessions.keys().map(|id| (IdHash::of(id.as_str()), id)).collect()
    }

    fn root_of<'a>(&'a self, mut id: &'a SessionId, kinships: &HashMap<&SessionId, Kinship>) -> &'a SessionId {
        let mut seen = HashSet::new();
        while let Some((parent, _)) = kinships.get(id).and_then(|it| self.sessions.get_key_value(it.parent.as_ref()?))
            && seen.insert(id)
        {
            id = parent;
        }
        id
    }
}

/// Finds who made the turns that a fork inherited, for when no record says so.
struct Makers<'a> {
    snapshot: &'a Snapshot,
    /// Only conversations that began alike can share turns, which saves comparing each with all.
    by_first_turn: OnceCell<HashMap<u64, Vec<(&'a SessionId, &'a Lineage)>>>,
}

impl<'a> Makers<'a> {
    fn of(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, by_first_turn: OnceCell::new() }
    }

    /// The one that made the last turn that `fork` shares with any, and the turn at which the two part.
    fn nearest(&self, fork: &Conversation) -> Option<(&'a SessionId, u32)> {
        let ours = &fork.latest_summary()?.lineage;
        let family = self.by_first_turn.get_or_init(|| self.group()).get(&ours.first_turn()?)?;
        let makers = family.iter().filter_map(|(id, theirs)| Some((*id, ours.inherited_from(theirs)? + 1)));
        makers.max_by_key(|&(_, turn)| turn)
    }

    /// What `fork` was made from. Once that is gone its first turn stands in, which keeps its forks one family.
    fn source(&self, fork: &Conversation) -> Option<IdHash> {
        let ours = &fork.latest_summary()?.lineage;
        match self.nearest(fork) {
            Some((id, turn)) if turn > ours.inherited_turns => Some(IdHash::of(id.as_str())),
            _ if ours.inherited_turns == 0 => None,
            _ => Some(IdHash::of(&format!("turn {}", ours.first_turn()?))),
        }
    }

    fn group(&self) -> HashMap<u64, Vec<(&'a SessionId, &'a Lineage)>> {
        let mut groups = HashMap::<_, Vec<_>>::new();
        for (id, conversation) in self.snapshot.sessions.iter().filter(|(_, it)| it.subagent_of().is_none()) {
            if let Some(summary) = conversation.latest_summary()
                && let Some(first_turn) = summary.lineage.first_turn()
            {
                groups.entry(first_turn).or_default().push((id, &summary.lineage));
            }
        }
        groups
    }
}

fn no_later_than(ancestors: Vec<Ancestor>, turn: u32) -> impl Iterator<Item = Ancestor> {
    ancestors.into_iter().map(move |ancestor| Ancestor { turn: ancestor.turn.min(turn), ..ancestor })
}

fn making_of(marker: &VersionMarker) -> Option<Making> {
    let operation = match marker.operation.as_str() {
        "edit" => Operation::Edit,
        "retry" => Operation::Retry,
        "reroll" => Operation::Reroll,
        _ => return None,
    };
    let edited = marker.block_kind.as_deref().map(|kind| match kind {
        "user" => Role::User,
        "assistant.reasoning" => Role::Reasoning,
        _ => Role::Assistant,
    });
    Some(Making { operation, edited, by_plugin: true })
}
