"""The desktop's own parts that the app talks to: a real notification daemon, and a tray."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from rigs.wheels.client import wait_for

from .desktop import HERE, Desktop, running
from .window import eventually


@dataclass
class Notifications:
    desktop: Desktop
    log: Path
    expected: list[tuple[str, str]] = field(default_factory=list)

    def whole(self) -> list[tuple[str, str]]:
        """The heading and the body of each so far."""
        return re.findall(r"\tsummary: '(.*?)'\n\tbody: '(.*?)'\n\ticon", self.log.read_text(), re.DOTALL)

    def received(self) -> list[tuple[str, str]]:
        """The same with only the first line of each body."""
        return [(heading, body.partition("\n")[0]) for heading, body in self.whole()]

    def expect(self, heading: str, news: str) -> str:
        """Waits until this one has come, and no other since the last that was expected. Returns its excerpt."""
        self.expected.append((heading, news))
        eventually(self.received, self.expected)
        return self.whole()[-1][1].partition("\n")[2]

    def click(self) -> None:
        eventually(lambda: self.desktop.run("dunstctl", "count", "displayed").strip(), "1")
        self.desktop.run("xdotool", "mousemove", 1330, 15, "click", 1)


@contextmanager
def start_notifications(desktop: Desktop, scratch: Path) -> Iterator[Notifications]:
    log = scratch / "dunst.log"
    environment = desktop.environment | {"HOME": str(scratch), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    with log.open("w") as output, running("dunst", "-print", "-conf", HERE / "dunstrc", env=environment, stdout=output):
        wait_for("dunst", lambda: "org.freedesktop.Notifications" in desktop.bus_names())
        yield Notifications(desktop, log)


@dataclass
class Tray:
    """Reads and clicks the newest icon as a panel does."""

    desktop: Desktop
    icons: list[str] = field(default_factory=list)

    def call(self, path: str, interface: str, method: str, signature: str, *arguments: object) -> Any:
        name = wait_for("an icon in the tray", lambda: self.icons)[-1]
        message = new_method_call(DBusAddress(path, name, interface), method, signature, arguments)
        with open_dbus_connection(self.desktop.bus) as connection:
            return unwrap_msg(connection.send_and_get_reply(message))

    def picture(self) -> bytes:
        properties = ("/StatusNotifierItem", "org.freedesktop.DBus.Properties")
        ((_, [(_, _, pixels)]),) = self.call(*properties, "Get", "ss", "org.kde.StatusNotifierItem", "IconPixmap")
        return bytes(pixels)

    def items(self) -> dict[str, tuple[int, Any]]:
        """The id and the properties of each, by label."""
        _, (_, _, children) = self.call("/MenuBar", "com.canonical.dbusmenu", "GetLayout", "iias", 0, 1, [])
        return {facts["label"][1]: (item, facts) for _, (item, facts, _) in children if "label" in facts}

    def expect_menu(self, *labels: str) -> None:
        eventually(lambda: list(self.items()), list(labels))

    def is_checked(self, label: str) -> bool:
        return bool(self.items()[label][1].get("toggle-state") == ("i", 1))

    def choose(self, label: str) -> None:
        item, _ = wait_for(label, lambda: self.items().get(label))
        self.call("/MenuBar", "com.canonical.dbusmenu", "Event", "isvu", item, "clicked", ("i", 0), 0)

    def click(self) -> None:
        self.call("/StatusNotifierItem", "org.kde.StatusNotifierItem", "Activate", "ii", 0, 0)


@contextmanager
def start_tray(desktop: Desktop) -> Iterator[Tray]:
    tray = Tray(desktop)
    with desktop.service("org.kde.StatusNotifierWatcher", "RegisterStatusNotifierItem", tray.icons.append):
        yield tray
