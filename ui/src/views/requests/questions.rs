//! Questions, each with its options and room for an answer in the user's own words.

use std::cell::Cell;

use api::{Choice, Question};
use sycamore::prelude::*;

use super::sender::{Parts, Sender};
use crate::ground::keys::Chord;
use crate::views::text::visible_prose;

thread_local! {
    /// Radio buttons are grouped by a name, which no two questions in the window may share.
    static GROUPS: Cell<u64> = const { Cell::new(0) };
}

pub fn parts(sender: Sender, questions: &[Question]) -> Parts {
    let body: Vec<_> = questions.iter().enumerate().map(|(at, it)| question(sender, at, it)).collect();
    let count = questions.len();
    let note = sender.can_answer.then(|| {
        view! { span { (t!("questions-hint", count = count, keys = Chord::command("Enter").label())) } }
    });
    let buttons = sender.button(|| true, || t!("request-answer"), move || Some(sender.typed()));
    Parts { body: body.into(), note: note.into(), buttons, ..Parts::default() }
}

fn question(sender: Sender, at: usize, question: &Question) -> View {
    let takes_several = question.takes_several;
    let group = format!("question-{}", GROUPS.replace(GROUPS.get() + 1));
    let option = |(index, choice): (usize, &Choice)| {
        let is_chosen = move || sender.answers.with(|all| all[at].chosen.contains(&index));
        let choose = move |_| {
            sender.answers.update(|all| {
                let answer = &mut all[at];
                if !takes_several {
                    (answer.chosen, answer.text) = (vec![index], String::new());
                } else if answer.chosen.contains(&index) {
                    answer.chosen.retain(|it| *it != index);
                } else {
                    answer.chosen.push(index);
                    answer.chosen.sort_unstable();
                }
            });
        };
        let (kind, group, label) =
            (if takes_several { "checkbox" } else { "radio" }, group.clone(), visible_prose(&choice.label));
        let description = choice.description.as_deref().map(visible_prose).map(|text| view! { small { (text) } });
        view! {
            label(class="request-option") {
                input(r#type=kind, name=group, disabled=!sender.can_answer, prop:checked=is_chosen(), on:change=choose)
                span { (label) (description) }
            }
        }
    };
    let options: Vec<View> = question.options.iter().enumerate().map(option).collect();
    let label = if options.is_empty() { || t!("answer-text") } else { || t!("answer-other") };
    let field = sender.can_answer.then(|| sender.text_field(at, label, takes_several));
    let header = question.header.as_deref().map(visible_prose).map(|text| view! { span(class="badge") { (text) } });
    let several = takes_several.then(|| view! { small { (t!("choose-several")) } });
    let detail =
        question.detail.as_deref().map(visible_prose).map(|text| view! { p(class="request-detail") { (text) } });
    let (text, label_id) = (visible_prose(&question.text), group.clone());
    view! {
        // WebKit gives a fieldset the height that it had at some narrower width.
        div(class="request-question", role="group", aria-labelledby=label_id) {
            p(id=group, class="request-asks") { (header) span { (text) } (several) }
            (detail) (options) (field)
        }
    }
}
