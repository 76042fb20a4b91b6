//! What shows when no DSH home is open.

use api::{Code, OpenSample};
use sycamore::prelude::*;

use crate::commands;
use crate::ground::{Icon, ipc};
use crate::model::{App, MenuItem};
use crate::views::settings::HomeField;
use crate::widgets::{problem_notice, text_button};

#[component]
pub fn Welcome() -> View {
    let app: App = use_context();
    // The field itself says that there is no home there.
    let problems = app.startup.get_clone().into_iter().flat_map(|startup| [startup.problem, startup.settings_problem]);
    let unusual = problems.flatten().filter(|problem| !matches!(problem.code, Code::HomeMissing | Code::NotAHome));
    let notices: Vec<View> = unusual.map(problem_notice).collect();
    let open_sample =
        move || app.attempt(async move { ipc::call(OpenSample {}).await.map(|startup| app.enter(startup)) });
    commands::offer(move || vec![MenuItem::new(Icon::Conversation, t!("welcome-sample"), open_sample)]);
    let sample = text_button(Icon::Conversation, || t!("welcome-sample"), open_sample);
    view! {
        main(class="welcome") {
            div {
                img(src="moorage.svg", alt="")
                h1 { (t!("welcome")) }
                p(class="welcome-lead") { (t!("welcome-lead")) }
                (notices)
                section { HomeField() }
                section(class="welcome-sample") {
                    div { h2 { (t!("welcome-look")) } p(class="hint") { (t!("sample-hint")) } }
                    (sample)
                }
            }
        }
    }
}
