"""What the sidebar lists and in what order, and how a family of versions acts as one row."""

import pytest

from .staged import CREATED_AT, Log
from .window import eventually

pytestmark = pytest.mark.chromium

HOUR = 3_600_000


def prompt_later(log, hours):
    log.created_at += hours * HOUR
    log.turn("And now?", "Done")


def test_rows_follow_their_activity_until_a_drag_makes_the_order_manual(launch, staged):
    prompt_later(staged.logs["Cleat"], 2)
    prompt_later(staged.logs["Buoy"], 1)
    staged.add("alpha", "Draft", is_blank=True)
    staged.write_registry()
    window = launch("--home", staged.path)
    window.expect_sidebar(alpha=["Cleat", "Buoy", "Anchor"])
    window.expect(".sidebar .group .count", "3", "2", "0")

    window.press("ctrl+k")
    window.see(".palette input:focus")
    window.fill("Draft")
    window.click(".palette [role=option]", "Draft")
    window.see(".sidebar .row[aria-current]", "Draft")
    window.open("Anchor")
    window.expect_sidebar(alpha=["Cleat", "Buoy", "Anchor"])

    window.drag("Anchor", window.row("Buoy", down=0.2))
    window.see(".toast", "Put alpha in manual order")
    window.expect_sidebar(alpha=["Cleat", "Anchor", "Buoy"])
    assert staged.members("alpha") == ["Draft", "Cleat", "Anchor", "Buoy"]

    window = launch("--home", staged.path)
    window.expect_sidebar(alpha=["Cleat", "Anchor", "Buoy"])
    window.press("ctrl+z")
    window.see(".toast", "Undone")
    window.expect_sidebar(alpha=["Cleat", "Buoy", "Anchor"])
    assert staged.members("alpha") == ["Anchor", "Buoy", "Cleat", "Draft"]
    prompt_later(staged.logs["Anchor"], 3)
    window.expect_sidebar(alpha=["Anchor", "Cleat", "Buoy"])

    # This step leads to the order that is stored already.
    window.open("Buoy")
    window.press("alt+Up")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"])
    window.click(".toast button", "Undo")
    window.expect_sidebar(alpha=["Anchor", "Cleat", "Buoy"])
    window.open("Buoy")
    window.press("alt+Up")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"])
    window.choose("Dock", "Archive")
    window.expect_sidebar(beta=["Ferry"])
    window.press("ctrl+z")
    window.see(".toast", "Undone")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"], beta=["Dock", "Ferry"])
    window.press("ctrl+z")
    window.expect_sidebar(alpha=["Anchor", "Cleat", "Buoy"])

    window.choose("alpha", "Manual order")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"])
    window.choose("alpha", "Sort by last activity")
    window.expect_sidebar(alpha=["Anchor", "Cleat", "Buoy"])

    window.open("Anchor")
    window.press("e")
    window.expect_sidebar(alpha=["Cleat", "Buoy"])
    window.press("Down")
    window.expect("h1", "Cleat")
    window.press("Delete")
    window.expect_sidebar(alpha=["Buoy"])
    window.expect("h1", "Inbox")
    window.press("Down")
    window.expect("h1", "Buoy")


def test_a_folded_family_is_one_row_and_an_unfolded_version_moves_alone(window, staged):
    def undo(toast):
        window.see(".toast", toast)
        window.see(".toast", "They are versions of “Buoy”.")
        window.click(".toast button", "Undo")
        window.see(".toast", "Undone")
        window.expect_sidebar(alpha=["Buoy", "Anchor", "Cleat"], beta=["Dock", "Ferry"])

    window.open("Buoy")
    window.click("[aria-label='Branch from here']")
    window.expect("h1", "Buoy (v2)")
    known = {log.file for log in staged.logs.values()}
    (file,) = set(staged.project("alpha").glob("*/*.zstd")) - known
    version = staged.logs["Buoy (v2)"] = Log.continuing(file)
    assert version.created_at > CREATED_AT
    version.turns = 1
    version.turn("Another way?", "Yes")
    window.expect_sidebar(alpha=["Buoy", "Buoy (v2)", "Anchor", "Cleat"])

    window.drag("Buoy (v2)", window.row("beta"))
    window.see(".toast", "Moved “Buoy (v2)” to beta")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"], beta=["Buoy (v2)", "Dock", "Ferry"])
    window.click(".toast button", "Undo")
    window.expect_sidebar(alpha=["Buoy", "Buoy (v2)", "Anchor", "Cleat"])

    window.open("Anchor")
    window.click(".sidebar .row-fold")
    window.expect_sidebar(alpha=["Buoy", "Anchor", "Cleat"])
    version.turn("And then?", "That is all")
    marked = "return [...document.querySelectorAll('.sidebar .row:has(.row-mark) .row-title')].map((it) => it.title)"
    eventually(lambda: window.script(marked), ["Buoy"])
    window.click_at(window.row("Buoy"))
    window.expect("h1", "Buoy (v2)")
    window.expect(".sidebar .row[aria-current] .row-title", "Buoy")
    window.expect_sidebar(alpha=["Buoy", "Anchor", "Cleat"])

    window.drag("Buoy", window.row("beta"))
    window.expect_sidebar(alpha=["Anchor", "Cleat"], beta=["Buoy", "Dock", "Ferry"])
    assert staged.stored_in("beta") == {"Buoy", "Buoy (v2)", "Dock", "Ferry"}
    undo("Moved 2 conversations to beta")
    window.choose("Buoy", "Archive")
    window.expect_sidebar(alpha=["Anchor", "Cleat"])
    assert sorted(staged.marked("archived")) == ["Buoy", "Buoy (v2)"]
    undo("Archived 2 conversations")
    window.choose("Buoy", "Delete")
    window.expect_sidebar(alpha=["Anchor", "Cleat"])
    assert staged.stored_in("alpha") == {"Anchor", "Cleat"}
    undo("Moved 2 conversations to the trash")

    window.choose("Buoy", "Rename")
    window.see(".title-field input:focus")
    window.enter("Lighthouse")
    window.expect_sidebar(alpha=["Lighthouse", "Anchor", "Cleat"])
    window.open("Lighthouse")
