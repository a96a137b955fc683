"""A note in the pieces that are read together: a list item, a table's row, a paragraph."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..claude.notes import fenced_lines

_OPENS_A_PASSAGE = re.compile(r"\s*+(?:[-*+] |\d{1,3}[.)] |[|#]|[\w-]{1,30}:|\*\*|```|~~~)")
_ENDS_A_SENTENCE = (".", "!", "?", "。", "|", "---")
_CONTINUES = re.compile(r"[a-z]++ ")
_NARROWEST_WRAP = 60
_MOST_LINES = 8


class NotePassage(NamedTuple):
    first_line: int
    lines: list[str]  # several where a sentence is wrapped
    text: str  # the lines, joined
    is_code: bool
    heading: str
    lead_in: str  # the sentence that opens the list, table or code block in which it stands


def passages(text: str) -> Iterator[NotePassage]:
    """The passages of a note, in order."""
    heading = ""
    lead_in = ""
    item = ""  # the list item that deeper ones belong to, if it ends in a colon
    for first_line, lines, is_code in _wrapped_lines(text):
        first = lines[0]
        joined = " ".join(line.strip() for line in lines)
        opening = joined if lines[-1].rstrip("* ").endswith((":", "：")) else ""
        if not is_code and first.startswith("#"):
            heading = first
            lead_in = item = ""
        elif not is_code and first.startswith(("- ", "* ")):
            item = opening
        elif not is_code and not first.startswith((" ", "\t", "|")) and not first[0].isdigit():
            lead_in = opening
            item = ""
        yield NotePassage(first_line, lines, joined, is_code, heading, item or lead_in)


def _wrapped_lines(text: str) -> Iterator[tuple[int, list[str], bool]]:
    """Each run of lines that belong together, with its first number and whether it is code."""
    run: list[str] = []
    for number, (line, is_code) in enumerate([*fenced_lines(text), ("", False)], 1):
        line = line.rstrip()
        if run and (is_code or not _goes_on(run, line)):
            yield number - len(run), run, False
            run = []
        if line and is_code:
            yield number, [line], True
        elif line:
            run.append(line)


def _goes_on(run: list[str], line: str) -> bool:
    if not line or len(run) == _MOST_LINES or _OPENS_A_PASSAGE.match(line):
        return False
    if run[0].startswith("#"):
        return False
    if line.startswith(" "):
        return True
    is_wrapped = len(run[-1]) >= _NARROWEST_WRAP or _CONTINUES.match(line) is not None
    return is_wrapped and not run[-1].endswith(_ENDS_A_SENTENCE)
