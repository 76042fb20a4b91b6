import os
from contextlib import ExitStack
from functools import partial

import pytest

from rigs import system

from .chromium import start_chromium
from .desktop import start_desktop
from .panel import start_notifications, start_tray
from .staged import StagedHome
from .window import open_window


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    with start_desktop(tmp_path_factory.mktemp("desktop")) as desktop:
        yield desktop


@pytest.fixture(scope="session")
def open_in_engine(request, desktop, tmp_path_factory):
    """What opens the window in the engine that `--engine` names."""
    if request.config.getoption("engine") == "chromium":
        with start_chromium(desktop, tmp_path_factory.mktemp("chromium")) as chromium:
            yield chromium.open_window
    else:
        yield partial(open_window, desktop)


@pytest.fixture
def notifications(desktop, tmp_path):
    with start_notifications(desktop, tmp_path) as notifications:
        yield notifications


@pytest.fixture
def tray(desktop):
    with start_tray(desktop) as tray:
        yield tray


@pytest.fixture
def environment(tmp_path):
    """That of the app. A test may change it before it launches."""
    return system.environment(tmp_path / "user", tmp_path / "tmp")


@pytest.fixture
def opened_links(environment, tmp_path):
    """Puts a browser on the app's PATH, and gives the links that it has been handed."""
    browser, record = tmp_path / "bin" / "xdg-open", tmp_path / "bin" / "links"
    browser.parent.mkdir()
    browser.write_text('#!/bin/sh\nprintf "%s\\n" "$1" >> "$(dirname "$0")/links"\n')
    browser.chmod(0o755)
    record.touch()
    environment["PATH"] = f"{browser.parent}{os.pathsep}{environment['PATH']}"
    return lambda: record.read_text().splitlines()


@pytest.fixture
def launch(open_in_engine, environment):
    """Opens the window with these arguments, and closes the one that it opened before."""
    with ExitStack() as stack:

        def launch(*arguments):
            stack.close()
            return stack.enter_context(open_in_engine(environment, *arguments))

        yield launch


@pytest.fixture
def staged(tmp_path):
    home = StagedHome(tmp_path.resolve() / "s")
    for workspace, titles in {"alpha": ["Anchor", "Buoy", "Cleat"], "beta": ["Dock", "Ferry"]}.items():
        for title in titles:
            home.add(workspace, title)
    home.write_registry()
    return home


@pytest.fixture
def window(launch, staged):
    window = launch("--home", staged.path)
    window.expect_sidebar(alpha=["Anchor", "Buoy", "Cleat"], beta=["Dock", "Ferry"])
    return window
