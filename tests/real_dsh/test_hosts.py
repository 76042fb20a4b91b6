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

pytestmark = [
    pytest.mark.parametrize("kind", ["0.2.1"], scope="session"),
    pytest.mark.linux_only("they disguise processes as only Linux allows"),
]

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


def with_a_companion(home):
    """A module that serves as the companion of a fake DSH, and is ready when it has announced itself."""
    companion, hosts = ROOT / "src-tauri" / "companion", json.dumps(str(home.path / "moorage-companion" / "hosts"))
    return f"""
        import {{ existsSync }} from 'node:fs'
        import {{ listen }} from {json.dumps((companion / "src" / "server.mjs").as_uri())}
        import {{ fakeDsh }} from {json.dumps((companion / "test" / "fake.mjs").as_uri())}
        const dsh = fakeDsh()
        listen({hosts}, ({{ op, ...fields }}) => dsh.call(op, fields), console.error)
        while (!existsSync({hosts} + `/${{process.pid}}.json`)) await new Promise((done) => setTimeout(done, 10))
        {IDLE}"""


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


def test_a_dsh_that_pm2_has_given_its_title_is_a_host(home, cli):
    container = "/usr/lib/node_modules/pm2/lib/ProcessContainerFork.js"
    for script, expected in (("/usr/local/bin/dsh", "dsh-running"), ("/srv/dsh/server.js", None)):
        with stand_in(home, "node", "-", container, source=f"process.title = 'node {script}'; {IDLE}"):
            assert obstacle(cli, home) == expected, script


@pytest.mark.parametrize(("role", "expected"), [("--type=utility", None), ("a-command-in-its-terminal", "two-hosts")])
def test_a_companion_in_dsh_desktops_utility_process_is_the_apps_own(home, cli, role, expected):
    child = with_a_companion(home)
    arguments = json.dumps(["--input-type=module", "--eval", child, "--", role])
    app = f"require('child_process').spawn(process.execPath, {arguments}, {{ stdio: 'inherit' }})"
    with stand_in(home, "DSH Desktop", source=app):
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
            editor.kill()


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


def unreadable_dsh(home, source=IDLE):
    # It shows its home. One that did not would count for the home of every test that runs meanwhile.
    return stand_in(home, "node", "--input-type=module", source=f"process.title = 'dsh'\n{source}")


def test_a_process_that_is_named_like_dsh_and_cannot_be_read_needs_the_users_word(home, cli):
    with unreadable_dsh(home):
        assert obstacle(cli, home) == obstacle(cli, home, "--yes") == "host-unseen"
        assert "pass --dsh-is-closed" in cli.run("archive", home.ids["chat"], "--dry-run").stdout
        assert obstacle(cli, home, "--dsh-is-closed") is None


def test_an_unreadable_second_dsh_needs_the_users_word_too(home, cli):
    with connected(home, cli), unreadable_dsh(home):
        assert obstacle(cli, home) == "host-unseen"
        assert obstacle(cli, home, "--dsh-is-closed") is None


def test_an_unreadable_dsh_whose_companion_answers_is_no_second_one(home, cli):
    with unreadable_dsh(home, with_a_companion(home)):
        assert cli("companion", "status")["connected"] and obstacle(cli, home) is None
