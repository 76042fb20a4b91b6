//! The commands that need no particular view.

use api::{Change, GetDiagnostics, Language, Settings, Theme};
use sycamore::prelude::*;

use super::{Shortcut, offer};
use crate::dialogs::Dialog;
use crate::health::Checkup;
use crate::state::{App, Route};
use crate::widgets::{Icon, MenuItem, Toast, Tone};
use crate::{actions, ipc, trash};

pub fn offer_everywhere(app: App, checkup: Checkup) {
    let go = move |route: Route| move || app.route.set(route.clone());
    let show = move |dialog: Dialog| move || app.dialog.set(Some(dialog.clone()));
    let check = move || {
        app.route.set(Route::Health(None));
        checkup.check_afresh();
    };
    offer(move || {
        let mut items = vec![
            Shortcut::Palette.item(show(Dialog::Palette)),
            Shortcut::Undo.item(move || app.change(Change::Undo { item: None })),
            Shortcut::NeedsYou.item(go(Route::NeedsYou)),
            Shortcut::AllSessions.item(go(Route::AllSessions)),
            Shortcut::Archive.item(go(Route::Archive)),
            Shortcut::Trash.item(go(Route::Trash)),
            Shortcut::Health.item(go(Route::Health(None))),
            MenuItem::new(Icon::Clock, t!("queue"), go(Route::Queue)),
            MenuItem::new(Icon::Pulse, t!("health-check-now"), check),
            MenuItem::new(Icon::Sync, t!("sync"), move || app.change(Change::Sync { consent: false })),
            MenuItem::new(Icon::Erase, t!("empty-trash"), move || trash::empty(app)),
            MenuItem::new(Icon::Clock, t!("retention-heading"), show(Dialog::Retention)),
        ];
        if !app.status.with_untracked(|status| status.companion_installed) {
            items.push(MenuItem::new(Icon::Plug, t!("companion-set-up"), show(Dialog::CompanionOffer)));
        }
        items.push(Shortcut::Settings.item(show(Dialog::Settings)));
        items.extend(appearances(app));
        items.push(Shortcut::List.item(show(Dialog::Shortcuts)));
        items.push(MenuItem::new(Icon::Copy, t!("copy-diagnostics"), move || copy_diagnostics(app)));
        items
    });
}

/// The themes and languages that are not in use.
fn appearances(app: App) -> Vec<MenuItem> {
    let now = untrack(|| app.settings());
    let themes =
        [(Theme::Light, t!("theme-light")), (Theme::Dark, t!("theme-dark")), (Theme::System, t!("follow-system"))]
            .map(|(theme, name)| (Icon::Theme, t!("theme"), name, Settings { theme, ..now.clone() }));
    let languages = [(Language::English, t!("language-english")), (Language::Chinese, t!("language-chinese"))]
        .map(|(language, name)| (Icon::Language, t!("language"), name, Settings { language, ..now.clone() }));
    let item = |(icon, setting, choice, settings): (Icon, String, String, Settings)| {
        let label = t!("setting-choice", setting = setting, choice = choice);
        MenuItem::new(icon, label, move || app.attempt(app.save_settings(settings.clone())))
    };
    themes.into_iter().chain(languages).filter(|(.., settings)| *settings != now).map(item).collect()
}

pub fn copy_diagnostics(app: App) {
    // The first check of a large home takes a while.
    app.toast.set(Some(Toast::new(Tone::Busy, t!("health-first-check"))));
    app.attempt(async move {
        actions::copy(app, ipc::call(GetDiagnostics {}).await?, t!("copied-diagnostics"));
        Ok(())
    });
}
