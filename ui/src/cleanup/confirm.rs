//! The confirmation before a permanent delete.

use std::rc::Rc;

use api::{Change, Code, Erasure, Outcome, Preview, Problem, SessionResult};
use sycamore::futures::spawn_local_scoped;
use sycamore::prelude::*;

use super::forecast::Forecast;
use super::is_skipped_in_use;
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

#[derive(Clone, PartialEq)]
struct Outlook {
    forecast: Forecast,
    erasure: Option<Erasure>,
}

/// Both are known before the user chooses, so that ticking the box does not rebuild the dialog under the pointer.
#[derive(Clone)]
struct Outlooks {
    plain: Outlook,
    /// With consent to end terminals and scheduled tasks, if any hold a conversation back.
    stopping: Option<Outlook>,
}

impl Outlooks {
    async fn of(change: Change, skipped: Vec<SessionResult>) -> Result<Self, Problem> {
        let look = async |stop_running| -> Result<Outlook, Problem> {
            let report = ipc::call(Preview { change: change.clone(), stop_running }).await?;
            let results = report.results.into_iter().chain(skipped.clone()).collect();
            Ok(Outlook { forecast: Forecast::new(&change, results), erasure: report.erasure })
        };
        let mut outlooks = Self { plain: look(false).await?, stopping: None };
        if !outlooks.held().is_empty() {
            outlooks.stopping = Some(look(true).await?);
        }
        Ok(outlooks)
    }

    fn held(&self) -> Vec<&SessionResult> {
        let Forecast { waiting, staying, .. } = &self.plain.forecast;
        waiting.iter().chain(staying).filter(|result| live::spared(result).is_some()).collect()
    }

    fn chosen(&self, stop_running: bool) -> &Outlook {
        self.stopping.as_ref().filter(|_| stop_running).unwrap_or(&self.plain)
    }

    /// Where nothing can be done without consent, the dialog shows from the start what the consent is for.
    fn shown(&self, stop_running: bool) -> &Outlook {
        let Forecast { erase, trash, .. } = &self.plain.forecast;
        self.chosen(stop_running || erase.is_none() && trash.is_none())
    }
}

#[component(inline_props)]
pub fn ConfirmErase(erasing: Erasing) -> View {
    let app: App = use_context();
    let Erasing { change, heading, skipped, afterwards } = erasing;
    let (answer, stop_running) = (create_signal(None::<Result<Outlooks, Problem>>), create_signal(false));
    spawn_local_scoped(async move { answer.set(Some(Outlooks::of(change, skipped).await)) });
    let outlooks = create_memo(move || answer.get_clone().and_then(Result::ok));
    let chosen =
        create_memo(move || outlooks.with(|it| Some(it.as_ref()?.chosen(stop_running.get()).forecast.clone())));
    let shown = create_selector(move || outlooks.with(|it| Some(it.as_ref()?.shown(stop_running.get()).clone())));
    let can_go_ahead = move || chosen.with(|it| it.as_ref().is_some_and(|it| it.erase.is_some() || it.trash.is_some()));
    let only_trashes = move || {
        shown.with(|it| it.as_ref().is_some_and(|it| it.forecast.erase.is_none() && it.forecast.trash.is_some()))
    };
    let close = move || app.dialog.set(None);
    let confirm = move |_| {
        let Some(forecast) = chosen.get_clone() else { return };
        app.attempt(carry_out(app, forecast, stop_running.get(), afterwards.clone()));
        close();
    };
    view! {
        Modal(title=heading, close=close) {
            (outlooks.get_clone().and_then(|it| consent(&it.held(), stop_running)))
            div(class="erasure") {
                (match (answer.get_clone(), shown.get_clone()) {
                    (Some(Err(problem)), _) => problem_notice(problem),
                    (_, Some(outlook)) => consequences(outlook),
                    _ => loading(),
                })
            }
            div(class="modal-buttons") {
                button(class="button", "autofocus"="", on:click=move |_| close()) { (t!("cancel")) }
                button(class=if only_trashes() { "button primary" } else { "button primary danger" },
                    disabled=!can_go_ahead(), on:click=confirm) {
                    (if only_trashes() { t!("erase-trash-instead") } else { t!("erase") })
                }
            }
        }
    }
}

