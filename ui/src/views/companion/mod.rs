//! Offering, installing and removing the companion.

use api::{Problem, SetCompanion, Settings};
use sycamore::prelude::*;

use crate::ground::{Icon, ipc};
use crate::model::{App, Dialog, MenuItem, Toast, Tone};
use crate::widgets::{Modal, problem_notice};

/// Installs or removes it for a view that may close meanwhile.
#[derive(Clone, Copy)]
struct Installer {
    app: App,
    busy: Signal<bool>,
    failure: Signal<Option<Problem>>,
}

impl Installer {
    fn new() -> Self {
        Self { app: use_context(), busy: create_signal(false), failure: create_signal(None) }
    }

    /// `then` runs on success, if the view is still there.
    fn set(self, installed: bool, then: impl FnOnce() + 'static) {
        self.busy.set(true);
        self.app.attempt(async move {
            let answer = ipc::call(SetCompanion { installed }).await.map(|status| self.app.status.set(status));
            if !self.busy.is_alive() {
                return answer;
            }
            self.busy.set(false);
            self.failure.set(answer.clone().err());
            if answer.is_ok() {
                then();
            }
            Ok(())
        });
    }
}

fn stop_offering(app: App) {
    app.attempt(app.save_settings(Settings { companion_declined: true, ..app.settings() }));
}

pub fn commands(app: App) -> Vec<MenuItem> {
    let remove = move || {
        app.attempt(async move {
            app.status.set(ipc::call(SetCompanion { installed: false }).await?);
            app.toast.set(Some(Toast::new(Tone::Done, t!("companion-removed"))));
            stop_offering(app);
            Ok(())
        });
    };
    vec![match app.status.with(|status| status.companion_installed) {
        true => MenuItem::new(Icon::Plug, t!("companion-remove"), remove).prefixed(&t!("companion")),
        false => MenuItem::new(Icon::Plug, t!("companion-set-up"), move || app.dialog.set(Some(companion_dialog()))),
    }]
}

pub fn companion_dialog() -> Dialog {
    Dialog::new(|| view! { CompanionOffer() })
}

#[component]
fn CompanionOffer() -> View {
    let installer = Installer::new();
    let app = installer.app;
    let close = move || app.dialog.set(None);
    let decline = move || {
        stop_offering(app);
        close();
    };
    let install = move |_| {
        installer.set(true, move || {
            app.dialog.set(None);
            app.toast
                .set(Some(Toast::new(Tone::Done, t!("companion-installed")).detail(t!("companion-installed-next"))));
        });
    };
    let point = |icon: Icon, text: fn() -> String| view! { li { (icon) span { (text) } } };
    let points = vec![
        point(Icon::Plug, || t!("companion-what")),
        point(Icon::Folder, || t!("companion-where")),
        point(Icon::Restore, || t!("companion-removable")),
    ];
    view! {
        Modal(title=|| t!("companion-offer"), close=close) {
            p { (t!("companion-why")) }
            ul(class="points") { (points) }
            (installer.failure.get_clone().map(problem_notice))
            div(class="modal-buttons") {
                button(class="button", on:click=move |_| decline()) { (t!("companion-decline")) }
                button(class="button primary", disabled=installer.busy.get(), on:click=install) {
                    (t!("companion-install"))
                }
            }
        }
    }
}

#[component]
pub fn CompanionSetting() -> View {
    let installer = Installer::new();
    let app = installer.app;
    let installed = create_selector(move || app.status.with(|status| status.companion_installed));
    let state = move || match app.status.with(|status| (status.connected, status.dsh_running)) {
        _ if !installed.get() => t!("companion-absent"),
        _ if app.status.with(|status| status.companion_outdated) => t!("companion-outdated"),
        (true, _) => t!("companion-connected"),
        (_, true) => t!("companion-not-loaded"),
        _ => t!("companion-idle"),
    };
    let toggle = move |_| match installed.get() {
        true => installer.set(false, move || stop_offering(app)),
        false => installer.set(true, || {}),
    };
    view! {
        section(class="setting-group companion") {
            div(class="option") {
                div { h3(class="setting-name") { (t!("companion")) } p(class="hint", role="status") { (state) } }
                button(class="button", disabled=installer.busy.get(), on:click=toggle) {
                    (if installed.get() { t!("companion-remove") } else { t!("companion-install") })
                }
            }
            p(class="hint") { (t!("companion-what")) }
            p(class="hint") { (t!("companion-where")) }
            (installer.failure.get_clone().map(problem_notice))
        }
    }
}
