//! What is wrong with a home, and what can be done about it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Health {
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// How many conversations were checked.
    pub scanned: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// Holds for as long as what was found stays the same.
    pub id: String,
    pub kind: FindingKind,
    pub severity: Severity,
    pub outcome: Cure,
    pub session_id: Option<String>,
    pub title: Option<String>,
    pub path: String,
    /// The technical facts, in English.
    pub detail: String,
    /// The first is the recommended one. A finding that is only reported can still offer some.
    pub remedies: Vec<Remedy>,
    /// What mending the log would leave out. The original is kept all the same.
    pub loss: Option<Loss>,
}

/// From the gravest to the mildest.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::EnumIter, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Severity {
    CannotStart,
    CannotOpen,
    AfterUpgrade,
    Untidy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Cure {
    /// One answer is provably right and loses nothing.
    Auto,
    /// Content changes, or there is a choice.
    Consent,
    Report,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Loss {
    pub turns: u32,
    pub messages: u32,
    /// Those that say nothing in the conversation too.
    pub events: u64,
    pub unreadable_bytes: u64,
    /// How many versions are made of content that cannot stay in the log.
    pub versions: usize,
}

/// One finding with the remedy that the user chose.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub finding: String,
    pub remedy: Remedy,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub scanned: usize,
    pub added: usize,
    pub removed: usize,
    pub corrected: usize,
}

macro_rules! worded {
    ($(#[$doc:meta])* $enum:ident { $($name:ident = $english:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::EnumIter, strum::IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $enum { $(#[doc = $english] $name),* }

        impl $enum {
            pub fn english(self) -> &'static str {
                match self { $(Self::$name => $english),* }
            }
        }
    };
}

worded! {
    FindingKind {
        RegistryEncoding = "The list of workspaces was saved in an encoding that DSH rejects",
        RegistryUnreadable = "The list of workspaces cannot be read",
        RegistryMissing = "The list of workspaces is gone, and with it the titles, order and archive",
        RegistryWrongType = "A value in the list of workspaces has the wrong form",
        RegistryContradiction = "The list of workspaces contradicts itself",
        WorkspaceTwice = "Two workspaces have the same folder",
        RecordUnreadable = "One of DSH's record files cannot be read",
        CacheUnreadable = "DSH's cache of titles cannot be read",
        CacheBloated = "DSH's cache of titles is large enough to exhaust its memory",
        Inaccessible = "A file or folder cannot be opened",
        OtherBackend = "DSH keeps these conversations in a database, which Moorage does not check",

        Misplaced = "A conversation's folder is not where its log says",
        InForeignTrash = "Another program put a conversation aside where DSH trips over it",
        LeftByPlugin = "A plugin left a conversation in its own trash",
        Duplicate = "A conversation is there twice, and one copy holds all of the other",
        Diverged = "Two different conversations have the same id",
        WrongEncoding = "A log is not stored the way the others are",
        WrongFormatName = "A log's name gives another format than its header",
        LooseLog = "A log lies outside any conversation's folder",
        BadHeader = "A log's header has keys that DSH rejects",

        FirstFrame = "A log was compressed again in a way that DSH rejects",
        PlainUnderZstdName = "A log is plain text under a compressed name",
        EmptyLog = "A log is empty",
        Unreadable = "Nothing in a log can be read",
        LostHeader = "A log has lost its header",
        TrailingZeros = "A log ends in zeros, as a power cut leaves it",
        TrailingJunk = "A log ends in bytes that are no part of it",
        BadFrame = "A piece in the middle of a log is damaged",
        ForkedLog = "Two writers added to one log at the same time",
        RepeatedBatch = "A piece of a log was written twice",
        Hole = "A piece of a log is missing",
        BrokenInbox = "A log's record of queued prompts does not add up",
        UnknownEvent = "A plugin wrote events that DSH refuses",
        ExtraMember = "A log has fields that a newer DSH refuses",
        SourceKind = "A plugin added messages of a kind that a newer DSH refuses",
        OldDescriptor = "A subagent is described in a form that a newer DSH refuses",
        EmptyCallId = "A tool call has no id",
        LoneSurrogate = "A message ends in half a character, which makes every request fail",
        StaleStream = "An edited reply disagrees with its recording",
        EventOrder = "A log has events in an order that a newer DSH refuses",
        BrokenRule = "A log breaks one of DSH's rules",
        Huge = "A conversation is large enough to exhaust DSH's memory",
        TooNew = "A newer DSH wrote this, and it is not damaged",
        PresetMissing = "A conversation's preset is missing, so it cannot be continued",

        FolderMissing = "A project folder was renamed, moved or unplugged",
        ConflictCopy = "A copy beside a log may hold turns that the log lacks",
        OrphanSubagent = "A subagent's conversation is gone",
        Ghost = "DSH still has records of a conversation that is gone",
        WrongWorkspace = "A conversation is listed in another workspace than the one it works in",
        MissingMembership = "A conversation is missing from its workspace",
        StaleCache = "DSH's list has lost a conversation's title",
        Leftover = "An interrupted operation left a file or an empty folder",
    }
}

worded! {
    Remedy {
        Rewrite = "write it again correctly, with the same content",
        Rebuild = "rebuild it from what can be read, Moorage's last copy and the logs",
        Merge = "merge them into the first",
        Mend = "write a log that passes every rule",
        PutBack = "put it where DSH expects it",
        FinishMove = "finish moving it to the workspace that it lies in",
        KeepLonger = "keep the longer one and set the other aside",
        KeepBoth = "keep both, the second under a new id",
        SetAside = "set it aside in Moorage's folder",
        Trash = "move it to the trash",
        ShortCopy = "make a copy with only the recent turns",
        Forget = "remove the records",
        Regroup = "list it in the workspace of its folder",
        Relist = "give DSH's list its title again",
    }
}
