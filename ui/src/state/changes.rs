//! Asking the engine for a change, and saying how it went.

use api::{Action, Apply, Cancel, CancelQueued, Change, Code, Outcome, Problem, Progress, Report, SessionResult};
use gloo_timers::callback::Timeout;
use sycamore::prelude::untrack;

use super::{App, Route};
use crate::dialogs::Dialog;
use crate::live::{self, HeldBack, wording};
use crate::widgets::{Toast, Tone, is_busy};
use crate::{ipc, locale, trash};

/// A smaller batch is over before its progress could be read.
const PROGRESS_FROM: usize = 20;
/// The engine reports no progress while it plans a change, or waits for another.
const SILENCE_MS: u32 = 600;

impl App {
    pub fn change(self, change: Change) {
        self.attempt(async move {
            let undoing = matches!(change, Change::Undo { .. });
            let report = match self.apply(change).await {
                Err(problem) if problem.code == Code::CannotUndo => {
                    self.toast.set(Some(self.leading_to_history(Toast::new(Tone::Neutral, t!("undo-stops-here")))));
                    return Ok(());
                }
                report => report?,
            };
            if !(undoing && trash::restore_after_refused_undo(self, &report)) {
                self.conclude(report, undoing);
            }
            Ok(())
        });
    }

    /// Announces a change that the user asked for, and opens the report of a batch that left something undone.
    pub fn conclude(self, report: Report, undoing: bool) {
        let is_left_undone = |result: &SessionResult| {
            result.status >= Outcome::Refused
                || result.problem.as_ref().is_some_and(|it| it.code == Code::InUse) && result.status == Outcome::Skipped
        };
        if report.results.len() > 1
            && report.blocked_by.is_none()
            && report.results.iter().any(is_left_undone)
            && self.dialog.with_untracked(Option::is_none)
        {
            self.dialog.set(Some(Dialog::Report(for_dialog(&report, undoing))));
        }
        self.announce(report, undoing);
    }

    /// If some of it is refused because it would stop what is running, this asks whether to go ahead with that too.
    pub async fn apply(self, change: Change) -> Result<Report, Problem> {
        let report = self.apply_with(change.clone(), false).await?;
        if self.dialog.with_untracked(Option::is_none)
            && let Some(held) = HeldBack::refused(self, &change, &report)
        {
            held.ask(self);
        }
        Ok(report)
    }

    /// `stop_running` is the user's word that terminals and scheduled tasks may be ended.
    pub async fn apply_with(self, change: Change, stop_running: bool) -> Result<Report, Problem> {
        let notice = Timeout::new(SILENCE_MS, move || {
            if !self.toast.with_untracked(is_busy) {
                self.show_busy(t!("working"));
            }
        });
        let deletes = matches!(change, Change::Delete { .. } | Change::DeletePermanently { .. });
        let (route, being_read) = (self.route.get_clone_untracked(), self.being_read());
        let report = self.with_progress(|run| ipc::call(Apply { change, run, stop_running })).await;
        drop(notice);
        let went = |result: &SessionResult| result.status == Outcome::Done && being_read.contains(&result.session_id);
        let has_gone = deletes && report.as_ref().is_ok_and(|report| report.results.iter().any(went));
        if has_gone && self.route.with_untracked(|now| *now == route) {
            self.close_conversation();
        }
        self.refresh_library();
        self.changes_made.set(());
        report
    }

    /// The open conversation, with the one that it works for. It goes when either is deleted.
    fn being_read(self) -> Vec<String> {
        let Route::Conversation(id) = self.route.get_clone_untracked() else { return Vec::new() };
        self.shelf.with_untracked(|shelf| match shelf.session(&id) {
            Some(session) => vec![shelf.root(&session).id.clone(), id],
            None => Vec::new(),
        })
    }

    /// Shows the progress that the engine reports meanwhile. `work` is given the number by which it is cancelled.
    pub async fn with_progress<Work: Future>(self, work: impl FnOnce(u32) -> Work) -> Work::Output {
        // Not counted, because the shell outlives a reload of the page.
        let run = (js_sys::Math::random() * f64::from(u32::MAX)) as u32;
        self.runs.update(|runs| runs.push(run));
        let result = work(run).await;
        self.runs.update(|runs| runs.retain(|it| *it != run));
        if self.runs.with_untracked(Vec::is_empty) && self.toast.with_untracked(is_busy) {
            self.toast.set(None);
        }
        result
    }

