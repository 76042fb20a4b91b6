"""Undo is exact or refused, with real DSH as the judge of the layout."""

import random

import pytest

from rigs.wheels.client import wait_for
from support.companion import connected
from support.listing import Listing

NEIGHBOURS = 12


def layout(host):
    """With the order of the archive and the pins, which a `Listing` leaves out."""
    registry = host.registry()
    return Listing.of_dsh(host), registry["archivedSessionIds"], registry.get("pinnedSessionIds")


def test_batches_of_neighbours_go_back_in_order_through_the_companion(home, cli):
    alpha, empty = home.workspaces["alpha"].id, home.workspaces["empty"].id
    shuffled = random.Random(13).sample
    with connected(home, cli) as (host, _):
        rows = [host.create(alpha, f"Row {number}") for number in range(NEIGHBOURS + 2)]
        batch = rows[1:-1]
        cli.change("release", *rows)
        scenes = [
            ([], ["move", "--to", empty]),
            ([], ["move", "--to", alpha, "--last"]),
            ([], ["move", "--to", "ungrouped"]),
            ([], ["delete"]),
            (["archive"], ["restore"]),
            (["archive"], ["delete"]),
            *([(["pin"], ["unpin"]), (["pin"], ["archive"])] if home.has_pins else []),
        ]
        start = layout(host)
        for first, change in scenes:
            if first:
                cli.change(*first, *shuffled(rows, len(rows)))
            before = layout(host)
            cli.change(*change, *shuffled(batch, NEIGHBOURS))
            assert layout(host) != before, change
            cli.change("undo")
            assert layout(host) == before, change
            if first:
                cli.change("undo")
            assert layout(host) == start, change

        for session in shuffled(batch, 4):
            cli.change("delete", session)
        newcomer = host.create(alpha, "Started meanwhile")
        for item in shuffled(cli("trash", "list")["items"], 4):
            cli.change("trash", "restore", item["sessionId"])
        members = [newcomer, *start[0].members(alpha)]
        assert Listing.of_dsh(host).members(alpha) == members
    assert home.check([]).listing.members(alpha) == members


def test_an_undo_never_takes_what_was_done_in_dsh(home, cli):
    chat = home.ids["chat"]

    def has_run(version):
        return len(cli.dialogue(version)) == len(cli.dialogue(chat)) and not companion.loaded()[version]

    with connected(home, cli) as (host, companion):
        cli.change("rename", chat, "From Moorage")
        host.open(chat)
        host.request("session/rename", sessionId=chat, title="From DSH")
        eventually_refused(cli, "renamed-since")

        version = cli.change("branch", chat, "--turn", "1")["sessionId"]
        host.open(version)
        cli.change("undo")

        version = cli.change("reroll", chat)["sessionId"]
        wait_for("the reroll to end", lambda: has_run(version))
        cli.change("undo")

        version = cli.change("reroll", chat)["sessionId"]
        wait_for("the reroll to end", lambda: has_run(version))
        for turn in range(3):
            host.say(version, f"Further {turn}")
        eventually_refused(cli, "worked-on-since")
        assert version in Listing.of_dsh(host).sessions


def eventually_refused(cli, code):
    """DSH writes its log a moment after it has answered."""
    wait_for(code, lambda: cli.run("--json", "--dry-run", "undo").stdout.count(code))
    assert cli.refusal("undo") == code


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2"], scope="session")
def test_an_edit_that_waits_outlasts_other_prompts(home, cli):
    made = cli("edit", home.ids["chat"], "--turn", "1", "--role", "user", "--text", "The edited prompt")
    version = made["sessionId"]
    for typed, waits in (("Something else", True), ("The edited prompt", False)):
        with home.serve() as host:
            host.say(version, typed)
            wait_for("the log", lambda typed=typed: ("user", typed) in cli.dialogue(version))
        assert [item["sessionId"] for item in cli("queue", "list")["items"]] == [version] * waits
