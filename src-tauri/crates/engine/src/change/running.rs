//! What the user has running in a conversation besides a turn, which a change does not end unless told to.

use api::{Code, Problem};
use serde_json::Value;

use super::compile::Touched;
use super::route::Route;
use crate::catalog::Snapshot;
use crate::problem::Result;

/// Made once for the steps of a plan.
pub struct Running {
    scheduled: Vec<String>,
}

impl Running {
    pub fn look(snapshot: &Snapshot, _: &Route) -> Self {
        let text = std::fs::read_to_string(snapshot.home.storages().join("schedule.json")).unwrap_or_default();
        let schedule: Value = serde_json::from_str(&text).unwrap_or_default();
        let tasks = schedule["tables"]["tasks"].as_object().into_iter().flatten().map(|(_, task)| task);
        let active = tasks.filter(|task| task["status"] != "inactive");
        Self { scheduled: active.filter_map(|task| Some(task["sessionId"].as_str()?.to_owned())).collect() }
    }

    /// For the steps of one conversation. DSH has to let go of those in `touched`, and those in `put_away` leave its
    /// list: for the archive, the trash or for good.
    pub fn require_spared(&self, _touched: &[Touched], put_away: &[String]) -> Result<()> {
        match put_away.iter().find(|id| self.scheduled.contains(id)) {
            Some(id) => Err(Problem::from(Code::TaskScheduled).because(id)),
            None => Ok(()),
        }
    }
}
