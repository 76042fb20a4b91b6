//! The forks that keep a copy of a conversation's history. Only its log can tell, so this is asked before it goes.

use std::collections::{HashMap, HashSet};

use api::{Remnant, RemnantKind, SessionId};
use dsh::log::Lineage;
use rayon::prelude::*;

use super::conversations::LogFolder;
use crate::goal::About;

pub struct Forks<'a> {
    by_id: HashMap<&'a str, Vec<&'a LogFolder<'a>>>,
    by_parent: HashMap<&'a str, Vec<&'a LogFolder<'a>>>,
    /// By their first turn, those whose header names no parent, or one that is gone.
    by_first_turn: HashMap<u64, Vec<(&'a LogFolder<'a>, Lineage)>>,
}

impl<'a> Forks<'a> {
    pub fn among(conversations: &'a [LogFolder<'a>]) -> Self {
        let mut forks = Self { by_id: HashMap::new(), by_parent: HashMap::new(), by_first_turn: HashMap::new() };
        for conversation in conversations {
            forks.by_id.entry(conversation.id.as_str()).or_default().push(conversation);
        }
        let mut untraced = Vec::new();
        for fork in conversations {
            let Some(header) = &fork.header else { continue };
            if let Some(parent) = header.fork_of() {
                forks.by_parent.entry(parent).or_default().push(fork);
            }
            if header.is_fork_without_parent() || header.fork_of().is_some_and(|it| !forks.by_id.contains_key(it)) {
                untraced.push(fork);
            }
        }
        let lineages: Vec<_> = untraced.into_par_iter().filter_map(|fork| Some((fork, fork.lineage()?))).collect();
        for (fork, lineage) in lineages {
            if let Some(first_turn) = lineage.first_turn() {
                forks.by_first_turn.entry(first_turn).or_default().push((fork, lineage));
            }
        }
        forks
    }

    /// The forks of `ids`, and theirs, as remnants of `root`.
    pub fn of(&self, root: &About, ids: &[&SessionId]) -> Vec<Remnant> {
        let mut found: Vec<_> = ids.iter().flat_map(|id| self.by_parent.get(id.as_str())).flatten().copied().collect();
        found.extend(ids.iter().flat_map(|id| self.by_shared_turns(id)));
        let (mut remnants, mut seen, mut next) = (Vec::new(), HashSet::new(), 0);
        while let Some(&fork) = found.get(next) {
            next += 1;
            // Headers can form a circle.
            if seen.insert(&fork.dir) {
                remnants.push(Remnant::new(root, RemnantKind::Fork).at(&fork.dir).held_by(&fork.name()));
                found.extend(self.by_parent.get(fork.id.as_str()).into_iter().flatten());
            }
        }
        remnants
    }

    fn by_shared_turns(&self, id: &SessionId) -> Vec<&'a LogFolder<'a>> {
        let mut found = Vec::new();
        if self.by_first_turn.is_empty() {
            return found;
        }
        for source in self.by_id.get(id.as_str()).into_iter().flatten().filter_map(|source| source.lineage()) {
            let family = source.first_turn().and_then(|turn| self.by_first_turn.get(&turn)).into_iter().flatten();
            found.extend(family.filter(|(_, theirs)| theirs.inherited_from(&source).is_some()).map(|(fork, _)| *fork));
        }
        found
    }
}
