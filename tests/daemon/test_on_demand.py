"""The daemon that a session starts, where there is no service manager."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from ccmemd.disk import locks
from ccmemd.refresh import daemon_state
from tests.support.client import BINARY
from tests.support.daemon import Daemon
from tests.support.home import eventually, require_program
from tests.support.hook import Session
from tests.support.sandbox import program_after

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(home):
    workspace, _ = home.project("shop")
    home.run("setup", "claude", "--yes")
    assert daemon_state.read() is None
    return workspace


def watching(other_than=None):
    def state():
        running = daemon_state.read()
        return running if running and running.watching and running.pid != other_than else None

    return eventually(state, 60)


def start_sessions(home, folder, number):
    """Start several at once, and wait until each hook has closed its output."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    hooks = [home.start(home.command("hook"), cwd=folder, **pipes) for _ in range(number)]
    for hook in hooks:
        hook.stdin.close()
    for hook in hooks:
        assert hook.stdout.read() + hook.stderr.read() == b"" and hook.wait() == 0


def daemons_of(home):
    """The pids of the processes that write to the daemon's log."""
    log = str(home.data / "daemon.log")
    pids = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "fd/2") == log:
                pids.append(int(process.name))
    return pids


def daemon_of_another_release(home, **options):
    program = program_after("import ccmemd; ccmemd.__version__ = '0.1'")
    return Daemon(home, command=[*program, "run"], **options)


def test_of_many_sessions_one_daemon_stays_and_an_upgrade_replaces_it_once(home, shop):
    start_sessions(home, shop, 4)
    first = watching().pid
    eventually(lambda: daemons_of(home) == [first])
    start_sessions(home, shop, 1)
    assert daemons_of(home) == [first]

    os.kill(first, signal.SIGKILL)
    eventually(lambda: daemon_state.read() is None)
    old = daemon_of_another_release(home, env={"CCMEMD_ON_DEMAND": "1"}).process
    start_sessions(home, shop, 3)
    assert old.wait(60) == 0
    second = watching(other_than=old.pid).pid
    eventually(lambda: daemons_of(home) == [second])
    assert (home.data / "daemon.log").read_text().count("started as pid") == 2

    home.run("setup", "claude", "--remove", "--yes")
    assert daemon_state.read() is None


def test_the_session_does_not_wait_and_the_daemon_keeps_nothing_of_it(home, shop):
    names = ("ANTHROPIC_API_KEY", "GITHUB_TOKEN", "PYTHONPATH", "GIT_SSH_COMMAND", "SSL_CERT_FILE")
    variables = dict.fromkeys(names, "of-the-session")
    variables |= {
        "PATH": f"/of-the-session:{os.defpath}",
        "SSH_AUTH_SOCK": str(home.path / "agent"),
    }
    with locks.held(home.data / "daemon.start.lock"):  # so the daemon cannot get ready
        Session(home, shop, env=variables).start()
        assert daemon_state.read() is None
    pid = watching().pid
    environment = Path(f"/proc/{pid}/environ").read_text()
    assert "of-the-session" not in environment
    assert "SSH_AUTH_SOCK=" in environment and f"PATH={home.env['PATH']}\0" in environment
    assert os.getsid(pid) == pid and os.readlink(f"/proc/{pid}/cwd") == "/"


def test_a_session_in_a_sandbox_starts_none_unless_setup_ran_in_one_too(home, shop):
    require_program("setpriv")

    def confined(*arguments):
        command = ["setpriv", "--no-new-privs", *home.command(*arguments)]
        assert home.start(command, cwd=shop, stdin=subprocess.DEVNULL).wait() == 0

    confined("hook")
    assert not (home.data / "daemon.log").exists()

    home.run("setup", "claude", "--remove", "--yes")
    confined("setup", "claude", "--yes")
    confined("hook")
    assert watching().is_on_demand


def test_a_daemon_that_was_switched_off_while_it_started_does_not_stay(home, shop):
    with locks.held(home.data / "daemon.start.lock"):
        Session(home, shop).start()
        (home.data / "daemon.on-demand").unlink()
    eventually(lambda: "switched off" in (home.data / "daemon.log").read_text())
    assert daemon_state.read() is None


def test_a_session_leaves_the_users_own_daemon_alone_but_setup_replaces_an_old_one(home, shop):
    own = daemon_of_another_release(home)
    Session(home, shop).start()
    assert not (home.data / "daemon.log").exists()
    assert "restarted" in home.run("setup", "service", "--yes").stdout
    assert own.process.wait(30) == 0 and watching().is_on_demand


def test_a_plugin_that_was_set_up_without_the_service_starts_none(home):
    home.run("setup", "claude", "--without", "service", "--yes")
    Session(home, home.workspace("shop")).start()
    assert not (home.data / "daemon.log").exists()


def test_with_neither_a_service_manager_nor_a_desktop_no_notice_waits_for_one(home, shop):
    home.configure("", notify='command = ["true"]')
    assert "desktop" not in home.run("notify-test").stdout
    home.run("setup", "service", "--remove", "--yes")
    assert "no desktop session" in home.run("notify-test", code=1).stdout


def test_it_outlives_the_real_client_and_then_follows_a_rename(home, shop, client):
    """One shell in the client's namespaces runs both sessions, since nothing outlives those."""
    home.run("setup", "relink", "--yes")
    claude = os.path.realpath(BINARY)
    new = home.work / "store"
    script = home.path / "two-sessions"
    script.write_text(
        f"""#!/bin/sh -e
        {claude} -p 'The parrot is called Polly.' | cat  # cat ends once nobody holds the pipe
        until grep -qs '"watching": true' {home.data}/daemon.lock; do sleep 0.1; done
        {home.prefix[0]} status --json > {home.path}/status.json
        mv {shop} {new} && cd {new}
        while ls {home.folder_of("shop").parent}/*.jsonl; do sleep 0.1; done > /dev/null 2>&1
        : > {home.path}/requests.jsonl
        {claude} --continue -p 'What is it called?'
        """
    )
    script.chmod(0o755)
    for transcript in home.folder_of("shop").parent.glob("*.jsonl"):
        transcript.unlink()
    client.run(shop, "", program=script)
    assert json.loads((home.path / "status.json").read_text())["daemon"]["watching"]
    assert "Polly" in client.sent() and "builds run with make" in client.sent()
    assert (home.data / "daemon.log").read_text().count("started as pid") == 1
