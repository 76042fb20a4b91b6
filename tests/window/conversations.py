"""Conversations with known titles, in a running DSH."""

from support.homes import Home
from support.hosts import Host

from .window import Window, eventually


def start(home: Home, host: Host, title: str) -> str:
    """A blank one, first in the workspace `alpha`."""
    session: str = host.request("session/create", workspaceId=home.workspaces["alpha"].id)["sessionId"]
    host.request("session/rename", sessionId=session, title=title)
    return session


def marks(window: Window, session: str) -> list[str]:
    """The words of the marks on its row in the sidebar."""
    source = "return [...document.querySelectorAll(arguments[0])].map((mark) => mark.getAttribute('aria-label'))"
    return list(window.script(source, f".sidebar [id$='{session}'] .row-mark"))


def loaded(window: Window, title: str) -> None:
    """Opens it, and waits until its header says that DSH holds it in memory."""
    window.open(title)
    eventually(lambda: "Loaded" in window.texts(".facts dd"), True)
