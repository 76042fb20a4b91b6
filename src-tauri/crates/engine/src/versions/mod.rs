//! Versions of a conversation once they exist: their waiting prompts, their outline, their differences, and presets.

mod compare;
mod outline;
mod presets;
mod prompts;

use api::{Code, Comparison, Outcome, Problem, Report, Revision, TurnOutline};

use crate::Engine;
use crate::problem::Result;

impl Engine {
    pub fn turns(&self, id: &str) -> Result<Vec<TurnOutline>> {
        self.reading(id, outline::turns)
    }

    pub fn compare(&self, left: &str, right: &str) -> Result<Comparison> {
        Ok(compare::compare(&self.reading(left, compare::said)?, &self.reading(right, compare::said)?))
    }

    /// DSH would list a conversation with another preset and then refuse to resume it.
    pub(crate) fn require_usable_preset(&self, revision: &Revision) -> Result<()> {
        let Revision::Continue { preset } = revision else { return Ok(()) };
        match self.presets().items.iter().find(|it| it.id == *preset) {
            Some(found) if found.broken => Err(Problem::from(Code::PresetBroken).because(preset)),
            Some(_) => Ok(()),
            None => Err(Problem::from(Code::NoSuchPreset).because(preset)),
        }
    }

    /// Sends a new version's prompts if DSH can be reached. What still waits keeps it from being reported as done.
    pub(crate) fn start_version(&self, mut report: Report) -> Report {
        let Some(result) = report.results.first_mut().filter(|it| it.status == Outcome::Done) else { return report };
        let id = &result.session_id;
        let unsent = self.send_prompts(id).err().filter(|problem| problem.code != Code::NotQueued);
        let mut queued = self.queue().unwrap_or_default().into_iter();
        let unlisted = queued.find(|item| item.subjects.iter().any(|it| it.session_id == *id)).map(|item| item.reason);
        result.problem = unsent.map(|cause| Problem::from(Code::WaitingToRun).because(cause)).or(unlisted);
        if result.problem.is_some() {
            (result.status, report.status) = (Outcome::Queued, Outcome::Queued);
        }
        report
    }
}
