//! A dialog that asks before something is done. Enter and Escape both answer no.

use sycamore::prelude::*;

use super::{Modal, warning};
use crate::model::Question;

#[component(inline_props)]
pub fn QuestionLayer(question: Signal<Option<Question>>) -> View {
    view! { (question.get_clone().map(|asked| view! { Asked(asked=asked, question=question) })) }
}

#[component(inline_props)]
fn Asked(asked: Question, question: Signal<Option<Question>>) -> View {
    let Question { heading, text, yes, go_ahead, .. } = asked;
    let warning = asked.warning.map(warning);
    let close = move || question.set(None);
    let confirm = move |_| {
        let go_ahead = go_ahead.clone();
        close();
        go_ahead();
    };
    view! {
        Modal(title=move || heading.clone(), close=close) {
            p { (text) }
            (warning)
            div(class="modal-buttons") {
                button(class="button", "autofocus"="", on:click=move |_| close()) { (t!("cancel")) }
                button(class="button primary", on:click=confirm) { (yes) }
            }
        }
    }
}
