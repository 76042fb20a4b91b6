"""The system that the programs under test run on: this one, or Windows under Wine.

The tests themselves always run on Linux. Under Wine they keep their files on its drive C, and a path has two spellings.
"""

import os
import subprocess
from pathlib import Path, PurePath, PureWindowsPath

ON_WINDOWS = os.environ.get("TEST_SYSTEM") == "windows"
DRIVE_C = Path(os.environ.get("WINEPREFIX", ""), "drive_c")


def spelled(path: Path) -> str:
    """As the programs spell it."""
    if not ON_WINDOWS:
        return str(path)
    if path.is_relative_to(DRIVE_C):
        return str(PureWindowsPath("C:/", path.relative_to(DRIVE_C)))
    return str(PureWindowsPath("Z:/", path) if path.is_absolute() else PureWindowsPath(path))


def local(path: str) -> Path:
    """Where the tests find what a program has spelled."""
    if not ON_WINDOWS:
        return Path(path)
    drive, *names = PureWindowsPath(path).parts
    return {"C:\\": DRIVE_C, "Z:\\": Path("/")}[drive].joinpath(*names)


def command(program: Path, *arguments: str | PurePath) -> list[str]:
    """The command line that runs one of the system's programs."""
    words = [spelled(word) if isinstance(word, Path) else str(word) for word in (program, *arguments)]
    return [os.environ["WINE"], *words] if ON_WINDOWS else words


def environment(user: Path, tmp: Path) -> dict[str, str]:
    """A whole environment in which every folder of the user's lies under `user`."""
    if ON_WINDOWS:
        # Wine hands these on as TEMP and TMP.
        folders = {"USERPROFILE": user, "APPDATA": user / "config", "LOCALAPPDATA": user / "cache"}
        folders |= {"WINETEMP": tmp, "WINETMP": tmp}
        inherited = ["PATH", "WINEPREFIX", "WINEDEBUG", "WINEDLLOVERRIDES"]
    else:
        folders = {"HOME": user, "XDG_CONFIG_HOME": user / "config", "XDG_CACHE_HOME": user / "cache"}
        folders |= {"XDG_DATA_HOME": user / "data", "TMPDIR": tmp}
        inherited = ["PATH"]
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    variables = {name: spelled(folder) for name, folder in folders.items()}
    return variables | {name: os.environ[name] for name in inherited} | {"LANG": "C.UTF-8"}


def open_pipe(name: str, request: bytes) -> "subprocess.Popen[bytes]":
    """A program that has sent this to a named pipe, and prints the answer. It exits with 1 if nobody listens."""
    process = subprocess.Popen(command(DRIVE_C / "pipe.exe", name), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin
    process.stdin.write(request)
    process.stdin.close()
    return process
