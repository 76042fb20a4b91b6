//! Which change an undo means. It may be in the history, in the queue, in both, or still in the journal.

mod later;
mod plan;

use api::{Action, Change, Code, Outcome, Problem, Recovery, Report, SessionResult};
pub use plan::{history, plan};

use super::pass::Pass;
use crate::problem::Result;
use crate::store::history::{self, Record};
use crate::store::queue::Queue;

impl Pass<'_> {
    pub fn undo(&mut self, item: Option<u64>) -> Result<Report> {
        if let Some(report) = self.undo_interrupted(item) {
            return Ok(report);
        }
        if self.lock.is_none() && self.obstacle.is_some() {
            return self.carry_out(&Change::Undo { item });
        }
        let queue = Queue::read(&self.store)?;
        let record = if item.is_some() { item } else { history::newest_standing(&self.store, &queue)?.map(|it| it.id) };
        let newest = queue.entries.iter().rfind(|it| item.is_none() && !it.is_undo() && it.action != Action::AddToList);
        let is_newer = |after: Option<u64>| record.zip(after).is_none_or(|(record, after)| record <= after);
        if let Some(entry) =
            newest.filter(|entry| is_newer(entry.after) && (entry.rest_of != record || record.is_none()))
        {
            self.run.cancel.check()?;
            let results = self.withdraw(entry.id)?;
            return Ok(Report { queue_id: Some(entry.id), ..Report::new(entry.action.clone(), results) });
        }

        let mut report = self.carry_out(&Change::Undo { item })?;
        let rest = queue.entries.iter().find(|entry| entry.rest_of.is_some() && entry.rest_of == record);
        if let (Some(rest), Outcome::Done | Outcome::Queued) = (rest, report.status) {
            report.results.extend(self.withdraw(rest.id)?);
        }
        Ok(report)
    }

    /// To undo what still waits is to cancel it.
    fn withdraw(&self, id: u64) -> Result<Vec<SessionResult>> {
        let withdrawn =
            self.changer.edit_queue(self.lock.as_ref(), |queue| queue.withdraw(|it| it.id == id, |_| true))?;
        Ok(withdrawn.into_iter().map(|it| SessionResult::new(&it.about, it.title, Outcome::Done, None)).collect())
    }

    /// The user cannot know how far a change got that was cut short. So the undo of that change, or the same undo
    /// again, never goes on to the change before it.
    fn undo_interrupted(&self, item: Option<u64>) -> Option<Report> {
        let record = self.interrupted.as_ref().filter(|record| item.is_none_or(|id| id == record.id))?;
        let is_undo = record.undone.is_some();
        let is_recorded = Record::read(&self.store, record.id).is_ok_and(|it| it.is_some());
        let (status, problem) = match (&self.obstacle, &self.recovery) {
            (_, Recovery::TakenBack) => (Outcome::Done, None),
            _ if !is_undo && is_recorded => return None,
            (_, Recovery::GivenUp(_)) => return None,
            (_, Recovery::Spared(report)) => return Some((**report).clone()),
            (Some(_), _) if is_undo => (Outcome::Queued, Some(Problem::from(Code::HalfDone))),
            (Some(_), _) => (Outcome::Refused, Some(Code::HalfDone.into())),
            (None, _) if record.undo.is_empty() => (Outcome::Refused, Some(Code::CannotUndo.into())),
            (None, _) => (Outcome::Done, None),
        };
        let result = |item: &crate::goal::SessionGoals| {
            SessionResult::new(&item.about, item.title.clone(), status, problem.clone())
        };
        let told = record.undo.iter().filter(|item| item.about.is_told_in(&record.action));
        Some(Report { status, ..Report::new(record.action.clone(), told.map(result).collect()) })
    }
}
