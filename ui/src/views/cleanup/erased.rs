use api::{Outcome, Report};
use sycamore::prelude::*;

use super::remains::{amounts, remains};
use crate::ground::locale;
use crate::model::{App, Dialog};
use crate::views::changes::outcomes;
use crate::widgets::{Modal, success, warning};

pub fn erased_dialog(report: Report, cancelled_too_late: bool) -> Dialog {
    Dialog::new(move || view! { Erased(report=report, cancelled_too_late=cancelled_too_late) })
}

/// What the disk shows after a permanent delete.
#[component(inline_props)]
fn Erased(report: Report, cancelled_too_late: bool) -> View {
    let app: App = use_context();
    let close = move || app.dialog.set(None);
    let erasure = report.erasure.unwrap_or_default();
    let is_whole = report.results.iter().all(|result| result.status == Outcome::Done);
    let amounts = amounts(&erasure, t!("erased-freed", size = locale::size(erasure.bytes)));
    let verdict = match erasure.remains.as_slice() {
        [] => success(t!("erased-nothing-remains")),
        left => remains(t!("erased-remains"), left, &report.results),
    };
    let too_late = cancelled_too_late.then(|| warning(t!("cancel-too-late")));
    let outcomes = outcomes(report.results);
    view! {
        Modal(title=move || if is_whole { t!("erased-heading") } else { t!("erased-partly-heading") }, close=close) {
            div(class="erasure") { (too_late) (amounts) (verdict) (outcomes) }
            div(class="modal-buttons") {
                button(class="button", "autofocus"="", on:click=move |_| close()) { (t!("close")) }
            }
        }
    }
}
