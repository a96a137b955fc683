"""The parser of MEMORY.md."""

import random

import pytest
from markdown_it import MarkdownIt

from ccmemd.claude.memory_index import MemoryIndex, PartKind

SAMPLE = """\
---
name: index
---
# Shop
Read this first.
It matters.

## Always
- [Build](build.md) — with make
  - never by hand

  and not as root
<!--
```
## Not a heading
-->
deploy.md: on Fridays

Hosts
-----
| Name | Note |
|---|---|
| nas | [NAS](nas.md) |

```
# not a title
- [No link](none.md)
```
"""
LINES = [
    *("# One", "## Two", "### Three", "", "", "- [a](a.md)", "  - nested", "1. first", "Prose."),
    *("```", "~~~", "<!--", "-->", "<!-- c -->", "---", "===", "| a | b |", "|---|---|"),
    *("caf\udce9", "a\rb", "a\x0cb\u2028c", " ", "\ufeff"),
]


def outline(index):
    return [
        (part.kind.name, index.lines[part.start], part.end - part.start, index.headings_of(part))
        for part in index.parts
    ]


@pytest.mark.parametrize("saved", [SAMPLE, "\ufeff" + SAMPLE.replace("\n", "\r\n").rstrip()])
def test_each_part_is_found_whole_and_under_its_headings(saved):
    index = MemoryIndex(saved.encode())
    assert outline(index) == [
        ("UNLOADED", "---", 3, []),
        ("HEADING", "# Shop", 1, []),
        ("PROSE", "Read this first.", 2, ["# Shop"]),
        ("HEADING", "## Always", 1, ["# Shop"]),
        ("ENTRY", "- [Build](build.md) — with make", 4, ["# Shop", "## Always"]),
        ("UNLOADED", "<!--", 4, ["# Shop", "## Always"]),
        ("ENTRY", "deploy.md: on Fridays", 1, ["# Shop", "## Always"]),
        ("HEADING", "Hosts", 2, ["# Shop"]),
        ("TABLE_HEAD", "| Name | Note |", 2, ["# Shop", "Hosts"]),
        ("ROW", "| nas | [NAS](nas.md) |", 1, ["# Shop", "Hosts", "| Name | Note |"]),
        ("PROSE", "```", 4, ["# Shop", "Hosts"]),
    ]
    assert [link.target for link in index.links] == ["build.md", "nas.md"]
    assert [index.part_at(link.line).kind for link in index.links] == [PartKind.ENTRY, PartKind.ROW]
    assert [len(section.parts) for section in index.sections] == [1, 1, 3, 3]
    assert index.title == index.parts[1]


def test_any_file_is_written_back_byte_for_byte_and_each_line_lies_in_one_part():
    chance = random.Random(0)
    for _ in range(2000):
        lines = chance.choices(LINES, k=chance.randrange(12))
        text = "".join(line + chance.choice(["\n", "\n", "\r\n"]) for line in lines)
        content = (text + chance.choice(["", "end", "end\r"])).encode("utf-8", "surrogateescape")
        index = MemoryIndex(content)
        assert index.rewritten(range(len(index.lines))) == content
        covered = [number for part in index.parts for number in part.numbers]
        assert covered == sorted(set(covered))
        assert {n for n, line in enumerate(index.lines, 1) if line.strip()} <= set(covered)


def test_new_lines_end_as_the_others_do():
    index = MemoryIndex(b"\xef\xbb\xbf- a\r\n- b")
    assert index.rewritten(["top", 0, 1, "- c"]) == b"\xef\xbb\xbftop\r\n- a\r\n- b\r\n- c\r\n"


def test_a_comment_that_claude_code_loads_counts_as_loaded():
    index = MemoryIndex("text\n\n    <!-- code -->\n\n<!-- a --> kept\n\n<!-- dropped -->\n")
    assert [part.kind.name for part in index.parts] == ["PROSE", "PROSE", "PROSE", "UNLOADED"]


def test_the_headings_are_those_that_markdown_it_finds():
    chance = random.Random(0)
    blocks = ["# One", "## Two", "Under\n===", "- a\n  b", "Prose.", "```\n# x\n```", "- a\n---"]
    blocks += ["<!--\n# x\n```\n-->", "~~~\n<!--\n~~~", "| a |\n|---|\n| b |"]
    markdown = MarkdownIt("commonmark").enable("table")
    for _ in range(200):
        text = "\n\n".join(chance.choices(blocks, k=6))
        expected = [one.map for one in markdown.parse(text) if one.type == "heading_open"]
        assert [[p.start, p.end] for p in MemoryIndex(text).parts if p.level] == expected
