"""A desktop of the tests' own: an X server, a window manager, a session bus, and a file manager on request."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jeepney import HeaderFields, MessageType, message_bus, new_method_return
from jeepney.io.blocking import open_dbus_connection

from rigs.wheels.client import wait_for

HERE = Path(__file__).parent


@contextmanager
def running(*command: str | Path, **options: Any) -> Iterator[subprocess.Popen[str]]:
    """Runs a program until the block ends, and then ends it with everything that it started."""
    with subprocess.Popen(command, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


@dataclass(frozen=True)
class Desktop:
    display: str
    bus: str

    @property
    def environment(self) -> dict[str, str]:
        return {
            "DISPLAY": self.display,
            "DBUS_SESSION_BUS_ADDRESS": self.bus,
            "NO_AT_BRIDGE": "1",
            "GSETTINGS_BACKEND": "memory",
        }

    def run(self, *command: object, check: bool = True) -> str:
        environment = self.environment | {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        words = [str(word) for word in command]
        return subprocess.run(words, env=environment, stdout=subprocess.PIPE, text=True, check=check).stdout

    def clipboard(self) -> str:
        return self.run("xclip", "-out", "-selection", "clipboard", check=False)

    def active_window(self) -> str:
        """Its id."""
        return self.run("xdotool", "getactivewindow", check=False).strip()

    def front_window(self) -> str:
        """Its title."""
        return self.run("xdotool", "getactivewindow", "getwindowname", check=False).strip()

    def bus_names(self) -> list[str]:
        with open_dbus_connection(self.bus) as connection:
            return list(connection.send_and_get_reply(message_bus.ListNames()).body[0])

    def app_names(self) -> list[str]:
        return [name for name in self.bus_names() if name.endswith(".SingleInstance")]

    def app_is_running(self) -> bool:
        return bool(self.app_names())

    def app_pid(self) -> int:
        (name,) = self.app_names()
        with open_dbus_connection(self.bus) as connection:
            return int(connection.send_and_get_reply(message_bus.GetConnectionUnixProcessID(name)).body[0])

    @contextmanager
    def service(self, name: str, method: str, hear: Callable[[Any], None]) -> Iterator[None]:
        """Owns a bus name and answers every call with nothing. `hear` gets the first argument of each `method`."""
        done = threading.Event()

        def serve() -> None:
            while not done.is_set():
                with suppress(TimeoutError):
                    message = connection.receive(timeout=0.1)
                    if message.header.message_type == MessageType.method_call:
                        if message.header.fields[HeaderFields.member] == method:
                            hear(message.body[0])
                        connection.send(new_method_return(message))

        with open_dbus_connection(self.bus) as connection:
            connection.send_and_get_reply(message_bus.RequestName(name))
            thread = threading.Thread(target=serve)
            thread.start()
            try:
                yield
            finally:
                done.set()
                thread.join()

    @contextmanager
    def file_manager(self) -> Iterator[list[str]]:
        """Gives the list that the URIs it is asked to show go into."""
        shown: list[str] = []
        with self.service("org.freedesktop.FileManager1", "ShowItems", shown.extend):
            yield shown


@contextmanager
def start_desktop(scratch: Path) -> Iterator[Desktop]:
    with ExitStack() as stack:

        def announced(*command: str) -> str:
            process = stack.enter_context(running(*command, stdout=subprocess.PIPE))
            line = process.stdout.readline().strip() if process.stdout else ""
            assert line, f"{command[0]} did not start"
            return line

        display = announced("Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset")
        bus = announced("dbus-daemon", "--nofork", "--print-address", f"--config-file={HERE / 'bus.xml'}")
        desktop = Desktop(f":{display}", bus)
        ready = scratch / "ready"
        environment = desktop.environment | {"HOME": str(scratch), "PATH": os.environ["PATH"]}
        openbox = ("openbox", "--config-file", HERE / "openbox.xml", "--startup", "touch ready")
        stack.enter_context(running(*openbox, env=environment, cwd=scratch, stderr=subprocess.DEVNULL))
        wait_for("the window manager", ready.exists)
        yield desktop
