//! Keeps the page's language and colours in step with the settings and the system.

use api::Theme;
use gloo_events::EventListener;
use sycamore::prelude::*;

use crate::ground::{dom, locale};
use crate::model::App;

pub fn apply_appearance(app: App) {
    let system_is_dark = create_signal(false);
    if let Ok(Some(query)) = window().match_media("(prefers-color-scheme: dark)") {
        system_is_dark.set(query.matches());
        EventListener::new(&query.clone(), "change", move |_| system_is_dark.set(query.matches())).forget();
    }
    create_effect(move || {
        let theme = app.settings().theme;
        let dark = theme == Theme::Dark || (theme == Theme::System && system_is_dark.get());
        dom::set_root_attribute("data-theme", if dark { "dark" } else { "light" });
    });
    let language = create_selector(move || app.settings().language);
    create_effect(move || {
        let language = language.get();
        // Not while the settings' own change is still spreading.
        on_mount(move || locale::set_language(language));
    });
}
