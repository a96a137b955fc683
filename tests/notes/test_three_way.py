import random

import pytest

from ccmemd.notes.index_merge import Keep, merge_index
from ccmemd.notes.text_merge import merge_note


def note(body, stamp=None, description="d"):
    stamps = f"  modified: {stamp}\n  originSessionId: s{stamp}\n" if stamp else ""
    return f"---\ndescription: {description}\nmetadata:\n  type: user\n{stamps}---\n{body}".encode()


@pytest.mark.parametrize("first", [None, 1])
def test_edits_to_different_lines_both_survive_whatever_the_stamps_say(first):
    merged = merge_note(note("a\nb\n", first), note("A\nb\n", 2), note("a\nB\n", 3))
    assert merged == note("A\nB\n", 2)


def test_a_changed_description_merges_with_a_changed_body():
    merged = merge_note(note("a\n", 1), note("A\n", 2), note("a\n", 3, "new"))
    assert merged == note("A\n", None, "new")


@pytest.mark.parametrize(("ours", "theirs"), [(b"x\nb\n", b"y\nb\n"), (b"b\n", b"y\nb\n")])
def test_changes_to_one_line_do_not_merge(ours, theirs):
    assert merge_note(b"a\nb\n", ours, theirs) is None


def test_line_endings_and_a_byte_order_mark_are_no_changes():
    assert merge_note(b"a\nb\n", b"A\r\nb\r\n", b"\xef\xbb\xbfa\nB") == b"A\r\nB\r\n"


@pytest.mark.parametrize("seed", range(5))
def test_no_line_that_either_side_wrote_is_lost(seed):
    chance = random.Random(seed)
    for _ in range(200):
        base = [f"- base {number}" for number in range(chance.randrange(6))]
        sides = [[line for line in base if chance.random() < 0.8] for _ in "ab"]
        for name, lines in zip("ab", sides, strict=True):
            lines.insert(chance.randint(0, len(lines)), f"- new {name}")
        texts = ["".join(f"{line}\n" for line in lines).encode() for lines in (base, *sides)]
        expected = sorted(set(sides[0]) & set(sides[1]) | {"- new a", "- new b"})
        assert sorted(merge_index(*texts, Keep.BOTH).content.decode().splitlines()) == expected
        if (merged := merge_note(*texts)) is not None:
            assert sorted(merged.decode().splitlines()) == expected
