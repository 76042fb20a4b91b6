"""What DSH waits for is listed and answered, and prompts are sent. The model's next request is the proof."""

import json
import os
import signal

import pytest

from rigs.wheels.client import wait_for
from support.companion import Companion, broken_line, connected, intercepted, timed_questions

pytestmark = pytest.mark.linux_only("DSH's shell on Windows is PowerShell, which Wine lacks")

QUESTIONS = [
    {"id": "colour", "question": "Which colour?", "options": [{"label": "Red"}, {"label": "蓝"}]},
    {"id": "sizes", "question": "Which sizes?", "multi_select": True, "options": [{"label": size} for size in "SML"]},
    {"id": "why", "question": "Why?"},
]
# It would clear a terminal's line, read backwards, and put its end out of sight.
HOSTILE = "# \x1b[2K\r<b>ls</b> \u202egnp.txt\u202c \u200b" + "\n" * 40 + f"# {'x' * 9000}\n"


def call(tool, **arguments):
    return f"[call {tool} {json.dumps(arguments)}]"


def escalated(command):
    permission = {"sandbox_permissions": "danger-full-access", "justification": "Only a look."}
    return call("bash", command=command, description="Harmless", **permission)


def pending(cli):
    return cli("pending")["items"]


def ask(cli, host, session, prompt):
    """Sends a prompt that makes DSH wait, and returns the request."""
    host.send(session, prompt)
    (request,) = wait_for("the request", lambda: [each for each in pending(cli) if each["sessionId"] == session])
    return request


