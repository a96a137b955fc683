"""What two machines end with, after each has changed its notes."""

import json
import time

import pytest

from .conftest import LINES, STORE, TOPICS, exchange, git

pytestmark = pytest.mark.slow
ONE, TWO = TOPICS[:2]
PAST = 1_700_000_000


def test_nothing_leaves_before_a_project_is_added(machine, remote):
    ada = machine("ada")
    ada.home.project("app", STORE)
    ada.home.project("private")
    ada.join(remote, sends=False)
    assert "should be private" in ada("mirror", "add", "app", "--dry-run").text
    ada("mirror", "add", "app", code=1)
    ada.run()
    assert git(remote, "for-each-ref") == ""
    ada("mirror", "add", "app", "--yes")
    assert "To send from ~/w/app: MEMORY.md" in ada("mirror", "run", "--dry-run").text
    assert git(remote, "for-each-ref") == ""
    ada.run()
    (key,) = git(remote, "ls-tree", "--name-only", "HEAD:stores").split()
    assert git(remote, "show", f"HEAD:stores/{key}/notes/{ONE}") == STORE[ONE].strip()
    assert json.loads(git(remote, "show", "HEAD:ccmemd-mirror.json"))["version"] == 1


def test_the_list_of_notes_to_send_fits_the_terminal(machine, remote):
    ada = machine("ada")
    ada.home.project("app", STORE)
    ada.join(remote, sends=False)
    ada("mirror", "add", "app", "--yes")
    shown = ada.home.run("mirror", "run", "--dry-run", env={"COLUMNS": "80"}).stdout
    assert all(file in shown for file in STORE)
    assert max(map(len, shown.splitlines())) <= 80


def test_a_second_machine_only_receives_until_it_adds_the_project(pair, machine, remote):
    ada, eve = pair[0], machine("eve")
    eve.home.project("app", {"own.md": "Mine.\n"})
    assert "Only received: ~/w/app" in eve.join(remote, sends=False).text
    assert eve.notes() == STORE | {"own.md": "Mine.\n"}
    assert "own.md" not in git(remote, "log", "--name-only")
    eve("mirror", "add", "app", "--yes")
    exchange(eve, ada)
    assert ada.notes() == eve.notes()


def test_a_run_with_nothing_to_do_makes_no_commit_and_no_operation(pair, remote):
    before = git(remote, "rev-parse", "HEAD"), pair[1].home.sql("SELECT id FROM operations")
    exchange(*pair)
    assert before == (
        git(remote, "rev-parse", "HEAD"),
        pair[1].home.sql("SELECT id FROM operations"),
    )


def test_edits_to_different_parts_both_survive_whatever_the_stamps_say(pair):
    ada, bob = pair
    head = "---\nname: one\nmetadata:\n  type: project\n  modified: {}\n---\n"
    ada.write(ONE, head.format("2026-01-01") + LINES)
    exchange(ada, bob)
    ada.write(ONE, head.format("2026-02-02") + LINES.replace("Line 1", "Ada's"))
    bob.write(ONE, head.format("2026-03-03") + LINES.replace("Line 8", "Bob's"))
    exchange(ada, bob)
    assert ada.notes() == bob.notes()
    assert ada.notes()[ONE].endswith(LINES.replace("Line 1", "Ada's").replace("Line 8", "Bob's"))
    assert ada.status()["conflicts"] == []


def test_the_index_merges_by_entry_and_keeps_one_wording_of_each(pair):
    ada, bob = pair
    for one, at in ((ada, PAST + 9), (bob, PAST)):
        one.write("MEMORY.md", f"{STORE['MEMORY.md']}- [{one.name}]({one.name}.md)\n")
        one.edit("MEMORY.md", f"{ONE}) — a hint", f"{ONE}) — says {one.name}", at)
    exchange(ada, bob)
    index = ada.notes()["MEMORY.md"]
    assert index == bob.notes()["MEMORY.md"]
    assert "(ada.md)" in index and "(bob.md)" in index
    assert "says ada" in index and "says bob" not in index
    assert "says bob" in ada("mirror", "settle", "--dry-run").text


def test_taking_the_other_text_of_the_index_changes_wordings_and_no_other_entry(pair):
    ada, bob = pair
    ada.edit("MEMORY.md", f"{ONE}) — a hint", f"{ONE}) — says ada", PAST)
    bob.edit("MEMORY.md", f"{ONE}) — a hint", f"{ONE}) — says bob\n- [Bob](bob.md)", PAST + 9)
    exchange(ada, bob)
    ada("note", "remove", TWO, "--store", "app", "--yes")
    ada.write("MEMORY.md", index := ada.notes()["MEMORY.md"] + "- [Later](later.md)\n")
    assert "says bob" in index and "(bob.md)" in index and TWO not in index
    ada("mirror", "settle", "--other", "--yes")
    exchange(ada, bob)
    for one in pair:
        assert one.notes()["MEMORY.md"] == index.replace("says bob", "says ada")
        assert one.status()["conflicts"] == []


