//! The findings under their four headings, with one card for each kind.

use std::collections::HashSet;

use api::{Cure, Difference, DifferenceKind, Finding, FindingKind, Loss, Severity};
use sycamore::prelude::*;

use super::relink::relink_dialog;
use super::repair::repair_dialog;
use super::{Checkup, Relinking, groups, waiting};
use crate::commands;
use crate::ground::{Icon, dom};
use crate::model::wording::{self, Worded, group_title};
use crate::model::{App, Dialog, MenuItem};
use crate::views::changes::differences;

const SHOWN_AT_FIRST: usize = 3;
const SHOWN_PER_CLICK: usize = 50;
const DIFFERENCES_AT_FIRST: usize = 2;

pub fn sections(app: App, checkup: Checkup, mut groups: Vec<Vec<Finding>>) -> Vec<View> {
    // One mending cures all the faults of a log, so what it changes is said at the first of them.
    let mut told = HashSet::new();
    for finding in groups.iter_mut().flatten().filter(|finding| finding.loss.is_some()) {
        if !told.insert(finding.session_id.clone()) {
            finding.loss = None;
        }
    }
    let all: Vec<_> = groups.iter().flatten().filter(|finding| !checkup.waits(finding)).cloned().collect();
    commands::offer_under(|| t!("health"), move || all.iter().filter_map(|finding| command(app, finding)).collect());
    let section = |groups: &[Vec<Finding>]| {
        let (severity, count) = (groups[0][0].severity, groups.iter().map(Vec::len).sum::<usize>());
        let icon = match severity {
            Severity::CannotStart => Icon::Interrupted,
            Severity::CannotChange | Severity::CannotOpen => Icon::Alert,
            Severity::AfterUpgrade => Icon::Clock,
            Severity::Untidy => Icon::Info,
        };
        let cards: Vec<_> = groups.iter().map(|group| card(app, checkup, group.clone())).collect();
        view! {
            section(data-severity=<&str>::from(severity)) {
                header { (icon) h2 { (severity.name()) } span(class="badge") { (count) } small { (severity.meaning()) } }
                (cards)
            }
        }
    };
    groups.chunk_by(|a, b| a[0].severity == b[0].severity).map(section).collect()
}

fn card(app: App, checkup: Checkup, findings: Vec<Finding>) -> View {
    let (kind, count) = (findings[0].kind, findings.len());
    let curable: Vec<_> = findings.iter().filter(|finding| !finding.remedies.is_empty()).cloned().collect();
    let fix = groups::choices(&curable).first().copied().flatten().map(|remedy| {
        let is_optional = findings.iter().all(|finding| finding.outcome == Cure::Report);
        let label = move || if is_optional { t!("finding-option") } else { t!("finding-fix") };
        let loss = groups::loss(curable.iter().map(|finding| &finding.loss)).as_ref().map(loss);
        view! { p { strong { (label) } span { (remedy.meaning()) } (loss) } }
    });
    let safe = findings.iter().all(|finding| finding.outcome == Cure::Auto).then(|| {
        view! { span(class="badge success", title=t!("sync-hint")) { (t!("finding-safe")) } }
    });
    let unasked: Vec<_> = curable.into_iter().filter(|finding| checkup.can_repair(finding)).collect();
    let action = match unasked.len() {
        _ if count == 1 => action(app, checkup, &findings[0]),
        0 if findings.iter().all(|finding| checkup.waits(finding)) => waiting::mark(),
        0 => View::new(),
        1 => button(|| t!("action-repair"), app, repair_dialog(unasked)),
        several => button(move || t!("repair-all", count = several), app, repair_dialog(unasked)),
    };

    // Folding away a single row would take as much room as showing it.
    let shown = create_signal(if count > SHOWN_AT_FIRST + 1 { SHOWN_AT_FIRST } else { count });
    let rows = create_memo(move || findings.iter().take(shown.get()).cloned().collect::<Vec<_>>());
    let more = move || {
        let hidden = count.saturating_sub(shown.get());
        (hidden > 0).then(|| {
            view! {
                button(class="findings-more", on:click=move |_| shown.set(shown.get() + SHOWN_PER_CLICK)) {
                    (match hidden > SHOWN_PER_CLICK {
                        true => t!("findings-more", count = SHOWN_PER_CLICK, hidden = hidden),
                        false => t!("findings-rest", count = hidden),
                    })
                }
            }
        })
    };
    view! {
        article(class="findings", data-kind=<&str>::from(kind)) {
            header { div { h3 { span { (kind.name()) } (safe) } p { (kind.meaning()) } (fix) } (action) }
            ul { Indexed(list=rows, view=move |finding| row(app, checkup, finding, count > 1)) }
            (more())
        }
    }
}

