"""Files and Markdown out of the window, and that hostile text stays inert on every way out."""

import json
import stat
from pathlib import Path

import pytest

from support.cli import Cli
from support.files import differences, snapshot

from .staged import creation
from .window import eventually

pytestmark = pytest.mark.packaged

SYSTEMS_OWN = ("fontconfig", "gtk-", "mesa_", "recently-used")
OPTIONS = {"format": "Markdown", "messages_only": False, "turns": None, "keep_secrets": False}
HOSTILE_TITLE = "../<img src=x onerror=ran=1> $(touch ran) \x1b]0;x\x07"
HOSTILE_REPLY = "<script>ran=1</script> ![x](http://127.0.0.1:9/x) [y](javascript:ran=1) \x1b[2J"


@pytest.fixture
def downloads(environment):
    """Where the dialog starts."""
    folder = Path(environment["HOME"], "Downloads")
    folder.mkdir()
    Path(environment["XDG_CONFIG_HOME"], "user-dirs.dirs").write_text('XDG_DOWNLOAD_DIR="$HOME/Downloads"\n')
    return folder


def accept_dialog(window, key, form="Markdown"):
    if form:
        window.click(".export-form .segments label", form)
        window.click(".modal .primary")
    eventually(window.desktop.front_window, "Export")
    eventually(lambda: window.press(key) or window.desktop.front_window(), "Moorage")


def test_one_conversation_or_a_selection_is_exported(downloads, window, desktop):
    window.choose("Dock", "Export…")
    accept_dialog(window, "alt+s")
    window.see(".toast", "Exported 1 conversation")
    assert (downloads / "Dock.md").read_text().endswith("\n## You\n\nPrompt of Dock\n\n## Assistant\n\nReply in Dock\n")
    with desktop.file_manager() as shown:
        window.click(".toast-action", "Show in folder")
        eventually(lambda: shown, [(downloads / "Dock.md").as_uri()])

    window.open("Dock")
    window.press("shift+Down", "x")
    accept_dialog(window, "alt+o")
    window.see(".toast", "Exported 2 conversations")
    assert sorted(file.name for file in downloads.iterdir()) == ["Dock (2).md", "Dock.md", "Ferry.md"]


def test_a_page_of_some_turns_masks_its_key_and_a_patch_is_saved(downloads, window, staged):
    key = "sk-" + "4e1d" * 8
    staged.logs["Dock"].turn(f"Use {key}", "Stored.", creation("a.txt", "kelp\n"))
    window.open("Dock")
    window.see(".reply", "Stored.")
    window.choose("Dock", "Export…")
    window.click(".turn-range input")
    window.press("ctrl+a")
    window.fill("3")
    window.see(".modal .primary:disabled")
    window.press("ctrl+a")
    window.fill("2")
    accept_dialog(window, "alt+s", "HTML")
    window.see(".toast", "Exported 1 conversation, and masked 1 secret")
    page = (downloads / "Dock.html").read_text()
    assert [text in page for text in ("<ins>kelp</ins>", key, "Prompt of Dock")] == [True, False, False]

    window.click("[role=tab]", "Changes")
    window.click(".review-bar:not([hidden]) button", "Save patch")
    accept_dialog(window, "alt+s", None)
    window.see(".toast", "Saved the patch")
    assert (downloads / "Dock.patch").read_text().endswith("@@ -0,0 +1,1 @@\n+kelp\n")


@pytest.fixture
def downloads_in_the_home(downloads, staged):
    downloads.rmdir()
    downloads.symlink_to(staged.path / "storages")


def test_an_export_into_the_home_is_refused(downloads_in_the_home, window, staged):
    before = snapshot(staged.path)
    window.choose("Dock", "Export…")
    accept_dialog(window, "alt+s")
    window.see(".toast", "Choose another place")
    assert differences(before, snapshot(staged.path)) == []


