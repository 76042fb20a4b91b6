"""What cannot be done beside a running DSH waits, and is done afterwards."""

import pytest

from support.companion import Companion, connected
from support.files import differences
from support.listing import Listing


def reasons(report):
    assert report["status"] == "queued", report
    return {result["code"] for result in report["results"]}


@pytest.mark.wine
def test_without_the_companion_nothing_is_touched_until_dsh_exits(
    kind, home, cli, make_home, make_cli, expected, assert_agreed
):
    chat, fork, parent, renamed, archived = home.pick("chat", "fork", "parent", "renamed", "archived")
    target, other = home.workspaces["empty"].id, make_cli(make_home(kind))

    with home.serve() as host:
        assert Listing.of_dsh(host) == expected
        before = home.store()
        for command in (
            ["archive", fork],
            ["restore", archived],
            ["rename", renamed, "Later"],
            ["move", chat, "--to", target],
            ["delete", parent],
        ):
            assert reasons(cli(*command)) == {"dsh-running"}
        cli.change("queue", "cancel", archived)
        assert reasons(cli("queue", "run")) == {"dsh-running"}
        assert differences(before, home.store()) == []
        other.change("archive", chat)  # A host on another home is no obstacle.
        host.say(chat, "Sent while the move waits")

    assert [item["sessionId"] for item in cli("queue", "list")["items"]] == [fork, renamed, chat, parent]
    cli.change("queue", "run")
    assert cli("queue", "list")["items"] == []
    expected.archived.add(fork)
    expected.sessions[renamed].title = "Later"
    expected.move([chat], target)
    expected.delete([parent])
    assert ("user", "Sent while the move waits") in assert_agreed(expected, chat).opened[chat].dialogue


@pytest.mark.parametrize("kind", ["0.1.5"], scope="session")
def test_a_change_waits_until_only_one_of_two_hosts_is_left(home, cli):
    chat = home.ids["chat"]
    with connected(home, cli) as (first, _):
        with home.serve() as second:
            Companion.of(home, second)
            assert reasons(cli("archive", chat)) == {"two-hosts"}
            assert chat not in Listing.of_dsh(first).archived | Listing.of_dsh(second).archived
        cli.change("queue", "run")
        assert chat in Listing.of_dsh(first).archived
