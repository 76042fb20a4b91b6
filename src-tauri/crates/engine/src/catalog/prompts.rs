//! Which of the prompts that are kept for versions still wait.

use api::{Action, Code, QueueItem, SessionId, Subject};

use super::{Conversation, Snapshot};
use crate::goal::{Digest, Prompt};
use crate::store::prompts::{Outbox, Prompts};

impl Prompts {
    /// A prompt waits until the version has had its text, whether Moorage sent it or the user pasted it.
    pub fn waiting_for(&self, conversation: &Conversation) -> Vec<&Prompt> {
        let outbox = conversation
            .header()
            .and_then(|header| self.versions.get(header.id.as_str()).filter(|it| it.created_at == header.created_at));
        let Some(outbox) = outbox else { return Vec::new() };
        let mut waiting: Vec<_> = outbox.prompts.iter().map(|it| (Digest::of_prompt(&it.content), it)).collect();
        for had in conversation.own_prompts().unwrap_or_default().iter() {
            if let Some(at) = waiting.iter().position(|(text, _)| text == had) {
                waiting.remove(at);
            }
        }
        waiting.into_iter().map(|(_, prompt)| prompt).collect()
    }

    pub fn to_items(&self, snapshot: &Snapshot) -> Vec<QueueItem> {
        let item = |(id, outbox): (&SessionId, &Outbox)| {
            let conversation =
                snapshot.sessions.get(id).filter(|conversation| !self.waiting_for(conversation).is_empty())?;
            Some(QueueItem {
                id: Some(api::PROMPTS_ITEM),
                at: outbox.created_at,
                action: Action::Prompt,
                undo: false,
                subjects: vec![Subject { session_id: id.into(), title: conversation.title() }],
                change: None,
                reason: Code::WaitingToRun.into(),
                stuck: true,
            })
        };
        self.versions.iter().filter_map(item).collect()
    }
}
