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
select-all = Select all
selected = { $count } selected

## Tables

all-sessions = All sessions
back-to-all-sessions = Back to All sessions
table-filter = Filter by title or ID
table-shown = { $shown } of { $total }
table-no-match-advice = Try other words, or clear a filter.
path-stored = Stored in { $path }
path-working = Works in { $path }
act-on-all = Act on all
action-clean-up = Clean up this entry
action-clean-up-all = Clean up entries with no log
action-delete-all = Delete all
action-delete-all-permanently = Delete all permanently…
badge-damaged = Damaged
badge-missing = Log missing
badge-subagent = Subagent
badge-too-new = Newer DSH
blank = Blank
blank-none = Not blank
blank-only = Blank only
filters = Filters
filter-age = Age
filter-any = Any
filter-clear = Clear filters
filter-state = State
age-untouched = Untouched for { $days } days
age-within = Used in the last { $days } days
size-over = Over { $size }
state-archived = Archived
state-damaged = Missing or damaged
state-in-use = In use by DSH
state-not-archived = Not archived
state-waiting = With a change waiting
subagents-only = Subagents only
subagents-with = With subagents
subagents-without = Without subagents
sort = Sort
group-by-workspace = Group by workspace
storage = Disk use by workspace
storage-hint = The conversations’ own folders, subagents included. Attachments are shared and not counted.
storage-others = { $count } others
storage-trash = { $size } in the trash
storage-used = on disk

## Trash and history

trash = Trash
trash-and-history = Trash and history
trash-empty = The trash is empty
trash-empty-advice = Deleted conversations wait here, and can be restored exactly as they were.
fact-deleted = Deleted
empty-trash = Empty trash…
empty-trash-heading = Empty the trash?
retention-off = Kept until you empty it
retention-on = Deleted after { $days } days
retention-heading = Empty the trash automatically
retention-lead = While Moorage is open, it permanently deletes what has been in the trash for longer than this, without asking again. It applies to every DSH home that you open.
retention-never = Never
retention-days = { $days } days
retention-never-effect = Nothing leaves the trash until you say so.
retention-no-effect = Nothing in the trash is that old, so nothing is deleted now.
retention-review = Review and turn on…
retention-save = Save
conflict-id-heading = This ID is taken
conflict-workspace-heading = Choose where to restore
conflict-keep = Keep in the trash
conflict-swap = Swap
conflict-swap-hint = Swap restores the deleted conversation and puts the one that has its ID into the trash. Nothing is lost either way.
history = History
history-bounds = { $shortcut } undoes the latest change. Moorage keeps the last { $changes } changes, and at most { $backups } backups of DSH’s list of workspaces, { $size } MiB in all.
history-empty = No changes yet
history-empty-advice = Whatever you archive, move, rename or delete is listed here, with Undo.
history-final = Cannot be undone
history-undone = Undone
retention-effect =
    { $count ->
        [one] This permanently deletes 1 conversation ({ $size }) now.
       *[other] This permanently deletes { $count } conversations ({ $size }) now.
    }
conflict-id-lead =
    { $count ->
        [one] “{ $title }” cannot be restored as it is, because a conversation with the same ID exists again.
       *[other] { $count } conversations cannot be restored as they are, because others with the same IDs exist again.
    }
conflict-workspace-lead =
    { $count ->
        [one] The workspace for “{ $title }” is gone, or its folder is. Pick another, or Ungrouped.
       *[other] The workspace for { $count } conversations is gone, or its folder is. Pick another, or Ungrouped.
    }

## Permanent delete

erase = Delete permanently
erase-heading = Delete permanently?
erase-lead = This cannot be undone. The logs, DSH’s records of them and every copy that Moorage holds are removed.
erase-frees = Frees { $size }
erase-leaves-nothing = No copy remains in this DSH home. Files that you exported are not touched.
erase-will-remain = What will remain
erase-trash-instead = Move to the trash
erasing = Deleting permanently…
erased-heading = Permanently deleted
erased-partly-heading = Not all were deleted
erased-freed = Freed { $size }
erased-nothing-remains = Moorage checked the disk afterwards, and found nothing left of what it deleted.
erased-remains = Moorage checked the disk. This remains:
remains-fork = These forks hold their own copy of the history. Delete them too to be rid of it.
remains-mention = These conversations mention it, and may quote it.
remains-shared = Attachments or tool output stay, because these use them too.
remains-possibly-shared = Attachments or tool output stay, because these cannot be read to the end and may use them.
remains-scheduled-task = A scheduled task names it. Remove the task in DSH.
remains-unknown-record = These files name it. Moorage does not know their format, so it leaves them alone.
remains-uploaded = DSH sent these logs to DeepSeek, where Moorage cannot delete them.
remains-behind-link = These are outside the DSH home, behind a link that Moorage does not follow.
remains-not-removed = These could not be removed. Close whatever uses them, and delete them by hand.
erase-waits =
    { $count ->
        [one] 1 conversation has to wait, so it will only go to the trash; delete it from there later. { $reason }
       *[other] { $count } conversations have to wait, so they will only go to the trash; delete them from there later. { $reason }
    }
