"""Real DSH, and the floors: what it costs merely to notice a change, to read every log, and to copy one."""

import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

from rigs.wheels import host
from rigs.wheels.client import Client

from .corpus.home import manifest_of
from .timing import Figures, medians, proc_mb, seconds, typical

DSH = "0.2.1rc2"


def clone(home: Path, copy: Path) -> None:
    """With hard links, which is safe because neither DSH's list nor Moorage writes into a file that exists."""
    copy.mkdir(parents=True, exist_ok=True)
    parts = [home / "sessions", home / "storages"]
    subprocess.run(["cp", "--archive", "--link", "--remove-destination", *parts, copy], check=True)


def find(home: Path) -> float:
    return typical(7, lambda: seconds(["find", home / "sessions", "-type", "f", "-printf", r"%s %T@\n"]))


def zstd(home: Path, runs: int) -> float:
    """Two processes, each over half of the logs."""
    logs = sorted(home.glob("sessions/*/*/session*.jsonl.zstd"), key=lambda log: -log.stat().st_size)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        halves = [Path(scratch, "even"), Path(scratch, "odd")]
        for first, half in enumerate(halves):
            half.write_bytes(b"".join(bytes(log) + b"\n" for log in logs[first::2]))

        def once() -> float:
            started = time.perf_counter()
            list(pool.map(seconds, [["zstd", "-dcq", "--filelist", str(half)] for half in halves]))
            return time.perf_counter() - started

        once()
        return typical(runs, once)


def floors(home: Path, runs: int) -> Figures:
    return {"find": find(home), "zstd": zstd(home, runs)}


def copy_and_sync(file: Path, copy: Path) -> float:
    os.sync()
    elapsed = seconds(["cp", "--reflink=never", file, copy]) + seconds(["sync", copy])
    copy.unlink()
    return elapsed


def fetch_list(client: Client) -> bytes:
    """The raw reply, so that parsing it does not count against DSH."""
    request = {"type": "client-request", "rpcId": "1", "method": "session/list", "payload": {"args": {"_request": {}}}}
    connection = HTTPConnection("127.0.0.1", client.port, timeout=600)
    try:
        headers = {"content-type": "application/json", "cookie": client.cookie}
        connection.request("POST", "/api/session/list", json.dumps(request), headers)
        return connection.getresponse().read()
    finally:
        connection.close()


def dsh(home: Path, scratch: Path, runs: int) -> Figures:
    copy = scratch / "dsh" / "home"
    with host.running(copy, DSH):  # Installs DSH and creates the profile, neither of which is timed.
        pass
    clone(home, copy)

    def once() -> Figures:
        started = time.perf_counter()
        with host.running(copy, DSH) as running:
            reply = fetch_list(running.client)
            first = time.perf_counter() - started

            def warm() -> float:
                started = time.perf_counter()
                fetch_list(running.client)
                return time.perf_counter() - started

            figures = {"dsh first list": first, "dsh warm list": typical(3, warm)}
            figures["dsh MB"] = proc_mb(running.process.pid, "status", "VmHWM")
        assert len(json.loads(reply)["result"]["value"]["items"]) == manifest_of(home)["sessions"]
        return figures

    return medians(runs, once)
