//! Goals, as the journal, the history and the trash store them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Form;
use super::requests::{Making, SessionRef};
use crate::change::{birth, extent, goal, slot};
use crate::own::{order, originals, prompts, trash, versions};

stored_struct!(Item for goal::Item {
    session = "session": SessionRef,
    title = "title": Option<String>,
    wants = "wants": Vec<Want>,
});

stored_enum!(Want for goal::Want {
    Archived = "archived" { since = "since": Option<i64>, slot = "slot": Slot },
    NotArchived = "notArchived",
    Pinned = "pinned" (slot: Slot),
    NotPinned = "notPinned",
    Member = "member" { workspace = "workspace": String, slot = "slot": Slot },
    Ungrouped = "ungrouped" { on_purpose = "onPurpose": bool },
    Titled = "titled" (title: Option<String>),
    Located = "located" { place = "place": Place, subagents = "subagents": Vec<(String, Place)> },
    Born = "born" (birth: Box<Birth>),
    Enlisted = "enlisted" { workspace = "workspace": Option<String> },
    Trashed = "trashed" {
        item = "item": Name,
        extent = "extent": Option<Extent>,
        earlier = "earlier": Option<Box<Earlier>>
    },
    Untrashed = "untrashed" { item = "item": Name, instead = "instead": Option<Instead> },
    Erased = "erased" (doomed: Doomed),
    Unrecorded = "unrecorded",
    Standing = "standing" (wants: Vec<Want>),
    Records = "records" (records: Box<SessionRecords>),
    Uncached = "uncached",
    Listed = "listed",
    Workspace = "workspace" {
        id = "id": String,
        path = "path": String,
        title = "title": String,
        slot = "slot": Option<Slot>,
        record = "record": Option<Value>
    },
    NoWorkspaceIfEmpty = "noWorkspaceIfEmpty" (id: String),
    Linked = "linked" { child = "child": Print, link = "link": Option<Link> },
    Written = "written" (written: Written),
    Moved = "moved" { from = "from": Spot, to = "to": Spot, only_if = "onlyIf": Option<Digest> },
    For = "for" { session = "session": SessionRef, wants = "wants": Vec<Want> },
    Never = "never",
});

stored_enum!(Slot for slot::Slot {
    First = "first",
    Before = "before" { followers = "followers": Vec<Print>, beyond = "beyond": usize },
    At = "at" (rank: Rank),
});

stored_struct!(Place for goal::Place {
    cwd = "cwd": Option<String>,
    working_directory = "workingDirectory": Option<String>,
});

stored_enum!(Instead for goal::Instead {
    Workspace = "workspace" (id: String),
    Ungrouped = "ungrouped",
});

stored_enum!(Extent for extent::Extent {
    Counted = "counted" { turns = "turns": u32, prompts = "prompts": usize, to_send = "toSend": Vec<Digest> },
    Until = "until" (time: i64),
});

stored_struct!(Earlier for goal::Earlier {
    deleted_at = "deletedAt": i64,
    serial = "serial": u64,
    from = "from": Option<DeletedFrom>,
});

stored_struct!(DeletedFrom for goal::DeletedFrom {
    workspace_title = "workspaceTitle": Option<String>,
    workspace_path = "workspacePath": Option<String>,
    standing = "standing": Vec<Want>,
    places = "places": Vec<(String, Place)>,
});

stored_struct!(Doomed for goal::Doomed {
    sessions = "sessions": Vec<SessionRef>,
    trash_items = "trashItems": Vec<Name>,
    trashed = "trashed": Vec<SessionRef>,
    attachments = "attachments": BTreeSet<String>,
    spill_dirs = "spillDirs": BTreeSet<String>,
    #[serde(default)]
    temporary_paths = "temporaryPaths": BTreeSet<String>,
});

stored_struct!(SessionRecords for trash::SessionRecords {
    cache_file = "cacheFile": Option<Value>,
    old_cache = "oldCache": Option<Value>,
    feedback = "feedback": Option<Value>,
});

