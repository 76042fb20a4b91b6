//! How a repair changes what the model is sent, in the conversation's own words.

use api::{Difference, DifferenceKind, Outcome, Report};
use sycamore::prelude::*;

use crate::ground::locale;
use crate::model::wording;

/// Past this many conversations, the rest are counted.
const CONVERSATIONS: usize = 50;

pub fn list(differences: &[Difference]) -> View {
    let items: Vec<_> = differences.iter().map(item).collect();
    View::from((!items.is_empty()).then(|| view! { ul(class="differences") { (items) } }))
}

fn item(difference: &Difference) -> View {
    let Difference { kind, turn, before, after, .. } = difference.clone();
    let what = wording::difference(difference);
    let turn = if kind == DifferenceKind::More { String::new() } else { t!("difference-turn", turn = turn) };
    let quotes = match kind {
        DifferenceKind::Lost => view! { del(dir="auto") { (before) } },
        DifferenceKind::Added | DifferenceKind::Recovered => view! { ins(dir="auto") { (after) } },
        DifferenceKind::Changed => {
            let before = (!before.is_empty()).then(|| view! { del(dir="auto") { (before) } });
            let after = (!after.is_empty()).then(|| view! { ins(dir="auto") { (after) } });
            view! { (before) (after) }
        }
        DifferenceKind::Moved | DifferenceKind::Unreadable if !before.is_empty() => {
            view! { blockquote(dir="auto") { (before) } }
        }
        _ => View::new(),
    };
    let is_lost =
        matches!(kind, DifferenceKind::Lost | DifferenceKind::Unreadable | DifferenceKind::Uncertain).then_some("");
    view! { li(data-lost=is_lost) { small { (turn) } div { p { (what) } (quotes) } } }
}

/// For each conversation that a repair changes, or would. Empty if there is none.
pub fn of_report(report: &Report) -> View {
    let goes_ahead = report.results.iter().zip(&report.cures).filter(|(result, _)| result.status < Outcome::Refused);
    let with_loss = goes_ahead.filter_map(|(result, cured)| Some((result, &cured.loss.as_ref()?.differences)));
    let changed: Vec<_> = with_loss.filter(|(_, differences)| !differences.is_empty()).collect();
    let is_named = report.results.iter().any(|result| result.session_id != report.results[0].session_id);
    let section = |(result, differences): &(&api::SessionResult, &Vec<Difference>)| {
        let (title, list) = (locale::title(result.title.as_deref()), list(differences));
        let heading = is_named.then(|| view! { h3(class="clipped") { (title) } });
        view! { (heading) (list) }
    };
    let sections: Vec<_> = changed.iter().take(CONVERSATIONS).map(section).collect();
    let hidden = changed.len().saturating_sub(CONVERSATIONS);
    let more = (hidden > 0).then(|| view! { p(class="hint") { (t!("differences-elsewhere", count = hidden)) } });
    View::from((!sections.is_empty()).then(|| {
        view! { div(class="repair-differences", role="group", aria-label=t!("differences")) { (sections) (more) } }
    }))
}
