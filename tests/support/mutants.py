"""Seeded damage to logs and records that real DSH wrote."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import zstandard

from rigs.wheels.client import Json

from .attachments import object_path, references
from .files import frame
from .messages import (
    SPEAKING,
    holder_of,
    is_prompt,
    parts_of_call,
    plugins_message,
    plugins_reply,
    replacing,
    surface,
    text,
    use_early_form,
)

ODD: list[Json] = [None, "", "x", 0, 7, -1, 1.5, True, [], {}]
SEQ_KEYS = {"seq", "seq0", "sourceEventSeq", "sourceEventSeqs", "messageSeqs", "shadowedSeqs", "throughSeq"}
SEQ_RANGES = {"surfaceOp", "shadowedRange"}
EVENTS_PER_FRAME = 4


@dataclass
class Mutation:
    what: str
    log: bytes
    events: list[Json]
    """Those that can still be read."""

    @classmethod
    def of(cls, what: str, header: Json, events: list[Json]) -> "Mutation":
        return cls(what, b"".join(frames(header, events)), events)


def frames(header: Json, events: list[Json]) -> list[bytes]:
    """The header's frame, then one for every few events."""
    starts = range(0, len(events), EVENTS_PER_FRAME)
    return [frame(header), *(frame(*events[start : start + EVENTS_PER_FRAME]) for start in starts)]


