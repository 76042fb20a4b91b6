"""Every word that the corpus plants finds exactly the conversations that hold it."""

import pytest

from support.cli import Cli

from .corpus.home import generate, manifest_of


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_needle_finds_exactly_its_conversations(tmp_path, seed):
    home = tmp_path / "home"
    generate(home, sessions=120, seed=seed, giant_mb=0.3)
    cli, manifest = Cli(home, tmp_path / "user", tmp_path / "tmp"), manifest_of(home)

    assert {row["id"]: row["title"] for row in cli("list")["sessions"]} == manifest["titles"]
    assert cli("index") == {"indexed": 121, "total": 121}
    assert cli("search", '--no-such-flag ( * "')["total"] == 0
    for name, needle in manifest["needles"].items():
        assert bool(needle["sessionIds"]) == (name != "system")
        for query in (needle["query"], f'"{needle["query"].upper()}"'):
            found = cli("search", query, "--limit", "200")
            assert sorted(hit["sessionId"] for hit in found["hits"]) == needle["sessionIds"], name
            assert found["total"] == len(needle["sessionIds"])
            for hit in found["hits"]:
                start, end = hit["matches"][0]
                assert hit["snippet"].encode()[start:end].decode().lower() in needle["query"]
