## Shared words

cancel = Cancel
close = Close
copied = Copied
copy = Copy
crash-advice = The window has stopped responding. Your conversations are not affected.
reload = Reload
details = Details
just-now = now
loading = Loading…
no-match = Nothing matches
no-match-advice = Try fewer or different words.
undo = Undo
ungrouped = Ungrouped
unknown = Unknown
untitled = Untitled
conversation-count =
    { $count ->
        [one] 1 conversation
       *[other] { $count } conversations
    }

## Welcome

welcome = Welcome to Moorage
welcome-lead = Read, sort and tidy your DeepSeek Harness conversations. Choose the folder where DSH keeps them; looking changes nothing.
welcome-look = Just looking around?
welcome-sample = Open sample data
sample = Sample
sample-hint = Made-up conversations in a scratch folder that is removed when you quit.

## Sidebar

conversations = Conversations
pages = Pages
pinned = Pinned
sidebar-width = Sidebar width
subagents = Subagents
workspaces = Workspaces
dsh-running = DSH is running
dsh-running-hint = You can read everything. Quit DSH to make changes.
dsh-not-running = DSH is not running
reading-logs = Reading conversations, { $count } to go

## Main pane

home-empty = No conversations yet
home-empty-advice = Start one in DSH and it will appear here, or choose another DSH home in Settings.
nothing-open = Pick a conversation to read it
nothing-open-advice = Drag conversations between workspaces to move them, or right-click for more.

## Conversation

assistant = Assistant
you = You
transcript = Transcript
back-to-archive = Back to Archive
compaction = Earlier messages were summarised
context = Context
context-hint = Show the system prompt and other text that DSH gave the model
conversation-gone = This conversation is gone
conversation-gone-advice = It is no longer in this DSH home. Pick another one from the sidebar.
ended-blocked = DSH did not let this turn run
ended-error = This turn ended with an error
ended-interrupted = DSH exited before this turn finished
ended-max-tokens = The reply reached its length limit
ended-other = This turn ended early ({ $kind })
ended-stopped = Stopped
enlarge = Enlarge
image = Image
image-not-loaded = not loaded
is-archived = This conversation is archived.
is-subagent = A subagent of “{ $title }”.
jump-to-end = Jump to the end
nothing-said = No messages yet
nothing-said-advice = Send a prompt in DSH and it will appear here.
open-parent = Open parent
part-unknown = cannot be shown here
reasoning = Reasoning
show-all = Show all ({ $size } more)
task = Task
token-counts = { $input } in, { $output } out
tool-arguments = Arguments
tool-failed = Failed
tool-result = Result
tool-unanswered = No result
fact-archived = Archived
fact-created = Created
fact-model = Model
fact-preset = Preset
fact-size = Size
fact-title = Title
fact-tokens = Tokens
fact-turns = Turns
fact-updated = Updated
fact-workspace = Workspace

## Archive

archive = Archive
archive-empty = The archive is empty
archive-empty-advice = Archive a conversation from its menu to put it away without deleting it.
archive-filter = Filter by title or ID
select-all = Select all
selected = { $count } selected

## Actions

action-archive = Archive
action-copy-id = Copy ID
action-move-to = Move to…
action-pin = Pin
action-rename = Rename…
action-restore = Restore
action-reveal = Show in folder
action-unpin = Unpin
copy-path = Copy path
more-actions = More actions
move-down = Move down
move-up = Move up
move-filter = Find a workspace
move-heading =
    { $count ->
        [one] Move to
       *[other] Move { $count } conversations to
    }
move-hint = DSH continues a moved conversation in its new workspace’s folder.
ungrouped-note = Keeps its working folder
rename = Rename
rename-heading = Rename conversation

## What a change did

subject =
    { $count ->
        [1] “{ $title }”
       *[other] { $count } conversations
    }
did-archive = Archived { $subject }
did-delete = Moved { $subject } to the trash
did-delete-permanently = Permanently deleted { $subject }
did-move = Moved { $subject } to { $workspace }
did-pin = Pinned { $subject }
did-rename = Renamed to { $subject }
did-reorder = Reordered { $subject }
did-restore = Restored { $subject }
did-unpin = Unpinned { $subject }
undone = Undone: { $change }
undone-rename = Changed the title back
copied-id =
    { $count ->
        [one] Copied the ID
       *[other] Copied { $count } IDs
    }
