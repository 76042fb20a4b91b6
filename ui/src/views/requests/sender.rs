//! One card's answer: what has been chosen so far, and sending it once.

use std::rc::Rc;

use api::{Asked, Code, PendingRequest, QuestionAnswer, Respond, Response};
use sycamore::prelude::*;
use web_sys::MouseEvent;

use super::guard::Guard;
use crate::ground::{dom, focus, ipc, locale};
use crate::model::{App, Toast, Tone};

/// What one kind of request puts into its card.
#[derive(Default)]
pub struct Parts {
    /// Above what scrolls, and so always in sight.
    pub lead: View,
    pub body: View,
    pub below: View,
    /// Beside the buttons.
    pub note: View,
    pub buttons: View,
}

#[derive(Clone, Copy)]
pub struct Sender {
    pub app: App,
    pub guard: Guard,
    pub can_answer: bool,
    /// One for each question, or one with the changes to a plan.
    pub answers: Signal<Vec<QuestionAnswer>>,
    request: Signal<Rc<PendingRequest>>,
    is_sent: Signal<bool>,
}

impl Sender {
    pub fn new(app: App, request: Rc<PendingRequest>, guard: Guard) -> Self {
        let count = match &request.asked {
            Asked::Approval(_) => 0,
            Asked::Questions(questions) => questions.len(),
            Asked::Plan { .. } => 1,
        };
        let (asking, can_answer) =
            ((request.session_id.clone(), request.asked_at, request.asked.text()), request.can_answer);
        let left = app.answers.with_untracked(|all| all.get(&asking).cloned()).filter(|left| left.len() == count);
        let answers = create_signal(left.unwrap_or_else(|| vec![QuestionAnswer::default(); count]));
        create_effect(move || {
            let answers = answers.get_clone();
            app.answers.update_silent(|all| all.insert(asking.clone(), answers));
        });
        Self { app, guard, can_answer, answers, request: create_signal(request), is_sent: create_signal(false) }
    }

    pub fn typed(self) -> Response {
        Response::Answers(self.answers.get_clone())
    }

    fn takes(self, response: &Response) -> bool {
        self.can_answer && !self.is_sent.get() && self.request.with(|request| request.asked.takes(response))
    }

    /// The free text of one answer. Unless `adds_to_choice`, it takes the place of a chosen option.
    pub fn text_field(self, at: usize, label: fn() -> String, adds_to_choice: bool) -> View {
        let kept = create_selector(move || self.answers.with(|all| all[at].text.clone()));
        let text = create_signal(kept.get_clone_untracked());
        dom::after_change(kept, move || {
            if text.get_clone() != kept.get_clone() {
                text.set(kept.get_clone());
            }
        });
        dom::after_change(*text, move || {
            let typed = text.get_clone();
            self.answers.update(|all| {
                if !adds_to_choice && !typed.trim().is_empty() {
                    all[at].chosen.clear();
                }
                all[at].text = typed;
            });
        });
        let (field, frame) = (create_node_ref(), create_node_ref());
        create_effect(on(text, move || on_mount(move || dom::fit_to_text(field, frame))));
        view! {
            div(r#ref=frame, class="request-field") {
                textarea(r#ref=field, class="request-text", rows="1", placeholder=label(), aria-label=label(), bind:value=text)
            }
        }
    }

    /// It is never disabled outright, which would take the keyboard's focus from it.
    pub fn button(
        self,
        is_primary: impl Fn() -> bool + 'static,
        label: impl Fn() -> String + 'static,
        response: impl Fn() -> Option<Response> + Copy + 'static,
    ) -> View {
        let is_off =
            create_selector(move || !self.guard.is_armed.get() || !response().is_some_and(|it| self.takes(&it)));
        let click = move |event: MouseEvent| {
            if event.detail() <= 1
                && self.guard.allows()
                && let Some(response) = response()
            {
                self.send(response);
            }
        };
        // A click that did not count would leave the focus here, for a later Space or Enter to answer.
        let keep_focus = |event: MouseEvent| event.prevent_default();
        view! {
            button(class=if is_primary() { "button primary" } else { "button" }, aria-disabled=dom::aria(is_off.get()),
                on:mousedown=keep_focus, on:click=click) { (label) }
        }
    }

    /// What the user has entered in this very card cannot have been meant for another, so it needs no guard.
    pub fn send_typed(self) {
        self.send(self.typed());
    }

    fn send(self, response: Response) {
        if !self.takes(&response) {
            return;
        }
        self.is_sent.set(true);
        // The card is about to go, and the focus must not fall to another.
        focus::rest_on_page();
        let (app, request) = (self.app, self.request.get_clone());
        let session = app.library.with(|library| library.session(&request.session_id));
        let (request, title) = (request.id.clone(), locale::title(session.as_ref().and_then(|it| it.title.as_deref())));
        app.attempt(async move {
            let outcome = ipc::call(Respond { request, response }).await;
            app.refresh_waits();
            let Err(problem) = outcome else { return Ok(()) };
            if self.is_sent.is_alive() {
                self.is_sent.set(false);
            }
            let tone = if problem.code == Code::RequestGone { Tone::Neutral } else { Tone::Problem };
            app.toast.set(Some(Toast { tone, ..Toast::problem(&problem) }.detail(t!("request-of", title = title))));
            Ok(())
        });
    }
}
