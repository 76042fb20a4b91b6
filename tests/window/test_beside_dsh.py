"""Changes from the window while real DSH runs."""

import fcntl
import json
from urllib.parse import parse_qs, urlsplit

import pytest

from support.companion import Companion, connected, install_outdated
from support.files import differences, snapshot
from support.listing import Listing
from support.running import Command, Terminal

from .conversations import loaded, marks, start
from .window import eventually

RELEASE = "Release 发布 🚀"


def test_without_the_companion_changes_wait_until_dsh_exits(launch, make_home):
    home = make_home()
    with home.serve() as host:
        window = launch("--home", home.path)
        window.expect(".status-bar p", "DSH is running")
        before = snapshot(home.path / "sessions")
        window.drag(RELEASE, window.row("项目-文档"))
        window.see(".toast.waiting", f"Waiting to move “{RELEASE}” to 项目-文档")
        window.click(".modal button", "No thanks")
        window.expect(".status-bar p", "DSH is running, 1 change waiting")
        eventually(lambda: marks(window, home.ids["renamed"]), ["Queued"])

        for take_back in (lambda: window.click(".toast-action", "Undo"), lambda: window.press("ctrl+z")):
            window.choose("Keep this at hand", "Archive")
            window.see(".toast.waiting", "Waiting to archive")
            assert window.texts(".modal") == []
            take_back()
            window.see(".toast", "Cancelled the waiting change")
            window.expect(".status-bar p", "DSH is running, 1 change waiting")

        window.choose(RELEASE, "Rename")
        window.see(".modal input:focus")
        window.enter("Later")
        window.expect(".modal")
        window.choose("Keep this at hand", "Unpin")
        window.click(".status-bar p button")
        window.see(".card:nth-child(3)", "Waiting to unpin")
        window.click(".card:nth-child(3) button.button", "Cancel")
        window.expect(
            ".card-title", f"Waiting to move “{RELEASE}” to 项目-文档", "Waiting to rename a conversation to “Later”"
        )
        assert differences(before, snapshot(home.path / "sessions")) == []
        assert Listing.of_dsh(host).workspace_of(home.ids["renamed"]) == home.workspaces["alpha"].id

    window.see(".empty-state", "Nothing is waiting")
    window.expect(".status-bar p", "DSH is not running")
    assert "Later" in window.sidebar()["项目-文档"]
    listing = home.check(only=[home.ids["renamed"]]).listing
    assert listing.workspace_of(home.ids["renamed"]) == home.workspaces["cjk"].id
    assert listing.archived == {home.ids["archived"]}


def test_a_first_drag_that_waits_cancels_no_move_and_outlasts_the_window(launch, make_home):
    home = make_home()
    with home.serve() as host:
        for title in ("One", "Two", "Three"):
            host.say(start(home, host, title), "Hello")
        window = launch("--home", home.path)
        window.drag(RELEASE, window.row("项目-文档"))
        window.click(".modal button", "No thanks")
        window.see(".toast.waiting", "to 项目-文档")
        window.drag("One", window.row("Three", down=0.2))
        window.see(".toast.waiting", "Waiting to put alpha in manual order")
        window.see(".group-heading .row-mark[title$='in manual order']")
        window.expect(".status-bar p", "DSH is running, 2 changes waiting")
        window.click(".toast .icon-button")
        window.expect(".toast")
        window.drag("Two", window.row("Three", down=0.2))
        window.see(".toast.waiting", "Waiting to put alpha in manual order")
        window.choose("my project", "Remove workspace")
        window.see(".group-heading .row-mark[title='Waiting to remove the workspace my project']")
        window = launch("--home", home.path)

    window.expect(".status-bar p", "DSH is not running")
    watched = ("One", "Two", "Three", RELEASE)
    eventually(lambda: [each for each in window.sidebar()["alpha"] if each in watched], ["One", "Two", "Three"])
    assert RELEASE in window.sidebar()["项目-文档"]


