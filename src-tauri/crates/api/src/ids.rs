//! How things are named in requests and replies.

use serde::{Deserialize, Serialize};

/// Names a conversation. With `created_at`, another one that has taken the same id is refused.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionRef {
    pub id: String,
    pub created_at: Option<i64>,
}

impl<T: Into<String>> From<T> for SessionRef {
    fn from(id: T) -> Self {
        Self { id: id.into(), created_at: None }
    }
}