def test_deletions_and_renames_travel_and_notes_keep_their_age(pair):
    ada, bob = pair
    ada.write("old.md", "Old.\n", PAST)
    ada.delete(ONE)
    (ada.store / TWO).rename(ada.store / "renamed.md")
    exchange(ada, bob)
    assert bob.notes() == ada.notes() and not {ONE, TWO} & bob.notes().keys()
    assert (bob.store / "old.md").stat().st_mtime == PAST


def test_an_edit_beats_a_deletion_and_gets_its_entry_back(pair):
    for first, second, file in ((*pair, ONE), (*pair[::-1], TWO)):
        pair[0]("note", "remove", file, "--store", "app", "--yes")
        pair[1].edit(file, "Line 3", "Still true")
        exchange(first, second)
        assert first.notes() == second.notes()
        assert "Still true" in first.notes()[file] and file in first.notes()["MEMORY.md"]


def test_an_edit_follows_a_rename(pair):
    ada, bob = pair
    for order, file in ((pair, ONE), (pair[::-1], TWO)):
        (ada.store / file).rename(ada.store / f"new-{file}")
        bob.edit(file, "Line 3", "Edited")
        exchange(*order)
        assert ada.notes() == bob.notes() and file not in ada.notes()
        assert "Edited" in ada.notes()[f"new-{file}"]


def test_a_note_renamed_on_both_machines_stays_one_note(pair):
    for one in pair:
        (one.store / ONE).rename(one.store / f"{one.name}.md")
        one.edit("MEMORY.md", ONE, f"{one.name}.md")
    exchange(*pair)
    for notes in (one.notes() for one in pair):
        assert "ada.md" in notes and "bob.md" not in notes and "bob.md" not in notes["MEMORY.md"]


def test_in_a_conflict_the_newer_text_wins_and_the_other_is_shown_until_settled(pair):
    ada, bob = pair
    ada.edit(ONE, "Line 3", "Use make", PAST + 60)
    bob.edit(ONE, "Line 3", "Use just", PAST)
    exchange(ada, bob)
    for one in pair:
        assert one.notes() == STORE | {ONE: STORE[ONE].replace("Line 3", "Use make")}
        assert [c["file"] for c in one.status()["conflicts"]] == [ONE]
        assert "-Use just." in one("mirror", "settle", "--dry-run").text
    ada("mirror", "settle", "app", ONE, "--other", "--yes")
    exchange(ada, bob)
    for one in pair:
        assert "Use just" in one.notes()[ONE] and one.status()["conflicts"] == []


def test_a_clock_that_is_wrong_does_not_decide_between_edits_that_follow_one_another(pair):
    ada, bob = pair
    ada.edit(ONE, "Line 3", "Ahead", time.time() + 10**7)
    exchange(ada, bob)
    assert (bob.store / ONE).stat().st_mtime <= time.time()
    bob.edit(ONE, "Ahead", "Behind", PAST)
    exchange(bob, ada)
    assert "Behind" in ada.notes()[ONE] and ada.status()["conflicts"] == []


def test_a_first_exchange_joins_both_stores_and_deletes_nothing(pair, machine, remote):
    ada, eve = pair[0], machine("eve")
    ada.edit(ONE, "Line 3", "Newer")
    ada.run()
    windows = "\ufeff" + STORE[TWO].replace("\n", "\r\n")
    own = {ONE: STORE[ONE], TWO: windows, "own.md": "Own.\n", "MEMORY.md": "- [Own](own.md)\n"}
    eve.home.project("app", own)
    eve.write(TOPICS[2], "Quite another text.\n", PAST)
    eve.join(remote)
    ada.run()
    assert ada.notes() == eve.notes() and ada.notes().keys() == {*STORE, "own.md"}
    assert "Newer" in eve.notes()[ONE] and len(eve.notes()["MEMORY.md"].splitlines()) == 7
    assert [c["file"] for c in ada.status()["conflicts"]] == [TOPICS[2]]


def test_stopping_leaves_every_note_and_joining_again_makes_no_conflict(pair, remote):
    ada, bob = pair
    bob("mirror", "stop", "--yes")
    assert bob.notes() == STORE and not (bob.home.data / "mirror").exists()
    assert bob.status()["remote"] is None and "no mirror" in bob.run(code=1).text
    ada.edit(ONE, "Line 3", "Meanwhile", PAST)
    ada.run()
    bob.join(remote)
    assert bob.notes() == ada.notes() and bob.status()["conflicts"] == []
