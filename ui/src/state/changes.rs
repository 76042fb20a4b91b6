//! Asking the engine for a change, and saying how it went.

use api::{Action, Apply, Cancel, Change, Outcome, Problem, Progress, Report};

use super::App;
use crate::dialogs::Dialog;
use crate::widgets::{Toast, Tone};
use crate::{ipc, locale};

/// A smaller batch is over before its progress could be read.
const PROGRESS_FROM: usize = 20;

impl App {
    pub fn change(self, change: Change) {
        self.attempt(async move {
            let undoing = matches!(change, Change::Undo { .. });
            let report = self.apply(change).await?;
            self.announce(report, undoing);
            Ok(())
        });
    }

    pub async fn apply(self, change: Change) -> Result<Report, Problem> {
        self.changes_under_way.set_fn(|count| count + 1);
        let report = ipc::call(Apply { change }).await;
        self.changes_under_way.set_fn(|count| count - 1);
        self.refresh_library();
        report
    }

    pub fn announce(self, report: Report, undoing: bool) {
        let done: Vec<_> = report.results.iter().filter(|result| result.status == Outcome::Done).collect();
        let worst = report.results.iter().filter(|result| result.problem.is_some()).max_by_key(|result| result.status);
        let troubled = report.results.iter().filter(|result| result.status > Outcome::Done).count();
        let reason = worst.and_then(|result| result.problem.as_ref());

        let mut toast = match done.first() {
            Some(first) => {
                let summary = summary(&report.action, done.len(), locale::title(first.title.as_deref()));
                let text = match report.action {
                    Action::Rename if undoing => t!("undone-rename"),
                    _ if undoing => t!("undone", change = summary),
                    _ => summary,
                };
                match reason.filter(|_| troubled > 0) {
                    Some(reason) => Toast::new(Tone::Problem, text).detail(t!(
                        "some-not-changed",
                        count = troubled,
                        reason = locale::problem(reason)
                    )),
                    None => Toast::new(Tone::Done, text),
                }
            }
            None => match reason {
                Some(reason) if troubled > 0 => Toast::problem(reason),
                Some(reason) => Toast::new(Tone::Neutral, locale::problem(reason)),
                None => Toast::new(Tone::Neutral, t!("problem-unchanged")),
            },
        };
        if let Some(item) = report.history_id.filter(|_| !undoing) {
            toast = toast.action(t!("undo"), move || self.change(Change::Undo { item: Some(item) }));
        }
        if troubled > 0 && report.results.len() > 1 {
            toast = toast.action(t!("details"), move || self.dialog.set(Some(Dialog::Report(report.clone()))));
        }
        self.toast.set(Some(toast));
    }

    pub(super) fn show_progress(self, Progress { done, total }: Progress) {
        // Events and replies travel apart, so the last of these can come after the report.
        if total < PROGRESS_FROM || self.changes_under_way.get_untracked() == 0 {
            return;
        }
        let toast = Toast::new(Tone::Busy, t!("progress", done = done, total = total));
        self.toast.set(Some(toast.action(t!("cancel"), move || self.attempt(ipc::call(Cancel {})))));
    }
}

fn summary(action: &Action, count: usize, title: String) -> String {
    let subject = t!("subject", count = count, title = title);
    match action {
        Action::Archive => t!("did-archive", subject = subject),
        Action::Restore | Action::RestoreFromTrash => t!("did-restore", subject = subject),
        Action::Pin => t!("did-pin", subject = subject),
        Action::Unpin => t!("did-unpin", subject = subject),
        Action::Rename => t!("did-rename", subject = subject),
        Action::Move { workspace } => {
            t!("did-move", subject = subject, workspace = workspace.clone().unwrap_or_else(|| t!("ungrouped")))
        }
        Action::Reorder => t!("did-reorder", subject = subject),
        Action::Delete => t!("did-delete", subject = subject),
        Action::DeletePermanently | Action::EmptyTrash => t!("did-delete-permanently", subject = subject),
    }
}
