"""What a plugin withdraws or replaces, while the conversation is open."""


def replace(log, seqs, text):
    message = {"id": f"marker-{log.seq}", "role": "user", "source": {"kind": "plugin:rewind"}}
    log.append(
        {
            "type": "user/message",
            "data": message | {"content": [{"type": "text", "text": text}] if text else []},
            "sourceEventSeqs": seqs,
            "surfaceOp": {"op": "replace", "startSeq": seqs[0], "endSeq": seqs[-1]},
        }
    )


def turn(log, prompt, reply):
    """The seqs of the two messages."""
    log.turn(prompt, reply)
    return [log.seq - 4, log.seq - 3]


def test_marks_arrive_in_the_conversation_in_search_and_in_the_timeline(window, staged):
    log = staged.logs["Dock"]
    regretted, reworded = turn(log, "Ask the tapir", "It is asleep"), turn(log, "And the key?", "It is 1234")
    window.open("Dock")
    window.expect(".reply", "Reply in Dock", "It is asleep", "It is 1234")

    replace(log, regretted, "")
    replace(log, reworded[1:], "It is secret")

    window.expect(".reply", "Reply in Dock", "It is asleep", "It is secret")
    window.expect("[data-standing=withdrawn] :is(.bubble, .reply)", "Ask the tapir", "It is asleep")
    window.expect("[data-standing=replaced] .badge", "Replaced")
    window.click(".earlier > button")
    window.expect(".earlier .fold-content", "It is 1234")
    window.press("ctrl+shift+f")
    window.see(".search input:focus")
    window.type("tapir")
    window.see(".hit-about", "Withdrawn")
    window.click("[role=tab]", "Timeline")
    window.expect("[data-withdrawn] .turn-prompt", "Ask the tapir")
    window.see(".turn-facts", "Changed by a plugin")
