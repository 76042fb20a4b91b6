"""A home's list of conversations, in one shape for DSH and for Moorage so that the two compare with `==`."""

from dataclasses import dataclass, replace

from rigs.wheels.client import Json

from .hosts import Host


@dataclass
class Row:
    title: str | None
    cwd: str | None
    parent: str | None
    subagent: bool


@dataclass
class Workspace:
    id: str
    title: str
    path: str
    sessions: list[str]


@dataclass
class Listing:
    workspaces: list[Workspace]
    sessions: dict[str, Row]
    archived: set[str]
    pinned: set[str]

    def members(self, workspace: str) -> list[str]:
        return next(each.sessions for each in self.workspaces if each.id == workspace)

    def workspace_of(self, session: str) -> str | None:
        return next((each.id for each in self.workspaces if session in each.sessions), None)

    def untitled(self) -> "Listing":
        return replace(self, sessions={session: replace(row, title=None) for session, row in self.sessions.items()})

    def with_subagents(self, session: str) -> list[str]:
        return [session, *(child for child, row in self.sessions.items() if row.subagent and row.parent == session)]

    def ungroup(self, session: str) -> None:
        if workspace := self.workspace_of(session):
            self.members(workspace).remove(session)

    def move(self, sessions: list[str], workspace: str) -> None:
        """Turns this listing into the one expected after a move."""
        target = next(each for each in self.workspaces if each.id == workspace)
        for session in reversed(sessions):
            self.ungroup(session)
            target.sessions.insert(0, session)
            for moved in self.with_subagents(session):
                self.sessions[moved].cwd = target.path

    def delete(self, sessions: list[str]) -> None:
        """Turns this listing into the one expected after a delete."""
        for session in sessions:
            self.ungroup(session)
            self.archived.discard(session)
            self.pinned.discard(session)
            for deleted in self.with_subagents(session):
                del self.sessions[deleted]

    @classmethod
    def of_dsh(cls, host: Host) -> "Listing":
        """A conversation that the host has not loaded has the title that DSH's cache holds, or none."""
        rows, registry = host.rows(), host.registry()
        return cls(
            [Workspace(w["workspaceId"], w["title"], w["path"], w["sessionIds"]) for w in registry["items"]],
            {
                session: Row(
                    row.get("projections", {}).get("values", {}).get("title"),
                    row.get("cwd"),
                    row.get("parentSessionId"),
                    row.get("origin") == "subagent",
                )
                for session, row in rows.items()
            },
            set(registry["archivedSessionIds"]),
            set(registry.get("pinnedSessionIds", [])),
        )

    @classmethod
    def of_moorage(cls, output: Json) -> "Listing":
        """From what `moorage-cli list` prints."""
        rows = output["sessions"]
        listing = cls(
            [Workspace(w["id"], w["title"], w["path"], w["sessionIds"]) for w in output["workspaces"]],
            {row["id"]: Row(row["title"], row["cwd"], row["parent"], row["subagent"]) for row in rows},
            {row["id"] for row in rows if row["archived"]},
            {row["id"] for row in rows if row["pinned"]},
        )
        assert len(listing.sessions) == len(rows), "an id is listed twice"
        assert [row["workspaceId"] for row in rows] == [listing.workspace_of(row["id"]) for row in rows]
        return listing
