"""Times requests, replies and workspace changes beside a running DSH with the companion."""

import time
from pathlib import Path

from rigs.wheels import host
from rigs.wheels.client import wait_for
from window.desktop import Desktop

from .commands import QUICK_RUNS, Moorage
from .peers import DSH
from .timing import Figures, medians
from .windows import IDLE_SECONDS, launch

# It returns at once, so that the wait for the card does not keep DSH from being asked.
EXPECT_CARD = """
await until("body", () => !document.querySelector(".request-card"));
window.cardAt = until(".request-card").then(() => Date.now());"""


def beside_dsh(desktop: Desktop, home: Path, scratch: Path) -> Figures:
    moorage = Moorage.on_copy_of(home, scratch / "inbox")
    moorage.ask("index")
    moorage.ask("companion", "install")
    (folder := scratch / "inbox" / "project").mkdir()
    with host.running(moorage.home, DSH) as dsh, launch(desktop, moorage) as app:
        wait_for("the companion", lambda: moorage.ask("companion", "status")["connected"])
        workspace = moorage.ask("workspace", "add", str(folder))["workspaceId"]
        session = dsh.client.request("session/create", workspaceId=workspace)["sessionId"]
        dsh.client.turn(session, "Hello")
        app.settle()

        def ask() -> Figures:
            app.run(EXPECT_CARD)
            figures = {"send": moorage.seconds("send", session, "--text", "Go on [approval]")}
            shown_at = app.run("return window.cardAt;")
            (request,) = moorage.ask("pending")["items"]
            return figures | {"card": (shown_at - request["askedAt"]) / 1000, "pending": moorage.seconds("pending")}

        def ask_and_answer() -> Figures:
            figures = ask()
            figures["answer"] = moorage.seconds("answer", moorage.ask("pending")["items"][0]["id"], "--reject")
            time.sleep(2)
            return figures

        def rename() -> Figures:
            took = moorage.seconds("workspace", "rename", workspace, "Renamed")
            moorage.ask("undo")
            return {"rename workspace": took}

        figures = medians(QUICK_RUNS, ask_and_answer) | medians(QUICK_RUNS, rename)
        ask()
        app.settle()
        before = app.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        return figures | {"waiting idle %": (app.cpu_seconds() - before) / IDLE_SECONDS * 100}
