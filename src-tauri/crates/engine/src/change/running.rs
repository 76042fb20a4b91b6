//! What the user has running in a conversation besides a turn, which a change does not end unless told to.

use std::cell::OnceCell;
use std::collections::HashSet;

use api::{Code, Problem, SessionId};
use dsh::Home;
use dsh::records::schedule;

use super::compile::Touched;
use super::route::Route;
use crate::catalog::Snapshot;
use crate::host::companion::{Connection, Intent};
use crate::problem::{Or, Result, require};

/// Made once for the steps of a plan.
pub struct Running {
    home: Home,
    /// Terminals and jobs end with their DSH, and without a companion nothing is unloaded while one runs.
    companion: Option<Connection>,
    /// Read only if it matters: on Windows DSH cannot save a file while it is open here.
    scheduled: OnceCell<Result<HashSet<SessionId>>>,
}

impl Running {
    pub fn look(snapshot: &Snapshot, route: &Route) -> Self {
        Self { home: snapshot.home.clone(), companion: route.companion().cloned(), scheduled: OnceCell::new() }
    }

    /// For the steps of one conversation. DSH has to let go of those in `touched`, and those in `put_away` leave its
    /// list: for the archive, the trash or for good.
    pub fn require_spared(&self, touched: &[Touched], put_away: &[SessionId]) -> Result<()> {
        // Tasks come first. A change that waited for its terminal to close would only be refused then.
        if !put_away.is_empty() {
            let scheduled = self.scheduled.get_or_init(|| self.read_schedule()).as_ref().map_err(Clone::clone)?;
            require(!put_away.iter().any(|id| scheduled.contains(id)), Code::TaskScheduled)?;
        }
        let Some(companion) = &self.companion else { return Ok(()) };
        let unloaded: Vec<_> = touched.iter().map(|it| it.conversation.id()).collect();
        companion.require_free(&unloaded, Intent::Unload, false)?;
        companion.require_free(put_away, Intent::Archive, false)
    }

    fn read_schedule(&self) -> Result<HashSet<SessionId>> {
        let unreadable = |cause| Problem { code: Code::ScheduleUnreadable, ..cause };
        Ok(schedule::conversations(&self.home).or_io().map_err(unreadable)?.into_iter().map(SessionId::from).collect())
    }
}
