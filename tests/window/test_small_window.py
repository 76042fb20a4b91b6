"""The smallest window, in which menus and dialogs have scrollbars and pages have little room."""

import pytest

from .layout import faults_of_layout
from .window import SMALLEST, eventually

pytestmark = pytest.mark.chromium

SCROLLED = "return document.querySelector(arguments[0]).scrollTop > 0"
# A point of its scrollbar's thumb, which is at the top. None while it has no scrollbar.
THUMB = """
const scroller = document.querySelector(arguments[0]);
const { right, top } = scroller.getBoundingClientRect();
const width = scroller.offsetWidth - scroller.clientWidth;
return width > 0 ? [right - width / 2, top + 24] : null;"""


@pytest.fixture
def small(launch, staged):
    """Opens the window, once the test has filled the home."""

    def small(archived=()):
        staged.write_registry(archived)
        window = launch("--home", staged.path)
        window.resize(*SMALLEST)
        return window

    return small


def drag_scrollbar(window, selector):
    window.wait_for_clicks()
    eventually(lambda: window.script(THUMB, selector) is not None, True)
    x, y = window.script(THUMB, selector)
    window.move((x, y))
    window.input("mousedown", 1)
    window.move((x, y + 60))
    eventually(lambda: bool(window.texts(selector)) and window.script(SCROLLED, selector), True)
    window.input("mouseup", 1)
    window.settle()


def test_a_menu_is_scrolled_by_its_scrollbar_and_keeps_its_keys(small, staged):
    for number in range(30):
        staged.add(f"project-{number:02}", f"Note {number}")
    window = small()
    window.press("ctrl+2")
    window.click(".filter-bar .chip", "Workspace")
    window.see("[role=menuitem]:focus")
    drag_scrollbar(window, ".menu")
    window.press("End")
    window.expect("[role=menuitem]:focus", window.texts("[role=menuitem]")[-1])
    window.click_at((20, 20))
    window.expect(".menu")


def test_a_dialog_is_scrolled_by_its_scrollbar_and_closed_by_a_click_beside_it(small):
    window = small()
    window.press("ctrl+slash")
    window.see(".shortcuts kbd")
    drag_scrollbar(window, ".modal")
    window.see(".modal :focus")
    window.click_at((SMALLEST[0] - 8, 200))
    window.expect(".modal")


def test_typing_goes_on_after_the_palette_was_scrolled_by_its_scrollbar(small):
    window = small()
    window.press("ctrl+k")
    window.see(".palette input:focus")
    drag_scrollbar(window, ".palette [role=listbox]")
    window.enter("Ferry")
    window.expect("h1", "Ferry")


def test_a_dialog_starts_on_a_control_and_not_on_the_list_that_scrolls_around_it(small):
    window = small()
    window.open("Buoy")
    # The second time, the presets are there from the start.
    window.press("c")
    window.see(".preset")
    window.press("Escape")
    window.see(".sidebar .list:focus")
    window.press("c")
    window.see(".preset input:focus")
    assert window.script(THUMB, ".presets")


def test_a_long_edit_in_the_timeline_fits_with_its_buttons(small, staged):
    staged.logs["Buoy"].turn("Go on", "\n\n".join(["A long reply."] * 40))
    staged.logs["Buoy"].turn("And then?", "Nothing")
    window = small()
    window.open("Buoy")
    window.click("[role=tab]", "Timeline")
    window.click_at(window.row("Buoy"))
    window.press("p")
    window.see(".toast", "Pinned")
    window.click("[data-turn='2'] [aria-label='Edit the reply']")
    window.see(".editor textarea:focus")
    window.see(".files-note")
    window.type("More.")
    window.see(".editor .primary:enabled")
    assert window.script("return document.querySelector('.workbench').getBoundingClientRect().top") == 0
    assert faults_of_layout(window) == []

    window.click(".editor button", "Make version")
    window.expect(".version-text > span", "Original", "Reply edited in turn 2")
    window.point(".version-row[aria-current]")


def test_large_counts_are_whole(small, staged):
    for number in range(1000):
        staged.add("beta", f"Row {number}")
    window = small(archived=[staged.logs["Row 0"].id])
    window.press("ctrl+2")
    window.see("h1 small", "1,005 conversations")
    window.see(".table-view:focus .row")
    window.press("ctrl+a")
    window.see(".batch p", "1,005 selected")
    assert faults_of_layout(window) == []
    window.press("ctrl+5")
    window.see("h1 small", "Checked 1,005 conversations")
    assert faults_of_layout(window) == []
