"""The command palette, the keyboard alone, and what the window remembers."""

import shutil
from pathlib import Path

import pytest

from .window import eventually

FIRST = ".palette [aria-selected=true] span"
FOCUS = """
const focused = document.activeElement;
const isMarked = (each) =>
    each && getComputedStyle(each)[each.matches(".transcript") ? "boxShadow" : "outlineStyle"] !== "none";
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
    window.press("ctrl+k")
    window.click(".palette [role=option]", "Act on all: Delete all")
    window.click(".modal .primary", "Move to the trash")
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
    run(window, "restore ferry", "Restore")
    window.expect_sidebar(beta=["Ferry"])


def test_typing_a_title_opens_it_and_does_nothing_to_it(window, staged):
    staged.logs["Dock"].rename("Delete old logs")
    window.open("Delete old logs")
    run(window, "pin", "Pin")
    window.see(".toast", "Pinned")
    run(window, "history", "History")
    window.see(".history p", "Pinned")
    run(window, "delete old", "Delete old logs")
    window.expect("h1", "Delete old logs")


def test_the_palette_copies_edits_retries_and_compares(window, staged, desktop):
    staged.logs["Dock"].turn("How deep is it?", "Sound it:\n\n```sh\nlead --line\n```")
    window.open("Dock")
    window.see(".reply pre")
    run(window, "copy reply 1", "Copy the reply as Markdown")
    eventually(desktop.clipboard, "Reply in Dock")
    run(window, "copy prompt", "Copy the prompt as Markdown")
    eventually(desktop.clipboard, "How deep is it?")
    run(window, "copy code", "Copy the code block")
    eventually(lambda: desktop.clipboard().strip(), "lead --line")

    run(window, "edit reply sound", "Edit the reply")
    window.see(".editor textarea:focus")
    window.press("ctrl+a")
    window.fill("Four fathoms")
    run(window, "edit prompt", "Edit the prompt")
    window.see(".toast", "not finished")
    run(window, "make", "Make version")
    window.expect(".reply .markdown", "Reply in Dock", "Four fathoms")
    run(window, "previous 2", "Previous version")
    window.see(".reply pre")
    run(window, "next ver", "Next version")
    window.expect("h1", "Dock (v2)")
    run(window, "compare", "Compare with")
    window.see(".compare ins", "fathoms")
    run(window, "compare right", "Compare on the right")
    window.see(".compare .empty-state", "No differences")
    run(window, "back", "Back to the timeline")
    window.see(".turn-prompt")

    run(window, "retry again 1", "Retry, and send the later prompts again")
    window.expect("h1", "Dock (v3)")
    run(window, "show conv", "Show the conversation")
    window.expect(".unsent .plain", "Prompt of Dock", "How deep is it?")


def test_the_palette_has_the_turns_in_sight_and_the_prompt_of_a_long_reply(window, staged):
    staged.logs["Dock"].turn("List the berths", "\n\n".join(f"Berth {number}" for number in range(80)))
    window.open("Dock")
    window.see(".reply", "Berth 79")
    window.press("ctrl+k")
    window.expect(
        ".palette [aria-label^='Turn '] [role=option]",
        "Edit the promptList the berths",
        "Copy the prompt as MarkdownList the berths",
        "Edit the replyBerth 0",
        "Copy the reply as MarkdownBerth 0",
        "Retry this turn",
        "Branch from here",
    )
    window.press("Escape")
    window.script("document.querySelector('.transcript').scrollTop = 0")
    run(window, "branch here 1", "Branch from here")
    window.expect("h1", "Dock (v2)")
    window.expect(".reply .markdown", "Reply in Dock")


def test_the_palette_filters_selects_undoes_any_change_and_repairs(window, staged):
    window.press("ctrl+2")
    run(window, "workspace beta", "Workspace: beta")
    window.expect("main .row-title", "Dock", "Ferry")
    run(window, "select all", "Select all")
    run(window, "archive", "Archive")
    eventually(lambda: sorted(staged.marked("archived")), ["Dock", "Ferry"])
    window.choose("Buoy", "Pin")
    window.see(".toast", "Pinned")
    run(window, "history", "History")
    window.see(".history p", "Pinned")
    run(window, "undo archived", "Undo")
    eventually(lambda: (staged.marked("archived"), staged.marked("pinned")), ([], ["Buoy"]))

    logs = [staged.logs[title].file for title in ("Anchor", "Cleat")]
    for log in logs:
        log.write_bytes(log.read_bytes() + b"not a frame")
    window.press("ctrl+5")
    window.see(".findings button", "Repair all 2")
    run(window, "repair anchor", "Repair…")
    window.expect(".modal .repair-subject", "Anchor")
    window.press("Escape")
    window.click(".finding-subject", "Cleat")
    window.see(".notice-with-cure")
    run(window, "repair", "Repair…")
    window.click(".modal .primary:enabled")
    eventually(lambda: [b"not a frame" in log.read_bytes() for log in logs], [True, False])


def test_a_command_whose_view_has_gone_does_nothing(window, staged):
    window.open("Dock")
    window.see(".reply")
    window.press("ctrl+k")
    window.see(".palette input:focus")
    window.fill("jump")
    shutil.rmtree(staged.logs["Dock"].file.parent)
    window.expect(".transcript")
    window.press("Return")
    window.see(".toast", "nothing was done")


def test_a_conversation_opened_from_a_table_takes_the_focus_and_the_palette(window, staged):
    window.press("ctrl+2")
    window.see(".table-view:focus .row")
    window.press("Return")
    window.see(".transcript:focus .reply")
    run(window, "archive", "Archive")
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


@pytest.mark.webkit_only("the size that is remembered is that of the app's own window")
def test_size_sidebar_and_selection_are_there_again(window, launch, staged, environment):
    window.resize(1000, 700)
    window.move(window.point(".resizer"))
    window.input("mousedown", 1, "mousemove", 400, 300, "mouseup", 1)
    window.click_at(window.row("alpha"))
    window.expect_sidebar(alpha=[])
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
    window.see(".transcript:focus .reply")
    assert window.script(FOCUS) == ["Transcript", False], "nothing is ringed before Tab is pressed"
    window.press("shift+Tab", "Tab")
    eventually(lambda: window.script(FOCUS), ["Transcript", True])
