"""Drives the real host to write a realistic home."""

import base64
import struct
import time
import zlib
from pathlib import Path

from ..system import spelled
from .client import Json, RigError, wait_for
from .host import VERSIONS, Host, running, side_dir

PROJECTS = {"alpha": "alpha", "spaced": "my project", "cjk": "项目-文档", "empty": "empty"}


def png(colour: bytes = b"\x20\x60\xc0") -> Json:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    data = (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", 16, 16, 8, 2, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress((b"\0" + colour * 16) * 16))
        + chunk(b"IEND", b"")
    )
    return {"type": "image", "mediaType": "image/png", "name": "blue.png", "data": base64.b64encode(data).decode()}


def expect(condition: object, what: str) -> None:
    if not condition:
        raise RigError(f"populate: expected {what}")


def first_run(host: Host, work: Path) -> Json:
    """Creates every session and leaves the host dead. Returns the ids by label."""
    dsh, oldest = host.client, host.version == VERSIONS[0]
    spaces: dict[str, Json] = {}
    ids: dict[str, str] = {}
    for name in (*PROJECTS.values(), "alpha/docs", "loose"):
        (work / name).mkdir(parents=True, exist_ok=True)
    for label, name in PROJECTS.items():
        workspace = dsh.request("workspace/create", path=spelled(work / name))["workspace"]
        spaces[label] = {"workspaceId": workspace["workspaceId"], "path": workspace["path"]}

    def say(session: str, text: str, *parts: Json, ends: str = "completed", answer: bool = False) -> None:
        request_id = dsh.send(session, text, *parts)
        if answer:
            dsh.answer(session)
        reason = dsh.finish(session, request_id)
        expect(reason["kind"] == ends, f"{text!r} to end as {ends}, not {reason}")

    def new(label: str, space: str | None, *prompts: str, **options: str) -> str:
        place = {"workspaceId": spaces[space]["workspaceId"]} if space else {"cwd": spelled(work / "loose")}
        ids[label] = dsh.request("session/create", **place, **options)["sessionId"]
        for prompt in prompts:
            say(ids[label], prompt)
        return ids[label]

    def command(session: str, line: str) -> None:
        done = dsh.call(
            "commands/execute", {"agentId": session, "line": line, "images" if oldest else "submittedAttachments": []}
        )
        expect(done and done["result"]["kind"] == "success", f"{line} to succeed, not {done}")

    chat = new("chat", "alpha", "Explain the build", "Why is it slow? [reason]")
    ids["fork"] = dsh.request("session/fork", sessionId=chat)["sessionId"]
    say(ids["fork"], "Take another direction")
    say(chat, "Where are we? [tool]")
    dsh.request("session/rename", sessionId=new("renamed", "alpha", "Draft release notes"), title="Release 发布 🚀")
    dsh.request("workspace/archiveSession", sessionId=new("archived", "alpha", "An old idea", "Shelve it"))
    if not host.version.startswith("0.1."):
        dsh.request("workspace/pinSession", sessionId=new("pinned", "alpha", "Keep this at hand"))
        new("chdir", "alpha", "Work in a subdirectory [cd]")
    parent = new("parent", "alpha", "Delegate the count [subagent]")
    ids["subagent"] = wait_for(
        "the subagent",
        lambda: next((key for key, row in dsh.sessions().items() if row.get("parentSessionId") == parent), None),
    )
    spill = new("spill", "spaced")
    command(spill, "/permission danger-full-access")  # So that bash runs on machines without a sandbox backend.
    say(spill, "List everything [spill]")
    expect(any(work.parent.glob("tmp/dsh-spill-*/*/*")), "a spill file")
    new("preset", "spaced", "Keep it small", agentPreset="minimal")
    say(new("error", "spaced", "This one works"), "This one fails [error]", ends="error")
    interactive = new("interactive", "spaced")
    say(interactive, "Leave the sandbox [approval]", answer=True)
    say(interactive, "Ask me something [ask]", answer=True)
    command(interactive, "/plan")
    say(interactive, "Propose a plan [plan]", answer=True)
    new("cjk", "cjk", "请总结这个项目的架构", "会话日志保存在哪里？[reason]")
    command(new("compacted", "cjk", *(f"Part {n}. " + "Plenty of detail. " * 200 for n in (1, 2, 3))), "/compact")
    say(ids["compacted"], "Carry on after the summary")
    rated = new("feedback", "cjk", "Rate this answer")
    reply = next(event["data"]["message"] for event in dsh.events(rated) if event["type"] == "assistant/message")
    stored = dsh.request(
        "messageFeedback/put", sessionId=rated, messageId=reply["id"], rating="positive", note="Clear.", ifVersion=None
    )
    expect(stored["ok"], f"feedback to be stored, not {stored}")
    image = new("image", "cjk")
    if oldest:
        dsh.request(
            "session/selectModel", sessionId=image, provider="deepseek-official", model="deepseek-v4-flash-vision-exp"
        )
    say(image, "What colour is this?", png())
    expect(host.model.uploads, "the image to be uploaded")
    new("ungrouped", None, "A session outside every workspace")
    crashed = new("crashed", "alpha", "A turn that finishes")
    wait_for("every session to be idle", lambda: not any(row["running"] for row in dsh.sessions().values()))
    dsh.send(crashed, "A turn that never ends [hang]")
    wait_for("the hanging request", lambda: len(host.model.turns(crashed)) == 2)
    time.sleep(6)  # Outlasts the projection cache's 5 s write delay, so only this turn is cut short.
    host.process.kill()
    return {"workspaces": spaces, "sessions": ids}


def populate(home: Path, version: str, upgraded: bool) -> Json:
    if home.exists() and any(home.iterdir()):
        raise RigError(f"{home} is not empty")
    first, *later = VERSIONS[: VERSIONS.index(version) + 1] if upgraded else (version,)
    with running(home, first) as host:
        manifest = first_run(host, side_dir(home) / "work")
    resumed = {"0.1.5rc1": ("chat", "renamed"), "0.2.1rc2": ("chat", "cjk")}
    for newer in later:
        with running(home, newer) as host:
            dsh, ids = host.client, manifest["sessions"]
            alpha = manifest["workspaces"]["alpha"]["workspaceId"]
            ids[f"born-{newer}"] = dsh.request("session/create", workspaceId=alpha)["sessionId"]
            for label in (f"born-{newer}", *resumed[newer]):
                reason = dsh.turn(ids[label], f"Continue on {newer}")
                expect(reason["kind"] == "completed", f"{label} to continue on {newer}, not {reason}")
    return manifest
