"""Refusing, once, a write that drops many entries from MEMORY.md or guts a note."""

import functools
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from ...claude.files import MEMORY_INDEX
from ...notes import deliberate_drops
from ...text.display import count
from .answers import Answer
from .events import Moment, Touch
from .saying_once import forget_refusal, mark_as_refused

_MOST_NAMES = 25
_MOST_LINES = 8


class Casualties(NamedTuple):
    """What a write would take away."""

    entries: list[str]  # the notes that MEMORY.md would no longer lead to
    lines: list[str]  # of a note that would be gutted, redacted

    def __bool__(self) -> bool:
        return bool(self.entries or self.lines)


class OtherNotes(NamedTuple):
    """The store around a write. It is looked at only if the write takes much away."""

    names: Callable[[], Collection[str]]
    text_of: Callable[[str], str | None]


def answer(touch: Touch) -> Iterator[Answer]:
    if touch.moment is Moment.AFTER_WRITE:
        if touch.is_memory_index:
            deliberate_drops.confirm(touch.store, touch.new)
        return
    lost = casualties(touch, OtherNotes(touch.notes_in_store, touch.text_of))
    if not lost:
        return
    write = ("loss", touch.path, touch.old or "", touch.new)
    if mark_as_refused(*write):
        yield Answer(refusal=_refusal(touch, lost))
        return
    forget_refusal(*write)
    if lost.entries:
        deliberate_drops.announce(touch.store, lost.entries, touch.new)
    if lost.lines:
        deliberate_drops.announce_gutting(touch.store, touch.note, touch.new)


def casualties(touch: Touch, others: OtherNotes) -> Casualties:
    """What the write would lose, if that is enough to refuse it."""
    if touch.old is None or set(touch.old.splitlines()) <= set(touch.new.splitlines()):
        return Casualties([], [])
    others = OtherNotes(functools.cache(others.names), functools.cache(others.text_of))
    entries = []
    if touch.is_memory_index:
        from ...notes.dropped_entries import many_dropped
        from ...notes.link_graph import LinkGraph

        graph = LinkGraph(others.names(), touch.store_folders, others.text_of)
        entries = many_dropped(graph, touch.old, touch.new)
    return Casualties(entries, _gutted_lines(touch, touch.old, others))


def _gutted_lines(touch: Touch, old: str, others: OtherNotes) -> list[str]:
    if len(touch.new) >= len(old):
        return []
    from ...notes.gutting import lost_by_gutting

    def other_notes() -> Iterator[str]:
        return (others.text_of(name) or "" for name in others.names() if name != touch.note)

    note = MEMORY_INDEX if touch.is_memory_index else touch.note
    return lost_by_gutting(note, old, touch.new, other_notes)


def _refusal(touch: Touch, lost: Casualties) -> str:
    from ... import secrets
    from ...text.display import named
    from ..quoting import quoted_lines

    told = [f"{secrets.redact(touch.note)} was not written."]
    if lost.entries:
        names = named([secrets.redact(note) for note in lost.entries], _MOST_NAMES)
        told.append(
            f"This write drops the entries of {count(len(lost.entries), 'note')} that still exist, "
            f"so no later session would learn of them from {MEMORY_INDEX}: {names}."
        )
    if lost.lines:
        told.append(f"This write removes most of its text, {count(len(lost.lines), 'line')}:")
        told += quoted_lines(lost.lines, _MOST_LINES)
    told.append(
        "To keep that, read the file again and change only what you mean to. "
        "If the loss is meant, make exactly the same write again, and it goes through."
    )
    return "\n".join(told)
