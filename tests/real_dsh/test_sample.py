from rigs.system import local
from support.cli import Cli
from support.dsh import KINDS


def as_first_said(cli, session):
    """With the original in the place of a reply that a plugin has replaced."""
    said = []
    for each in cli("show", session, "--context")["messages"]:
        if each["role"] == "earlier":
            said[-1] = (said[-1][0], each["text"])
        elif each["role"] in ("user", "assistant"):
            said.append((each["role"], each["text"]))
    return said


def test_dsh_accepts_and_continues_the_sample_home(tmp_path):
    dsh, folder = KINDS["0.2.1"], tmp_path / "sample"
    folder.mkdir()
    home = local(Cli(folder, tmp_path / "user", tmp_path / "tmp")("sample", folder)["home"])
    cli = Cli(home, tmp_path / "user", tmp_path / "tmp")

    verdict = dsh.check(home)

    assert verdict.listing == cli.listing()
    assert verdict.listing.archived
    for session, opened in verdict.opened.items():
        assert as_first_said(cli, session) == opened.dialogue
    workspace = verdict.listing.workspaces[0]
    with dsh.serve(home) as host:
        session = next(each for each in workspace.sessions if each not in verdict.listing.archived)
        assert host.tool_directory(session) == workspace.path
