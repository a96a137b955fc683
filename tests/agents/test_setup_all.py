"""`setup` as a whole: one plan, one question, a daemon that watches, and the way back."""

import json
import math
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from ccmemd import config
from ccmemd.refresh import daemon_state
from ccmemd.text.times import DAY
from tests.sessions import past
from tests.support.codex import Codex
from tests.support.daemon import Daemon
from tests.support.home import eventually, snapshot
from tests.support.stores import files_in
from tests.support.terminal import ENTER, Terminal

pytestmark = pytest.mark.slow

# Stands in for a user's systemd: it runs the unit's program, and knows its pid.
SYSTEMCTL = f"""#!{sys.executable}
import os, pathlib, shlex, subprocess, sys
from ccmemd.refresh import daemon_requests

verb = sys.argv[2]
pid = pathlib.Path.home() / "main-pid"
if verb == "show":
    print(pid.read_text() if pid.exists() else 0)
if verb in ("stop", "restart") and pid.exists():
    daemon_requests.ask_to_stop()
    pid.unlink()
if verb == "restart":
    unit = (pathlib.Path.home() / ".config/systemd/user/ccmemd.service").read_text()
    command = shlex.split(unit.partition("ExecStart=")[2].splitlines()[0])
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    pid.write_text(str(subprocess.Popen(command, **quiet).pid))
"""


@pytest.fixture(autouse=True)
def programs(home):
    """The first folder on a PATH that has no Codex of the user's own."""
    folder = home.path / "bin"
    folder.mkdir()
    home.env["PATH"] = f"{folder}:{os.defpath}"
    return folder


def states(home):
    return {one["part"]: one["state"] for one in home.json("setup") if one["part"] != "meaning"}


def parts_on(home):
    return {part for part, state in states(home).items() if state == "on"}


def test_yes_switches_every_part_on_and_remove_leaves_nothing_behind(home, client):
    codex = Codex(home)
    shop, _ = home.project("shop")
    transcript = past.claude(home, "earlier", past.DECISION)
    config_before = files_in(home.path / ".config")

    said = home.run("setup", "--yes").stdout
    for place in (
        "~/.claude/skills/ccmemd",
        "~/.codex/config.toml",
        "~/.config/ccmemd/config.toml",
    ):
        assert place in said
    assert "The daemon is watching" in said and "1 existing · daemon watching" in said
    assert parts_on(home) == {"service", "claude", "codex", "relink", "conversations"}
    assert config.load().sessions_keep == 365 * DAY
    eventually(lambda: list(home.data.glob(f"conversations/*/{transcript.name}")))

    pid = daemon_state.read().pid
    files = snapshot(home.root), snapshot(home.path / ".config"), codex.config.read_text()
    again = home.run("setup", "--yes").stdout
    assert "Nothing to do" in again and f"watching, as pid {pid}" in again
    assert files == (snapshot(home.root), snapshot(home.path / ".config"), codex.config.read_text())

    client.run(shop, "hello")
    assert daemon_state.read().pid == pid
    said = home.run("setup", "--remove", "--yes").stdout
    assert daemon_state.read() is None and parts_on(home) == set()
    left = [*home.root.rglob("*"), *codex.config.parent.rglob("*")]
    assert [path for path in left if "projects" not in path.parts and "ccmemd" in path.name] == []
    assert not codex.config.exists() and files_in(home.path / ".config") == config_before
    assert home.index.exists() and not (home.root / "plugins/data").exists()
    deleting = said.splitlines()[-1]
    assert shlex.split(deleting)[:2] == ["rm", "-r"]
    subprocess.run(deleting, shell=True, env=home.env, check=True)
    assert not home.data.exists()
    assert "Nothing to do" in home.run("setup", "--remove").stdout and not home.data.exists()


def test_remove_takes_away_the_config_folder_that_setup_made(home):
    shutil.rmtree(home.path / ".config/ccmemd")
    home.run("setup", "relink", "conversations", "--yes")
    home.run("setup", "--remove", "--yes")
    assert not (home.path / ".config/ccmemd").exists()
    home.run("undo", "--yes")
    assert config.load().relink_auto


