"""Undo, the history and the retention, as the window shows them."""

import fcntl
import json
import shutil
import time
from pathlib import Path

from support.cli import Cli

from .window import eventually


def rename(window, title, new):
    window.choose(title, "Rename")
    window.see(".title-field input:focus")
    window.fill(new)
    window.press("Return")
    window.see(".toast", new)


def delete(window, title):
    window.choose(title, "Delete")
    window.see(".toast", title)


def test_ten_neighbours_go_back_in_order(launch, staged):
    titles = [f"Row {number:02}" for number in range(12)]
    for title in titles:
        staged.add("gamma", title)
    staged.write_registry()
    window = launch("--home", staged.path)
    window.open(titles[1])
    window.press(*["shift+Down"] * 9)
    window.expect(".sidebar [aria-selected=true] .row-title", *titles[1:11])
    window.press("m")
    window.click(".modal [role=option]", "beta")
    window.see(".toast", "Moved 10 conversations")
    window.press("ctrl+z")
    window.see(".toast", "Undone")
    assert (staged.members("gamma"), staged.members("beta")) == (titles, ["Dock", "Ferry"])


def test_a_later_change_is_named_and_undone_first(window, staged):
    rename(window, "Buoy", "First")
    rename(window, "First", "Second")
    window.click(".page-link", "Trash and history")
    window.click("[role=tab]", "History")
    window.expect(".history-ending", "Undo", "Cannot be undone yet")
    window.see(".history li:last-child .history-text small", "Second")
    window.click(".history li:first-child button", "Undo")
    window.expect(".history-ending", "Undone", "Undo")
    window.click(".history li:last-child button", "Undo")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"])


def test_a_toasts_undo_names_the_change_that_has_come_since(window, staged, environment):
    rename(window, "Buoy", "First")
    window.move(window.point(".toast-action", "Undo"))
    Cli(staged.path, Path(environment["HOME"]), Path(environment["TMPDIR"])).change(
        "rename", staged.logs["Buoy"].id, "Second"
    )
    window.click(".toast-action", "Undo")
    window.see(".toast", "A later change has to be undone first")
    window.see(".toast", "Second")
    window.click(".toast-action", "Show history")
    window.expect(".history-ending", "Undo", "Cannot be undone yet")


def test_archiving_says_that_it_removes_a_pin(window, staged):
    window.choose("Buoy", "Pin")
    window.see(".toast", "Pinned")
    window.choose("Buoy", "Archive")
    window.see(".toast", "This removes 1 pin")
    window.press("ctrl+z")
    eventually(lambda: staged.marked("pinned"), ["Buoy"])


def test_a_cancel_while_a_permanent_delete_waits_keeps_the_conversation(window, staged):
    delete(window, "Anchor")
    window.choose("Buoy", "Delete permanently")
    window.see(".modal .danger:enabled")
    with (staged.path / "moorage" / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        window.click(".modal .danger:enabled")
        window.click(".toast-action", "Cancel")
        window.see("body", "Cancelled")
    assert staged.logs["Buoy"].file.exists()


def test_a_retention_empties_the_trash_of_its_own_home_only(launch, window, staged, tmp_path):
    window.choose("Dock", "Archive")
    window.see(".toast", "Archived")
    delete(window, "Buoy")
    window.click(".page-link", "Trash and history")
    window.click(".retention")
    window.click(".modal label", "30 days")
    window.click(".modal .primary:enabled")
    window.expect(".retention", "Deleted after 30 days")
    launch("--demo")
    (manifest,) = staged.path.glob("moorage/trash/*/item.json")
    manifest.write_text(
        json.dumps(json.loads(manifest.read_text()) | {"deletedAt": int(time.time() - 40 * 86_400) * 1000})
    )
    backup = shutil.copytree(staged.path, tmp_path / "backup")

    window = launch("--home", backup)
    window.click(".page-link", "Trash and history")
    window.expect(".retention", "Kept until you empty it")

    window = launch("--home", staged.path)
    eventually(manifest.exists, False)
    assert len(list(backup.glob("moorage/trash/*/item.json"))) == 1
    window.click(".page-link", "Trash and history")
    window.click("[role=tab]", "History")
    window.see(".history li:first-child", "By the retention")
    window.press("ctrl+z")
    eventually(lambda: staged.marked("archived"), [])
