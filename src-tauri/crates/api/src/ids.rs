//! How things are named in requests and replies.

use std::borrow::Borrow;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// An id prints, compares and is stored as its text. It becomes text, and text an id, only where that is written out.
macro_rules! ids {
    ($($(#[$doc:meta])* pub struct $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.0, f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.0, f)
            }
        }

        compares_with_text!($name: str, &str, String);
    )*};
}

macro_rules! compares_with_text {
    ($name:ident: $($text:ty),*) => {$(
        impl PartialEq<$text> for $name {
            fn eq(&self, text: &$text) -> bool {
                self.0 == *text
            }
        }

        impl PartialEq<$name> for $text {
            fn eq(&self, id: &$name) -> bool {
                *self == id.0
            }
        }
    )*};
}

ids! {
    /// Of a conversation.
    pub struct SessionId;
    pub struct WorkspaceId;
    /// Of an item in the trash.
    pub struct TrashId;
    pub struct FindingId;
    /// Of something that DSH has asked the user.
    pub struct RequestId;
    /// What a result, or an entry of the history or the queue, is about. That is mostly a conversation, but can be a
    /// path, a workspace, a trash item or a finding, so nothing looks a conversation up by it.
    pub struct SubjectId;
}

impl SessionId {
    /// A second directory with a conversation's id goes by its path under `sessions/`.
    pub fn of_duplicate(under_sessions: &Path) -> Self {
        Self(under_sessions.display().to_string())
    }
}

impl SubjectId {
    /// For the subjects of a change that is of conversations alone.
    pub fn known_as_session(&self) -> SessionId {
        SessionId(self.0.clone())
    }
}

impl From<SessionId> for SubjectId {
    fn from(id: SessionId) -> Self {
        Self(id.0)
    }
}

impl From<&SessionId> for SubjectId {
    fn from(id: &SessionId) -> Self {
        id.clone().into()
    }
}

/// Names a conversation. With `created_at`, another one that has taken the same id is refused.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionRef {
    pub id: SessionId,
    pub created_at: Option<i64>,
}

impl From<SessionId> for SessionRef {
    fn from(id: SessionId) -> Self {
        Self { id, created_at: None }
    }
}

impl From<&SessionId> for SessionRef {
    fn from(id: &SessionId) -> Self {
        id.clone().into()
    }
}
