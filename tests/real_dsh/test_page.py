"""DSH's own page, with the companion's client in it."""

import pytest

from rigs.wheels.client import wait_for
from support.companion import Companion, connected

from .page import browser

pytestmark = pytest.mark.linux_only("the browser's part is the same on every system")

IN_CHAT, IN_CJK, IN_FEEDBACK = (
    "Reply to: Explain the build",
    "Reply to: 请总结这个项目的架构",
    "Reply to: Rate this answer",
)


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_RIG_PAGE", "1")
    with browser(tmp_path / "browser") as page:
        yield page


def until_watched(companion, session):
    wait_for(f"{session} to be watched", lambda: companion("status")["watched"] == session)


def push(companion, page, session, text):
    """On a busy machine the page may take longer than the companion waits for its word."""
    companion("open", id=session)
    page.until_shown(text)
    until_watched(companion, session)


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2"], scope="session")
def test_the_page_follows_moorage(home, cli, page):
    chat, cjk, feedback = home.pick("chat", "cjk", "feedback")
    with connected(home, cli) as (host, companion):
        link = companion("open", id=chat)
        assert (link["isShown"], companion("status")["watched"]) == (False, None)
        page.driver.get(companion("status")["url"] + link["fragment"])
        page.until_shown(IN_CHAT)
        until_watched(companion, chat)
        assert "#" not in page.driver.current_url
        page.driver.execute_script("window.neverReloaded = true")
        push(companion, page, cjk, IN_CJK)
        assert companion("open", id=cjk)["isShown"]
        assert not companion("open", id=chat, inNewPage=True)["isShown"]

        def waiting(prompt, shown):
            host.send(cjk, prompt)
            page.until_shown(shown)
            (request,) = cli("pending")["items"]
            return request["id"]

        for prompt, shown, words in (("[approval]", "Allow once", ["--allow"]), ("[ask]", "Blue", ["--text", "Teal"])):
            cli.change("answer", waiting(prompt, shown), *words)
            page.until_gone(shown)
            companion.until_idle(cjk)
        request = waiting("[approval]", "Allow once")
        page.click("Reject")
        companion.until_idle(cjk)
        assert cli.refusal("answer", request, "--allow") == "request-gone"
        assert "the user rejected" in host.last_tool_result(cjk)

        cli.change("delete", cjk)
        wait_for("the input box to lock", lambda: not page.takes_input() or IN_CJK not in page.text())
        cli.change("trash", "restore", cjk)
        page.until_shown(IN_CJK)
        page.send("Typed after the restore")
        page.until_shown("Reply to: Typed after the restore")

        empty = home.workspaces["empty"].id
        cli.change("workspace", "rename", empty, "Shipyard")
        page.until_shown("Shipyard")
        cli.change("workspace", "remove", empty)
        page.until_gone("Shipyard")
        cli.change("undo")
        page.until_shown("Shipyard")

        first = page.driver.current_window_handle
        page.driver.switch_to.new_window("tab")
        until_watched(companion, None)
        page.driver.switch_to.window(first)
        until_watched(companion, cjk)

        (module,) = home.path.glob("moorage-companion/*/index.mjs")
        module.write_text("// Another version")
        cli("companion", "install")
        wait_for("the old version to go", lambda: not companion.is_listening())
        companion = Companion.of(home, host)
        until_watched(companion, cjk)
        push(companion, page, feedback, IN_FEEDBACK)

        cli("companion", "remove")
        wait_for("the companion to go", lambda: not companion.is_listening())
        page.send("Typed without the companion")
        page.until_shown("Reply to: Typed without the companion")
        assert page.driver.execute_script("return window.neverReloaded")


@pytest.mark.parametrize("kind", ["0.2.1"], scope="session")
def test_a_missing_or_damaged_client_stops_neither_dsh_nor_its_page(home, cli, page):
    cli("companion", "install")
    (client,) = home.path.glob("moorage-companion/*/client.js")
    whole = client.read_bytes()
    client.unlink()
    with home.serve() as host:
        page.driver.get(host.client.url)
        page.until_shown("my project")

    client.write_bytes(whole[: len(whole) // 2])
    with home.serve() as host:
        page.driver.get(host.client.url)
        page.until_shown("my project")
        status = cli("companion", "status")
        assert (status["connected"], status["outdated"]) == (False, True)

        # The next change mends it, and the client joins the page that is open.
        cli("archive", home.ids["renamed"])
        companion = Companion.of(home, host)
        wait_for("the page to answer", lambda: companion("open", id=home.ids["chat"])["isShown"])
        page.until_shown(IN_CHAT)
    assert host.running.process.returncode == 0, "the page's waiting request must not keep DSH from exiting"
