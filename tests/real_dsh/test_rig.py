"""What other tests rely on the scripted model to make DSH do."""

import json

import pytest

from rigs.wheels.populate import png


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2"], scope="session")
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
