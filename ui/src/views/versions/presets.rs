//! Choosing another preset for a conversation's whole history.

use std::rc::Rc;

use api::{Preset, Problem, Revision, Session};
use sycamore::prelude::*;

use super::Versions;
use crate::model::{App, Dialog};
use crate::widgets::{Modal, loading, problem_notice};

pub fn continue_dialog(session: Rc<Session>) -> Dialog {
    Dialog::new(move || view! { ContinueDialog(session=session) })
}

#[component(inline_props)]
fn ContinueDialog(session: Rc<Session>) -> View {
    let (app, versions): (App, Versions) = (use_context(), use_context());
    versions.refresh_presets();
    let presets = create_selector(move || versions.presets.get_clone());
    let session = create_signal(session);
    let (chosen, refusal, saving) =
        (create_signal(None::<String>), create_signal(None::<Problem>), create_signal(false));
    let close = move || app.dialog.set(None);

    let save = move |_| {
        let Some(preset) = chosen.get_clone() else { return };
        let source = session.get_clone().reference();
        saving.set(true);
        app.attempt(async move {
            match versions.make(source, Revision::Continue { preset }).await {
                made if !saving.is_alive() => return made,
                Ok(()) => close(),
                Err(problem) => {
                    saving.set(false);
                    refusal.set(Some(problem));
                }
            }
            Ok(())
        });
    };
    let option = move |Preset { id, name, description, user, broken }: Preset, is_current: bool| {
        let badges = [
            (is_current, "badge", t!("preset-current")),
            (user, "badge", t!("preset-yours")),
            (broken, "badge danger", t!("preset-is-broken")),
        ];
        let badges = badges.into_iter().filter(|(holds, ..)| *holds);
        let badges: Vec<_> = badges.map(|(_, class, text)| view! { span(class=class) { (text) } }).collect();
        let code = (name != id).then(|| id.clone()).map(|id| view! { code { (id) } });
        let description = if description.is_empty() { describe(&id) } else { description };
        let description = (!description.is_empty()).then(|| view! { small { (description) } });
        let id = create_signal(Some(id));
        view! {
            label(class="preset") {
                input(r#type="radio", name="preset", disabled=broken || is_current,
                    prop:checked=chosen.get_clone() == id.get_clone(), on:change=move |_| chosen.set(id.get_clone()))
                div { p { strong { (name) } (code) (badges) } (description) }
            }
        }
    };
    let list = move || {
        let Some(presets) = presets.get_clone() else { return loading() };
        let session = session.get_clone();
        let current = presets.of(&session);
        let options: Vec<_> = presets.items.iter().map(|it| option(it.clone(), Some(it) == current)).collect();
        let unchecked = (!presets.checked).then(|| view! { p(class="hint") { (t!("presets-unchecked")) } });
        view! { div(class="presets", role="radiogroup", aria-label=t!("fact-preset")) { (options) } (unchecked) }
    };
    view! {
        Modal(title=|| t!("continue-heading"), close=close) {
            p { (t!("continue-advice")) }
            (list())
            (refusal.get_clone().map(problem_notice))
            div(class="modal-buttons") {
                button(class="button", on:click=move |_| close()) { (t!("cancel")) }
                button(class="button primary", disabled=saving.get() || chosen.with(Option::is_none), on:click=save) {
                    (t!("continue-with-preset"))
                }
            }
        }
    }
}

/// Until a running DSH has described them itself.
fn describe(id: &str) -> String {
    match id {
        "standard" => t!("preset-standard"),
        "ptc" | "code" => t!("preset-code"),
        "minimal" => t!("preset-minimal"),
        _ => String::new(),
    }
}
