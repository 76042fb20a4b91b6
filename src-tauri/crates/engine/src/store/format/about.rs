//! What an entry is about is stored like a conversation. The rest of the entry tells whether it is one.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Form;
use super::requests::SessionRef;
use crate::goal::{self, Goal, SessionGoals};
use crate::store::queue::Queued;

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct About(SessionRef);

impl Form for About {
    type Working = goal::About;

    fn of(about: &goal::About) -> Self {
        Self(SessionRef { id: about.as_str().into(), created_at: about.created_at() })
    }

    fn open(self) -> goal::About {
        self.0.open().into()
    }
}

pub fn tell_by_goals(item: &mut SessionGoals) {
    if item.goals.iter().any(Goal::needs_conversation) {
        return;
    }
    let (id, to_erase) = (item.about.as_str(), item.to_erase());
    if to_erase.is_some_and(|it| it.sessions.is_empty() && it.trash_items.iter().any(|name| name.as_str() == id)) {
        item.about = goal::About::TrashItem(id.into());
    } else if to_erase.is_none() {
        let is_of_workspace = |goal: &Goal| matches!(goal, Goal::Workspace { .. } | Goal::NoWorkspaceIfEmpty(_));
        tell(&mut item.about, item.goals.iter().any(is_of_workspace));
    }
}

pub fn tell_by_change(entry: &mut Queued) {
    if entry.is_whole() {
        let is_relink = matches!(entry.action, api::Action::Relink { .. });
        entry.waiting.iter_mut().for_each(|waiting| tell(&mut waiting.about, is_relink));
    }
}

/// Only a conversation has a time of creation.
fn tell(about: &mut goal::About, is_of_workspace: bool) {
    if about.created_at().is_some() {
        return;
    }
    if Path::new(about.as_str()).is_absolute() {
        *about = goal::About::Path(about.as_str().to_owned());
    } else if is_of_workspace {
        *about = goal::About::Workspace(about.as_str().into());
    }
}
