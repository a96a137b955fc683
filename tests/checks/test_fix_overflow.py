"""An overflowing MEMORY.md, and the properties that hold for every fix."""

import os
import random

import pytest

from ccmemd.checks.fix_plan import plan_fixes
from ccmemd.claude import loading
from ccmemd.index.read import Reader
from tests.support.stores import carry_out, files_in

from .support import TOKEN, filler, findings, scan, write

pytestmark = pytest.mark.slow


def fix():
    scan()
    with Reader() as reader:
        plan = plan_fixes(reader, None, "/")
    assert not plan.warnings
    if plan:
        carry_out(plan)
    return plan


def grow(folder, numbers, hint="hint"):
    """Notes in the order of their age. Every 25th is feedback."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "MEMORY.md", "a") as index:
        for n in numbers:
            kind = "project" if n % 25 else "feedback"
            write(folder, {f"n{n}.md": f"---\ntype: {kind}\n---\nFact {n}\n"})
            os.utime(folder / f"n{n}.md", (1e9 + n, 1e9 + n))
            index.write(f"- [Note {n}](n{n}.md) — {hint}\n")


@pytest.mark.parametrize(("size", "hint"), [(230, "hint"), (120, "😀" * 110)])
def test_feedback_and_the_newest_stay_through_two_overflows(home, size, hint):
    _, folder = home.project("app", {"MEMORY.md": "# Memory\n\nBe brief.\n\n## Notes\n"})
    for end in (size, 2 * size):
        grow(folder, range(end - size, end), hint)
        fix()
        index, older = ((folder / f).read_text() for f in ("MEMORY.md", "older-entries.md"))
        assert not loading.load(index).is_near_limit
        assert index.startswith("# Memory\n\n- [Older entries](older-entries.md)")
        assert index.count("older-entries") == index.count("Be brief.") == 1
        assert all(f"(n{n}.md)" in index for n in [*range(0, end, 25), *range(end - 40, end)])
        assert all((index + older).count(f"(n{n}.md)") == 1 for n in range(end))
        assert "## Notes\n- [Note 1](n1.md)" in older
        assert {finding.code for finding in findings()} <= {"over-recall-cap"}


def entries(numbers, name="n"):
    return "".join(f"- [Note {n}]({name}{n}.md) — hint\n" for n in numbers)


def test_dead_entries_go_before_any_live_one(home):
    _, folder = home.project("app", {})
    grow(folder, range(100))
    write(folder, {"MEMORY.md": entries(range(100)) + entries(range(125), "dead")})
    fix()
    assert (folder / "MEMORY.md").read_text().partition("\n")[2] == entries(range(100))
    assert entries(range(125), "dead") in (folder / "older-entries.md").read_text()


def test_the_longest_section_gives_up_its_oldest_and_the_rest_stays_whole(home):
    _, folder = home.project("app", {})
    grow(folder, range(1, 230))
    banner = "> Read this first.\n" * 14
    rules = f"## Standing rules\n{entries(range(1, 7))}{filler(6)}"
    tools = f"## Tools\n{entries(range(7, 40))}"
    log = f"## Log\n{entries(range(40, 230))}"
    write(folder, {"MEMORY.md": f"# Memory\n\n{banner}\n{rules}\n{tools}\n{log}"})
    fix()
    index = (folder / "MEMORY.md").read_text()
    assert f"{banner}\n{rules}\n{tools}\n## Log\n" in index
    assert index.endswith(entries(range(160, 230))) and "(n41.md)" not in index


def test_short_sections_leave_whole_and_the_rules_last(home):
    _, folder = home.project("app", {})
    grow(folder, range(180))
    rules = f"## Rules\n{filler(5)}"
    topics = [f"## Topic {n}\n{entries(range(n, n + 3))}" for n in range(0, 180, 3)]
    write(folder, {"MEMORY.md": "\n".join([rules, *topics])})
    fix()
    index, older = ((folder / file).read_text() for file in ("MEMORY.md", "older-entries.md"))
    assert rules in index and topics[-1] in index and topics[0] in older
    assert all((topic in index) != (topic in older) for topic in topics)


def test_sections_without_notes_leave_whole_and_from_the_bottom(home):
    """Nothing tells their age, and the top is what Claude has been reading."""
    topics = [f"## Topic {n}\nAbout {n}:\n\n- {n}a\n- {n}b\n" for n in range(50)]
    _, folder = home.project("app", {"MEMORY.md": "\n".join(["# Memory\n", *topics])})
    fix()
    index, older = ((folder / file).read_text() for file in ("MEMORY.md", "older-entries.md"))
    assert all((topic in index) != (topic in older) for topic in topics)
    assert all(topic in index for topic in topics[:15] + topics[-5:])


def test_a_short_section_that_opens_with_the_top_prose_stays_whole(home):
    _, folder = home.project("app", {})
    grow(folder, range(180))
    first = f"## Start here\nRead these:\n\n{entries(range(1, 4))}"
    topics = [f"## Topic {n}\n{entries(range(n, n + 4))}" for n in range(4, 180, 4)]
    write(folder, {"MEMORY.md": "\n".join([first, *topics])})
    fix()
    assert first in (folder / "MEMORY.md").read_text()


def test_a_misplaced_index_does_not_fill_the_real_one_to_the_warning(home):
    _, folder = home.project("app", {"MEMORY.md": filler(100)})
    misplaced = "".join(f"- other fact {n}\n" for n in range(90))
    write(folder.parent, {"MEMORY.md": misplaced})
    fix()
    index, older = ((folder / file).read_text() for file in ("MEMORY.md", "older-entries.md"))
    assert filler(100) in index and not loading.load(index).is_near_limit
    assert all(line in index + older for line in misplaced.splitlines(keepends=True))


def test_entries_that_come_back_push_out_no_line_that_was_there(home):
    _, folder = home.project("app", {})
    grow(folder, range(190))
    scan()
    write(folder, {"MEMORY.md": filler(30)})
    fix()
    index = (folder / "MEMORY.md").read_text()
    assert filler(30) in index and not loading.load(index).is_near_limit
    assert findings() == []


@pytest.mark.parametrize(("lines", "listed"), [(145, 5), (155, 0), (181, 0)])
def test_new_notes_are_listed_only_while_there_is_room_to_spare(home, lines, listed):
    _, folder = home.project("app", {"MEMORY.md": filler(lines)})
    scan()
    write(folder, {f"n{n}.md": f"Fact {n}" for n in range(60)})
    fix()
    index = (folder / "MEMORY.md").read_text()
    assert index.startswith(filler(lines)) and index.count("\n") == lines + listed
    assert not any(finding.is_fixable for finding in findings())


def test_a_note_of_that_name_and_a_line_with_a_secret_are_left_alone(home):
    index = f"- {TOKEN}\n- older-entries.md\n{filler(300)}"
    _, folder = home.project("app", {"MEMORY.md": index, "older-entries.md": "Mine"})
    fix()
    assert (folder / "older-entries.md").read_text() == "Mine"
    assert [file for file, text in files_in(folder).items() if b"ghp_" in text] == ["MEMORY.md"]
    assert "- fact 0\n" in (folder / "older-entries-2.md").read_text()


def test_removing_a_note_takes_its_line_out_of_the_older_entries(home, ccmemd):
    _, folder = home.project("app", {})
    grow(folder, range(201))
    fix()
    assert "(n1.md)" in (folder / "older-entries.md").read_text()
    ccmemd("note", "remove", "n1", "--store", "app", "--yes")
    assert "(n1.md)" not in (folder / "older-entries.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(("size", "hint"), [(230, "hint"), (120, "😀" * 110)])
def test_the_real_client_loads_the_result_in_full(home, client, size, hint):
    workspace, folder = home.project("app", {})
    grow(folder, range(size), hint)
    client.run(workspace, "hello")
    assert f"(n{size - 1}.md)" not in client.sent()
    fix()
    client.run(workspace, "hello")
    sent = client.sent().replace("\n> ", "\n")  # the client quotes each line
    assert (folder / "MEMORY.md").read_text().strip() in sent
    assert f"(n{size - 1}.md)" in client.sent()


def random_blocks(chance, notes):
    """Each holds a number of its own, and must stay in one piece."""
    for n in range(chance.choice([8, 150, 260])):
        notes[f"n{n}.md"] = chance.choice(["", "---\ntype: feedback\n---\n"]) + f"Fact {n}"
        words = chance.choice(["a hint", "汉字" * 60, "😀" * 50, "long " * 40 + "end"])
        shapes = [
            f"- [Note {n}](n{n}.md) — {words}\n",
            f"- [Note {n}](n{n}.md)\n  detail {n}\n  - child {n}\n",
            f"{n}. n{n}.md: {words}\n",
            f"\n{'#' * chance.randint(1, 3)} Heading {n}\n",
            f"\nUnderlined {n}\n=====\n\n",
            f"\nProse {n}, {words}\nand more {n}.\n\n",
            f"\n| Head {n} | Use |\n|---|---|\n| n{n}.md | {words} |\n\n",
            f"\n```\n# code {n}\n\n- [x](n{n}.md)\n```\n\n",
            f"\n<!-- comment {n}\nend {n} -->\n\n",
        ]
        yield chance.choices(shapes, [8, 2, 2, 1, 1, 1, 1, 1, 1])[0]


@pytest.mark.parametrize("seed", range(int(os.environ.get("FIX_SEEDS", 12))))
def test_no_line_is_lost_and_a_second_run_changes_nothing(home, seed):
    chance, notes = random.Random(seed), {}
    blocks = list(random_blocks(chance, notes))
    mark, newline = chance.choice(["", "\ufeff"]), chance.choice(["\n", "\r\n"])
    top = chance.choice(["", "# Memory\n\n", "---\nname: index\n---\n"])
    ending = chance.choice(["", "", "last words", "\n```\nnever closed\n"])
    _, folder = home.project("app", notes | {"MEMORY.md": top + "".join(blocks)})
    scan()
    is_clobber = seed % 2 == 0
    left = [block for block in blocks if chance.random() < (0.03 if is_clobber else 0.8)]
    once_listed = {file for file in notes if any(f"]({file}) " in block for block in blocks)}
    index = mark + (top + "".join(left) + ending).replace("\n", newline)
    write(folder, {"MEMORY.md": index})
    for file in chance.sample(sorted(notes), 2):
        (folder / file).unlink()
    before = files_in(folder)
    fix()
    after = files_in(folder)
    result = after["MEMORY.md"].decode()
    text = (result + after.get("older-entries.md", b"").decode()).replace("\r\n", "\n")
    assert all(after[file] == before[file] for file in before if file != "MEMORY.md")
    assert set(index.removeprefix(mark).splitlines()) - {""} <= set(
        text.removeprefix(mark).splitlines()
    )
    assert [block for block in left if block.strip("\n") not in text] == []
    assert result.startswith(mark) and result.count("\r\n") in (0, result.count("\n"))
    assert loading.load(result).first_dropped is None
    assert "older-entries.md" not in after or not loading.load(result).is_near_limit
    assert not fix()
    found = findings()
    assert not {finding.code for finding in found} & {"lost-entry", "dead-link"}
    if is_clobber:
        assert not loading.load(result).is_near_limit
        assert not once_listed & {finding.file for finding in found if finding.code == "unindexed"}