def test_nothing_is_switched_on_without_consent(home):
    before = snapshot(home.path)
    assert "To go ahead, add --yes" in home.run("setup").stdout
    assert "Dry run" in home.run("setup", "--dry-run", "--yes").stdout
    terminal = Terminal(home, "setup").wait_for("conversations", "Go ahead?")
    terminal.type("n", ENTER)
    terminal.finish(code=1)
    home.run("hook", input=json.dumps({"cwd": str(home.work)}))
    assert snapshot(home.path) == before


def test_on_a_terminal_it_asks_once_and_leaves_out_what_it_is_told_to(home):
    terminal = Terminal(home, "setup", "--without", "relink", "--without", "Claude")
    terminal.wait_for("nothing starts the daemon again", "Go ahead?").type("y", ENTER)
    assert terminal.finish().count("Go ahead?") == 1
    assert parts_on(home) == {"service", "conversations"}


def test_what_the_user_has_set_is_kept(home):
    home.configure('[relink]\nauto = false\n[sessions]\nkeep = "forever"')
    said = home.run("setup", "--yes", "--without", "service").stdout
    assert "You have switched it off" in said and "kept for ever" in said
    assert (config.load().relink_auto, config.load().sessions_keep) == (False, math.inf)
    assert daemon_state.read() is None


def test_a_part_that_fails_does_not_hold_up_the_others(home, programs):
    (programs / "codex").write_text("#!/bin/sh\necho no such luck >&2; exit 1")
    (programs / "codex").chmod(0o755)
    (skill := home.root / "skills/ccmemd/SKILL.md").parent.mkdir(parents=True)
    skill.write_text("mine")
    result = home.run("setup", "--yes", code=1)
    assert "no such luck" in result.stderr and "not set up: claude, codex" in result.stderr
    assert parts_on(home) == {"service", "relink", "conversations"}


def test_a_bad_config_does_not_keep_the_daemon_and_the_plugin_from_being_removed(home):
    assert {"part": "service", "state": "on"}.items() <= home.json("setup", "--yes")[0].items()
    home.configure("no such = key")
    assert home.run("setup", "--yes", code=1).stdout == ""
    assert "not valid TOML" in home.run("setup", "--remove", "--yes", code=1).stderr
    assert daemon_state.read() is None and not (home.root / "skills").exists()


def test_a_running_daemon_goes_by_what_was_switched_on_and_off(home):
    for name in ("a", "b"):
        home.project(name)
    daemon = Daemon(home)
    home.run("setup", "relink", "--yes")
    (home.work / "a").rename(home.work / "a2")
    daemon.sees("a", relinked_to=home.work / "a2")
    home.run("undo", "1", "--yes")
    (home.work / "b").rename(home.work / "b2")
    home.run("scan")
    home.run("scan")
    daemon.sees("b", reason="moved", relinked_to=None)
    home.run("setup", "--remove", "--yes")
    assert daemon.process.wait(30) == 0


def test_a_service_takes_over_from_the_plugin_and_is_restarted_when_its_unit_changes(
    home, programs
):
    home.run("setup", "--yes")
    on_demand = daemon_state.read().pid
    (programs / "systemctl").write_text(SYSTEMCTL)
    (programs / "systemctl").chmod(0o755)
    unit = home.path / ".config/systemd/user/ccmemd.service"
    try:
        assert f"pid {on_demand}" in home.run("setup", "--yes").stdout
        first = daemon_state.read()
        assert first.watching and not first.is_on_demand
        assert "Nothing to do" in home.run("setup", "--yes").stdout
        assert "Nothing to do" in home.run("setup", "claude", "--yes").stdout
        assert not (home.data / "daemon.on-demand").exists()
        unit.write_text(unit.read_text().replace("Nice=10", "Nice=5"))
        assert "restarted" in home.run("setup", "--yes").stdout
        assert daemon_state.read().pid != first.pid
    finally:
        home.run("setup", "--remove", "--yes")
    assert daemon_state.read() is None and not (home.path / ".config/systemd").exists()