def places(value: Json) -> Iterator[tuple[Json, Json]]:
    """Every container in `value` with each of its keys. Tool schemas would crowd out all else."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        if key != "tools":
            yield from places(value[key])


def shift(header: Json, events: list[Json], start: int, by: int) -> None:
    """Moves every seq from `start` on, and every reference to one."""

    def moved(value: Json) -> Json:
        if isinstance(value, list):
            return [moved(item) for item in value]
        if isinstance(value, dict):
            return {key: moved(item) for key, item in value.items()}
        return value + by if isinstance(value, int) and value >= start else value

    for holder in (part for event in events for part in (event, event["data"])):
        holder.update({key: moved(holder[key]) for key in holder.keys() & (SEQ_KEYS | SEQ_RANGES)})
    if "seedLength" in header:
        header["seedLength"] = moved(header["seedLength"])


def change_value(random: Random, document: Json) -> str:
    """Replaces, removes or adds one member."""
    holder, key = random.choice(list(places(document)))
    match random.randrange(3):
        case 0:
            del holder[key]
            return f"without {key}"
        case 1 if isinstance(holder, dict):
            holder["extra"] = 1
            return f"extra beside {key}"
        case _:
            holder[key] = random.choice([odd for odd in ODD if odd != holder[key]])
            return f"{key} = {holder[key]!r}"


def mutate_log(random: Random, header: Json, events: list[Json]) -> Mutation:
    """Damages any event, or a frame."""
    # By type first, or chunks would get most of the damage.
    kind = random.choice(sorted({event["type"] for event in events if "seq" in event}))
    at = random.choice([index for index, event in enumerate(events) if event["type"] == kind])
    event, seq, done = events[at], events[at]["seq"], f"{kind} {events[at]['seq']}"

    def insert(new: Json) -> None:
        shift(header, events, seq, 1)
        events.insert(at, new | {"seq": seq})

    def value() -> str:
        return change_value(random, event)

    def removed() -> str:
        del events[at]
        shift(header, events, seq + 1, -1)
        return "removed"

    def doubled() -> str:
        insert(copy.deepcopy(event))
        return "doubled"

    def exchanged() -> str:
        other = events[at - 1] if at and "seq" in events[at - 1] else event
        events[events.index(other)], events[at] = event | {"seq": other["seq"]}, other | {"seq": seq}
        return f"exchanged with {other['type']}"

    def foreign() -> str:
        marks = random.choice([{}, {"ignorable": True}])
        insert({"type": "demo/note", "time": event["time"], "data": {}} | marks)
        return f"after a plugin's event {marks}"

    def injected() -> str:
        source = random.choice([{"kind": "demo"}, {"kind": "plugin", "plugin": "demo"}])
        message = {"id": "injected", "role": "user", "content": [{"type": "text", "text": "Note"}], "source": source}
        insert({"type": "user/message", "time": event["time"], "data": message, "surfaceOp": "append"})
        return f"after a message from {source}"

    def forked() -> str:
        end = {"type": "turn/end", "seq": seq, "time": event["time"]}
        events.insert(at, end | {"data": {"turn": event["data"].get("turn", 1), "reason": {"kind": "interrupted"}}})
        return "after another writer's end of turn"

    def cut() -> str:
        del events[at + 1 :]
        return "is the last"

    if random.random() < 0.85:
        changes: list[Callable[[], str]] = [
            *[value] * 7,
            *[removed, exchanged] * 2,
            doubled,
            foreign,
            injected,
            forked,
            cut,
        ]
        return Mutation.of(f"{done}: {random.choice(changes)()}", header, events)
    return mutate_frames(random, header, events)


def mutate_frames(random: Random, header: Json, events: list[Json]) -> Mutation:
    log = frames(header, events)
    at = random.randrange(1, len(log))
    whole = log[at]
    what, log[at] = random.choice(
        [
            ("lost", b""),
            ("repeated", whole * 2),
            ("with a wrong checksum", whole[:-1] + bytes([whole[-1] ^ 1])),
            ("followed by zeros", whole + bytes(64)),
            ("followed by half a line", whole + zstandard.compress(b'{"type":"tool/res\n')),
        ]
    )
    if not log[at].startswith(whole):
        del events[(at - 1) * EVENTS_PER_FRAME : at * EVENTS_PER_FRAME]
    return Mutation(f"frame {at} of {len(log)} {what}", b"".join(log), events)


def mutate_content(random: Random, header: Json, events: list[Json]) -> Mutation:
    """Damages what a message says, or adds a message as a plugin would."""
    changes = [*[change_blocks] * 4, add_a_plugins_message, add_a_plugins_message]
    if any(event["type"] == "tool/call" for event in events):
        changes += [change_a_call] * 4
    what = random.choice(changes)(random, header, events)
    if header["version"] == 0 and random.random() < 0.1:
        first = next(event for event in events if event["type"] == "assistant/message")
        use_early_form(first)
        what += f", and {first['seq']} in the early form"
    return Mutation.of(what, header, events)


def stray_blocks(events: list[Json]) -> list[Json]:
    """Blocks that are foreign, malformed, or right in only one role."""
    return [
        {"type": "demo-card"},
        {"type": "demo-card", "text": "Text of a card"},
        {"text": "Text without a type"},
        "A bare string",
        None,
        text(""),
        {"type": "text"},
        {"type": "reasoning", "text": "A stray thought"},
        {"type": "tool-call", "id": "stray", "name": "bash", "arguments": "{}"},
        {"type": "tool-result", "toolCallId": "stray", "content": [text("A stray result")]},
        *({"type": "image", "attachment": dict(reference)} for reference in references(events)[:1]),
    ]


def change_blocks(random: Random, _: Json, events: list[Json]) -> str:
    # Also messages that a summary has replaced, which are not sent.
    kind = random.choice(sorted({event["type"] for event in events} & set(SPEAKING)))
    event = random.choice([event for event in events if event["type"] == kind])
    holder, stray = holder_of(event), random.choice(stray_blocks(events))
    blocks = holder["content"]
    what, holder["content"] = random.choice(
        [
            ("an empty list", []),
            ("empty texts", [block | {"text": ""} if "text" in block else block for block in blocks]),
            ("a string", "".join(block.get("text", "") for block in blocks)),
            ("a block in place of the list", next(iter(blocks), {})),
            ("nested in a list", [blocks]),
            ("texts in lists", [block | {"text": [block["text"]]} if "text" in block else block for block in blocks]),
            *[(f"with {stray}", [*blocks, stray])] * 4,
            *[(f"only {stray}", [stray])] * 2,
        ]
    )
    return f"{kind} {event['seq']}: content {what}"


def change_a_call(random: Random, _: Json, events: list[Json]) -> str:
    call = random.choice([event for event in events if event["type"] == "tool/call"])
    replies = [event["data"]["message"] for event in events if event["type"] == "assistant/message"]
    where, scope = random.choice([*[("everywhere", events)] * 2, ("in the reply", replies), ("in tool/call", [call])])
    key, value = random.choice(
        [
            *[("name", "")] * 3,
            ("name", None),
            *(("arguments", bad) for bad in ("", '{"command": "pw', "[]", {"command": "pwd"}, None)),
        ]
    )
    for part in parts_of_call(scope, call["data"]["callId"]):
        if key in part:
            part[key] = value
    return f"tool/call {call['seq']}: {key} = {value!r} {where}"


def add_a_plugins_message(random: Random, header: Json, events: list[Json]) -> str:
    """After the end of a turn. It may replace any stretch of what precedes it, even half of a call."""
    ends = [event for event in events if event["type"] == "turn/end"]
    end = random.choice(ends or events[-1:])
    at, version, words = events.index(end) + 1, header["version"], "Words of a plugin"
    content = random.choice([[], [], [text(words)], [text(words)], [text("")], words, [{"type": "demo-card"}]])
    new = random.choice([plugins_message(version, content), plugins_reply(version, end["data"].get("turn"), content)])
    nodes = surface(events[:at])
    if nodes and random.random() < 0.75:
        first = random.choice([random.randrange(len(nodes)), *(at for at, it in enumerate(nodes) if is_prompt(it))])
        new |= replacing(version, nodes[first : random.choice([first + 1, len(nodes), len(nodes)])])
    shift(header, events, end["seq"] + 1, 1)
    events.insert(at, new | {"seq": end["seq"] + 1, "time": end["time"]})
    return f"a plugin's {new['type']} at {end['seq'] + 1}: {content!r}, {new['surfaceOp']}"


def mutate_attachment(random: Random, header: Json, events: list[Json], home: Path) -> Mutation:
    """Damages a reference to an image or its object, which must be this log's own."""
    event = random.choice([event for event in events if event["type"] in SPEAKING and references(event)])
    reference = references(event)[0]
    file = object_path(home, reference["attachmentId"])
    data = file.read_bytes()
    match random.randrange(5):
        case 0:
            what = change_value(random, reference)
        case 1 | 2:
            key, value = random.choice(
                [
                    ("attachmentId", "sha256:" + "0" * 64),
                    ("attachmentId", reference["attachmentId"].removeprefix("sha256:")),
                    ("mediaType", "image/webp"),
                    ("name", "other.gif"),
                    *((size, reference[size] + 1) for size in ("bytes", "width", "height")),
                ]
            )
            reference[key], what = value, f"{key} = {value!r}"
        case 3:
            file.unlink()
            what = "its object is missing"
        case _:
            state, altered = random.choice(
                [("empty", b""), ("cut short", data[:40]), ("longer", data + b"\0"), ("zeroed", bytes(len(data)))]
            )
            file.write_bytes(altered)
            what = f"its object is {state}"
    return Mutation.of(f"the image in {event['type']} {event['seq']}: {what}", header, events)


def mutate_registry(random: Random, registry: Json) -> tuple[str, Json]:
    registry = copy.deepcopy(registry)
    state, order = registry["global"], registry["global"]["workspaceIds"]
    first, second = (registry["tables"]["workspaces"][each] for each in random.sample(order, 2))
    match random.randrange(8):
        case 0:
            second["path"] = first["path"]
            return "one path twice", registry
        case 1:
            first["sessionIds"] += second["sessionIds"][:1]
            return "a member of another workspace added", registry
        case 2:
            pending = {"operation": random.choice(["delete", "x"]), "workspaceId": random.choice([order[0], "x"])}
            state["pendingMutation"] = pending
            return f"pending {pending}", registry
        case 3 | 4:
            return f"global: {change_value(random, state)}", registry
        case _:
            return change_value(random, registry), registry
