"""Which processes count as a DSH on the home."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from rigs.wheels import host as wheels
from rigs.wheels.client import wait_for
from rigs.wheels.model import Model
from support.cli import ROOT
from support.companion import connected

pytestmark = pytest.mark.parametrize("kind", ["0.2.1"], scope="session")

NODE = shutil.which("node")
IDLE = "console.log('ready'); setInterval(() => {}, 1000)"


def obstacle(cli, home, *flags):
    (result,) = cli("archive", home.ids["chat"], "--dry-run", *flags)["results"]
    assert result["status"] == "planned", result
    return result["code"]


@contextmanager
def stand_in(home, *words, source=IDLE):
    """Node with this command line on the home. It is given its script on stdin, and says when it is ready."""
    environment = {"DSH_HOME": str(home.path), "TMPDIR": str(home.tmp)}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        words, executable=NODE, env=environment, stdin=pipe, stdout=pipe, text=True, start_new_session=True
    ) as process:
        try:
            process.stdin.write(source)
            process.stdin.close()
            assert process.stdout.readline() == "ready\n"
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def runs_a_helper(pid):
    """Whether the process, or one below it, is the wheel with a number for its only argument."""
    process = Path(f"/proc/{pid}")
    try:
        line, children = (process / "cmdline").read_bytes(), (process / f"task/{pid}/children").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False
    return bool(re.fullmatch(rb"[^\0]+-linux-x64\0\d+\0", line)) or any(map(runs_a_helper, children.split()))


def test_dsh_desktop_and_a_built_checkout_are_hosts(home, cli):
    for words in (["/opt/DSH Desktop/dsh-desktop"], ["node", "-", "/src/harness/apps/cli/lib/bin.js", "web"]):
        with stand_in(home, *words):
            assert obstacle(cli, home) == "dsh-running", words
        assert obstacle(cli, home) is None


@pytest.mark.parametrize(("role", "expected"), [("--type=utility", None), ("a-command-in-its-terminal", "two-hosts")])
def test_a_companion_in_dsh_desktops_utility_process_is_the_apps_own(home, cli, role, expected):
    companion, hosts = ROOT / "src-tauri" / "companion", home.path / "moorage-companion" / "hosts"
    child = f"""
        import {{ listen }} from {json.dumps((companion / "src" / "server.mjs").as_uri())}
        import {{ fakeDsh }} from {json.dumps((companion / "test" / "fake.mjs").as_uri())}
        const dsh = fakeDsh()
        listen({json.dumps(str(hosts))}, ({{ op, ...fields }}) => dsh.call(op, fields), console.error)
        {IDLE}"""
    arguments = json.dumps(["--input-type=module", "--eval", child, "--", role])
    app = f"require('child_process').spawn(process.execPath, {arguments}, {{ stdio: 'inherit' }})"
    with stand_in(home, "DSH Desktop", source=app):
        wait_for("the companion to announce itself", lambda: list(hosts.glob("*.json")))
        assert obstacle(cli, home) == expected


@pytest.mark.parametrize("profile", ["acp", "sdk", "sdk-minimal"])
def test_an_editors_host_is_no_second_dsh(home, cli, profile, request):
    model = Model()
    request.addfinalizer(model.close)
    command, environment = (
        [wheels.install(home.dsh.wheel), "--profile", profile],
        wheels.environment(home.path, model.url),
    )
    with (
        connected(home, cli),
        subprocess.Popen(
            command, cwd=home.tmp, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as editor,
    ):
        try:
            # Any answer shows that it has started.
            editor.stdin.write(b'{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}\n')
            editor.stdin.flush()
            assert json.loads(editor.stdout.readline())["id"] == 1
            assert "DSH processes: 2" in cli("diagnostics")["diagnostics"]
            assert len(list(home.path.glob("moorage-companion/hosts/*.json"))) == 1
            cli.change("archive", home.ids["chat"])
            assert editor.poll() is None
        finally:
            wheels.stop(editor)


def test_the_helper_that_runs_the_models_code_is_no_second_dsh(home, cli):
    # The helper has no environment, and so would be placed in the default home.
    cli.user.mkdir(exist_ok=True)
    (cli.user / ".dsh").symlink_to(home.path)
    with connected(home, cli) as (host, _):
        alpha = home.workspaces["alpha"].id
        session = host.request("session/create", workspaceId=alpha, agentPreset="ptc")["sessionId"]
        code = {"code": "await new Promise((done) => setTimeout(done, 100000))", "description": "Wait"}
        host.send(session, f"[call run_code {json.dumps(code)}]")
        wait_for("the helper to start", lambda: runs_a_helper(host.pid))
        assert obstacle(cli, home) is None and runs_a_helper(host.pid)


def test_a_process_that_is_named_like_dsh_and_cannot_be_read_needs_the_users_word(home, cli):
    # With a list of processes of its own, since this one would count for the home of every other test too.
    ready = home.tmp / "ready"
    os.mkfifo(ready)
    script = f"""env -i {NODE} -e "process.title = 'dsh'; {IDLE}" > {ready} & read -r _ < {ready}; "$@" """
    isolated = ("unshare", "--map-root-user", "--pid", "--fork", "--mount-proc")
    beside = cli.under(*isolated, "sh", "-c", script, "sh")
    assert obstacle(beside, home) == obstacle(beside, home, "--yes") == "host-unseen"
    assert "pass --dsh-is-closed" in beside.run("archive", home.ids["chat"], "--dry-run").stdout
    assert obstacle(beside, home, "--dsh-is-closed") is None