    pub fn announce(self, report: Report, undoing: bool) {
        let with = |status| report.results.iter().filter(|result| result.status == status).collect::<Vec<_>>();
        let (done, queued) = (with(Outcome::Done), with(Outcome::Queued));
        let is_being_asked = self.dialog.with_untracked(|dialog| matches!(dialog, Some(Dialog::StopRunning(_))));
        let own_reasons =
            || report.results.iter().filter(|it| it.problem.as_ref().is_none_or(|it| it.code != Code::WithTheRest));
        if is_being_asked && queued.is_empty() && own_reasons().all(|result| live::spared(result).is_some()) {
            return;
        }
        if let (Some(later), Outcome::Refused) = (&report.blocked_by, report.status) {
            let toast = Toast::new(Tone::Problem, t!("problem-later-change"))
                .detail(t!("undo-first", change = trash::describe_past(later)));
            return self.toast.set(Some(self.leading_to_history(toast)));
        }
        let worst = own_reasons().filter(|result| result.problem.is_some()).max_by_key(|result| result.status);
        let pins = (!report.unpinned.is_empty()).then(|| t!("also-unpinned", count = report.unpinned.len()));
        let kept = report.results.iter().filter(|it| undoing && it.status == Outcome::Skipped).count();
        let troubled = report.results.iter().filter(|result| result.status > Outcome::Queued).count();
        let reason = worst.and_then(|result| result.problem.as_ref());
        let wait = queued.first().and_then(|result| result.problem.as_ref()).map(|problem| problem.code);
        let until = wait.map(|code| wording::reason(code, &self.status.get_clone_untracked()));

        let headline = match (done.first(), queued.first()) {
            (Some(_), None) if undoing && report.queue_id.is_some() => Some((Tone::Neutral, t!("queue-cancelled"))),
            (Some(first), _) => {
                let summary = summary(&report.action, done.len(), locale::title(first.title.as_deref()));
                let text = match report.action {
                    Action::Rename if undoing => t!("undone-rename"),
                    _ if undoing => t!("undone", change = summary),
                    _ => summary,
                };
                Some((if queued.is_empty() { Tone::Done } else { Tone::Waiting }, text))
            }
            (None, Some(first)) => {
                // A permanent delete waits as a move to the trash.
                let action = if report.action == Action::DeletePermanently { &Action::Delete } else { &report.action };
                Some((Tone::Waiting, wording::waiting(action, undoing, queued.len(), first.title.as_deref())))
            }
            (None, None) => None,
        };
        let mut toast = match (headline, reason) {
            (Some((tone, text)), _) => {
                let rest = match (reason, until) {
                    (Some(reason), _) if troubled > 0 => {
                        Some(t!("some-not-changed", count = troubled, reason = locale::problem(reason)))
                    }
                    (_, Some(until)) if done.is_empty() => Some(until),
                    (_, Some(until)) => Some(t!("some-waiting", count = queued.len(), reason = until)),
                    _ => (kept > 0).then(|| t!("some-kept", count = kept)),
                };
                let details: Vec<_> = [rest, pins].into_iter().flatten().collect();
                let toast = Toast::new(if troubled > 0 { Tone::Problem } else { tone }, text);
                if details.is_empty() { toast } else { toast.detail(details.join(" ")) }
            }
            (None, Some(reason)) if undoing && report.status == Outcome::Refused => {
                let name = worst.map(|result| locale::title(result.title.as_deref())).unwrap_or_default();
                self.leading_to_history(
                    Toast::new(
                        Tone::Problem,
                        t!("not-undone", change = summary(&report.action, report.results.len(), name)),
                    )
                    .detail(locale::problem(reason)),
                )
            }
            // It may have waited for days, so the user is told which repair this is.
            (None, Some(reason)) if reason.code == Code::NoSuchFinding => {
                let title = locale::title(worst.and_then(|result| result.title.as_deref()));
                let subject = t!("subject", count = troubled, title = title);
                Toast::new(Tone::Problem, t!("not-repaired", subject = subject)).detail(locale::problem(reason))
            }
            (None, Some(reason)) if troubled > 0 => Toast::problem(reason),
            (None, Some(reason)) => Toast::new(Tone::Neutral, locale::problem(reason)),
            (None, None) => Toast::new(Tone::Neutral, t!("problem-unchanged")),
        };

        let waiting: Vec<_> = queued.iter().map(|result| result.session_id.clone()).collect();
        if wait == Some(Code::TurnRunning) {
            let waiting = waiting.clone();
            toast = toast.action(t!("stop-turn"), move || live::stop_turns(self, &waiting));
        }
        if let Some(held) = HeldBack::queued(self, &report) {
            toast = toast.action(held.label(), move || held.ask(self));
        }
        let to_undo = report.history_id.filter(|_| !undoing);
        let to_cancel = report.queue_id.filter(|_| !waiting.is_empty());
        if to_undo.is_some() || to_cancel.is_some() {
            let label = if undoing { t!("cancel") } else { t!("undo") };
            toast = toast.action(label, move || self.take_back(to_undo, to_cancel, waiting.clone()));
        }
        if report.results.len() > 1 {
            let report = for_dialog(&report, undoing);
            toast = toast.action(t!("details"), move || self.dialog.set(Some(Dialog::Report(report.clone()))));
        }
        self.toast.set(Some(toast));
        if let Some(wait) = wait.filter(|_| to_cancel.is_some()) {
            self.offer_way_around(wait);
        }
    }

