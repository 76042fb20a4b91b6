//! Which DSH is at work on a home, and on which conversations.

use api::{Activity, Code, Need, Problem, SessionId};
use dsh::Home;
use dsh::host::Host;
use dsh::lease::Leases;
use dsh::log::{Request, WaitKind};

use super::companion::{Connection, HeldRequest};
use crate::catalog::Conversation;
use crate::clock::milliseconds;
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
        self.activity_without(id, conversation, |_| false)
    }

    /// As if the requests were not there whose time `is_dismissed`.
    pub fn activity_without(
        &self,
        id: &SessionId,
        conversation: &Conversation,
        is_dismissed: impl Fn(i64) -> bool,
    ) -> Activity {
        let turn = conversation.latest_summary().map(|summary| &summary.turn);
        let needs_you = || match self.requests_in(id) {
            Some(held) => {
                let latest = held.filter(|it| !is_dismissed(it.at as i64)).max_by(|a, b| a.at.total_cmp(&b.at));
                Some(need(Request::of(&latest?.request).kind()))
            }
            None => {
                let waits = turn?.waits.iter().filter(|wait| !is_dismissed(wait.time));
                // What holds the turn up comes before a question that the model has gone on without.
                Some(need(waits.min_by_key(|wait| wait.outlasts_turn)?.kind))
            }
        };
        let is_loaded = self.companions.iter().any(|companion| companion.has_loaded(id));
        let since_a_start = |time: i64| self.without_companion().any(|host| time >= host.started_at);
        let has_leases = dsh::format::has_leases(conversation.dir.newest().format);
        let is_leased = || has_leases && conversation.is_leased(&self.leases);
        let Some(turn) = turn.filter(|turn| turn.open_since.is_some()) else {
            // Whoever takes a lease writes to the log, so the older ones need no probe.
            let is_loaded = is_loaded || since_a_start(milliseconds(conversation.dir.modified)) && is_leased();
            return if is_loaded { needs_you().map_or(Activity::Loaded, Activity::NeedsYou) } else { Activity::Idle };
        };
        let is_running = is_loaded || is_leased() || !has_leases && since_a_start(turn.last_event_time);
        if is_running { needs_you().map_or(Activity::Running, Activity::NeedsYou) } else { Activity::Interrupted }
    }

    /// What DSH itself holds for a conversation. None if no companion can say.
    pub fn requests_in(&self, id: &SessionId) -> Option<impl Iterator<Item = &HeldRequest>> {
        let held = self.companions.iter().find(|companion| companion.has_loaded(id))?.host.requests.as_ref()?;
        Some(held.iter().filter(move |it| it.session_id == *id))
    }

    /// The conversations in those of DSH's pages that have the focus.
    pub fn watched(&self) -> impl Iterator<Item = &SessionId> {
        self.companions.iter().filter_map(|companion| companion.host.watched.as_ref())
    }

    fn without_companion(&self) -> impl Iterator<Item = &Host> {
        self.hosts.iter().filter(|host| !self.companions.iter().any(|companion| host.runs_in(companion.pid())))
    }
}

fn need(kind: WaitKind) -> Need {
    match kind {
        WaitKind::Approval => Need::Approval,
        WaitKind::Question => Need::Question,
        WaitKind::PlanReview => Need::PlanReview,
    }
}
