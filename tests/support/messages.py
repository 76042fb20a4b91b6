"""The messages among a log's events, in formats v0, v3 and v4."""

from collections.abc import Iterator

from rigs.wheels.client import Json

SPEAKING = ("user/message", "assistant/message", "tool/result")


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def objects(value: Json) -> Iterator[Json]:
    """Every JSON object in `value`, the outer ones first."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from objects(member)


def message_of(event: Json) -> Json:
    return event["data"].get("message", event["data"])


def holder_of(event: Json) -> Json:
    """The object whose `content` is what was said. Before v4, a result has that inside a block of its own."""
    message = message_of(event)
    return message["content"][0] if event["type"] == "tool/result" and message["role"] == "user" else message


def is_prompt(event: Json) -> bool:
    return bool(event["type"] == "user/message" and event["data"]["source"]["kind"] == "user")


def surface(events: list[Json]) -> list[Json]:
    """The events that the model is sent, without the system prompt. Raises on one that DSH could not place."""
    nodes: list[Json] = []
    for event in events:
        if (op := event.get("surfaceOp")) == "append":
            nodes.append(event)
        elif op is not None:
            seqs = [node["seq"] for node in nodes]
            first, last = (seqs.index(op.get(end, op.get(f"{end}Seq"))) for end in ("start", "end"))
            nodes[first : last + 1] = [event]
    return [node for node in nodes if node["type"] != "system/message"]


def texts_in(content: Json, kinds: tuple[str, ...]) -> Iterator[str]:
    """The text of the blocks of these kinds, and of strings that stand for a block, however they are nested."""
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for each in content:
            yield from texts_in(each, kinds)
    elif isinstance(content, dict) and content.get("type") in kinds:
        yield from texts_in([content.get("text"), content.get("content")], kinds)


def intact_texts(healthy: list[Json], damaged: list[Json]) -> list[str]:
    """What the messages on a damaged log's surface still say. What the healthy log had replaced does not count."""

    def texts(events: list[Json]) -> list[str]:
        found: list[str] = []
        for event in events:
            if event.get("type") in SPEAKING and isinstance(event.get("data"), dict):
                message = message_of(event)
                kinds = ("text", "reasoning" if event["type"] == "assistant/message" else "tool-result")
                found += texts_in(message.get("content") if isinstance(message, dict) else None, kinds)
        return found

    shown = surface(healthy)
    replaced = "".join(texts([event for event in healthy if event not in shown]))
    try:
        nodes = surface(damaged)
    except (AttributeError, KeyError, ValueError):
        nodes = [event for event in damaged if event.get("surfaceOp") == "append"]
    return [each for each in texts(nodes) if each not in replaced]


def replacing(version: int, nodes: list[Json]) -> Json:
    """The members with which an event takes the place of these."""
    start, end = ("startSeq", "endSeq") if version else ("start", "end")
    seqs = [node["seq"] for node in nodes]
    return {"surfaceOp": {"op": "replace", start: seqs[0], end: seqs[-1]}, "sourceEventSeqs": sorted(seqs)}


def plugins_message(version: int, content: Json) -> Json:
    source = {"kind": "plugin:demo"} if version >= 4 else {"kind": "plugin", "plugin": "demo"}
    data = {"id": "from-a-plugin", "role": "user", "content": content, "source": source}
    return {"type": "user/message", "data": data, "surfaceOp": "append"}


def plugins_reply(version: int, turn: int, content: Json) -> Json:
    """At step 0, as rewind plugins write it after a turn has ended."""
    source = {"kind": "model", "provider": "demo", "model": "demo"}
    message = {"id": "reply-of-a-plugin", "role": "assistant", "content": content, "source": source}
    data = {"turn": turn, "step": 0, "message": message} | ({"stream": []} if version else {})
    return {"type": "assistant/message", "data": data, "surfaceOp": "append"}


def parts_of_call(events: list[Json], call: str) -> list[Json]:
    """Every object that names the call and its tool: in the reply, in its chunks and in `tool/call`."""
    return [each for each in objects(events) if "name" in each and call in (each.get("id"), each.get("callId"))]


def use_early_form(event: Json) -> None:
    """Rewrites a v0 reply or result as DSH wrote it before its first release."""
    holder = holder_of(event)
    message = event["data"].pop("message")
    if event["type"] == "assistant/message":
        provenance = {key: value for key, value in message["source"].items() if key != "kind"}
        event["data"] |= {"content": message["content"], "provenance": provenance}
    else:
        error = holder.get("isError", False)
        event["data"] |= {"callId": holder["toolCallId"], "content": holder["content"], "isError": error}
