## The inbox

inbox = Inbox
inbox-empty = Nothing needs you
inbox-empty-advice = What DSH asks of you, works on and finishes appears here.
inbox-more = Show more
inbox-recent = Recent
inbox-waiting = Waiting for you
unread = Unread
mark-all-read = Mark all as read
mark-read = Mark as read
mark-unread = Mark as unread
glimpse-prompt = You: { $text }
glimpse-thinking = Thinking…
just-started = Just started
started-at = Started { $when }

## Requests

next-request = Go to the next request
a-subagent = Subagent
answer-needs-companion = Answering here needs the companion.
answer-in-dsh = This one can be answered only in DSH.
answer-other = Another answer…
answer-text = Your answer…
blanks = { $count } spaces and line breaks
call-ambiguous = The model gave { $count } calls one id, so this may allow any of them.
call-unknown = Moorage cannot find the call that this is about. Look at it in DSH before you allow it.
choose-several = Choose any
command-lines = { $count } lines
hidden-character = A character that is invisible, or changes the direction of the text
permission-full = Run { $tool } outside the sandbox, with full access to this computer?
permission-none = Run { $tool }?
permission-other = Run { $tool } with the permission “{ $permission }”?
permission-workspace = Run { $tool }, and let it change files in the project folder?
plan-approve = Approve
plan-ask-changes = Ask for changes
plan-changes = What should change?
plan-keep = Keep planning
plan-source = Source
questions-hint =
    { $count ->
        [one] { $keys } sends
       *[other] Answer all { $count }. { $keys } sends
    }
argument-content = Content
argument-description = Description
argument-file = File
argument-folder = Folder
argument-new = New text
argument-old = Old text
question-dismiss = Dismiss
question-dismissed = Dismissed the question. It can still be answered in DSH.
question-lapsed = The model has gone on without your answer.
request-enlarge = Show all of it
request-shrink = Show less
request-allow = Allow once
request-answer = Send answer
request-more = More below
request-of = It was asked in “{ $title }”.
request-reason = Reason
request-reject = Reject
tool-waiting = Waiting for you
problem-answer-unconfirmed = DSH did not confirm your answer. If the request still waits, answer it again.
problem-bad-answer = That is not a whole answer to this request.
problem-request-gone = That request no longer waits, so your answer was not sent. It was answered elsewhere, or replaced.

## Replies

reply = Reply
reply-after-turn = Reply after this turn…
reply-archived = Restore this conversation to reply.
reply-discard = Discard
reply-discarded = Discarded the reply
reply-dropped = Not sent
reply-dropped-why = It left DSH’s queue before its turn came, as happens when DSH quits.
reply-put-back = Put back in the box
reply-keys = Enter sends. Shift+Enter starts a new line.
reply-needs-companion = Replying here needs the companion.
reply-needs-dsh = Start DSH to reply.
reply-placeholder = Reply…
reply-send = Send
reply-sending = Sending…
reply-is-no-command = Commands work only in DSH. This would go to the model as text.
reply-sent-before = DSH already had this reply, so it was not sent again.
reply-stop = Stop
prompt-queued = Queued
prompts-held = What is queued goes ahead of your next reply, unless you remove it in DSH.
problem-dsh-cannot-load = DSH cannot load this conversation.
at-work = Working…
go-on = Continue
go-on-prompt = Continue.
retry = Retry
problem-empty-reply = A reply cannot be empty.
problem-prompts-wait = This version is waiting to run. Run or cancel that before you reply.
problem-reply-too-long = A reply can have at most 1 MiB.
problem-reply-unconfirmed = DSH did not confirm your reply. Send the same text again, and it still arrives only once.
problem-subagent-takes-no-reply = A subagent takes no reply. Write to the conversation that it works for.
