use api::{CheckHome, HomeCheck, OpenHome, Problem};
use gloo_timers::future::TimeoutFuture;
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;

use crate::commands;
use crate::ground::{Icon, ipc, locale};
use crate::model::{App, Field, MenuItem};
use crate::widgets::folder_field;

const TYPING_PAUSE_MS: u32 = 150;

/// The DSH home, typed or picked. It is checked as it changes, and opened on request.
#[component]
pub fn HomeField() -> View {
    let app: App = use_context();
    let startup = app.startup.get_clone();
    let variable = startup.as_ref().and_then(|startup| startup.home_variable.clone());
    let overruled = variable.map(|path| {
        view! { p(class="verdict hint home-variable") { (Icon::Info) span { (t!("home-variable", path = path.clone())) } } }
    });
    let open_home = startup.as_ref().filter(|startup| startup.problem.is_none()).map(|startup| startup.home.clone());
    // The sample's scratch folder is no home to go back to.
    let initial = startup.and_then(|startup| if startup.sample { startup.settings.home } else { Some(startup.home) });
    let typed = app.drafts.text(Field::Home, initial.unwrap_or_default());
    let check = create_signal(None::<Result<HomeCheck, Problem>>);
    let found = move || check.get_clone().and_then(Result::ok);
    let is_open = create_selector(move || found().is_some_and(|found| Some(found.path) == open_home));

    create_effect(move || {
        let path = typed.get_clone();
        spawn_local_scoped(async move {
            TimeoutFuture::new(TYPING_PAUSE_MS).await;
            check.set(if path.trim().is_empty() { None } else { Some(ipc::call(CheckHome { path }).await) });
        });
    });
    let open = move || {
        let path = typed.get_clone();
        app.attempt(async move {
            match ipc::call(OpenHome { path }).await {
                Ok(startup) => app.enter(startup),
                Err(problem) if check.is_alive() => check.set(Some(Err(problem))),
                Err(problem) => return Err(problem),
            }
            Ok(())
        });
    };
    let enter = move || typed.with(|path| !path.trim().is_empty()).then(open).unwrap_or_default();
    let pick = move || app.pick_folder(t!("home-pick-title"), typed);
    commands::offer(move || {
        let open = found().map(|found| MenuItem::new(Icon::Folder, t!("home-open"), open).note(found.path));
        open.into_iter().chain([MenuItem::new(Icon::Folder, t!("home-pick-title"), pick)]).collect()
    });
    let field = folder_field("home", typed, pick, enter);
    let verdict = move || match check.get_clone() {
        None => view! { p(class="hint") { (t!("home-hint")) } },
        Some(Ok(HomeCheck { conversations, .. })) => {
            view! { p(class="verdict success") { (Icon::Check) (t!("home-found", count = conversations)) } }
        }
        Some(Err(problem)) => {
            let cause = problem.detail();
            view! { p(class="verdict warning", title=cause) { (Icon::Alert) (locale::problem(&problem)) } }
        }
    };
    view! {
        div(class="home-field") {
            label(class="setting-name", r#for="home") { (t!("home")) }
            div(class="home-controls") {
                (field)
                button(class="button primary", disabled=found().is_none() || is_open.get(), on:click=move |_| open()) {
                    (t!("home-open"))
                }
            }
            div(id="home-verdict", role="status") { (verdict) }
            (overruled)
        }
    }
}