progress = Working… { $done } of { $total }
some-not-changed = { $count } not changed. { $reason }
report-heading = What happened to each
outcome-done = Done
outcome-failed = Failed
outcome-planned = Planned
outcome-queued = Waiting
outcome-refused = Not changed
outcome-skipped = Skipped

## Settings

settings = Settings
follow-system = System
home = DSH home
home-browse = Browse…
home-found =
    { $count ->
        [one] A DSH home with 1 conversation
       *[other] A DSH home with { $count } conversations
    }
home-hint = Usually the .dsh folder in your user folder.
home-open = Open
home-pick-title = Choose a DSH home
language = Language
language-chinese = 简体中文
language-english = English
theme = Theme
theme-dark = Dark
theme-light = Light

## Problems, one for each api::Code

problem-home-missing = There is no such folder.
problem-not-a-home = This is not a DSH home. Look for a folder that has “sessions” or “storages” in it.
problem-other-backend = DSH keeps these conversations in a database, so Moorage only reads this home and may be behind.
problem-registry-unreadable = DSH’s list of workspaces cannot be read. Your conversations are still here, and Moorage leaves that file as it is.
problem-registry-not-ready = DSH has not finished writing its list of workspaces. Start and quit DSH once.
problem-record-unreadable = One of DSH’s record files cannot be read.
problem-own-data-unreadable = One of Moorage’s own files cannot be read.
problem-patch-file-unsafe = Moorage cannot safely edit DSH’s patch file, so it left it as it is.
problem-log-missing = This conversation’s log is gone.
problem-header-unreadable = The start of this conversation’s log cannot be read.
problem-log-damaged = Part of this conversation’s log is damaged.
problem-too-new = A newer DSH wrote this conversation, so Moorage leaves its log as it is.
problem-misplaced = This conversation is not where DSH expects it.
problem-duplicate = Two folders hold a conversation with this ID.
problem-attachment-missing = The attachment is gone or is not an image.
problem-no-such-session = That conversation no longer exists.
problem-different-session = Another conversation has this ID now.
problem-in-trash = The conversation is in the trash. Restore it first.
problem-no-such-workspace = That workspace no longer exists.
problem-folder-missing = The workspace’s folder is missing.
problem-unchanged = Nothing needed changing.
problem-follows-parent = A subagent stays with the conversation that it works for.
problem-no-pins = The version of DSH that uses this home has no pins.
problem-archived-cannot-be-pinned = An archived conversation cannot be pinned.
problem-empty-title = A title cannot be empty.
problem-not-in-trash = That item is no longer in the trash.
problem-workspace-gone = The workspace that it came from is gone. Choose another place.
problem-id-exists = A conversation with the same ID exists again.
problem-would-stop-dsh = Nothing was changed, because that would stop DSH from starting.
problem-nothing-to-undo = There is nothing to undo.
problem-cannot-undo = This change cannot be undone.
problem-dsh-running = DSH is running without the companion.
problem-two-hosts = Two DSH programs are running on this home. Quit one of them.
problem-host-unseen = Moorage cannot see whether DSH is running on this home.
problem-turn-running = DSH is still working on this conversation.
problem-companion-cannot = The companion cannot do this on this release of DSH.
problem-companion-failed = The companion did not work.
problem-half-done = The change is half done. Moorage finishes it as soon as DSH allows.
problem-used-since = This conversation has had a new prompt since you deleted it.
problem-queued-by-plugin = The archive-shelf plugin deletes this when DSH next starts.
problem-not-queued = Nothing is waiting for this conversation.
problem-needs-companion = This needs the companion.
problem-dsh-not-running = DSH is not running. Start it and try again.
problem-dsh-address-unknown = Moorage cannot tell the address of DSH’s page. Open it from DSH itself.
problem-in-use = DSH has this conversation open.
problem-busy = Another Moorage is changing this home. Try again in a moment.
problem-not-confirmed = Not confirmed. Nothing was changed.
problem-cancelled = Cancelled. Nothing was changed.
problem-interrupted = A change was cut short. Moorage will finish it or take it back before the next one.
problem-verify-failed = The result was not as planned, so it was taken back.
problem-disk-full = The disk is full. Free some space and try again.
problem-read-only = Moorage is not allowed to use this file or folder.
problem-io = A file could not be read or written.
problem-no-clipboard = The clipboard cannot be reached.
problem-no-file-manager = The file manager could not be opened.
problem-no-browser = No program could open the link.
problem-link-refused = Only web and mail links are opened.
problem-internal = Something went wrong inside Moorage.
