"""Real DSH in the releases that the tests cover: it writes a home, runs on one, or judges one."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from rigs.system import ON_WINDOWS
from rigs.wheels.client import Json
from rigs.wheels.host import VERSIONS, install
from rigs.wheels.populate import populate

from .hosts import RC8_RIG, Host, Opened, serve_rc8, serve_wheel
from .listing import Listing

STORE = ("sessions", "attachments", ".agent-presets", "storages")


@dataclass
class Verdict:
    """What DSH makes of a home that it accepts."""

    listing: Listing
    """Taken before anything is opened, so its titles come from DSH's cache."""
    opened: dict[str, Opened]


@dataclass(frozen=True)
class Dsh:
    wheel: str | None
    """The wheel's version. None is 0.1.0-rc.8, which comes from npm."""
    upgraded: bool = False
    """Its homes start on the oldest wheel and continue on each later one."""

    def populate(self, home: Path) -> Json:
        if self.wheel:
            return populate(home, self.wheel, self.upgraded)
        return json.loads(subprocess.check_output([RC8_RIG, "populate", home]))

    def serve(self, home: Path, patches: Sequence[Path] = ()) -> AbstractContextManager[Host]:
        """Runs DSH on the home itself until the block ends. `patches` are DSH profile patches."""
        return serve_wheel(home, self.wheel, patches) if self.wheel else serve_rc8(home, patches)

    def check(self, home: Path, only: Collection[str] | None = None) -> Verdict:
        """Raises unless DSH starts, lists every log, and opens every conversation (or `only` these).

        It works on a copy, because DSH migrates and repairs what it opens.
        """
        with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
            copy = Path(scratch).resolve() / "home"
            for name in STORE:
                if (home / name).is_dir():
                    shutil.copytree(home / name, copy / name)
            on_disk = {log.parent.name for log in copy.glob("sessions/*/*/session*.jsonl*")}
            with self.serve(copy) as host:
                listing = Listing.of_dsh(host)
                assert on_disk == set(listing.sessions), f"listed or on disk only: {on_disk ^ set(listing.sessions)}"
                rows = {session: listing.sessions[session] for session in (listing.sessions if only is None else only)}
                opened = {
                    session: host.open(session, row.parent if row.subagent else None) for session, row in rows.items()
                }
        return Verdict(listing, opened)


KINDS = {
    "0.2.1": Dsh("0.2.1rc2"),
    "0.1.5": Dsh("0.1.5rc1"),
    "0.1.2": Dsh("0.1.2rc1"),
    "upgraded": Dsh("0.2.1rc2", upgraded=True),
    "0.1.0-rc.8": Dsh(None),
}


def install_all() -> None:
    """Downloads the releases ahead of the tests, so that no test's time limit has to cover that."""
    for version in VERSIONS:
        install(version)
    if not ON_WINDOWS:
        subprocess.run([RC8_RIG, "setup"], check=True, stdout=subprocess.DEVNULL)
