"""Stray keys and clicks change nothing, and what was typed is not lost."""

import fcntl
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.files import read_log

from .window import eventually

VALUE = "return document.querySelector(arguments[0])?.value"
# Every letter that acts on a row, and the Space that would select one.
STRAY = "yes please, move on x c"


def history(window):
    """What has been changed, after all that the window asked for so far has ended."""
    window.settle()
    window.expect("dialog[open]")
    window.click_at(window.row("Ferry"), button=3)
    window.click("[role=menuitem]", "Pin")
    window.see(".toast", "Pinned “Ferry”")
    window.press("ctrl+4")
    window.click("[role=tab]", "History")
    window.see(".history p", "Pinned “Ferry”")
    return [line for line in window.texts(".history p") if line != "Pinned “Ferry”"]


def type_astray(window):
    window.type(STRAY)
    window.press("Delete", "shift+Delete")
    window.settle()
    assert window.texts("dialog[open], .toast") == []


def palette(window, typed):
    window.press("ctrl+k")
    window.see(".palette input:focus")
    window.fill(typed)


@contextmanager
def asking(staged, notifications, title):
    """That conversation asks for approval, and its notification is up."""
    log = staged.logs[title]
    with log.file.with_name("session.lock").open("w") as lease:
        fcntl.flock(lease, fcntl.LOCK_EX)
        asked = {"type": "approval/asked", "data": {"id": "a"}, "time": int(time.time() * 1000)}
        log.append({"type": "turn/start", "data": {"turn": 2}}, asked)
        notifications.expect(title, "Needs approval · beta")
        yield


@pytest.mark.parametrize("left_in", ["list", "menu", "rename"])
@pytest.mark.webkit_only("a notification's click raises the app's own window")
def test_typing_after_a_notifications_click_does_nothing(notifications, window, staged, left_in):
    window.open("Buoy")
    if left_in == "menu":
        window.press("shift+F10")
        window.see("[role=menuitem]:focus")
    if left_in == "rename":
        window.press("F2")
        window.see(".modal input:focus")
        window.fill("Half a tit")
    with asking(staged, notifications, "Dock"):
        notifications.click()
        window.expect("h1", "Dock")
        window.see(".transcript:focus .reply")
        eventually(lambda: window.script("return document.hasFocus()"), True)
        window.press("Return")
        type_astray(window)
        assert not (staged.path / "moorage").exists()
    if left_in == "rename":
        window.choose("Buoy", "Rename")
        eventually(lambda: window.script(VALUE, ".modal input"), "Half a tit")


def test_typing_after_any_other_navigation_does_nothing(window):
    window.open("Buoy")
    window.click(".reply .markdown")
    type_astray(window)

    for title in ("Dock", "Buoy"):
        window.open("Buoy")
        palette(window, title)
        window.press("Return")
        window.see(".transcript:focus .reply", title)
        type_astray(window)

    window.script("[...document.querySelectorAll('.reply .entry-tools button')].at(-1).focus()")
    window.see("[aria-label='Branch from here']:focus")
    palette(window, "Buoy")
    window.press("Return")
    type_astray(window)

    window.press("ctrl+2")
    window.click(".table-head:has(~ .list .row) input")
    window.see("main .list:focus")
    for page in ("ctrl+2", "ctrl+1", "ctrl+2", "ctrl+3", "ctrl+4", "ctrl+5"):
        window.press(page)
        type_astray(window)
        window.open("Cleat")
    assert history(window) == []


def test_the_keys_lead_from_a_tables_page_into_its_rows(window, staged):
    window.press("ctrl+2")
    window.see(".table-view:focus .row")
    window.press("Down", "e")
    eventually(lambda: staged.marked("archived"), ["Anchor"])


