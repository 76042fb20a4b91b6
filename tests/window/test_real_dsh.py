"""The window beside real DSH."""

import pytest


@pytest.mark.packaged
def test_dsh_accepts_what_the_window_did(launch, make_home):
    home = make_home()
    window = launch("--home", home.path)

    def title(label):
        window.click(f"[id$='{home.ids[label]}']")
        window.see(".path", home.ids[label])
        return window.texts("h1")[0]

    moved = title("renamed")
    window.drag(moved, window.row("项目-文档"))
    window.see(".toast", "Moved")
    title("error")
    window.press("e")
    window.see(".toast", "Archived")
    title("chat")
    window.press("F2")
    window.see(".modal input:focus")
    window.enter("Named in the window")
    window.see(".toast", "Renamed")
    window.click(".page-link", "Archive")
    window.click(f".table-view [id$='{home.ids['archived']}'] .row-menu")
    window.click("[role=menuitem]", "Restore")
    window.see(".toast", "Restored")

    listing = home.check().listing
    assert listing.workspace_of(home.ids["renamed"]) == home.workspaces["cjk"].id
    assert listing.sessions[home.ids["renamed"]].title == moved
    assert listing.sessions[home.ids["chat"]].title == "Named in the window"
    assert listing.archived == {home.ids["error"]}
    with home.serve() as host:
        assert host.tool_directory(home.ids["renamed"]) == home.workspaces["cjk"].path
