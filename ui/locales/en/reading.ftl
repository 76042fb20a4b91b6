## Tool calls

did-read = Read
did-search = Searched
did-edit = Edited
did-create = Created
did-write = Wrote
meant-edit = Edit
meant-write = Write
did-command = Command
did-code = Code
did-web-search = Searched the web
did-web-fetch = Opened
did-todos = To-dos
did-plan = Proposed a plan
did-ask = Asked
did-present = Presented
tool-exit = Exit { $status }
tool-raw = Show the raw call
copy-json = Copy JSON
todos-done = { $done } of { $total } done
todo-open = To do
todo-doing = In progress
todo-done = Done
question-skipped = Skipped
show-all-lines =
    { $count ->
        [one] Show 1 more line
       *[other] Show { $count } more lines
    }
open-subagent-for-rest = Open the subagent to read the rest
run-read =
    { $count ->
        [one] read 1 file
       *[other] read { $count } files
    }
run-searched =
    { $count ->
        [one] searched once
       *[other] searched { $count } times
    }
run-edited =
    { $count ->
        [one] edited 1 file
       *[other] edited { $count } files
    }
run-ran =
    { $count ->
        [one] ran 1 command
       *[other] ran { $count } commands
    }
run-web =
    { $count ->
        [one] used the web once
       *[other] used the web { $count } times
    }
run-other =
    { $count ->
        [one] made 1 other call
       *[other] made { $count } other calls
    }
run-failed = { $count } failed
run-comma = { ", " }
list-comma = { ", " }
duration-seconds = { $seconds } s
duration-minutes = { $minutes } min { $seconds } s
duration-hours = { $hours } h { $minutes } min

## Reading

detail = Show
detail-messages = Messages only
detail-work = With tools
detail-context = With tools and context
facts = About this conversation
previous-prompt = Previous prompt
next-prompt = Next prompt
read-trashed = Read
is-in-trash = In the trash since { $when }.
not-in-trash = It is no longer in the trash.

## Changes to files

tab-changes = Changes
show-changes = Show the changed files
file-count =
    { $count ->
        [one] 1 file
       *[other] { $count } files
    }
changes-order = Group the changes
by-file = By file
by-turn = By turn
changes-layout = Layout of the differences
unified = Unified
side-by-side = Side by side
fold-files = Fold all files
unfold-files = Unfold all files
file-new = New
file-overwritten = Overwritten
file-removed = Removed
file-as-before = Changed back
filter-files = Filter the files by name
no-file-matches = No changed file has that in its name.
turn-by-subagent = Turn { $turn } · subagent
show-in-conversation = Show this edit in the conversation
copy-lines-before = Copy these lines as they were before
copy-file-before = Copy the text as it was before
who-changed-it = Which conversations changed this file?
save-patch = Save patch…
save-turn-patch = Save this turn’s patch…
save-file-patch = Save this file’s patch…
patch-saved = Saved the patch
patch-leaves-out = It leaves out files that lie elsewhere, that something else changed too, or of which the logs tell too little: { $names }
commands-ran =
    { $count ->
        [one] 1 command ran. What it changed is in no log, and not shown here.
       *[other] { $count } commands ran. What they changed is in no log, and not shown here.
    }
commands-ran-short =
    { $count ->
        [one] 1 command ran
       *[other] { $count } commands ran
    }
no-changes = No file was edited
no-changes-advice = The files that this conversation and its subagents edit will show here.
files-note-named = A version does not roll back files. These stay as the later turns left them: { $names }
problem-no-such-file = That file is not there any more.
problem-nothing-to-patch = There is no patch to save: these files lie outside the conversation’s folder, or the logs tell too little of them.

## Search

search-file = File
search-by-file = Find the conversations that changed a file
search-file-hint = Changed file or folder
search-between = Between…
search-first-day = From this day
search-last-day = To this day
search-try = Try
search-in-other-versions = Also in other versions
