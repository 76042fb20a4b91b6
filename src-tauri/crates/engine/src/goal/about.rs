//! What an entry of a plan, the journal, the history or the queue is about.

use std::hash::{Hash, Hasher};

use api::{Action, FindingId, SessionId, SessionRef, SubjectId, TrashId, WorkspaceId};

/// Files and reports keep only the text and the time of creation, so those alone tell two apart.
#[derive(Debug, Clone)]
pub enum About {
    Conversation(SessionRef),
    /// A file or a folder that is of no conversation.
    Path(String),
    Workspace(WorkspaceId),
    /// One that is not there, or does not say what it holds.
    TrashItem(TrashId),
    /// One that no longer holds.
    Finding(FindingId),
    /// Nothing in particular.
    Home,
}

impl About {
    pub fn conversation(&self) -> Option<&SessionRef> {
        if let Self::Conversation(session) = self { Some(session) } else { None }
    }

    pub fn session_id(&self) -> Option<&SessionId> {
        self.conversation().map(|session| &session.id)
    }

    pub fn created_at(&self) -> Option<i64> {
        self.conversation()?.created_at
    }

    /// A change of a workspace is told without the conversations that join it or leave it.
    pub fn is_told_in(&self, action: &Action) -> bool {
        !action.is_of_workspace() || self.conversation().is_none()
    }

    /// How a report names it.
    pub fn id(&self) -> SubjectId {
        self.as_str().into()
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Conversation(session) => session.id.as_str(),
            Self::Path(path) => path,
            Self::Workspace(id) => id.as_str(),
            Self::TrashItem(id) => id.as_str(),
            Self::Finding(id) => id.as_str(),
            Self::Home => "",
        }
    }
}

impl PartialEq for About {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str() && self.created_at() == other.created_at()
    }
}

impl Eq for About {}

impl Hash for About {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.as_str(), self.created_at()).hash(state);
    }
}

impl From<SessionRef> for About {
    fn from(session: SessionRef) -> Self {
        Self::Conversation(session)
    }
}

impl From<&About> for SubjectId {
    fn from(about: &About) -> Self {
        about.id()
    }
}
