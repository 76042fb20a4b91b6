"""What a user has running in a conversation of DSH 0.2.1 besides a turn."""

import uuid
from dataclasses import dataclass
from pathlib import Path

from rigs.wheels.client import Client, wait_for

from .homes import Home


@dataclass(frozen=True)
class Terminal:
    """A terminal of DSH's page, with a command that does not end."""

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
        try:
            return bool(Path(f"/proc/{self.command}/cmdline").read_bytes())
        except (FileNotFoundError, ProcessLookupError):
            return False

    def close(self) -> None:
        self.client.close_terminal(self.session, self.id)
