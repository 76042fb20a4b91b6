"""One way to talk to a running DSH, whatever its release."""

import json
import subprocess
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import rigs
from rigs.wheels import host as wheels
from rigs.wheels.client import TIMEOUT, Json, Refused, wait_for
from rigs.wheels.model import flatten

RC8_RIG = Path(rigs.__file__).with_name("rc8") / "rig"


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
    def turn(self, session: str, text: str) -> Json:
        """Sends a prompt and returns why its turn ended."""

    @abstractmethod
    def send(self, session: str, text: str) -> None:
        """Sends a prompt and returns at once."""

    @abstractmethod
    def command(self, session: str, line: str) -> None:
        """Runs a slash command."""

    @abstractmethod
    def last_model_request(self, session: str) -> list[Json]:
        """The `{role, type, text}` of each block that the model was last sent."""

    @abstractmethod
    def last_tools(self, session: str) -> set[str]:
        """The names of the tools that the model was last offered."""

    def say(self, session: str, text: str) -> list[Json]:
        """Runs a turn that must complete, and returns what the model was sent."""
        reason = self.turn(session, text)
        assert reason["kind"] == "completed", reason
        return self.last_model_request(session)

    def create(self, workspace: str, text: str) -> str:
        """Starts a conversation with one turn."""
        session: str = self.request("session/create", workspaceId=workspace)["sessionId"]
        self.say(session, text)
        return session

    def tool_directory(self, session: str) -> str:
        """Runs a turn in which the model calls `pwd`."""
        results = [block["text"] for block in self.say(session, "Where now? [tool]") if block["role"] == "tool"]
        return str(results[-1].strip())

    def ratings(self, session: str) -> list[str]:
        reply = self.request("messageFeedback/list", sessionId=session)
        assert reply["ok"], reply
        return [item["rating"] for item in reply["value"]["items"]]


class WheelHost(Host):
    def __init__(self, running: wheels.Host) -> None:
        self.running, self.client, self.pid = running, running.client, running.process.pid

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

    def turn(self, session: str, text: str) -> Json:
        return self.client.turn(session, text)

    def send(self, session: str, text: str) -> None:
        self.client.send(session, text)

    def command(self, session: str, line: str) -> None:
        attachments = "images" if self.running.version == wheels.VERSIONS[0] else "submittedAttachments"
        done = self.client.call("commands/execute", {"agentId": session, "line": line, attachments: []})
        assert done["result"]["kind"] == "success", done

    def last_model_request(self, session: str) -> list[Json]:
        return list(self.running.model.turns(session)[-1]["messages"])

    def last_tools(self, session: str) -> set[str]:
        return {tool.get("function", tool)["name"] for tool in self.running.model.turns(session)[-1]["body"]["tools"]}


class Rc8Host(Host):
    def __init__(self, url: str, mock: str, pid: int) -> None:
        self.url, self.mock, self.pid = url, mock, pid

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

    def turn(self, session: str, text: str) -> Json:
        known = len(self.open(session).events)
        self.send(session, text)

        def ended() -> Json:
            started = False  # Prompts that were left in the queue run first.
            for event in self.open(session).events[known:]:
                data = event["data"]
                started |= event["type"] == "user/message" and data["content"][0].get("text") == text
                if event["type"] == "turn/end" and (started or data["reason"]["kind"] != "completed"):
                    return data["reason"]
            return None

        return wait_for(f"a turn of {session} to end", ended)

    def send(self, session: str, text: str) -> None:
        self.request("session/prompt", sessionId=session, mode="queue", content=[{"type": "text", "text": text}])

    def command(self, session: str, line: str) -> None:
        done = self.request("commands/execute", agentId=session, line=line, images=[])
        assert done["result"]["kind"] == "success", done

    def last_model_request(self, session: str) -> list[Json]:
        return flatten(self._last_request(session))

    def last_tools(self, session: str) -> set[str]:
        return set(self._last_request(session)["tools"])

    def _last_request(self, session: str) -> Json:
        requests = _fetch(f"{self.mock}/requests")
        return [r for r in requests if r["purpose"] == "turn" and r.get("sessionId") == session][-1]


def _fetch(url: str, body: bytes | None = None) -> Json:
    request = Request(url, body, {"content-type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT) as response:
        return json.load(response)


@contextmanager
def serve_wheel(home: Path, version: str, patches: Sequence[Path]) -> Iterator[Host]:
    with wheels.running(home, version, patches) as running:
        yield WheelHost(running)


@contextmanager
def serve_rc8(home: Path, patches: Sequence[Path]) -> Iterator[Host]:
    pipe = subprocess.PIPE
    with subprocess.Popen([RC8_RIG, "serve", home, *patches], stdin=pipe, stdout=pipe, stderr=pipe, text=True) as rig:
        assert rig.stdout and rig.stderr
        if not (announcement := rig.stdout.readline()):
            raise Refused("host/boot", rig.stderr.read())
        yield Rc8Host(**json.loads(announcement))
