"""That `--engine` decides what the other tests see, and that the bridge to Chromium serves nobody else."""

import http.client

import pytest

from .bridge import COOKIE, start_bridge

pytestmark = pytest.mark.chromium


def test_the_page_is_in_the_chosen_engine_and_under_the_apps_policy(window, request):
    is_chromium = "Chrome/" in window.script("return navigator.userAgent")
    assert is_chromium == (request.config.getoption("engine") == "chromium")
    window.script("""
        addEventListener("securitypolicyviolation", (event) => { document.body.title = event.effectiveDirective });
        document.body.setAttribute("style", "color: red")""")
    window.see("body[title^=style-src]")


def test_the_bridge_is_on_loopback_and_asks_for_its_secret():
    def status(path, cookie=""):
        connection = http.client.HTTPConnection(*bridge.server_address)
        connection.request("GET", path, headers={"Cookie": f"{COOKIE}={cookie}"} if cookie else {})
        return connection.getresponse().status

    with start_bridge() as bridge, start_bridge() as another:
        bridge.files["/"] = {"status": 200, "headers": {}, "body": b""}
        assert bridge.server_address[0] == "127.0.0.1"
        assert [status(f"/?{bridge.secret}"), status("/", bridge.secret)] == [200, 200]
        for path in ("/", "/bridge/page", "/bridge/shell"):
            assert [status(path), status(f"{path}?{another.secret}"), status(path, another.secret)] == [403] * 3
