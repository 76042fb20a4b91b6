//! What a change wants to be true. A goal names a state and not a step, so reaching it twice does no harm.
//!
//! That makes one mechanism of several: undo is the goals that held before, recovery reaches the goals again from
//! wherever a crash left the disk, and verifying is finding nothing left to do.

use std::collections::BTreeSet;

use api::SessionRef;
use serde::{Deserialize, Serialize};

use super::slot::Slot;
use crate::own::trash::Name;

/// The goals for one conversation, which are reached together or not at all.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub session: SessionRef,
    /// For reports and the history.
    pub title: Option<String>,
    pub wants: Vec<Want>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Want {
    Archived {
        since: Option<i64>,
        slot: Slot,
    },
    NotArchived,
    Pinned(Slot),
    NotPinned,
    /// In this workspace and no other.
    Member {
        workspace: String,
        slot: Slot,
    },
    Ungrouped {
        on_purpose: bool,
    },
    Titled(Option<String>),
    /// Its files belong to this folder. Subagents follow, except those that have a place of their own here.
    Located {
        place: Place,
        subagents: Vec<(String, Place)>,
    },
    Trashed {
        item: Name,
    },
    /// Back from the trash as it was, or to `instead`.
    Untrashed {
        item: Name,
        instead: Option<Instead>,
    },
    Erased(Doomed),
    /// Unless it has a log, no record file names it.
    Unrecorded,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub cwd: Option<String>,
    /// Where tools run if the log overrides `cwd`. None is `cwd` itself.
    pub working_directory: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Instead {
    Workspace(String),
    Ungrouped,
}

/// All that a permanent delete must know once the logs are gone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Doomed {
    /// In the home: the conversation and its subagents.
    pub sessions: Vec<SessionRef>,
    pub trash_items: Vec<Name>,
    /// The conversations in those.
    pub trashed: Vec<SessionRef>,
    /// What their logs cite, which goes unless something else does.
    pub attachments: BTreeSet<String>,
    pub spill_dirs: BTreeSet<String>,
}

impl Item {
    pub fn doomed(&self) -> Option<&Doomed> {
        self.wants.iter().find_map(|want| if let Want::Erased(doomed) = want { Some(doomed) } else { None })
    }
}

impl Doomed {
    pub fn everyone(&self) -> impl Iterator<Item = &SessionRef> {
        self.sessions.iter().chain(&self.trashed)
    }
}
