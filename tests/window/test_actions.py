"""Row actions, by menu and by keyboard."""

from support.files import read_log

from .window import eventually


def test_an_archived_conversation_can_be_read_and_restored_to_its_place(window, staged):
    window.choose("Buoy", "Archive")
    window.expect_sidebar(alpha=["Anchor", "Cleat"])
    assert staged.marked("archived") == ["Buoy"]

    window.click(".page-link", "Archive")
    window.click(".table-view .row", "Buoy")
    window.expect(".reply", "Reply in Buoy")
    window.click(".standing button", "Restore")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"])
    assert staged.marked("archived") == []


def test_a_range_is_archived_and_what_the_filter_leaves_is_restored(window, staged):
    window.open("Buoy")
    window.click_at(window.row("Dock"), holding="shift")
    window.press("e")
    window.see(".toast", "Archived 3 conversations")
    window.expect_sidebar(alpha=["Anchor"], beta=["Ferry"])

    window.click(".page-link", "Archive")
    window.expect(".table-view .row-title", "alpha", "Buoy", "Cleat", "beta", "Dock")
    window.click("main .search-field input")
    window.type("c")
    window.expect(".table-view .row-title", "alpha", "Cleat", "beta", "Dock")
    window.click(".table-head input")
    window.click(".batch button", "Restore")
    window.expect_sidebar(alpha=["Anchor", "Cleat"], beta=["Dock", "Ferry"])
    assert staged.marked("archived") == ["Buoy"]


def test_rename_ignores_the_keys_of_an_input_method(window, staged):
    window.open("Buoy")
    window.press("F2")
    window.see(".modal input:focus")
    window.type("Light")
    window.script("""
        for (const key of ["Enter", "Escape"]) {
            const event = new KeyboardEvent("keydown", { key, isComposing: true, bubbles: true, cancelable: true });
            document.activeElement.dispatchEvent(event);
        }""")
    window.type("house")
    window.press("Return")

    window.expect_sidebar(alpha=["Anchor", "Lighthouse", "Cleat"])
    window.expect(".modal")
    rows = read_log(staged.logs["Buoy"].file.parent)
    assert [row["data"]["title"] for row in rows if row["type"] == "session/title"] == ["Buoy", "Lighthouse"]


def test_a_pinned_conversation_comes_first(window, staged):
    window.choose("Cleat", "Pin")
    window.expect_sidebar(alpha=["Cleat", "Anchor", "Buoy"])
    assert staged.marked("pinned") == ["Cleat"]

    window.press("shift+F10")
    window.see("[role=menuitem]:focus", "Rename")
    window.press("Down")
    window.see("[role=menuitem]:focus", "Unpin")
    window.press("Return")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"])
    assert staged.marked("pinned") == []


def test_a_batch_that_partly_fails_reports_on_each_conversation(window, staged):
    staged.add("alpha", "Future", version=9)
    staged.write_registry()
    window.open("Cleat")
    window.click_at(window.row("Future"), holding="shift")
    window.drag("Cleat", window.row("beta"))
    window.see(".toast.problem", "1 not changed. A newer DSH wrote")
    window.expect(".report :is(p, .badge)", "Future", "Not changed", "Cleat", "Done")
    assert staged.stored_in("alpha") == {"Anchor", "Buoy", "Future"}


def test_copy_id_reaches_the_clipboard(window, staged, desktop):
    window.choose("Dock", "Copy ID")
    eventually(desktop.clipboard, staged.logs["Dock"].id)

    window.press("shift+Down", "ctrl+c")
    eventually(desktop.clipboard, f"{staged.logs['Dock'].id}\n{staged.logs['Ferry'].id}")


def test_reveal_reaches_the_file_manager(window, staged, desktop):
    with desktop.file_manager() as shown:
        window.choose("Dock", "Show in folder")
        eventually(lambda: shown, [staged.logs["Dock"].file.parent.as_uri()])


def test_without_a_file_manager_reveal_offers_the_path(window, staged, desktop):
    window.choose("Dock", "Show in folder")
    window.click(".toast.problem button", "Copy path")
    eventually(desktop.clipboard, str(staged.logs["Dock"].file.parent))


def test_the_sidebar_folds_and_resizes(window):
    window.click_at(window.row("alpha"))
    window.expect_sidebar(alpha=[], beta=["Dock", "Ferry"])
    window.expect(".group .count", "3", "2", "0")
    window.press("Right")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"])

    window.move(window.point(".resizer"))
    window.input("mousedown", 1, "mousemove", 400, 300, "mouseup", 1)
    eventually(lambda: window.script("return document.querySelector('.sidebar').offsetWidth"), 400)
