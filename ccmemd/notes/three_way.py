"""Joining two sides' changes to one note, given the text that both began from."""

import difflib
import re
from typing import NamedTuple

from ..claude import notes
from ..claude.files import decode, encode
from ..claude.notes import without_stamps
from .index_lines import framed, merge_lines

_MOST_PAIRS = 4_000_000  # of lines; difflib is quadratic at worst


class _Edit(NamedTuple):
    start: int
    end: int
    lines: list[str]
    is_ours: bool


def is_same_note(one: bytes, other: bytes) -> bool:
    """But for the stamps that the client puts into frontmatter as it writes."""
    return one == other or without_stamps(decode(one)) == without_stamps(decode(other))


def merge_note(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """None if both changed the same lines. The client's stamps never clash: ours are kept."""
    if is_same_note(theirs, base) or is_same_note(theirs, ours):
        return ours
    if is_same_note(ours, base):
        return theirs
    texts = [decode(side) for side in (base, ours, theirs)]
    old, mine, other = (_lines(without_stamps(text)) for text in texts)
    if len(old) * max(len(mine), len(other)) > _MOST_PAIRS:
        return None
    merged: list[str] = []
    last = _Edit(-1, 0, [], True)
    for edit in sorted([*_edits(old, mine, True), *_edits(old, other, False)]):
        if edit[:3] == last[:3]:
            continue
        # Two insertions at one place are both kept, as when each side has added to the end.
        if edit.start < last.end:
            return None
        added = edit.lines
        if edit.start == edit.end == last.start == last.end:
            # But once only, if one side has already taken in what the other added.
            if framed(added) in framed(last.lines):
                continue
            if framed(last.lines) in framed(added):
                del merged[-len(last.lines) :]
        merged += old[last.end : edit.start] + added
        last = edit
    newline = "\r\n" if "\r\n" in texts[1] else "\n"
    text = "".join(f"{line}{newline}" for line in merged + old[last.end :])
    return encode(_stamped_like(text, texts[1]))


def merge_index(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """By entry: what they added comes, and what they dropped or reworded goes. It never clashes."""
    if ours == base or theirs == base:
        return theirs if ours == base else ours
    old, other = set(_lines(decode(base))), _lines(decode(theirs))
    added = [number for number, line in enumerate(other, 1) if line not in old]
    dropped = {line for line in old.difference(other) if line.strip()}
    lines = re.findall(r"[^\n]+\n?|\n", decode(merge_lines(ours, theirs, added)))
    return encode("".join(line for line in lines if _lines(line)[0] not in dropped))


def _lines(text: str) -> list[str]:
    lines = text.removeprefix("\ufeff").removesuffix("\n").split("\n")
    return [line.removesuffix("\r") for line in lines]


def _edits(old: list[str], new: list[str], is_ours: bool) -> list[_Edit]:
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [_Edit(a, b, new[c:d], is_ours) for kind, a, b, c, d in steps if kind != "equal"]


def _stamped_like(text: str, model: str) -> str:
    """With the model's frontmatter, stamps included, if the merge left the rest of it alone."""
    body, models_body = notes.parse(text).body, notes.parse(model).body
    head, models_head = text[: len(text) - len(body)], model[: len(model) - len(models_body)]
    return models_head + body if _lines(without_stamps(models_head)) == _lines(head) else text
