use std::rc::Rc;

use api::{Change, Session, TITLE_BYTES, title_bytes};
use sycamore::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlInputElement, KeyboardEvent};

use crate::ground::{dom, keys};
use crate::model::{App, Dialog, Field};
use crate::views::changes::Form;
use crate::widgets::{Modal, problem_notice};

pub fn rename_dialog(session: Rc<Session>) -> Dialog {
    Dialog::new(move || view! { Rename(session=session) })
}

#[component(inline_props)]
fn Rename(session: Rc<Session>) -> View {
    let app: App = use_context();
    let field = create_node_ref();
    let draft = Field::Title(session.id.clone());
    let form = Form::new(app, vec![draft.clone()]);
    let title = app.drafts.text(draft, session.title.clone().unwrap_or_default());
    let bytes = create_selector(move || title.with(|title| title_bytes(title)));
    let is_too_long = create_selector(move || bytes.get() > TITLE_BYTES);
    let session = create_signal(session.reference());
    let ready = move || !form.saving.get() && (1..=TITLE_BYTES).contains(&bytes.get());
    let close = move || form.close();
    let save = move || form.save(Change::Rename { session: session.get_clone(), title: title.get_clone() });
    let on_key = move |event: KeyboardEvent| {
        if keys::is_key(&event, "Enter") && ready() {
            save();
        }
    };
    let limit = move || match is_too_long.get() {
        true => t!("rename-too-long"),
        false => t!("rename-limit", letters = TITLE_BYTES, characters = TITLE_BYTES / '字'.len_utf8()),
    };

    let dialog = view! {
        Modal(title=|| t!("rename-heading"), close=close) {
            div(class="title-field") {
                input(r#ref=field, r#type="text", class="field", aria-label=t!("fact-title"), autocomplete="off",
                    aria-describedby="title-limit", aria-invalid=dom::aria(is_too_long.get()),
                    bind:value=title, on:keydown=on_key)
                p(id="title-limit", class=if is_too_long.get() { "verdict warning" } else { "verdict hint" }) {
                    span(role="status") { (limit) }
                    span(class="title-bytes") { (t!("rename-bytes", bytes = bytes.get(), most = TITLE_BYTES)) }
                }
            }
            (form.refusal.get_clone().map(problem_notice))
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
