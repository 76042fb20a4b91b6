//! What a permanent delete says of itself.

use serde::{Deserialize, Serialize};

/// What a permanent delete removes and what stays. In a preview it is a forecast; afterwards, what the disk shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Erasure {
    pub conversations: usize,
    pub subagents: usize,
    pub attachments: usize,
    /// Files of oversized tool output in the system's temporary folder.
    pub spill_files: usize,
    pub bytes: u64,
    pub remains: Vec<Remnant>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Remnant {
    /// The deleted conversation that it is of.
    pub session_id: String,
    pub kind: RemnantKind,
    pub path: Option<String>,
    /// The title or id of the conversation that holds or needs it.
    pub holder: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumIter, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RemnantKind {
    /// A fork holds a copy of its history.
    Fork,
    /// Another conversation, such as the parent of a subagent, names it.
    Mention,
    /// Another conversation uses the same attachment or tool output.
    Shared,
    /// A log that cannot be read to its end may use the same attachment or tool output.
    PossiblyShared,
    ScheduledTask,
    /// A file whose schema Moorage does not know names it.
    UnknownRecord,
    /// DSH sent the log to DeepSeek.
    Uploaded,
    /// It is outside the home, behind a link that Moorage does not follow.
    BehindLink,
    /// The file could not be removed.
    NotRemoved,
}
