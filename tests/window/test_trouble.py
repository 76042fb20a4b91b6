"""A background job that fails is said in the window, and logged without anything of the user's."""

import re
from pathlib import Path

from .window import eventually

LINE = r"[0-9TZ:-]+ window [0-9.]+ WARN [\w/.-]+\.rs:\d+( (job|code|error)=[A-Za-z-]+)*"


def log_of(environment):
    return Path(environment["HOME"], ".local", "state", "moorage", "moorage.log")


def test_an_index_that_fails_from_the_start_is_said_until_it_works(launch, staged, environment, desktop):
    obstacle = Path(environment["XDG_CACHE_HOME"], "moorage")
    obstacle.write_text("in the way")
    window = launch("--home", staged.path)
    window.see(".trouble", "Search may miss recent conversations")
    window.driver.refresh()
    window.see(".trouble .notice-path", str(obstacle))

    log = log_of(environment)
    with desktop.file_manager() as shown:
        window.click(".trouble button", "Show log")
        eventually(lambda: shown, [log.as_uri()])
    assert "job=Indexer code=io error=NotADirectory" in log.read_text()

    obstacle.unlink()
    window.click(".trouble button", "Try again")
    window.expect(".trouble")
    window.press("ctrl+shift+f")
    window.see(".search input:focus")
    window.type("reply in dock")
    window.expect(".hit-title", "Dock")


def test_a_queue_that_fails_is_said_until_it_works_and_the_log_names_nothing(window, staged, environment):
    window.choose("Buoy", "Pin")
    window.see(".toast", "Pinned")
    assert not log_of(environment).exists()

    queue = staged.path / "moorage" / "queue.json"
    queue.write_text(f'{{"version": "Buoy {staged.logs["Buoy"].id}"}}')
    window.see(".trouble", "The changes that are waiting cannot be made")
    assert len(window.texts(".banners .notice")) == 1
    window.click(".trouble button", "Show in Health")
    window.expect(".health h3", "Moorage’s queue is damaged")

    lines = log_of(environment).read_text().splitlines()
    assert [line for line in lines if "job=Queue code=own-data-unreadable" in line] != []
    assert [line for line in lines if not re.fullmatch(LINE, line)] == []
    private = ("Buoy", staged.logs["Buoy"].id, staged.root.parent.name, "queue.json")
    assert [word for word in private if word in "".join(lines)] == []

    window.click(".findings button", "Repair…")
    window.click(".modal .primary:enabled")
    window.see(".empty-state", "All is well")
    window.open("Anchor")
    window.expect(".banners .notice")


def test_a_home_that_disappears_is_said_until_it_is_back(window, staged, environment):
    window.open("Buoy")
    away = staged.path.rename(staged.root / "away")
    window.see(".trouble", "The DSH home is gone")
    window.expect(".trouble .notice-path", str(staged.path))
    assert "job=Home code=home-missing" in log_of(environment).read_text()
    window.expect(".empty-state h2", "Waiting for the DSH home")
    window.press("e", "Delete")
    window.settle()
    assert window.texts(".toast") == []
    assert not staged.path.exists()

    away.rename(staged.path)
    window.expect(".trouble")
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"], beta=["Dock", "Ferry"])
    window.see(".reply", "Reply in Buoy")
    staged.logs["Buoy"].turn("Still there?", "Back again")
    window.see(".reply", "Back again")


def test_two_troubles_are_two_slim_banners(launch, staged, environment):
    Path(environment["XDG_CACHE_HOME"], "moorage").write_text("in the way")
    (staged.path / "moorage").mkdir()
    (staged.path / "moorage" / "queue.json").write_text("not JSON")
    window = launch("--home", staged.path)
    window.see(".trouble + .trouble")
    first, second = window.script(
        "return [...document.querySelectorAll('.trouble')].map((it) => it.getBoundingClientRect().toJSON())"
    )
    assert first["bottom"] < second["top"]
    assert second["bottom"] - first["top"] <= 110