stored_struct!(Written for goal::Written {
    at = "at": Spot,
    was = "was": Option<Digest>,
    digest = "digest": Digest,
    from = "from": Option<Spot>,
    keep = "keep": Option<Spot>,
} unstored bytes);

stored_enum!(Spot for originals::Spot {
    Home = "home" (path: Vec<Name>),
    Kept = "kept" { beside = "beside": Name, path = "path": Vec<Name> },
});

stored_struct!(Birth for birth::Birth {
    recipe = "recipe": Recipe,
    link = "link": Link,
    prompts = "prompts": Vec<Prompt>,
    workspace = "workspace": Option<String>,
    ungrouped_on_purpose = "ungroupedOnPurpose": bool,
} unstored log);

stored_enum!(Recipe for birth::Recipe {
    Branch = "branch" { source = "source": SessionRef, format = "format": u32, branch = "branch": Branch },
});

stored_struct!(Branch for dsh::branch::Branch {
    id = "id": String,
    created_at = "createdAt": i64,
    title = "title": String,
    preset = "preset": Option<String>,
    directory = "directory": Option<WorkingDirectory>,
    cut = "cut": Cut,
});

stored_struct!(WorkingDirectory for dsh::log::WorkingDirectory {
    event = "event": String,
    cwd = "cwd": String,
});

stored_struct!(Cut for dsh::branch::Cut {
    before = "before": u64,
    ends_turn = "endsTurn": bool,
    keeps_notices = "keepsNotices": bool,
    rewording = "rewording": Option<Rewording>,
});

stored_struct!(Rewording for dsh::branch::Rewording {
    seq = "seq": u64,
    block = "block": usize,
    text = "text": String,
});

stored_struct!(Prompt for prompts::Prompt {
    request_id = "requestId": String,
    content = "content": Vec<Value>,
});

stored_struct!(Link for versions::Link {
    created_at = "createdAt": i64,
    making = "making": Making,
    ancestors = "ancestors": Vec<Ancestor>,
    number = "number": Option<u32>,
});

stored_struct!(Ancestor for versions::Ancestor {
    print = "print": Print,
    turn = "turn": u32,
});

/// A type that is stored as text, which is checked when it is read.
macro_rules! stored_text {
    ($name:ident for $working:ty, $write:expr, $read:expr) => {
        #[derive(Clone, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        pub struct $name($working);

        impl From<$name> for String {
            fn from(stored: $name) -> Self {
                let write: fn($working) -> Self = $write;
                write(stored.0)
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                let read: fn(String) -> Result<$working, String> = $read;
                read(text).map(Self)
            }
        }

        impl Form for $name {
            type Working = $working;

            fn of(working: &$working) -> Self {
                Self(working.clone())
            }

            fn open(self) -> $working {
                self.0
            }
        }
    };
}

stored_text!(Name for trash::Name, |name| name.as_str().to_owned(), trash::Name::try_from);
stored_text!(Digest for goal::Digest, |digest| digest.0, |text| Ok(goal::Digest(text)));
stored_text!(Rank for order::Rank, write_rank, read_rank);

/// Its numbers with dots between them.
fn write_rank(rank: order::Rank) -> String {
    rank.0.iter().map(i64::to_string).collect::<Vec<_>>().join(".")
}

fn read_rank(text: String) -> Result<order::Rank, String> {
    let numbers: Result<_, _> = text.split('.').map(str::parse).collect();
    numbers.map(order::Rank).map_err(|_| format!("{text:?} is not a rank"))
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Print(String);

impl Form for Print {
    type Working = slot::Print;

    fn of(print: &slot::Print) -> Self {
        Self(print.0.clone())
    }

    fn open(self) -> slot::Print {
        slot::Print(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_a_file_cannot_leave_its_folder() {
        for name in ["..", ".", "", "a/b", "/etc", "a/"] {
            assert!(serde_json::from_value::<Name>(name.into()).is_err(), "{name:?}");
        }
        assert!(serde_json::from_value::<Name>("--srv-app--".into()).is_ok());
    }
}
