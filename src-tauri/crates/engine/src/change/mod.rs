//! The one way to change a home: request, plan, route, journal, apply, verify, history.
//!
//! A planner says what should be true ([`goal`]), [`compile`] finds what differs from that, and [`execute`] makes it so.

mod after_dsh;
pub mod birth;
mod compile;
mod execute;
pub mod extent;
mod full_disk;
pub mod goal;
pub mod journal;
mod leases;
mod pass;
mod plan;
mod queue;
mod recover;
mod rounds;
mod route;
mod running;
pub mod slot;
pub mod stage;
pub mod standing;
mod sweep;
mod undo;

use api::{Change, Code, Outcome, Report};
use compile::Steps;
pub use compile::Tables;
use pass::Pass;
use plan::Plan;
pub use plan::{history, version_of};
pub use recover::Recovery;
use route::Route;
pub use route::is_temporary;

use crate::catalog::Snapshot;
use crate::own::Vault;
use crate::problem::Result;
use crate::{Engine, Mode, Run};

impl Engine {
    /// An error means that no plan could be made. What becomes of each conversation is in the report.
    ///
    /// In a preview, a result that is `Planned` and has a problem would be queued.
    pub fn change(&self, change: &Change, run: &Run<'_>) -> Result<Report> {
        let vault = Vault::of(&self.home);
        // Taking the lock would make our folder, and a request that changes nothing should not.
        if run.mode == Mode::Apply && !vault.has_lock_file() {
            let foreseen = Pass::begin(self, &Run { mode: Mode::Preview, ..run.clone() }, true).change(change);
            let has_work = foreseen.iter().flat_map(|it| &it.results).any(|it| it.status == Outcome::Planned);
            if !has_work && !vault.has_lock_file() {
                return foreseen;
            }
        }
        Pass::begin(self, run, true).change(change)
    }
}

/// The steps of a plan, after leaving out what cannot be done now. An undo is done whole or not at all.
fn steps_for<'a>(plan: &mut Plan, snapshot: &'a Snapshot, route: &'a Route, now: i64) -> Result<Steps<'a>> {
    let steps = Steps::for_plan(plan, snapshot, route, now)?;
    plan.explain_missing(snapshot)?;
    if plan.undoes.is_some()
        && let Some(problem) = plan.refusals().min_by_key(|it| is_temporary(it)).cloned()
    {
        let problem = if is_temporary(&problem) { problem } else { Code::WithTheRest.into() };
        for entry in plan.entries.iter_mut().filter(|it| it.problem.as_ref().is_none_or(|(_, it)| is_temporary(it))) {
            entry.leave_out(problem.clone());
        }
        return Steps::for_plan(plan, snapshot, route, now);
    }
    let holds_up_all = plan.refusals().find(|it| plan.waits_together && is_temporary(it)).cloned();
    if let Some(problem) = holds_up_all {
        plan.leave_out_all(Outcome::Queued, &problem);
        return Steps::for_plan(plan, snapshot, route, now);
    }
    Ok(steps)
}