erase-stays =
    { $count ->
        [one] 1 conversation will not be deleted. { $reason }
       *[other] { $count } conversations will not be deleted. { $reason }
    }
subagent-count =
    { $count ->
        [one] 1 subagent
       *[other] { $count } subagents
    }
with-subagents =
    { $count ->
        [one] with 1 subagent
       *[other] with { $count } subagents
    }
attachment-count =
    { $count ->
        [one] 1 attachment
       *[other] { $count } attachments
    }
spill-count =
    { $count ->
        [one] 1 file of tool output
       *[other] { $count } files of tool output
    }

## Actions

action-archive = Archive
action-copy-id = Copy ID
action-delete = Delete
action-delete-permanently = Delete permanently…
action-move-to = Move to…
action-pin = Pin
action-rename = Rename…
action-restore = Restore
action-restore-and-open = Restore and open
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
subject-unnamed =
    { $count ->
        [one] 1 conversation
       *[other] { $count } conversations
    }
did-archive = Archived { $subject }
did-delete = Moved { $subject } to the trash
did-delete-permanently = Permanently deleted { $subject }
did-move = Moved { $subject } to { $workspace }
did-pin = Pinned { $subject }
did-rename = Renamed to { $subject }
did-sync = Synced records
did-repair = Repaired { $subject }
did-relink = Relinked { $workspace }
did-version = Made the version { $subject }
did-enlist = Added { $subject } to DSH’s list
did-prompt = Sent the prompt of { $subject }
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
progress = Working… { $percent }%
some-not-changed = { $count } not changed. { $reason }
report-heading = What happened to each
outcome-done = Done
outcome-failed = Failed
outcome-queued = Waiting
outcome-refused = Not changed
outcome-skipped = Skipped

## Beside a running DSH

dsh-connected =
    { $count ->
        [0] DSH is running and connected
        [one] DSH is connected, 1 change waiting
       *[other] DSH is connected, { $count } changes waiting
    }
dsh-not-running =
    { $count ->
        [0] DSH is not running
        [one] DSH is not running, 1 change waiting
       *[other] DSH is not running, { $count } changes waiting
    }
dsh-running =
    { $count ->
        [0] DSH is running
        [one] DSH is running, 1 change waiting
       *[other] DSH is running, { $count } changes waiting
    }
dsh-unseen =
    { $count ->
        [0] Cannot tell if DSH is running
        [one] Cannot see DSH, 1 change waiting
       *[other] Cannot see DSH, { $count } changes waiting
    }
activity-interrupted = Interrupted
activity-loaded = Loaded in DSH
activity-queued = Queued
activity-running = Running
need-approval = Needs approval
need-plan-review = Plan ready for review
need-question = Has a question
needs-you = Needs you
needs-you-empty = Nothing needs you
needs-you-empty-advice = When DSH asks for an approval, an answer or a review, the conversation appears here.
news-of-subagent = { $news } · subagent of “{ $title }”
answer-in-dsh = DSH is waiting for your answer.
open-in-dsh = Open in DSH
look-for = In DSH, look for “{ $title }” under { $workspace }
restored-for-dsh = It was restored from the archive, so that DSH lists it.
copy-title = Copy title
release = Release from DSH
released = Released { $subject } from DSH’s memory
stop-turn = Stop the turn
turn-over = The turn had already ended
turn-stopped = Stopped the turn

## The queue

