"""Times the transcript, the Changes tab and the commands for changes and exports, on conversations full of edits."""

import random
from pathlib import Path

from selenium.webdriver import Remote

from window.chromium import start_chromium
from window.desktop import Desktop
from window.staged import StagedHome, creation, replacement, shell

from .commands import QUICK_RUNS, Moorage
from .timing import Figures, medians
from .windows import launch, run

TURNS, LINES, FILES = 1_000, 10_000, 60
OPEN = """
[...document.querySelectorAll(".sidebar .row")].find((row) => row.textContent.includes(arguments[0])).click();
await until("h1", (it) => it.textContent === arguments[0]);
document.querySelector("[role=tab]").click();
await until(".page .reply");"""
OPEN_CHANGES = """
const tabs = document.querySelectorAll("[role=tab]");
tabs[0].click();
await until(".page .reply");
return timed(() => (tabs[1].click(), until(".changed-file .line")));"""
# 120 px a frame is a fast turn of the wheel. It starts at four places, of which the last is the end.
SCROLL = """
const [frame, step] = [document.querySelector(arguments[0]), arguments[1]];
const next = () => new Promise(requestAnimationFrame);
const rest = () => new Promise((resolve) => setTimeout(resolve, 500));
const frames = [];
await rest();
for (const share of [0.1, 0.4, 0.7, 0.95]) {
    frame.scrollTop = frame.scrollHeight * share;
    await rest();
    await next();
    for (let count = 0, before = performance.now(); count < 150; count++) {
        frame.scrollTop += step;
        await next();
        frames.push((performance.now() - before) / 1000);
        before = performance.now();
    }
}
return frames.sort((a, b) => a - b);"""


def write_home(root: Path) -> StagedHome:
    rng, home = random.Random(18), StagedHome(root)

    def code(lines: int) -> list[str]:
        return [
            f'    let value_{rng.getrandbits(32):x} = compute("{at}", {rng.random():.4f});\n' for at in range(lines)
        ]

    files = {f"src/part_{number}.rs": code(200) for number in range(FILES)}
    many = home.add("alpha", "Many turns")
    many.turn("Begin", "Begun.", *(creation(path, "".join(lines)) for path, lines in files.items()))
    for turn in range(TURNS):
        path = rng.choice(list(files))
        lines, at = files[path], rng.randrange(190)
        old = "".join(lines[at : at + 8])
        lines[at + 3 : at + 5] = [lines[at + 3].replace("compute", "derive"), *code(2)]
        many.turn(f"Step {turn}", "That is **done**.", replacement(path, old, "".join(lines[at : at + 9])))
    whole = "".join(code(LINES // 2))
    long = home.add("alpha", "Long diff")
    long.turn(
        "Rename it", "Renamed.", shell("ls", ""), replacement("src/all.rs", whole, whole.replace("compute", "derive"))
    )
    home.write_registry()
    return home


def edits(desktop: Desktop, scratch: Path) -> Figures:
    home = write_home(scratch / "edits")
    moorage, many = Moorage.on_copy_of(home.path, scratch / "review"), home.logs["Many turns"].id
    moorage.ask("index")
    commands = {
        "changes": ["changes", many],
        "patch": ["changes", many, "--patch"],
        "export html": ["export", many, "--out", str(scratch / "many.html")],
        "export markdown": ["export", many, "--out", str(scratch / "many.md")],
        "show": ["show", many],
    }
    figures = medians(QUICK_RUNS, lambda: {name: moorage.seconds(*words) for name, words in commands.items()})
    with launch(desktop, moorage) as app:
        app.settle()
        app.run(OPEN, "Long diff")
        figures |= medians(QUICK_RUNS, lambda: {"long diff": app.run(OPEN_CHANGES)})
        figures |= scrolling(app.driver, "WebKit")
        figures |= medians(QUICK_RUNS, lambda: {"many changes": app.run(OPEN_CHANGES)})
    with (
        start_chromium(desktop, scratch) as chromium,
        chromium.open_window(moorage.env, "--home", moorage.home, profile="release") as window,
    ):
        window.driver.set_script_timeout(300)
        return figures | scrolling(window.driver, "Chromium")


def scrolling(driver: Remote, engine: str) -> Figures:
    """Leaves the changes by turn open."""
    run(driver, OPEN, "Many turns")
    frames = {"transcript": run(driver, SCROLL, ".transcript", -120)}
    run(driver, OPEN_CHANGES)
    run(driver, "document.querySelectorAll('.review-bar input')[1].click(); await until('.review-turn');")
    frames["changes"] = run(driver, SCROLL, ".review-files", 120)
    figures: Figures = {}
    for name, times in frames.items():
        figures |= {f"{engine} {name} frame": times[len(times) // 2], f"{engine} {name} worst frame": times[-1]}
    return figures
