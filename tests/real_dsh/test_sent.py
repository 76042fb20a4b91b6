"""What the model receives from a damaged conversation, before and after the doctor cures it."""

import re
from dataclasses import replace

import pytest

from support.attachments import give_own_objects
from support.damage.in_history import pictures_and_calls, select_a_model_as_later_releases_do
from support.damage.in_logs import append_unknown_event
from support.damage.in_requests import CASES, COMPLETES
from support.damage.patient import Patient, ward
from support.files import read_log
from support.findings import about, findings, listed_differences
from support.messages import SPEAKING, is_prompt, message_of
from support.sent import missing_from, spoken, until

OLD, NEW = "0.1.0-rc.8", "0.2.1"
BEFORE, AFTER = "Before the repair", "After the repair"


@pytest.fixture
def home(kind, originals, tmp_path):
    return ward(kind, originals, pictures_and_calls).home.copy(tmp_path / "home")


def inflict(home, case):
    patient = Patient.admit(home, case.source)
    with patient.events() as events:
        give_own_objects(home.path, events, patient.id)
    case.build(patient)
    return patient


def severity(case, kind):
    own, upgraded = case.endings(kind)
    if own != COMPLETES or case.finding == "undrawable":
        return "cannot-open"
    return None if upgraded == COMPLETES else "after-upgrade"


def turn_of_each_prompt(directory):
    turns, turn = {}, None
    for event in read_log(directory)[1:]:
        turn = event["data"]["turn"] if event["type"] == "turn/start" else turn
        if is_prompt(event):
            turns[event["data"]["content"][0]["text"]] = turn
    return turns


def assert_drawable(directory):
    events = read_log(directory)[1:]
    assert all(event["data"]["reason"]["kind"] for event in events if event["type"] == "turn/end")
    messages = [message_of(event) for event in events if event["type"] in SPEAKING and event["surfaceOp"] == "append"]
    ids = [message["id"] for message in messages if "id" in message]
    assert len(ids) == len(set(ids))


def assert_cured(case, healthy, before, after, differences):
    assert after.completed, after.ending
    assert after.turn == (before.turn + 1 if before.turn else healthy.turn)
    history, whole = spoken(until(BEFORE, after.history)), spoken(until(BEFORE, healthy.history))
    expected = case.sent(whole)
    if case.is_exact or not differences:
        assert history == expected
    assert missing_from(history, [part.text for part in expected]) == []
    withdrawn = [part for part in whole if part not in expected and part.kind != "call"]
    assert [part for part in withdrawn if not missing_from(history, [part.text])] in ([], unseen(withdrawn))
    if before.completed:
        assert [part.text for part in spoken(after.history)[len(history) :]] == [BEFORE, "Noted."]


def unseen(parts):
    """Images that a model without vision is not sent all look alike."""
    return [part for part in parts if part[1:] == ("image", "omitted")]


@pytest.mark.parametrize("kind", [NEW, "0.1.5", "0.1.2", OLD], scope="session")
def test_the_model_gets_the_same_conversation_or_the_finding_says_what_differs(kind, home, cli, tmp_path, subtests):
    cases = [(case, inflict(home, case)) for case in CASES if case.endings(kind)]
    healthy = {case.source: home.ids[case.source] for case, _ in cases}
    sessions = [*healthy.values(), *(patient.id for _, patient in cases)]
    # On the home itself, so that the logs go on after their damage as a user's do.
    before = home.requests(sessions, BEFORE)
    too_soon = before if kind == NEW else home.upgraded(tmp_path / "too-soon").requests(sessions, AFTER)
    assert all(before[session].completed and too_soon[session].completed for session in healthy.values())
    for case, patient in cases:
        with subtests.test(f"DSH on {case.name}"):
            own, upgraded = case.endings(kind)
            assert re.search(own, before[patient.id].ending)
            assert re.search(upgraded, too_soon[patient.id].ending)

    found, left = findings(cli), findings(cli, "--fix", "--repair")
    assert [about(found, session) for session in healthy.values()] == [[]] * len(healthy)
    for case, patient in cases:
        with subtests.test(f"the doctor on {case.name}"):
            ours = [each for each in found if each["sessionId"] == patient.id and each["kind"] != "stale-cache"]
            if grade := severity(case, kind):
                assert (case.finding, "consent") in about(ours, patient.id)
                assert ours[0]["severity"] == grade
            else:
                assert [each for each in ours if each["severity"] != "untidy"] == []
            assert about(left, patient.id) == []

    in_time = {} if kind == NEW else home.upgraded(tmp_path / "in-time").requests(sessions, AFTER)
    after = home.requests(sessions, AFTER)
    for case, patient in cases:
        source, session, differences = healthy[case.source], patient.id, listed_differences(found, patient.id)
        with subtests.test(f"the request after {case.name}"):
            assert_cured(case, before[source], before[session], after[session], differences)
            if before[session].completed:
                assert (until(BEFORE, after[session].history) == before[session].history) == (not differences)
            if case.finding == "bad-attachment" and not case.is_exact:
                assert spoken(until(BEFORE, after[session].history)) != case.sent(spoken(before[source].history))
            numbers = turn_of_each_prompt(home.directory(case.source))
            kept = turn_of_each_prompt(patient.log.parent).items()
            assert [each for each in kept if each[0] not in (BEFORE, AFTER) and each not in numbers.items()] == []
            assert_drawable(patient.log.parent)
        if in_time:
            with subtests.test(f"the request after {case.name} and an upgrade"):
                control = replace(in_time[source], turn=before[source].turn)
                assert_cured(case, control, before[session], in_time[session], differences)


@pytest.mark.parametrize("kind", [OLD], scope="session")
def test_a_log_from_a_later_release_is_left_for_the_upgrade(home, cli, tmp_path):
    patient, specimen = Patient.admit(home), home.ids["specimen"]
    select_a_model_as_later_releases_do(patient)
    log, before = patient.log.read_bytes(), home.requests([specimen, patient.id], BEFORE)
    assert "unknown to this harness" in before[patient.id].ending

    assert about(findings(cli, "--fix", "--repair"), patient.id) == [("dsh-too-old", "report")]

    assert patient.log.read_bytes() == log
    after = home.upgraded(tmp_path / "upgraded").requests([patient.id], AFTER)[patient.id]
    assert after == before[specimen]


@pytest.mark.parametrize("kind", [NEW], scope="session")
def test_an_unknown_event_is_rewritten_only_for_a_release_that_is_known_to_refuse_it(home, cli):
    patient, specimen = Patient.admit(home), home.ids["specimen"]
    append_unknown_event(patient)
    log = patient.log.read_bytes()

    # From 0.2 on, only a running DSH tells its release.
    (finding,) = (each for each in findings(cli, "--fix", "--repair") if each["sessionId"] == patient.id)
    assert (finding["kind"], finding["outcome"], finding["severity"]) == ("newer-event", "report", "untidy")
    assert patient.log.read_bytes() == log

    with home.serve() as host:
        healthy = host.request_for(specimen, BEFORE)
        assert "unknown to this harness" in host.request_for(patient.id, BEFORE).ending
        found = findings(cli)
        assert about(found, patient.id) == [("unknown-event", "consent")]
        assert listed_differences(found, patient.id) == []
        cli.run("--yes", "doctor", "--fix", "--repair")
    cli.run("--yes", "queue", "run")

    assert home.requests([patient.id], AFTER)[patient.id] == healthy
