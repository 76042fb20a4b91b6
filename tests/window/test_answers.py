"""Requests of real DSH, answered in the window. The model's next request is the proof."""

import json
import os
import signal

import pytest

from support.companion import Companion, connected, intercepted, timed_questions

from .conversations import marks, start
from .window import eventually

QUESTIONS = [
    {"id": "colour", "question": "Which\u3000colour, 👩\u200d🎨?", "options": [{"label": "Red"}, {"label": "Blue"}]},
    {"id": "sizes", "question": "Which sizes?", "multi_select": True, "options": [{"label": size} for size in "SML"]},
    {"id": "why", "question": "Why\u200b?"},
]
# It would be markup, read backwards, and put its end out of sight.
HOSTILE = "# <b>ls</b> \u202egnp.txt\u202c" + "\n#" * 59 + f"\n#{' ' * 4000}{'x' * 900}\n"
ARMED = ".request-card[data-armed]"
ALLOW = ".request-buttons .primary"

# Presses the last card's Allow within the frame in which it appears, which no real pointer could be timed to do.
PRESS_AT_ONCE = """
const before = document.querySelectorAll(".request-card").length;
new MutationObserver((_, observer) => {
    const buttons = document.querySelectorAll(".request-buttons .primary");
    if (buttons.length === before) return;
    observer.disconnect();
    for (const type of ["pointerdown", "click"]) {
        buttons[buttons.length - 1].dispatchEvent(new PointerEvent(type, { bubbles: true, detail: 1 }));
    }
}).observe(document.body, { childList: true, subtree: true });"""


def call(tool, **arguments):
    return f"[call {tool} {json.dumps(arguments)}]"


def escalated(command):
    permission = {"sandbox_permissions": "danger-full-access", "justification": "Only a look."}
    return call("bash", command=command, description="Harmless", **permission)


def answer(window, label):
    """Presses a button of the first card that has it, once scrolling to it has settled."""
    point = window.point(".request-buttons button", label)
    window.settle()
    window.see(".request-buttons [aria-disabled=false]", label)
    window.click_at(point)


def focused(window):
    return window.script("return document.activeElement.textContent")


@pytest.mark.packaged
def test_each_kind_is_answered_by_pointer_and_by_keyboard(launch, make_home, make_cli):
    home = make_home()
    with connected(home, make_cli(home)) as (host, companion):

        def told(session):
            companion.until_idle(session)
            return host.last_tool_result(session)

        work, asks = start(home, host, "Work"), start(home, host, "Asks")
        window = launch("--home", home.path)
        host.send(work, "[approval]")
        window.expect(".request-command", "echo approved")
        host.send(asks, call("ask_user_question", questions=QUESTIONS))
        window.expect(".request-title", "Work", "Asks")
        window.expect(".request-place", "alpha", "alpha")
        window.expect(".request-permission", "Run bash outside the sandbox, with full access to this computer?")
        window.see(".request-reason", "Scripted approval.")
        window.expect(".request-question .hidden-character", "U+200B")
        assert (marks(window, work), marks(window, asks)) == (["Needs approval"], ["Has a question"])

        # What is chosen and typed outlasts the other card, and a change of page.
        for option in ("Blue", "L", "S"):
            window.click(".request-option", option)
        window.see(".request-buttons [aria-disabled=true]", "Send answer")
        window.click(".request-question:last-child textarea")
        window.fill("Because")
        answer(window, "Allow once")
        assert told(work).strip() == "approved"
        window.expect(".request-title", "Asks")
        window.click(".request-title")
        window.expect(".transcript .tool .badge", "Waiting for you")
        assert window.texts(".transcript .request-card") == []
        window.click(".dock .request-question:last-child textarea")
        window.see(".request-buttons [aria-disabled=false]")
        window.press("ctrl+Return")
        assert json.loads(told(asks))["answers"] == [
            {"id": "colour", "selected": ["Blue"]},
            {"id": "sizes", "selected": ["S", "L"]},
            {"id": "why", "selected": [], "custom": "Because"},
        ]

        # Ctrl+J leads out of a conversation to the request of another.
        host.send(work, "[approval]")
        eventually(lambda: marks(window, work), ["Needs approval"])
        window.expect(".request-card")
        window.press("ctrl+j")
        window.see(f".inbox {ARMED}:focus")
        window.press("Tab", "Tab", "Tab")
        eventually(lambda: focused(window), "Reject")
        window.press("Return")
        assert "the user rejected" in told(work)

        host.command(asks, "/plan")
        host.send(asks, call("exit_plan_mode", plan="# Leap\n\n1. Look &#x202E;**twice**."))
        window.expect(".request-body .markdown :is(h2, strong, .hidden-character)", "Leap", "U+202E", "twice")
        window.click(".request-text")
        window.fill("Look first")
        window.see(f"{ARMED} [aria-disabled=true]", "Approve")
        answer(window, "Ask for changes")
        assert told(asks).endswith("their feedback: Look first")
        host.send(asks, "[plan]")
        window.see(".request-card", "Scripted plan")
        window.open("Work")
        window = launch("--home", home.path)
        window.see(".inbox .request-card", "Scripted plan")
        answer(window, "Approve")
        assert told(asks).startswith("Plan approved")


