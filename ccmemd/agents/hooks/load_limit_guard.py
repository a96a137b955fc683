"""Telling the model which lines its write has pushed past the load limit of MEMORY.md."""

from collections.abc import Iterator

from ...claude.files import MEMORY_INDEX, as_text, read_or_none
from .answers import Answer
from .events import Touch

_MOST_QUOTED = 12


def answer(touch: Touch) -> Iterator[Answer]:
    if not touch.is_memory_index:
        return
    from ...claude import loading

    # The client counts a carriage return, which the texts of a touch have lost.
    text = as_text(read_or_none(touch.path, follow=True) or b"")
    cut = loading.cut_off_lines(text)
    if not cut:
        return
    cut_before = {line.text.strip() for line in loading.cut_off_lines(touch.old or "")}
    newly_cut = [line for line in cut if line.text.strip() not in cut_before]
    if not newly_cut:
        return
    from ... import secrets
    from ..quoting import quoted_lines

    first = cut[0].number
    last = cut[-1].number
    span = f"line {first:,}" if first == last else f"lines {first:,} to {last:,}"
    redacted = secrets.redact(text).split("\n")
    told = [
        f"{MEMORY_INDEX} was written, but is past the load limit of {loading.MOST_LINES} lines or "
        f"{loading.MOST_UNITS:,} characters. No later session will see {span}. This write cut off:",
        *quoted_lines([redacted[line.number - 1] for line in newly_cut], _MOST_QUOTED),
        "Shorten it now: keep one brief line for each note, and move detail into the notes.",
    ]
    yield Answer(for_model="\n".join(told))
