"""One way to talk to a running DSH, whatever its release."""

import json
import re
import subprocess
import uuid
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import rigs
from rigs.system import ON_WINDOWS, spelled
from rigs.wheels import host as wheels
from rigs.wheels.client import TIMEOUT, Json, Refused, TimedOut, wait_for
from rigs.wheels.wire import flatten

from .sent import Sent, history_in

RC8_RIG = Path(rigs.__file__).with_name("rc8") / "rig"
NO_RETRIES = Path(rigs.__file__).with_name("no-retries.yml")
SILENCE = TIMEOUT / 4
"""A turn that logs nothing for this long has stalled."""


@dataclass
class Opened:
    """A conversation as DSH serves it once it is loaded."""

    events: list[Json]
    title: str | None

    @property
    def dialogue(self) -> list[tuple[str, str]]:
        """The role and text of each block that a person or the model wrote, an image as `show` names it."""
        spoken = []
        for event in self.events:
            if event.get("surfaceOp") != "append":
                continue
            message = event["data"].get("message", event["data"])
            for block in message["content"] if message["source"]["kind"] in ("user", "model") else ():
                if block["type"] == "text":
                    spoken.append((message["role"], block["text"]))
                elif block["type"] == "image":
                    spoken.append((message["role"], f"[image: {block['attachment']['name']}]"))
        return spoken


class Host(ABC):
    """A running DSH. Whatever it refuses raises `Refused`."""

    pid: int
    home: Path

    @abstractmethod
    def request(self, method: str, **fields: Json) -> Json:
        """A call such as `session/fork`, spelled as current releases do."""

    @abstractmethod
    def rows(self) -> dict[str, Json]:
        """The session list, by id. It loads nothing."""

    @abstractmethod
    def registry(self) -> Json:
        """Workspaces as `items`, with `archivedSessionIds` and, where there are pins, `pinnedSessionIds`."""

    @abstractmethod
    def open(self, session: str, subagent_of: str | None = None) -> Opened:
        """Reads the whole history and, unless it is a subagent's, makes it ready for a prompt. This writes."""

    @abstractmethod
    def turn(self, session: str, text: str, *parts: Json) -> Json:
        """Sends a prompt and returns why its turn ended."""

    @abstractmethod
    def send(self, session: str, text: str, *parts: Json) -> None:
        """Sends a prompt and returns at once."""

    @abstractmethod
    def command(self, session: str, line: str) -> None:
        """Runs a slash command."""

    @abstractmethod
    def model_requests(self, session: str) -> list[Json]:
        """The body of each request for a turn."""

    @abstractmethod
    def ignore_keywords(self) -> None:
        """From now on the model gives one short reply to everything that it does not refuse."""

    @abstractmethod
    def events_after(self, session: str, text: str, *parts: Json) -> Generator[Json, None, None]:
        """Opens the conversation, sends a prompt, and yields the events that follow."""

    @abstractmethod
    def last_tools(self, session: str) -> set[str]:
        """The names of the tools that the model was last offered."""

    def last_model_request(self, session: str) -> list[Json]:
        """The `{role, type, text}` of each block that the model was last sent."""
        return flatten(self.model_requests(session)[-1])

    def last_tool_result(self, session: str) -> str:
        """As the model was last sent it."""
        return str([block["text"] for block in self.last_model_request(session) if block["role"] == "tool"][-1])

    def request_for(self, session: str, text: str) -> Sent:
        """Tries a turn in a conversation that may be damaged."""
        known = len(self.model_requests(session))
        try:
            with closing(self.events_after(session, text)) as events:
                end = end_of_turn(events, text)
        except Refused as refusal:
            return Sent(f"refused: {refusal}")
        except TimedOut:
            return Sent("stalled: the turn does not end")
        error = end["reason"].get("error", {})
        ending = f"{error['code']}: {error['message']}" if error else end["reason"]["kind"]
        bodies = self.model_requests(session)[known:]
        names = {session: "<session>", spelled(self.home): "<home>"}
        return Sent(ending, end["turn"], history_in(bodies[-1], text, names) if bodies else None)

    def say(self, session: str, text: str, *parts: Json) -> list[Json]:
        """Runs a turn that must complete, and returns what the model was sent."""
        reason = self.turn(session, text, *parts)
        assert reason["kind"] == "completed", reason
        return self.last_model_request(session)

    def delegate(self, session: str, text: str) -> None:
        """Runs a turn with a subagent, and on 0.2.1 also the turn that the subagent's report begins."""

        def has_report() -> bool:
            said = (block.get("text", "") for block in self.last_model_request(session))
            return any(re.search(r"Reply[^:]*: .*ount the files", each) for each in said)

        self.say(session, f"{text} [subagent]")
        wait_for("the subagent's report", lambda: has_report() and not self.rows()[session]["running"])

    def create(self, workspace: str, text: str) -> str:
        """Starts a conversation with one turn."""
        session: str = self.request("session/create", workspaceId=workspace)["sessionId"]
        self.say(session, text)
        return session

    def tool_directory(self, session: str) -> str:
        """Runs a turn in which the model calls `pwd`."""
        self.say(session, "Where now? [tool]")
        result = self.last_tool_result(session)
        # On Windows it reads a file that is not there, and the error quotes its path.
        return result.split('"')[1].rsplit("\\", 1)[0] if ON_WINDOWS else result.strip()

    def ratings(self, session: str) -> list[str]:
        reply = self.request("messageFeedback/list", sessionId=session)
        assert reply["ok"], reply
        return [item["rating"] for item in reply["value"]["items"]]