def test_nothing_is_allowed_by_accident_or_too_late(launch, make_home, make_cli):
    home = make_home()
    runs = home.tmp / "runs"
    with home.serve() as host:
        first, second = start(home, host, "First"), start(home, host, "Second")
        command = f"{HOSTILE}echo first >> {runs}"
        host.send(first, escalated(command))
        window = launch("--home", home.path)

        # Without the companion it is all there to read.
        shown = command.replace("\u202e", "U+202E").replace("\u202c", "U+202C")
        shown = shown.replace(" " * 4000, "4,000 spaces and line breaks")
        window.expect(".request-command", shown)
        window.expect(".request-command *", "U+202E", "U+202C", "4,000 spaces and line breaks")
        window.expect(".request-lines", "62 lines")
        window.expect(".request-more[data-shown]", "More below")
        window.click(".request-head [aria-label='Show all of it']")
        window.expect(".request-more[data-shown]")
        # A click this soon would be the second of a double click.
        window.see("[aria-label='Show less']:focus")
        window.press("space")
        window.see(".request-more[data-shown]")
        window.see(".request-head .icon-button:focus")
        window.expect(".request-buttons button", "Install the companion…", "Open in DSH")
        window.click(".request-buttons button")
        window.click(".modal button", "Install")
        window.expect(".request-buttons button", "Reject", "Allow once")
        window.expect(".request-command", shown)
        window.click(".toast .icon-button")

        window.see(ARMED)
        window.press("ctrl+1", "Return", "space", "ctrl+j", "Return", "ctrl+Return")
        window.see(".request-card:focus")
        window.script(PRESS_AT_ONCE)
        host.send(second, escalated(f"{HOSTILE}echo other >> {runs}"))
        eventually(lambda: len(window.texts(ARMED)), 2)

        # A press that began before the card was armed, however long it is held.
        point = window.point(ALLOW)
        window.move(point)
        window.script(
            "addEventListener('pointerdown', () => dispatchEvent(new Event('focus')), "
            "{ capture: true, once: true }); window.isDown = false;"
            "addEventListener('pointerdown', () => { window.isDown = true })"
        )
        window.input("mousedown", 1)
        eventually(lambda: window.script("return window.isDown"), True)
        eventually(lambda: len(window.texts(ARMED)), 2)
        window.input("mouseup", 1)
        window.press("space", "Return")
        window.settle()
        assert len(make_cli(home)("pending")["items"]) == 2 and not runs.exists()

        # The first click of two puts the other card's button under the pointer.
        window.script("document.querySelector('.inbox').scrollTop = 0")
        window.move(window.point(ALLOW))
        window.settle()
        eventually(lambda: len(window.texts(ARMED)), 2)
        window.input("click", "--repeat", 2, "--delay", 250, 1)
        window.expect(".request-title", "Second")
        eventually(lambda: runs.exists() and runs.read_text(), "first\n")
        window.see(ARMED)

        companion = Companion.of(home, host)

        def stop_first(pass_on):
            host.request("session/cancel", sessionId=second)
            companion.until_idle(second)
            return pass_on()

        with intercepted(home, host, "answer", stop_first):
            answer(window, "Allow once")
            window.see(".toast", "That request no longer waits")
        window.expect(".request-card")
        window.click(".toast .icon-button")

        def kill(_pass_on):
            os.kill(host.pid, signal.SIGKILL)
            return b""

        host.send(second, escalated(f"echo late >> {runs}"))
        window.see(ARMED, "echo late")
        with intercepted(home, host, "answer", kill):
            answer(window, "Allow once")
            window.see(".toast.problem", "DSH did not confirm your answer")
        window.expect(".request-card")
        eventually(lambda: marks(window, second), ["Interrupted"])
    assert runs.read_text() == "first\n"

    window.open("Second")
    window.expect(".interrupted button", "Reroll the reply")
    window.expect(".reply-hint", "Start DSH to reply.")
    with home.serve() as host:
        window.click(".interrupted button", "Continue")
        window.see(".reply", "Reply to: Continue.")
        assert "Continue." in [block["text"] for block in host.last_model_request(second)]
    assert runs.read_text() == "first\n"


def test_a_question_that_the_model_went_on_without_holds_nothing_up_and_can_be_dismissed(launch, make_home, make_cli):
    home = make_home()
    cli = make_cli(home)
    cli("companion", "install")
    with home.serve([timed_questions(home)]) as host:
        asks = home.ids["preset"]
        window = launch("--home", home.path)
        host.send(asks, call("ask_user_question", questions=QUESTIONS[:1], timeout=1))
        window.see(".request-note", "The model has gone on without your answer")
        window.expect(".inbox-link .count", "1")
        window.click(".request-title")
        window.see(".reply-box textarea[placeholder='Reply…']")
        window.expect(".reply-box button", "Send")

        window.click(".request-note button", "Dismiss")
        window.expect(".request-card")
        eventually(lambda: marks(window, asks), [])
        assert cli("pending")["items"] == []
        window.click(".toast button", "Undo")
        window.see(".request-card")
        eventually(lambda: marks(window, asks), ["Has a question"])

        host.send(asks, "Dig [hang]")
        window.press("ctrl+1")
        window.see("[data-section=running] .inbox-row")
        window.see(".request-note button", "Dismiss")
