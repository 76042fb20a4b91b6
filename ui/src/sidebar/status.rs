use sycamore::prelude::*;

use crate::dialogs::Dialog;
use crate::live::wording;
use crate::settings::SettingsPage;
use crate::state::{App, Route, Shelf};
use crate::widgets::{Icon, icon_button};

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
    let unread = create_selector(move || app.shelf.with(Shelf::unread));
    let reading = create_selector(move || unread.get() > 0);
    let settings = icon_button(
        Icon::Settings,
        || t!("settings"),
        move |_| app.dialog.set(Some(Dialog::Settings(SettingsPage::General))),
    );
    view! {
        (reading.get().then(|| view! {
            p(class="reading") { (Icon::Spinner) (t!("reading-logs", count = unread.get())) }
        }))
        footer(class="status-bar") {
            p(role="status") {
                button(data-light=light, title=t!("queue"), on:click=move |_| app.route.set(Route::Queue)) {
                    span { (wording::status(&app.status.get_clone(), is_held.get(), waiting.get())) }
                }
            }
            (settings)
        }
    }
}
