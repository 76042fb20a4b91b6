"""Whatever DSH opens, `show`, search and export give in full, and as the model is sent it."""

import json
import random

import pytest

from rigs.system import local
from rigs.wheels.model import TOOL_ARGUMENT
from support.dsh import KINDS
from support.files import compress, frame, generations, read_log

from .test_versions import heard, make

LABELS = ("chat", "fork", "image", "cjk", "compacted", "error", "parent")
PROMPTS = ("First an okapi", "Then a tapir", "Last a gecko")
ZEBRA = "A zebra instead."
WITHDRAWN = "(Earlier messages were withdrawn here.)"
V0 = pytest.mark.parametrize("kind", ["0.1.2", "0.1.0-rc.8"], scope="session")


def write_log(directory, lines):
    header, *events = lines
    generations(directory)[-1].write_bytes(compress(header.encode()) + compress("".join(events).encode()))


def readings(home, cli, folder):
    """What `show`, export and search give."""
    sessions = home.pick(*LABELS)
    exports = cli("export", *sessions, "--out", f"{folder}/")["results"]
    found = {}
    for word in (TOOL_ARGUMENT, "the", "alpha"):
        found[word] = sorted(cli("search", word)["hits"], key=lambda hit: hit["sessionId"])
        assert found[word], word
    texts = [local(result["path"]).read_text() for result in exports]
    return [cli("show", session) for session in sessions], texts, found


def spell(value, dice):
    """Other JSON for the same value."""
    space = dice.choice(["", "", " ", "\t"])
    if isinstance(value, dict):
        members = [f"{spell(key, dice)}:{spell(member, dice)}" for key, member in value.items()]
        dice.shuffle(members)
        decoys = ["null", "1e999", '"\\ud83d"', "[" * 200 + "]" * 200]
        overridden = [f"{spell(key, dice)}:{dice.choice(decoys)}" for key in value if dice.random() < 0.2]
        return "{" + ",".join(overridden + members) + space + "}"
    if isinstance(value, list):
        return "[" + ",".join(spell(item, dice) for item in value) + "]"
    if isinstance(value, str):
        spelled = (f"\\u{ord(c):04x}" if c.isascii() and dice.random() < 0.2 else json.dumps(c)[1:-1] for c in value)
        return f'{space}"{"".join(spelled)}"'
    if type(value) is int:
        return f"{value}{dice.choice(['', '.0', 'e0'])}{space}"
    return json.dumps(value)


def test_any_spelling_reads_the_same(home, cli, tmp_path):
    before, listed, dice = readings(home, cli, tmp_path / "before"), cli.listing(), random.Random(7)
    for label in LABELS:
        directory = home.directory(label)
        write_log(directory, [spell(row, dice) + "\r\n" for row in read_log(directory)])

    verdict = home.check(only=home.pick(*LABELS))

    assert readings(home, cli, tmp_path / "after") == before
    assert cli.listing() == listed
    for session, opened in verdict.opened.items():
        assert cli.dialogue(session) == opened.dialogue


def early(row):
    """The row as DSH wrote it before its first release."""
    kind, data = row["type"], row.get("data")
    if kind == "user/message":
        data = {"content": data["content"], "source": data["source"]}
        if data["source"]["kind"] == "user" and row["seq"] > 20:
            kind, data = "steering/message", {"turn": 2, **data}
    elif kind == "assistant/message":
        message = data.pop("message")
        del message["source"]["kind"]
        data |= {"content": message["content"], "provenance": message["source"]}
    elif kind == "tool/result":
        (result,) = data.pop("message")["content"]
        data |= {"callId": result["toolCallId"], "content": result["content"], "isError": result.get("isError", False)}
    elif kind == "turn/start":
        data["trigger"] = {"kind": "message"}
    elif kind == "turn/end" and data["reason"]["kind"] == "error":
        data["reason"] = {"kind": "error", "step": 1, "failure": data["reason"]["error"]}
    else:
        return row
    return {**row, "type": kind, "data": data}


def messages(events):
    found = (event for event in events if event["type"] in ("user/message", "assistant/message", "tool/result"))
    return [event["data"].get("message", event["data"]) for event in found]


@V0
def test_early_forms_read_as_dsh_converts_them(home, cli, tmp_path):
    before, chat = readings(home, cli, tmp_path / "before"), home.ids["chat"]
    for label in LABELS:
        directory = home.directory(label)
        write_log(directory, [json.dumps(early(row)) + "\n" for row in read_log(directory)])

    assert readings(home, cli, tmp_path / "after") == before
    version = make(cli, "branch", chat, "--turn", str(cli("show", chat)["messages"][-1]["turn"]))

    (directory,) = home.path.glob(f"sessions/*/{version}")
    converted = messages(read_log(directory))
    assert all(message["id"].startswith(f"legacy-message:{chat}:") for message in converted)
    opened = home.check(only=[*home.pick(*LABELS), version]).opened
    assert converted == messages(opened[chat].events)
    for session in opened:
        assert cli.dialogue(session) == opened[session].dialogue
    assert KINDS["0.2.1"].check(home.path, [chat]).opened[chat].dialogue == cli.dialogue(chat)


