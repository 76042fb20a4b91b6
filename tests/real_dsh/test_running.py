"""No change ends a terminal, a job or the model's shell, or stops a scheduled task, unless it is told to."""

import time
from datetime import datetime

import pytest

from rigs.wheels.client import wait_for
from support.companion import Companion, connected, install_outdated, intercepted
from support.files import differences, read_log
from support.listing import Listing
from support.running import Command, Terminal

# Earlier releases have no terminals and no tasks.
current = pytest.mark.parametrize("kind", ["0.2.1"], scope="session")
wheels = pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2"], scope="session")
every_release = pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2", "0.1.0-rc.8"], scope="session")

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


@current
@pytest.mark.linux_only("DSH's shell on Windows is PowerShell, which Wine lacks")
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


def assert_waits(cli, session, code, *commands):
    """Each is foreseen to wait and does, and is then taken back."""
    for command in commands:
        assert outcome(cli(*command, "--dry-run")) == ("planned", code), command
        assert outcome(cli(*command, "--yes")) == ("queued", code), command
        cli.change("queue", "cancel", session)


@wheels
@pytest.mark.linux_only("DSH's shell on Windows is PowerShell, which Wine lacks")
def test_a_job_holds_back_only_its_conversation_and_ends_on_the_users_word(home, cli):
    chat, other, target = home.ids["chat"], home.ids["renamed"], home.workspaces["empty"].id
    archive, move, delete = ["archive", chat], ["move", chat, "--to", target], ["delete", chat]
    with connected(home, cli) as (host, companion):
        job = Command.as_job(host, chat)
        assert_waits(cli, chat, "job-running", archive, move, delete)
        assert cli.refusal("release", chat) == cli.refusal("release", chat, "--dry-run") == "job-running"
        assert [result["status"] for result in cli("archive", chat, other)["results"]] == ["queued", "done"]
        cli.change("restore", other)
        assert "--stop-running" in cli("queue", "list")["items"][0]["reason"]
        assert outcome(cli(*move, "--stop-running", "--dry-run")) == ("planned", None)
        assert job.is_running()

        cli.change("queue", "run", "--stop-running")
        assert chat in Listing.of_dsh(host).archived and not job.is_running()
        # The job's end has neither started a turn nor left a message.
        assert companion.holds(chat) == []
        cli.change("restore", chat)
        for command in (move, ["release", chat], delete):
            job = Command.as_job(host, chat)
            cli.change(*command, "--stop-running")
            assert not job.is_running()


@wheels
@pytest.mark.linux_only("DSH's shell on Windows is PowerShell, which Wine lacks")
def test_a_queued_prompt_is_named_and_never_dropped(home, cli):
    chat, target = home.ids["chat"], home.workspaces["empty"].id
    commands = (["archive", chat], ["move", chat, "--to", target], ["delete", chat])
    with connected(home, cli) as (host, companion):
        job = Command.as_job(host, chat)
        host.send(chat, "Never ends [hang]")
        wait_for("the turn to start", lambda: "Never ends" in str(host.last_model_request(chat)))
        host.send(chat, "Left in the queue")
        assert_waits(cli, chat, "turn-running", commands[0], [*commands[1], "--stop-running"])
        cli.change("stop", chat)
        assert_waits(cli, chat, "prompt-queued", *commands, *([*each, "--stop-running"] for each in commands))
        assert cli.refusal("release", chat, "--stop-running") == "prompt-queued"
        assert job.is_running() and companion.holds(chat) == ["prompt", "job"]
        assert "Left in the queue" in str(host.say(chat, "Go on"))
        cli.change(*commands[1], "--stop-running")


@every_release
@pytest.mark.linux_only("DSH's shell on Windows is PowerShell, which Wine lacks")
def test_the_models_shell_holds_back_what_unloads(home, cli, kind):
    alpha, target = (home.workspaces[label].id for label in ("alpha", "empty"))
    with connected(home, cli) as (host, companion):
        work, talk = (
            host.request("session/create", workspaceId=alpha, agentPreset="minimal")["sessionId"] for _ in range(2)
        )
        host.say(talk, "No command")
        if kind == "0.1.0-rc.8":
            # Its mock model runs only commands of its own.
            host.say(work, "Where? [tool]")
            servers = []
        else:
            servers = [Command.in_shell(host, work)]
        move = ["move", work, "--to", target]
        assert_waits(cli, work, "shell-open", move, ["delete", work])
        assert cli.refusal("release", work) == "shell-open"
        for command in (["archive", work, "--stop-running"], ["restore", work], ["move", talk, "--to", target]):
            cli.change(*command)
        assert companion.holds(work) == ["shell"] and all(server.is_running() for server in servers)
        cli.change(*move, "--stop-running")
        wait_for("the server to end", lambda: not any(server.is_running() for server in servers))


@current
@pytest.mark.linux_only("DSH's shell on Windows is PowerShell, which Wine lacks")
def test_a_job_that_starts_after_the_plan_is_spared(home, cli):
    chat, jobs = home.ids["chat"], []
    with connected(home, cli) as (host, _):
        host.open(chat)

        def start_one_first(pass_on):
            jobs.append(Command.as_job(host, chat))
            return pass_on()

        with intercepted(home, host, "release", start_one_first):
            assert outcome(cli("delete", chat)) == ("queued", "job-running")
        assert [job.is_running() for job in jobs] == [True]


@current
@pytest.mark.linux_only("DSH's shell on Windows is PowerShell, which Wine lacks")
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


@current
@pytest.mark.linux_only("DSH's shell on Windows is PowerShell, which Wine lacks")
def test_a_companion_that_cannot_see_terminals_unloads_nothing(home, cli):
    chat = home.ids["chat"]
    # With a later revision it is never replaced, which stands for a DSH that has not loaded the upgrade.
    install_outdated(home, cli, revision=1000)
    with home.serve() as host:
        Companion.of(home, host)
        terminal = Terminal.open(home, host.client, chat)
        assert outcome(cli("delete", chat)) == ("queued", "companion-cannot")
        assert cli.refusal("release", chat) == "companion-cannot"
        assert outcome(cli("archive", chat, "--dry-run")) == ("planned", "companion-cannot")
        cli.change("delete", home.ids["renamed"])
        assert terminal.is_running() and cli("companion", "status")["outdated"]


@current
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


@current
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