/// It comes before all that depends on it, and so stays in its place.
fn consent(held: &[&SessionResult], stop_running: Signal<bool>) -> Option<View> {
    let reason = warning(match held {
        [] => return None,
        [only] => locale::problem(only.problem.as_ref()?),
        _ => t!("held-by-running", count = held.len()),
    });
    Some(view! {
        div(class="held") {
            (reason)
            label(class="consent") {
                input(r#type="checkbox", bind:checked=stop_running)
                span { (t!("stop-running-too")) }
            }
        }
    })
}

/// The reason that a notice gives for these, which their lines then do not repeat. Empty if each needs its own.
fn take_reason(results: &mut [SessionResult]) -> String {
    let reason = match &*results {
        [SessionResult { problem: Some(problem), status, .. }] if *status != Outcome::Failed => {
            locale::problem(problem)
        }
        _ if results.iter().all(is_skipped_in_use) => format!("{} {}", t!("in-use-several"), t!("in-use-advice")),
        _ => return String::new(),
    };
    results.iter_mut().for_each(|result| result.problem = None);
    reason
}

fn consequences(Outlook { forecast, erasure }: Outlook) -> View {
    let Forecast { going, mut waiting, staying, .. } = forecast;
    waiting.iter_mut().for_each(|result| result.status = Outcome::Queued);
    // The consent has said why these stay.
    let (mut held, mut staying): (Vec<_>, Vec<_>) = staying.into_iter().partition(|it| live::spared(it).is_some());
    if let [only] = &mut held[..] {
        only.problem = None;
    }
    let waits = (!waiting.is_empty())
        .then(|| warning(t!("erase-waits", count = waiting.len(), reason = take_reason(&mut waiting))));
    let stays = (!staying.is_empty())
        .then(|| warning(t!("erase-stays", count = staying.len(), reason = take_reason(&mut staying))));
    let erasure = erasure.filter(|_| !going.is_empty());
    let lead = erasure.as_ref().map(|erasure| {
        let amounts = amounts(erasure, t!("erase-frees", size = locale::size(erasure.bytes)));
        view! { p { (t!("erase-lead")) } (amounts) }
    });
    let left = erasure.map(|erasure| match erasure.remains.as_slice() {
        [] => view! { p(class="hint") { (t!("erase-leaves-nothing")) } },
        left => remains(t!("erase-will-remain"), left, &going),
    });
    let list = result_list(*create_signal([going, waiting, held, staying].concat()));
    view! { (waits) (stays) (lead) (list) (left) }
}

async fn carry_out(app: App, forecast: Forecast, stop_running: bool, afterwards: Rc<dyn Fn()>) -> Result<(), Problem> {
    if forecast.going.len() + forecast.waiting.len() > 1 {
        app.selection_used.set(());
    }
    let (mut erased, mut is_cancelled) = (None, false);
    if let Some(change) = forecast.erase {
        let cancels_before = app.cancels.get_untracked();
        // Finding out what else uses an attachment reads every log, however few conversations go.
        app.show_busy(t!("erasing"));
        let mut report = app.apply_with(change, stop_running).await?;
        app.toast.set(None);
        is_cancelled = app.cancels.get_untracked() != cancels_before;
        report.results.extend(forecast.staying);
        if is_cancelled {
            let left_alone =
                |it| SessionResult { status: Outcome::Skipped, problem: Some(Code::Cancelled.into()), ..it };
            report.results.extend(forecast.waiting.into_iter().map(left_alone));
        }
        erased = Some(report);
    }
    if let Some(change) = forecast.trash.filter(|_| !is_cancelled) {
        app.announce(app.apply_with(change, stop_running).await?, false);
    }
    let Some(report) = erased else { return Ok(()) };
    let was_in_time = is_cancelled && report.results.iter().all(|result| result.status != Outcome::Done);
    if report.erasure.is_none() || was_in_time {
        app.conclude(report, false);
        return Ok(());
    }
    afterwards();
    app.dialog.set(Some(Dialog::Erased { report, cancelled_too_late: is_cancelled }));
    Ok(())
}