def test_a_message_is_copied_whole_as_it_was_written(window, staged, desktop):
    reply = "## Plan\n\n- **one**\n\n" + "word " * 20_000 + "end"
    staged.logs["Dock"].turn("A *second* prompt", reply)
    window.open("Dock")

    def copy(place):
        window.click(f"[data-turn='2'] {place} [aria-label='Copy as Markdown']")
        window.settle()
        return desktop.clipboard()

    # While the transcript opens, a button can move from under the pointer.
    eventually(lambda: copy(".prompt"), "A *second* prompt")
    eventually(lambda: copy(".reply"), reply)


def test_hostile_titles_ids_and_markdown_stay_inert(downloads, launch, staged, environment, desktop, tmp_path):
    log = staged.add("alpha", HOSTILE_TITLE, session="../../'\"><img src=x onerror=ran=1>")
    log.turn("Go", HOSTILE_REPLY)
    staged.write_registry()
    window = launch("--home", staged.path)
    window.press("ctrl+k")
    window.click(".palette [role=option]", "$(touch ran)")
    window.see(".reply", "<script>")
    assert window.script("return [window.ran ?? null, document.querySelectorAll('img').length]") == [None, 1]

    window.press("ctrl+k")
    window.click(".palette [role=option]", "Export…")
    accept_dialog(window, "alt+s")
    window.see(".toast", "Exported 1 conversation")
    (file,) = downloads.iterdir()
    assert file.name == "__img src=x onerror=ran=1_ $(touch ran) ]0;x.md"
    assert r"\<script>ran=1\</script> \![x]" in file.read_text()
    assert r"\[y](javascript" in file.read_text()
    assert "\x1b" not in file.read_text()

    with desktop.file_manager() as shown:
        ask = "__TAURI__.core.invoke('call', { request: arguments[0] }).then(arguments[1], arguments[1])"
        for request in (
            {"Reveal": {"ids": [str(tmp_path)]}},
            {"Export": {"ids": ["../alpha"], "options": OPTIONS, "run": 1}},
        ):
            assert window.driver.execute_async_script(ask, request)["code"] == "no-such-session"
        ask = "__TAURI__.core.invoke(arguments[0], arguments[1]).then(() => 'allowed', String).then(arguments[2])"
        for command in ("opener|reveal_item_in_dir", "opener|open_path", "dialog|save", "clipboard-manager|read_text"):
            answer = window.driver.execute_async_script(ask, f"plugin:{command}", {"path": str(tmp_path)})
            assert "not allowed" in answer
    assert shown == []

    cli = Cli(staged.path, tmp_path / "user", tmp_path / "tmp")
    for words in (["list"], ["show", log.id], ["search", "script"]):
        printed = cli.run(*words).stdout
        assert "ran=1" in printed
        assert not {"\x1b", "\x07"} & set(printed)


def test_all_that_is_written_is_for_its_owner_only(downloads, launch, staged, environment):
    roots = [staged.path, Path(environment["HOME"])]
    before = {path for root in roots for path in root.rglob("*")}
    window = launch("--home", staged.path)
    window.choose("Dock", "Export…")
    accept_dialog(window, "alt+s")
    window.drag("Dock", window.row("alpha"))
    window.see(".toast", "Moved")
    window.choose("Buoy", "Delete")
    window.see(".toast", "to the trash")
    window.press("ctrl+k")
    window.click(".palette [role=option]", "Theme: Dark")
    settings = Path(environment["XDG_CONFIG_HOME"], "moorage", "settings.json")
    eventually(lambda: settings.exists() and json.loads(settings.read_text())["theme"], "dark")
    window.terminate()
    eventually(window.desktop.app_is_running, False)

    new = {path for root in roots for path in root.rglob("*")} - before
    # What lies in a closed folder is closed. GTK and the graphics driver keep their own files.
    ours = {path for path in new if path.parent not in new and not path.name.startswith(SYSTEMS_OWN)}
    assert {"moorage", "app.moorage.desktop", "Dock.md"} <= {path.name for path in ours}
    assert [path for path in ours if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
