//! The window's copy of what DSH waits for.

use std::collections::BTreeMap;
use std::rc::Rc;

use api::{GetDropped, GetWaits, PendingRequest, Problem, SessionId, SetDismissed};
use sycamore::prelude::*;

use super::App;
use crate::ground::{dom, ipc, serial};

#[derive(Default, PartialEq)]
pub struct WaitsState {
    /// Oldest first.
    pub requests: Vec<Rc<PendingRequest>>,
    /// By conversation, the start of each prompt that is queued behind its turn.
    pub prompts: BTreeMap<SessionId, Vec<String>>,
    /// Why they cannot be read.
    pub problem: Option<Problem>,
}

/// Who asked what, and when. Unlike a request's id, that stays the same when the line to the companion drops.
pub type Asking = (SessionId, i64, String);

impl App {
    pub fn refresh_waits(self) {
        self.waits_are_stale.set(());
    }

    pub(super) fn follow_waits(self) {
        dom::after_change(*self.waits_are_stale, serial(move || self.fetch_waits()));
        let news = create_memo(on((self.library, self.waits_are_stale), || ()));
        dom::after_change(news, serial(move || self.fetch_dropped()));
    }

    pub fn dismiss(self, request: &PendingRequest) {
        let (id, asked_at) = (request.session_id.clone(), request.asked_at);
        let set = move |dismissed| {
            let call = SetDismissed { id: id.clone(), asked_at, dismissed };
            self.attempt(async move {
                ipc::call(call).await?;
                self.refresh_waits();
                self.refresh_library();
                Ok(())
            });
        };
        set(true);
        self.tell_own_step(t!("question-dismissed"), move || set(false));
    }

    async fn fetch_dropped(self) {
        let is_loaded = self.library.with_untracked(|library| library.is_loaded());
        let dropped = if is_loaded { ipc::call(GetDropped {}).await.unwrap_or_default() } else { BTreeMap::new() };
        if self.dropped.with_untracked(|known| *known != dropped) {
            self.dropped.set(dropped);
        }
    }

    async fn fetch_waits(self) {
        let state = match ipc::call(GetWaits { afresh: false }).await {
            Ok(waits) => {
                let requests = waits.requests.into_iter().map(Rc::new).collect();
                WaitsState { requests, prompts: waits.prompts, problem: None }
            }
            Err(problem) => WaitsState { problem: Some(problem), ..WaitsState::default() },
        };
        if self.waits.with_untracked(|known| *known != state) {
            self.waits.set(state);
        }
    }
}
