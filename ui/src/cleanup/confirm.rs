//! The confirmation before a permanent delete.

use std::rc::Rc;

use api::{Change, Erasure, Preview, Problem, SessionResult};
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;

use super::forecast::Forecast;
use super::remains::{amounts, remains};
use crate::dialogs::{Dialog, result_list};
use crate::state::App;
use crate::widgets::{Modal, loading, problem_notice, warning};
use crate::{ipc, live, locale};

#[derive(Clone)]
pub struct Erasing {
    pub change: Change,
    pub heading: fn() -> String,
    /// What was left out of the change because it is in use.
    pub skipped: Vec<SessionResult>,
    /// Runs once the user has confirmed and the delete is over.
    pub afterwards: Rc<dyn Fn()>,
}

impl Erasing {
    pub fn of(change: Change) -> Self {
        Self { change, heading: || t!("erase-heading"), skipped: Vec::new(), afterwards: Rc::new(|| {}) }
    }
}

type Answer = Result<(Forecast, Option<Erasure>), Problem>;

#[component(inline_props)]
pub fn ConfirmErase(erasing: Erasing) -> View {
    let app: App = use_context();
    let Erasing { change, heading, skipped, afterwards } = erasing;
    let answer = create_signal(None::<Answer>);
    let (holds_back, stop_running) = (create_signal(false), create_signal(false));
    create_effect(on(stop_running, move || {
        let (change, skipped, stop_running) = (change.clone(), skipped.clone(), stop_running.get());
        answer.set(None);
        spawn_local_scoped(async move {
            let preview = ipc::call(Preview { change: change.clone(), stop_running }).await;
            if preview.iter().flat_map(|report| &report.results).any(|result| live::spared(result).is_some()) {
                holds_back.set(true);
            }
            let results = |results: Vec<_>| results.into_iter().chain(skipped).collect();
            answer.set(Some(preview.map(|report| (Forecast::new(&change, results(report.results)), report.erasure))));
        });
    }));
    let has = move |part: fn(&Forecast) -> bool| answer.with(|it| matches!(it, Some(Ok((it, _))) if part(it)));
    let erases = move || has(|forecast| forecast.erase.is_some());
    let only_trashes = move || !erases() && has(|forecast| forecast.trash.is_some());
    let close = move || app.dialog.set(None);
    let confirm = move |_| {
        let Some(Ok((forecast, _))) = answer.get_clone() else { return };
        app.attempt(carry_out(app, forecast, stop_running.get(), afterwards.clone()));
        close();
    };
    view! {
        Modal(title=heading, close=close) {
            div(class="erasure") {
                (match answer.get_clone() {
                    None => loading(),
                    Some(Err(problem)) => problem_notice(problem),
                    Some(Ok((forecast, erasure))) => consequences(forecast, erasure),
                })
            }
            label(class="consent", hidden=!holds_back.get()) {
                input(r#type="checkbox", bind:checked=stop_running)
                span { (t!("stop-running-too")) }
            }
            div(class="modal-buttons") {
                button(class="button", "autofocus"="", on:click=move |_| close()) { (t!("cancel")) }
                button(class=if only_trashes() { "button primary" } else { "button primary danger" },
                    disabled=!erases() && !only_trashes(), on:click=confirm) {
                    (if only_trashes() { t!("erase-trash-instead") } else { t!("erase") })
                }
            }
        }
    }
}

fn consequences(forecast: Forecast, erasure: Option<Erasure>) -> View {
    let Forecast { going, waiting, staying, .. } = forecast;
    let why = |results: &[SessionResult]| Some(locale::problem(results.first()?.problem.as_ref()?));
    let waits = why(&waiting).map(|why| warning(t!("erase-waits", count = waiting.len(), reason = why)));
    let stays = why(&staying).map(|why| warning(t!("erase-stays", count = staying.len(), reason = why)));
    let erasure = erasure.filter(|_| !going.is_empty());
    let lead = erasure.as_ref().map(|erasure| {
        let amounts = amounts(erasure, t!("erase-frees", size = locale::size(erasure.bytes)));
        view! { p { (t!("erase-lead")) } (amounts) }
    });
    let left = erasure.map(|erasure| match erasure.remains.as_slice() {
        [] => view! { p(class="hint") { (t!("erase-leaves-nothing")) } },
        left => remains(t!("erase-will-remain"), left, &going),
    });
    let list = result_list(*create_signal([going, waiting, staying].concat()));
    view! { (waits) (stays) (lead) (list) (left) }
}

async fn carry_out(app: App, forecast: Forecast, stop_running: bool, afterwards: Rc<dyn Fn()>) -> Result<(), Problem> {
    let mut erased = None;
    if let Some(change) = forecast.erase {
        // Finding out what else uses an attachment reads every log, however few conversations go.
        app.show_busy(t!("erasing"));
        let mut report = app.apply_with(change, stop_running).await?;
        app.toast.set(None);
        report.results.extend(forecast.staying);
        erased = Some(report);
    }
    if let Some(change) = forecast.trash {
        app.announce(app.apply_with(change, stop_running).await?, false);
    }
    match erased {
        Some(report) if report.erasure.is_some() => {
            afterwards();
            app.dialog.set(Some(Dialog::Erased(report)));
        }
        Some(report) => app.conclude(report, false),
        None => {}
    }
    Ok(())
}
