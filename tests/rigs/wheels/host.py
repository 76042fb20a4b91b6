"""Installs a DSH release and runs its web host, confined to loopback and scratch directories."""

import fcntl
import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .. import system
from ..system import ON_WINDOWS, spelled
from .client import Client, Json, Refused, RigError, wait_for
from .model import LISTING, Model

VERSIONS = ("0.1.2rc1", "0.1.5rc1", "0.2.1rc2")  # Oldest first.
USERS_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
CACHE = (system.DRIVE_C if ON_WINDOWS else USERS_CACHE) / "dsh-rig"


def install(version: str) -> Path:
    """Returns the release's executable, installing its wheel into the cache on first use."""
    target = CACHE / version
    if not target.is_dir():
        CACHE.mkdir(parents=True, exist_ok=True)
        with (CACHE / f"{version}.lock").open("w") as lock, tempfile.TemporaryDirectory(dir=CACHE) as staging:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not target.is_dir():
                pip = [
                    sys.executable,
                    "-m",
                    "pip",
                    "install",
                    "--quiet",
                    "--disable-pip-version-check",
                    "--no-deps",
                    "--only-binary=:all:",
                    *(["--platform=win_amd64"] if ON_WINDOWS else []),
                    "--target",
                    f"{staging}/wheel",
                    f"deepseek-harness-runtime-bin=={version}",
                ]
                if (done := subprocess.run(pip, capture_output=True, text=True, check=False)).returncode:
                    raise RigError(f"cannot install DSH {version}:\n{done.stderr}")
                if ON_WINDOWS:
                    LISTING.write_text(f"row {'of a very long listing ' * 20}\n" * 2000)
                Path(staging, "wheel").rename(target)
    # The sidecar programs beside it extend its name with a suffix.
    programs = (target / "deepseek_harness_runtime/runtime").glob("deepseek-harness-sdk-runtime-*")
    return min(programs, key=lambda program: len(program.name))


def side_dir(home: Path) -> Path:
    """Where the rig keeps its own files, so that HOME holds only what DSH writes."""
    return home.with_name(home.name + ".rig")


def environment(home: Path, model_url: str) -> dict[str, str]:
    """Built from nothing, so no real key, proxy or user directory reaches the host."""
    side = side_dir(home)
    to_model = (
        "DEEPSEEK_BASE_URL",
        "DEEPSEEK_SEARCH_BASE_URL",
        "DEEPSEEK_WEB_API_BASE_URL",
        "DSH_TELEMETRY_OTLP_URL",
        "HTTP_PROXY",
        "HTTPS_PROXY",
    )
    preload = json.dumps(spelled(Path(__file__).with_name("preload.cjs")), ensure_ascii=False)
    return (
        dict.fromkeys(to_model, model_url)
        | system.environment(side / "user", side / "tmp")
        | {
            "DSH_HOME": spelled(home),
            "PKG_NATIVE_CACHE_PATH": spelled(CACHE / "native"),
            "DEEPSEEK_API_KEY": "scripted-model",
            "DSH_TELEMETRY_MODE": "DISABLED",
            "DSH_TELEMETRY_DISABLED": "1",
            "NODE_OPTIONS": f"--require {preload}",
            "DSH_RIG_PID": str(os.getpid()),
            "DSH_RIG_PAGE": os.environ.get("DSH_RIG_PAGE", ""),
            "NODE_USE_ENV_PROXY": "1",
            "NO_PROXY": "127.0.0.1,localhost",
        }
    )


def overlay(version: str, model_url: str) -> list[Json]:
    """Changes to the stock web profile. The wheels lack a package for each disabled row."""
    if version.startswith("0.1."):
        return [{"id": "session-title-llm", "disabled": True}]
    account = {"platformOrigin": model_url, "inferenceOrigin": model_url, "allowLoopbackHttp": True}
    return [{"id": "office-to-pdf", "disabled": True}, {"id": "deepseek-account", "config": account}]


@dataclass
class Host:
    version: str
    process: subprocess.Popen[bytes]
    model: Model
    client: Client
    log: Path
    pid: int
    """As its own system numbers it."""

    def warnings(self) -> str:
        return digest(self.log.read_text(errors="replace"))


def digest(log: str) -> str:
    """The host's output without stack frames and the launch line."""
    return "\n".join(line for line in log.splitlines() if not re.match(r"\s+at |dsh web: ", line))[:2000]


def stop(process: subprocess.Popen[bytes], pid_file: Path) -> None:
    pid_file.unlink(missing_ok=True)
    if not ON_WINDOWS:
        process.terminate()
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


@contextmanager
def running(home: Path, version: str, patches: Sequence[Path] = ()) -> Iterator[Host]:
    """Runs `dsh web` on `home` with a scripted model until the block exits."""
    executable, side = install(version), side_dir(home)
    for directory in (home, side / "user", side / "tmp"):
        directory.mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        model = Model()
        cleanup.callback(model.close)
        (side / "overlay.yml").write_text(json.dumps(overlay(version, model.url)))
        command = system.command(executable, "--profile", "web")
        for patch in (side / "overlay.yml", *patches):
            command += ["--patch", spelled(patch)]
        command += ["--host", "127.0.0.1", "--port", "0", "--no-open"]
        log, pid_file = side / "host.log", side / f"{uuid.uuid4()}.pid"
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                cwd=side / "user",
                env=environment(home, model.url) | ({"DSH_RIG_PID_FILE": spelled(pid_file)} if ON_WINDOWS else {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        cleanup.callback(stop, process, pid_file)

        def announced() -> re.Match[str] | None:
            exited, text = process.poll() is not None, log.read_text(errors="replace")
            if exited:
                raise Refused("host/boot", f"exit status {process.returncode}: {digest(text)}")
            return re.search(r"http://127\.0\.0\.1:(\d+)/\?token=([\w-]+)\s", text)

        bound, token = wait_for("the host's launch URL", announced).groups()
        pid = int(pid_file.read_text()) if ON_WINDOWS else process.pid
        yield Host(version, process, model, Client(int(bound), token), log, pid)
