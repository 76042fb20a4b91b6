//! Where the user is: the page, a row of a list, an entry of a transcript.

use api::{GroupId, SessionId, TrashId};
use serde::{Deserialize, Serialize};

/// What the main pane shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum MainPane {
    #[default]
    Nothing,
    Conversation(SessionId),
    NeedsYou,
    Queue,
    AllSessions,
    Archive,
    Trash,
    History,
    /// With an id, only what is wrong with that conversation.
    Health(Option<SessionId>),
}

impl MainPane {
    /// The history is a tab of the trash's page.
    pub fn page(self) -> Self {
        if self == Self::History { Self::Trash } else { self }
    }
}

/// A row of a list. The ones that the user has folded are remembered by it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RowId {
    Group(GroupId),
    Session(SessionId),
    TrashItem(TrashId),
}

impl RowId {
    pub fn session(&self) -> Option<&SessionId> {
        match self {
            Self::Session(id) => Some(id),
            Self::Group(_) | Self::TrashItem(_) => None,
        }
    }

    pub fn group(&self) -> Option<&GroupId> {
        match self {
            Self::Group(id) => Some(id),
            Self::Session(_) | Self::TrashItem(_) => None,
        }
    }
}

/// An entry to scroll to, and the words to mark in it.
#[derive(Debug, Clone, PartialEq)]
pub struct Jump {
    pub id: SessionId,
    pub place: api::HitPlace,
    pub words: Vec<String>,
    /// Which of the matches in that entry.
    pub nth: usize,
    /// Whether the words are marked in the other entries too.
    pub marks_all: bool,
}
