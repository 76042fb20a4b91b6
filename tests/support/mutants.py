"""Seeded damage to logs and records that real DSH wrote."""

import copy
from collections.abc import Callable, Iterator
from random import Random

import zstandard

from rigs.wheels.client import Json

from .files import frame

ODD: list[Json] = [None, "", "x", 0, 7, -1, 1.5, True, [], {}]
SEQ_KEYS = {"seq", "seq0", "sourceEventSeq", "sourceEventSeqs", "messageSeqs", "shadowedSeqs", "throughSeq"}
SEQ_RANGES = {"surfaceOp", "shadowedRange"}


def frames(header: Json, events: list[Json]) -> list[bytes]:
    """The header's frame, then one for every few events."""
    return [frame(header), *(frame(*events[start : start + 4]) for start in range(0, len(events), 4))]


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


def mutate_log(random: Random, header: Json, events: list[Json]) -> tuple[str, bytes]:
    """What was done, and the damaged file."""
    header, events = copy.deepcopy((header, events))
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
        return f"{done}: {random.choice(changes)()}", b"".join(frames(header, events))
    return mutate_frames(random, frames(header, events))


def mutate_frames(random: Random, log: list[bytes]) -> tuple[str, bytes]:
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
    return f"frame {at} of {len(log)} {what}", b"".join(log)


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
