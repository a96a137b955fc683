"""The load limit, side by side with the real client."""

import re

import pytest

from ccmemd.claude import loading


def lines(count, ending="\n", start=0):
    return "".join(f"- entry {number}{ending}" for number in range(start, start + count))


def units(total, character, ending="\n"):
    """125 lines that come to exactly so many UTF-16 units."""
    width = loading.units_of(character)
    text = ending.join(f"{number:03}" + character * (190 // width) for number in range(125))
    return text + "." * (total - loading.units_of(text))


FRONTMATTER = "---\nname: index\ntype: reference\n---\n\n"
# The text, and the first line of it that is dropped.
CASES = {
    "200 lines": (lines(200), None),
    "201 lines": (lines(201), 201),
    "blank lines around": ("\n \n" + lines(201) + "\n\n", 203),
    "blank lines inside": (lines(100) + "\n" * 100 + "last", 201),
    "BOM and CRLF": ("\ufeff" + lines(201, "\r\n"), 201),
    "CJK at the limit": (units(25_000, "記"), None),
    "CJK past it": (units(25_001, "記"), 125),
    "emoji at the limit": (units(25_000, "😀"), None),
    "emoji past it": (units(25_001, "😀"), 125),
    "a full text and one more line": (units(25_000, "x") + "\nmore", 126),
    "CR counts": (units(25_001, "x", "\r\n"), 125),
    "CR does not count after a comment": ("<!-- c -->\r\n" + units(25_001, "x", "\r\n"), None),
    "CR counts after an inline comment": ("a <!---->" + units(24_992, "x", "\r\n"), 125),
    "one endless line": ("x" * 25_010 + "\nnext", 1),
    "frontmatter": (FRONTMATTER + lines(201), 206),
    "frontmatter, BOM and CRLF": (("\ufeff" + FRONTMATTER + lines(201)).replace("\n", "\r\n"), 206),
    "invalid YAML": ("---\ndescription: a: b: [\n---\n" + lines(200), None),
    "hyphens inside frontmatter": ("---\nname: a --- b\n---\n" + lines(200), 202),
    "unclosed frontmatter": ("---\nname: index\n" + lines(199), 201),
    "a comment and its blank lines": ("# Title\n<!-- a\n\nb -->\n\n\n" + lines(200), 206),
    "a comment between items": (lines(100) + "<!-- a -->\n" + lines(101, start=100), 202),
    "a comment inside an item": (lines(100) + "  <!-- a -->\n" + lines(100, start=100), 201),
    "comments after prose": ("text\n<!-- a -->\nmore\n <!-- b -->\n" + lines(198), 202),
    "text after a comment": ("<!-- a\nb --> kept <!-- c -->\n\n" + lines(199), 202),
    "a comment in a fence": ("- a\n```\n<!-- a -->\n```\n  <!-- b -->\n" + lines(197), 202),
    "a comment in indented code": ("text\n\n    <!-- a -->\n" + lines(198), 201),
    "a fence in a comment": ("<!--\n```\n-->\n- a\n\n<!-- b -->\n" + lines(199), 205),
    "an unclosed comment": ("<!-- a\n" + lines(200), 201),
}


def received(client):
    """MEMORY.md as the model got it, and whether the client said that it was cut."""
    quoted = re.search(r"leave it out of edits to the file\.\n\n((?:>.*\n)+)", client.sent())[1]
    text = "\n".join(line[2:] for line in quoted.removesuffix("\n").split("\n"))
    kept, warning, _ = text.partition("\n\nWARNING: MEMORY.md is")
    return kept, bool(warning)


@pytest.mark.parametrize("case", CASES)
def test_the_first_dropped_line_is_counted_in_the_file(case):
    text, line = CASES[case]
    assert loading.load(text).first_dropped == line


@pytest.mark.parametrize("case", CASES)
def test_the_model_receives_what_we_say_it_does(home, client, case):
    text = CASES[case][0]
    workspace, _ = home.project("app", {"MEMORY.md": text})
    client.run(workspace, "hello")
    loaded = loading.load(text)
    # The client drops each CR only after it has counted it.
    assert received(client) == (loaded.text.replace("\r", ""), loaded.first_dropped is not None)


def test_headroom_is_what_is_left_of_both_limits():
    loaded = loading.load(FRONTMATTER + "é😀\n" * 160)
    assert (loaded.lines_left, loaded.units_left) == (40, 25_000 - 639)
    assert loaded.is_near_limit
    assert not loading.load(lines(159)).is_near_limit
    assert loading.load(units(25_000, "x")[:20_000]).is_near_limit
