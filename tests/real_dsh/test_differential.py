"""Moorage and real DSH judge the same damaged logs and records. MUTANTS and SEED make a longer or another run."""

import json
import os
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pytest

from rigs.wheels.client import Refused
from rigs.wheels.model import CONTEXT
from support.attachments import give_own_objects
from support.damage.in_history import pictures_and_calls
from support.damage.patient import ward
from support.dsh import KINDS
from support.files import generations, read_log
from support.findings import findings, listed_differences, losses
from support.messages import intact_texts
from support.mutants import Mutation, mutate_attachment, mutate_content, mutate_log, mutate_registry
from support.sent import general, missing_from

MUTANTS = int(os.environ.get("MUTANTS", "16"))
SEED = os.environ.get("SEED", "0")
CURRENT = KINDS["0.2.1"]
PROMPT = "Continue."
FINE, CANNOT_OPEN, AFTER_UPGRADE = VERDICTS = ("fine", "cannot-open", "after-upgrade")


@dataclass
class Twin:
    id: str
    path: Path
    log: bytes

    def write(self):
        self.path.parent.mkdir(parents=True)
        self.path.write_bytes(self.log)


@dataclass
class Mutant:
    """The same damage under two ids, of which the second is repaired."""

    what: str
    damaged: Twin
    mended: Twin
    texts: list[str]
    """What is intact on the damaged log's surface."""


def take_sources(home, extra):
    """The id, path and rows of each log to mutate, by label. It leaves the home without logs."""
    shutil.copytree(extra.path / "attachments", home.path / "attachments", dirs_exist_ok=True)
    # Presets of the user's do not survive an upgrade, which is no fault of the log.
    owners = {label: home for label in home.ids if "subagent" not in label and label != "user-preset"}
    sources = {}
    for label, owner in (owners | {"pictures": extra, "calls": extra}).items():
        directory = owner.directory(label)
        path = home.path / generations(directory)[-1].relative_to(owner.path)
        sources[label] = (owner.ids[label], path, read_log(directory))
    shutil.rmtree(home.path / "sessions")
    return sources


def make_mutant(home, kind, number, sources):
    choice = Random(f"{SEED} {kind} {number} source")
    (family,) = choice.choices(["log", "content", "attachment"], [8, 9, 3])
    spoken_in = [label for label in sorted(sources) if label != "blank"]
    labels = {"log": sorted(sources), "content": spoken_in + ["pictures", "calls"] * 3}
    label = choice.choice(labels.get(family, ["image", "pictures", "pictures"]))
    source, path, rows = sources[label]
    twins = []
    for session in (f"session-{number}-damaged", f"session-{number}-mended"):
        header, *events = json.loads(json.dumps(rows).replace(source, session))
        give_own_objects(home.path, events, session)
        random = Random(f"{SEED} {kind} {number}")
        if family == "attachment":
            mutation = mutate_attachment(random, header, events, home.path)
        else:
            mutation = (mutate_log if family == "log" else mutate_content)(random, header, events)
        twins.append(Twin(session, path.parent.with_name(session) / path.name, mutation.log))
    texts = [general(text, {session: "<session>"}) for text in intact_texts(rows[1:], mutation.events)]
    # Where no reply follows it, a request's old context cannot be told from that of the new turn.
    while texts and texts[-1].lstrip().startswith(CONTEXT):
        texts.pop()
    return Mutant(f"{number} {label}: {mutation.what}", *twins, texts)


def our_verdict(found):
    # The host cannot show that its page fails. An event that may be a later release's is one that these refuse.
    grades = {
        CANNOT_OPEN if it["kind"] == "newer-event" else it["severity"] for it in found if it["kind"] != "undrawable"
    }
    return next((grade for grade in (CANNOT_OPEN, AFTER_UPGRADE) if grade in grades), FINE)


def try_turns(home, mutants, scratch):
    """What comes of a turn in each conversation, on the release that wrote it and on the current one."""
    sessions = [directory.name for directory in sorted(home.path.glob("sessions/*/*"))]
    if home.dsh == CURRENT:
        return [home.requests(sessions, PROMPT)] * 2
    upgraded = home.upgraded(scratch)
    own = home.requests(sessions, PROMPT)
    # Their verdict is known, and a migration is slow.
    failed = {mutant.damaged.id for mutant in mutants if not own[mutant.damaged.id].completed}
    return own, own | upgraded.requests([session for session in sessions if session not in failed], PROMPT)


def unlisted_change(mutant, before, after):
    """How the cure changed what the model gets, or None."""
    if not before.completed:
        missing = [text[:80] for text in mutant.texts if missing_from(after.history, [text])]
        return f"no longer sent: {missing}" if missing else None
    if before == after:
        return None
    gone, new = (
        [(*part[:2], part.text[:80]) for part in one.history if part not in other.history]
        for one, other in ((before, after), (after, before))
    )
    return f"no longer sent: {gone}, newly sent: {new}, turn {before.turn} became {after.turn}"


