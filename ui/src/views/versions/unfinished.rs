//! An edit that the user has left. It is kept with its conversation until it is made or discarded.

use api::{Role, SessionId, Speaker};
use sycamore::prelude::*;

use super::open::OpenEdit;
use super::{OpenConversation, Tab};
use crate::commands;
use crate::ground::Icon;
use crate::model::{Jump, MenuItem};

/// The home and the conversation's id, since a copy of a home has the same ids.
pub type Key = (String, SessionId);

#[derive(Clone)]
pub struct Unfinished {
    draft: OpenEdit,
    text: String,
    keep_later: bool,
}

/// Brings back the edit that was left in this conversation, and from then on keeps what is typed.
pub fn keep(conversation: OpenConversation, key: Key) {
    let OpenConversation { versions, draft, text, keep_later, .. } = conversation;
    if let Some(left) = versions.unfinished.with_untracked(|all| all.get(&key).cloned()) {
        text.set(left.text);
        keep_later.set(left.keep_later);
        draft.set(Some(left.draft));
        conversation.was_left.set(true);
    }
    create_effect(move || {
        let (text, keep_later) = (text.get_clone(), keep_later.get());
        let changed = draft.get_clone().filter(|draft| draft.original != text);
        versions.unfinished.update_silent(|all| match changed {
            Some(draft) => all.insert(key.clone(), Unfinished { draft, text, keep_later }),
            None => all.remove(&key),
        });
    });
}

/// Its editor may be far from what is on the screen, so a line under the header leads back to it.
pub fn strip(conversation: OpenConversation) -> View {
    let OpenConversation { app, versions, draft, text, was_left, .. } = conversation;
    let turn = create_selector(move || {
        let draft = draft.get_clone().filter(|_| was_left.get())?;
        text.with(|text| *text != draft.original).then_some(draft.turn)
    });
    let go_on = move || {
        let Some(OpenEdit { target, turn, role, .. }) = draft.get_clone() else { return };
        let speaker = match role {
            Role::User => Speaker::User,
            Role::Assistant => Speaker::Assistant,
            Role::Reasoning => Speaker::Reasoning,
        };
        let place =
            api::HitPlace { page: target.page, entry: target.entry, turn, speaker, standing: api::Standing::Current };
        if versions.tab.get() == Tab::Conversation {
            app.jump.set(Some(Jump { id: conversation.id(), place, words: Vec::new(), nth: 0, marks_all: false }));
        }
        conversation.go_on_editing();
    };
    commands::offer(move || Vec::from_iter(turn.get().map(|_| MenuItem::new(Icon::Pencil, t!("edit-go-on"), go_on))));
    let drawn = move |turn: u32| {
        view! {
            div(class="standing unfinished") {
                (Icon::Pencil) p { (t!("edit-kept", turn = turn)) }
                button(class="button", on:click=move |_| draft.set(None)) { (t!("edit-discard")) }
                button(class="button", on:click=move |_| go_on()) { (t!("edit-go-on")) }
            }
        }
    };
    view! { (turn.get().map(drawn)) }
}
