"""No change ends a terminal or stops a scheduled task, unless it is told to."""

import time
from datetime import datetime

import pytest

from rigs.wheels.client import wait_for
from support.companion import Companion, connected, install_outdated, intercepted
from support.files import differences, read_log
from support.listing import Listing
from support.running import Terminal

# Earlier releases have neither.
pytestmark = pytest.mark.parametrize("kind", ["0.2.1"], scope="session")

# Long enough for one change to be made before the task is due.
LEAD_SECONDS = 15


def outcome(report):
    (result,) = report["results"]
    return result["status"], result["code"]


def answers(home, label):
    """How often the model has answered the prompt of a task."""
    count, is_asked = 0, False
    for row in read_log(home.directory(label)):
        if row["type"] == "user/message" and row["data"]["source"]["kind"] == "schedule":
            is_asked = True
        elif row["type"] == "assistant/message":
            count, is_asked = count + is_asked, False
    return count


def test_a_change_that_unloads_waits_for_the_terminal_or_for_the_users_word(home, cli):
    chat, (first, second) = home.ids["chat"], (home.workspaces[label].id for label in ("empty", "cjk"))
    with connected(home, cli) as (host, companion):
        terminal = Terminal.open(home, host.client, chat)
        assert companion("release", ids=[chat]) == {"busy": [chat], "terminals": [chat]}
        assert cli.refusal("release", chat) == cli.refusal("release", chat, "--dry-run") == "terminal-open"
        for command in (["delete", chat], ["delete", chat, "--permanent"], ["move", chat, "--to", first]):
            assert outcome(cli(*command, "--dry-run")) == ("planned", "terminal-open")
            assert outcome(cli(*command, "--yes", "--dsh-is-closed")) == ("queued", "terminal-open")
            assert outcome(cli("queue", "run")) == ("queued", "terminal-open")
            cli.change("queue", "cancel", chat)
        for command in (["archive", chat], ["restore", chat], ["rename", chat, "Still loaded"], ["pin", chat]):
            cli.change(*command)

        report = cli("move", chat, home.ids["renamed"], "--to", first)
        assert [result["status"] for result in report["results"]] == ["queued", "done"]
        assert "--stop-running" in cli("queue", "list")["items"][0]["reason"]
        assert terminal.is_running()
        terminal.close()
        cli.change("queue", "run")
        assert Listing.of_dsh(host).workspace_of(chat) == first

        terminal = Terminal.open(home, host.client, chat)
        assert outcome(cli("undo")) == ("queued", "terminal-open")
        for command in (["queue", "run"], ["move", chat, "--to", second], ["release", chat], ["delete", chat]):
            if not terminal.is_running():
                terminal = Terminal.open(home, host.client, chat)
            cli.change(*command, "--stop-running")
            wait_for("the terminal to end", lambda ended=terminal: not ended.is_running())


def test_a_terminal_that_opens_after_the_plan_is_spared(home, cli):
    chat, terminals = home.ids["chat"], []
    with connected(home, cli) as (host, _):
        host.open(chat)

        def open_one_first(pass_on):
            terminals.append(Terminal.open(home, host.client, chat))
            return pass_on()

        with intercepted(home, host, "release", open_one_first):
            assert outcome(cli("delete", chat)) == ("queued", "terminal-open")
        assert [terminal.is_running() for terminal in terminals] == [True]


def test_a_companion_that_cannot_see_terminals_unloads_nothing(home, cli):
    chat = home.ids["chat"]
    # With a later revision it is never replaced, which stands for a DSH that has not loaded the upgrade.
    install_outdated(home, cli, revision=1000)
    with home.serve() as host:
        Companion.of(home, host)
        terminal = Terminal.open(home, host.client, chat)
        assert outcome(cli("delete", chat)) == ("queued", "companion-cannot")
        assert cli.refusal("release", chat) == "companion-cannot"
        cli.change("delete", home.ids["renamed"])
        assert terminal.is_running() and cli("companion", "status")["outdated"]


def test_a_task_holds_a_change_back_on_every_route(home, cli):
    chat, schedule = home.ids["chat"], home.path / "storages" / "schedule.json"

    def assert_held_back():
        tasks = schedule.read_bytes()
        for command in (["archive", chat], ["delete", chat], ["delete", chat, "--permanent"]):
            assert cli.refusal(*command) == cli.refusal(*command, "--dry-run") == "task-scheduled"
        assert chat not in cli.listing().archived and schedule.read_bytes() == tasks

    with home.serve() as host:
        assert outcome(cli("archive", chat)) == ("queued", "dsh-running")
        host.client.schedule(chat, every_seconds=3600)
        cli("companion", "install")
        Companion.of(home, host)
        assert cli.refusal("queue", "run") == "task-scheduled"
        assert [(item["code"], item["stuck"]) for item in cli("queue", "list")["items"]] == [("task-scheduled", True)]
        assert_held_back()
        cli("companion", "remove")
        wait_for("the companion to go", lambda: not cli("companion", "status")["connected"])
        assert_held_back()

    before = home.store()
    assert_held_back()
    assert differences(before, home.store()) == []
    for command in (["archive", chat], ["delete", chat]):
        tasks = schedule.read_bytes()
        cli.change(*command, "--stop-running")
        cli.change("undo")
        assert schedule.read_bytes() == tasks
    with home.serve() as host:
        assert [task["status"] for task in host.client.tasks(chat)] == ["active"]


def test_what_becomes_of_a_task_that_comes_due_meanwhile(home, cli):
    moved, deleted, archived = home.pick("chat", "renamed", "cjk")
    with connected(home, cli) as (host, _):

        def schedule_and(session, *command):
            host.client.schedule(session, after_seconds=LEAD_SECONDS)
            cli.change(*command)

        schedule_and(moved, "move", moved, "--to", home.workspaces["empty"].id)
        schedule_and(archived, "archive", archived, "--stop-running")
        schedule_and(deleted, "delete", deleted, "--stop-running")
        wait_for("the moved one's task to run", lambda: answers(home, "chat") == 1)

        # In the archive it is spent: DSH delivers it to a turn that is blocked.
        wait_for("the archived one's task to pass", lambda: host.client.tasks(archived)[0]["status"] == "inactive")
        cli.change("restore", archived)

        # In the trash it cannot be delivered, and so it runs once the conversation is back.
        (task,) = host.client.tasks(deleted)
        due = datetime.fromisoformat(task["scheduledAt"]).timestamp()
        wait_for("the deleted one's task to be overdue", lambda: time.time() > due + 2)
        assert [task["status"] for task in host.client.tasks(deleted)] == ["active"]
        cli.change("trash", "restore", deleted)
        wait_for("the restored one's task to run", lambda: answers(home, "renamed") == 1)
        assert answers(home, "cjk") == 0
