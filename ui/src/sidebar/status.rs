use sycamore::prelude::*;

use crate::dialogs::Dialog;
use crate::state::{App, Shelf};
use crate::widgets::{Icon, icon_button};

#[component]
pub fn StatusBar() -> View {
    let app: App = use_context();
    let running = move || app.status.with(|status| status.dsh_running);
    let unread = create_selector(move || app.shelf.with(Shelf::unread));
    let reading = create_selector(move || unread.get() > 0);
    let settings = icon_button(Icon::Settings, || t!("settings"), move |_| app.dialog.set(Some(Dialog::Settings)));
    view! {
        (reading.get().then(|| view! {
            p(class="reading") { (Icon::Spinner) (t!("reading-logs", count = unread.get())) }
        }))
        footer(class="status-bar") {
            p(role="status", data-running=running().then_some(""), title=running().then(|| t!("dsh-running-hint"))) {
                (if running() { t!("dsh-running") } else { t!("dsh-not-running") })
            }
            (settings)
        }
    }
}
