"""Kills or pauses the real `moorage-cli` at a chosen system call, with strace's fault injection."""

import os
import re
import signal
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rigs.wheels.client import Json, wait_for

from .cli import Cli

CALLS = "/^(rename|unlink|rmdir|link)"


@dataclass(frozen=True)
class CrashPoint:
    call: str
    nth: int
    """strace counts each system call on its own, and in each thread on its own."""

    def crash(self, cli: Cli, *args: str) -> None:
        """Runs the command, which dies as it enters this call."""
        inject = f"--inject={self.call}:signal=KILL:when={self.nth}"
        finished = cli.under("strace", "--follow-forks", f"--trace={self.call}", inject).run("--yes", *args)
        assert finished.returncode == -signal.SIGKILL, f"survived {self}:\n{finished.stdout}{finished.stderr}"


def crash_points(cli: Cli, *args: str) -> list[CrashPoint]:
    """Runs the command to its end and returns its renames, links and removals, in order."""
    trace = cli.tmp / "strace.log"
    cli.under("strace", "--follow-forks", f"--trace={CALLS}", f"--output={trace}").change(*args)
    calls = re.findall(r"^(\d+) +(\w+)\(", trace.read_text(), re.MULTILINE)
    return list(dict.fromkeys(CrashPoint(call[1], calls[: at + 1].count(call)) for at, call in enumerate(calls)))


@contextmanager
def paused(cli: Cli, source: Path, *args: str) -> Iterator[Future[Json]]:
    """Holds the command still just after it has renamed `source`. Its report is there once the block has ended."""
    trace = cli.tmp / "paused.log"
    trace.write_text("")
    # In a session of its own: a stopped process is hung up on when its group loses its shell.
    strace = ("setsid", "--wait", "strace", "--follow-forks", f"--output={trace}")
    stop = (f"--trace-path={source}", "--trace=/^rename", "--inject=/^rename:signal=STOP:when=1")
    with ThreadPoolExecutor() as pool:
        report = pool.submit(cli.under(*strace, *stop), "--yes", *args)
        wait_for("the command to pause", lambda: report.done() or "stopped by SIGSTOP" in trace.read_text())
        assert not report.done(), f"it never renamed {source}: {report.result()}"
        try:
            yield report
        finally:
            os.kill(int(re.findall(r"(\d+) +rename", trace.read_text())[0]), signal.SIGCONT)