def test_the_palette_and_the_delete_key_mean_the_same_conversation(window, staged):
    def in_the_palette():
        palette(window, "delete")
        named = window.script("""return [...document.querySelectorAll(".palette [role=group]")]
            .filter((group) => [...group.querySelectorAll("span")].some((it) => it.textContent === "Delete"))
            .map((group) => group.getAttribute("aria-label"))""")
        window.press("Escape")
        window.expect(".palette")
        return named

    window.open("Anchor")
    window.click_at(window.row("Buoy"), holding="ctrl")
    window.click_at(window.row("Anchor"), holding="ctrl")
    window.expect(".sidebar [aria-selected=true] .row-title", "Buoy")
    window.click(".reply .markdown")
    assert in_the_palette() == ["Anchor"], "what is read, once the list has lost the focus"

    window.press("ctrl+2")
    window.click("main [id$=session-00003] .row-check")
    window.click_at(window.row("Cleat"), holding="ctrl")
    window.expect(".sidebar [aria-selected=true] .row-title", "Cleat")
    assert in_the_palette() == ["Cleat"]
    window.click(".palette-button button")
    window.see(".palette [aria-label=Cleat]")
    window.press("Escape")
    window.see(".sidebar .list:focus")
    window.press("Delete")
    window.see(".toast", "Moved “Cleat” to the trash")

    window.click("main [id$=session-00001] .row-check")
    window.click("main [id$=session-00003] .row-check")
    window.expect("main [aria-selected=true] .row-title", "Buoy")
    assert in_the_palette() == ["Buoy"]
    window.press("Delete")
    window.see(".toast", "Moved “Buoy” to the trash")


def test_a_command_on_all_rows_never_comes_first_and_asks(window, staged):
    window.press("ctrl+2")
    window.see("main .row")
    for typed in ("delete", "archive", "act on all", "act on all: delete all", "empty trash"):
        palette(window, typed)
        window.see(".palette [role=group]:last-child:not(:first-child)[aria-label='On all at once']")
        assert window.texts("[aria-label='On all at once'] [aria-selected=true]") == []
        window.press("Escape")
        window.expect(".palette")

    def decline(question):
        window.expect("#modal-title", question)
        window.expect(".modal button:focus", "Cancel")
        window.press("Return")
        window.expect("dialog[open]")

    palette(window, "delete")
    window.click(".palette [role=option]", "Act on all: Delete all")
    decline("Move 5 conversations to the trash?")
    window.click(".act-on-all")
    window.click("[role=menuitem]", "Archive")
    decline("Archive all 5 conversations?")
    assert history(window) == []

    staged.write_registry(archived=[staged.logs[title].id for title in ("Anchor", "Buoy")])
    window.press("ctrl+3")
    window.click(".table-view .group .row-menu")
    window.click("[role=menuitem]", "Restore")
    window.expect("#modal-title", "Restore all 2 conversations?")
    assert staged.marked("archived") == ["Anchor", "Buoy"]
    window.click(".modal .primary")
    eventually(lambda: staged.marked("archived"), [])


def test_a_bulk_delete_says_when_it_includes_pinned_conversations(window, staged):
    window.choose("Buoy", "Pin")
    window.expect_sidebar(alpha=["Buoy", "Anchor", "Cleat"])
    window.open("Buoy")
    window.click_at(window.row("Anchor"), holding="shift")
    window.press("shift+Delete")
    window.expect("#modal-title", "Delete permanently, pinned conversations too?")
    window.press("Escape")
    window.see(".sidebar .list:focus")
    window.press("Delete")
    window.expect(".modal .notice", "This includes a pinned conversation: Buoy")
    assert staged.stored_in("alpha") == {"Anchor", "Buoy", "Cleat"}
    window.click(".modal .primary")
    window.expect_sidebar(alpha=["Cleat"])

    window.open("Dock")
    window.click_at(window.row("Ferry"), holding="shift")
    window.press("Delete")
    window.expect_sidebar(beta=[])


