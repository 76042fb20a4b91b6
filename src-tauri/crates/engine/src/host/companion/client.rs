//! What a companion says of its DSH, and what it can be asked to do.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use api::{Code, Delivery, Problem, RequestId, Response, SessionId, Spared, WorkspaceId};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::channel::{Channel, failed};
use super::holds::{Hold, Intent};
use crate::problem::Result;

/// A call that takes longer than this is not one that a reader should queue up behind.
const SHORT_CALL: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, PartialEq)]
pub struct Connection {
    channel: Arc<Channel>,
    /// As it was found, or as of the last [`Self::refresh`].
    pub host: HostState,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct HostState {
    capabilities: Vec<String>,
    #[serde(deserialize_with = "by_id")]
    loaded: HashMap<SessionId, Loaded>,
    /// The record files that it holds in memory.
    domains: Vec<String>,
    pub url: Option<String>,
    /// None if it cannot tell, so that the logs have to.
    #[serde(default)]
    pub requests: Option<Vec<HeldRequest>>,
    /// The conversation in DSH's page, while that has the focus.
    #[serde(default)]
    pub watched: Option<SessionId>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HeldRequest {
    pub id: RequestId,
    pub session_id: SessionId,
    pub at: f64,
    /// Any plugin can ask, so it is read leniently.
    pub request: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    pub is_shown: bool,
    /// Added to the page's address, it leads to the conversation.
    pub fragment: String,
}

impl HostState {
    pub(super) fn can(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|it| it == capability)
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct Loaded {
    id: SessionId,
    /// A companion that [is outdated](Connection::is_outdated) says only this.
    running: bool,
    #[serde(default)]
    holds: Vec<Hold>,
    #[serde(default)]
    prompts: Vec<String>,
}

fn by_id<'de, D: Deserializer<'de>>(list: D) -> std::result::Result<HashMap<SessionId, Loaded>, D::Error> {
    Ok(Vec::<Loaded>::deserialize(list)?.into_iter().map(|loaded| (loaded.id.clone(), loaded)).collect())
}

#[derive(Deserialize)]
struct Kept {
    busy: Vec<SessionId>,
}

/// A change to what the host holds in memory. Each can be repeated.
#[derive(Debug, Clone, PartialEq, Serialize, strum::IntoStaticStr)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Edit {
    /// In this workspace and no other, just before `before` or else last.
    Place {
        id: SessionId,
        workspace: Option<WorkspaceId>,
        before: Option<SessionId>,
    },
    Archive {
        id: SessionId,
        archived: bool,
        before: Option<SessionId>,
    },
    Pin {
        id: SessionId,
        pinned: bool,
        before: Option<SessionId>,
    },
    /// It exists with this record's folder and title, or with None it does not.
    Workspace {
        id: WorkspaceId,
        record: Option<Value>,
    },
    /// A workspace is just before `before`, or else last.
    Arrange {
        id: WorkspaceId,
        before: Option<WorkspaceId>,
    },
    Record {
        domain: &'static str,
        id: SessionId,
        record: Option<Value>,
    },
    Rename {
        id: SessionId,
        title: String,
    },
    /// Tells DSH's open pages.
    Announce {
        id: SessionId,
        present: bool,
    },
}

impl Connection {
    pub(super) fn new(channel: Arc<Channel>, host: HostState) -> Self {
        Self { channel, host }
    }

    pub(super) fn ask(channel: Arc<Channel>) -> Result<Self> {
        let mut connection = Self::new(channel, HostState::default());
        connection.refresh()?;
        Ok(connection)
    }

    pub fn pid(&self) -> u32 {
        self.channel.announcement.pid
    }

    pub fn refresh(&mut self) -> Result<()> {
        self.host = self.call(json!({"op": "status"}), self.channel.timeouts.question)?;
        Ok(())
    }

    pub fn can(&self, capability: &str) -> bool {
        self.host.can(capability)
    }

    /// Whether another call is being kept waiting. It takes a moment to tell.
    pub fn is_held_up(&self) -> bool {
        !self.channel.is_free_within(SHORT_CALL)
    }

    pub fn holds(&self, domain: &str) -> bool {
        self.host.domains.iter().any(|it| it == domain)
    }

    pub fn has_loaded(&self, id: &SessionId) -> bool {
        self.host.loaded.contains_key(id)
    }

    /// What is going on in it or in its subagents.
    fn holds_on(&self, id: &SessionId) -> impl Iterator<Item = Hold> {
        let loaded = self.host.loaded.get(id);
        let turn = loaded.filter(|it| it.running).map(|_| Hold::Turn);
        loaded.into_iter().flat_map(|it| it.holds.iter().copied()).chain(turn)
    }

    /// Fails with the reason that the companion would refuse for. `may_end` is the user's word to end what is running.
    pub fn require_free(&self, ids: &[impl Borrow<SessionId>], intent: Intent, may_end: bool) -> Result<()> {
        let holds = ids.iter().flat_map(|id| self.holds_on(id.borrow()));
        let first = holds.filter(|hold| hold.prevents(intent) && !(may_end && hold.spared().is_some())).min();
        first.map_or(Ok(()), |hold| Err(hold.code().into()))
    }

    /// Each conversation in which unloading would end something, with what that is.
    pub fn running(&self) -> impl Iterator<Item = (SessionId, Vec<Spared>)> {
        let spared = |id: &SessionId| (id.clone(), self.holds_on(id).filter_map(Hold::spared).collect::<Vec<_>>());
        self.host.loaded.keys().map(spared).filter(|(_, spared)| !spared.is_empty())
    }

    /// It does not see all that runs in a conversation, and would end some of that by unloading it.
    pub fn is_outdated(&self) -> bool {
        !self.can("holds")
    }

    /// Whether it is the same loaded plugin.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.channel == other.channel
    }

    /// Whether it can be trusted with doing this to a conversation that it has loaded.
    pub fn require_able(&self, intent: Intent) -> Result<()> {
        let cause = if self.is_outdated() {
            "DSH still runs an earlier companion, which cannot see all that is running; restart DSH if this lasts"
        } else if intent == Intent::Unload && !self.can("release") {
            "release"
        } else {
            return Ok(());
        };
        Err(Problem::from(Code::CompanionCannot).because(cause))
    }

    /// Unloads those that are idle, and returns the others. Subagents must come before their parent.
    pub fn release(&self, ids: &[&SessionId], may_end: bool) -> Result<Vec<SessionId>> {
        self.require_able(Intent::Unload)?;
        if may_end {
            self.end_jobs(ids)?;
        }
        self.work::<Kept>(json!({"op": "release", "ids": ids, "endTerminals": may_end})).map(|kept| kept.busy)
    }

    /// Why a release has left these loaded. It must have been [refreshed](Self::refresh) since.
    pub fn why_kept(&self, ids: &[impl Borrow<SessionId>], may_end: bool) -> Problem {
        let first = self.require_free(ids, Intent::Unload, may_end);
        // Else it is a job that has not ended when told to, or a turn that is over already.
        first.and_then(|()| self.require_free(ids, Intent::Unload, false)).err().unwrap_or(Code::TurnRunning.into())
    }

    /// Returns when their background jobs, and those of their subagents, have ended.
    pub fn end_jobs(&self, ids: &[&SessionId]) -> Result<()> {
        let ids: Vec<_> = ids.iter().filter(|id| self.holds_on(id).any(|hold| hold == Hold::Job)).collect();
        if ids.is_empty() {
            return Ok(());
        }
        self.work::<IgnoredAny>(json!({"op": "endJobs", "ids": ids})).map(drop)
    }

    pub fn stop(&self, id: &SessionId) -> Result<()> {
        self.work::<IgnoredAny>(json!({"op": "stop", "id": id})).map(drop)
    }

    /// The host takes a `request_id` once, so this can be repeated.
    pub fn prompt(&self, id: &SessionId, request_id: &str, content: &[Value]) -> Result<Delivery> {
        let told: Value = self.work(json!({"op": "prompt", "id": id, "requestId": request_id, "content": content}))?;
        Ok(if told["wasSent"] == true { Delivery::SentBefore } else { Delivery::Sent })
    }

    /// The start of each prompt that waits for a turn to end.
    pub fn queued_prompts(&self) -> impl Iterator<Item = (SessionId, Vec<String>)> {
        self.host.loaded.values().filter(|it| !it.prompts.is_empty()).map(|it| (it.id.clone(), it.prompts.clone()))
    }

    pub fn answer(&self, id: &RequestId, response: &Response) -> Result<()> {
        let response = match response {
            Response::Allow => json!({"allow": true}),
            Response::Reject => json!({"allow": false}),
            Response::Answers(answers) => {
                let answers = answers.iter().map(|it| json!({"chosen": it.chosen, "text": it.text.trim()}));
                json!({"answers": answers.collect::<Vec<_>>()})
            }
        };
        let request = json!({"op": "answer", "id": id, "response": response});
        self.call::<IgnoredAny>(request, self.channel.timeouts.question).map(drop)
    }

    /// Has a page that is open show the conversation, unless a new one is wanted.
    pub fn open(&self, id: &SessionId, in_new_page: bool) -> Result<Shown> {
        self.call(json!({"op": "open", "id": id, "inNewPage": in_new_page}), self.channel.timeouts.question)
    }

    pub fn presets(&self) -> Result<Vec<api::Preset>> {
        self.call(json!({"op": "presets"}), self.channel.timeouts.question)
    }

    pub fn edit(&self, edits: &[Edit]) -> Result<()> {
        self.work::<IgnoredAny>(json!({"op": "edit", "edits": edits})).map(drop)
    }

    fn work<T: DeserializeOwned>(&self, request: Value) -> Result<T> {
        self.call(request, self.channel.timeouts.work)
    }

    fn call<T: DeserializeOwned>(&self, request: Value, timeout: Duration) -> Result<T> {
        T::deserialize(self.channel.call(request, timeout)?).map_err(failed)
    }
}
