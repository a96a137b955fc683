"""What two machines do at the same time keeps its meaning on both."""

import json

import pytest

from tests.checks.support import indexed

from .conftest import STORE, TOPICS, exchange

pytestmark = pytest.mark.slow

ONE = TOPICS[0]
LESSON = "Always use pnpm for installing packages, never npm, since the lockfile belongs to pnpm."


def shared(pair, file, text):
    pair[0].write(file, text)
    exchange(*pair)


@pytest.mark.parametrize("order", [1, -1])
def test_a_moved_entry_stays_moved_and_a_line_keeps_a_heading_that_was_deleted(pair, order):
    ada, bob = pair
    top = STORE["MEMORY.md"]
    before = "\n## Current\n- a\n- x\n\n## No longer true\n- n\n\n## Never run\n- rm\n"
    shared(pair, "MEMORY.md", top + before)
    ada.write("MEMORY.md", top + "\n## Current\n- a\n\n## No longer true\n- n\n- x\n")
    bob.write("MEMORY.md", top + before.replace("- x\n", "- x\n- y\n") + "- drop\n")
    exchange(*pair[::order])
    after = "\n## Current\n- a\n- y\n\n## No longer true\n- n\n- x\n\n## Never run\n- drop\n"
    assert ada.notes()["MEMORY.md"] == bob.notes()["MEMORY.md"] == top + after


@pytest.mark.parametrize("own_entries", [0, 12])
def test_every_note_stays_listed_when_both_machines_fix_one_overflow(pair, own_entries):
    def add_notes(machine, names):
        for name in names:
            machine.write(f"{name}.md", f"About {name}.\n")
        lines = "".join(f"- [{name}]({name}.md) — a hint\n" for name in names)
        machine.write("MEMORY.md", machine.notes()["MEMORY.md"] + lines)

    ada, bob = pair
    add_notes(ada, [f"old-{number}" for number in range(200)])
    exchange(ada, bob)
    add_notes(bob, [f"own-{number}" for number in range(own_entries)])
    for machine in pair:
        machine("check", "--fix", "--yes")
    exchange(ada, bob)
    notes = ada.notes()
    assert notes == bob.notes()
    lists = notes.pop("MEMORY.md") + notes["older-entries.md"]
    assert {file: lists.count(f"({file})") for file in notes} == dict.fromkeys(notes, 1)
    assert ada.status()["conflicts"] == []


def test_retiring_a_lesson_for_every_project_leaves_no_machine_without_it(machine, remote):
    ada, bob = machine("ada"), machine("bob")
    notes = indexed({"pnpm.md": LESSON, "other.md": "Other.\n"})
    for name in ("app", "api", "web"):
        ada.home.project(name, notes)
        bob.home.workspace(name)
    private = ada.home.project("private", notes)[1]
    ada.join(remote, sends=False)
    ada("mirror", "add", "~/w/app", "~/w/api", "~/w/web", "--yes")
    ada.run()
    bob.join(remote)
    said = ada("promote", "~/w/private", "pnpm.md", "--global", "--retire", "--yes").text
    exchange(ada, bob)
    assert "Mirrored notes stay" in said
    assert LESSON in (ada.home.root / "CLAUDE.md").read_text()
    assert not (private / "pnpm.md").exists()
    assert bob.notes() == notes

    def finds_the_lesson(one):
        return "repeated-lesson" in [f["code"] for f in json.loads(one("check", "--json").raw)]

    assert finds_the_lesson(bob) and not finds_the_lesson(ada)


@pytest.mark.parametrize("is_held_first", [False, True])
def test_rejecting_an_undo_keeps_what_was_written_before_and_after_it(pair, is_held_first):
    ada, bob = pair
    ada.edit(ONE, "Line 1", "Arrived")
    ada.edit("MEMORY.md", f"- [topic-5]({TOPICS[5]}) — a hint\n", "")
    ada.run()
    bob.edit(ONE, "Line 4", "Written before")
    bob.run()
    bob("undo", "--yes")
    if is_held_first:
        bob.run()
    bob.edit(ONE, "Line 7", "Written after")
    bob.edit("MEMORY.md", "- [topic-0]", "- Written after\n- [topic-0]")
    bob.run()
    bob("mirror", "reject", "--yes")
    exchange(ada, bob)
    notes = bob.notes()
    assert notes == ada.notes()
    assert all(words in notes[ONE] for words in ("Arrived", "Written before", "Written after"))
    assert "Written after" in notes["MEMORY.md"] and TOPICS[5] not in notes["MEMORY.md"]
    assert bob.status()["conflicts"] == []


def test_rejecting_an_undo_makes_a_conflict_of_a_line_that_was_rewritten_since(pair):
    ada, bob = pair
    ada.edit(ONE, "Line 1", "Arrived")
    exchange(ada, bob)
    bob("undo", "--yes")
    bob.edit(ONE, "Line 1", "Written after")
    bob.run()
    assert "Conflicts" in bob("mirror", "reject", "--yes").text
    shown = bob("mirror", "settle", "--dry-run").text
    assert "Arrived" in shown and "Written after" in shown
