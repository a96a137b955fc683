import random
import re
import shutil

import pytest

from ccmemd.index.read import Reader
from ccmemd.notes.index_merge import Keep, merge_index
from ccmemd.notes.merge_plan import merge
from ccmemd.plans.plan import Plan, State
from ccmemd.plans.undo import plan_undo
from tests.support.stores import carry_out, everything_in, files_in

NAMES = ["a.md", "b.md", "a-merged.md", "sub/a.md", "two words.md", "记忆.md", "UP.MD"]
LINES = [
    *(f"- [{name[:3]}]({name.replace(' ', '%20')}) — hint" for name in NAMES),
    *("# Memory", "## Always", "## Never", "", "", "Prose.", "Prose.  ", "  - nested", "---"),
    *("```", "make all", "<!--", "-->", "| a | b |", "|---|---|", "see a.md and b.md."),
    *("[[a]] [[alpha|x]]", "name: alpha", "[up](../b.md#top)", "caf\udce9", "a\x0cb\u2028c"),
]


def random_text(chance):
    newline = chance.choice(["\n", "\n", "\r\n"])
    text = newline.join(chance.choices(LINES, k=chance.randrange(12)))
    text = chance.choice(["", "", "\ufeff"]) + text + chance.choice(["", newline])
    return text.encode("utf-8", "surrogateescape")


def random_store(chance, shared):
    names = chance.sample([*NAMES, "sub/MEMORY.md"], chance.randrange(6))
    names += ["MEMORY.md"] * (chance.random() < 0.9)
    return {n: shared if chance.random() < 0.3 else random_text(chance) for n in names}


def lines_of(content):
    lines = (line.rstrip(b"\r") for line in content.removeprefix(b"\xef\xbb\xbf").split(b"\n"))
    return [line for line in lines if line.strip()]


def without_renames(content):
    content = re.sub(rb"\[\[[^\]|]*", b"[[", content)
    return re.sub(rb"-merged(-\d+)?", b"", content)


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(line in rest for line in part)


def merge_lines(ours, theirs):
    return merge_index(None, ours, theirs, Keep.BOTH).content


def merging(notes, folder):
    plan = Plan("Merge")
    merge(plan, {name: State(text, 10**18, 0o644) for name, text in notes.items()}, str(folder))
    return plan


