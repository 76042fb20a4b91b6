//! Findings whose cure is in the queue.

use std::collections::HashSet;

use api::{Change, Cure, Finding, FindingId, FindingKind, QueueItem, Remedy};
use sycamore::prelude::*;

use crate::ground::Icon;
use crate::model::{App, MainPane, wording};

/// The ids of the findings that the queued changes will cure.
pub fn among(findings: &[Finding], queue: &[QueueItem]) -> HashSet<FindingId> {
    let changes = queue.iter().filter(|item| !item.stuck).filter_map(|item| item.change.as_ref());
    changes.flat_map(|change| cured_by(change, findings)).map(|finding| finding.id.clone()).collect()
}

fn cured_by<'a>(change: &Change, findings: &'a [Finding]) -> Vec<&'a Finding> {
    let all = findings.iter();
    match change {
        Change::Sync { .. } => all.filter(|it| it.outcome == Cure::Auto).collect(),
        Change::Relink { from, .. } => {
            all.filter(|it| it.kind == FindingKind::FolderMissing && it.path == *from).collect()
        }
        Change::Repair { fixes } => {
            let named: HashSet<_> = fixes.iter().map(|fix| &fix.finding).collect();
            let mends: HashSet<_> = fixes.iter().filter(|it| it.remedy == Remedy::Mend).map(|it| &it.finding).collect();
            // One mending cures all the faults of a log that need no more consent, and the queue names only one of them.
            let logs: HashSet<_> =
                findings.iter().filter(|it| mends.contains(&it.id)).map(|it| (&it.path, it.outcome)).collect();
            let is_mended = |it: &Finding| {
                let is_covered = [it.outcome, Cure::Consent].iter().any(|&outcome| logs.contains(&(&it.path, outcome)));
                it.remedies.contains(&Remedy::Mend) && is_covered
            };
            all.filter(|it| named.contains(&it.id) || is_mended(it)).collect()
        }
        _ => Vec::new(),
    }
}

/// What the queue calls the relink of this folder, if one waits.
pub fn relink_of(app: App, folder: &str) -> Option<String> {
    let relinks = |item: &&QueueItem| matches!(&item.change, Some(Change::Relink { from, .. }) if from == folder);
    app.queue.with(|queue| queue.items.iter().filter(|item| !item.stuck).find(relinks).map(wording::heading_of))
}

/// In the place of the button that asked for it.
pub fn mark() -> View {
    view! { span(class="badge state-badge", data-state="queued") { (Icon::Clock) (t!("outcome-queued")) } }
}

/// What waits and why, with the way to the queue.
pub fn strip(app: App) -> View {
    let text = create_selector(move || {
        let status = app.status.get_clone();
        app.queue.with(|queue| {
            let cures: Vec<_> =
                queue.items.iter().filter(|item| !item.stuck && item.change.as_ref().is_some_and(is_cure)).collect();
            match cures[..] {
                [] => None,
                [only] => Some((wording::heading_of(only), wording::reason(only.reason.code, &status))),
                _ => Some((
                    t!("repairs-waiting", count = cures.iter().map(|it| it.subjects.len()).sum::<usize>()),
                    String::new(),
                )),
            }
        })
    });
    view! {
        (text.get_clone().map(|(what, why)| view! {
            div(class="standing waiting health-waiting") {
                (Icon::Clock) p { strong { (what) } span { (why) } }
                button(class="button", on:click=move |_| app.route.set(MainPane::Queue)) { (t!("details")) }
            }
        }))
    }
}

fn is_cure(change: &Change) -> bool {
    matches!(change, Change::Sync { .. } | Change::Repair { .. } | Change::Relink { .. })
}

#[cfg(test)]
mod tests {
    use api::{Action, Code, Fix, Severity};

    use super::*;

    fn finding(id: &str, outcome: Cure) -> Finding {
        let (kind, severity, remedies) = (FindingKind::Hole, Severity::CannotOpen, vec![Remedy::Mend]);
        let (path, detail) = ("log".to_owned(), String::new());
        Finding {
            id: id.into(),
            kind,
            severity,
            outcome,
            session_id: None,
            title: None,
            path,
            detail,
            remedies,
            loss: None,
        }
    }

    #[test]
    fn a_queued_mending_covers_what_needs_no_more_consent_unless_it_is_stuck() {
        let findings = [finding("tidy", Cure::Auto), finding("lossy", Cure::Consent)];
        let waiting = |id: &str, stuck| {
            let change = Some(Change::Repair { fixes: vec![Fix { finding: id.into(), remedy: Remedy::Mend }] });
            let (action, subjects, reason) = (Action::Repair, Vec::new(), Code::DshRunning.into());
            among(&findings, &[QueueItem { id: Some(1), at: 0, action, undo: false, subjects, change, reason, stuck }])
                .len()
        };
        assert_eq!([waiting("tidy", false), waiting("lossy", false), waiting("lossy", true)], [1, 2, 0]);
    }
}
