//! How long the trash keeps things. The choice takes effect only once the user has seen what it deletes.

use std::rc::Rc;

use api::{GetTrash, Settings};
use sycamore::prelude::*;

use crate::ground::{follow, locale};
use crate::model::{App, Dialog};
use crate::views::cleanup::{PermanentDelete, erase_dialog};
use crate::widgets::{Modal, problem_notice, warning};

const CHOICES: [u32; 4] = [7, 30, 90, 365];

pub fn retention_dialog() -> Dialog {
    Dialog::new(|| view! { Retention() })
}

#[component]
fn Retention() -> View {
    let app: App = use_context();
    let saved = untrack(|| app.settings().trash_retention_days).filter(|days| *days > 0);
    let chosen = create_signal(saved);
    let trash = follow(GetTrash {}, || {});
    // None until the trash has been read.
    let expiring = move || match chosen.get() {
        Some(days) => Some(api::expired(&trash.get_clone()?.ok()?, days, js_sys::Date::now() as i64)),
        None => Some(Vec::new()),
    };
    let close = move || app.dialog.set(None);
    let confirm = move |_| {
        let (trash_retention_days, expiring) = (chosen.get(), expiring().unwrap_or_default());
        let save = move || app.attempt(app.save_settings(Settings { trash_retention_days, ..app.settings() }));
        if expiring.is_empty() {
            save();
            return close();
        }
        app.dialog.set(Some(erase_dialog(PermanentDelete {
            afterwards: Rc::new(save),
            ..super::permanent_delete(&expiring)
        })));
    };
    let option = |days: Option<u32>| {
        view! {
            label {
                input(r#type="radio", name="retention", prop:checked=chosen.get() == days, on:change=move |_| chosen.set(days))
                span { (days.map_or_else(|| t!("retention-never"), |days| t!("retention-days", days = days))) }
            }
        }
    };
    let custom = saved.filter(|days| !CHOICES.contains(days));
    let options: Vec<View> =
        [None].into_iter().chain(CHOICES.into_iter().chain(custom).map(Some)).map(option).collect();
    let consequence = move || match (chosen.get(), expiring()) {
        (None, _) => view! { p { (t!("retention-never-effect")) } },
        (_, None) => trash.get_clone().and_then(Result::err).map(problem_notice).into(),
        (_, Some(expiring)) if expiring.is_empty() => view! { p { (t!("retention-no-effect")) } },
        (_, Some(expiring)) => {
            let size = locale::size(expiring.iter().map(|item| item.size).sum());
            warning(t!("retention-effect", count = expiring.len(), size = size))
        }
    };
    view! {
        Modal(title=|| t!("retention-heading"), close=close) {
            p(class="hint") { (t!("retention-lead")) }
            div(class="segments retention-choices", role="radiogroup", aria-labelledby="modal-title") { (options) }
            div(role="status") { (consequence()) }
            div(class="modal-buttons") {
                button(class="button", on:click=move |_| close()) { (t!("cancel")) }
                button(class="button primary", disabled=expiring().is_none() || chosen.get() == saved, on:click=confirm) {
                    (if expiring().is_some_and(|expiring| !expiring.is_empty()) { t!("retention-review") } else { t!("retention-save") })
                }
            }
        }
    }
}