def admits_a_change(found, session, before):
    if listed_differences(found, session):
        return True
    counts = ("turns", "messages", "unreadableBytes", "versions")
    return not before.completed and any(loss[count] for loss in losses(found, session) for count in counts)


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2", "0.1.0-rc.8"], scope="session")
def test_dsh_fails_on_the_logs_that_we_say_it_will_and_sends_the_same_once_mended(home, cli, kind, originals, tmp_path):
    sources = take_sources(home, ward(kind, originals, pictures_and_calls).home)
    mutants = [make_mutant(home, kind, number, sources) for number in range(MUTANTS)]
    for mutant in mutants:
        mutant.mended.write()
    found = findings(cli)
    repair = cli.run("--yes", "doctor", "--fix", "--repair")
    assert repair.returncode == 0, repair.stdout + repair.stderr
    for mutant in mutants:
        # What the repair left alone would be judged twice.
        if mutant.mended.path.read_bytes() == mutant.mended.log:
            shutil.rmtree(mutant.mended.path.parent)
        mutant.damaged.write()
    own, upgraded = try_turns(home, mutants, tmp_path / "upgraded")

    tally, disagreements = Counter(), []
    for mutant in mutants:
        damaged, mended, faults = mutant.damaged.id, mutant.mended.id, []
        ours, before = [each for each in found if each["sessionId"] == mended], own[damaged]
        verdict = CANNOT_OPEN if not before.completed else FINE if upgraded[damaged].completed else AFTER_UPGRADE
        tally.update({verdict: 1, "agreed": verdict == our_verdict(ours)})
        if verdict != our_verdict(ours):
            faults.append(f"the verdict is {verdict}, and ours {our_verdict(ours)}")
        if mended not in own:
            if verdict != FINE and not any(each["outcome"] == "report" for each in ours):
                faults.append("it was not mended")
        elif not (own[mended].completed and upgraded[mended].completed):
            tally["mended"] += 1
            faults.append(f"mended: {own[mended].ending[:300]}; on 0.2.1: {upgraded[mended].ending[:300]}")
        else:
            tally.update(["mended", "continued"])
            if not admits_a_change(found, mended, before):
                change, check = unlisted_change(mutant, before, own[mended]), "request" if before.completed else "text"
                tally.update({check: 1, f"same {check}": not change})
                faults += [f"no difference is listed, but {change}"] if change else []
        if faults:
            said = [(each["kind"], each["severity"], each["detail"]) for each in ours if each["outcome"] != "auto"]
            lines = [*faults, f"DSH: {upgraded[damaged].ending[:400]}", f"Moorage: {said}"]
            disagreements.append("\n    ".join([mutant.what, *lines]))
    twins = {twin.id for mutant in mutants for twin in (mutant.damaged, mutant.mended)}
    for version in own.keys() - twins:
        endings = {sent[version].ending for sent in (own, upgraded)} - {"completed"}
        disagreements += [f"the recovered version {version}: {ending}" for ending in endings]

    print(
        f"\nsummary {kind} seed {SEED}: mutants {MUTANTS}, {', '.join(f'{it} {tally[it]}' for it in VERDICTS)}, "
        f"same verdict {tally['agreed']}, mended {tally['mended']}, continued {tally['continued']}, "
        f"requests compared {tally['request']}, equal {tally['same request']}, "
        f"surfaces compared {tally['text']}, whole {tally['same text']}"
    )
    if disagreements:
        pytest.fail("\n".join(disagreements), pytrace=False)
    assert 0 < tally[CANNOT_OPEN] < MUTANTS


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2", "0.1.0-rc.8"], scope="session")
def test_an_event_of_any_type_that_has_null_for_its_data_is_found_and_cured(home, cli, kind, originals):
    sources = take_sources(home, ward(kind, originals, pictures_and_calls).home)
    twins = {}
    for source, path, rows in sorted(sources.values(), key=lambda source: len(source[2])):
        for at, event in enumerate(rows[1:]):
            if "seq" in event and event["type"] not in twins:
                session = f"session-{len(twins)}"
                header, *events = json.loads(json.dumps(rows).replace(source, session))
                events[at]["data"] = None
                log = Mutation.of(event["type"], header, events).log
                twins[event["type"]] = Twin(session, path.parent.with_name(session) / path.name, log)
                twins[event["type"]].write()

    def failing():
        sent = home.requests([twin.id for twin in twins.values()], PROMPT)
        return {name for name, twin in twins.items() if not sent[twin.id].completed}

    found = findings(cli)
    verdicts = {name: our_verdict([it for it in found if it["sessionId"] == twin.id]) for name, twin in twins.items()}
    expected, failed = {name for name in twins if verdicts[name] == CANNOT_OPEN}, failing()
    # A v0 log may be opened by 0.1.0 and by 0.1.2, and each lets one of these pass.
    assert expected - {"model/selection", "agent-preset/selected", "session/title"} <= failed <= expected

    for twin in twins.values():
        shutil.rmtree(twin.path.parent)
        twin.write()
    cli.run("--yes", "doctor", "--fix", "--repair")
    assert failing() == set()


def starts(home):
    try:
        with home.serve() as host:
            host.registry()
    except Refused:
        return False
    return True


@pytest.mark.parametrize("kind", ["0.2.1"], scope="session")
@pytest.mark.parametrize("number", range(MUTANTS // 4))
def test_dsh_stops_at_the_registries_that_we_say_it_will(home, cli, number):
    file = home.path / "storages/workspace.json"
    what, registry = mutate_registry(Random(f"{SEED} registry {number}"), json.loads(file.read_text()))
    file.write_text(json.dumps(registry))
    fatal = [each["message"] for each in findings(cli) if each["severity"] == "cannot-start"]
    print(f"verdict on {what}: {fatal}")
    assert starts(home) == (not fatal), what
    if fatal:
        cli.run("--yes", "doctor", "--fix", "--repair")
        assert [each for each in findings(cli) if each["severity"] == "cannot-start"] == []
        assert starts(home), what
