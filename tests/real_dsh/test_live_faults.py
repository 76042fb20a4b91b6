"""Moorage, DSH or the line between them fails in the middle of a move. Nothing is lost, and DSH starts."""

import copy
import itertools
import os
import signal
from contextlib import ExitStack

import pytest

from rigs.wheels.client import wait_for
from support.companion import Companion, broken_line, connected
from support.crashes import crash_points, paused
from support.listing import Listing

# With leases and a cache file for each conversation, and with neither.
pytestmark = [
    pytest.mark.parametrize("kind", ["0.2.1", "0.1.0-rc.8"], scope="session"),
    pytest.mark.linux_only("they stop the program at a system call of Linux"),
]


def moved(listing, session, workspace):
    listing = copy.deepcopy(listing)
    listing.move([session], workspace)
    return listing


def test_moorage_is_killed_at_each_rename_and_the_line_breaks_at_each_call(home, cli, assert_agreed):
    chat = home.ids["chat"]
    targets = [home.workspaces[label].id for label in ("empty", "cjk")]
    with connected(home, cli) as (host, _):
        dialogue = host.open(chat).dialogue

        def attempt(fail):
            """Returns whether the move stands."""
            host.open(chat)
            before = Listing.of_dsh(host)
            target = next(each for each in targets if each != before.workspace_of(chat))
            fail("move", chat, "--to", target)
            host.rows()  # Fails for the whole home if one log is out of place.
            cli("queue", "run")
            assert cli("queue", "list")["items"] == []
            after = Listing.of_dsh(host)
            assert after in (before, moved(before, chat, target))
            assert cli.listing().untitled() == after.untitled()
            assert host.open(chat).dialogue == dialogue
            return after != before

        points = [each for each in crash_points(cli, "move", chat, "--to", targets[0]) if "rename" in each.call]
        assert {attempt(lambda *args, at=point: at.crash(cli, *args)) for point in points} == {False, True}

        for op, delivered in itertools.product(("release", "edit"), (False, True)):

            def hang_up(*args, op=op, delivered=delivered):
                with broken_line(home, host, op, delivered):
                    assert cli(*args)["status"] == "queued"

            assert attempt(hang_up), (op, delivered)
        last = Listing.of_dsh(host)

    assert assert_agreed(last, chat).opened[chat].dialogue == dialogue


def test_dsh_is_killed_and_then_started_in_mid_move(home, cli, assert_agreed):
    chat, first, second = home.ids["chat"], home.workspaces["empty"], home.workspaces["cjk"]
    with connected(home, cli) as (host, _):
        host.say(chat, "Before the kill")
        expected = Listing.of_dsh(host)
        with paused(cli, home.directory("chat"), "move", chat, "--to", first.id) as report:
            os.kill(host.pid, signal.SIGKILL)
            wait_for("DSH to die", lambda: not cli("companion", "status")["dshRunning"])
    assert report.result()["status"] == "queued"
    home.check(only=[chat])
    cli("queue", "run")
    expected.move([chat], first.id)
    assert cli.listing().untitled() == expected.untitled()

    with ExitStack() as running:
        with paused(cli, home.directory("chat"), "move", chat, "--to", second.id) as report:
            host = running.enter_context(home.serve())
            Companion.of(home, host)
        assert report.result()["status"] == "queued"
        cli("queue", "run")
        assert cli("queue", "list")["items"] == []
        expected.move([chat], second.id)
        assert Listing.of_dsh(host) == expected
        assert host.tool_directory(chat) == second.path

    assert ("user", "Before the kill") in assert_agreed(expected, chat).opened[chat].dialogue
