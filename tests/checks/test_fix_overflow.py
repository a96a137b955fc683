"""An overflowing MEMORY.md, and the properties that hold for every fix."""

import os
import random

import pytest

from ccmemd.checks.fixing import plan_fixes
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
    left = [block for block in blocks if chance.random() < chance.choice([0.2, 1.5])]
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
    assert not {f.code for f in findings()} & {"unindexed", "lost-entry", "dead-link"}
