import pytest

from rigs import system
from support.cli import Cli
from support.disks import UNPRIVILEGED, read_only, small_disk
from support.files import differences, files_holding, snapshot

pytestmark = pytest.mark.linux_only("they mount a disk")


def changes(home):
    chat = home.ids["chat"]
    return ["move", chat, "--to", home.workspaces["empty"].id], ["archive", chat], ["rename", chat, "Another title"]


def test_a_read_only_home_can_be_browsed_and_refuses_every_change(home, cli):
    chat, user = home.ids["chat"], cli.under(*UNPRIVILEGED)
    before = snapshot(home.path)

    with read_only(home.path):
        assert user.listing() == cli.listing()
        assert user.dialogue(chat) == cli.dialogue(chat) != []
        for command in (*changes(home), ["delete", chat], ["delete", "--permanent", chat]):
            assert user.refusal(*command) == "read-only", command

    assert differences(before, snapshot(home.path)) == []


@pytest.mark.parametrize("folder", ["sessions", "storages"])
def test_a_move_that_meets_a_read_only_folder_is_taken_back(home, cli, folder):
    before = home.store()

    with read_only(home.path / folder):
        assert cli.under(*UNPRIVILEGED).refusal(*changes(home)[0]) == "read-only"

    assert unexpected(before, home.store()) == []


def unexpected(before, after):
    """The differences, but for the empty lock file of DSH's lease and empty folders, which DSH ignores."""
    return [name for name in differences(before, after) if name in before or after[name]]


def test_on_a_full_disk_a_change_does_nothing_and_a_permanent_delete_works(home, untouched, expected, tmp_path):
    mount_point, erased = tmp_path / "disk", home.pick("parent", "archived", "feedback")
    with small_disk(mount_point) as disk:
        full = home.copy(disk.path / "home")
        system.environment(disk.path / "user", disk.path / "tmp")
        cli = Cli(mount_point / "home", mount_point / "user", mount_point / "tmp", disk.wrapper)
        before = full.store()
        disk.fill()

        for command in changes(home):
            assert cli.refusal(*command) == "disk-full", command
            assert unexpected(before, full.store()) == []

        disk.fill()
        cli.change("delete", "--permanent", *erased)

        for session in erased:
            assert files_holding(untouched.opened[session].dialogue[0][1][:16], disk.path) == []
        expected.delete(erased)
        assert full.check(home.pick("chat")).listing == expected
