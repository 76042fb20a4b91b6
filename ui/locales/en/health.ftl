## Health

health = Health
health-alarm = Something in this home stops DSH from starting.
health-check-again = Check again
health-checked =
    { $count ->
        [one] Checked 1 conversation · { $when }
       *[other] Checked { $count } conversations · { $when }
    }
health-empty = All is well
health-empty-advice = Moorage found nothing wrong with your conversations or with DSH’s records of them.
health-checking = Checking this home…
health-checking-advice = A check changes nothing, and the first reads every conversation. You can go on working meanwhile.
health-only = Showing only “{ $title }”.
health-show-all = Show all
show-in-health = Show in Health
finding-fix = Fix:
finding-option = Optional:
finding-safe = Sync fixes this
findings-more = Show { $count } more of { $hidden }
findings-rest = Show { $count } more
sync = Sync records
sync-hint = Fixes everything that can be fixed safely, with no loss.
sync-offer =
    { $count ->
        [one] Sync records fixes 1 of these, and loses nothing.
       *[other] Sync records fixes { $count } of these, and loses nothing.
    }
sync-tally = Records synced: { $scanned } scanned, { $added } added, { $removed } removed, { $corrected } corrected.
action-repair = Repair…
repair = Repair
repair-all = Repair all { $count }…
repair-count = Repair { $count }
repair-stays = The original files are kept in Moorage’s folder. Undo leaves this repair in place, because DSH cannot start without it.
repair-puts-back = What lies in the wrong folder is also put back. Undo leaves it there.
repair-final = The damaged file is kept in Moorage’s folder. This cannot be undone.
repair-undoable = The original files are kept, and you can undo this.
repairing = Repairing…
repairs-waiting = { $count } repairs are waiting
not-repaired = Did not repair { $subject }
recommended = Recommended
remedies-differ = The recommended fix for each
remedies-differ-means = They need different fixes, and each gets the recommended one. Repair them one by one to choose.
loss-none = What the model is sent stays the same.
loss-differs = This changes what the model is sent.
loss-needs-preview = The log is large, so what changes is worked out when you choose Repair.
differences = How the history changes
differences-elsewhere =
    { $count ->
        [one] 1 more conversation changes. Its finding says how.
       *[other] { $count } more conversations change. Their findings say how.
    }
difference-turn = Turn { $turn }
difference-lost =
    { $speaker ->
        [model] This reply is no longer sent
        [tool] This tool result is no longer sent
        [system] This system prompt is no longer sent
       *[user] This message is no longer sent
    }
difference-added =
    { $speaker ->
        [model] This reply is added
        [tool] This tool result is added
        [system] This system prompt is added
       *[user] This message is added
    }
difference-changed =
    { $speaker ->
        [model] This reply changes
        [tool] This tool result changes
        [system] This system prompt changes
       *[user] This message changes
    }
difference-moved =
    { $speaker ->
        [model] This reply comes later
        [tool] This tool result comes later
        [system] This system prompt comes later
       *[user] This message comes later
    }
difference-unreadable =
    { $speaker ->
        [model] What followed this reply cannot be read, and stays lost
        [tool] What followed this tool result cannot be read, and stays lost
        [system] What followed this system prompt cannot be read, and stays lost
       *[user] What followed this message cannot be read, and stays lost
    }
difference-no-start = The beginning cannot be read, and stays lost
difference-renumbered = It becomes turn { $turn }, and later turns follow
difference-recovered =
    { $count ->
        [one] This message is recovered
       *[other] { $count } messages are recovered, from this one on
    }
difference-uncertain = It is not certain which messages were replaced here, so others may be sent
difference-more = And { $count } more
loss-messages =
    { $messages ->
        [one] 1 message cannot be kept.
       *[other] { $messages } messages cannot be kept.
    }
loss-turns =
    { $turns ->
        [one] 1 turn
       *[other] { $turns } turns
    } and { $messages ->
        [one] 1 message
       *[other] { $messages } messages
    } cannot be kept.
loss-bytes =
    { $count ->
        [one] 1 unreadable byte is left out.
       *[other] { $count } unreadable bytes are left out.
    }
loss-versions =
    { $count ->
        [one] What does not fit becomes a version of its own.
       *[other] What does not fit becomes { $count } versions of their own.
    }
loss-events = Events left out: { $count }
sentences = { $first } { $second }
action-relink = Relink…
relink = Relink
relink-heading = Relink “{ $workspace }”
relink-old = Missing folder
relink-new = Where it is now
relink-hint = Its conversations continue in the folder that you choose. You can undo this.
relink-pick-title = Choose the project’s folder
relink-follow =
    { $count ->
        [0] The workspace will use this folder
        [one] 1 conversation will follow
       *[other] { $count } conversations will follow
    }
