"""A small home that real DSH wrote, and copies of its conversation to do damage to."""

import json
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rigs.system import spelled
from rigs.wheels.client import Json, wait_for
from rigs.wheels.host import side_dir

from ..dsh import KINDS
from ..files import compress, decompress, frame, generations, split_frame
from ..homes import Home, Project, written_once
from ..hosts import Host

PROMPTS = ("The first turn", "The second turn [tool]", "The third turn")
Dialogue = list[tuple[str, str]]
Extension = Callable[[Host, Project], dict[str, str]]
"""Adds conversations to `alpha`, and returns their ids by label."""


@dataclass(frozen=True)
class Ward:
    """Its workspace `alpha` has `specimen`, and `beta` has `parent` with its `subagent`, and its `fork`."""

    home: Home
    dialogue: Dialogue
    """The specimen's, which has a turn for each of `PROMPTS`."""


def write_ward(kind: str, path: Path, extend: Extension | None) -> Json:
    workspaces = {}
    with KINDS[kind].serve(path) as host:
        for name in ("alpha", "beta"):
            (folder := side_dir(path) / name).mkdir(parents=True)
            made = host.request("workspace/create", path=spelled(folder))["workspace"]
            workspaces[name] = (made["workspaceId"], made["path"])
        specimen = host.create(workspaces["alpha"][0], PROMPTS[0])
        for prompt in PROMPTS[1:]:
            host.say(specimen, prompt)
        parent = host.request("session/create", workspaceId=workspaces["beta"][0])["sessionId"]
        host.delegate(parent, "Delegate the count")
        subagent = wait_for("the subagent", lambda: next(iter(host.rows().keys() - {specimen, parent}), None))
        fork = host.request("session/fork", sessionId=parent)["sessionId"]
        host.say(fork, "Another direction")
        ids = {"specimen": specimen, "parent": parent, "subagent": subagent, "fork": fork}
        if extend:
            ids |= extend(host, Project(*workspaces["alpha"]))
        return {"ids": ids, "workspaces": workspaces, "dialogue": host.open(specimen).dialogue}


def ward(kind: str, store: Path, extend: Extension | None = None) -> Ward:
    """The ward of that kind under `store`."""
    folder = f"ward-{kind}-{extend.__name__}" if extend else f"ward-{kind}"
    path, made = written_once(store / folder, lambda path: write_ward(kind, path, extend))
    workspaces = {name: Project(*each) for name, each in made["workspaces"].items()}
    dialogue = [(role, text) for role, text in made["dialogue"]]
    return Ward(Home(path, KINDS[kind], made["ids"], workspaces), dialogue)


def rows_in(data: bytes) -> list[Json]:
    return [json.loads(line) for line in decompress(data).splitlines()]


@contextmanager
def editing(file: Path) -> Iterator[Json]:
    document = json.loads(file.read_bytes())
    yield document
    file.write_text(json.dumps(document, indent=2))


@dataclass(frozen=True)
class Patient:
    """A conversation under an id of its own, with all its records, so that one home holds many kinds of damage."""

    home: Home
    id: str
    log: Path

    @classmethod
    def admit(cls, home: Home, label: str = "specimen") -> "Patient":
        specimen, session = home.ids[label], f"session-{uuid.uuid4()}"
        original = generations(home.directory(label))[-1]
        patient = cls(home, session, original.parent.with_name(session) / original.name)
        patient.log.parent.mkdir()
        shutil.copy(original, patient.log)
        patient.replace(specimen, session)
        with patient.registry() as (_, alpha, beta):
            (beta if specimen in beta["sessionIds"] else alpha)["sessionIds"].insert(0, session)
        if patient.old_cache.exists():
            with editing(patient.old_cache) as cache:
                cache["tables"]["sessions"][session] = cache["tables"]["sessions"][specimen]
        else:
            shutil.copy(patient.cache_file.with_stem(specimen), patient.cache_file)
        return patient

    @property
    def registry_file(self) -> Path:
        return self.home.path / "storages" / "workspace.json"

    @property
    def old_cache(self) -> Path:
        return self.home.path / "storages" / "session_projcache.json"

    @property
    def cache_file(self) -> Path:
        return self.home.path / "storages" / "session_projcache" / "sessions" / f"{self.id}.json"

    @contextmanager
    def registry(self) -> Iterator[tuple[Json, Json, Json]]:
        """The whole of it, and the records of `alpha` and `beta`, to edit."""
        with editing(self.registry_file) as whole:
            alpha, beta = (whole["tables"]["workspaces"][each.id] for each in self.home.workspaces.values())
            yield whole, alpha, beta

    @contextmanager
    def frames(self) -> Iterator[list[bytes]]:
        """The log's compressed frames, to edit."""
        frames, data = [], self.log.read_bytes()
        while data:
            _, rest = split_frame(data)
            frames.append(data[: len(data) - len(rest)])
            data = rest
        yield frames
        self.log.write_bytes(b"".join(frames))

    @contextmanager
    def events(self) -> Iterator[list[Json]]:
        """The rows after the header, to edit."""
        header, *events = self.rows()
        yield events
        self.log.write_bytes(frame(header) + frame(*events))

    @property
    def version(self) -> int:
        return int(self.rows()[0]["version"])

    def rows(self, kind: str | None = None) -> list[Json]:
        return [row for row in rows_in(self.log.read_bytes()) if kind in (None, row["type"])]

    def edit(self, wanted: Json, change: Callable[[Json], object]) -> None:
        """Changes one of `rows()` in its frame."""
        with self.frames() as frames:
            at = index_of(frames, wanted)
            rows = rows_in(frames[at])
            change(rows[rows.index(wanted)])
            frames[at] = frame(*rows)

    def replace(self, old: str, new: str) -> None:
        with self.frames() as frames:
            frames[:] = [compress(decompress(each).replace(old.encode(), new.encode())) for each in frames]

    def append_bytes(self, data: bytes) -> None:
        with self.log.open("ab") as log:
            log.write(data)

    def append(self, *events: Json) -> None:
        last = self.rows()[-1]
        numbered = enumerate(events, last["seq"] + 1)
        self.append_bytes(frame(*(event | {"seq": seq, "time": last["time"]} for seq, event in numbered)))


def index_of(frames: list[bytes], row: Json) -> int:
    return next(index for index, each in enumerate(frames) if row in rows_in(each))