@pytest.mark.packaged
def test_the_offer_installs_the_companion_and_changes_are_live(launch, make_home, opened_links, notifications):
    home = make_home()
    alpha, cjk = (home.workspaces[label].id for label in ("alpha", "cjk"))
    with home.serve() as host:
        work = start(home, host, "Work")
        host.say(work, "Hello")
        window = launch("--home", home.path)
        window.drag("Work", window.row("项目-文档"))
        window.see(".modal", "small plugin that runs inside DSH")
        window.click(".modal button", "Install")
        window.expect(".status-bar p", "DSH is running and connected")
        assert Listing.of_dsh(host).workspace_of(work) == cjk

        window.drag("Work", window.row("alpha"))
        window.see(".toast.done", "Moved “Work” to alpha")
        assert Listing.of_dsh(host).workspace_of(work) == alpha

        host.send(work, "Keep going [hang]")
        eventually(lambda: marks(window, work), ["Running"])
        window.choose("Work", "Archive")
        window.see(".toast.waiting", "when DSH finishes the current turn")
        window.click(".status-bar p button")
        window.click(".card button", "Stop the turn")
        window.see(".empty-state", "Nothing is waiting")
        assert work in Listing.of_dsh(host).archived

        window.click(".page-link", "Archive")
        window.click_at(window.point(f"main [id$='{work}'] .row-title"), button=3)
        window.click("[role=menuitem]", "Open in DSH")
        window.see(".toast", "Opened “Work” in DSH")
        assert work not in Listing.of_dsh(host).archived
        eventually(lambda: len(opened_links()), 1)
        link = urlsplit(opened_links()[0])
        assert (link.netloc, work in link.fragment) == (f"127.0.0.1:{host.client.port}", True)
        (token,) = parse_qs(link.query)["token"]
        assert token not in window.script("return document.documentElement.outerHTML")

        host.say(work, "Still there?")
        assert notifications.expect("Work", "Finished · alpha") == "Reply to: Still there?"
        loaded(window, "Work")
        window.choose("Work", "Release from DSH")
        eventually(lambda: "Loaded" in window.texts(".facts dd"), False)

        window.press("ctrl+comma")
        window.click(".settings-tabs button", "Beside DSH")
        window.click(".companion button", "Remove")
        window.see(".companion", "Not installed")
        window.expect(".status-bar p", "DSH is running")
    assert notifications.received() == notifications.expected


def test_a_terminal_holds_a_change_back_until_the_user_ends_it(launch, make_home, make_cli):
    home = make_home()
    cli, (alpha, cjk) = make_cli(home), (home.workspaces[label].id for label in ("alpha", "cjk"))
    with connected(home, cli) as (host, _):
        work = start(home, host, "Work")
        host.say(work, "Hello")
        terminal = Terminal.open(home, host.client, work)
        window = launch("--home", home.path)
        window.expect(".status-bar p", "DSH is running and connected")
        window.drag("Work", window.row("项目-文档"))
        window.see(".toast.waiting", "This would end an open terminal")
        window.click(".toast-action", "End the terminal…")
        window.expect(".modal h2", "End the terminals of “Work”?")
        window.click(".modal button", "Keep waiting")
        assert terminal.is_running()
        terminal.close()
        window.see(".toast.done", "Moved “Work” to 项目-文档")
        assert Listing.of_dsh(host).workspace_of(work) == cjk

        terminal = Terminal.open(home, host.client, work)
        window.press("ctrl+z")
        window.see(".toast.waiting", "Waiting to undo")
        window.click(".status-bar p button")
        window.see(".card")
        window.click(".card button", "End the terminal…")
        assert terminal.is_running()
        window.click(".modal button", "End and go ahead")
        window.see(".empty-state", "Nothing is waiting")
        eventually(terminal.is_running, False)
        assert Listing.of_dsh(host).workspace_of(work) == alpha


def test_the_question_about_a_job_names_all_that_would_end(launch, make_home, make_cli):
    home = make_home()
    with connected(home, make_cli(home)) as (host, _):
        work = start(home, host, "Work")
        job, terminal = Command.as_job(host, work), Terminal.open(home, host.client, work)
        window = launch("--home", home.path)
        window.expect(".status-bar p", "DSH is running and connected")
        loaded(window, "Work")
        window.choose("Work", "Release from DSH")
        window.expect(".modal h2", "End what is running in “Work”?")
        window.see(".modal p", "ends its terminals")
        window.see(".modal p", "started in the background")
        window.click(".modal button", "Keep running")

        window.choose("Work", "Archive")
        window.see(".toast.waiting", "This would end a background job")
        window.click(".toast-action", "End the job…")
        window.expect(".modal h2", "End the background jobs of “Work”?")
        assert job.is_running()
        window.click(".modal button", "End and go ahead")
        eventually(lambda: work in Listing.of_dsh(host).archived, True)
        assert terminal.is_running() and not job.is_running()


