"""What a user has running in a conversation besides a turn."""

import json
import uuid
from dataclasses import dataclass
from pathlib import Path

from rigs.wheels.client import Client, wait_for

from .homes import Home
from .hosts import Host


@dataclass(frozen=True)
class Terminal:
    """A terminal of DSH 0.2.1's page, with a command that does not end."""

    client: Client
    session: str
    id: str
    command: int

    @classmethod
    def open(cls, home: Home, client: Client, session: str) -> "Terminal":
        file = home.tmp / f"{uuid.uuid4()}.pid"
        terminal = client.open_terminal(session, f"sh -c 'echo $$ > {file}; exec sleep 600'")
        pid = wait_for("the terminal's command to start", lambda: file.exists() and file.read_text().strip())
        return cls(client, session, terminal, int(pid))

    def is_running(self) -> bool:
        return bool(_command_line(Path(f"/proc/{self.command}")))

    def close(self) -> None:
        self.client.close_terminal(self.session, self.id)


@dataclass(frozen=True)
class Command:
    """One that the model has started and that does not end. It is known by its argument, since DSH may sandbox it."""

    seconds: str

    @classmethod
    def as_job(cls, host: Host, session: str) -> "Command":
        return cls._start(host, session, "sleep {}", description="Wait", run_in_background=True)

    @classmethod
    def in_shell(cls, host: Host, session: str) -> "Command":
        """For the preset `minimal`."""
        return cls._start(host, session, "sleep {} & echo started")

    @classmethod
    def _start(cls, host: Host, session: str, line: str, **more: str | bool) -> "Command":
        command = cls(f"600.{uuid.uuid4().int % 10**12}")
        host.say(session, f"[call bash {json.dumps({'command': line.format(command.seconds), **more})}]")
        wait_for("the command to start", command.is_running)
        return command

    def is_running(self) -> bool:
        line = f"sleep\0{self.seconds}\0".encode()
        return any(_command_line(process) == line for process in Path("/proc").glob("[0-9]*"))


def _command_line(process: Path) -> bytes:
    try:
        return (process / "cmdline").read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return b""
