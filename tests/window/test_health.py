"""The Health page: rescuing a home that DSH cannot start on, and following a folder that has moved."""

import codecs
import fcntl
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from support.cli import binary

from .window import eventually


def append(log, data):
    log.file.write_bytes(log.file.read_bytes() + data)


def add_chart(log):
    """A block that no model takes."""
    card = {"id": "card", "role": "user", "source": {"kind": "plugin:demo"}, "content": [{"type": "demo-chart"}]}
    log.append({"type": "user/message", "surfaceOp": "append", "data": card})


@contextmanager
def dsh_running(staged):
    """A held lease stands for it."""
    with staged.logs["Anchor"].file.with_name("session.lock").open("w") as lease:
        fcntl.flock(lease, fcntl.LOCK_EX)
        yield


def open_health(launch, staged):
    window = launch("--home", staged.path)
    window.click(".page-link", "Health")
    return window


@pytest.mark.packaged
def test_a_broken_home_is_rescued(launch, staged):
    junked = [staged.add("beta", f"Junk {number}") for number in range(6)]
    staged.write_registry()
    for log in junked:
        append(log, b"not a frame")
    anchor, buoy, cleat = (staged.logs[title].file.parent for title in ("Anchor", "Buoy", "Cleat"))
    anchor.rename(staged.project("beta") / anchor.name)
    shutil.rmtree(buoy)
    (trash := staged.path / "sessions" / ".trash").mkdir()
    cleat.rename(trash / cleat.name)
    staged.registry_file.write_bytes(codecs.BOM_UTF8 + staged.registry_file.read_bytes())

    window = launch("--home", staged.path)
    window.expect(".health-link[data-urgent] .count", "9")
    window.click(".banners button", "Show in Health")
    window.expect(".health h2", "DSH cannot start", "Cannot be opened or continued")
    window.click(".health-title button", "Sync records")
    window.expect(".synced", "Records synced: 10 scanned, 0 added, 1 removed, 2 corrected.")
    window.expect(".health h3", "Another program’s trash is in DSH’s way", "A log ends in bytes that are no part of it")

    window.click("[data-kind=in-foreign-trash] button", "Repair…")
    window.click(".remedy", "Put it back")
    window.click(".modal .primary:enabled")
    window.expect(".health h2", "Cannot be opened or continued")
    assert staged.stored_in("alpha") == {"Anchor", "Cleat"}
    assert staged.members("alpha") == ["Anchor", "Cleat"]

    window.click(f".sidebar [id$='{junked[5].id}'] .row-warning")
    window.expect(".finding-subject", "Junk 5")
    window.click(".standing button", "Show all")
    window.click(".findings-more")
    window.expect(".finding-subject", *(f"Junk {number}" for number in range(6)))
    window.click(".findings button", "Repair all 6")
    window.expect(".modal .notice", "What the model is sent stays the same. 66 unreadable bytes are left out.")
    window.click(".modal .primary:enabled")
    window.see(".toast", "Repaired 6 conversations")
    window.see(".empty-state", "All is well")
    window.expect(".row-warning")

    window.click(".toast-action", "Undo")
    window.expect(".health-link .count", "6")
    assert all(log.file.read_bytes().endswith(b"not a frame") for log in junked)


def test_what_a_repair_changes_is_shown_before_and_named_after(launch, staged):
    log = staged.add("beta", "Torn")
    log.turn("Second <b>prompt</b>", "Second reply")
    start = log.file.stat().st_size
    log.turn("Third prompt", "Third reply")
    log.turn("Fourth prompt", "Fourth reply")
    staged.write_registry()
    data = bytearray(log.file.read_bytes())
    data[start + 40] ^= 0x10
    log.file.write_bytes(data)
    carded = staged.add("beta", "Carded")
    card = {
        "id": "card",
        "role": "user",
        "source": {"kind": "plugin:demo"},
        "content": [{"type": "demo-card", "text": "<b>Sunny</b>"}],
    }
    carded.append(
        {
            "type": "user/message",
            "surfaceOp": "append",
            "data": card | {"content": [*card["content"], {"type": "demo-chart"}]},
        }
    )
    staged.write_registry()
    log.file.parent.rename(staged.project("alpha") / log.id)
    told = ["What followed this reply cannot be read, and stays lost", "It becomes turn 3, and later turns follow"]

    window = launch("--home", staged.path)
    window.click(".banners button", "Show in Health")
    window.see("[data-kind=misplaced] .finding-subject", "Torn")
    window.expect("[data-kind=bad-frame] .differences p", *told)
    window.expect("[data-kind=refused-content] ins", "<b>Sunny</b> [demo-chart block]")
    window.click("[data-kind=bad-frame] button", "Repair…")
    window.expect(".modal .differences p", *told)
    window.expect(".modal .repair-subject", "Torn")
    window.expect(".modal .differences blockquote", "Second reply")
    window.click(".modal .primary:enabled")

    window.see(".modal .tallies, .modal .report .badge.success")
    window.expect(".modal .differences p", *told)
    assert log.file.exists()
    window.see(".toast", "Repaired “Torn”")
    window.click(".modal button", "Undo")
    eventually(log.file.read_bytes, data)


