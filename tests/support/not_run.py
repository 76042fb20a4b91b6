"""A pytest plugin that leaves out the tests which cannot run here, or would take too long, and says why."""

from collections import Counter
from typing import Any

import pytest

from rigs.system import ON_WINDOWS

TOLD = pytest.StashKey[dict[str, list[str]]]()
# Each with the kind of home that is in the same format.
SAME_FORMAT = {"0.1.0-rc.8": "0.1.2", "upgraded": "0.2.1"}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--once-per-format", action="store_true", help="repeat no test on a second home of the same format"
    )


def why_not(item: pytest.Item, every_id: set[str]) -> str | None:
    marker = item.get_closest_marker("linux_only" if ON_WINDOWS else "windows_only")
    if marker:
        return str(marker.args[0])
    if item.config.getoption("engine") == "chromium" and (marker := item.get_closest_marker("webkit_only")):
        return str(marker.args[0])
    if ON_WINDOWS and "0.1.0-rc.8" in item.name:
        return "npm installs DSH 0.1.0 with junctions, which Wine cannot make"
    if item.config.getoption("once_per_format"):
        test, _, parameters = item.nodeid.partition("[")
        for kind, twin in SAME_FORMAT.items():
            if kind in parameters and f"{test}[{parameters.replace(kind, twin)}" in every_id:
                return f"without --everything they run on {twin} and not again on {kind}"
    return None


# Before `-m` and `-k`, so that the count is of all that can never run here.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    every_id = {item.nodeid for item in items}
    reasons = {item: reason for item in items if (reason := why_not(item, every_id))}
    items[:] = [item for item in items if item not in reasons]
    config.hook.pytest_deselected(items=list(reasons))
    summary = [f"NOT RUN here, {count} tests: {reason}" for reason, count in Counter(reasons.values()).items()]
    # With several workers each collects for itself, and hands this to the one that prints.
    getattr(config, "workeroutput", config.stash.setdefault(TOLD, {}))["not_run"] = summary


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    node.config.stash[TOLD] = getattr(node, "workeroutput", {})


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    for line in config.stash.get(TOLD, {}).get("not_run", []):
        terminalreporter.write_line(line)
