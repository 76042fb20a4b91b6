"""What the window shows of a home, and that showing it does nothing else."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support.files import differences, snapshot

from .window import UNDRAWN_PAGES, eventually

DISTANCE_FROM_END = """
    const view = document.querySelector(".transcript");
    return Math.round(view.scrollHeight - view.scrollTop - view.clientHeight);"""


@pytest.fixture
def server():
    """A loopback server's address, and the paths that it has been asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.mark.packaged
def test_html_and_script_show_as_text_and_nothing_is_fetched(launch, staged, server, opened_links):
    address, asked = server
    markup = f'<script>window.ran = 1</script><img src="{address}/tag" onerror="window.ran = 1"><b>bold</b>'
    title = "<i onmouseover='window.ran = 1'>Title</i>"
    links = f"![chart]({address}/image) [script](javascript:window.ran=1) [manual]({address}/manual)"
    staged.add("alpha", title).turn(markup, f"{markup}\n\n{links}\n\n```html\n{markup}\n```")
    staged.write_registry()
    window = launch("--home", staged.path)

    own_page = window.script("return location.href")
    window.open(title)
    for place in (".bubble", ".reply .plain", ".reply pre"):
        window.see(place, markup)
    window.see(".reply .attachment", "not loaded")
    assert window.texts("main :is(script, img, b, i, [href]), .sidebar .row i") == []

    window.click(".dead-link", "script")
    window.click(".reply a", "manual")
    eventually(opened_links, [f"{address}/manual"])
    assert window.script("return [window.ran ?? null, location.href]") == [None, own_page]
    assert asked == []


@pytest.mark.packaged
@pytest.mark.webkit_only("it is the app's own webview that refuses to leave the page")
def test_the_page_can_neither_fetch_nor_leave_nor_open_other_links(window, server):
    address, asked = server
    answers = window.driver.execute_async_script(
        """
        const [address, done] = arguments;
        const image = Object.assign(new Image(), { src: address + "/image" });
        const link = __TAURI__.core.invoke("call", { request: { OpenLink: { url: "file:///nowhere" } } });
        Promise.allSettled([fetch(address + "/fetch"), image.decode(), link])
            .then((all) => done(all.map((each) => each.reason?.code === "link-refused" || each.status)));""",
        address,
    )
    assert answers == ["rejected", "rejected", True]
    window.script("location.href = arguments[0]", f"{address}/page")
    window.open("Dock")
    assert asked == []


def test_markdown_is_drawn_and_code_is_copied_as_written(window, staged, desktop):
    code = 'fn main() {\n\tprintln!("你好");\n}\n'
    staged.logs["Dock"].turn(
        "Show me", f"## Plan\n\n- [x] done\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```rust\n{code}```"
    )
    window.open("Dock")
    window.expect(".reply :is(h3, li:has(:checked), th, td)", "Plan", "done", "a", "b", "1", "2")
    window.expect("[data-token=keyword]", "fn")
    window.click(".code button", "Copy")
    eventually(desktop.clipboard, code)


def test_clipped_text_is_shown_whole_on_request(window, staged):
    staged.logs["Dock"].turn("Go on", "word " * 60_000 + "the very end")
    window.open("Dock")
    window.see(".show-all")
    assert not window.texts(".reply", "the very end")
    window.click(".show-all")
    window.see(".reply", "the very end")


def test_the_window_follows_changes_on_disk(window, staged):
    window.open("Dock")
    window.expect(".reply", "Reply in Dock")
    staged.logs["Dock"].turn("More?", "\n\n".join(["A long reply."] * 60))
    window.see(".reply", "A long reply.")
    eventually(lambda: window.script(DISTANCE_FROM_END), 0)

    staged.logs["Dock"].rename("Dry dock")
    staged.add("gamma", "Galley")
    staged.write_registry()
    window.expect("h1", "Dry dock")
    window.expect_sidebar(beta=["Dry dock", "Ferry"], gamma=["Galley"])


def test_damage_is_shown_with_its_reason_and_hides_nothing(launch, staged):
    staged.add("beta", "Future", version=9)
    staged.logs["Buoy"].file.write_bytes(b"not a log")
    staged.registry_file.write_text("{ torn")
    window = launch("--home", staged.path)

    window.see(".banners", "list of workspaces cannot be read")
    window.click(".row:has([aria-label^='A newer DSH'])")
    window.see(".banners", "A newer DSH wrote this conversation")
    window.click(".row:has([aria-label*='cannot be read'])")
    window.see(".banners", "The start of this conversation’s log cannot be read")
    window.open("Anchor")
    window.expect(".reply", "Reply in Anchor")
    window.press("e")
    window.see(".toast.problem", "list of workspaces cannot be read")
    assert staged.registry_file.read_text() == "{ torn"


