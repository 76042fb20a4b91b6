from pathlib import Path

from support.cli import Cli
from support.dsh import KINDS


def test_dsh_accepts_and_continues_the_sample_home(tmp_path):
    dsh, folder = KINDS["0.2.1"], tmp_path / "sample"
    folder.mkdir()
    home = Path(Cli(folder, tmp_path / "user", tmp_path / "tmp")("sample", folder)["home"])
    cli = Cli(home, tmp_path / "user", tmp_path / "tmp")

    verdict = dsh.check(home)

    assert verdict.listing == cli.listing()
    assert verdict.listing.archived
    for session, opened in verdict.opened.items():
        assert cli.dialogue(session) == opened.dialogue
    workspace = verdict.listing.workspaces[0]
    with dsh.serve(home) as host:
        session = next(each for each in workspace.sessions if each not in verdict.listing.archived)
        assert host.tool_directory(session) == workspace.path
