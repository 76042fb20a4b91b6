"""Moorage and real DSH judge the same damaged logs and records. MUTANTS and SEED make a longer or another run."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

import pytest

from rigs.wheels.client import Refused
from support.dsh import KINDS
from support.files import generations, read_log
from support.mutants import mutate_log, mutate_registry

MUTANTS = int(os.environ.get("MUTANTS", "16"))
SEED = os.environ.get("SEED", "0")
CURRENT = KINDS["0.2.1"]


@dataclass
class Mutant:
    """The same damage is written under two ids, and the second is repaired."""

    what: str
    damaged: str
    mended: str


def findings(cli):
    return json.loads(cli.run("--json", "doctor").stdout)["findings"]


def write_mutants(home, kind):
    """Leaves the home with the copies to be repaired and no other log, and returns the other copies by path."""
    sources = {label: home.directory(label) for label in sorted(home.ids) if "subagent" not in label}
    # Presets of the user's do not survive an upgrade, which is no fault of the log.
    sources.pop("user-preset", None)
    logs = {label: (generations(directory)[-1], read_log(directory)) for label, directory in sources.items()}
    shutil.rmtree(home.path / "sessions")
    mutants, damaged = [], {}
    for number in range(MUTANTS):
        label = Random(f"{SEED} {kind} {number} source").choice(sorted(logs))
        path, rows = logs[label]
        ids = [f"session-{number}-{state}" for state in ("damaged", "mended")]
        for session in ids:
            header, *events = json.loads(json.dumps(rows).replace(home.ids[label], session))
            what, damaged[path.parent.with_name(session) / path.name] = mutate_log(
                Random(f"{SEED} {kind} {number}"), header, events
            )
        write(dict([damaged.popitem()]))
        mutants.append(Mutant(f"{number} {label}: {what}", *ids))
    return mutants, damaged


def write(files):
    for path, content in files.items():
        path.parent.mkdir(parents=True)
        path.write_bytes(content)


def refusals(dsh, home, continued):
    """Why DSH does not open each conversation, or None. It also runs a turn in those to be `continued`."""

    def refusal(session):
        try:
            host.open(session)
            if session in continued:
                host.say(session, "Continue.")
                host.open(session)
        except Refused as refused:
            return str(refused)[:300]
        return None

    sessions = [directory.name for directory in home.path.glob("sessions/*/*")]
    with dsh.serve(home.path) as host, ThreadPoolExecutor(4) as pool:
        return dict(zip(sessions, pool.map(refusal, sessions), strict=True))


@pytest.mark.parametrize("kind", ["0.2.1", "0.1.5", "0.1.2", "0.1.0-rc.8"], scope="session")
def test_dsh_refuses_the_logs_that_we_say_it_will_and_opens_them_once_mended(home, cli, kind, tmp_path):
    mutants, damaged = write_mutants(home, kind)
    before = {path: path.read_bytes() for path in home.path.glob("sessions/*/*/*.zstd")}
    repair = cli.run("--yes", "doctor", "--fix", "--repair")
    assert repair.returncode == 0, repair.stdout + repair.stderr
    # What the repair left alone would be judged twice, and a migration takes most of a second.
    for path, content in before.items():
        if path.read_bytes() == content:
            shutil.rmtree(path.parent)
    write(damaged)
    found = findings(cli)
    continued = {mutant.mended for mutant in mutants[::3]}
    verdicts = {}
    if home.dsh != CURRENT:
        verdicts["after-upgrade"] = refusals(CURRENT, home.copy(tmp_path / "upgraded"), continued)
    verdicts["cannot-open"] = refusals(home.dsh, home, continued)

    disagreements = []
    for mutant in mutants:
        ours = {each["severity"]: each["message"] for each in found if each["sessionId"] == mutant.damaged}
        ours.pop("untidy", None)
        expected = min(ours, key=["cannot-open", "after-upgrade"].index, default="opens")
        theirs = {when: verdicts[when][mutant.damaged] for when in reversed(verdicts) if verdicts[when][mutant.damaged]}
        print(f"verdict {next(iter(theirs), 'opens')}, ours {expected}")
        if expected != next(iter(theirs), "opens"):
            disagreements.append(f"{mutant.what}\n    DSH: {theirs}\n    Moorage: {ours}")
    names = {mutant.mended: mutant.what for mutant in mutants}
    for when, verdict in verdicts.items():
        refused = {session: why for session, why in verdict.items() if why and not session.endswith("-damaged")}
        disagreements += [f"{names.get(it, it)}\n    mended, {when}: {why}" for it, why in refused.items()]
    assert not disagreements, "\n".join(disagreements)
    assert {bool(verdicts["cannot-open"][mutant.damaged]) for mutant in mutants} == {False, True}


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