def test_a_long_list_keeps_few_rows_in_the_page(launch, staged):
    for number in range(10_000):
        staged.add("beta", f"Row {number}")
    staged.write_registry()
    window = launch("--home", staged.path)

    window.expect(".group .count", "3", "10,002")
    window.open("Anchor")
    window.press("End", "Up")
    window.expect("h1", "Row 9999")
    window.see(".sidebar .row[aria-selected=true]", "Row 9999")
    assert len(window.texts(".sidebar .row")) < 60

    window.click(".page-link", "All sessions")
    window.see(".table-view:focus .row")
    window.press("ctrl+a", "ctrl+End")
    window.see(".batch p", "10,005 selected")
    window.see(".table-view [data-cursor]")
    assert len(window.texts(".table-view .row")) < 40


def test_a_long_transcript_opens_at_its_end_and_holds_still_while_it_is_read(window, staged):
    log = staged.logs["Dock"]
    for number in range(1000):
        log.turn(f"Question {number}.", "\n\n".join([f"Answer {number}."] * (1 + number % 5)))
    window.open("Dock")
    window.see(".reply", "Answer 999.")
    eventually(lambda: window.script(DISTANCE_FROM_END), 0)
    assert len(window.texts(".entry")) < 200

    # Pages above load at other heights than were guessed, and turns arrive below. Neither may move the text.
    position = """
        const bubble = [...document.querySelectorAll(".bubble")].find((each) => each.textContent === arguments[0]);
        return Math.round(bubble.getBoundingClientRect().top);"""
    first_in_sight = """
        const bubbles = [...document.querySelectorAll(".bubble")];
        return bubbles.find((each) => each.getBoundingClientRect().top > 150).textContent"""
    for _ in range(40):
        prompt = window.script(first_in_sight)
        before = window.script(position, prompt)
        window.script("document.querySelector('.transcript').scrollTop -= 400")
        window.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        window.expect(UNDRAWN_PAGES)
        assert abs(window.script(position, prompt) - before - 400) <= 1
    before = window.script(position, prompt)
    log.turn("Late question.", "Late answer.")
    window.see(".facts", "1,002")
    assert window.script(position, prompt) == before

    window.script("document.querySelector('.transcript').scrollTop = 0")
    window.see(".reply", "Reply in Dock")
    assert len(window.texts(".entry")) < 200
    window.click("[aria-label='Jump to the end']")
    window.see(".reply", "Late answer.")


def test_browsing_a_real_home_shows_it_all_and_leaves_it_byte_identical(launch, make_home):
    home = make_home()
    before = snapshot(home.path)
    window = launch("--home", home.path)

    def show(label):
        window.click(f"[id$='{home.ids[label]}']")
        window.see(".path", home.ids[label])
        window.see(".entry")

    show("chat")
    window.expect(
        ".facts dt", "Workspace", "Folder", "Preset", "Model", "Turns", "Tokens", "Created", "Updated", "Size"
    )
    assert window.texts(".fold-content, .fold.context") == []
    window.click(".fold.reasoning > button")
    window.see(".reasoning .fold-content")
    window.click(".fold.tool > button")
    window.see(".tool .fold-content", home.workspaces["alpha"].path)
    window.click(".detail-menu")
    window.click("[role=menuitem]", "context")
    window.see(".fold.context")

    for label, selector in {"image": ".picture img", "error": ".notice.danger", "compacted": ".compaction"}.items():
        show(label)
        window.see(selector)
    window.click(f"[id$='{home.ids['parent']}'] .row-fold")
    show("subagent")
    window.see(".standing", "A subagent of")
    window.click(".page-link", "Archive")
    show("archived")

    assert differences(before, snapshot(home.path)) == []


def test_an_open_conversation_can_go_and_come_back(window, staged):
    folder, aside = staged.logs["Buoy"].file.parent, staged.root / "aside"
    window.open("Buoy")
    # Each change of the list reverses the order in which the page's parts hear of the next.
    for changes in range(4):
        folder.rename(aside)
        window.expect("h1")
        for number in range(changes):
            staged.logs["Anchor"].rename(title := f"Anchor {changes}.{number}")
            window.see(".sidebar .row-title", title)
        aside.rename(folder)
        window.expect("h1", "Buoy")
