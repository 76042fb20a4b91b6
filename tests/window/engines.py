"""A pytest plugin: which engine draws the page, and which tests that leaves out."""

from collections import Counter
from typing import Any

import pytest

LEFT_OUT = pytest.StashKey[dict[str, int]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--engine",
        choices=("webkit", "chromium"),
        default="webkit",
        help="what draws the page in the window's tests: the app's own WebKitGTK, or Chromium as on Windows",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "main: one of the window's tests that CI also runs in Chromium")
    config.addinivalue_line(
        "markers", "webkit_only(reason): cannot apply in Chromium, and is counted as left out there"
    )


# Before `-m` and `-k`, so that the count says what Chromium never runs.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    reasons = {item: mark.kwargs["reason"] for item in items if (mark := item.get_closest_marker("webkit_only"))}
    if config.getoption("engine") != "chromium":
        return
    items[:] = [item for item in items if item not in reasons]
    config.hook.pytest_deselected(items=list(reasons))
    config.stash[LEFT_OUT] = dict(Counter(reasons.values()))
    # Under xdist only the workers collect, and only their controller prints.
    if hasattr(config, "workeroutput"):
        config.workeroutput["left_out"] = config.stash[LEFT_OUT]


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    if left_out := getattr(node, "workeroutput", {}).get("left_out"):
        node.config.stash[LEFT_OUT] = left_out


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if left_out := config.stash.get(LEFT_OUT, None):
        terminalreporter.section(f"NOT RUN in Chromium: {sum(left_out.values())}")
        for reason, count in sorted(left_out.items()):
            terminalreporter.line(f"{count:3}  {reason}")
