"""The inbox, and replies from the window."""

import os
import signal

from support.companion import broken_line, connected

from .conversations import marks, start
from .staged import CREATED_AT
from .window import eventually

FIELD = ".reply-box textarea"


def section(window, name, *titles):
    window.expect(f"[data-section={name}] .inbox-title", *titles)


def typed(window):
    return window.script("return document.querySelector(arguments[0])?.value", FIELD)


def test_work_goes_from_running_to_unread_and_is_carried_on(launch, make_home, make_cli):
    home = make_home()
    with connected(home, make_cli(home)) as (host, companion):

        def prompts():
            companion.until_idle(work)
            return [text for role, text in host.open(work).dialogue if role == "user"]

        work, done, broken = (start(home, host, title) for title in ("Work", "Done", "Broken"))
        window = launch("--home", home.path)
        window.expect(".inbox-quiet", "Nothing needs you")
        host.send(work, "Dig [hang]")
        host.turn(broken, "Break [error]")
        host.say(done, "Finish")
        section(window, "running", "Work")
        section(window, "unread", "Broken", "Done")
        window.see(".inbox-glimpse", "Reply to: Finish")
        window.see(".inbox-glimpse", "Scripted model error")
        assert [marks(window, each) for each in (work, broken, done)] == [["Running"], ["Failed"], ["Unread"]]

        window.click(".inbox-open", "Work")
        window.see(".transcript .at-work", "Working…")
        window.press("ctrl+r")
        window.type("One")
        window.press("shift+Return")
        window.type("line more")
        eventually(lambda: typed(window), "One\nline more")
        # The Enter that confirms an input method's candidate.
        composing = "new KeyboardEvent('keydown', { key: 'Enter', isComposing: true, bubbles: true })"
        window.script(f"document.activeElement.dispatchEvent({composing})")
        window.enter("!")
        window.see(".queued-prompts li", "line more!")
        eventually(lambda: typed(window), "")
        window.click(".reply-box button", "Stop")
        window.expect(".at-work")
        window.see(".marker", "Stopped")
        window.see(".reply-hint", "goes ahead of your next reply")

        # DSH gets it and the confirmation is lost, so the text stays and the user sends it again.
        window.press("ctrl+r")
        with broken_line(home, host, "prompt", delivered=True):
            window.enter("Only once")
            window.see(".reply-box .notice", "DSH did not confirm your reply")
        assert typed(window) == "Only once"
        window.click(".reply-box .primary:enabled")
        window.see(".toast", "DSH already had this reply")
        assert window.script(
            "const box = (selector) => document.querySelector(selector).getBoundingClientRect();"
            "return box('.toast').bottom <= box('.dock').top"
        )
        window.see(".reply", "Reply to: Only once")
        assert prompts() == ["Dig [hang]", "One\nline more!", "Only once"]
        assert "Only once" in [block["text"] for block in host.last_model_request(work)]
        window.expect(".queued-prompts li")
        eventually(lambda: typed(window), "")
        window.fill("/compact")
        window.see(".reply-hint", "Commands work only in DSH")
        window.type("/notes")
        window.expect(".reply-hint")
        window.press("ctrl+a")
        window.fill("Half a thought")
        eventually(lambda: marks(window, work), [])

        # What the user marks unread stays so, though it is open.
        window.choose("Work", "Mark as unread")
        eventually(lambda: marks(window, work), ["Unread"])
        window.open("Broken")
        eventually(lambda: marks(window, broken), [])
        window.expect(".ending button", "Retry")
        window.press("ctrl+1")
        section(window, "unread", "Work", "Done")

    window = launch("--home", home.path)
    section(window, "unread", "Work", "Done")
    window.click(".inbox-open", "Work")
    eventually(lambda: typed(window), "Half a thought")
    window.expect(".reply-hint", "Start DSH to reply.")
    eventually(lambda: marks(window, work), [])


def test_the_list_is_bounded_and_is_worked_by_keyboard(launch, staged):
    for number in range(52):
        staged.add("alpha", f"Old {number:02}", created_at=CREATED_AT - 1000 * (number + 1))
    staged.add("beta", "Newest", created_at=CREATED_AT + 2000)
    shelved = staged.add("beta", "Shelved", created_at=CREATED_AT + 3000)
    staged.write_registry(archived=[shelved.id])
    window = launch("--home", staged.path)
    everything = ["Newest", "Anchor", "Buoy", "Cleat", "Dock", "Ferry", *(f"Old {number:02}" for number in range(52))]
    section(window, "recent", *everything[:50])
    section(window, "unread")
    window.click(".inbox button", "Show more")
    section(window, "recent", *everything)

    window.press("ctrl+1")
    window.see(".inbox:focus")
    window.press("Down", "u")
    section(window, "unread", "Newest")
    window.see(".inbox:focus")
    window.press("Down", "Down", "Down", "u")
    section(window, "unread", "Newest", "Buoy")
    window.see(".inbox:focus")
    window.press("Down", "u")
    section(window, "unread", "Buoy")
    window.expect(".inbox-open:focus .inbox-title", "Buoy")
    window.click(".page-title button", "Mark all as read")
    section(window, "recent", *everything)
    window.see(".inbox:focus")
    window.press("Down", "Down", "Return")
    window.expect("h1", "Anchor")


def test_a_queued_reply_outlasts_dsh_whether_it_quits_or_is_killed(launch, make_home, make_cli):
    home = make_home()

    def queue(host, text):
        host.send(work, "Dig [hang]")
        window.see(".at-work")
        window.see(".status-bar p", "connected")
        window.press("ctrl+r")
        window.enter(text)
        window.see(".queued-prompts li", text)
        eventually(lambda: typed(window), "")

    with connected(home, make_cli(home)) as (host, _):
        work = start(home, host, "Work")
        host.say(work, "Hello")
        window = launch("--home", home.path)
        window.open("Work")
        queue(host, "Dropped")
    window.expect(".queued-prompts .badge", "Not sent")
    window.press("ctrl+1")
    window.expect("[data-section=notsent] :is(.inbox-title, .inbox-glimpse)", "Work", "You: Dropped")
    window.expect(".inbox-link .count", "1")
    window.click(".inbox-open", "Work")

    with home.serve() as host:
        queue(host, "Kept")
        window.press("ctrl+1")
        section(window, "notsent", "Work")
        section(window, "running", "Work")
        os.kill(host.pid, signal.SIGKILL)
    window = launch("--home", home.path)
    window.open("Work")
    window.expect(".queued-prompts span", "Not sent", "Dropped", "Queued", "Kept")
    window.click(".queued-prompts button", "Put back")
    window.see(f"{FIELD}:focus")
    eventually(lambda: typed(window), "Dropped")
    window.expect(".queued-prompts .badge", "Queued")
    window.expect(".inbox-link .count", "0")


def test_the_sample_begins_with_unread_work(launch):
    window = launch("--demo")
    window.expect("[data-section=unread] .count", "3")
    window.expect(".inbox .empty-state, .inbox-quiet")
