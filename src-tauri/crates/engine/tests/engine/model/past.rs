//! The model of the history: what each change altered, and so what undoing it gives back and what forbids that.

use std::collections::{BTreeMap, BTreeSet};

use super::home::{Conversation, Model};

pub struct Past {
    pub id: u64,
    /// Each conversation that it altered, before and after.
    pub altered: BTreeMap<String, (Conversation, Conversation)>,
    /// A workspace with the folder that it had.
    pub relinked: Option<(usize, String)>,
    pub is_final: bool,
    pub is_undone: bool,
    /// Since then, in DSH.
    pub edited: BTreeSet<String>,
    pub gone_on: BTreeSet<String>,
}

impl Past {
    pub fn between(id: u64, before: &Model, after: &Model) -> Self {
        let mut altered = BTreeMap::new();
        for (id, now) in &after.conversations {
            // Undoing a new conversation puts it in the trash.
            let then =
                before.conversations.get(id).cloned().unwrap_or(Conversation { is_trashed: true, ..now.clone() });
            if then != *now {
                altered.insert(id.clone(), (then, now.clone()));
            }
        }
        let relinked =
            before.folders.iter().cloned().enumerate().find(|(list, folder)| after.folders[*list] != *folder);
        let is_final = after.conversations.len() < before.conversations.len();
        Self { id, altered, relinked, is_final, is_undone: false, edited: BTreeSet::new(), gone_on: BTreeSet::new() }
    }

    pub fn undo(&mut self, model: &mut Model) {
        self.is_undone = true;
        if let Some((list, folder)) = &self.relinked {
            model.folders[*list].clone_from(folder);
        }
        for (id, (then, left)) in &self.altered {
            let now = model.get(id);
            macro_rules! give_back {
                ($($field:ident),*) => { $(if then.$field != left.$field { now.$field.clone_from(&then.$field); })* };
            }
            give_back!(title, cwd, archived, pinned, is_trashed);
            if (then.member, then.is_adrift) != (left.member, left.is_adrift) {
                (now.member, now.is_adrift) = (then.member, then.is_adrift);
            }
            if left.is_trashed && !then.is_trashed {
                model.bring_back(id);
            }
        }
    }

    /// Whether undoing it now would overwrite `later`, or put work in the trash.
    pub fn must_be_refused(&self, later: &[&Self]) -> bool {
        self.altered.iter().any(|(id, ours)| {
            let trashes = ours.0.is_trashed && !ours.1.is_trashed;
            let clashes = |theirs| trashes || parts(ours).into_iter().zip(parts(theirs)).any(|(a, b)| a && b);
            trashes && self.gone_on.contains(id) || later.iter().filter_map(|it| it.altered.get(id)).any(clashes)
        })
    }

    /// Whether nothing since has had to do with its conversations, or with the members of a relinked workspace.
    pub fn must_succeed(&self, later: &[&Self], model: &Model) -> bool {
        let has_newcomer =
            self.relinked.iter().flat_map(|(list, _)| model.ids_in(*list)).any(|id| !self.altered.contains_key(&id));
        let is_untouched = |id: &String| {
            !self.edited.contains(id)
                && !self.gone_on.contains(id)
                && later.iter().all(|it| !it.altered.contains_key(id))
        };
        let is_as_left = |(id, (_, left)): (&String, &(Conversation, Conversation))| {
            model.conversations[id].is_trashed == left.is_trashed
        };
        !has_newcomer
            && later.iter().all(|it| it.relinked.is_none())
            && self.altered.keys().all(is_untouched)
            && self.altered.iter().all(is_as_left)
    }
}

fn parts((then, left): &(Conversation, Conversation)) -> [bool; 4] {
    [
        then.title != left.title,
        then.member != left.member || then.cwd != left.cwd && then.is_trashed == left.is_trashed,
        (then.archived, then.pinned) != (left.archived, left.pinned),
        then.is_trashed != left.is_trashed,
    ]
}
