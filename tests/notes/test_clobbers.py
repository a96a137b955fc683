"""Telling a clobbered MEMORY.md from an honest consolidation."""

import pytest

from ccmemd.index.read import Reader
from ccmemd.notes.clobbers import is_clobber
from ccmemd.notes.incidents import recent_clobbers
from tests.checks.support import indexed, scan

NOTES = {f"n{number}.md": f"Fact {number}.\n" for number in range(12)}
LINES = indexed(NOTES)["MEMORY.md"].encode().splitlines(keepends=True)
BEFORE = b"".join(LINES)


def read_note(file):
    return NOTES[file].encode()


@pytest.mark.parametrize(("kept", "expected"), [(0, True), (1, True), (8, True), (9, False)])
def test_losing_a_third_of_the_entries_is_a_clobber(kept, expected):
    assert is_clobber(BEFORE, b"".join(LINES[:kept]), NOTES, read_note) is expected


def test_entries_that_were_picked_out_are_no_clobber():
    assert not is_clobber(BEFORE, b"".join(LINES[::2]), NOTES, read_note)


def test_a_last_section_that_went_whole_is_no_clobber():
    kept = b"".join(LINES[:6])
    assert not is_clobber(kept + b"## Done\n" + b"".join(LINES[6:]), kept, NOTES, read_note)


def test_an_older_copy_is_a_clobber_wherever_the_entries_stood():
    older = b"".join(LINES[::2])
    assert is_clobber(BEFORE, older + b"More.\n", NOTES, read_note, earlier=[BEFORE, older])
    assert not is_clobber(BEFORE, older, NOTES, read_note, earlier=[older, BEFORE])


def test_entries_that_went_with_their_notes_are_no_clobber():
    assert not is_clobber(BEFORE, LINES[0], ["n0.md"], read_note)


def test_reworded_entries_are_no_clobber():
    assert not is_clobber(BEFORE, ", ".join(NOTES).encode(), NOTES, read_note)


def test_entries_moved_into_a_linked_note_are_no_clobber():
    after, read = b"- [Topic](topic.md)\n", {"topic.md": BEFORE}.get
    assert not is_clobber(BEFORE, after, [*NOTES, "topic.md"], read)


def test_a_clobber_is_recent_until_its_entries_are_back(home):
    _, store = home.project("app", indexed(NOTES))
    counts = []
    for text in (BEFORE, LINES[0], LINES[0] + LINES[1], BEFORE):
        (store / "MEMORY.md").write_bytes(text)
        scan()
        with Reader() as reader:
            counts.append([clobber.notes for clobber in recent_clobbers(reader, 60)])
    assert counts == [[], [11], [10], []]
