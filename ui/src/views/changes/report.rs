//! What became of each conversation of a batch.

use std::cmp::Reverse;

use api::{Outcome, Report, SessionResult};
use sycamore::prelude::*;

use super::{HeldBack, differences};
use crate::ground::{dom, locale};
use crate::model::{App, Dialog};
use crate::views::changes;
use crate::widgets::{Modal, Viewport};

const LINE_HEIGHT: f64 = 44.0;
/// What needs the user's eye comes first.
const ORDER: [Outcome; 5] = [Outcome::Failed, Outcome::Refused, Outcome::Queued, Outcome::Skipped, Outcome::Done];

pub fn report_dialog(report: Report) -> Dialog {
    Dialog::new(move || view! { ReportDialog(report=report) })
}

#[component(inline_props)]
fn ReportDialog(report: Report) -> View {
    let app: App = use_context();
    let close = move || app.dialog.set(None);
    let queued = report.results.iter().filter(|result| result.status == Outcome::Queued);
    let waiting: Vec<_> = queued.map(|result| result.session_id.clone()).collect();
    let (done, queued) = (report.history_id, report.queue_id.filter(|_| !waiting.is_empty()));
    let undo = done.or(queued).map(|_| {
        let undo = move |_| {
            changes::take_back(app, done, queued, waiting.clone());
            close();
        };
        view! { button(class="button", on:click=undo) { (t!("undo")) } }
    });
    let overrule = HeldBack::queued(app, &report).map(|held| {
        let label = held.label();
        view! { button(class="button", on:click=move |_| held.ask(app)) { (label) } }
    });
    let advice = report.results.iter().any(SessionResult::is_skipped_in_use);
    let advice = advice.then(|| view! { p(class="hint") { (t!("in-use-advice")) } });
    let differences = differences::of_report(&report);
    let count = report.results.len();
    let outcomes = outcomes(report.results);
    view! {
        Modal(title=move || if count == 1 { t!("report-heading-one") } else { t!("report-heading") }, close=close) {
            (outcomes)
            (differences)
            (advice)
            div(class="modal-buttons") {
                (overrule)
                (undo)
                button(class="button", "autofocus"="", on:click=move |_| close()) { (t!("close")) }
            }
        }
    }
}

/// The results under a count for each outcome, which narrows the list to it.
pub fn outcomes(mut results: Vec<SessionResult>) -> View {
    results.sort_by_key(|result| Reverse(ORDER.iter().rev().position(|outcome| *outcome == result.status)));
    let only = create_signal(None);
    let tally = |outcome: Outcome| {
        let count = results.iter().filter(|result| result.status == outcome).count();
        let is_on = move || only.get() == Some(outcome);
        (count > 0).then(|| {
            view! {
                button(class="chip", aria-pressed=dom::aria(is_on()),
                    on:click=move |_| only.set(Some(outcome).filter(|_| !is_on()))) {
                    span { (badge(outcome).1) } span(class="count") { (locale::grouped(count)) }
                }
            }
        })
    };
    let tallies = (results.len() > 1).then(|| {
        let tallies: Vec<View> = ORDER.into_iter().filter_map(tally).collect();
        view! { div(class="chips tallies") { (tallies) } }
    });
    let shown = create_memo(move || {
        let only = only.get();
        results.iter().filter(|result| only.is_none_or(|only| result.status == only)).cloned().collect()
    });
    let list = result_list(shown);
    view! { (tallies) (list) }
}

pub fn result_list(results: ReadSignal<Vec<SessionResult>>) -> View {
    let viewport = Viewport::new(LINE_HEIGHT);
    let places = create_memo(move || {
        results.with(|results| results.iter().map(|it| it.session_id.clone()).enumerate().collect::<Vec<_>>())
    });
    let lines = viewport.rows(places, move |(index, _)| {
        View::from(results.with_untracked(|results| results.get(index).cloned()).map(line))
    });
    view! {
        div(r#ref=viewport.node, class="report", role="list", tabindex="0", on:scroll=move |_| viewport.measure()) {
            (lines)
        }
    }
}

fn badge(outcome: Outcome) -> (&'static str, String) {
    match outcome {
        Outcome::Done => ("badge success", t!("outcome-done")),
        Outcome::Queued | Outcome::Planned => ("badge", t!("outcome-queued")),
        Outcome::Skipped => ("badge", t!("outcome-skipped")),
        Outcome::Refused => ("badge danger", t!("outcome-refused")),
        Outcome::Failed => ("badge danger", t!("outcome-failed")),
    }
}

fn line(result: SessionResult) -> View {
    let title = result.title.as_deref().map_or_else(|| result.session_id.to_string(), |it| locale::title(Some(it)));
    let goes_as_planned = result.status == Outcome::Planned && result.problem.is_none();
    let outcome = (!goes_as_planned).then(|| {
        let (class, outcome) = badge(result.status);
        view! { span(class=class) { (outcome) } }
    });
    let note = match &result.problem {
        Some(problem) => {
            let parts = [Some(locale::problem(problem)), problem.path.clone(), problem.detail()];
            let parts: Vec<_> = parts.into_iter().flatten().collect();
            let shown = if result.status == Outcome::Failed { parts.join(" · ") } else { locale::problem(problem) };
            Some((shown, Some(parts.join("\n"))))
        }
        None => (result.subagents > 0).then(|| (t!("with-subagents", count = result.subagents), None)),
    };
    let note = note.map(|(note, whole)| view! { small(title=whole) { (note) } });
    view! { div(role="listitem") { div { p { (title) } (note) } (outcome) } }
}
