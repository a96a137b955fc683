"""A merge leaves each line under the heading that it was given."""

import itertools
import random
import subprocess

import pytest

from ccmemd.notes.index_merge import Keep, arranged_like, merge_index
from ccmemd.notes.text_merge import merge_note


def text(lines):
    return lines.replace(", ", "\n").replace("_", "").encode() + b"\n"


def filed(content):
    """Each line with the heading above it."""
    heading, found = "", []
    for line in content.decode().splitlines():
        if line.startswith("#"):
            heading = line
        elif line:
            found.append((line, heading))
    return sorted(found)


# Lines are separated by commas, and _ is a blank one: the base, two sides, and their merge.
CASES = {
    "an entry is moved while a line is appended": (
        "## Current, - a, - x, _, ## No longer true, - n",
        "## Current, - a, _, ## No longer true, - x, - n",
        "## Current, - a, - x, - y, _, ## No longer true, - n",
        "## Current, - a, - y, _, ## No longer true, - x, - n",
    ),
    "a section is deleted while a line is added to it": (
        "## Always run, - a, _, ## Never run, - n",
        "## Always run, - a",
        "## Always run, - a, _, ## Never run, - n, - y",
        "## Always run, - a, _, ## Never run, - y",
    ),
    "a section is replaced by another while a line is added to it": (
        "## Never run, - n, - m",
        "## Safe now, - n",
        "## Never run, - n, - m, - y",
        "## Safe now, - n, _, ## Never run, - y",
    ),
    "a section is renamed while a line is added to it": (
        "# Shop, ## Old, - a",
        "# The shop, ## New, - a",
        "# Shop, ## Old, - a, - y",
        "# The shop, ## New, - a, - y",
    ),
    "a section is appended while a line is": (
        "## A, - a",
        "## A, - a, _, ## Never, - n",
        "## A, - a, - y",
        "## A, - a, - y, _, ## Never, - n",
    ),
    "an entry is moved while it is reworded": (
        "## A, - [x](x.md) old, - a, ## B, - b",
        "## A, - a, ## B, - b, - [x](x.md) old",
        "## A, - [x](x.md) new, - a, ## B, - b",
        "## A, - a, ## B, - b, - [x](x.md) new",
    ),
    "an entry is moved while a line is nested in it": (
        "## A, - x, - a, ## B, - b",
        "## A, - a, ## B, - b, - x",
        "## A, - x,   - why, - a, ## B, - b",
        "## A, - a, ## B, - b, - x,   - why",
    ),
    "one of two equal lines is deleted": (
        "## A, - none, ## B, - none",
        "## A, ## B, - none",
        "## A, - none, ## B, - none, - y",
        "## A, ## B, - none, - y",
    ),
    "subsections have one name": (
        "## Web, ### Notes, - w, ## Api, ### Notes, - a",
        "## Api, ### Notes, - a",
        "## Web, ### Notes, - w, - y, ## Api, ### Notes, - a",
        "## Web, ### Notes, - y, ## Api, ### Notes, - a",
    ),
    "a table is deleted while a row is added to it": (
        "- a, _, |k|v|, |-|-|, |a|1|",
        "- a",
        "- a, _, |k|v|, |-|-|, |a|1|, |b|2|",
        "- a, _, |k|v|, |-|-|, |b|2|",
    ),
    "different lines of one block of code are edited": (
        "```, one, two, three, ```",
        "```, ONE, two, three, ```",
        "```, one, two, THREE, ```",
        "```, ONE, two, THREE, ```",
    ),
    "a list is sorted while an entry is deleted": (
        "- d, - c, - b, - a",
        "- a, - b, - c, - d",
        "- d, - b, - a",
        "- a, - b, - d",
    ),
    "a title is added while a line is": ("- a", "# M, - a", "- a, - y", "# M, - a, - y"),
}


@pytest.mark.parametrize("case", CASES)
def test_both_sides_changes_keep_their_meaning(case):
    base, one, other, expected = map(text, CASES[case])
    assert merge_index(base, one, other, Keep.OURS) == (expected, 0)
    merged, conflicts = merge_index(base, other, one, Keep.OURS)
    assert (filed(merged), conflicts) == (filed(expected), 0)


@pytest.mark.parametrize("case", [case for case in CASES if "replaced" not in case])
def test_an_ordinary_note_merges_to_the_same_meaning_or_is_a_conflict(case):
    base, one, other, expected = map(text, CASES[case])
    for merged in (merge_note(base, one, other), merge_note(base, other, one)):
        assert merged is None or filed(merged) == filed(expected)


def test_an_entry_that_is_moved_to_two_places_is_a_conflict_that_can_be_turned_round():
    base = text("## A, - x, - a, ## B, - b, ## C, - c")
    ours = text("## A, - a, ## B, - b, - x, ## C, - c")
    theirs = text("## A, - a, ## B, - b, ## C, - c, - x")
    assert merge_index(base, ours, theirs, Keep.OURS) == (ours, 1)
    assert merge_index(base, ours, theirs, Keep.THEIRS) == (theirs, 1)
    later = text("## A, - later, ## B, - b, - x, ## C, - c")
    assert arranged_like(later, theirs) == text("## A, - later, ## B, - b, ## C, - c, - x")


