"""Reads a request to the model, in either dialect: Messages (DSH 0.2) or Chat Completions (DSH 0.1)."""

import base64
import hashlib
import re

from .client import Json

# Chat Completions has one type for an inlined image, and another for an uploaded one.
IMAGE_TYPES = {"image_url": "image", "file": "image"}
PNG_END = b"IEND\xaeB`\x82"
SURROGATE = re.compile("[\ud800-\udfff]")  # The JSON parser has joined those that are in pairs.


def picture_id(data: bytes) -> str:
    """Names an image by its content. Bytes after the end of a PNG are not part of that."""
    return hashlib.sha256(data.partition(PNG_END)[0]).hexdigest()[:12]


def picture_in(block: Json) -> str:
    source = block.get("source", block)
    if "file_id" in source:
        return str(source["file_id"].split("-")[1])
    return picture_id(base64.b64decode(source.get("data") or block["image_url"]["url"].partition(",")[2]))


def blocks_of(message: Json) -> list[Json]:
    """A message's content as Messages has it. A call of Chat Completions keeps its `arguments`, which are text."""
    content = message.get("content") or []
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else list(content)
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message.get("tool_call_id"), "content": blocks}]
    if message.get("reasoning_content"):
        blocks.insert(0, {"type": "thinking", "thinking": message["reasoning_content"]})
    for call in message.get("tool_calls", []):
        name, arguments = call["function"].get("name"), call["function"].get("arguments")
        blocks.append({"type": "tool_use", "id": call.get("id"), "name": name, "arguments": arguments})
    return [block | {"type": IMAGE_TYPES.get(block["type"], block["type"])} for block in blocks]


def flatten(body: Json) -> list[Json]:
    """One list of {role, type, text}, an entry per content block."""
    flat = []
    system = [{"role": "system", "content": body["system"]}] if "system" in body else []
    for message in system + body["messages"]:
        for block in blocks_of(message):
            kind = block["type"]
            text = block.get("text") or block.get("thinking") or block.get("name") or block.get("content", "")
            if isinstance(text, list):
                text = "".join(part.get("text", "") for part in text)
            flat.append({"role": "tool" if kind == "tool_result" else message["role"], "type": kind, "text": text})
    return flat


def has_half_a_character(value: Json) -> bool:
    if isinstance(value, dict):
        return has_half_a_character(list(value.items()))
    if isinstance(value, list | tuple):
        return any(map(has_half_a_character, value))
    return isinstance(value, str) and SURROGATE.search(value) is not None


def is_well_typed(block: Json) -> bool:
    if block["type"] == "tool_result":
        return all(map(is_well_typed, block["content"]))
    if block["type"] == "tool_use":
        has_arguments = "input" in block or isinstance(block["arguments"], str)
        return isinstance(block.get("id"), str) and has_arguments
    return block["type"] not in ("text", "thinking") or isinstance(block.get(block["type"]), str)


def objection(body: Json) -> str | None:
    """Why a real provider would answer HTTP 400. ../rc8/objection.mjs has the same rules."""
    if has_half_a_character(body["messages"]):
        return "a lone surrogate"
    waiting: list[Json] = []
    for message in body["messages"]:
        blocks = blocks_of(message)
        if not blocks and message["role"] != "system":
            return f"an empty {message['role']} message"
        for block in blocks:
            if not is_well_typed(block):
                return "a value of the wrong type"
            if block["type"] == "tool_result":
                if block.get("tool_use_id") not in waiting:
                    return "a result without its call"
                waiting.remove(block["tool_use_id"])
        if waiting and message["role"] != "tool":
            return "a call without its result"
        calls = [block for block in blocks if block["type"] == "tool_use"]
        if not all(isinstance(call.get("name"), str) and call["name"] for call in calls):
            return "a nameless call"
        waiting += [call["id"] for call in calls]
        if len(set(waiting)) < len(waiting):
            return "a repeated call id"
    return "a call without its result" if waiting else None
