//! Which background jobs are failing, for the window and for the log.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use api::{Code, EngineEvent, Job, Problem, Trouble};

use crate::problem::Result;

/// What could not be done is tried again this often, even if nothing seems to have changed.
pub const RETRY: Duration = Duration::from_secs(30);

/// Makes a panic an error, so that the job's thread lives to say so and to try again. The panic hook logs its place.
///
/// Going on is safe: the locks are not poisoned, the catalog is read again, and a change has its journal.
pub fn surviving<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Code::Internal.into()))
}

#[derive(Default)]
pub struct Troubles(BTreeMap<Job, Problem>);

impl Troubles {
    pub fn has(&self, job: Job) -> bool {
        self.0.contains_key(&job)
    }

    /// Takes the outcome of a job's latest try. A failure that only repeats itself is not logged again.
    pub fn note(&mut self, job: Job, outcome: Result<()>, emit: &impl Fn(EngineEvent)) {
        match outcome {
            Ok(()) if self.0.remove(&job).is_none() => return,
            Ok(()) => {}
            Err(problem) => {
                if self.0.get(&job) != Some(&problem) {
                    tracing::warn!(?job, %problem, "a background job failed");
                }
                self.0.insert(job, problem);
            }
        }
        let troubles = self.0.iter().map(|(&job, problem)| Trouble { job, problem: problem.clone() });
        emit(EngineEvent::TroublesChanged(troubles.collect()));
    }
}
