"""The tray, closing the window, a second launch, and starting at login."""

import shlex
import subprocess
from pathlib import Path

import pytest

from support.cli import binary

from .conversations import start
from .desktop import running
from .staged import StagedHome
from .window import PATIENCE, eventually

pytestmark = pytest.mark.webkit_only("the tray, and closing and showing the app's own window")

MENU = ("Open Moorage", "Pause notifications", "Quit")


def windows(desktop):
    return len(desktop.run("xdotool", "search", "--onlyvisible", "--name", "^Moorage$", check=False).split())


def close(desktop):
    desktop.run("xdotool", "key", "alt+F4")
    eventually(lambda: windows(desktop), 0)


def test_the_tray_keeps_watch_and_leads_to_what_needs_the_user(make_home, tray, notifications, desktop, launch):
    home = make_home()
    with home.serve() as host:
        asking, other = (start(home, host, title) for title in ("Q&A_1", "Other"))
        host.say(asking, "Hello")
        window = launch("--home", home.path)
        tray.expect_menu(*MENU)
        calm = tray.picture()
        window.open("Q&A_1")
        close(desktop)

        host.send(asking, "Which one? [ask]")
        assert notifications.expect("Q&A_1", "Has a question · alpha") == "Which colour?"
        # The menu protocol doubles an underscore that marks no access key.
        tray.expect_menu("Q&A__1: Has a question", *MENU)
        eventually(lambda: tray.picture() == calm, False)

        tray.choose("Pause notifications")
        eventually(lambda: tray.is_checked("Pause notifications"), True)
        host.send(other, "May I? [approval]")
        eventually(lambda: "Other: Needs approval" in tray.items(), True)
        tray.choose("Other: Needs approval")
        eventually(lambda: windows(desktop), 1)
        window.expect("h1", "Other")
        window.click("[aria-label=Settings]")
        window.click(".settings-tabs button", "Notifications")
        window.click(".paused button", "Resume")
        eventually(lambda: tray.is_checked("Pause notifications"), False)

        close(desktop)
        for session in (asking, other):
            host.request("session/cancel", sessionId=session)
        tray.expect_menu(*MENU)
        eventually(tray.picture, calm)
        host.say(asking, "Carry on")
        assert notifications.expect("Q&A_1", "Finished · alpha") == "Reply to: Carry on"

    tray.click()
    eventually(lambda: windows(desktop), 1)
    window.is_open = False
    tray.choose("Quit")
    eventually(desktop.app_is_running, False)


def test_with_no_tray_closing_the_window_quits(window, desktop):
    window.is_open = False
    close(desktop)
    eventually(desktop.app_is_running, False)


def test_a_second_launch_shows_the_first_on_the_home_that_it_names(tray, window, desktop, environment, tmp_path):
    def launch_again(*arguments):
        command = [binary("moorage"), *arguments]
        subprocess.run(command, env=environment | desktop.environment, cwd=tmp_path, timeout=PATIENCE, check=True)

    window.open("Buoy")
    close(desktop)
    launch_again()
    eventually(lambda: windows(desktop), 1)
    window.expect("h1", "Buoy")

    launch_again("--home", "nowhere")
    window.see(".toast.problem", "There is no such folder")
    second = StagedHome(tmp_path.resolve() / "second")
    second.add("gamma", "Gull")
    second.write_registry()
    launch_again("--home", "second/home")
    eventually(window.sidebar, {"gamma": ["Gull"], "Ungrouped": []})


def test_started_at_login_it_is_only_in_the_tray(tray, window, desktop, environment, staged):
    window.press("ctrl+comma")
    window.click(".settings-tabs button", "Beside DSH")
    window.click(".option", "Start at login")
    entry = Path(environment["HOME"], ".config/autostart/Moorage.desktop")
    eventually(lambda: entry.exists() and "Terminal=" in entry.read_text(), True)
    (command,) = (line.removeprefix("Exec=") for line in entry.read_text().splitlines() if line.startswith("Exec="))
    window.click(".option", "Start at login")
    eventually(entry.exists, False)

    window.click(".option", "Keep watching")
    settings = Path(environment["XDG_CONFIG_HOME"], "moorage/settings.json")
    eventually(settings.exists, True)
    window.is_open = False
    close(desktop)
    eventually(desktop.app_is_running, False)

    tray.icons.clear()
    with running(*shlex.split(command), env=environment | desktop.environment | {"DSH_HOME": str(staged.path)}):
        tray.expect_menu(*MENU)
        assert windows(desktop) == 0
        tray.choose("Open Moorage")
        eventually(lambda: windows(desktop), 1)
