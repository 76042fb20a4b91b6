"""Talks to the companion in a running DSH without Moorage's help."""

import json
import socket
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer
from typing import IO

from rigs.system import ON_WINDOWS, open_pipe
from rigs.wheels.client import TIMEOUT, Json, Refused, wait_for

from .cli import Cli
from .homes import Home
from .hosts import Host


def record_file(home: Home, host: Host) -> Path:
    return home.path / "moorage-companion" / "hosts" / f"{host.pid}.json"


@dataclass(frozen=True)
class Companion:
    address: str
    """Of a Unix socket or a named pipe."""
    secret: str

    @classmethod
    def of(cls, home: Home, host: Host) -> "Companion":
        """Waits until the host has loaded it."""
        file = record_file(home, host)
        wait_for("the companion to announce itself", file.exists)
        record = json.loads(file.read_text())
        return cls(record["socket"], record["secret"])

    @contextmanager
    def answer_to(self, request: bytes) -> Iterator[IO[bytes]]:
        if ON_WINDOWS:
            with open_pipe(self.address, request) as pipe:
                assert pipe.stdout
                try:
                    yield pipe.stdout
                finally:
                    pipe.kill()
            return
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(TIMEOUT)
            connection.connect(self.address)
            connection.sendall(request)
            with connection.makefile("rb") as answer:
                yield answer

    def exchange(self, request: bytes) -> bytes:
        """All that comes back before the connection closes."""
        with suppress(ConnectionResetError, BrokenPipeError), self.answer_to(request) as answer:
            return answer.read()
        return b""

    def is_listening(self) -> bool:
        if not ON_WINDOWS:
            return Path(self.address).parent.exists()
        with open_pipe(self.address, b"\n") as pipe:
            return pipe.wait(TIMEOUT) == 0

    def __call__(self, op: str, **fields: Json) -> Json:
        answer = json.loads(self.exchange(json.dumps({"secret": self.secret, "op": op, **fields}).encode() + b"\n"))
        if not answer["ok"]:
            raise Refused(answer["code"], answer["message"])
        return answer["value"]

    def watch(self) -> Iterator[Json]:
        """Each status that it pushes, until it closes the connection."""
        with self.answer_to(json.dumps({"secret": self.secret, "op": "watch"}).encode() + b"\n") as lines:
            yield from (json.loads(line)["value"] for line in lines)

    def loaded(self) -> dict[str, bool]:
        """Whether each loaded conversation is running."""
        return {each["id"]: each["running"] for each in self("status")["loaded"]}

    def holds(self, session: str) -> list[str]:
        """What unloading it would end or drop."""
        return [hold for each in self("status")["loaded"] if each["id"] == session for hold in each["holds"]]

    def until_idle(self, session: str) -> None:
        """Waits for its turn, and for those that are queued behind it."""
        wait_for("the turns to end", lambda: not {"turn", "prompt"} & set(self.holds(session)))

    def start_turn(self, session: str, text: str) -> None:
        """Returns while the turn runs."""
        self("prompt", id=session, requestId=str(uuid.uuid4()), content=[{"type": "text", "text": text}])


@contextmanager
def connected(home: Home, cli: Cli) -> Iterator[tuple[Host, Companion]]:
    """Runs DSH with the companion installed."""
    assert cli("companion", "install")["status"] == "done"
    with home.serve() as host:
        yield host, Companion.of(home, host)


def install_outdated(home: Home, cli: Cli, revision: int | None = None) -> None:
    """Installs a companion that knows nothing of terminals, as the first release's did. That one had no revision."""
    assert cli("companion", "install")["status"] == "done"
    (folder,) = (module.parent for module in home.path.glob("moorage-companion/*/index.mjs"))
    for name, old, new in (
        ("operations.mjs", "  terminals: () => true,\n  holds: () => true,\n", ""),
        ("operations.mjs", "      terminal: host.hasTerminal(id),\n      holds: host.holds(id, loaded),\n", ""),
        ("host.mjs", "this.get('terminalController')", "undefined"),
    ):
        source = (folder / name).read_text()
        assert old in source, f"{name} has changed"
        (folder / name).write_text(source.replace(old, new))
    manifest = json.loads((folder / "package.json").read_text())
    del manifest["revision"]
    (folder / "package.json").write_text(json.dumps(manifest | ({"revision": revision} if revision else {})))


def broken_line(home: Home, host: Host, op: str, delivered: bool) -> AbstractContextManager[None]:
    """Hangs up on `op` before or after passing it on."""

    def hang_up(pass_on: Callable[[], bytes]) -> bytes:
        if delivered:
            pass_on()
        return b""

    return intercepted(home, host, op, hang_up)


@contextmanager
def intercepted(home: Home, host: Host, op: str, answer: Callable[[Callable[[], bytes]], bytes]) -> Iterator[None]:
    """Stands between Moorage and the companion. `answer` is given the way to pass an `op` on, and gives the reply."""
    companion, file = Companion.of(home, host), record_file(home, host)
    record = file.read_text()

    class Relay(StreamRequestHandler):
        def handle(self) -> None:
            request = self.rfile.readline()
            if json.loads(request)["op"] == op:
                self.wfile.write(answer(lambda: companion.exchange(request)))
                return
            # The window's `watch` is answered for as long as both are there.
            with suppress(OSError), companion.answer_to(request) as lines:
                self.wfile.writelines(lines)

    with tempfile.TemporaryDirectory() as folder, ThreadingUnixStreamServer(f"{folder}/socket", Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        file.write_text(json.dumps(json.loads(record) | {"socket": relay.server_address}))
        try:
            yield
        finally:
            file.write_text(record)
            relay.shutdown()


def timed_questions(home: Home) -> Path:
    """A patch with which the model of the minimal preset can ask a question that it does not wait for."""
    patch = home.tmp / "timed.yml"
    row = {"id": "timed", "name": "@deepseek-ai/dsh-tool-ask-user", "config": {"mode": "timed"}}
    patch.write_text(json.dumps([{"insert": [row]}]))
    return patch