    /// For an undo that was refused: earlier changes can still be undone there.
    fn leading_to_history(self, toast: Toast) -> Toast {
        if self.route.with_untracked(|route| *route == Route::History) {
            return toast;
        }
        toast.action(t!("show-history"), move || self.route.set(Route::History))
    }

    /// Cancels the part of a change that waits, and undoes the part that is done.
    pub fn take_back(self, history_item: Option<u64>, queue_item: Option<u64>, ids: Vec<String>) {
        let Some(item) = history_item else { return self.cancel_queued(ids, queue_item) };
        self.attempt(async move {
            if queue_item.is_some() {
                ipc::call(CancelQueued { ids, item: queue_item }).await?;
            }
            self.change(Change::Undo { item: Some(item) });
            Ok(())
        });
    }

    fn offer_way_around(self, wait: Code) {
        let is_settled = untrack(|| self.settings().companion_declined || self.status.get_clone().companion_installed);
        let dialog = match wait {
            Code::DshRunning if !is_settled => Dialog::CompanionOffer,
            Code::HostUnseen => Dialog::ConfirmClosed,
            _ => return,
        };
        if self.dialog.with_untracked(Option::is_none) {
            self.dialog.set(Some(dialog));
        }
    }

    pub(super) fn show_progress(self, Progress { done, total }: Progress) {
        // Events and replies travel apart, so the last of these can come after the report.
        if total < PROGRESS_FROM || self.runs.with_untracked(Vec::is_empty) {
            return;
        }
        self.show_busy(t!("progress", percent = done * 100 / total));
    }

    pub fn show_busy(self, text: String) {
        let cancel = move || {
            self.cancels.set_fn(|count| count + 1);
            for run in self.runs.get_clone_untracked() {
                self.attempt(ipc::call(Cancel { run }));
            }
        };
        self.toast.set(Some(Toast::new(Tone::Busy, text).action(t!("cancel"), cancel)));
    }
}

/// The report of an undo offers no Undo of its own.
fn for_dialog(report: &Report, undoing: bool) -> Report {
    if undoing { Report { history_id: None, queue_id: None, ..report.clone() } } else { report.clone() }
}

fn summary(action: &Action, count: usize, title: String) -> String {
    describe(action, t!("subject", count = count, title = title))
}

pub fn describe(action: &Action, subject: String) -> String {
    match action {
        Action::Archive => t!("did-archive", subject = subject),
        Action::Restore | Action::RestoreFromTrash => t!("did-restore", subject = subject),
        Action::Pin => t!("did-pin", subject = subject),
        Action::Unpin => t!("did-unpin", subject = subject),
        Action::Rename => t!("did-rename", subject = subject),
        Action::Move { workspace } => {
            t!("did-move", subject = subject, workspace = workspace.clone().unwrap_or_else(|| t!("ungrouped")))
        }
        Action::Sync => t!("did-sync"),
        Action::Repair => t!("did-repair", subject = subject),
        Action::Relink { workspace, merged: None } => t!("did-relink", workspace = workspace.clone()),
        Action::Relink { workspace, merged: Some(merged) } => {
            t!("did-merge", workspace = merged.clone(), into = workspace.clone())
        }
        Action::Reorder => t!("did-reorder", subject = subject),
        Action::Version { .. } => t!("did-version", subject = subject),
        Action::AddToList => t!("did-enlist", subject = subject),
        Action::Prompt => t!("did-prompt", subject = subject),
        Action::Delete => t!("did-delete", subject = subject),
        Action::DeletePermanently | Action::EmptyTrash => t!("did-delete-permanently", subject = subject),
    }
}
