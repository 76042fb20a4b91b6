//! What a change wants to be true. A goal names a state and not a step, so reaching it twice does no harm.
//!
//! That makes one mechanism of several: undo is the goals that held before, recovery reaches the goals again from
//! wherever a crash left the disk, and verifying is finding nothing left to do.

use std::collections::BTreeSet;
use std::sync::Arc;

use api::SessionRef;

use super::extent::Extent;
use super::slot::{Print, Slot};
use crate::own::originals::Spot;
use crate::own::trash::{Name, SessionRecords};
use crate::own::versions::Link;

/// The goals for one conversation, which are reached together or not at all.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub session: SessionRef,
    /// For reports and the history.
    pub title: Option<String>,
    pub wants: Vec<Want>,
}

#[derive(Debug, Clone, PartialEq)]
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
        /// For an undo: it is refused once the conversation has gone further than this.
        extent: Option<Extent>,
        /// For the undo of a restore: what the item was like.
        earlier: Option<Box<Earlier>>,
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
        /// If it has to be made: where among the workspaces, and from which record. Without them it is new, and first.
        slot: Option<Slot>,
        record: Option<serde_json::Value>,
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
    /// The goals of another conversation, which are reached together with this one's.
    For {
        session: SessionRef,
        wants: Vec<Want>,
    },
    /// The way back from a repair without which DSH cannot start.
    Never,
}

impl Want {
    pub fn trashed(item: Name) -> Self {
        Self::Trashed { item, extent: None, earlier: None }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Earlier {
    pub deleted_at: i64,
    pub serial: u64,
    /// If it was restored to another place than the one that it was deleted from.
    pub from: Option<DeletedFrom>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct DeletedFrom {
    pub workspace_title: Option<String>,
    pub workspace_path: Option<String>,
    pub standing: Vec<Want>,
    /// Of the conversation and its subagents.
    pub places: Vec<(String, Place)>,
}

/// Ends the fresh name of a misplaced directory that has made way for another.
pub const NUDGED: &str = "making-way";

/// A file has this content, provided that it still has the one it had.
#[derive(Debug, Clone, PartialEq)]
pub struct Written {
    pub at: Spot,
    pub was: Option<Digest>,
    pub digest: Digest,
    /// Known to the planner. Later it is found by its digest: at `from`, or among the staged files.
    pub bytes: Option<Arc<Vec<u8>>>,
    pub from: Option<Spot>,
    /// Where the content that it had goes.
    pub keep: Option<Spot>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Digest(pub String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes)))
    }

    /// Of a prompt's text. Pasting it may change its white space, and leaves out its attachments.
    pub fn of_prompt(content: &[serde_json::Value]) -> Self {
        let texts = content.iter().filter_map(|block| block["text"].as_str()).map(dsh::json::readable);
        Self::of(texts.collect::<String>().split_whitespace().collect::<String>().as_bytes())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub cwd: Option<String>,
    /// Where tools run if the log overrides `cwd`. None is `cwd` itself.
    pub working_directory: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Instead {
    Workspace(String),
    Ungrouped,
}

/// All that a permanent delete must know once the logs are gone.
#[derive(Debug, Clone, Default, PartialEq)]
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
    pub temporary_paths: BTreeSet<String>,
}

impl Item {
    /// Every goal with the conversation that it is of, those inside others too.
    pub fn each_want(&self) -> Vec<(&SessionRef, &Want)> {
        let mut all: Vec<_> = self.wants.iter().map(|want| (&self.session, want)).collect();
        let mut at = 0;
        while let Some(&(session, want)) = all.get(at) {
            match want {
                Want::Standing(wants) => all.extend(wants.iter().map(|want| (session, want))),
                Want::For { session, wants } => all.extend(wants.iter().map(|want| (session, want))),
                _ => {}
            }
            at += 1;
        }
        all
    }

    pub fn doomed(&self) -> Option<&Doomed> {
        self.wants.iter().find_map(|want| if let Want::Erased(doomed) = want { Some(doomed) } else { None })
    }
}

impl Doomed {
    pub fn everyone(&self) -> impl Iterator<Item = &SessionRef> {
        self.sessions.iter().chain(&self.trashed)
    }
}
