use std::cmp::Reverse;

use api::{Outcome, Report, SessionResult};
use sycamore::prelude::*;

use crate::locale;
use crate::state::App;
use crate::widgets::Modal;

/// What became of each conversation of a batch, worst first.
#[component(inline_props)]
pub fn ReportDialog(report: Report) -> View {
    let app: App = use_context();
    let mut results = report.results;
    results.sort_by_key(|result| Reverse(result.status));
    let lines: Vec<View> = results.iter().map(line).collect();
    view! {
        Modal(title=|| t!("report-heading"), close=move || app.dialog.set(None)) {
            ul(class="report", tabindex="0") { (lines) }
        }
    }
}

fn line(result: &SessionResult) -> View {
    let (class, outcome) = match result.status {
        Outcome::Done => ("badge success", t!("outcome-done")),
        Outcome::Queued => ("badge", t!("outcome-queued")),
        Outcome::Planned => ("badge", t!("outcome-planned")),
        Outcome::Skipped => ("badge", t!("outcome-skipped")),
        Outcome::Refused => ("badge danger", t!("outcome-refused")),
        Outcome::Failed => ("badge danger", t!("outcome-failed")),
    };
    let title = locale::title(result.title.as_deref());
    let reason = result.problem.as_ref().map(|problem| {
        let (reason, path) = (locale::problem(problem), problem.path.clone());
        view! { small(title=path) { (reason) } }
    });
    view! { li { div { p { (title) } (reason) } span(class=class) { (outcome) } } }
}
