//! The whole window: what it starts once, and where the views and the layers above them go.

pub mod crash;
mod events;
mod everywhere;
mod last_page;
mod workbench;

use sycamore::prelude::*;

use self::crash::CrashNotice;
use self::workbench::Workbench;
use crate::commands;
use crate::ground::{dom, double_click, keys, layout, locale};
use crate::model::App;
use crate::views::welcome::Welcome;
use crate::views::{reply, settings, versions};
use crate::widgets::{DialogLayer, MenuLayer, QuestionLayer, ToastLayer};

#[component(inline_props)]
pub fn Window(layout: api::Layout) -> View {
    layout::keep(layout);
    locale::install();
    keys::watch_input_method();
    dom::watch_pointer();
    dom::note_tabbing();
    double_click::act_once();
    let app = App::start();
    events::connect(app);
    provide_context(app);
    provide_context(commands::Commands::start());
    provide_context(versions::Versions::start(app));
    provide_context(reply::ReplyDrafts::start(app));
    everywhere::offer_always(app);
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
        DialogLayer(dialog=app.dialog)
        QuestionLayer(question=app.question)
        MenuLayer(menu=app.menu)
        CrashNotice()
    }
}
