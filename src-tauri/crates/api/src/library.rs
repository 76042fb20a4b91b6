//! The list of workspaces and conversations.

use serde::{Deserialize, Serialize};

use crate::{Activity, Preset, PresetFault, Presets, Problem, QueueMark, SessionId, SessionRef, WorkspaceId};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Library {
    pub revision: u64,
    /// All of them, in DSH's order.
    pub workspaces: Vec<Workspace>,
    /// Those that are new or changed since the revision asked for.
    pub sessions: Vec<Session>,
    /// The ids of those that have gone since that revision.
    pub removed: Vec<SessionId>,
    /// Newest pin first, as DSH shows them.
    pub pinned_ids: Vec<SessionId>,
    /// Whether the DSH that uses this home knows pins.
    pub has_pins: bool,
    /// How many logs are still to be read. Until then their rows hold only what DSH's cache says.
    pub unscanned: usize,
    /// What is wrong with the home as a whole.
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    pub id: WorkspaceId,
    pub title: String,
    pub path: String,
    /// In display order, archived members included.
    pub session_ids: Vec<SessionId>,
    pub folder_missing: bool,
    /// The sidebar shows that order, and not the one by last activity.
    pub manual_order: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub id: SessionId,
    pub title: Option<String>,
    pub cwd: Option<String>,
    /// None when it is ungrouped, and for every subagent.
    pub workspace_id: Option<WorkspaceId>,
    pub archived: bool,
    /// Known only when Moorage archived it.
    pub archived_at: Option<i64>,
    pub pinned: bool,
    /// The conversation that a subagent works for, or that a fork was made from. It may be gone.
    pub parent: Option<SessionId>,
    pub subagent: bool,
    /// None unless it is a version of another conversation, or has one.
    pub kinship: Option<crate::Kinship>,
    /// Its directory. None for an archive entry whose log is gone.
    pub path: Option<String>,
    pub created_at: Option<i64>,
    /// The last human prompt, as in DSH; for a log that says nothing, when its file last changed.
    pub updated_at: Option<i64>,
    /// All the files in its directory, without its subagents.
    pub size: u64,
    /// The format of its newest log.
    pub format: Option<u32>,
    /// Its log is still to be read, so its turns, tokens and model are not known, nor is damage inside it.
    #[serde(rename = "unread")]
    pub unscanned: bool,
    pub preset: Option<String>,
    /// What a later DSH calls that preset, if it has another name there.
    pub renamed_preset: Option<String>,
    pub model: Option<String>,
    pub turns: u32,
    /// No turn has started.
    pub blank: bool,
    pub tokens: Tokens,
    pub activity: Activity,
    /// When its open turn started, or else when its last one ended.
    pub turn_at: Option<i64>,
    /// A timed question can still wait then.
    pub turn_has_ended: bool,
    /// Set while it is unread.
    pub news: Option<News>,
    /// The changes to it that are waiting.
    pub queued: Vec<QueueMark>,
    /// Why DSH cannot open it, or Moorage cannot read all of it.
    pub problem: Option<Problem>,
}

impl Session {
    pub fn is_in_a_turn(&self) -> bool {
        self.activity == Activity::Running || self.activity.is_working() && !self.turn_has_ended
    }

    /// It is a version whose prompts have not been sent.
    pub fn is_waiting_to_run(&self) -> bool {
        self.queued.iter().any(|mark| mark.action == crate::Action::Prompt)
    }

    pub fn reference(&self) -> SessionRef {
        SessionRef { id: self.id.clone(), created_at: self.created_at }
    }
}

/// How the last turn of an unread conversation went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum News {
    Finished,
    /// Or DSH exited in the middle of it.
    Failed,
}

/// What a conversation itself spent, without the history that it inherited.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    /// Cached input included.
    pub input: u64,
    pub output: u64,
}

impl Presets {
    pub fn of(&self, session: &Session) -> Option<&Preset> {
        self.find(session.preset.as_deref()?, session.renamed_preset.as_deref())
    }

    pub fn fault_of(&self, session: &Session) -> Option<PresetFault> {
        self.fault(session.preset.as_deref()?, session.renamed_preset.as_deref())
    }
}
