"""A home's list of conversations, in one shape for DSH and for Moorage so that the two compare with `==`."""

from dataclasses import dataclass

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
