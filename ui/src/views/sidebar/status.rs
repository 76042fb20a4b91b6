use api::LibraryTree;
use sycamore::prelude::*;

use crate::ground::Icon;
use crate::model::{App, MainPane, wording};
use crate::views::settings::{SettingsPage, settings_dialog};
use crate::widgets::icon_button;

#[component]
pub fn StatusBar() -> View {
    let app: App = use_context();
    let waiting = create_selector(move || app.queue.with(|queue| queue.changes()));
    let is_held = create_selector(move || app.queue.with(|queue| queue.is_held_by_dsh()));
    let light = move || match app.status.with(|status| (status.dsh_running, status.connected)) {
        _ if waiting.get() > 0 => "waiting",
        (_, true) => "connected",
        (true, _) => "running",
        _ => "off",
    };
    let unscanned = create_selector(move || app.library.with(LibraryTree::unscanned));
    let reading = create_selector(move || unscanned.get() > 0);
    let settings = icon_button(
        Icon::Settings,
        || t!("settings"),
        move |_| app.dialog.set(Some(settings_dialog(SettingsPage::General))),
    );
    // A line breaks between them, not between a count and its word.
    let clauses = move || {
        let status = wording::status(&app.status.get_clone(), is_held.get(), waiting.get());
        let clauses = status.split_inclusive(", ").map(str::to_owned);
        clauses.map(|clause| view! { span(class="clause") { (clause) } }).collect::<Vec<View>>()
    };
    view! {
        (reading.get().then(|| view! {
            p(class="reading") { (Icon::Spinner) (t!("reading-logs", count = unscanned.get())) }
        }))
        footer(class="status-bar") {
            p(role="status") {
                button(data-light=light, title=t!("queue"), on:click=move |_| app.show_page(MainPane::Queue)) {
                    span { (clauses()) }
                }
            }
            (settings)
        }
    }
}
