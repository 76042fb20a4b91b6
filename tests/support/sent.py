"""What the model is sent, in a form in which two copies of a conversation compare equal."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rigs.wheels.client import Json
from rigs.wheels.model import CONTEXT, OMITTED_IMAGE
from rigs.wheels.wire import blocks_of, picture_in

# DSH writes these into each request, beside an image. They hold the object's id and path.
IMAGE_HANDLE = re.compile(
    r"\n?Image [^\n]*?; request preview [^\n]*?(before editing\.|byte size may differ\.(?! Copy))"
    r"|Attached image\(s\) from tool result:"
)
CALL_NUMBER = re.compile(r"^#\d+ ")
CLOCK = re.compile(r"^(Time sampled [^:]*):.*", re.DOTALL)
OBJECT_ID = re.compile(r"(?<=attachment sha256:)\w+")


class Part(NamedTuple):
    """One block. A call reads `#1 name {arguments}`, its result `#1 text`, and an image is its `picture_id`."""

    role: str
    kind: str
    text: str


History = list[Part]


@dataclass(frozen=True)
class Sent:
    """What came of a prompt."""

    ending: str
    """`completed`, `CODE: message` for a turn that failed, or `refused: …` where DSH starts none."""
    turn: int | None = None
    history: History | None = None
    """What the model got before the prompt, without the system prompt. None if it got no request."""

    @property
    def completed(self) -> bool:
        return self.ending == "completed"


def is_context(part: Part) -> bool:
    return part[:2] == ("user", "text") and part.text.lstrip().startswith(CONTEXT)


def spoken(history: History) -> History:
    """Without the context that DSH adds to a conversation."""
    return [part for part in history if not is_context(part)]


def until(prompt: str, history: History) -> History:
    """What precedes a prompt and the context that came with it."""
    end = next((at for at, part in enumerate(history) if part == ("user", "text", prompt)), len(history))
    while end and is_context(history[end - 1]):
        end -= 1
    return history[:end]


def missing_from(history: History, texts: list[str]) -> list[str]:
    """The texts that are not there in this order, in any role. A call's number is not part of its text."""
    whole, start, missing = "\n".join(part.text for part in history), 0, []
    for text in texts:
        bare = CALL_NUMBER.sub("", text).strip()
        if (at := whole.find(bare, start)) < 0:
            missing.append(text)
        else:
            start = at + len(bare)
    return missing


def canonical(arguments: Json) -> str:
    try:
        return json.dumps(json.loads(arguments) if isinstance(arguments, str) else arguments, sort_keys=True)
    except ValueError:
        return str(arguments)


def parts_in(body: Json) -> Iterator[Part]:
    calls: list[str] = []

    def number(call: Json) -> str:
        """Of the latest call with that id."""
        return f"#{len(calls) - calls[::-1].index(str(call))}" if str(call) in calls else "#?"

    def parts(role: str, block: Json) -> Iterator[Part]:
        match block["type"]:
            case "text" if str(block.get("text")).startswith(OMITTED_IMAGE) and block["text"].endswith("]"):
                yield Part("user", "image", "omitted")
            case "text":
                if text := IMAGE_HANDLE.sub("", str(block.get("text"))):
                    yield Part(role, "text", text)
            case "thinking":
                yield Part(role, "reasoning", str(block.get("thinking")))
            case "image":
                yield Part("user", "image", picture_in(block))
            case "tool_use":
                calls.append(str(block.get("id")))
                arguments = canonical(block.get("input", block.get("arguments")))
                yield Part(role, "call", f"#{len(calls)} {block.get('name')} {arguments}")
            case "tool_result":
                inner = [part for each in block["content"] for part in parts(role, each)]
                text = "".join(part.text for part in inner if part.kind == "text")
                yield Part("tool", "result", f"{number(block.get('tool_use_id'))} {text}")
                yield from (part for part in inner if part.kind != "text")
            case other:
                yield Part(role, other, "")

    for message in body["messages"]:
        if message["role"] != "system":
            for block in blocks_of(message) or [{"type": "empty"}]:
                yield from parts(message["role"], block)


def general(text: str, names: dict[str, str]) -> str:
    """Without what differs between copies. `names` has a stand-in for each id and path."""
    for name, stand_in in names.items():
        text = text.replace(name, stand_in)
    return CLOCK.sub(r"\1", OBJECT_ID.sub("<object>", text))


def history_in(body: Json, prompt: str, names: dict[str, str]) -> History:
    return until(prompt, [part._replace(text=general(part.text, names)) for part in parts_in(body)])
