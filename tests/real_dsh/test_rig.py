"""What other tests rely on the scripted model to make DSH do."""

import json
import subprocess

import pytest

from rigs.wheels.populate import png
from rigs.wheels.wire import objection
from support.hosts import RC8_RIG


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2"], scope="session")
@pytest.mark.linux_only("DSH's shell on Windows is PowerShell, which Wine lacks")
def test_dsh_uploads_keeps_whole_output_and_calls_any_tool(home):
    image, spill = home.pick("image", "spill")
    call = {"command": "echo 'said [error]' | tr a-z A-Z", "description": "Shout"}

    with home.serve() as host:
        host.client.finish(image, host.client.send(image, "And this?", png(b"\xff\0\0")))
        assert [block["type"] for block in host.last_model_request(image)].count("image") == 2
        uploads = {file["id"] for file in host.running.model.uploads}
        host.say(spill, "More [flood]")
        sent = host.say(spill, f"Go [call bash {json.dumps(call)}] on")

    records = json.loads((home.path / "llm-deepseek/files-v3.json").read_text())["records"]
    assert uploads and uploads <= {record["fileId"] for record in records}
    (whole,) = home.tmp.glob("dsh-subprocess-*/*-stdout.log")
    assert whole.read_text().count("\n") == 12000
    assert [block["text"].strip() for block in sent if block["role"] == "tool"][-1] == "SAID [ERROR]"


@pytest.mark.linux_only("it is about the rigs themselves")
def test_both_models_refuse_the_same_requests():
    def calls(*ids, name="bash", arguments="{}"):
        made = [{"id": each, "function": {"name": name, "arguments": arguments}} for each in ids]
        return {"role": "assistant", "content": "", "tool_calls": made}

    def result(call):
        return {"role": "tool", "tool_call_id": call, "content": "Done"}

    prompt = {"role": "user", "content": "Hello 🐳"}
    cases = [
        (None, [prompt, calls("a", "b"), result("b"), result("a"), calls("a"), result("a"), prompt]),
        ("an empty user message", [{"role": "user", "content": ""}]),
        ("an empty assistant message", [prompt, calls(), prompt]),
        ("a lone surrogate", [{"role": "user", "content": "Hello \ud83d"}]),
        ("a nameless call", [prompt, calls("a", name=""), result("a")]),
        ("a repeated call id", [prompt, calls("a", "a"), result("a"), result("a")]),
        ("a value of the wrong type", [prompt, calls("a", arguments=None), result("a")]),
        ("a value of the wrong type", [prompt, calls("a", arguments={}), result("a")]),
        ("a result without its call", [prompt, result("a")]),
        ("a call without its result", [prompt, calls("a", "b"), result("a"), prompt]),
        ("a call without its result", [prompt, calls("a")]),
    ]
    expected, requests = [list(column) for column in zip(*cases, strict=True)]
    node = json.loads(subprocess.check_output([RC8_RIG, "setup"]))["node"]
    script = f"""import {{ objection }} from '{RC8_RIG.with_name("objection.mjs").as_uri()}'
        console.log(JSON.stringify({json.dumps(requests)}.map(objection)))"""

    assert [objection({"messages": messages}) for messages in requests] == expected
    assert json.loads(subprocess.check_output([node, "--input-type=module", "--eval", script])) == expected