@pytest.mark.webkit_only("only GTK lets a test lengthen the time of a double click")
def test_a_double_click_acts_once_whatever_comes_under_the_pointer(launch, staged, environment):
    # With this setting the second click can wait for what the first one does, however busy the machine is.
    settings = Path(environment["XDG_CONFIG_HOME"], "gtk-3.0", "settings.ini")
    settings.parent.mkdir()
    settings.write_text("[Settings]\ngtk-double-click-time=60000\n")
    staged.write_registry(archived=[staged.logs[title].id for title in ("Anchor", "Buoy", "Cleat")])
    window = launch("--home", staged.path)
    window.script("addEventListener('mouseup', (event) => { window.clicks = event.detail }, true)")

    def double_click(selector, text, *first_shows):
        window.move(window.point(selector, text))
        window.input("click", 1)
        window.see(*first_shows)
        window.input("click", 1)
        eventually(lambda: window.script("return window.clicks"), 2)
        window.settle()

    window.press("ctrl+3")
    restore = "main .row [aria-label=Restore]"
    window.move(window.point("main .row:not(.group)"))
    double_click(restore, None, "main .group + .row", "Buoy")
    window.see(".toast", "Restored “Anchor”")
    double_click(".toast-action", "Undo", ".toast", "Undone")

    window.click(".act-on-all")
    double_click("[role=menuitem]", "Delete all", "#modal-title", "Move 3")
    double_click(".modal .primary", None, ".toast", "Moved 3")
    window.expect("h1", "Archive0 conversations")

    window.press("ctrl+4")
    window.see("main .row:nth-child(3)")
    first, second, _ = window.texts("main .row-title")
    window.move(window.point("main .row"))
    double_click(restore, None, "main .row:first-child", second)

    window.click("[role=tab]", "History")
    double_click(".history li:first-child button", "Undo", ".history li:first-child", "Undone")
    window.see(".toast", "Undone")
    assert history(window) == [f"Restored “{first}”", "Moved 3 conversations to the trash", "Restored “Anchor”"]
    assert window.texts(".history-ending") == ["Undo", "Undone", "Undo", "Undone"]


def test_rename_shows_dshs_limit_and_never_cuts(window, staged):
    def enter(title):
        """As an input method does, since the X keyboard has no keys for Chinese."""
        window.press("ctrl+a")
        window.settle()
        window.script("document.execCommand('insertText', false, arguments[0])", title)

    window.choose("Buoy", "Rename")
    window.see(".modal input:focus")
    window.expect(".title-bytes", "4 / 80 bytes")
    for title, size in {"a" * 81: 81, "标" * 27: 81, "😀" * 21: 84}.items():
        enter(title)
        window.expect(".title-bytes", f"{size} / 80 bytes")
        window.see(".modal .verdict.warning", "longer than DSH can keep")
        window.see(".modal .primary:disabled")
        window.press("Return")

    enter("  " + "标" * 26 + "\u200b    a ")
    window.expect(".title-bytes", "80 / 80 bytes")
    window.press("Return")
    window.expect(".modal")
    rows = read_log(staged.logs["Buoy"].file.parent)
    assert [row["data"]["title"] for row in rows if row["type"] == "session/title"] == ["Buoy", "标" * 26 + " a"]


def test_a_click_beside_a_dialog_keeps_what_was_typed(window):
    window.choose("Buoy", "Rename")
    window.see(".modal input:focus")
    window.click_at((20, 400))
    window.expect(".modal")

    for keys in ("F2", "ctrl+comma"):
        window.press(keys)
        window.see(".modal input:focus")
        before = window.script(VALUE, ".modal input")
        window.press("ctrl+a")
        window.fill("Light")
        window.click_at((20, 300 + 20 * len(keys)))
        window.type("house")
        eventually(lambda: window.script(VALUE, ".modal input"), "Lighthouse")
        window.press("Escape")
        window.expect(".modal")
        window.press(keys)
        eventually(lambda: window.script(VALUE, ".modal input"), before)
        window.press("Escape")
        window.expect(".modal")


CONTINUE_AT = """
const box = [...document.querySelectorAll(".unfinished button")]
    .find((each) => each.textContent.includes("Continue editing"))?.getBoundingClientRect();
return box ? [box.left + box.width / 2, box.top + box.height / 2] : null;"""


def test_an_edit_outlasts_leaving_scrolling_and_redrawing(window, staged):
    log = staged.logs["Buoy"]
    for number in range(300):
        log.turn(f"Question {number}", f"Answer {number}\n\n" + "Many words. " * 200)
    window.open("Buoy")
    window.see(".reply", "Answer 299")
    window.script("document.querySelector('.transcript').focus()")
    window.press("Home")
    window.click("[data-turn='1'] [aria-label='Edit the reply']")
    window.see(".editor textarea:focus")
    window.press("ctrl+a")
    window.fill("Four")

    def is_taken_up():
        # While the transcript opens, the button can move from under the pointer.
        button = window.script(CONTINUE_AT)
        if button:
            window.click_at(button)
            window.settle()
        return not button

    def go_on(text):
        window.see(".unfinished", "Your edit of turn 1 is not finished")
        eventually(is_taken_up, True)
        window.see(".editor textarea:focus")
        window.expect(".unfinished")
        assert window.script(VALUE, ".editor textarea") == text

    log.rename("Buoy again")
    window.expect("h1", "Buoy again")
    window.type(" fathoms")
    eventually(lambda: window.script(VALUE, ".editor textarea:focus"), "Four fathoms")

    window.click(".transcript-frame > button")
    window.expect(".editor")
    go_on("Four fathoms")

    window.open("Dock")
    window.expect(".editor, .unfinished")
    window.open("Buoy again")
    go_on("Four fathoms")

    palette(window, "reroll")
    window.press("Return")
    window.expect("h1", "Buoy again (v2)")
    window.press("ctrl+bracketleft")
    go_on("Four fathoms")

    window.click(".editor button", "Make version")
    window.expect(".reply .markdown", "Four fathoms")
    window.press("ctrl+bracketleft")
    window.see(".reply", "Reply in Buoy")
    window.expect(".editor, .unfinished")