def replace(directory, first, last, text, as_reply=False):
    """Appends a plugin's replacement of the messages from the one that says `first` to the one that says `last`."""
    header, *rows = read_log(directory)
    surface = [row for row in rows if row.get("surfaceOp") == "append"]

    def place(text):
        contents = (row["data"].get("message", row["data"])["content"] for row in surface)
        return next(at for at, blocks in enumerate(contents) if any(block.get("text") == text for block in blocks))

    seqs = [row["seq"] for row in surface[place(first) : place(last) + 1]]
    keys = ("start", "end") if header["version"] < 3 else ("startSeq", "endSeq")
    source = {"kind": "plugin", "plugin": "rewind"} if header["version"] < 4 else {"kind": "plugin:rewind"}
    content = [{"type": "text", "text": text}] if text else []
    kind, data = "user/message", {"id": f"rewind-{seqs[0]}", "role": "user", "content": content, "source": source}
    if as_reply:
        message = {**data, "role": "assistant", "source": {"kind": "model", "provider": "rewind", "model": "none"}}
        kind, data = "assistant/message", {"turn": 3, "step": 0, "message": message}
    event = {"type": kind, "seq": rows[-1]["seq"] + 1, "time": rows[-1]["time"], "data": data, "sourceEventSeqs": seqs}
    with generations(directory)[-1].open("ab") as log:
        log.write(frame({**event, "surfaceOp": {"op": "replace", keys[0]: seqs[0], keys[1]: seqs[-1]}}))


def rewound(home, cli, placeholder, as_reply=False):
    """Three turns, of which the first gets another reply and the second is withdrawn. Returns the old replies too."""
    with home.serve() as host:
        chat = home.ids["rewound"] = host.create(home.workspaces["alpha"].id, PROMPTS[0])
        for prompt in PROMPTS[1:]:
            host.say(chat, prompt)
    replies = [text for role, text in cli.dialogue(chat) if role == "assistant"]
    cli("index")
    replace(home.directory("rewound"), replies[0], replies[0], ZEBRA, as_reply)
    replace(home.directory("rewound"), PROMPTS[1], replies[1], placeholder, as_reply)
    return chat, replies


def assert_marked(cli, chat, replies, file):
    assert [each for each in cli("show", chat)["messages"] if each["role"] != "context"] == [
        {"turn": 1, "role": "user", "text": PROMPTS[0]},
        {"turn": 1, "role": "assistant", "text": ZEBRA, "replaced": True},
        {"turn": 2, "role": "user", "text": PROMPTS[1], "withdrawn": True},
        {"turn": 2, "role": "assistant", "text": replies[1], "withdrawn": True},
        {"turn": 3, "role": "user", "text": PROMPTS[2]},
        {"turn": 3, "role": "assistant", "text": replies[2]},
    ]
    printed = cli.run("show", chat).stdout
    assert f"--- assistant, turn 1 (replaced)\n{ZEBRA}\n\n--- user, turn 2 (withdrawn)" in printed
    assert f"--- earlier, turn 1 (replaced)\n{replies[0]}" in cli.run("show", chat, "--context").stdout
    for word, turn, mark in (("zebra", 1, "replaced"), ("tapir", 2, "withdrawn")):
        (hit,) = cli("search", word)["hits"]
        assert (hit["turn"], hit[mark]) == (turn, True)
    cli("export", chat, "--out", file)
    assert f"## Assistant · Replaced\n\n{ZEBRA}\n\n## You · Withdrawn" in file.read_text()


def assert_sent(home, histories):
    with home.serve() as host:
        sent = {session: heard(host.say(session, "Go on")) for session in histories}
    assert sent == {session: [*history, "user: Go on"] for session, history in histories.items()}


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2"], scope="session")
def test_replacements_are_marked_and_hold_in_versions(home, cli, tmp_path):
    chat, replies = rewound(home, cli, WITHDRAWN)
    assert_marked(cli, chat, replies, tmp_path / "chat.md")

    edited = make(cli, "edit", chat, "--turn", "3", "--role", "assistant", "--text", "Done.")
    from_inside = make(cli, "branch", chat, "--turn", "2")

    KINDS["0.2.1"].check(home.path, [edited, from_inside])
    first = [f"user: {PROMPTS[0]}", f"user: {ZEBRA}"]
    rest = [f"user: {WITHDRAWN}", f"user: {PROMPTS[2]}"]
    histories = {
        chat: [*first, *rest, f"assistant: {replies[2]}"],
        edited: [*first, *rest, "assistant: Done."],
        from_inside: [*first, f"user: {PROMPTS[1]}", f"assistant: {replies[1]}"],
    }
    assert_sent(home, histories)


@V0
def test_a_reply_can_be_the_marker_in_the_first_format(home, cli, tmp_path):
    chat, replies = rewound(home, cli, "", as_reply=True)
    assert_marked(cli, chat, replies, tmp_path / "chat.md")

    edited = make(cli, "edit", chat, "--turn", "3", "--role", "assistant", "--text", "Done.")

    first, last = [f"user: {PROMPTS[0]}", f"assistant: {ZEBRA}"], f"user: {PROMPTS[2]}"
    histories = {
        chat: [*first, last, f"assistant: {replies[2]}"],
        edited: [*first, f"user: {WITHDRAWN}", last, "assistant: Done."],
    }
    assert_sent(home, histories)
