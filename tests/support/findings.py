"""Reads the report of `moorage-cli doctor`."""

import json

from rigs.wheels.client import Json

from .cli import Cli


def findings(cli: Cli, *options: str) -> list[Json]:
    """The gravest first. With `--fix`, those that are left."""
    finished = cli.run("--json", "--yes", "doctor", *options)
    assert finished.returncode in (0, 1), finished.stderr
    report = json.loads(finished.stdout)
    assert report.get("status") in (None, "done", "skipped"), report
    return list(report["findings"])


def about(found: list[Json], session: str) -> list[tuple[str, str]]:
    return [(each["kind"], each["outcome"]) for each in found if each["sessionId"] == session]


def losses(found: list[Json], session: str) -> list[Json]:
    return [each["loss"] for each in found if each["sessionId"] == session and each.get("loss")]


def listed_differences(found: list[Json], session: str) -> list[Json]:
    """How the findings say that a repair changes what the model is sent."""
    return [difference for loss in losses(found, session) for difference in loss.get("differences", [])]


def kinds_found(cli: Cli, *options: str) -> list[str]:
    return sorted(each["kind"] for each in findings(cli, *options))
