//! Errors as data, so that each face words them in its own language.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub code: Code,
    /// The file or folder that it is about.
    pub path: Option<String>,
    /// The technical cause, in English.
    pub detail: Option<String>,
}

impl Problem {
    #[must_use]
    pub fn at(self, path: impl AsRef<Path>) -> Self {
        Self { path: Some(path.as_ref().display().to_string()), ..self }
    }

    #[must_use]
    pub fn because(self, detail: impl ToString) -> Self {
        Self { detail: Some(detail.to_string()), ..self }
    }
}

impl From<Code> for Problem {
    fn from(code: Code) -> Self {
        Self { code, path: None, detail: None }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code.english())?;
        [&self.path, &self.detail].into_iter().flatten().try_for_each(|part| write!(f, ": {part}"))
    }
}

impl std::error::Error for Problem {}

macro_rules! codes {
    ($($name:ident = $english:literal,)*) => {
        /// Each has a message named `problem-<code>` in the window's catalogs.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::EnumIter, strum::IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum Code { $(#[doc = $english] $name),* }

        impl Code {
            fn english(self) -> &'static str {
                match self { $(Self::$name => $english),* }
            }
        }
    };
}

codes! {
    HomeMissing = "There is no such folder",
    NotAHome = "This folder is not a DSH home, which has a sessions or storages folder",
    OtherBackend = "DSH keeps these conversations in a database, so Moorage only reads this home and may be behind",
    RegistryUnreadable = "DSH's list of workspaces cannot be read",
    RegistryNotReady = "DSH has not finished writing its list of workspaces; start and quit DSH once",
    RecordUnreadable = "One of DSH's record files cannot be read",
    OwnDataUnreadable = "One of Moorage's own files cannot be read",
    PatchFileUnsafe = "Moorage cannot safely edit DSH's patch file, so it left it as it is",

    LogMissing = "The conversation's log is gone",
    HeaderUnreadable = "The start of the log cannot be read",
    LogDamaged = "Part of the log is damaged",
    TooNew = "A newer DSH wrote this conversation, so Moorage leaves its log as it is",
    Misplaced = "The conversation is not where DSH expects it",
    Duplicate = "Two folders hold a conversation with this id",
    AttachmentMissing = "The attachment is gone or is not an image",

    NoSuchSession = "There is no such conversation",
    DifferentSession = "Another conversation has this id now",
    InTrash = "The conversation is in the trash; restore it first",
    NoSuchWorkspace = "There is no such workspace",
    FolderMissing = "The workspace's folder is missing",
    FolderHasOtherName = "The workspace's folder has another real name, so DSH would not show the conversation there; `doctor --fix` corrects that",
    Unchanged = "It is that way already",
    FollowsParent = "A subagent stays with the conversation that it works for",
    NoPins = "The DSH that uses this home has no pins",
    ArchivedCannotBePinned = "An archived conversation cannot be pinned",
    EmptyTitle = "A title cannot be empty",
    TitleTooLong = "DSH keeps only 80 bytes of a title, which is 80 letters or 26 Chinese characters",
    EmptyEdit = "The new text cannot be empty",
    NoSuchTurn = "The conversation has no such turn",
    TurnUnfinished = "That turn has not finished; wait for it, or branch from the turn before",
    NoSuchText = "That turn has no such text to edit",
    NoPromptToRetry = "That turn has no input to send again",
    SubagentHasNoVersions = "A subagent has no versions; make one of the conversation that it works for",
    WouldNotOpen = "DSH could not use the new conversation, now or after an upgrade, so nothing was written; repair the original with `doctor` first",
    NoSuchPreset = "There is no such preset",
    PresetBroken = "That preset is broken",
    WaitingToRun = "The version is waiting to run, and its prompt has not been sent",
    ArchivedCannotRun = "DSH does not run an archived conversation; restore it first",
    NotInTrash = "There is no such item in the trash",
    WorkspaceGone = "The workspace that it came from is gone; choose another place",
    IdExists = "A conversation with the same id exists again",
    WouldStopDsh = "That would stop DSH from starting",
    ChangedSince = "The file has changed since, and that would be lost",
    NoSuchFinding = "That finding no longer holds; check again",
    NeedsDshClosed = "DSH has to be closed for this",
    NothingToUndo = "There is nothing to undo",
    CannotUndo = "This change cannot be undone",
    OriginalGone = "What this change replaced is no longer kept, so it cannot be undone",
    WithTheRest = "An undo is done whole or not at all, and another part of this one cannot be",
    LaterChange = "A later change has to be undone first",
    WorkedOnSince = "The conversation has gone on since, and undoing would put that work in the trash",
    RenamedSince = "The conversation has been renamed since, and undoing would lose that title",
    TitleStays = "The conversation had no title and has been used since, and DSH has no way to take one away",
    ReorderedSince = "The conversation has been put elsewhere in DSH since, and undoing would lose that place",
    PinnedSince = "The conversation has been pinned since, and undoing would lose that pin",
    JoinedSince = "A conversation has joined the workspace since, and undoing would leave it behind",

    DshRunning = "DSH is running on this home without the companion",
    TwoHosts = "Two DSH programs are running on this home",
    HostUnseen = "Moorage cannot see whether DSH is running on this home",
    TurnRunning = "DSH is still working on this conversation",
    TerminalOpen = "A terminal is open in this conversation, and this would end it",
    JobRunning = "A background job is running in this conversation, and this would end it",
    ShellOpen = "The model has a shell open in this conversation, and this would end it with whatever runs in it",
    PromptQueued = "A message is queued in this conversation, and DSH has not sent it yet",
    TaskScheduled = "This conversation has a scheduled task, and this would stop it",
    ScheduleUnreadable = "DSH's list of scheduled tasks cannot be read, so this may stop one",
    CompanionCannot = "The companion cannot do this on this release of DSH",
    CompanionFailed = "The companion did not work",
    HalfDone = "The change is half done, and is finished as soon as DSH allows",
    UsedSince = "The conversation has had a new prompt since; delete it again if you still want to",
    QueuedByPlugin = "The archive-shelf plugin deletes this when DSH next starts",
    NotQueued = "Nothing is waiting for this conversation",
    NeedsCompanion = "This needs the companion",
    DshNotRunning = "DSH is not running",
    DshAddressUnknown = "Moorage cannot tell the address of DSH's page",
    InUse = "DSH has this conversation open",
    Busy = "Another Moorage is changing this home",
    NotConfirmed = "Not confirmed; nothing was changed",
    Cancelled = "Cancelled; nothing was changed",
    Interrupted = "A change was cut short; Moorage will finish it or take it back before the next one",
    LeftUnfinished = "A change that was cut short could be neither finished nor taken back; undo it from the history or make it again",
    VerifyFailed = "The result was not as planned, so it was taken back",
    DiskFull = "The disk is full",
    ReadOnly = "Moorage is not allowed to use this file or folder",
    Io = "A file could not be read or written",

    ExportIntoHome = "An export cannot go among DSH's or Moorage's own files",
    NoClipboard = "The clipboard cannot be reached",
    NoFileManager = "The file manager could not be opened",
    NoBrowser = "No program could open the link",
    NoAutostart = "The system did not let Moorage change what starts at login",
    LinkRefused = "Only web and mail links are opened",
    Internal = "Something went wrong inside Moorage",
}
