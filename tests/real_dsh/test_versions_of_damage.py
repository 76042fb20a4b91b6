"""A version of a damaged conversation works and keeps withdrawn turns out, or it is refused until the repair."""

import json

import pytest

from support.damage import in_history, in_logs
from support.damage.patient import PROMPTS, Patient, ward
from support.findings import findings
from support.sent import missing_from

FIRST, SECOND, THIRD = PROMPTS
EDIT = ("edit", "--turn", "3", "--role", "assistant", "--text", "Mine.")
COMMANDS = (EDIT, ("reroll",), ("branch", "--turn", "3"))
MIDDLE_GONE = [[FIRST, THIRD], [FIRST], [FIRST, THIRD]]
ALL_THERE = [list(PROMPTS), [FIRST, SECOND], list(PROMPTS)]


def rewind_and_go_on(patient):
    """The marker lies before the last turn, so that every version would inherit it."""
    in_history.rewind_the_middle_turn(patient)
    with patient.events() as events:
        marker, at = events.pop(), events.index(patient.rows("turn/end")[1]) + 1
        seq = events[at]["seq"]
        for event in events[at:]:
            event["seq0" if "seq0" in event else "seq"] += 1
            if "sourceEventSeqs" in event:
                event["sourceEventSeqs"] = shifted(event["sourceEventSeqs"], seq)
        marker["data"]["turn"] = 2
        events.insert(at, marker | {"seq": seq})


def shifted(seqs, start):
    return [shifted(each, start) if isinstance(each, list) else each + (each >= start) for each in seqs]


# For each of COMMANDS, the prompts that the version's model is sent. None where it would edit a withdrawn reply.
CASES = {
    in_history.rewind_the_middle_turn: MIDDLE_GONE,
    rewind_and_go_on: MIDDLE_GONE,
    in_history.rewind_two_turns: [None, [], [FIRST]],
    in_history.replace_the_first_reply: ALL_THERE,
    in_history.blank_the_name: ALL_THERE,
    in_history.nest_the_result: ALL_THERE,
    in_logs.drop_the_tool_result: ALL_THERE,
}


@pytest.fixture
def home(kind, originals, tmp_path):
    return ward(kind, originals, in_history.pictures_and_calls).home.copy(tmp_path / "home")


@pytest.mark.parametrize("kind", ["0.1.2", "0.1.5", "0.2.1"], scope="session")
def test_a_version_works_or_waits_for_the_repair(kind, home, cli, tmp_path):
    made, refused = {}, []
    for build, histories in CASES.items():
        patient = Patient.admit(home)
        build(patient)
        for (verb, *options), prompts in zip(COMMANDS, histories, strict=True):
            if prompts is None:
                continue
            command, case = (verb, patient.id, *options), (build.__name__, verb, prompts)
            report = json.loads(cli.run("--json", *command).stdout)
            if report["status"] in ("done", "queued"):
                made[report["sessionId"]] = case
            else:
                (problem,) = report["results"]
                assert problem["code"] in ("would-not-open", "log-damaged"), case
                refused.append((command, case))
    assert [verb for _, (name, verb, _) in refused if name == "rewind_and_go_on"] == ["edit", "reroll", "branch"]
    assert [verb for name, verb, _ in made.values() if name == "rewind_the_middle_turn"] == ["edit", "reroll"]
    assert [each for each in findings(cli) if each["sessionId"] in made] == []

    cli.run("--yes", "doctor", "--fix", "--repair").check_returncode()
    made |= {cli(*command)["sessionId"]: case for command, case in refused}

    judges = [home] if kind == "0.2.1" else [home, home.upgraded(tmp_path / "upgraded")]
    for judge in judges:
        for version, sent in judge.requests(made, "Go on").items():
            assert sent.completed, (made[version], sent.ending)
            heard = [each for each in PROMPTS if not missing_from(sent.history, [each])]
            assert heard == made[version][2], made[version]


@pytest.mark.parametrize("kind", ["0.1.2", "0.1.5", "0.2.1"], scope="session")
@pytest.mark.parametrize("fault", [in_history.wrong_size, in_history.missing_object])
def test_a_version_waits_for_the_repair_of_an_image(home, cli, fault):
    patient = Patient.admit(home, "pictures")
    in_history.spoil_an_image(fault, "user/message")(patient)
    assert cli.refusal("branch", patient.id, "--turn", "1") == "would-not-open"
    cli.run("--yes", "doctor", "--fix", "--repair").check_returncode()
    version = cli("branch", patient.id, "--turn", "1")["sessionId"]
    assert home.requests([version], "Go on")[version].completed
