"""Times the Health page and a repair's preview in the window."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from window.desktop import Desktop

from .commands import Moorage
from .health import spoil_a_hundredth
from .timing import Figures, medians
from .windows import App, launch

SAMPLE_SECONDS = 0.25

OPENING = """
const link = await until(".health-link button");
return timed(() => (link.click(), until(".findings")));"""
PREVIEWING = """
const button = await until(`[data-kind=bad-frame] ${arguments[0]} .button:not(.quiet)`);
const seconds = await timed(() => (button.click(), until(".modal .primary:enabled")));
document.querySelector(".modal-buttons .button").click();
await until("body:not(:has(.modal))");
return seconds;"""


def peak_while_opening(app: App) -> float:
    """Sampling takes time from the check, so this launch is not timed."""
    with ThreadPoolExecutor() as pool:
        opening, peak = pool.submit(app.run, OPENING), app.pss()
        while wait([opening], SAMPLE_SECONDS).not_done:
            peak = max(peak, app.pss())
        opening.result()
    return max(peak, app.pss())


def on_damage(desktop: Desktop, home: Path, scratch: Path, runs: int) -> Figures:
    moorage = Moorage.on_copy_of(home, scratch / "health-window")
    spoil_a_hundredth(moorage.home)
    os.sync()

    def first() -> Figures:
        shutil.rmtree(moorage.cache, ignore_errors=True)
        with launch(desktop, moorage) as app:
            return {"first health": app.run(OPENING)}

    def known() -> Figures:
        with launch(desktop, moorage) as app:
            figures = {"known health": app.run(OPENING)}
            app.settle()
            return figures | {"preview one": app.run(PREVIEWING, "li"), "preview all": app.run(PREVIEWING, "> header")}

    figures = medians(runs, first)
    shutil.rmtree(moorage.cache, ignore_errors=True)
    with launch(desktop, moorage) as app:
        figures["health peak MB"] = peak_while_opening(app)
        app.settle()
    return figures | medians(runs, known)