def end_of_turn(events: Iterator[Json], text: str) -> Json:
    """The data of the `turn/end` for this prompt, or of an earlier one that failed."""
    started = False  # Prompts that were left in the queue run first.
    for event in events:
        data = event["data"]
        started |= event["type"] == "user/message" and {"type": "text", "text": text} in data["content"]
        if event["type"] == "turn/end" and (started or data["reason"]["kind"] not in ("completed", "interrupted")):
            return data
    raise TimedOut("the events end before the turn")


class WheelHost(Host):
    def __init__(self, running: wheels.Host, home: Path) -> None:
        self.home = home
        self.running, self.client, self.pid = running, running.client, running.pid

    def request(self, method: str, **fields: Json) -> Json:
        return self.client.request(method, **fields)

    def rows(self) -> dict[str, Json]:
        try:
            return self.client.sessions()
        except Refused as refusal:
            refusal.add_note(self.running.warnings())  # The cause is only on the host's console.
            raise

    def registry(self) -> Json:
        return self.client.workspaces()

    def open(self, session: str, subagent_of: str | None = None) -> Opened:
        snapshot = self.client.snapshot(session, subagent_of)
        if subagent_of is None:
            self.client.call("commands/list", {"agentId": session})  # Needs a live agent.
        return Opened(
            [record["event"] for record in snapshot["records"]], snapshot["projections"]["values"].get("title")
        )

    def turn(self, session: str, text: str, *parts: Json) -> Json:
        return self.client.finish(session, self.client.send(session, text, *parts))

    def send(self, session: str, text: str, *parts: Json) -> None:
        self.client.send(session, text, *parts)

    def command(self, session: str, line: str) -> None:
        attachments = "images" if self.running.version == wheels.VERSIONS[0] else "submittedAttachments"
        done = self.client.call("commands/execute", {"agentId": session, "line": line, attachments: []})
        assert done["result"]["kind"] == "success", done

    def model_requests(self, session: str) -> list[Json]:
        return [request["body"] for request in self.running.model.turns(session)]

    def ignore_keywords(self) -> None:
        self.running.model.is_plain = True

    def events_after(self, session: str, text: str, *parts: Json) -> Generator[Json, None, None]:
        request = {"address": {"kind": "session", "sessionId": session}, "maxMessages": 10**9}
        known = max((event.get("seq", -1) for event in self.client.events(session)), default=-1)
        # Not with a stream open: DSH closes one that misses two pings, and sending can take that long.
        self.send(session, text, *parts)
        with self.client.stream("session/follow", {"request": request}, SILENCE) as items:
            so_far = (record["event"] for record in next(items)["records"])
            yield from (event for event in so_far if event.get("seq", -1) > known)
            yield from (item["event"] for item in items if item["type"] == "event")

    def last_tools(self, session: str) -> set[str]:
        return {tool.get("function", tool)["name"] for tool in self.model_requests(session)[-1]["tools"]}


