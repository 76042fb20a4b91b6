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
route-beside = This DSH holds only its own conversations, so changes to the others apply at once.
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
closed-why = Moorage cannot see the programs that use this home, as when it is inside WSL or on a network share, or when DSH runs as another user. A running DSH would overwrite changes, so quit it first. Your answer holds for ten minutes.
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
companion-removed = Removed the companion
companion-remove = Remove
companion-set-up = Install the companion…
companion-installed = Installed the companion
companion-installed-next = Waiting changes apply as soon as DSH loads it.
companion-absent = Not installed
companion-connected = Installed and connected
companion-outdated = DSH still runs an earlier companion. If this lasts, restart DSH.
companion-idle = Installed. It connects when DSH starts.
companion-not-loaded = DSH has not loaded the companion yet. If this lasts, restart DSH.

## What a change would end

problem-terminal-open = A terminal is open in this conversation, and this would end it.
problem-task-scheduled = This conversation has a scheduled task, and this would stop it.
until-terminal-closes = This would end an open terminal. Applies when you close it in DSH.
until-companion-updates = Applies when DSH has loaded the updated companion. If this lasts, restart DSH.
keep-running = Keep running
end-terminals-offer = End the terminal…
end-terminals-heading = End the terminals of { $subject }?
end-terminals-why = DSH has to unload a conversation for this, which ends its terminals and every command that runs in them. Undo does not bring them back.
end-terminals-or-wait = If you keep waiting, the change applies when you close them in DSH.
end-terminals-confirm = End and go ahead
stop-tasks-offer = Stop the task…
stop-tasks-heading = Stop the scheduled tasks of { $subject }?
stop-tasks-why = A scheduled task does nothing while its conversation is archived or deleted, and may miss a run. DSH keeps the task, so it works again if you restore the conversation.
stop-tasks-and-terminals = An open terminal is ended too.
stop-tasks-unknown = DSH’s list of scheduled tasks cannot be read, so any conversation may have one.
stop-tasks-confirm = Stop and go ahead
stop-running-too = Also end open terminals and stop scheduled tasks
problem-schedule-unreadable = DSH’s list of scheduled tasks cannot be read, so this may stop one.
