"""The real program is killed in mid-change, and real DSH starts on what it left."""

import pytest

from support.crashes import crash_points
from support.files import read_log

pytestmark = pytest.mark.linux_only("they stop the program at a system call of Linux")


def outcome(home, cli):
    """What must be wholly old or wholly new: the list, each log with its place, and the trash."""
    logs = {
        str(directory.relative_to(home.path)): [{**row, "time": None} for row in read_log(directory)]
        for directory in home.path.glob("sessions/*/*")
    }
    return cli.listing(), logs, sorted(item["sessionId"] for item in cli("trash", "list")["items"])


def move(home, _):
    return ["move", *home.pick("chat", "parent"), "--to", home.workspaces["empty"].id]


def rename(home, _):
    return ["rename", home.ids["chat"], "Another title"]


def delete(home, _):
    return ["delete", *home.pick("archived", "parent")]


def erase(home, _):
    return ["delete", "--permanent", home.ids["parent"]]


def restore(home, cli):
    cli.change("delete", home.ids["parent"])
    return ["trash", "restore", home.ids["parent"]]


@pytest.fixture
def crashed_copies(home, make_cli, tmp_path):
    """Gives the outcome of a whole run of a command, and a copy of the home for each way in which a kill leaves it."""

    def crashed_copies(command):
        whole = home.copy(tmp_path / "whole")
        points = crash_points(make_cli(whole), *command)
        copies = [home.copy(tmp_path / f"{point.call}-{point.nth}") for point in points]
        for point, copy in zip(points, copies, strict=True):
            point.crash(make_cli(copy), *command)
        return outcome(whole, make_cli(whole)), copies

    return crashed_copies


@pytest.mark.parametrize(
    ("kind", "prepare"),
    [
        ("upgraded", move),
        ("0.1.0-rc.8", move),
        ("0.1.5", rename),
        ("0.1.5", restore),
        ("0.1.2", delete),
        ("0.2.1", erase),
    ],
    scope="session",
)
def test_dsh_starts_after_a_kill_and_recovery_leaves_all_or_nothing(home, cli, make_cli, crashed_copies, prepare):
    command = prepare(home, cli)
    undone = outcome(home, cli)
    done, copies = crashed_copies(command)

    halfway = [copy for copy in copies if outcome(copy, make_cli(copy)) not in (undone, done)] or copies
    assert len(copies) > 2 and done != undone
    for index in {0, len(halfway) // 2, len(halfway) - 1}:
        halfway[index].check(only=())

    for copy in copies:
        make_cli(copy)("recover")
        assert outcome(copy, make_cli(copy)) in (undone, done), copy.path.name
    recovered = halfway[len(halfway) // 2]
    assert recovered.check(only=home.pick("chat")).listing.untitled() == make_cli(recovered).listing().untitled()


@pytest.mark.parametrize("kind", ["0.2.1"], scope="session")
def test_recovery_keeps_a_turn_that_dsh_ran_after_the_kill(home, cli, make_cli, crashed_copies):
    chat, old_folder = home.ids["chat"], home.directory("chat").parent.name
    undone = cli.listing()
    (done, *_), copies = crashed_copies(["move", chat, "--to", home.workspaces["empty"].id])
    places = [next((found.parent.name for found in copy.path.glob(f"sessions/*/{chat}")), None) for copy in copies]
    # The worst moments: its new copy is staged and about to go stale, or it has arrived and the registry lags.
    about_to_leave = [copy for copy, place in zip(copies, places, strict=True) if place == old_folder][-1]
    just_arrived = next(copy for copy, place in zip(copies, places, strict=True) if place not in (old_folder, None))

    for copy in (about_to_leave, just_arrived):
        copy.resume(chat, "Sent between the crash and the recovery")
        make_cli(copy)("recover")

        verdict = copy.check(only=[chat])
        assert verdict.listing.untitled() in (undone.untitled(), done.untitled())
        assert ("user", "Sent between the crash and the recovery") in verdict.opened[chat].dialogue