def test_a_long_list_of_changes_leaves_the_buttons_in_sight(launch, staged):
    titles = [f"Carded {number}" for number in range(51)]
    for title in titles:
        add_chart(staged.add("beta", title))
    staged.write_registry()
    window = open_health(launch, staged)
    window.resize(760, 480)
    window.click(".findings button", "Repair all 51")
    window.expect(".modal .repair-differences h3", *titles[:50])
    window.expect(".modal .repair-differences .hint", "1 more conversation changes. Its finding says how.")
    bottom = "document.querySelector('{}').getBoundingClientRect().bottom".format
    assert window.script(f"return {bottom('.modal .primary')} < {bottom('.modal')}")
    window.press("Escape")

    window.click(".finding-line .button", "Repair…")
    window.click(".modal .primary:enabled")
    window.click(".findings button", "Repair all 50")
    window.expect(".modal .repair-differences h3", *titles[1:])
    window.expect(".modal .repair-differences .hint")
    window.click(".modal .primary:enabled", "Repair 50")
    window.see(".empty-state", "All is well")


def test_a_cure_that_waits_is_marked_and_not_offered_again(launch, staged, environment):
    buoy, cleat, dock = (staged.logs[title] for title in ("Buoy", "Cleat", "Dock"))
    add_chart(buoy)
    sound = cleat.file.read_bytes()
    for log in (buoy, cleat, dock):
        append(log, b"not a frame")
    junk = "[data-kind=trailing-junk]"
    offers = f"{junk} :is(.button:not(.quiet), .state-badge)"

    with dsh_running(staged):
        window = open_health(launch, staged)
        window.expect(offers, "Repair all 3…", "Repair…", "Repair…", "Repair…")
        window.click(f"{junk} li .button", "Repair…")
        window.click(".modal .primary:enabled")
        window.click(".modal button", "No thanks")
        window.expect(offers, "Repair all 2…", "Waiting", "Repair…", "Repair…")
        window.expect("[data-kind=refused-content] :is(.button:not(.quiet), .state-badge)", "Waiting")
        window.expect(".health-waiting strong", "Waiting to repair “Buoy”")
        window.click_at(window.row("Buoy"), button=3)
        window.see("[role=menuitem]", "Show in Health")
        assert window.texts("[role=menuitem]", "Repair") == []
        window.press("Escape")

        window.click(f"{junk} button", "Repair all 2")
        window.click(".modal .primary:enabled")
        window.expect(offers, *["Waiting"] * 4)
        window.expect(".health-waiting strong", "3 repairs are waiting")
        window.click(".health-waiting button", "Details")
        window.expect(".card-title", "Waiting to repair “Buoy”", "Waiting to repair 2 conversations")
        window.click(".card:nth-child(2) button.button", "Cancel")
        window.expect(".card-title", "Waiting to repair “Buoy”")
        window.click(".page-link", "Health")
        window.expect(offers, "Repair all 2…", "Waiting", "Repair…", "Repair…")

        window.click(f"{junk} li .button", "Repair…")
        window.click(".modal .primary:enabled")
        window.expect(offers, "Repair…", "Waiting", "Waiting", "Repair…")
        cleat.file.write_bytes(sound)
        # The window tries the queue again when that changes.
        cancel = [binary("moorage-cli"), "--home", staged.path, "--yes", "queue", "cancel", buoy.id]
        subprocess.run(cancel, env=environment, check=True)
        window.see(".toast", "Did not repair “Cleat”")
        window.expect(offers, "Repair all 2…", "Repair…", "Repair…")
        window.expect(".health-waiting")


