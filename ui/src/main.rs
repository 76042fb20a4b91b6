//! Moorage's window. It knows the `api` crate and nothing behind it.
//!
//! `state` holds what views share, `list` is the conversation list that the sidebar and the tables are made of, and
//! `widgets` are the parts that know nothing of conversations. Every other folder is a view, with its own stylesheet.
//!
//! A signal's `with` borrows the whole reactive graph. Building a view or setting a signal inside it panics.

#[macro_use]
mod locale;

mod actions;
mod cleanup;
mod commands;
mod conversation;
mod crash;
mod dialogs;
mod dom;
mod double_click;
mod excerpt;
mod export;
mod filter;
mod focus;
mod health;
mod ipc;
mod keys;
mod list;
mod live;
mod questions;
mod search;
mod settings;
mod sidebar;
mod state;
mod table;
mod timeline;
mod trash;
mod troubles;
mod versions;
mod welcome;
mod widgets;
mod workbench;

use sycamore::prelude::*;

use crate::crash::CrashNotice;
use crate::dialogs::Dialogs;
use crate::state::App;
use crate::welcome::Welcome;
use crate::widgets::{MenuLayer, QuestionLayer, ToastLayer};
use crate::workbench::Workbench;

fn main() {
    crash::report_panics();
    wasm_bindgen_futures::spawn_local(async {
        let layout = ipc::call(api::GetLayout {}).await.unwrap_or_default();
        sycamore::render(|| view! { Window(layout=layout) });
    });
}

#[component(inline_props)]
fn Window(layout: api::Layout) -> View {
    state::layout::keep(layout);
    locale::install();
    keys::watch_input_method();
    dom::watch_pointer();
    dom::note_tabbing();
    double_click::act_once();
    let app = App::start();
    provide_context(app);
    provide_context(commands::Commands::start());
    provide_context(versions::Versions::start(app));
    commands::offer_always(app);
    dom::listen("contextmenu", dom::keep_browser_menu_for_text);
    settings::apply_appearance(app);

    // Keyed by the home, so that no view's state outlives it.
    let home = create_selector(move || {
        app.startup.with(|startup| startup.as_ref().map(|startup| (startup.home.clone(), startup.problem.is_none())))
    });
    view! {
        (match home.get_clone() {
            Some((_, true)) => view! { Workbench() },
            Some((_, false)) => view! { Welcome() ToastLayer(toast=app.toast) },
            None => view! { ToastLayer(toast=app.toast) },
        })
        Dialogs()
        QuestionLayer(question=app.question)
        MenuLayer(menu=app.menu)
        CrashNotice()
    }
}
