//! A plan that waits for review.

use api::Response;
use sycamore::prelude::*;

use super::sender::{Parts, Sender};
use crate::ground::dom;
use crate::ground::keys::Chord;
use crate::views::text::{MAX_MARKDOWN_BYTES, visible_code, visible_markdown};

pub fn parts(sender: Sender, text: &str) -> Parts {
    let (text, is_too_long) = (text.to_owned(), text.len() > MAX_MARKDOWN_BYTES);
    // Markdown does not draw all of its source: not a link's address, nor a definition that nothing refers to.
    let shows_source = create_signal(is_too_long);
    let plan = move || {
        if !shows_source.get() {
            return visible_markdown(sender.app, &text);
        }
        let source = visible_code(&text);
        view! { pre(class="request-command") { (source) } }
    };
    let toggle = (!is_too_long).then(|| {
        view! {
            button(class="button", aria-pressed=dom::aria(shows_source.get()),
                on:click=move |_| shows_source.set(!shows_source.get())) { (t!("plan-source")) }
        }
    });
    let has_changes = create_selector(move || sender.answers.with(|all| !all[0].text.trim().is_empty()));
    let hint = || view! { span { (t!("questions-hint", count = 1, keys = Chord::command("Enter").label())) } };
    let keys = view! { (has_changes.get().then(hint)) };
    let buttons = [
        sender.button(
            move || has_changes.get(),
            move || if has_changes.get() { t!("plan-ask-changes") } else { t!("plan-keep") },
            move || Some(if has_changes.get() { sender.typed() } else { Response::Reject }),
        ),
        // DSH takes no words with an approval, and would start without the changes.
        sender.button(
            move || !has_changes.get(),
            || t!("plan-approve"),
            move || (!has_changes.get()).then_some(Response::Allow),
        ),
    ];
    Parts {
        body: view! { (plan()) },
        below: sender.can_answer.then(|| sender.text_field(0, || t!("plan-changes"), false)).into(),
        note: (toggle, keys).into(),
        buttons: Vec::from(buttons).into(),
        ..Parts::default()
    }
}
