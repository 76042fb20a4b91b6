//! Says which background job is failing, and what that means for the user, until it works again.

use api::{Code, GetDiagnostics, Job, Problem, RetryIndexing, RevealLog, Trouble};
use sycamore::prelude::*;

use crate::ground::{Icon, ipc, locale};
use crate::model::{App, MainPane, Toast, Tone};
use crate::views::changes;
use crate::widgets::text_button;

pub fn banners(app: App) -> View {
    let troubles = create_selector(move || {
        let is_on_health = app.route.with(|route| matches!(route, MainPane::Health(_)));
        let mut troubles = app.troubles.get_clone();
        troubles.retain(|trouble| !(is_on_health && is_a_finding(trouble.job, &trouble.problem)));
        troubles
    });
    view! { (troubles.get_clone().into_iter().map(|trouble| banner(app, trouble)).collect::<Vec<_>>()) }
}

fn banner(app: App, Trouble { job, problem }: Trouble) -> View {
    let meaning = match job {
        Job::Home => t!("trouble-home"),
        Job::Watcher => t!("trouble-watcher"),
        Job::Indexer => t!("trouble-indexer"),
        Job::Queue => t!("trouble-queue"),
        Job::Expiry => t!("trouble-expiry"),
    };
    let (reason, is_finding) = (locale::problem(&problem), is_a_finding(job, &problem));
    let path = problem.path.clone().map(|path| {
        let whole = format!("{path}\n{}", problem.detail().unwrap_or_default());
        view! { p(class="notice-path clip-start", title=whole) { bdi { (path) } } }
    });
    let again = |retry: fn(App)| text_button(Icon::Retry, || t!("try-again"), move || retry(app));
    // There is nothing for the user to put right before the others try again by themselves.
    let again = match job {
        _ if is_finding => {
            Some(text_button(Icon::Pulse, || t!("show-in-health"), move || app.route.set(MainPane::Health(None))))
        }
        Job::Indexer => Some(again(|app| app.attempt(ipc::call(RetryIndexing {})))),
        Job::Queue => Some(again(retry_queue)),
        Job::Home | Job::Watcher | Job::Expiry => None,
    };
    let log = text_button(Icon::File, || t!("trouble-log"), move || show_log(app));
    view! {
        div(class="notice warning trouble", role="alert") {
            (Icon::Alert)
            div(class="notice-text") { p { strong { (meaning) } } p { (reason) } (path) }
            div(class="trouble-buttons") { (again) (log) }
        }
    }
}

/// Health has better words for it, and its cure. Trying again mends no file.
fn is_a_finding(job: Job, problem: &Problem) -> bool {
    matches!(job, Job::Queue | Job::Expiry) && problem.code == Code::OwnDataUnreadable
}

fn retry_queue(app: App) {
    app.attempt(async move {
        changes::run_queue(app).await?;
        // The watcher knows only at its own next try.
        app.troubles.update(|troubles| troubles.retain(|it| it.job != Job::Queue));
        Ok(())
    });
}

pub fn show_log(app: App) {
    app.attempt(ipc::call(RevealLog {}));
}

pub fn copy_diagnostics(app: App) {
    // The first check of a large home takes a while.
    app.toast.set(Some(Toast::new(Tone::Busy, t!("health-checking"))));
    app.attempt(async move {
        app.copy(ipc::call(GetDiagnostics {}).await?, t!("copied-diagnostics"));
        Ok(())
    });
}
