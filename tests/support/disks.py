"""Disks that refuse to be written to."""

import errno
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

# Hides other tests' hosts: a confined Moorage cannot tell which home they are on, and so would refuse every change.
ALONE = ("unshare", "--map-root-user", "--pid", "--fork", "--mount-proc")
# Root passes every permission check through its capabilities. Without them it is a user like any other.
UNPRIVILEGED = (*ALONE, "setpriv", "--bounding-set=-all", "--inh-caps=-all")


@contextmanager
def read_only(root: Path) -> Iterator[None]:
    """Binds programs that run under `UNPRIVILEGED`."""
    modes = {path: path.stat().st_mode for path in (root, *root.rglob("*")) if not path.is_symlink()}
    try:
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@dataclass(frozen=True)
class SmallDisk:
    path: Path
    """The disk, for the test itself."""
    wrapper: tuple[str, ...]
    """Starts a program that sees the disk at its mount point."""

    def fill(self) -> None:
        try:
            with (self.path / "filler").open("ab", buffering=0) as filler:
                while True:
                    filler.write(bytes(1 << 16))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise


@contextmanager
def small_disk(mount_point: Path) -> Iterator[SmallDisk]:
    """An 8 MB tmpfs in a namespace of its own, which needs no root and is gone when the test ends, however it ends."""
    mount_point.mkdir()
    script = 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(mount_point)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout and holder.stdout.readline() == "mounted\n", "this test needs user namespaces"
        enter = ("nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials", *ALONE)
        yield SmallDisk(Path(f"/proc/{holder.pid}/root{mount_point}"), enter)
