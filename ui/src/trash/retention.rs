//! How long the trash keeps things. The choice takes effect only once the user has seen what it deletes.

use std::rc::Rc;

use api::{GetTrash, Settings, TrashItem};
use sycamore::prelude::*;

use crate::cleanup::Erasing;
use crate::dialogs::Dialog;
use crate::locale;
use crate::state::{App, follow};
use crate::table::DAY;
use crate::widgets::{Modal, problem_notice, warning};

const CHOICES: [u32; 4] = [7, 30, 90, 365];

/// By the engine's rule, which leaves alone an item whose record it cannot read.
fn expired(items: &[TrashItem], days: u32, now: i64) -> Vec<TrashItem> {
    let is_expired = |item: &&TrashItem| item.problem.is_none() && now - item.deleted_at > i64::from(days) * DAY;
    items.iter().filter(is_expired).cloned().collect()
}

#[component]
pub fn Retention() -> View {
    let app: App = use_context();
    let saved = untrack(|| app.settings().trash_retention_days).filter(|days| *days > 0);
    let chosen = create_signal(saved);
    let trash = follow(GetTrash {}, || {});
    // None until the trash has been read.
    let doomed = move || match chosen.get() {
        Some(days) => Some(expired(&trash.get_clone()?.ok()?, days, js_sys::Date::now() as i64)),
        None => Some(Vec::new()),
    };
    let close = move || app.dialog.set(None);
    let confirm = move |_| {
        let (trash_retention_days, doomed) = (chosen.get(), doomed().unwrap_or_default());
        let save = move || app.attempt(app.save_settings(Settings { trash_retention_days, ..app.settings() }));
        if doomed.is_empty() {
            save();
            return close();
        }
        app.dialog.set(Some(Dialog::Erase(Erasing { afterwards: Rc::new(save), ..super::erasing(&doomed) })));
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
    let consequence = move || match (chosen.get(), doomed()) {
        (None, _) => view! { p { (t!("retention-never-effect")) } },
        (_, None) => trash.get_clone().and_then(Result::err).map(problem_notice).into(),
        (_, Some(doomed)) if doomed.is_empty() => view! { p { (t!("retention-no-effect")) } },
        (_, Some(doomed)) => {
            let size = locale::size(doomed.iter().map(|item| item.size).sum());
            warning(t!("retention-effect", count = doomed.len(), size = size))
        }
    };
    view! {
        Modal(title=|| t!("retention-heading"), close=close) {
            p(class="hint") { (t!("retention-lead")) }
            div(class="segments retention-choices", role="radiogroup", aria-labelledby="modal-title") { (options) }
            div(role="status") { (consequence()) }
            div(class="modal-buttons") {
                button(class="button", on:click=move |_| close()) { (t!("cancel")) }
                button(class="button primary", disabled=doomed().is_none() || chosen.get() == saved, on:click=confirm) {
                    (if doomed().is_some_and(|doomed| !doomed.is_empty()) { t!("retention-review") } else { t!("retention-save") })
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use api::Code;

    use super::*;

    #[test]
    fn only_readable_items_past_the_retention_expire() {
        let item = |id: &str, deleted_at, problem| TrashItem {
            id: id.into(),
            session_id: id.into(),
            title: None,
            workspace: None,
            deleted_at,
            size: 0,
            subagents: 0,
            archived: false,
            problem,
        };
        let unreadable = Some(Code::OwnDataUnreadable.into());
        let items = [item("old", DAY - 1, None), item("due", DAY, None), item("unreadable", 0, unreadable)];
        assert_eq!(expired(&items, 7, 8 * DAY), items[..1]);
    }
}