@pytest.mark.parametrize("seed", range(4))
def test_a_merge_loses_no_line_is_idempotent_and_undo_gives_back_the_same_bytes(home, ccmemd, seed):
    chance = random.Random(seed)
    ccmemd("scan")
    for _ in range(25):
        shutil.rmtree(home.root, ignore_errors=True)
        home.root.mkdir()
        shared = random_text(chance)
        incoming, there = random_store(chance, shared), random_store(chance, shared)
        folder = home.store("app", there, cwd=False)
        before = everything_in(home.root)
        if plan := merging(incoming, folder):
            carry_out(plan)
        after = files_in(folder)
        for name, content in there.items():
            if name.endswith("MEMORY.md"):
                assert is_subsequence(lines_of(content), lines_of(after[name]))
            else:
                assert after[name] == content
        for name, content in incoming.items():
            plain = without_renames(content)
            if name.endswith("MEMORY.md"):
                assert set(lines_of(plain)) <= set(lines_of(without_renames(after[name])))
            else:
                assert plain in [
                    without_renames(after[n]) for n in after if n.startswith(name[:-3])
                ]
        assert not merging(incoming, folder).steps
        if plan:
            with Reader() as reader:
                undoing = plan_undo(reader, None, complete=False)
            carry_out(undoing)
        assert everything_in(home.root) == before


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("# M\n- a\n", "# M\n- b\n", "# M\n- a\n- b\n"),
        ("# M\n- a\n", "- b\n", "# M\n- a\n- b\n"),
        ("- a", "- b", "- a\n- b\n"),
        ("\ufeff- a\r\n", "\ufeff- b\n- a\n", "\ufeff- b\r\n- a\r\n"),
        (
            "## Always\n- a\n\n## Never\n- n\n",
            "## Always\n- b\n## Maybe\n- m\n",
            "## Always\n- a\n- b\n\n## Never\n- n\n## Maybe\n- m\n",
        ),
        ("```\nmake\n```\n", "```\nninja\n```\n", "```\nmake\n```\n\n```\nninja\n```\n"),
        ("<!--\na\n-->\n", "<!--\nb\n-->\n", "<!--\na\n-->\n\n<!--\nb\n-->\n"),
        ("|k|v|\n|-|-|\n|a|1|\n", "|k|v|\n|-|-|\n|b|2|\n", "|k|v|\n|-|-|\n|a|1|\n|b|2|\n"),
        ("|k|v|\n|-|-|\n", "|x|y|\n|-|-|\n", "|k|v|\n|-|-|\n\n|x|y|\n|-|-|\n"),
        ("---\nk: v\n---\n- a\n", "- b\n---\n", "---\nk: v\n---\n- a\n- b\n"),
        ("---\nk: v\n---\n# M\n- a\n", "- b\n", "---\nk: v\n---\n# M\n- a\n- b\n"),
        ("", "---\n```\n---\n\n- b\n", "---\n```\n---\n\n- b\n"),
        ("- a\n", "\ufeff\ufeff- a\n", "- a\n"),
        ("# M\n\n## B\n- b\n", "# M\n## A\n- a\n## B\n", "# M\n## A\n- a\n## B\n- b\n"),
        ("- a\n<!-- todo\n", "- b\n", "- a\n- b\n<!-- todo\n"),
        ("- a\n```\nmake\n", "- b\n", "- a\n- b\n```\nmake\n"),
        ("<!--\n- b\n-->\n", "- b\n", "<!--\n- b\n-->\n- b\n"),
        ("```\n- b\n```\n", "- b\n", "```\n- b\n```\n- b\n"),
        ("# A\n# B\n- b\n", "# A\n```\nx\n", "# A\n# B\n- b\n\n# A\n```\nx\n"),
        ("```\na\nb\n```\n", "```\nb\na\n```\n", "```\na\nb\n```\n\n```\nb\na\n```\n"),
        ("| a |\n", "|---|\n", "| a |\n|---|\n"),
    ],
)
def test_lines_keep_their_meaning_where_they_land(ours, theirs, merged):
    assert merge_lines(ours.encode(), theirs.encode()).decode() == merged
    assert merge_lines(merged.encode(), theirs.encode()).decode() == merged


@pytest.mark.parametrize(
    ("line", "rewritten"),
    [
        ("- [A](memory/café.md)", "- [A](memory/café-merged.md)"),
        ("- [A](cafe\u0301.md)", "- [A](cafe\u0301-merged.md)"),
        ("- [[Café]]", "- [[café-merged]]"),
        ("- caf%C3%A9.md, café.md.", "- caf%C3%A9.md, café-merged.md."),
    ],
)
def test_a_link_follows_its_renamed_note_however_it_is_spelled(home, line, rewritten):
    _, folder = home.project("app", {"café.md": "ours"})
    plan = merging({"MEMORY.md": line.encode(), "café.md": b"theirs"}, folder)
    assert plan.read(f"{folder}/MEMORY.md").decode() == rewritten


def test_a_memory_index_in_utf16_is_kept_whole_beside_the_other(home):
    wide = "- [A](a.md)\n".encode("utf-16")
    _, folder = home.project("app", {"MEMORY.md": "- b\n"})
    carry_out(merging({"MEMORY.md": wide}, folder))
    assert files_in(folder) == {"MEMORY.md": b"- b\n", "MEMORY-merged.md": wide}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(b"- a\n", b"---\nname: x\n\n---\n- b\n"), (b"<!--\n```\n-->\n", b"- b\n")],
)
def test_a_second_merge_adds_nothing_after_odd_frontmatter_or_a_fence_in_a_comment(ours, theirs):
    merged = merge_lines(ours, theirs)
    assert b"- b\n" in merged and merge_lines(merged, theirs) == merged


@pytest.mark.parametrize("opening", ["```", "~~~~", "<!--"])
def test_frontmatter_that_opens_a_fence_swallows_no_line_below_the_top(opening):
    theirs = f"---\n{opening}\n---\n- [B](b.md)\n".encode()
    merged = merge_lines(b"- [A](a.md)\n", theirs)
    assert merge_lines(merged, theirs) == merged and merged.count(b"b.md") == 1
