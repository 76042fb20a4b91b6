//! Where the user is: the page, a row of a list, an entry of a transcript.

use api::GroupId;
use serde::{Deserialize, Serialize};

/// What the main pane shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Route {
    #[default]
    Nothing,
    Conversation(String),
    NeedsYou,
    Queue,
    AllSessions,
    Archive,
    Trash,
    History,
    /// With an id, only what is wrong with that conversation.
    Health(Option<String>),
}

impl Route {
    /// The history is a tab of the trash's page.
    pub fn page(self) -> Self {
        if self == Self::History { Self::Trash } else { self }
    }
}

/// A row of a list. The ones that the user has folded are remembered by it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RowId {
    Group(GroupId),
    Session(String),
}

impl RowId {
    pub fn session(&self) -> Option<&str> {
        match self {
            Self::Session(id) => Some(id),
            Self::Group(_) => None,
        }
    }

    pub fn group(&self) -> Option<&GroupId> {
        match self {
            Self::Group(id) => Some(id),
            Self::Session(_) => None,
        }
    }
}

/// An entry to scroll to, and the words to mark in it.
#[derive(Debug, Clone, PartialEq)]
pub struct Jump {
    pub id: String,
    pub place: api::HitPlace,
    pub words: Vec<String>,
    /// Which of the matches in that entry.
    pub nth: usize,
    /// Whether the words are marked in the other entries too.
    pub marks_all: bool,
}
