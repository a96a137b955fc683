"""Races, rewritten repositories, restored data and kills."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys

import pytest

from ccmemd.mirror import arriving
from ccmemd.mirror.transport import Transport
from ccmemd.refresh import opening

from .conftest import STORE, TOPICS, exchange, git

pytestmark = pytest.mark.slow
ONE, TWO = TOPICS[:2]
# Runs the mirror, and is killed just after its Nth written file or call to the repository.
KILLED = """
import os, signal, sys
from ccmemd.cli import app
from ccmemd.mirror.transport import Transport
left = int(sys.argv[1])
def counting(function):
    def counted(*arguments, **options):
        global left
        result = function(*arguments, **options)
        if (left := left - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return result
    return counted
os.replace, Transport._git = counting(os.replace), counting(Transport._git)
app.run(["mirror", "run"])
"""


def append(one, file, line):
    one.write(file, f"{one.notes()[file]}{line}\n")


def just_before(monkeypatch, owner, name, action):
    """Do something once, at the worst moment."""
    real = getattr(owner, name)

    def late(*arguments):
        monkeypatch.setattr(owner, name, real)
        action()
        return real(*arguments)

    monkeypatch.setattr(owner, name, late)


def test_edits_made_offline_travel_later(pair, remote):
    ada, bob = pair
    away = remote.rename(remote.with_name("away"))
    append(ada, ONE, "Offline.")
    assert "cannot read" in ada.run(code=1).text and "cannot read" in ada.status()["error"]
    away.rename(remote)
    exchange(ada, bob)
    assert "Offline." in bob.notes()[ONE] and ada.status()["error"] is None


def test_a_repository_that_refuses_a_push_still_delivers(pair, remote):
    ada, bob = pair
    append(bob, ONE, "Bob's.")
    bob.run()
    (hook := remote / "hooks/pre-receive").write_text("#!/bin/sh\necho Over quota\nexit 1\n")
    hook.chmod(0o755)
    append(ada, ONE, "Ada's.")
    assert "Over quota" in ada.run(code=1).text and "Bob's." in ada.notes()[ONE]
    hook.unlink()
    exchange(ada, bob)
    assert bob.notes()[ONE] == STORE[ONE] + "Ada's.\nBob's.\n"


def test_a_push_that_loses_a_race_is_merged_and_made_again(pair, monkeypatch):
    ada, bob = pair
    for one in pair:
        append(one, ONE, f"By {one.name}.")
    just_before(monkeypatch, Transport, "push", lambda: bob.home.run("mirror", "run"))
    exchange(ada, bob)
    assert ada.notes()[ONE] == bob.notes()[ONE] == STORE[ONE] + "By ada.\nBy bob.\n"


def test_two_machines_that_add_one_project_at_once_share_it(machine, remote, monkeypatch):
    ada, bob = machine("ada"), machine("bob")
    for one in (ada, bob):
        one.home.project("app", {f"{one.name}.md": "Own.\n"})
        one("mirror", "init", remote, "--yes")
        one("mirror", "add", "app", "--yes")
    just_before(monkeypatch, Transport, "push", lambda: bob.home.run("mirror", "run"))
    exchange(ada, bob)
    assert ada.notes().keys() == bob.notes().keys() == {"ada.md", "bob.md"}


def test_a_note_written_while_another_text_arrives_is_not_overwritten(pair, monkeypatch):
    ada, bob = pair
    ada.edit(ONE, "Line 1", "Ada's")
    ada.run()
    just_before(monkeypatch, arriving, "apply_arrivals", lambda: append(bob, ONE, "Meanwhile."))
    bob.run()
    assert bob.notes()[ONE] == ada.notes()[ONE] + "Meanwhile.\n"


@pytest.mark.parametrize("damage", ["rolled back", "emptied", "cleared by a commit", "squashed"])
def test_a_rewritten_repository_takes_nothing_from_any_machine(pair, remote, by_hand, damage):
    ada, bob = pair
    first = git(remote, "rev-parse", "HEAD")
    bob.edit(ONE, "Line 1", "Bob's", 1_700_000_000)
    bob.write("new.md", "New.\n")
    bob.run()
    if damage == "rolled back":
        git(remote, "update-ref", "HEAD", first)
    elif damage == "emptied":
        git(remote, "update-ref", "-d", "refs/heads/trunk")
    elif damage == "squashed":
        git(remote, "update-ref", "HEAD", git(remote, "commit-tree", "HEAD^{tree}", "-m", "All"))
    else:
        by_hand(lambda notes: shutil.rmtree(notes.parents[1]))
    append(ada, TWO, "Ada's.")
    exchange(ada, bob)
    changed = {ONE: STORE[ONE].replace("Line 1", "Bob's"), TWO: STORE[TWO] + "Ada's.\n"}
    if damage == "squashed":  # with no shared history, Ada cannot tell an edit from an older text
        assert [one["file"] for one in ada.status()["conflicts"]] == [ONE]
        ada("mirror", "settle", "--other", "--yes")
        exchange(ada, bob)
    assert ada.notes() == bob.notes()
    assert ada.notes() == STORE | changed | {"new.md": "New.\n"}


@pytest.mark.parametrize("restored", ["index.db*", "*"])
def test_data_put_back_from_a_backup_reverts_nothing(pair, restored):
    ada, bob = pair
    backup = shutil.copytree(bob.home.data, bob.home.path / "backup")
    append(ada, ONE, "First.")
    ada.delete(TWO)
    exchange(ada, bob)
    ada.edit(ONE, "First.", "Second.")
    ada.run()
    for path in bob.home.data.glob(restored):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for path in backup.glob(restored):
        path.rename(bob.home.data / path.name)
    expected = ada.notes()
    exchange(bob, ada)
    assert ada.notes() == bob.notes() == expected and bob.status()["conflicts"] == []


def test_a_deleted_clone_is_fetched_again_and_damaged_state_is_explained(pair):
    ada, bob = pair
    shutil.rmtree(ada.home.data / "mirror/clone.git")
    ada.delete(ONE)
    exchange(ada, bob)
    assert ONE not in bob.notes()
    (ada.home.data / "mirror/state.json").write_text("{")
    assert "mirror stop" in ada.run(code=1).text
    ada("mirror", "stop", "--yes")


def test_a_kill_at_any_point_loses_and_repeats_nothing(pair):
    ada, bob = pair
    for point in range(1, 40):
        for one in pair:
            append(one, ONE, f"{one.name} {point}.")
            one.write(TWO, f"{one.name} {point}.\n", 1_700_000_000 + (one is ada))
        ada.write(f"new-{point}.md", f"New {point}.\n")
        ada.run()
        code = bob.home.start(
            [sys.executable, "-c", KILLED, str(point)], stdout=subprocess.DEVNULL
        ).wait()
        bob.edit(ONE, "# ", "# x")
        exchange(bob, ada)
        lines = ada.notes()[ONE].splitlines()
        assert ada.notes() == bob.notes() and f"new-{point}.md" in bob.notes()
        assert len(lines) == len(set(lines)) == 9 + 2 * point and lines[0].count("x") == point
        assert f"-bob {point}." in ada("mirror", "settle", "--yes").text
        assert "interrupted" not in bob("status").text
        if code != -signal.SIGKILL:
            break
    assert code == os.EX_OK and point > 8


def test_a_run_that_has_brought_notes_is_not_repeated_after_a_recovery(pair, monkeypatch):
    ada, bob = pair
    ada.write("new.md", "New.\n")
    ada.run()
    rescan, damaged = opening.rescan, []

    def damaged_once_it_has_arrived():
        if "new.md" in bob.notes() and not damaged:
            damaged.append(sqlite3.DatabaseError("database disk image is malformed"))
            damaged[0].sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise damaged[0]
        return rescan()

    monkeypatch.setattr(opening, "rescan", damaged_once_it_has_arrived)
    assert "not run again" in bob.run(code=1).text
    assert bob.notes() == ada.notes()