fn row(app: App, checkup: Checkup, finding: Finding, is_one_of_several: bool) -> View {
    let action = is_one_of_several.then(|| action(app, checkup, &finding));
    let subject = wording::subject(&finding);
    let listed = app.library.with_untracked(|library| {
        let session = library.session(finding.session_id.as_ref()?)?;
        Some((session.id.clone(), library.root(&session).workspace_id.clone()))
    });
    let (subject, place) = match listed {
        Some((id, workspace)) => (
            view! { button(class="finding-subject link", on:click=move |_| app.open(&id)) { (subject) } },
            view! { small(class="clipped") { (app.library.with(|library| group_title(library, &workspace))) } },
        ),
        None => {
            let path = finding.path.clone();
            (
                view! { span(class="finding-subject") { (subject) } },
                view! { small(class="clip-start") { bdi { (path) } } },
            )
        }
    };
    let leaves_out = |loss: &&Loss| is_one_of_several && (loss.turns > 0 || loss.messages > 0);
    let loss = finding.loss.as_ref().filter(leaves_out).map(loss);
    let is_open = create_signal(false);
    let all = finding.loss.as_ref().map(|loss| loss.differences.clone()).unwrap_or_default();
    let differences = move || {
        let mut shown = all.clone();
        if !is_open.get() && shown.len() > DIFFERENCES_AT_FIRST + 1 {
            let count = shown
                .split_off(DIFFERENCES_AT_FIRST)
                .iter()
                .map(|it| if it.kind == DifferenceKind::More { it.count } else { 1 })
                .sum();
            shown.push(Difference { kind: DifferenceKind::More, count, ..all[0].clone() });
        }
        differences::list(&shown)
    };
    let details = move || {
        let events =
            finding.loss.as_ref().filter(|loss| loss.events > 0).map(|loss| t!("loss-events", count = loss.events));
        let lines = [Some(finding.detail.clone()), events, Some(finding.path.clone())];
        let lines: Vec<_> = lines.into_iter().flatten().map(|line| view! { p { (line) } }).collect();
        view! { div(class="finding-details") { (lines) } }
    };
    view! {
        li {
            div(class="finding-line") {
                (subject)
                (place)
                button(class="button quiet", aria-expanded=dom::aria(is_open.get()),
                    on:click=move |_| is_open.set(!is_open.get())) { (t!("details")) (Icon::Chevron) }
                (action)
            }
            (loss)
            (differences())
            (is_open.get().then(&details))
        }
    }
}

fn loss(loss: &Loss) -> View {
    let (is_lost, loss) = (loss.loses_history().then_some(""), loss.clone());
    view! { span(class="finding-loss", data-lost=is_lost) { (wording::loss(&loss)) } }
}

/// The name of what can be done about it, and the dialog that does it.
fn cure(finding: &Finding) -> Option<(fn() -> String, Dialog)> {
    if finding.kind == FindingKind::FolderMissing {
        let relinking = Relinking { name: wording::subject(finding), folder: finding.path.clone() };
        return Some((|| t!("action-relink"), relink_dialog(relinking)));
    }
    (!finding.remedies.is_empty()).then(|| ((|| t!("action-repair")) as _, repair_dialog(vec![finding.clone()])))
}

fn action(app: App, checkup: Checkup, finding: &Finding) -> View {
    if checkup.waits(finding) {
        return waiting::mark();
    }
    cure(finding).map(|(label, dialog)| button(label, app, dialog)).into()
}

fn command(app: App, finding: &Finding) -> Option<MenuItem> {
    let (label, dialog) = cure(finding)?;
    let note = format!("{} · {}", wording::subject(finding), finding.kind.name());
    Some(MenuItem::new(Icon::Tool, label(), move || app.dialog.set(Some(dialog.clone()))).note(note))
}

fn button(label: impl Fn() -> String + 'static, app: App, opens: Dialog) -> View {
    view! { button(class="button", on:click=move |_| app.dialog.set(Some(opens.clone()))) { (label) } }
}
