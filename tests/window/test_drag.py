"""Dragging with a real pointer, and the menu and keyboard routes to the same changes."""

import pytest

from support.files import read_log

from .window import eventually

pytestmark = pytest.mark.chromium

WHEEL_DOWN = 5


def test_a_drag_to_another_workspace_moves_the_files_and_undo_brings_them_back(window, staged):
    before = read_log(staged.logs["Buoy"].file.parent)
    window.drag("Buoy", window.row("beta"))

    window.see(".toast", "Moved “Buoy” to beta")
    window.expect_sidebar(alpha=["Anchor", "Cleat"], beta=["Buoy", "Dock", "Ferry"])
    assert staged.stored_in("alpha") == {"Anchor", "Cleat"}
    assert read_log(staged.project("beta") / staged.logs["Buoy"].id)[0]["cwd"] == str(staged.root / "beta")

    window.click(".toast button", "Undo")
    window.see(".toast", "Undone")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"], beta=["Dock", "Ferry"])
    assert staged.stored_in("beta") == {"Dock", "Ferry"}
    assert read_log(staged.logs["Buoy"].file.parent) == before


def test_several_rows_land_together_where_they_are_dropped(window, staged):
    window.choose("beta", "Manual order")
    window.see(".toast", "Put beta in manual order")
    window.open("Anchor")
    window.click_at(window.row("Cleat"), holding="ctrl")
    window.drag("Cleat", window.row("Ferry", down=0.2))

    window.see(".toast", "Moved 2 conversations to beta")
    window.expect_sidebar(alpha=["Buoy"], beta=["Dock", "Anchor", "Cleat", "Ferry"])
    assert staged.members("beta") == ["Dock", "Anchor", "Cleat", "Ferry"]
    assert staged.stored_in("alpha") == {"Buoy"}


def test_a_drag_within_a_workspace_reorders_and_ctrl_z_undoes_it(window, staged):
    window.drag("Anchor", window.row("Cleat", down=0.8))
    window.expect_sidebar(alpha=["Buoy", "Cleat", "Anchor"])
    assert staged.members("alpha") == ["Buoy", "Cleat", "Anchor"]

    window.see(".toast", "Put alpha in manual order")
    window.press("ctrl+z")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"])
    assert staged.members("alpha") == ["Anchor", "Buoy", "Cleat"]


def test_a_drag_to_ungrouped_leaves_the_files_in_place(window, staged):
    window.drag("Dock", window.row("Ungrouped"))
    window.expect_sidebar(beta=["Ferry"], Ungrouped=["Dock"])
    assert staged.members("beta") == ["Ferry"]
    assert staged.stored_in("beta") == {"Dock", "Ferry"}


def test_escape_cancels_a_drag(window, staged):
    window.grab("Anchor")
    window.move(window.row("beta"))
    window.see(".drop-area")
    window.press("Escape")
    window.expect(".drag-ghost, .drop-area")
    window.input("mouseup", 1)

    # Changes are made in order, so once this one is done the drop cannot still be on its way.
    window.choose("Ferry", "Archive")
    window.see(".toast", "Archived")
    assert staged.members("alpha") == ["Anchor", "Buoy", "Cleat"]


def test_a_drag_scrolls_the_list_to_a_target_out_of_sight(launch, staged):
    for number in range(80):
        staged.add("alpha", f"Filler {number}")
    staged.write_registry()
    window = launch("--home", staged.path)
    window.see(".sidebar .row", "Anchor")
    assert "beta" not in window.sidebar()

    window.grab("Anchor")
    window.move(window.point(".sidebar .list", down=0.99))
    at_end = "const l = document.querySelector('.list'); return l.scrollHeight - l.scrollTop - l.clientHeight < 1"
    eventually(lambda: window.script(at_end), True)
    window.move(window.row("beta"))
    window.input("mouseup", 1)
    window.see(".toast", "Moved “Anchor” to beta")
    assert "Anchor" in staged.stored_in("beta")


@pytest.fixture
def long_workspaces(launch, staged):
    for workspace in ("alpha", "beta"):
        for number in range(60):
            staged.add(workspace, f"{workspace.title()} {number}")
    staged.write_registry()
    window = launch("--home", staged.path)
    window.expect(".group .count", "63")
    return window


def test_the_wheel_scrolls_during_a_drag_and_the_drop_lands_under_the_pointer(long_workspaces, staged):
    window, scrolled = long_workspaces, "return document.querySelector('.sidebar .list').scrollTop"
    window.script("document.querySelector('.sidebar .list').scrollTop = 1800")
    window.choose("beta", "Manual order")
    window.see(".toast", "Put beta in manual order")
    window.script("document.querySelector('.sidebar .list').scrollTop = 0")
    window.grab("Anchor")
    # Far from the edges, where the list would scroll by itself.
    window.move(window.point(".sidebar .list"))
    while "Beta 30" not in window.texts(".sidebar .row-title"):
        before = window.script(scrolled)
        window.input("click", WHEEL_DOWN)
        eventually(lambda before=before: window.script(scrolled) > before, True)
    window.input("mouseup", 1)
    window.see(".toast", "Moved “Anchor” to beta")
    assert 2 < staged.members("beta").index("Anchor") < 32


def test_a_drag_names_its_target_when_the_heading_is_out_of_sight(long_workspaces):
    window = long_workspaces
    window.grab("Anchor")
    window.expect(".drag-ghost :is(span, small)", "Anchor")
    window.move(window.row("Cleat", down=0.8))
    window.expect(".drag-ghost :is(span, small)", "Anchor", "Reorder in alpha")

    window.script("document.querySelector('.sidebar .list').scrollTop = 2400")
    window.move(window.row("Beta 22"))
    window.expect(".sidebar .group")
    window.expect(".drag-ghost :is(span, small)", "Anchor", "Move to beta")
    window.move(window.point(".sidebar .status-bar"))
    window.expect(".drag-ghost :is(span, small)", "Anchor")


def test_a_move_to_a_missing_folder_is_refused_with_the_reason(window, staged):
    (staged.root / "beta").rmdir()
    window.drag("Anchor", window.row("beta"))
    window.see(".toast.problem", "The workspace’s folder is missing")
    assert staged.stored_in("alpha") == {"Anchor", "Buoy", "Cleat"}


def test_the_keyboard_reorders_and_moves(window, staged):
    window.open("Anchor")
    window.press("alt+Down")
    window.expect_sidebar(alpha=["Buoy", "Anchor", "Cleat"])

    window.press("shift+Down", "m")
    window.expect("[role=option] span", "beta", "Ungrouped")
    window.type("beta")
    window.expect("[role=option] span", "beta")
    window.press("Return")
    window.expect_sidebar(alpha=["Buoy"], beta=["Anchor", "Cleat", "Dock", "Ferry"])
    assert staged.stored_in("alpha") == {"Buoy"}
