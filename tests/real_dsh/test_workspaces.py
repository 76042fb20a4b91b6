"""Workspaces are added, renamed, ordered, removed and relinked on each route, with DSH as the judge."""

import copy
import json

import pytest

from rigs.system import spelled
from support.companion import connected
from support.files import differences
from support.listing import Listing, Workspace

RELEASES = ["0.2.1", "0.1.5", "0.1.2", "0.1.0-rc.8"]


def find(listing, workspace):
    return next(each for each in listing.workspaces if each.id == workspace)


def changes(home, start):
    """Each as its command, and as what it does to DSH's list, given its report."""
    first, second, *_, last = (each.id for each in start.workspaces)
    alpha, cjk = home.workspaces["alpha"], home.workspaces["cjk"]
    stray = home.ids["archived-ungrouped" if home.dsh.wheel is None else "ungrouped"]
    loose = start.sessions[stray].cwd
    adopted = [session for session, row in start.sessions.items() if row.cwd == loose]
    # The stray is the more recent, if there are two.
    adopted.sort(key=lambda session: session != stray)

    def add(listing, report):
        listing.workspaces.insert(0, Workspace(report["workspaceId"], "散 strays", loose, adopted))

    def rename(listing, _):
        find(listing, cjk.id).title = "Renamed 名"

    def move(workspace, before):
        def effect(listing, _):
            listing.workspaces.remove(moved := find(listing, workspace))
            at = listing.workspaces.index(find(listing, before)) if before else len(listing.workspaces)
            listing.workspaces.insert(at, moved)

        return effect

    def remove(workspace):
        return lambda listing, _: listing.workspaces.remove(find(listing, workspace))

    return [
        (["workspace", "add", loose, "--title", "散 strays"], add),
        (["workspace", "rename", cjk.path, "Renamed 名"], rename),
        (["workspace", "move", last, "--before", second], move(last, second)),
        (["workspace", "move", first, "--last"], move(first, None)),
        (["workspace", "remove", alpha.id], remove(alpha.id)),
    ]


def registry_file(home):
    return home.path / "storages" / "workspace.json"


def stored(home):
    """The registry as it is on disk, but for the times of the last changes."""
    registry = json.loads(registry_file(home).read_text())
    for record in registry["tables"]["workspaces"].values():
        del record["updatedAt"]
    return registry


def make_default(home, workspace):
    """As 0.2.1 marks the workspace that it makes on its first start."""
    if home.has_pins:
        registry = json.loads(registry_file(home).read_text())
        registry["global"]["defaultWorkspaceId"] = workspace
        registry_file(home).write_text(json.dumps(registry))


@pytest.mark.parametrize("kind", RELEASES, scope="session")
def test_changes_on_disk_are_undone_live_and_live_ones_on_disk(home, cli, expected, assert_agreed):
    alpha = home.workspaces["alpha"].id
    make_default(home, alpha)
    original, planned, steps = stored(home), changes(home, expected), [copy.deepcopy(expected)]

    before = home.store()
    assert {cli(*command, "--dry-run")["status"] for command, _ in planned} == {"planned"}
    assert differences(before, home.store()) == []
    for command, effect in planned:
        effect(expected, cli.change(*command))
        assert cli.listing().untitled() == expected.untitled(), command
        steps.append(copy.deepcopy(expected))
    # DSH keeps the id, which is how it knows to make no other.
    assert stored(home)["global"].get("defaultWorkspaceId") == original["global"].get("defaultWorkspaceId")

    with connected(home, cli) as (host, _):
        assert Listing.of_dsh(host) == steps.pop()
        while steps:
            cli.change("undo")
            expected = steps.pop()
            assert Listing.of_dsh(host) == expected
        assert stored(home) == original

        start = copy.deepcopy(expected)
        for command, effect in planned:
            effect(expected, cli.change(*command))
            assert Listing.of_dsh(host) == expected, command
            assert cli.listing().untitled() == expected.untitled(), command

    for _ in planned:
        cli.change("undo")
    assert stored(home) == original
    assert_agreed(start)


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.0-rc.8"], scope="session")
def test_without_the_companion_changes_and_their_undo_wait_until_dsh_exits(home, cli, expected, assert_agreed):
    original, planned = stored(home), changes(home, expected)
    with home.serve() as host:
        for command, _ in planned:
            assert cli(*command)["status"] == "queued", command
        cli.change("undo")  # Cancels the last.
        assert cli(*planned[-1][0])["status"] == "queued"
        assert (Listing.of_dsh(host), stored(home)) == (expected, original)

    cli.change("queue", "run")
    start, (added,) = (
        copy.deepcopy(expected),
        set(stored(home)["tables"]["workspaces"]) - set(original["tables"]["workspaces"]),
    )
    for _, effect in planned:
        effect(expected, {"workspaceId": added})

    with home.serve() as host:
        assert Listing.of_dsh(host) == expected
        assert cli("undo")["status"] == "queued"
        assert Listing.of_dsh(host) == expected
    cli.change("queue", "run")
    for _ in planned[1:]:
        cli.change("undo")
    assert stored(home) == original
    assert_agreed(start)


@pytest.mark.parametrize("kind", RELEASES, scope="session")
def test_a_new_workspace_is_worked_in_and_follows_its_folder_while_dsh_runs(home, cli, assert_agreed, tmp_path):
    folder, renamed = tmp_path.resolve() / "project", tmp_path.resolve() / "项目 renamed"
    parent, subagent = home.pick("parent", "subagent")
    folder.mkdir()
    with connected(home, cli) as (host, companion):
        workspace = cli.change("workspace", "add", folder)["workspaceId"]
        born = host.create(workspace, "Made by DSH in our workspace")
        cli.change("move", parent, "--to", folder)
        assert host.tool_directory(born) == spelled(folder)
        before = Listing.of_dsh(host)
        assert before.workspaces[0] == Workspace(workspace, "project", spelled(folder), [parent, born])
        assert born in companion.loaded() and parent not in companion.loaded()

        folder.rename(renamed)
        cli.change("relink", workspace, "--to", renamed)
        after = Listing.of_dsh(host)
        assert (find(after, workspace).path, after.members(workspace)) == (spelled(renamed), [parent, born])
        assert after.sessions[subagent].cwd == spelled(renamed)

        renamed.rename(folder)
        cli.change("undo")
        assert Listing.of_dsh(host) == before

        folder.rename(renamed)
        cli.change("relink", folder, "--to", renamed)
        later = host.create(workspace, "Made after the relink")
        assert [host.tool_directory(each) for each in (born, parent, later)] == [spelled(renamed)] * 3
        last = Listing.of_dsh(host)
        assert last.members(workspace) == [later, parent, born]
    assert_agreed(last, born, parent)