def test_a_sync_and_a_relink_that_wait_are_marked(launch, staged):
    staged.workspaces["alpha"].append("session-ghost")
    staged.write_registry()
    (staged.root / "beta").rename(staged.root / "gamma")
    with dsh_running(staged):
        window = open_health(launch, staged)
        window.click(".health-title .primary", "Sync records")
        window.click(".modal button", "No thanks")
        window.expect(".findings > header > :is(.button, .state-badge)", "Relink…", "Waiting")
        window.expect(".health-title .primary")
        window.click(".findings button", "Relink…")
        window.see(".modal input:focus")
        window.type(str(staged.root / "gamma"))
        window.click(".modal .primary:enabled")
        window.expect(".findings > header > :is(.button, .state-badge)", "Waiting", "Waiting")


@pytest.mark.chromium
def test_the_sidebar_says_that_a_relink_waits_and_offers_it_again_once_it_is_cancelled(launch, staged):
    (staged.root / "beta").rename(staged.root / "gamma")
    with dsh_running(staged):
        window = launch("--home", staged.path)
        window.click(".sidebar .group .row-warning")
        window.see(".modal input:focus")
        window.fill(str(staged.root / "gamma"))
        window.click(".modal .primary:enabled")
        window.click(".modal button", "No thanks")
        window.click(".sidebar .group [aria-label='Waiting to relink beta']")
        window.expect(".card-title", "Waiting to relink beta")
        window.click_at(window.row("beta"), button=3)
        window.see("[role=menuitem]", "Waiting to relink beta")
        assert window.texts("[role=menuitem]", "Relink") == []
        window.press("Escape")
        window.expect(".menu")

        window.click(".card button.button", "Cancel")
        window.see(".sidebar .group [aria-label*='folder is missing']")
        window.choose("beta", "Relink…")
        window.see(".modal h2", "Relink “beta”")


def test_what_nothing_watches_is_checked_again_on_focus_and_by_a_preview(launch, staged):
    logs = [staged.logs[title] for title in ("Anchor", "Buoy", "Cleat")]
    sound = [log.file.read_bytes() for log in logs]
    for log in logs:
        add_chart(log)
    window = launch("--home", staged.path)
    # The check that a launch makes by itself must be over, or it would find what follows.
    window.expect(".health-link .count", "3")
    window.click(".page-link", "Health")
    window.see(".health-title small", "Checked 5 conversations")

    shown = window.desktop.run("xdotool", "getactivewindow").strip()
    window.input("windowminimize", "--sync", shown)
    eventually(lambda: window.script("return document.hasFocus()"), False)
    logs[0].file.write_bytes(sound[0])
    window.expect(".finding-subject", "Anchor", "Buoy", "Cleat")
    window.input("windowactivate", "--sync", shown)
    window.expect(".finding-subject", "Buoy", "Cleat")
    window.see(".health-title small", "Checked 5 conversations")

    logs[1].file.write_bytes(sound[1])
    window.click(".findings button", "Repair all 2")
    window.expect(".modal .report p", "Cleat", "Buoy")
    window.expect(".modal .report small", "That finding no longer holds. Check again.")
    window.expect(".finding-subject", "Cleat")
    window.click(".modal .primary:enabled", "Repair")
    window.expect(".modal .report:not(.repair-preview *) p", "Buoy", "Cleat")


def test_what_goes_to_the_trash_is_not_called_repaired(launch, staged):
    staged.logs["Dock"].file.write_bytes(bytes(4096))
    window = launch("--home", staged.path)
    window.click(".page-link", "Health")
    window.click("[data-kind=unreadable] button", "Repair…")
    window.click(".modal .primary:enabled")
    window.see(".toast", "to the trash")


def test_a_workspace_is_relinked_to_its_renamed_folder(launch, staged):
    (staged.root / "beta").rename(staged.root / "gamma")
    window = launch("--home", staged.path)
    window.expect(".health-link .count", "1")

    window.choose("beta", "Relink…")
    window.see(".modal h2", "Relink “beta”")
    window.press("Escape")
    window.click(".page-link", "Health")
    window.click(".findings button", "Relink…")
    window.see(".modal input:focus")
    window.type(str(staged.root / "gam"))
    window.see(".verdict", "There is no such folder")
    window.type("ma")
    window.see(".verdict", "2 conversations will follow")
    window.press("Return")

    window.see(".toast", "Relinked beta")
    window.expect(".modal, .findings, .row-warning")
    assert staged.registry()["tables"]["workspaces"]["beta"]["path"] == str(staged.root / "gamma")
    assert staged.stored_in("gamma") == {"Dock", "Ferry"}
    window.press("ctrl+z")
    eventually(lambda: staged.stored_in("beta"), {"Dock", "Ferry"})
