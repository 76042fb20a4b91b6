//! The kinds of finding and of remedy, with the words that the command line has for them.

use serde::{Deserialize, Serialize};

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

        StartupEncoding = "A file that DSH reads as it starts is intact, in a form that DSH rejects",
        StartupUnreadable = "A file that DSH reads as it starts is damaged, or has a slip to correct",
        PackageUnreadable = "A file of an installed package is damaged",
        ScheduleUnreadable = "DSH's list of scheduled tasks is damaged, so none runs until it is corrected or they are made again",

        OwnFileEncoding = "One of Moorage's own files was saved in another encoding",
        MarksUnreadable = "Moorage's marks are damaged, so it no longer knows when conversations were archived or which were ungrouped on purpose",
        QueueUnreadable = "Moorage's queue is damaged, and the changes that waited in it have to be made again",
        JournalUnreadable = "Moorage's note of an interrupted change is damaged, so that change is neither finished nor in the history",
        VersionsUnreadable = "Moorage's record of versions is damaged, and those that it no longer names show as plain forks",
        PromptsUnreadable = "The prompts that versions were waiting to send are damaged, and have to be typed again",
        OrderUnreadable = "Moorage's memory of positions is damaged, so a restored conversation may return to another position",
        HistoryUnreadable = "An entry of Moorage's history is damaged, so that change cannot be undone",
        TrashRecordUnreadable = "The record of an item in the trash is damaged, and with it the item's position, archive mark, pin and old ratings",
        NewerMoorage = "A newer Moorage wrote this file, which is not damaged; upgrade Moorage",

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
        ExtraMember = "A log has fields that DSH does not allow",
        SourceKind = "A plugin added messages of a kind that DSH does not allow",
        OldDescriptor = "A subagent is described in a form that DSH 0.2 refuses",
        EmptyCallId = "A tool call has no id",
        LoneSurrogate = "A message ends in half a character, which makes every request fail",
        StaleStream = "An edited reply disagrees with its recording",
        EventOrder = "A log has events in an order that DSH does not allow",
        BrokenRule = "A log breaks one of DSH's rules",
        RepeatedCallId = "Two tool calls have the same id",
        NamelessCall = "A tool call has no name, which makes every request fail",
        BadAttachment = "An image is missing or is not what its log says, which makes every turn fail",
        RefusedContent = "A message is empty or holds a plugin's own content, which makes every turn fail",
        WrongShape = "A message's text is intact, in a form that DSH cannot use",
        Undrawable = "DSH's page cannot draw a conversation",
        PluginRewind = "A plugin withdrew or replaced messages in a form that DSH refuses",
        EarlyForm = "A log has events in a form from before DSH's first release",
        CutGeneration = "A log has lost turns that the log from before DSH's upgrade still has, so DSH shows the conversation empty or short",
        LostPrefix = "A fork has lost the turns that it inherited",
        NewerEvent = "A log has events that Moorage does not know, which may be from a newer DSH",
        DshTooOld = "The installed DSH is too old for this conversation, which is not damaged",
        Huge = "A conversation is large enough to exhaust DSH's memory",
        PartlyChecked = "A log was checked only as far as an event that is too large for that",
        TooNew = "A newer DSH wrote this, and it is not damaged",
        PresetMissing = "A conversation's preset is missing, so it cannot be continued",

        FolderMissing = "A project folder was renamed, moved or unplugged",
        WorkspaceAlias = "A workspace's folder has another real name, so DSH shows the workspace empty",
        WorkspacePath = "A workspace's path is garbled, and its conversations agree on the right one",
        NoLog = "A conversation's folder has files but no log, so DSH does not list it",
        OlderGeneration = "An older log has turns that DSH does not show: an older DSH added them, or the newest log has lost them",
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
        Merge = "merge them into one",
        Mend = "write a log that passes every rule",
        PutBack = "put it where DSH expects it",
        FinishMove = "finish moving it to the workspace that it lies in",
        KeepLonger = "keep the longer one and set the other aside",
        KeepBoth = "keep both, the second under a new id",
        SetAside = "set it aside in Moorage's folder",
        Trash = "move it to the trash",
        ShortCopy = "make a copy with only the recent turns",
        StartAfresh = "write it anew with what can be read, and keep the damaged file",
        Repoint = "give the workspace its folder's real path",
        MakeVersion = "make a version that has those turns",
        Forget = "remove the records",
        Regroup = "list it in the workspace of its folder",
        Relist = "give DSH's list its title again",
    }
}
