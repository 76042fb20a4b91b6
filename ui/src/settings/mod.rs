//! The settings dialog. A choice takes effect, and is saved, as soon as it is made.

mod appearance;
mod background;
mod home_field;
mod notifications;
mod option;

use api::{Language, Problem, Settings, Theme};
use sycamore::prelude::*;

pub use self::appearance::apply_appearance;
pub use self::home_field::HomeField;
use self::option::{Label, choice};
use crate::commands;
use crate::dialogs::Dialog;
use crate::live::CompanionSetting;
use crate::state::App;
use crate::widgets::{Icon, Modal, problem_notice, text_button};

#[component]
pub fn SettingsDialog() -> View {
    let app: App = use_context();
    let failure = create_signal(None::<Problem>);
    let save = move |settings: Settings| {
        app.attempt(async move {
            let saved = app.save_settings(settings).await;
            if !failure.is_alive() {
                return saved;
            }
            failure.set(saved.err());
            Ok(())
        });
    };
    let language = choice(
        "language",
        || t!("language"),
        [
            (Language::System, || t!("follow-system")),
            (Language::English, || t!("language-english")),
            (Language::Chinese, || t!("language-chinese")),
        ],
        move || app.settings().language,
        move |language| {
            // A toast keeps the words that it was made with.
            app.toast.set(None);
            save(Settings { language, ..app.settings() });
        },
    );
    let theme = choice(
        "theme",
        || t!("theme"),
        [
            (Theme::System, || t!("follow-system")),
            (Theme::Light, || t!("theme-light")),
            (Theme::Dark, || t!("theme-dark")),
        ],
        move || app.settings().theme,
        move |theme| save(Settings { theme, ..app.settings() }),
    );
    let background = background::watch_background(failure);
    let notifications = notifications::notification_settings(app, background, save);
    let background = background::background_settings(app, background, failure, save);
    let shortcuts = text_button(Icon::Keyboard, || t!("shortcuts"), move || app.dialog.set(Some(Dialog::Shortcuts)));
    let diagnostics = text_button(
        Icon::Copy,
        || t!("copy-diagnostics"),
        move || {
            // The toast that confirms it would be under the dialog.
            app.dialog.set(None);
            commands::copy_diagnostics(app);
        },
    );
    let page = create_signal(0);
    let tab = |(index, label): (usize, Label)| {
        let current = move || (page.get() == index).then_some("page");
        view! { button(r#type="button", aria-current=current, on:click=move |_| page.set(index)) { (label) } }
    };
    let tabs: [Label; 3] = [|| t!("settings-general"), || t!("settings-notifications"), || t!("settings-beside-dsh")];
    let tabs: Vec<_> = tabs.into_iter().enumerate().map(tab).collect();
    view! {
        Modal(title=|| t!("settings"), close=move || app.dialog.set(None)) {
            nav(class="settings-tabs") { (tabs) }
            div(class="settings-page", hidden=page.get() != 0) {
                HomeField()
                (language)
                (theme)
            }
            div(class="settings-page", hidden=page.get() != 1) { (notifications) }
            div(class="settings-page", hidden=page.get() != 2) { CompanionSetting() (background) }
            (failure.get_clone().map(problem_notice))
            div(class="version", hidden=page.get() != 0) {
                p(class="hint") { "Moorage " (env!("CARGO_PKG_VERSION")) }
                (shortcuts) (diagnostics)
            }
        }
    }
}
