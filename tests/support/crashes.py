"""Kills the real `moorage-cli` at a chosen system call, with strace's fault injection."""

import re
import signal
from dataclasses import dataclass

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
