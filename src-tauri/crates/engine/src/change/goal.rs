//! What a change wants to be true. A goal names a state and not a step, so reaching it twice does no harm.
//!
//! That makes one mechanism of several: undo is the goals that held before, recovery reaches the goals again from
//! wherever a crash left the disk, and verifying is finding nothing left to do.

use std::collections::BTreeSet;
use std::sync::Arc;

use api::SessionRef;
use serde::{Deserialize, Serialize};

use super::slot::{Print, Slot};
use crate::own::originals::Spot;
use crate::own::trash::{Name, SessionRecords};
use crate::own::versions::Link;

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
    /// It exists, as a new conversation.
    Born(Box<super::birth::Birth>),
    /// DSH's list has its title, and shows it in this workspace unless it has been given another place.
    Enlisted {
        workspace: Option<String>,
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
    /// These places in the registry, whether or not it has a log.
    Standing(Vec<Want>),
    Records(Box<SessionRecords>),
    Uncached,
    /// DSH's list has its title.
    Listed,
    /// This workspace exists and has this folder.
    Workspace {
        id: String,
        path: String,
        title: String,
    },
    NoWorkspaceIfEmpty(String),
    /// What a repair knows of a version that no log says any more.
    Linked {
        child: Print,
        link: Option<Link>,
    },
    Written(Written),
    /// A file or a directory. With `only_if`, a file that has other content by then stays.
    Moved {
        from: Spot,
        to: Spot,
        only_if: Option<Digest>,
    },
    /// The way back from a repair without which DSH cannot start.
    Never,
}

/// Ends the fresh name of a misplaced directory that has made way for another.
pub const NUDGED: &str = "making-way";

/// A file has this content, provided that it still has the one it had.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub at: Spot,
    pub was: Option<Digest>,
    pub digest: Digest,
    /// Known to the planner. Later it is found by its digest: at `from`, or among the staged files.
    #[serde(skip)]
    pub bytes: Option<Arc<Vec<u8>>>,
    pub from: Option<Spot>,
    /// Where the content that it had goes.
    pub keep: Option<Spot>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes)))
    }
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
    /// The whole paths that they cite in temporary folders, which need not be ours.
    #[serde(default)]
    pub temporary_paths: BTreeSet<String>,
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
