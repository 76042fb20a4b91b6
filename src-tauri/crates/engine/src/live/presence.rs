//! Which DSH is at work on a home, and on which conversations.

use api::{Activity, Code, Need, Problem};
use dsh::Home;
use dsh::host::Host;
use dsh::log::WaitKind;

use crate::catalog::Stored;
use crate::companion::Connection;
use crate::problem::Or;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Presence {
    pub hosts: Vec<Host>,
    pub companions: Vec<Connection>,
    /// Why there may be a host that is not among these.
    doubt: Option<Problem>,
}

impl Presence {
    pub fn look(home: &Home, is_assured: bool) -> Self {
        let found = dsh::host::find(home).or_io();
        let unlisted = found.as_ref().err().map(|cause| Problem::from(Code::HostUnseen).because(cause));
        let remote = || dsh::host::is_remote(home.root()).then(|| Problem::from(Code::HostUnseen).at(home.root()));
        let doubt = unlisted.or_else(remote).filter(|_| !is_assured);
        Self { hosts: found.unwrap_or_default(), companions: Connection::find(home), doubt }
    }

    pub fn is_running(&self) -> bool {
        !self.hosts.is_empty() || !self.companions.is_empty()
    }

    /// Why nothing that DSH holds can be changed now, if that is so.
    pub fn obstacle(&self) -> Option<Problem> {
        let has_companion = |host: &&Host| self.companions.iter().any(|companion| companion.pid() == host.pid);
        let unreachable: Vec<_> =
            self.hosts.iter().filter(|host| host.owns_registry() && !has_companion(host)).collect();
        match (&unreachable[..], self.companions.len()) {
            ([], 0) => self.doubt.clone(),
            ([], 1) => None,
            ([host], 0) => Some(Problem::from(Code::DshRunning).because(format!("process {}", host.pid))),
            _ => Some(Code::TwoHosts.into()),
        }
    }

    pub fn activity(&self, id: &str, stored: &Stored) -> Activity {
        let turn = stored.latest_summary().map(|summary| &summary.turn).filter(|turn| turn.open_since.is_some());
        let companion = self.companions.iter().find(|companion| companion.has_loaded(id));
        // A host that has no companion to ask holds whatever it has written to, until it exits.
        let unasked = || self.hosts.iter().filter(|host| self.companions.iter().all(|it| it.pid() != host.pid));
        let since_a_start = |time: i64| unasked().any(|host| time >= host.started_at);
        let Some(turn) = turn else {
            let is_loaded = companion.is_some() || since_a_start(crate::milliseconds(stored.dir.modified));
            return if is_loaded { Activity::Loaded } else { Activity::Idle };
        };
        let is_running = match companion {
            Some(_) => true,
            None if stored.dir.newest().format >= 2 => stored.is_leased(),
            None => since_a_start(turn.last_event_time),
        };
        match turn.waits.first() {
            _ if !is_running => Activity::Interrupted,
            Some(wait) => Activity::NeedsYou(need(wait.kind)),
            None => Activity::Running,
        }
    }
}

pub fn need(kind: WaitKind) -> Need {
    match kind {
        WaitKind::Approval => Need::Approval,
        WaitKind::Question => Need::Question,
        WaitKind::PlanReview => Need::PlanReview,
    }
}