class Rc8Host(Host):
    def __init__(self, url: str, mock: str, pid: int, home: Path) -> None:
        self.url, self.mock, self.pid, self.home = url, mock, pid, home

    def request(self, method: str, **fields: Json) -> Json:
        if method.startswith("messageFeedback/"):
            fields = {"args": {"request": fields}}
        elif method.startswith("commands/"):
            fields = {"args": fields}
        else:
            method = method.replace("/", ".")
        envelope = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method, "payload": fields}
        result = _fetch(f"{self.url}/api/{method}", json.dumps(envelope).encode())["result"]
        if not result["ok"]:
            raise Refused(result["error"]["code"], result["error"]["message"])
        return result.get("value")

    def rows(self) -> dict[str, Json]:
        return {row["sessionId"]: row for row in self.request("session/list")["items"]}

    def registry(self) -> Json:
        return self.request("workspace/list")

    def open(self, session: str, subagent_of: str | None = None) -> Opened:
        page = self.request("session/history", sessionId=session, maxMessages=500)
        assert not page["hasMore"], "the conversation is longer than one page"
        if subagent_of is None:
            self.request("session/models", sessionId=session)  # Replays the inbox and mounts the preset.
        return Opened([entry["event"] for entry in page["events"]], page["projections"]["values"].get("title"))

    def turn(self, session: str, text: str, *parts: Json) -> Json:
        return end_of_turn(self.events_after(session, text, *parts), text)["reason"]

    def events_after(self, session: str, text: str, *parts: Json) -> Generator[Json, None, None]:
        known = len(self.open(session).events)
        self.send(session, text, *parts)
        while True:
            fresh = wait_for(f"a turn of {session} to end", partial(self._events_from, session, known), SILENCE)
            known += len(fresh)
            yield from fresh

    def _events_from(self, session: str, start: int) -> list[Json]:
        page = self.request("session/history", sessionId=session, maxMessages=500)
        return [entry["event"] for entry in page["events"][start:]]

    def send(self, session: str, text: str, *parts: Json) -> None:
        content = [{"type": "text", "text": text}, *parts]
        self.request("session/prompt", sessionId=session, mode="queue", content=content)

    def command(self, session: str, line: str) -> None:
        done = self.request("commands/execute", agentId=session, line=line, images=[])
        assert done["result"]["kind"] == "success", done

    def model_requests(self, session: str) -> list[Json]:
        return list(_fetch(f"{self.mock}/turns/{session}"))

    def ignore_keywords(self) -> None:
        _fetch(f"{self.mock}/plain", b"")

    def last_tools(self, session: str) -> set[str]:
        return set(self.model_requests(session)[-1]["tools"])


def _fetch(url: str, body: bytes | None = None) -> Json:
    request = Request(url, body, {"content-type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT) as response:
        return json.load(response)


@contextmanager
def serve_wheel(home: Path, version: str, patches: Sequence[Path]) -> Iterator[Host]:
    with wheels.running(home, version, patches) as running:
        yield WheelHost(running, home)


@contextmanager
def serve_rc8(home: Path, patches: Sequence[Path]) -> Iterator[Host]:
    pipe = subprocess.PIPE
    with subprocess.Popen([RC8_RIG, "serve", home, *patches], stdin=pipe, stdout=pipe, stderr=pipe, text=True) as rig:
        assert rig.stdout and rig.stderr
        if not (announcement := rig.stdout.readline()):
            raise Refused("host/boot", rig.stderr.read())
        yield Rc8Host(**json.loads(announcement), home=home)
