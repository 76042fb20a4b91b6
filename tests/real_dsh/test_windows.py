"""What only Windows has: leases that go by a path's spelling, drive letters, letter case and long paths."""

import json
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PureWindowsPath

import pytest

from rigs import system
from rigs.system import DRIVE_C, spelled
from rigs.wheels import host as wheels
from rigs.wheels.client import TIMEOUT, wait_for
from rigs.wheels.model import Model
from support.cli import binary
from support.companion import connected
from support.findings import kinds_found
from support.listing import Listing

pytestmark = [
    pytest.mark.parametrize("kind", ["0.2.1"], scope="session"),
    pytest.mark.windows_only("they are about Windows"),
    pytest.mark.wine,
]


@contextmanager
def other_name(home, how):
    """Wine shows a link as a junction, and a link among its drives is what `subst` makes."""
    if how == "case":
        yield spelled(home.path).upper().replace("\\", "/") + "/"
        return
    link = home.path.with_name("junction") if how == "junction" else DRIVE_C.parent / "dosdevices/s:"
    link.unlink(missing_ok=True)
    link.symlink_to(home.path if how == "junction" else home.path.parent)
    try:
        yield spelled(link) if how == "junction" else f"S:\\{home.path.name}"
    finally:
        link.unlink()


@contextmanager
def headless_turn(home, dsh_home):
    """Gives the conversation of a headless run, which is in mid-turn until the block ends, and must then end well."""
    model, overlay, log = Model(), home.tmp / "overlay.yml", home.tmp / "headless.log"
    overlay.write_text(json.dumps(wheels.overlay(home.dsh.wheel, model.url)))
    words = system.command(wheels.install(home.dsh.wheel), "--profile", "headless", "--patch", overlay, "Go [hang]")
    environment = wheels.environment(home.path, model.url) | {"DSH_HOME": dsh_home}
    with log.open("wb") as output:
        dsh = subprocess.Popen(
            words, cwd=DRIVE_C, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        yield wait_for("the turn", lambda: [each["sessionId"] for each in model.requests if each["purpose"] == "turn"])[
            0
        ]
        model.closing.set()
        assert dsh.wait(TIMEOUT) == 0, log.read_text()
    finally:
        dsh.kill()
        model.close()


@pytest.mark.parametrize("how", ["case", "junction", "subst"])
def test_a_lease_holds_however_dsh_spells_the_home(home, cli, how):
    target = home.workspaces["empty"].id
    with other_name(home, how) as name, headless_turn(home, name) as session:
        wait_for(
            "its row",
            lambda: [
                row for row in cli("list")["sessions"] if row["id"] == session and "running" in str(row["activity"])
            ],
        )
        cli.change("move", home.ids["chat"], "--to", target)
        assert cli("move", session, "--to", target, "--dry-run")["results"][0]["code"] == "in-use"
        report = cli("move", session, "--to", target)
        assert (report["status"], report["results"][0]["code"]) == ("queued", "in-use")
    cli.change("queue", "run")
    verdict = home.check([session])
    assert session in verdict.listing.members(target)
    assert [role for role, _ in verdict.opened[session].dialogue] == ["user", "assistant"]


def test_a_turn_shows_as_running_however_we_spell_the_home(home, cli):
    chat = home.ids["chat"]
    with home.serve() as host, other_name(home, "junction") as name:
        host.send(chat, "Never ends [hang]")
        wait_for("the turn", lambda: host.model_requests(chat))
        rows = replace(cli, home=PureWindowsPath(name))("list")["sessions"]
        assert ["running" in str(row["activity"]) for row in rows if row["id"] == chat] == [True]


@pytest.mark.packaged
def test_paths_work_as_they_are_typed(home, cli):
    folder = home.workspaces["spaced"].path
    for typed in (folder.upper(), folder.replace("\\", "/") + "/", f'{folder}"', f"\\\\?\\{folder}"):
        assert cli("move", home.ids["chat"], "--to", typed, "--dry-run")["status"] == "planned", typed
    for typed in (spelled(home.path).upper(), f"\\\\?\\{spelled(home.path)}"):
        assert replace(cli, home=PureWindowsPath(typed)).listing() == cli.listing(), typed


def test_a_chinese_folder_makes_paths_longer_than_260_characters(home, cli, tmp_path):
    chat, folder = home.ids["chat"], tmp_path / ("一个名字很长的项目文件夹" * 4)
    folder.mkdir()
    with connected(home, cli) as (host, _):
        host.request("workspace/create", path=spelled(folder))
        cli.change("move", chat, "--to", folder)
        assert len(spelled(home.directory("chat"))) > 300
        assert host.tool_directory(chat) == spelled(folder)
        cli.change("delete", chat)
        cli.change("undo")
        version = cli.change("edit", chat, "--turn", "1", "--role", "assistant", "--text", "改写")["sessionId"]
        host.say(version, "Go on")
        assert cli.listing().untitled() == Listing.of_dsh(host).untitled()
    assert [hit["sessionId"] for hit in cli("search", "改写")["hits"]] == [version]
    cli.change("delete", "--permanent", chat)
    home.check([version])


def test_a_folder_whose_name_changes_in_letter_case_is_found_and_followed(home, cli, tmp_path):
    folder = tmp_path / "myapp"
    folder.mkdir()
    with home.serve() as host:
        app = host.request("workspace/create", path=spelled(folder))["workspace"]["workspaceId"]
        root = host.request("workspace/create", path="C:\\")["workspace"]["workspaceId"]
        session = host.create(app, "One")
    renamed = folder.rename(tmp_path / "MyApp")
    assert "workspace-alias" in kinds_found(cli)
    assert cli.refusal("move", home.ids["chat"], "--to", app) == "folder-has-other-name"

    assert "workspace-alias" not in kinds_found(cli, "--fix", "--repair")
    cli.change("move", home.ids["chat"], "--to", "c:/")
    with home.serve() as host:
        listing = Listing.of_dsh(host)
        assert (listing.members(app), listing.members(root)) == ([session], [home.ids["chat"]])
        assert PureWindowsPath(host.tool_directory(session)) == PureWindowsPath(spelled(renamed))


def test_both_take_the_same_folder_for_the_default_home(home, cli, monkeypatch):
    default = home.copy(cli.user / ".dsh")
    environment, with_a_home = system.environment(cli.user, home.tmp), wheels.environment

    def without_a_home(*arguments):
        return {name: value for name, value in with_a_home(*arguments).items() if name != "DSH_HOME"} | environment

    monkeypatch.setattr(wheels, "environment", without_a_home)
    with default.serve() as host:
        host.say(home.ids["chat"], "In the default home")
        words = system.command(binary("moorage-cli"), "--json", "archive", home.ids["chat"])
        (result,) = json.loads(subprocess.check_output(words, env=environment))["results"]
    assert (result["status"], result["code"]) == ("queued", "dsh-running")
