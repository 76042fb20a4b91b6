//! What is typed for a conversation, on its way to the disk and to DSH. It outlives the box that shows it.

use std::collections::HashMap;

use api::{Delivery, GetDraft, Problem, SaveDraft, SendReply, Session, SessionId, SessionRef};
use gloo_timers::callback::Timeout;
use sycamore::prelude::*;

use crate::ground::{dom, ipc, serial};
use crate::model::{App, Toast, Tone};

const TYPING_PAUSE_MS: u32 = 400;

/// The home, since a copy of one has the same ids, and the conversation's id and time.
type Key = (String, SessionId, Option<i64>);

#[derive(Clone, Copy)]
pub struct ReplyDrafts {
    app: App,
    all: Signal<HashMap<Key, Draft>>,
    scope: NodeHandle,
}

impl ReplyDrafts {
    pub fn start(app: App) -> Self {
        Self { app, all: create_signal(HashMap::new()), scope: use_current_scope() }
    }

    pub(super) fn of(self, session: SessionRef) -> Draft {
        let home = self.app.startup.with_untracked(|it| it.as_ref().map(|it| it.home.clone()).unwrap_or_default());
        let key = (home, session.id.clone(), session.created_at);
        let known = self.all.with_untracked(|all| all.get(&key).copied());
        let draft = known.unwrap_or_else(|| self.scope.run_in(|| untrack(|| Draft::new(self.app, session))));
        self.all.update_silent(|all| all.insert(key, draft));
        draft
    }
}

#[derive(Clone, Copy)]
pub struct Draft {
    app: App,
    pub text: Signal<String>,
    /// What the user has sent and DSH has not yet confirmed.
    pub sending: Signal<Option<String>>,
    /// Why the text was not sent, or is not kept.
    pub failure: Signal<Option<Problem>>,
    /// What the engine has. None until it has been read.
    saved: Signal<Option<String>>,
    is_due: Signal<()>,
}

impl Draft {
    fn new(app: App, session: SessionRef) -> Self {
        let draft = Self {
            app,
            text: create_signal(String::new()),
            sending: create_signal(None),
            failure: create_signal(None),
            saved: create_signal(None),
            is_due: create_signal(()),
        };
        // One call at a time, or a late save would bring back a text that has been sent.
        create_effect(on(draft.is_due, serial(move || draft.catch_up(session.clone()))));
        let pause = create_signal(None);
        dom::after_change(*draft.text, move || pause.set(Some(Timeout::new(TYPING_PAUSE_MS, move || draft.flush()))));
        draft
    }

    pub fn flush(self) {
        self.is_due.set(());
    }

    pub fn append(self, more: &str) {
        self.text.update(|text| *text = if text.is_empty() { more.to_owned() } else { format!("{text}\n\n{more}") });
        self.flush();
    }

    pub fn send(self) {
        let text = self.text.get_clone();
        if self.sending.with(Option::is_none) && !text.trim().is_empty() {
            self.failure.set(None);
            self.sending.set(Some(text));
            self.flush();
        }
    }

    async fn catch_up(self, session: SessionRef) {
        if let Err(problem) = self.save(&session).await {
            self.failure.set(Some(problem));
        }
        let Some(text) = self.sending.get_clone() else { return };
        match ipc::call(SendReply { session, text: text.clone(), after_turn: None }).await {
            Ok(delivery) => {
                // What was typed meanwhile is the start of the next reply.
                if let Some(rest) = self.text.get_clone().strip_prefix(&text) {
                    self.text.set(rest.to_owned());
                }
                if self.saved.with(|saved| saved.as_ref() == Some(&text)) {
                    self.saved.set(Some(String::new()));
                }
                self.failure.set(None);
                self.flush();
                tell(self.app, delivery);
            }
            Err(problem) => self.failure.set(Some(problem)),
        }
        self.sending.set(None);
    }

    async fn save(self, session: &SessionRef) -> Result<(), Problem> {
        if self.saved.with(Option::is_none) {
            let kept = ipc::call(GetDraft { session: session.clone() }).await?;
            if !kept.is_empty() {
                self.text.set(kept.clone() + &self.text.get_clone());
            }
            self.saved.set(Some(kept));
        }
        let text = self.text.get_clone();
        if self.saved.with(|saved| saved.as_ref() != Some(&text)) {
            ipc::call(SaveDraft { session: session.clone(), text: text.clone() }).await?;
            self.saved.set(Some(text));
        }
        Ok(())
    }
}

/// Sends a text that the user did not type. `is_sent` holds off a second one, unless this one sends nothing.
pub fn send_once(app: App, session: &Session, text: String, is_sent: Signal<bool>) {
    if is_sent.replace(true) {
        return;
    }
    let reply = SendReply { session: session.reference(), text, after_turn: Some(session.turns) };
    app.attempt(async move {
        let sent = ipc::call(reply).await;
        if !matches!(sent, Ok(Delivery::Sent)) && is_sent.is_alive() {
            is_sent.set(false);
        }
        sent.map(|delivery| tell(app, delivery))
    });
}

fn tell(app: App, delivery: Delivery) {
    if delivery == Delivery::SentBefore {
        app.toast.set(Some(Toast::new(Tone::Neutral, t!("reply-sent-before"))));
    }
}