queue = Waiting changes
queue-cancelled = Cancelled the waiting change
queue-empty = Nothing is waiting
queue-empty-advice = A change that is not safe right now waits here, and is applied by itself as soon as it is.
route-disk = DSH is not running, so changes apply at once.
route-live = The companion is connected, so changes apply at once.
route-queue = Without the companion, changes wait until DSH quits.
cancel-waiting = Cancel waiting changes
changes-waiting = { $count } changes to this conversation are waiting
some-waiting = { $count } more waiting. { $reason }
waiting-title = Waiting to change the title
waiting-to = Waiting to { $change }
waiting-to-undo = Waiting to undo: { $change }
to-archive = archive { $subject }
to-delete = move { $subject } to the trash
to-delete-permanently = delete { $subject } permanently
to-enlist = add { $subject } to DSH’s list
to-run = run { $subject }
to-version = make the version { $subject }
to-move = move { $subject } to { $workspace }
to-pin = pin { $subject }
to-rename = rename a conversation to { $subject }
to-sync = sync records
to-repair = repair { $subject }
to-relink = relink { $workspace }
to-reorder = reorder { $subject }
to-restore = restore { $subject }
to-unpin = unpin { $subject }
until-companion = Applies when the companion connects or DSH quits.
until-dsh-quits = Applies a few seconds after DSH quits.
until-shortly = Applies as soon as DSH allows.
until-turn-ends = Applies when DSH finishes the current turn.
delete-again = Delete anyway
keep = Keep
try-again = Try again
confirm-closed = DSH is closed…
closed-heading = Is DSH closed?
closed-why = Moorage cannot see the programs that use this home, as when it is inside WSL or on a network share. A running DSH would overwrite changes, so quit it first. Your answer holds for ten minutes.
closed-no = Keep waiting
closed-yes = It is closed, apply

## The companion

companion = Companion
companion-offer = Make changes while DSH runs?
companion-why = A running DSH overwrites changes made from outside, so they wait until it quits. With the companion they apply at once.
companion-what = The companion is a small plugin that runs inside DSH and makes changes for Moorage. It answers only to you, on this computer.
companion-where = It adds one folder to the DSH home, and one entry to DSH’s patch file.
companion-removable = One click in Settings removes both again.
companion-install = Install
companion-decline = No thanks
companion-remove = Remove
companion-set-up = Get the companion…
companion-installed = Installed the companion
companion-installed-next = Waiting changes apply as soon as DSH loads it.
companion-absent = Not installed
companion-connected = Installed and connected
companion-idle = Installed. It connects when DSH starts.
companion-not-loaded = DSH has not loaded the companion yet. If this lasts, restart DSH.

## Notifications and the tray

and-more = and { $count } more
notice-failed = Failed
notice-finished = Finished
notice-hidden-title = A conversation
notice-line = { $title }: { $news }
notice-news = { $kind } · { $workspace }
notice-several = News from { $count } conversations
tray-open = Open Moorage
tray-pause = Pause notifications
tray-quit = Quit
tray-show-all = Show all that needs you ({ $count })
tray-tooltip =
    { $count ->
        [0] Moorage
        [one] Moorage: 1 thing needs you
       *[other] Moorage: { $count } things need you
    }
settings-beside-dsh = Beside DSH
settings-general = General
settings-notifications = Notifications
notify = Show notifications
notify-hint = Never for the conversation that you are looking at in Moorage.
notify-kinds = Kinds
notify-min-turn = Minimum turn length
notify-min-turn-hint = A quicker turn finishes silently. Failures and requests always get through.
notify-any-length = None
seconds = { $count } s
minutes = { $count } min
notify-hide-titles = Hide conversation titles
notify-mute = Mute workspaces
notify-paused = Notifications are paused from the tray.
notify-resume = Resume
stay-in-tray = Keep watching when the window is closed
stay-in-tray-hint = Moorage stays in the tray, to notify you and apply waiting changes.
no-tray = This desktop shows no tray, so closing the window quits.
start-at-login = Start at login
start-at-login-hint = It starts in the tray, without a window.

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
problem-empty-edit = The new text cannot be empty.
problem-no-such-turn = The conversation has no such turn.
problem-turn-unfinished = That turn has not finished. Wait for it, or branch from the turn before.
problem-no-such-text = That turn has no such text to edit.
problem-no-prompt-to-retry = That turn has no input to send again.
problem-subagent-has-no-versions = A subagent has no versions. Make one of the conversation that it works for.
problem-would-not-open = DSH would refuse the new conversation, now or after an upgrade, so nothing was written.
problem-no-such-preset = There is no such preset.
problem-preset-broken = That preset is broken.
problem-waiting-to-run = The version is waiting to run, and its prompt has not been sent.
problem-archived-cannot-run = DSH does not run an archived conversation. Restore it first.
problem-not-in-trash = That item is no longer in the trash.
problem-workspace-gone = The workspace that it came from is gone. Choose another place.
problem-id-exists = A conversation with the same ID exists again.
problem-would-stop-dsh = Nothing was changed, because that would stop DSH from starting.
problem-changed-since = The file has changed since, and that would be lost.
problem-no-such-finding = That finding no longer holds. Check again.
problem-needs-dsh-closed = DSH has to be closed for this.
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
problem-no-autostart = The system did not let Moorage change what starts at login.
problem-link-refused = Only web and mail links are opened.
problem-internal = Something went wrong inside Moorage.
