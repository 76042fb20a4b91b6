use std::rc::Rc;

use api::{Change, Outcome, Problem, Report, Session};
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlInputElement, KeyboardEvent};

use crate::state::App;
use crate::widgets::{Modal, problem_notice};
use crate::{dom, keys};

/// Stays open on a refusal, so that the typed title is not lost.
#[component(inline_props)]
pub fn Rename(session: Rc<Session>) -> View {
    let app: App = use_context();
    let field = create_node_ref();
    let title = create_signal(session.title.clone().unwrap_or_default());
    let session = create_signal(session.reference());
    let refusal = create_signal(None::<Problem>);
    let saving = create_signal(false);
    let ready = move || !saving.get() && title.with(|title| !title.trim().is_empty());
    let close = move || app.dialog.set(None);

    let save = move || {
        saving.set(true);
        let change = Change::Rename { session: session.get_clone(), title: title.get_clone() };
        app.attempt(async move {
            let answer = app.apply(change).await;
            let still_open = saving.is_alive();
            match refusal_in(&answer) {
                Some(problem) if still_open => {
                    saving.set(false);
                    refusal.set(Some(problem));
                    return Ok(());
                }
                None if still_open => close(),
                _ => {}
            }
            answer.map(|report| app.announce(report, false))
        });
    };
    let on_key = move |event: KeyboardEvent| {
        if keys::is_key(&event, "Enter") && ready() {
            save();
        }
    };

    let dialog = view! {
        Modal(title=|| t!("rename-heading"), close=close) {
            input(r#ref=field, r#type="text", class="field", aria-label=t!("fact-title"), autocomplete="off",
                bind:value=title, on:keydown=on_key)
            (refusal.get_clone().map(problem_notice))
            div(class="modal-buttons") {
                button(class="button", on:click=move |_| close()) { (t!("cancel")) }
                button(class="button primary", disabled=!ready(), on:click=move |_| save()) { (t!("rename")) }
            }
        }
    };
    // After the dialog's own mounting, which moves the focus.
    on_mount(move || {
        if let Some(field) = dom::element(field) {
            field.unchecked_into::<HtmlInputElement>().select();
        }
    });
    dialog
}

fn refusal_in(answer: &Result<Report, Problem>) -> Option<Problem> {
    match answer {
        Ok(report) => report.results.first().filter(|result| result.status > Outcome::Queued)?.problem.clone(),
        Err(problem) => Some(problem.clone()),
    }
}
