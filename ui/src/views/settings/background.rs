//! Whether Moorage keeps watching without its window.

use api::{Background, GetBackground, Problem, SetStartAtLogin, Settings};
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;
use web_sys::Event;

use crate::ground::{dom, ipc};
use crate::model::App;
use crate::widgets::option::switch;

/// None until the shell has answered. The tray's menu can change it, so it is asked for again with each focus.
pub fn watch_background(failure: Signal<Option<Problem>>) -> Signal<Option<Background>> {
    let background = create_signal(None);
    let ask = move || {
        spawn_local_scoped(async move {
            match ipc::call(GetBackground {}).await {
                Ok(answer) => background.set(Some(answer)),
                Err(problem) => failure.set(Some(problem)),
            }
        });
    };
    ask();
    dom::listen("focus", move |_: &Event| ask());
    background
}

pub fn background_settings(
    app: App,
    background: Signal<Option<Background>>,
    failure: Signal<Option<Problem>>,
    save: impl Fn(Settings) + 'static,
) -> View {
    let has_tray = move || background.get().is_none_or(|it| it.has_tray);
    let stay = switch(
        || t!("stay-in-tray"),
        move || Some(if has_tray() { t!("stay-in-tray-hint") } else { t!("no-tray") }),
        move || has_tray() && !app.settings().quit_on_close,
        move |on| save(Settings { quit_on_close: !on, ..app.settings() }),
    );
    let set_login = move |on| {
        app.attempt(async move {
            let answer = ipc::call(SetStartAtLogin { on }).await;
            if !background.is_alive() {
                return answer;
            }
            background.update(|it| it.iter_mut().for_each(|it| it.starts_at_login = on == answer.is_ok()));
            failure.set(answer.err());
            Ok(())
        });
    };
    let login = switch(
        || t!("start-at-login"),
        move || has_tray().then(|| t!("start-at-login-hint")),
        move || background.get().is_some_and(|it| it.starts_at_login),
        set_login,
    );
    view! {
        fieldset(class="setting-group divided", prop:disabled=!has_tray()) { (stay) }
        section(class="setting-group divided") { (login) }
    }
}
