//! What can be done to one message, as its buttons and as the palette's commands.

use api::{Body, Entry, GetWholeEntry, Part, Role, Standing};
use sycamore::prelude::*;

use super::setup::{EntryPosition, ReaderSetup};
use crate::ground::{Icon, excerpt};
use crate::model::{App, MenuItem};
use crate::views::actions::export;
use crate::views::versions::{OpenConversation, Target};
use crate::widgets::icon_button;

pub struct Tools {
    app: App,
    reading: ReaderSetup,
    place: EntryPosition,
    turn: u32,
    role: Role,
    /// The part and the opening of each text. A prompt may have several, or none.
    texts: Vec<(Option<usize>, String)>,
    copy_label: fn() -> String,
    /// None unless a version can be made from it.
    conversation: Option<OpenConversation>,
}

impl Tools {
    pub fn of(app: App, reading: ReaderSetup, entry: &Entry, place: EntryPosition) -> Option<Self> {
        let only = |text: &api::Text| vec![(None, excerpt::markdown_opening(&text.text))];
        let (role, texts) = match &entry.body {
            Body::User(parts) => {
                let text = |(at, part): (usize, &Part)| match part {
                    Part::Text(text) => Some((Some(at), excerpt::opening(&text.text))),
                    _ => None,
                };
                (Role::User, parts.iter().enumerate().filter_map(text).collect())
            }
            Body::Assistant(Part::Text(text)) | Body::Compaction(text) => (Role::Assistant, only(text)),
            Body::Reasoning(text) => (Role::Reasoning, only(text)),
            _ => return None,
        };
        let copy_label = match entry.body {
            Body::User(_) => || t!("copy-prompt-markdown"),
            Body::Assistant(_) => || t!("copy-reply-markdown"),
            Body::Reasoning(_) => || t!("copy-reasoning-markdown"),
            _ => || t!("copy-markdown"),
        };
        let is_a_prompt = role == Role::User && entry.standing == Standing::Current;
        let conversation =
            reading.conversation.filter(|it| it.can_make_versions() && (is_a_prompt || entry.spot.is_some()));
        Some(Self { app, reading, place, turn: entry.turn, role, texts, copy_label, conversation })
    }

    pub fn buttons(self) -> View {
        let copy = self.copy();
        let copy = (!self.texts.is_empty()).then(|| icon_button(Icon::Copy, || t!("copy-markdown"), move |_| copy()));
        let Some(conversation) = self.conversation else { return copy.into() };
        let edits: Vec<_> =
            self.edits().into_iter().map(|(target, _)| conversation.edit_button(target, self.role)).collect();
        let retry = (self.role != Role::Reasoning).then(|| conversation.retry_button(self.turn));
        let branch = (self.role == Role::Assistant).then(|| conversation.branch_button(self.turn));
        (copy, edits, retry, branch).into()
    }

    pub fn items(self) -> Vec<MenuItem> {
        let copy = self
            .texts
            .first()
            .map(|(_, opening)| MenuItem::new(Icon::Copy, (self.copy_label)(), self.copy()).note(opening.clone()));
        let edits = self
            .edits()
            .into_iter()
            .filter_map(|(target, opening)| Some(self.conversation?.edit_item(target, self.role).note(opening)));
        edits.chain(copy).collect()
    }

    fn copy(&self) -> impl Fn() + use<> {
        let Self { app, reading, place: EntryPosition { page, entry }, .. } = *self;
        move || export::copy_message(app, GetWholeEntry { of: reading.source.get_clone_untracked(), page, entry })
    }

    /// Each text of a prompt is edited by itself. One with none can be given one.
    fn edits(&self) -> Vec<(Target, String)> {
        let EntryPosition { page, entry } = self.place;
        let texts = self.texts.iter().cloned().chain(self.texts.is_empty().then(Default::default));
        texts.map(|(part, opening)| (Target { page, entry, part }, opening)).collect()
    }
}