def test_a_key_on_more_than_twenty_rows_asks_and_uses_up_the_selection(launch, staged):
    for number in range(16):
        staged.add("gamma", f"Note {number:02}")
    staged.write_registry()
    window = launch("--home", staged.path)
    selected = "main .batch:not([hidden]) p"

    def select_all(page, count):
        window.press(page)
        window.see(".table-view:focus .row")
        window.press("ctrl+a")
        window.see(selected, f"{count} selected")

    select_all("ctrl+2", 21)
    for key, question in {"e": "Archive all 21", "Delete": "Move 21", "p": "Pin all 21"}.items():
        window.press(key)
        window.see("#modal-title", question)
        window.press("Return")
        window.expect("dialog[open]")
        window.see("main .list:focus")
    palette(window, "delete")
    window.see(".palette [role=group]:last-child:not(:first-child)[aria-label='On all at once']", "21 selected")
    assert window.texts("[aria-label='On all at once'] [aria-selected=true]") == []
    window.press("Escape")
    window.expect(".palette")
    assert not (staged.path / "moorage").exists()

    window.press("ctrl+4")
    window.see("h1", "Trash")
    window.press("ctrl+2")
    window.see(".table-view:focus .row")
    window.expect(selected)

    select_all("ctrl+2", 21)
    window.press("e")
    window.click(".modal .primary", "Archive")
    window.see(".toast", "Archived 21")
    window.expect(selected)

    select_all("ctrl+3", 21)
    window.press("e")
    window.see("#modal-title", "Restore all 21")
    window.press("Escape")
    window.expect("dialog[open]")
    window.click("main [id$=session-00001] .row-check")
    window.see(selected, "20 selected")
    window.press("e")
    eventually(lambda: staged.marked("archived"), ["Buoy"])
    window.see(".toast", "Restored 20")
    window.press("ctrl+z")
    window.see("h1", "21 conversations")
    window.expect(selected)


@pytest.mark.parametrize("tab", ["Conversation", "Timeline"])
def test_escape_keeps_a_changed_edit_as_unfinished(window, tab):
    window.open("Buoy")
    window.click("[role=tab]", tab)

    def edit():
        window.click("[aria-label='Edit the reply']")
        window.see(".editor textarea:focus")

    edit()
    window.press("Escape")
    window.expect(".editor, .unfinished")

    edit()
    window.press("ctrl+a")
    window.fill("Four")
    for go_on in (lambda: window.click(".unfinished button", "Continue editing"), edit):
        window.press("Escape", "Escape")
        window.expect(".editor")
        window.see(".unfinished", "Your edit of turn 1 is not finished")
        go_on()
        eventually(lambda: window.script(VALUE, ".editor textarea:focus"), "Four")
        window.expect(".unfinished")

    window.press("Escape")
    window.click(".unfinished button", "Discard")
    edit()
    assert window.script(VALUE, ".editor textarea") == "Reply in Buoy"


def test_nothing_rings_the_transcript_and_only_tab_marks_its_edge(window):
    marks = """const style = getComputedStyle(document.querySelector(".transcript:focus"));
        return [style.outlineStyle, style.boxShadow !== "none"]"""
    palette(window, "Buoy")
    window.press("Return")
    window.see(".transcript:focus .reply")
    window.press("ctrl+z")
    window.see(".toast")
    assert window.script(marks) == ["none", False]
    window.press("Tab", "shift+Tab")
    window.settle()
    assert window.script(marks) == ["none", True]
