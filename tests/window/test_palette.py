"""The command palette, the keyboard alone, and what the window remembers."""

from pathlib import Path

from .window import eventually

FIRST = ".palette [aria-selected=true] span"
FOCUS = """
const focused = document.activeElement;
const isMarked = (each) => each && getComputedStyle(each).outlineStyle !== "none";
const marks = [focused, focused.parentElement, focused.querySelector("[data-cursor]")];
return [focused.getAttribute("aria-label") ?? focused.textContent.trim(), marks.some(isMarked)];"""


def run(window, typed, first):
    window.press("ctrl+k")
    window.see(".palette input:focus")
    window.type(typed)
    window.expect(FIRST, first)
    window.press("Return")
    window.expect(".palette")


def test_the_palette_reaches_conversations_actions_and_search(window, staged):
    run(window, "ferr", "Ferry")
    window.expect("h1", "Ferry")
    run(window, "move to", "Move to…")
    window.see(".modal input:focus")
    window.enter("alp")
    window.expect_sidebar(alpha=["Ferry", "Anchor", "Buoy", "Cleat"])
    run(window, "archive", "Archive")
    eventually(lambda: staged.marked("archived"), ["Ferry"])
    window.see(".standing", "archived")
    run(window, "restore", "Restore")
    eventually(lambda: staged.marked("archived"), [])

    run(window, "theme dark", "Theme: Dark")
    eventually(lambda: window.script("return document.documentElement.dataset.theme"), "dark")
    run(window, "reply in dock", "Search everything for “reply in dock”")
    window.expect(".hit-title", "Dock")
    window.press("Return")
    window.expect("h1", "Dock")
    run(window, "find in", "Find in conversation")
    window.see(".find-bar input:focus")


def test_the_palette_has_all_of_a_selections_menu_and_acts_on_that_selection(window, staged):
    window.press("ctrl+2")
    window.click(".table-head:has(~ .list .row) input")
    window.click(".batch [aria-label='More actions']")
    window.see("[role=menuitem]")
    menu = window.texts("[role=menuitem] span")
    window.press("Escape", "ctrl+k")
    window.expect(".palette [aria-label='5 selected'] span", *menu)
    window.see(".palette input:focus")
    window.enter("archive")
    eventually(lambda: len(staged.marked("archived")), 5)


def test_the_palette_has_the_commands_of_the_page_and_of_the_toast(window, staged):
    window.open("Dock")
    run(window, "delete", "Delete")
    window.see(".toast", "to the trash")
    run(window, "undo", "Undo the latest change")
    window.see(".toast", "Undone")
    run(window, "all sess", "All sessions")
    run(window, "sort title", "Sort: Title")
    window.expect("main .row-title", "Anchor", "Buoy", "Cleat", "Dock", "Ferry")
    run(window, "act on all delete", "Act on all: Delete all")
    window.see(".toast", "5 conversations")
    run(window, "details", "Details")
    window.see(".modal .report p", "Anchor")
    window.press("Escape")
    window.expect(".modal")
    run(window, "history", "History")
    window.see(".history p", "Moved 5 conversations")
    window.press("ctrl+4")
    window.click("main .row", "Buoy")
    run(window, "restore", "Restore")
    window.expect_sidebar(alpha=["Buoy"])


def test_a_conversation_opened_from_a_table_takes_the_keys(window, staged):
    window.press("ctrl+2")
    window.see("main .list:focus .row")
    window.press("Return")
    window.see(".transcript:focus .reply")
    window.press("e")
    eventually(lambda: staged.marked("archived"), ["Anchor"])


def test_a_pointer_at_rest_does_not_choose_what_appears_under_it(window):
    window.press("ctrl+k")
    window.move(window.point("#choice-2"))
    window.expect(FIRST, "Cleat")
    at_rest = window.point("#choice-2")
    window.press("Escape", "ctrl+k")
    window.see(".palette input:focus")
    window.script(
        """const [clientX, clientY] = arguments[0].map(Math.round);
        document.querySelector("#choice-2").dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }))""",
        at_rest,
    )
    window.press("Down")
    window.expect(FIRST, "Buoy")


def test_the_palette_leaves_an_input_methods_keys_to_it(window):
    window.press("ctrl+k")
    window.see(".palette input:focus")
    for key in ("Enter", "Escape"):
        window.script(
            """const init = { key: arguments[0], isComposing: true, bubbles: true, cancelable: true };
            document.activeElement.dispatchEvent(new KeyboardEvent("keydown", init))""",
            key,
        )
    assert window.texts(FIRST) == ["Anchor"]
    window.press("Escape")
    window.expect(".palette")


def test_tab_goes_through_the_window_and_the_focus_always_shows(window):
    window.open("Dock")
    window.see(".reply")
    window.press("ctrl+shift+f")
    window.see(".search input:focus")
    stops = {}
    while "Branch from here" not in stops:
        window.script("window.earlier = document.activeElement")
        window.press("Tab")
        eventually(lambda: window.script("return document.activeElement !== window.earlier"), True)
        name, is_marked = window.script(FOCUS)
        stops[name] = is_marked
        assert name != "Search", stops
    assert {"Conversations", "Settings", "Sidebar width", "More actions", "Timeline", "Edit the prompt"} < set(stops)
    assert [name for name, is_marked in stops.items() if not is_marked] == []


def test_diagnostics_name_versions_and_findings_and_nothing_of_the_users(window, staged, desktop):
    log = staged.logs["Buoy"]
    log.file.write_bytes(log.file.read_bytes() + b"not a frame")
    window.see(".row-warning")
    window.press("ctrl+comma")
    window.click(".modal button", "Copy diagnostics")
    window.see(".toast", "Copied the diagnostics")
    text = desktop.clipboard()
    facts = dict(line.split(": ", 1) for line in text.splitlines())
    assert (facts["Conversations"], facts["Findings"]) == ("5 × v4", "1 × trailing-junk (cannot-open)")
    assert all(facts[name][0].isdigit() for name in ("Moorage", "Webview"))
    assert [word for word in ("Buoy", "alpha", log.id, staged.root.parent.name) if word in text] == []


def test_size_sidebar_and_selection_are_there_again(window, launch, staged, environment):
    window.resize(1000, 700)
    window.move(window.point(".resizer"))
    window.input("mousedown", 1, "mousemove", 400, 300, "mouseup", 1)
    window.click_at(window.row("alpha"))
    window.open("Ferry")
    layout = Path(environment["XDG_CONFIG_HOME"], "moorage", "layout.json")
    eventually(lambda: staged.logs["Ferry"].id in layout.read_text(), True)
    window.terminate()

    window = launch("--home", staged.path)
    window.expect("h1", "Ferry")
    window.expect(".sidebar [aria-selected=true] .row-title", "Ferry")
    window.expect_sidebar(alpha=[])
    sizes = "return [innerWidth, innerHeight, document.querySelector('.sidebar').offsetWidth]"
    eventually(lambda: window.script(sizes), [1000, 700, 400])
