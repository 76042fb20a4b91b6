//! Which DSH is at work on a home, and on which conversations.

use api::{Activity, Code, Need, Problem, SessionId};
use dsh::Home;
use dsh::host::Host;
use dsh::lease::Leases;
use dsh::log::WaitKind;

use super::companion::Connection;
use crate::catalog::Conversation;
use crate::problem::Or;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Presence {
    pub hosts: Vec<Host>,
    pub companions: Vec<Connection>,
    pub leases: Leases,
    /// Why there may be a host that is not among these.
    doubt: Option<Problem>,
}

impl Presence {
    pub fn look(home: &Home, companions: impl FnOnce() -> Vec<Connection>, is_assured: bool) -> Self {
        let unseen = || Problem::from(Code::HostUnseen);
        let (mut hosts, mut doubt) = match dsh::host::find(home).or_io() {
            Ok(hosts) => (hosts, None),
            Err(cause) => (Vec::new(), Some(unseen().because(cause))),
        };
        let companions = companions();
        let is_connected = |host: &Host| companions.iter().any(|companion| host.runs_in(companion.pid()));
        if let Some(host) = hosts.iter().find(|host| !host.is_certain && !is_connected(host)) {
            let what = if companions.is_empty() { "DSH" } else { "a second DSH" };
            doubt = Some(unseen().because(format!("process {} may be {what}, and cannot be read", host.pid)));
        } else if !companions.is_empty() {
            // The DSH that uses this home has been found, and nothing points to another.
            doubt = None;
        } else if dsh::host::is_remote(home) {
            doubt = Some(unseen().at(home.root()).because("it is not on a file system that is known to be local"));
        }
        hosts.retain(|host| host.is_certain);
        Self { leases: Leases::of(home, &hosts), hosts, companions, doubt: doubt.filter(|_| !is_assured) }
    }

    pub fn is_running(&self) -> bool {
        !self.hosts.is_empty() || !self.companions.is_empty()
    }

    /// Why nothing that DSH holds can be changed now, if that is so.
    pub fn obstacle(&self) -> Option<Problem> {
        let unreachable: Vec<_> = self.without_companion().filter(|host| host.owns_registry()).collect();
        match (&unreachable[..], self.companions.len()) {
            ([], 0 | 1) => self.doubt.clone(),
            ([host], 0) => Some(Problem::from(Code::DshRunning).because(format!("process {}", host.pid))),
            _ => Some(Code::TwoHosts.into()),
        }
    }

    pub fn activity(&self, id: &SessionId, conversation: &Conversation) -> Activity {
        let turn = conversation.latest_summary().map(|summary| &summary.turn);
        // What holds the turn up comes before a question that the model has gone on without.
        let wait = turn.and_then(|turn| turn.waits.iter().min_by_key(|wait| wait.outlasts_turn));
        let needs_you = wait.map(|wait| Activity::NeedsYou(need(wait.kind)));
        let companion = self.companions.iter().find(|companion| companion.has_loaded(id));
        // A host that has no companion to ask holds whatever it has written to, until it exits.
        let since_a_start = |time: i64| self.without_companion().any(|host| time >= host.started_at);
        let has_leases = dsh::format::has_leases(conversation.dir.newest().format);
        let Some(turn) = turn.filter(|turn| turn.open_since.is_some()) else {
            // An editor's host can run for days beside the one that did the writing, so there the lease decides.
            let modified = crate::clock::milliseconds(conversation.dir.modified);
            let holds = |host: &Host| {
                modified >= host.started_at
                    && (host.owns_registry() || !has_leases || conversation.is_leased(&self.leases))
            };
            let is_loaded = companion.is_some() || self.without_companion().any(holds);
            return if is_loaded { needs_you.unwrap_or(Activity::Loaded) } else { Activity::Idle };
        };
        let is_running = match companion {
            Some(_) => true,
            None if has_leases => conversation.is_leased(&self.leases),
            None => since_a_start(turn.last_event_time),
        };
        if is_running { needs_you.unwrap_or(Activity::Running) } else { Activity::Interrupted }
    }

    fn without_companion(&self) -> impl Iterator<Item = &Host> {
        self.hosts.iter().filter(|host| !self.companions.iter().any(|companion| host.runs_in(companion.pid())))
    }
}

pub fn need(kind: WaitKind) -> Need {
    match kind {
        WaitKind::Approval => Need::Approval,
        WaitKind::Question => Need::Question,
        WaitKind::PlanReview => Need::PlanReview,
    }
}
