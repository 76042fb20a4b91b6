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
activity-loaded = Loaded
fact-in-dsh = In DSH
activity-queued = Queued
activity-running = Running
need-approval = Needs approval
need-plan-review = Plan ready for review
need-question = Has a question
news-of-subagent = { $news } · subagent of “{ $title }”
open-in-dsh = Open in DSH
open-new-tab = Open a new tab
opened-in-dsh = Opened “{ $title }” in DSH
shown-in-dsh = DSH’s open page now shows “{ $title }”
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
confirm-no-second = No other DSH runs…
second-heading = Is this the only DSH?
second-why = Besides the connected DSH, a program is running that looks like DSH and that Moorage cannot read. A second DSH on this home would overwrite changes, so quit it first. Your answer holds for ten minutes.
second-no = It is the only one, apply
until-no-second-dsh = A second DSH may be running on this home. Applies when it quits, or you confirm that there is none.
closed-no = Keep waiting
closed-yes = It is closed, apply

## The companion

companion = Companion
companion-offer = Work with DSH while it runs?
companion-why = A running DSH overwrites changes made from outside, so they wait until it quits. With the companion they apply at once, and you can answer requests and reply from here.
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
problem-job-running = A background job is running in this conversation, and this would end it.
problem-shell-open = The model has a shell open in this conversation, and this would end it with whatever runs in it.
problem-prompt-queued = A message is queued in this conversation. Send it or remove it in DSH first.
problem-task-scheduled = This conversation has a scheduled task, and this would stop it.
until-terminal-closes = This would end an open terminal. Applies when you close it in DSH.
until-job-ends = This would end a background job. Applies when the job has finished.
until-shell-ends = This would end the model’s shell and whatever runs in it. Applies when DSH quits.
until-prompt-goes = A message is queued in this conversation. Applies when you send it or remove it in DSH.
until-companion-updates = Applies when DSH has loaded the updated companion. If this lasts, restart DSH.
keep-running = Keep running
end-terminals-offer = End the terminal…
end-terminals-heading = End the terminals of { $subject }?
end-terminals-why = DSH has to unload a conversation for this, which ends its terminals and every command that runs in them. Undo does not bring them back.
end-terminals-or-wait = If you keep waiting, the change applies when you close them in DSH.
end-terminals-confirm = End and go ahead
end-jobs-offer = End the job…
end-jobs-heading = End the background jobs of { $subject }?
end-jobs-why = Commands that the model started in the background are still running, and this ends them. Undo does not start them again.
end-jobs-or-wait = If you keep waiting, the change applies when they have finished.
end-shells-offer = End the shell…
end-shells-heading = End the model’s shell in { $subject }?
end-shells-why = The model keeps a shell open between its commands. This ends it, with any server or other program left running in it. The model’s next command gets a new shell.
end-shells-or-wait = If you keep waiting, the change applies when DSH quits.
end-running-heading = End what is running in { $subject }?
end-running-or-wait = If you keep waiting, the change applies when the terminals are closed and the jobs have finished.
stop-tasks-offer = Stop the task…
stop-tasks-heading = Stop the scheduled tasks of { $subject }?
stop-tasks-why = A scheduled task does nothing while its conversation is archived or deleted, and may miss a run. DSH keeps the task, so it works again if you restore the conversation.
stop-tasks-unknown = DSH’s list of scheduled tasks cannot be read, so any conversation may have one.
stop-tasks-confirm = Stop and go ahead
stop-running-too = Also end terminals, background jobs and shells, and stop scheduled tasks
problem-schedule-unreadable = DSH’s list of scheduled tasks cannot be read, so this may stop one.
webview-missing = Moorage needs the Microsoft Edge WebView2 Runtime. Install it from https://developer.microsoft.com/microsoft-edge/webview2 and open Moorage again.
