//! Marking conversations as read or unread, by the user's word or by their being seen.

use api::{SessionId, SetUnread};
use sycamore::prelude::*;
use web_sys::Event;

use super::{App, MainPane};
use crate::ground::{dom, ipc};

impl App {
    pub fn set_unread(self, ids: Vec<SessionId>, unread: bool) {
        if let MainPane::Conversation(shown) = self.route.get_clone_untracked()
            && ids.contains(&shown)
        {
            self.kept_unread.set_silent(unread.then_some(shown));
        }
        self.attempt(async move {
            ipc::call(SetUnread { ids, unread }).await?;
            self.refresh_library();
            Ok(())
        });
    }

    /// Only while the window has the focus, since it may be behind another.
    pub(super) fn mark_shown_as_read(self, shown: ReadSignal<Option<SessionId>>) {
        let has_focus = create_signal(document().has_focus().unwrap_or(false));
        dom::listen("focus", move |_: &Event| has_focus.set(true));
        dom::listen("blur", move |_: &Event| has_focus.set(false));
        create_effect(on(shown, move || self.kept_unread.set_silent(None)));
        // With the turn's time, so that one turn's news right after another's is a change.
        let seen = create_selector(move || {
            let id = shown.get_clone().filter(|_| has_focus.get())?;
            let session = self.library.with(|library| library.session(&id))?;
            session.news.map(|_| (id, session.turn_at))
        });
        dom::after_change(seen, move || {
            if let Some((id, _)) = seen.get_clone_untracked()
                && self.kept_unread.with_untracked(|kept| kept.as_ref() != Some(&id))
            {
                self.set_unread(vec![id], false);
            }
        });
    }
}
