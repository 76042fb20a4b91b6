//! The window's copy of the queue, and what the user can do about a change that waits.

use std::collections::HashSet;

use api::{CancelQueued, Code, GetQueue, Outcome, Problem, QueueItem, Report, SubjectId};

use super::{App, Toast, Tone};
use crate::ground::{ipc, locale};

#[derive(Clone, Default, PartialEq)]
pub struct QueueState {
    pub items: Vec<QueueItem>,
    /// Why it cannot be read.
    pub problem: Option<Problem>,
    pub is_loaded: bool,
}

/// Numbered, because answers can overtake each other.
#[derive(Default)]
pub struct Requests {
    sent: u64,
    answered: u64,
}

impl QueueState {
    /// One for each conversation of each item.
    pub fn changes(&self) -> usize {
        self.items.iter().map(|item| item.subjects.len()).sum()
    }

    /// A DSH in a container shows only by the conversations that it holds.
    pub fn is_held_by_dsh(&self) -> bool {
        self.items.iter().any(|item| item.reason.code == Code::DshRunning && item.reason.path.is_some())
    }

    /// The item that a report is about.
    pub fn item_of(&self, report: &Report) -> Option<&QueueItem> {
        let reported: HashSet<_> = report.results.iter().map(|result| &result.session_id).collect();
        let is_its_item = |item: &&QueueItem| {
            item.action == report.action && item.subjects.iter().any(|subject| reported.contains(&subject.session_id))
        };
        self.items.iter().find(is_its_item)
    }
}

impl App {
    pub fn refresh_queue(self) {
        let request = self.queue_requests.update(|requests| {
            requests.sent += 1;
            requests.sent
        });
        self.attempt(async move {
            let answer = ipc::call(GetQueue {}).await;
            let problem = answer.as_ref().err().cloned();
            let queue = QueueState { items: answer.unwrap_or_default(), problem, is_loaded: true };
            let is_newest = self.queue_requests.update(|requests| {
                requests.answered = requests.answered.max(request);
                requests.answered == request
            });
            if is_newest && self.queue.with_untracked(|known| *known != queue) {
                self.queue.set(queue);
            }
            Ok(())
        });
    }

    /// `item` is None for everything that waits for these conversations.
    pub fn cancel_queued(self, ids: Vec<SubjectId>, item: Option<u64>) {
        self.attempt(async move {
            let results = ipc::call(CancelQueued { ids, item }).await?;
            self.refresh_library();
            let was_waiting = results.iter().any(|result| result.status == Outcome::Done);
            if was_waiting {
                self.count_changes(-1);
            }
            let refusal = results.iter().find_map(|result| result.problem.as_ref()).filter(|_| !was_waiting);
            self.toast
                .set(Some(Toast::new(Tone::Neutral, refusal.map_or_else(|| t!("queue-cancelled"), locale::problem))));
            Ok(())
        });
    }
}
