"""Real turns of real DSH, and what a real notification daemon gets for them."""

import json
import os
import signal

import pytest

from .conversations import marks, start
from .window import eventually

PRESETS = {
    "workspace-write": {"sandbox": "workspace-write", "approval": "ask"},
    "danger-full-access": {"sandbox": "danger-full-access", "approval": "never"},
    "never-ask": {"sandbox": "workspace-write", "approval": "never"},
}
REQUESTS = {"approval": "Needs approval", "ask": "Has a question", "plan": "Plan ready for review"}
EXCERPTS = {"approval": "echo", "ask": "Which", "plan": " plan"}


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2", "0.1.0-rc.8"], scope="session")
@pytest.mark.webkit_only("a notification's click raises the app's own window")
def test_each_kind_arrives_once_and_the_rest_is_silent(home, notifications, launch, tmp_path):
    """A notification that should not come would be in the way of the next one that should."""
    patch = tmp_path / "presets.yml"
    patch.write_text(json.dumps([{"id": "permission", "config": {"presets": PRESETS}}]))
    with home.serve([patch]) as host:
        work = start(home, host, "Work")
        host.say(work, "Before the launch")
        window = launch("--home", home.path)

        host.say(work, "After it")
        notifications.expect("Work", "Finished · alpha")
        notifications.click()
        window.expect("h1", "Work")

        eventually(lambda: window.script("return document.hasFocus()"), True)
        host.delegate(work, "Watched, unlike its subagent")
        host.send(work, "Watched and then stopped [hang]")
        window.see(".transcript", "Watched and then stopped")
        window.expect(".state-badge", "Running")
        host.request("session/cancel", sessionId=work)
        window.expect(".state-badge")
        host.say(work, "Watched to its end")
        eventually(lambda: window.texts(".transcript")[0].count("Watched to its end"), 2)

        other = start(home, host, "Other")
        host.command(other, "/permission never-ask")
        host.say(other, "Refused by the policy [approval]")
        assert "approval/asked" in {event["type"] for event in host.open(other).events}
        notifications.expect("Other", "Finished · alpha")
        assert host.turn(other, "Break [error]")["kind"] == "error"
        assert "scripted model" in notifications.expect("Other", "Failed · alpha").lower()
        host.send(other, "Stopped out of sight [hang]")
        eventually(lambda: marks(window, other), ["Running"])
        host.request("session/cancel", sessionId=other)
        eventually(lambda: marks(window, other), [])

        for keyword, words in REQUESTS.items():
            asking = start(home, host, keyword)
            if keyword == "plan":
                host.command(asking, "/plan")
            host.send(asking, f"Wait for me [{keyword}]")
            assert EXCERPTS[keyword] in notifications.expect(keyword, f"{words} · alpha")
            eventually(lambda asking=asking: marks(window, asking), [words])
        window.click(".page-link", "Inbox")
        window.expect(".request-title", "approval", "ask", "plan")
        window.see(".page-link", "Inbox3")

        os.kill(host.pid, signal.SIGKILL)
        eventually(lambda: marks(window, asking), ["Interrupted"])
        window.expect(".request-card")
    assert notifications.received() == notifications.expected


@pytest.mark.packaged
def test_the_settings_decide_what_arrives_and_names_stay_text(make_home, notifications, launch):
    home = make_home()
    with home.serve() as host:
        host.request("workspace/rename", workspaceId=home.workspaces["alpha"].id, title="R&D <b>")
        work = start(home, host, "<i>Work</i>")
        window = launch("--home", home.path)
        host.say(work, "1 < 2")
        assert notifications.expect("<i>Work</i>", "Finished · R&amp;D &lt;b&gt;") == "Reply to: 1 &lt; 2"

        window.press("ctrl+comma")
        window.click(".settings-tabs button", "Notifications")
        window.click(".segments span", "2 min")
        window.click(".option", "Hide conversation titles")
        window.click(".tick", "my project")
        window.click(".settings-tabs button", "General")
        window.click(".segments span", "简体中文")
        window.expect(".modal h2", "设置")
        host.say(work, "Too quick to mention")
        host.turn(home.ids["error"], "In a muted workspace [error]")
        host.send(work, "Which one? [ask]")
        assert notifications.expect("一个对话", "有问题待回答 · R&amp;D &lt;b&gt;") == ""