def test_the_window_upgrades_the_companion_and_a_release_then_asks_about_the_terminal(launch, make_home, make_cli):
    home = make_home()
    cli = make_cli(home)
    install_outdated(home, cli)
    with home.serve() as host:
        outdated = Companion.of(home, host)
        work = start(home, host, "Work")
        host.say(work, "Hello")
        terminal = Terminal.open(home, host.client, work)
        window = launch("--home", home.path)
        eventually(outdated.is_listening, False)
        assert Companion.of(home, host).holds(work) == ["terminal"]

        window.expect(".status-bar p", "DSH is running and connected")
        loaded(window, "Work")
        window.choose("Work", "Release from DSH")
        window.expect(".modal h2", "End the terminals of “Work”?")
        assert terminal.is_running()
        window.click(".modal button", "End and go ahead")
        window.see(".toast.done", "Released “Work”")
        eventually(terminal.is_running, False)


def schedule_tasks(staged, *titles):
    tasks = {title: {"sessionId": staged.logs[title].id, "status": "active"} for title in titles}
    (staged.path / "storages" / "schedule.json").write_text(json.dumps({"tables": {"tasks": tasks}}))


def test_a_scheduled_task_is_stopped_only_after_a_question(launch, staged):
    schedule_tasks(staged, "Anchor", "Buoy")
    window = launch("--home", staged.path)
    window.choose("Buoy", "Archive")
    window.expect(".modal h2", "Stop the scheduled tasks of “Buoy”?")
    window.press("Return")
    window.expect("dialog[open]")
    assert staged.marked("archived") == []

    window.open("Buoy")
    window.choose("Buoy", "Delete")
    window.click(".modal button", "Stop and go ahead")
    window.see(".toast.done", "Moved “Buoy” to the trash")
    assert "Buoy" not in window.texts("h1")

    window.choose("Anchor", "Delete permanently")
    window.see(".modal .notice", "has a scheduled task")
    assert window.texts(".modal .primary:enabled") == []
    window.click(".modal .consent")
    window.see(".modal .primary:enabled")
    window.click(".modal .primary:enabled")
    eventually(staged.logs["Anchor"].file.exists, False)


def test_the_rest_of_a_batch_goes_ahead_and_only_what_was_held_back_is_asked_about(window, staged):
    schedule_tasks(staged, "Anchor", "Cleat")
    window.click_at(window.row("Anchor"))
    window.click_at(window.row("Cleat"), holding="shift")
    window.choose("Buoy", "Archive")
    window.expect(".modal [role=listitem]", "Anchor", "Cleat")
    assert staged.marked("archived") == ["Buoy"]
    window.click(".modal button", "Stop and go ahead")
    window.see(".toast.done", "Archived 2 conversations")
    assert set(staged.marked("archived")) == {"Anchor", "Buoy", "Cleat"}


def test_a_waiting_change_that_meets_a_task_needs_the_user(launch, staged):
    with staged.logs["Anchor"].file.with_name("session.lock").open("w") as lease:
        fcntl.flock(lease, fcntl.LOCK_EX)
        window = launch("--home", staged.path)
        window.choose("Buoy", "Archive")
        window.click(".modal button", "No thanks")
        schedule_tasks(staged, "Buoy")
    window.click(".status-bar p button")
    window.see(".card[data-state=needs-you]", "has a scheduled task")
    window.click(".card button", "Stop the task…")
    window.click(".modal button", "Stop and go ahead")
    window.see(".empty-state", "Nothing is waiting")
    assert "Buoy" in staged.marked("archived")


def test_a_delete_that_waited_asks_again_after_a_new_prompt(launch, make_home, make_cli):
    home = make_home()
    with home.serve() as host:
        kept, doomed = (start(home, host, title) for title in ("Kept", "Doomed"))
        for session in (kept, doomed):
            host.say(session, "Before")
            assert make_cli(home)("--yes", "delete", session)["status"] == "queued"
            host.say(session, "After all")
    window = launch("--home", home.path)
    window.see(".page-link:has(.count)", "Inbox2")
    window.see(".card", "has had a new prompt since")
    window.click(".card button.button", "Keep")
    window.expect(".card-title", "Waiting to move “Doomed” to the trash")
    window.click(".card button.button", "Delete anyway")
    window.expect(".inbox-quiet", "Nothing needs you")
    eventually(lambda: {"Kept", "Doomed"} & set(window.sidebar()["alpha"]), {"Kept"})


def test_the_archive_shelf_plugins_deletions_show_as_its_own(launch, staged):
    pending = staged.path / ".archive-shelf" / "pending.json"
    pending.parent.mkdir()
    pending.write_text(json.dumps({"pending": [staged.logs["Buoy"].id]}))
    window = launch("--home", staged.path)
    window.click(".status-bar p button")
    window.expect(".card-title", "Waiting to delete “Buoy” permanently")
    window.expect(".card-text p", "The archive-shelf plugin deletes this when DSH next starts.")
    assert window.texts(".card-buttons button") == []
