//! The settings dialog. A choice takes effect, and is saved, as soon as it is made.

mod appearance;
mod background;
mod home_field;
mod notifications;
mod quiet_hours;
mod zoom;

use SettingsPage as Page;
use api::{Language, Problem, Settings, Theme};
use sycamore::prelude::*;

pub use self::appearance::apply_appearance;
pub use self::home_field::HomeField;
pub use self::zoom::zoom_commands;
use crate::ground::Icon;
use crate::model::{App, Dialog, Field, MenuItem};
use crate::views::companion::CompanionSetting;
use crate::views::palette::shortcuts_dialog;
use crate::views::troubles;
use crate::widgets::option::choice;
use crate::widgets::{Modal, problem_notice, text_button};

#[derive(Clone, Copy, PartialEq)]
pub enum SettingsPage {
    General,
    Notifications,
    BesideDsh,
}

impl SettingsPage {
    fn name(self) -> String {
        match self {
            Self::General => t!("settings-general"),
            Self::Notifications => t!("settings-notifications"),
            Self::BesideDsh => t!("settings-beside-dsh"),
        }
    }
}

/// The ways to each page but the first, and to what is looked for there most.
pub fn commands(app: App) -> Vec<MenuItem> {
    let show = move |page| move || app.dialog.set(Some(settings_dialog(page)));
    let page = |page: Page| MenuItem::new(Icon::Settings, page.name(), show(page)).prefixed(&t!("settings"));
    let mut settings = untrack(|| app.settings());
    settings.notifications.off ^= true;
    let toggle = if settings.notifications.off { t!("notify-turn-off") } else { t!("notify-turn-on") };
    vec![
        page(Page::Notifications),
        page(Page::BesideDsh),
        MenuItem::new(Icon::Folder, t!("home-change"), show(Page::General)),
        MenuItem::new(Icon::Bell, toggle, move || app.attempt(app.save_settings(settings.clone()))),
    ]
}

pub fn settings_dialog(page: SettingsPage) -> Dialog {
    Dialog::new(move || view! { SettingsDialog(page=page) })
}

#[component(inline_props)]
fn SettingsDialog(page: SettingsPage) -> View {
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
    let zoom = zoom::zoom_setting(app, save);
    let background = background::watch_background(failure);
    let notifications = notifications::notification_settings(app, background, save);
    let background = background::background_settings(app, background, failure, save);
    let shortcuts = text_button(Icon::Keyboard, || t!("shortcuts"), move || app.dialog.set(Some(shortcuts_dialog())));
    let diagnostics = text_button(
        Icon::Copy,
        || t!("copy-diagnostics"),
        move || {
            // The toast that confirms it would be under the dialog.
            app.dialog.set(None);
            troubles::copy_diagnostics(app);
        },
    );
    let close = move || {
        app.drafts.forget(&Field::Home);
        app.dialog.set(None);
    };
    let page = create_signal(page);
    let tab = |tab: Page| {
        let current = move || (page.get() == tab).then_some("page");
        view! { button(r#type="button", aria-current=current, on:click=move |_| page.set(tab)) { (tab.name()) } }
    };
    let tabs = Vec::from([Page::General, Page::Notifications, Page::BesideDsh].map(tab));
    view! {
        Modal(title=|| t!("settings"), close=close) {
            nav(class="settings-tabs") { (tabs) }
            div(class="settings-page", hidden=page.get() != Page::General) {
                HomeField()
                (language)
                (theme)
                (zoom)
            }
            div(class="settings-page", hidden=page.get() != Page::Notifications) { (notifications) }
            div(class="settings-page", hidden=page.get() != Page::BesideDsh) { CompanionSetting() (background) }
            (failure.get_clone().map(problem_notice))
            div(class="version", hidden=page.get() != Page::General) {
                p(class="hint") { "Moorage " (env!("CARGO_PKG_VERSION")) }
                (shortcuts) (diagnostics)
            }
        }
    }
}
