"""Permanent delete, and emptying the trash."""

from support.files import files_holding


def test_nothing_of_an_erased_conversation_is_left(home, cli, untouched, expected, assert_agreed):
    places = (home.path, cli.user, home.tmp)

    def use_in_every_way(label):
        """Gives Moorage reason to keep titles and backups. Returns phrases that only this conversation has."""
        session, title = home.ids[label], f"Secret 机密 of {label}"
        cli.change("rename", session, title)
        cli.change("move", session, "--to", home.workspaces["empty"].id)
        cli.change("delete", session)
        cli.change("trash", "restore", session)
        phrases = [title, *(untouched.opened[each].dialogue[0][1][:16] for each in expected.with_subagents(session))]
        assert all(files_holding(phrase, *places) for phrase in phrases)
        return phrases

    def assert_erased(label, phrases):
        assert [path for phrase in phrases for path in files_holding(phrase, *places)] == []
        for session in expected.with_subagents(home.ids[label]):
            assert files_holding(session, home.path / "sessions", home.path / "storages") == []
        expected.delete([home.ids[label]])

    phrases = {label: use_in_every_way(label) for label in ("parent", "archived", "feedback", "crashed")}
    assert cli("delete", "--permanent", home.ids["parent"], exit_status=1)["status"] == "refused"

    erasure = cli.change("delete", "--permanent", *home.pick("parent", "archived"))["erasure"]
    assert erasure["conversations"] == 2
    assert erasure["subagents"] == len(expected.with_subagents(home.ids["parent"])) - 1
    assert {remnant["kind"] for remnant in erasure["remains"]} <= {"uploaded"}
    assert_erased("parent", phrases["parent"])
    assert_erased("archived", phrases["archived"])

    cli.change("delete", *home.pick("feedback", "crashed"))
    assert cli.change("trash", "empty")["erasure"]["conversations"] == 2
    assert_erased("feedback", phrases["feedback"])
    assert_erased("crashed", phrases["crashed"])

    assert [item for item in cli("history")["items"] if item["canUndo"]] == []
    assert_agreed(expected, home.ids["chat"])


def test_attachments_and_spill_go_with_the_last_conversation_that_cites_them(home, cli):
    originals = home.pick("image", "spill")
    (attachment,) = home.path.glob("attachments/v1/objects/*/*")
    spill = list(home.tmp.glob("dsh-spill-*/*/*"))
    with home.serve() as host:
        forks = [host.request("session/fork", sessionId=session)["sessionId"] for session in originals]

    cli.change("delete", forks[0])  # What is in the trash still counts.
    erasure = cli.change("delete", "--permanent", *originals)["erasure"]
    assert (erasure["attachments"], erasure["spillFiles"]) == (0, 0)
    remains = {(remnant["sessionId"], remnant["kind"]) for remnant in erasure["remains"] if remnant["holder"]}
    assert remains >= {(session, kind) for session in originals for kind in ("fork", "shared")}
    assert spill and all(path.is_file() for path in (attachment, *spill))

    cli.change("trash", "restore", forks[0])
    with home.serve() as host:
        assert not set(originals) & set(host.rows())
        host.say(forks[0], "And now?")
        assert attachment.name in str(host.open(forks[0]).events)
        assert any("dsh-spill-" in block["text"] for block in host.say(forks[1], "And now?"))

    cli.change("delete", *forks)
    erasure = cli.change("trash", "empty")["erasure"]
    assert (erasure["attachments"], erasure["spillFiles"]) == (1, len(spill))
    assert [path for path in (attachment, *spill) if path.exists()] == []