def prompts_in(messages):
    return [each["text"] for each in messages if each["role"] == "user"]


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2", "0.1.0-rc.8"], scope="session")
def test_each_kind_is_listed_with_or_without_the_companion_and_answered_once(home, cli):
    chat, cjk, renamed = home.pick("chat", "cjk", "renamed")
    runs = home.tmp / "runs"
    command = f"{HOSTILE}echo ran | tee -a {runs}"
    assert pending(cli) == [], "nothing waits in a DSH that was killed"

    with home.serve() as host:
        host.open(renamed)
        host.command(renamed, "/plan")
        asked = {chat: escalated(command), cjk: call("ask_user_question", questions=QUESTIONS), renamed: "[plan]"}
        logged = [ask(cli, host, session, prompt) for session, prompt in asked.items()]
        assert pending(cli) == logged
        assert [(each["kind"], each["canAnswer"]) for each in logged] == [
            (kind, False) for kind in ("approval", "question", "plan")
        ]
        assert cli.refusal("answer", logged[0]["id"], "--allow") == "needs-companion"
        assert cli.refusal("send", chat, "--text", "Not sent") == "needs-companion"

        # It finds what was asked before it came.
        cli("companion", "install")
        companion = Companion.of(home, host)
        approval, question, plan = held = pending(cli)
        assert [each["canAnswer"] for each in held] == [True] * 3
        for key in ("sessionId", "kind", "text", "askedAt", "permission", "reason", "questions"):
            assert [each.get(key) for each in held] == [each.get(key) for each in logged], key
        assert (approval["text"], approval["permission"]) == (command, "danger-full-access")
        assert approval["reason"].endswith("Only a look.")
        assert question["text"] == "Which colour?\nWhich sizes?\nWhy?"
        assert plan["text"].startswith("# ") and plan["options"] == ["Approve", "Keep planning"]
        printed = cli.run("pending").stdout
        assert f"tee -a {runs}" in printed and not set("\x1b\r\u202e\u202c\u200b") & set(printed)

        def answer(request, *words):
            """Returns what the model is told."""
            cli.change("answer", request["id"], *words)
            assert cli.refusal("answer", request["id"], *words) == "request-gone"
            companion.until_idle(request["sessionId"])
            return host.last_tool_result(request["sessionId"])

        assert cli("answer", approval["id"], "--allow", "--dry-run")["status"] == "planned"
        for unfit in (["--allow"], ["--choose", "Red"], ["--choose", "Green", "S", "--text", "So"]):
            assert cli.run("answer", question["id"], *unfit).returncode != 0, unfit
        assert pending(cli) == held and not runs.exists()

        assert json.loads(answer(question, "--choose", "L", "蓝", "S", "--text", "因为"))["answers"] == [
            {"id": "colour", "selected": ["蓝"]},
            {"id": "sizes", "selected": ["L", "S"]},
            {"id": "why", "selected": [], "custom": "因为"},
        ]
        assert pending(cli) == [approval, plan]

        assert answer(plan, "--text", "Leap first").endswith("their feedback: Leap first")
        assert "keep planning; revise" in answer(ask(cli, host, renamed, "[plan]"), "--reject")
        assert answer(ask(cli, host, renamed, "[plan]"), "--allow").startswith("Plan approved")

        # Prompts wait behind the turn, in their order.
        assert cli("send", chat, "--text", "Not sent", "--dry-run")["status"] == "planned"
        for text in ("First 一", "Second"):
            cli.change("send", chat, "--text", text)
        assert {each["id"]: each["prompts"] for each in companion("status")["loaded"]}[chat] == ["First 一", "Second"]
        assert answer(approval, "--allow").strip() == "ran"
        sent = [
            text for text in prompts_in(host.last_model_request(chat)) if text in ("Not sent", "First 一", "Second")
        ]
        assert sent == ["First 一", "Second"]

        # The same command again is another request, which no earlier answer reaches.
        stopped = ask(cli, host, chat, escalated(command))
        cli.change("stop", chat)
        companion.until_idle(chat)
        again = ask(cli, host, chat, escalated(command))
        for stale in (logged[0], approval, stopped):
            assert cli.refusal("answer", stale["id"], "--allow") == "request-gone"
        assert "the user rejected" in answer(again, "--reject")
        assert (runs.read_text(), pending(cli)) == ("ran\n", [])

        cold = home.ids["feedback"]
        assert cold not in companion.loaded()
        cli.change("send", cold, "--text", "Wakes it")
        companion.until_idle(cold)
        assert prompts_in(host.last_model_request(cold)).count("Wakes it") == 1


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.0-rc.8"], scope="session")
def test_the_line_breaks_and_then_dsh_is_killed_in_mid_answer(home, cli):
    chat, runs = home.ids["chat"], home.tmp / "runs"
    prompt = escalated(f"echo ran >> {runs}")
    with connected(home, cli) as (host, companion):
        request = ask(cli, host, chat, prompt)
        with broken_line(home, host, "answer", delivered=False):
            cli.refusal("answer", request["id"], "--allow")
        assert pending(cli) == [request]
        with broken_line(home, host, "answer", delivered=True):
            cli.refusal("answer", request["id"], "--allow")
        assert cli.refusal("answer", request["id"], "--allow") == "request-gone"
        companion.until_idle(chat)

        def kill(_pass_on):
            os.kill(host.pid, signal.SIGKILL)
            return b""

        request = ask(cli, host, chat, prompt)
        with intercepted(home, host, "answer", kill):
            cli.refusal("answer", request["id"], "--allow")
        wait_for("DSH to die", lambda: not cli("companion", "status")["dshRunning"])
        assert pending(cli) == []

    with home.serve() as host:
        Companion.of(home, host)
        assert pending(cli) == []
        assert cli.refusal("answer", request["id"], "--allow") == "request-gone"
        host.say(chat, "Still there?")
    assert runs.read_text() == "ran\n"


@pytest.mark.parametrize("kind", ["0.2.1"], scope="session")
def test_a_timed_question_is_answered_in_time_or_after_the_model_has_gone_on(home, cli):
    minimal = home.ids["preset"]
    cli("companion", "install")
    with home.serve([timed_questions(home)]) as host:
        companion = Companion.of(home, host)
        request = ask(cli, host, minimal, call("ask_user_question", questions=QUESTIONS[:1], timeout=600))
        cli.change("answer", request["id"], "--choose", "Red")
        companion.until_idle(minimal)
        assert json.loads(host.last_tool_result(minimal))["answers"] == [{"id": "colour", "selected": ["Red"]}]

        request = ask(cli, host, minimal, call("ask_user_question", questions=QUESTIONS[2:], timeout=1))
        companion.until_idle(minimal)
        assert json.loads(host.last_tool_result(minimal))["pending"]
        assert pending(cli) == [request]
        cli.change("answer", request["id"], "--text", "Better late")
        assert cli.refusal("answer", request["id"], "--text", "Twice") == "request-gone"
        companion.until_idle(minimal)
        assert sum("Better late" in text for text in prompts_in(host.last_model_request(minimal))) == 1
        assert pending(cli) == []
