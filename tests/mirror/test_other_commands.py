"""The mirror as the daemon, notices, `status` and `review` see it."""

import json
import sys

import pytest

from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.terminal import Terminal

from .conftest import SECRET, TOPICS, exchange, git

pytestmark = pytest.mark.slow
ONE = TOPICS[0]


def listen(one, config=""):
    """Returns a function that gives the mirror's notices so far."""
    (file := one.home.path / "notices").touch()
    command = [sys.executable, "-c", f"open({str(file)!r}, 'a').write(input() + '\\n')"]
    one.home.configure(
        config, notify=f'desktop = false\ngrace = "0s"\ncommand = {json.dumps(command)}'
    )
    return lambda: [
        n for n in map(json.loads, file.read_text().splitlines()) if n["kind"] == "mirror"
    ]


def waiting_for_review(one):
    return {change["file"]: change["origin"] for change in json.loads(one("review", "--json").raw)}


def test_a_first_exchange_leaves_nothing_to_review_but_later_ones_do(machine, remote):
    ada, bob = machine("ada"), machine("bob")
    ada.home.project("app", {"a.md": "Ada's.\n", "MEMORY.md": "- [A](a.md)\n"})
    bob.home.project("app", {"b.md": "Bob's.\n", "MEMORY.md": "- [B](b.md)\n"})
    ada.join(remote)
    bob.join(remote)
    ada.run()
    assert ada.notes() == bob.notes() and len(ada.notes()) == 3
    assert waiting_for_review(ada) == waiting_for_review(bob) == {}
    bob.write("old.md", "Old.\n", 1_700_000_000)
    exchange(bob, ada)
    assert waiting_for_review(ada) == {"old.md": "bob"}
    assert "1 change to review" in ada("status").text


def test_ones_own_removal_does_not_wait_for_review_but_a_sessions_does(pair):
    ada, bob = pair
    ada("note", "remove", ONE, "--store", "app", "--yes")
    exchange(ada, bob)
    assert ONE not in bob.notes()["MEMORY.md"] and waiting_for_review(bob) == {}
    ada("note", "remove", TOPICS[1], "--store", "app", "--yes")
    ada.edit("MEMORY.md", "a hint", "a session's hint")
    ada.delete(TOPICS[2])
    exchange(ada, bob)
    assert waiting_for_review(bob) == {"MEMORY.md": "ada", TOPICS[2]: "ada"}


def test_review_names_the_machine_and_shows_a_conflict_until_it_is_seen(pair):
    ada, bob = pair
    bob("review", "--done")
    ada.edit(ONE, "Line 3", "Use make", 1_700_000_060)
    bob.edit(ONE, "Line 3", f"Use just with {SECRET}", 1_700_000_000)
    exchange(ada, bob)
    assert "The mirror met 1 conflict" in bob("status").text
    change, conflict = json.loads(bob("review", "--json").raw)
    assert change["origin"] == "ada" and "-Use just" in conflict["diff"] and conflict["conflict"]
    said = bob("review", "--done").text
    assert "the text from ada was newer" in said and SECRET not in said
    assert bob.status()["conflicts"] == [] and "Nothing to review" in bob("review").text


@pytest.mark.parametrize(
    ("keys", "text", "conflicts"),
    [("k", "Use make", 0), ("ry", "Use just", 0), ("s", "Use make", 1), ("rn", "Use make", 1)],
)
def test_a_conflict_is_settled_for_every_machine_in_a_review_on_a_terminal(
    pair, keys, text, conflicts
):
    ada, bob = pair
    ada.edit(ONE, "Line 3", "Use make", 1_700_000_060)
    bob.edit(ONE, "Line 3", "Use just", 1_700_000_000)
    ada("review", "--done")
    exchange(ada, bob)
    terminal = Terminal(ada.home, "review").wait_for("-Use just", "+Use make")
    for key in keys:
        terminal.wait_for("?").type(key, "\n")
    terminal.finish(code=int(keys == "rn"))
    exchange(ada, bob)
    assert ada.notes() == bob.notes() and text in bob.notes()[ONE]
    assert [len(one.status()["conflicts"]) for one in pair] == [conflicts] * 2


def test_two_daemons_carry_an_edit_across(pair):
    ada, bob = pair
    bob.home.configure('rescan_every = "2s"')
    daemons = [Daemon(one.home) for one in pair]
    for text in ("First.\n", "Second.\n"):
        ada.write(ONE, text)
        eventually(lambda text=text: (bob.store / ONE).read_text() == text, 90)
    daemons[1].assert_index_equals_disk()


def test_a_lasting_failure_gives_one_notice(pair, remote):
    ada = pair[0]
    notices = listen(ada, 'rescan_every = "1s"')
    remote.rename(remote.with_name("away"))
    Daemon(ada.home)
    eventually(notices, 90)
    outcome = ada.home.data / "mirror/outcome.json"
    later = json.loads(outcome.read_text())["failures"] + 2
    eventually(lambda: json.loads(outcome.read_text())["failures"] >= later, 90)
    assert [notice["title"] for notice in notices()] == ["The mirror keeps failing"]
    assert "The mirror keeps failing" in ada("status").text


def test_a_hung_repository_delays_neither_the_index_nor_stopping(pair, remote):
    ada = pair[0]
    (hook := remote / "hooks/pre-receive").write_text("#!/bin/sh\ntouch hanging\nexec sleep 100\n")
    hook.chmod(0o755)
    daemon = Daemon(ada.home)
    ada.write(ONE, "Stuck.\n")
    eventually((remote / "hanging").exists, 60)
    ada.write("later.md", "Later.\n")
    daemon.assert_index_equals_disk(20)
    assert daemon.stop() == 0
    hook.unlink()
    ada.run()
    assert "later.md" in git(remote, "log", "--name-only")


def test_the_daemon_tells_of_a_held_wipe(pair):
    notices = listen(pair[0])
    pair[0].delete(*TOPICS)
    Daemon(pair[0].home)
    assert eventually(notices, 60)[0]["title"] == "The mirror holds back 6 changes"


def test_forget_says_what_the_repository_still_holds(pair):
    ada = pair[0]
    for text in ("A private remark.\n", "A private remark, reworded.\n"):
        ada.write("private.md", text)
        ada.run()
    ada.write("unsent.md", "Never sent.\n")
    ada("scan")
    ada.delete("private.md", "unsent.md")
    for what in (("app", "private.md"), ("--text", "private remark")):
        said = ada("forget", *what, "--dry-run").text
        assert "still holds 2 versions" in said and "clone.git" in said
    assert "mirror" not in ada("forget", "app", "unsent.md", "--dry-run").text


def test_forget_does_not_blame_the_repository_for_a_secret_that_was_held_back(pair):
    ada = pair[0]
    for text in (f"Deploy with {SECRET}\n", "Deploy with the token in the vault.\n"):
        ada.write("deploy.md", text)
        ada.run()
    assert "repository" not in ada("forget", "app", "deploy.md", "--dry-run").text
    ada.write("deploy.md", "Deploy by hand.\n")
    ada.run()
    assert "still holds 1 version" in ada("forget", "app", "deploy.md", "--dry-run").text
