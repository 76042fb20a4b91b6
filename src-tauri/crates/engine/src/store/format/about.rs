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
        let is_of_workspace = |goal: &Goal| goal.workspace().is_some();
        tell(&mut item.about, item.goals.iter().any(is_of_workspace));
    }
}

pub fn tell_by_change(entry: &mut Queued) {
    if entry.is_whole() {
        let is_of_workspace = entry.action.is_of_workspace() || matches!(entry.action, api::Action::Relink { .. });
        entry.waiting.iter_mut().for_each(|waiting| tell(&mut waiting.about, is_of_workspace));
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

#[cfg(test)]
mod tests {
    use api::{Action, Change, Code};

    use super::*;
    use crate::store::queue::{Queue, Waiting};
    use crate::store::{Store, file};

    #[test]
    fn what_waits_in_the_queue_is_read_as_what_it_was() {
        let scratch = tempfile::tempdir().unwrap();
        let store = Store::of(&dsh::Home::new(scratch.path()));
        std::fs::create_dir(store.root()).unwrap();
        let (relink, undo) = (Action::Relink { workspace: "w".into(), merged: None }, Change::Undo { item: Some(1) });
        let conversation = goal::About::Conversation(api::SessionRef { id: "s".into(), created_at: Some(1) });
        for (action, about) in [
            (relink.clone(), goal::About::Workspace("w".into())),
            (relink, conversation),
            (Action::Repair, goal::About::Path(scratch.path().display().to_string())),
        ] {
            let waiting = Waiting { about: about.clone(), title: None, last_prompt_at: None, trash_item: None };
            let mut queue = Queue::default();
            queue.push(0, action, &undo, vec![waiting], Code::DshRunning.into());
            std::fs::write(Queue::path(&store), file::encode(&queue)).unwrap();
            let read = &Queue::read(&store).unwrap().entries[0].waiting[0].about;
            assert_eq!(format!("{read:?}"), format!("{about:?}"));
        }
    }
}
