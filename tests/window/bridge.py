"""Joins the page in Chromium to the real program, which opens no port for it.

    Chromium: the page, bridge_page.js  <-->  this server  <-->  the app's own webview: bridge_shell.js, Tauri

Both ends connect to the server, which passes their messages on unread. It also takes the page's files out of the
program, so they are those of whatever build is tested, under that build's content security policy.
"""

import base64
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from selenium.webdriver import Remote
from wsproto import ConnectionType, WSConnection
from wsproto.events import AcceptConnection, CloseConnection, Event, TextMessage
from wsproto.utilities import LocalProtocolError

from .desktop import HERE

COOKIE = "secret"
OTHER_END = {"/bridge/page": "/bridge/shell", "/bridge/shell": "/bridge/page"}
PASSED_HEADERS = ("content-type", "content-security-policy")


class WebSocket:
    def __init__(self, request: BaseHTTPRequestHandler) -> None:
        self.socket: socket.socket = request.connection
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.protocol, self.sending = WSConnection(ConnectionType.SERVER), threading.Lock()
        headers = [(name.encode(), value.encode()) for name, value in request.headers.items()]
        self.protocol.initiate_upgrade_connection(headers, request.path)

    def send(self, event: Event) -> None:
        """What is sent to a page or a program that has gone is lost, as it is in the app."""
        with self.sending, suppress(OSError, LocalProtocolError):
            self.socket.sendall(self.protocol.send(event))

    def messages(self) -> Iterator[str]:
        pieces = []
        with suppress(ConnectionError):
            while data := self.socket.recv(1 << 20):
                self.protocol.receive_data(data)
                for event in self.protocol.events():
                    if isinstance(event, CloseConnection):
                        return
                    if isinstance(event, TextMessage):
                        pieces.append(event.data)
                        if event.message_finished:
                            yield "".join(pieces)
                            pieces.clear()


class Bridge(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.secret = secrets.token_hex(16)
        self.ends: dict[str, WebSocket] = {}
        self.files: dict[str, Any] = {}
        self.app: Remote | None = None
        self.driving = threading.Lock()

    def attach(self, app: Remote) -> None:
        """Takes the page out of the app's own webview, and leaves the bridge's end there."""
        with self.driving:
            self.app = app
            # Tauri gives its functions to any file of its own, but the policy that forbids connections only to HTML.
            app.get("tauri://localhost/start.js")
            app.execute_script((HERE / "bridge_shell.js").read_text())
            address = f"ws://127.0.0.1:{self.server_port}/bridge/shell?{self.secret}"
            app.execute_script("return bridge.connect(arguments[0])", address)

    def file(self, path: str) -> Any:
        with self.driving:
            if path not in self.files:
                assert self.app, "no program is attached"
                file = self.app.execute_script("return bridge.file(arguments[0])", path)
                self.files[path] = file | {"body": base64.b64decode(file.pop("base64"))}
            return self.files[path]


class Handler(BaseHTTPRequestHandler):
    server: Bridge

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        # The page's own requests can carry it only in a cookie.
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get(COOKIE)
        offered = cookie.value if cookie else url.query
        if not secrets.compare_digest(offered.encode(), self.server.secret.encode()):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif url.path in OTHER_END:
            self.relay(url.path)
        else:
            self.serve(self.server.file(url.path))

    def relay(self, end: str) -> None:
        own = self.server.ends[end] = WebSocket(self)
        own.send(AcceptConnection())
        for message in own.messages():
            # An end that has been replaced may still have had something to say.
            if self.server.ends[end] is own and (other := self.server.ends.get(OTHER_END[end])):
                other.send(TextMessage(message))

    def serve(self, file: Any) -> None:
        with suppress(ConnectionError):
            self.send_response(file["status"])
            for name in PASSED_HEADERS:
                if name in file["headers"]:
                    self.send_header(name, file["headers"][name])
            self.send_header("Content-Length", str(len(file["body"])))
            self.end_headers()
            self.wfile.write(file["body"])

    def log_message(self, format: str, *args: Any) -> None:
        """Silent, since an address can hold the secret."""


@contextmanager
def start_bridge() -> Iterator[Bridge]:
    with Bridge() as bridge:
        threading.Thread(target=bridge.serve_forever, daemon=True).start()
        try:
            yield bridge
        finally:
            bridge.shutdown()