def test_an_entry_worded_in_two_ways_is_a_conflict_in_which_both_can_stay():
    base, ours, theirs = (text(f"- [x](x.md) {word}, - a") for word in ("old", "ours", "theirs"))
    both = text("- [x](x.md) ours, - [x](x.md) theirs, - a")
    assert merge_index(base, ours, theirs, Keep.BOTH) == (both, 1)
    assert merge_index(base, ours, theirs, Keep.THEIRS) == (theirs, 1)


class Editor:
    """Changes a list of sections at random. Each is a heading followed by its entries."""

    def __init__(self, chance, restructures):
        self.chance = chance
        self.numbers = itertools.count()
        self.actions = ["add", "add", "delete", "move", "reword", "add section", "delete section"]
        self.actions += ["rename", "split", "join", "move section"] if restructures else []
        self.gaps = chance.choice([("", ""), ("\n", ""), ("\n", "\n")])

    def entry(self):
        number = next(self.numbers)
        return self.chance.choice([f"- fact {number}", f"- [Note](n{number}.md) — hint"])

    def section(self, most=5):
        entries = [self.entry() for _ in range(self.chance.randrange(most))]
        return [f"## Section {next(self.numbers)}", *entries]

    def edited(self, base):
        sections = [list(section) for section in base]
        for action in self.chance.choices(self.actions, k=self.chance.randint(1, 3)):
            if sections:
                self._do(action, sections, self.chance.randrange(len(sections)))
        return sections

    def _do(self, action, sections, number):
        section, pick = sections[number], self.chance.randint
        at = pick(1, max(1, len(section) - 1))
        if action == "add":
            section.insert(pick(1, len(section)), self.entry())
        elif action == "delete":
            del section[at : at + 1]
        elif action == "move" and len(section) > 1:
            entry, target = section.pop(at), self.chance.choice(sections)
            target.insert(pick(1, len(target)), entry)
        elif action == "reword" and len(section) > 1:
            section[at] += f" v{next(self.numbers)}"
        elif action == "add section":
            sections.insert(pick(0, len(sections)), self.section(3))
        elif action == "delete section":
            del sections[number]
        elif action == "rename":
            section[0] = self.section(1)[0]
        elif action == "split":
            sections[number : number + 1] = section[:at], self.section(1) + section[at:]
        elif action == "join" and number:
            sections[number - 1] += sections.pop(number)[1:]
        elif action == "move section":
            sections.insert(pick(0, len(sections) - 1), sections.pop(number))

    def saved(self, sections):
        between, below_heading = self.gaps
        texts = (
            f"{heading}\n" + (below_heading if entries else "") + "".join(f"{e}\n" for e in entries)
            for heading, *entries in sections
        )
        return between.join(texts).encode()


def random_sides(chance, restructures):
    editor = Editor(chance, restructures)
    base = [editor.section() for _ in range(chance.randint(1, 4))]
    return [editor.saved(one) for one in (base, editor.edited(base), editor.edited(base))]


def merged_by_git(folder, base, ours, theirs):
    """None if git has a conflict, or lists an entry twice because both sides moved it."""
    for name, content in (("base", base), ("ours", ours), ("theirs", theirs)):
        (folder / name).write_bytes(content)
    command = ["git", "merge-file", "-p", "ours", "base", "theirs"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    entries = [line.partition(" v")[0] for line, _ in filed(done.stdout)]
    return None if done.returncode or len(set(entries)) < len(entries) else done.stdout


def follows_both_sides(merged, *sides):
    """Whether each line that one side alone added, moved or deleted is where that side has it."""
    base, ours, theirs = (set(filed(side)) for side in sides)
    found = set(filed(merged))
    for own, other in ((ours, theirs), (theirs, ours)):
        contested = {line.partition(" v")[0] for line, _ in other ^ base}
        changed = {one for one in own ^ base if one[0].partition(" v")[0] not in contested}
        if changed & found != changed & own:
            return False
    return ours & theirs <= found


@pytest.mark.parametrize("restructures", [False, True])
def test_each_line_has_the_heading_that_git_gives_it_or_else_the_one_that_its_writer_did(
    tmp_path, restructures
):
    chance, agreed = random.Random(1), 0
    for _ in range(400):
        sides = random_sides(chance, restructures)
        expected = merged_by_git(tmp_path, *sides)
        merged, conflicts = merge_index(*sides, Keep.BOTH)
        if expected is not None and filed(merged) == filed(expected):
            assert not conflicts, sides
            agreed += 1
        elif expected is not None:
            # git can take a deleted section and a new one in its place for one section.
            assert not follows_both_sides(expected, *sides), sides
            assert follows_both_sides(merged, *sides), sides
        elif not restructures:  # which leave open what heading a writer meant
            assert follows_both_sides(merged, *sides), sides
    assert agreed > 150
