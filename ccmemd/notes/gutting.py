"""Whether a rewrite took most of a note's text."""

import re
from collections.abc import Callable, Collection, Iterable

from ..claude import stamps
from ..claude.files import MEMORY_INDEX, as_text

LEAST_LOSS = 100  # characters; a short note halves with any rewording
# Honest rewrites often halve a note, and seldom leave less than this.
_GUTTED_SHARE = 1 / 4
# What a model writes in place of text that it takes to be still there.
_PLACEHOLDER = re.compile(
    r"(?:^|[\[(<…]|\.\.\.)[^\n]{0,20}\b(?:rest|remainder|remaining|existing|previous|other)\b"
    r"[^\n]{0,40}\b(?:unchanged|as before|the same|omitted|here)\W{0,10}$",
    re.IGNORECASE,
)


def has_shrunk(before: bytes, after: bytes) -> bool:
    """Whether a note is down to half of its body or less."""
    if len(after) >= len(before):
        return False
    return _is_down_to(1 / 2, len(body_of(as_text(before))), len(body_of(as_text(after))))


def lost_by_gutting(
    note: str, old: str, new: str, other_notes: Callable[[], Iterable[str]]
) -> list[str]:
    """The lines, redacted, that a store loses if this rewrite guts one of its notes."""
    if len(new) >= len(old):
        return []
    from .. import secrets
    from ..claude import entries, notes

    old = secrets.redact(old)  # taking a long key out of a note is no loss

    def accounted_for() -> set[str]:
        """The lines that other notes hold, and those of MEMORY.md that are judged as entries."""
        lines = {line.strip() for text in other_notes() for line in text.split("\n")}
        if note == MEMORY_INDEX:
            numbered = old.split("\n")
            links = [*notes.links(old), *notes.wiki_links(old), *entries.bare_names(old)]
            lines.update(numbered[link.line - 1].strip() for link in links)
        return lines

    return gutted_lines(old, secrets.redact(new), accounted_for)


def gutted_lines(
    before: str, after: str, accounted_for: Callable[[], Collection[str]]
) -> list[str]:
    """The lines that a rewrite loses if it guts a note, and otherwise none.

    `accounted_for` gives the stripped lines that are no loss, such as those that other notes hold.
    It is called only for a note that shrinks.
    """
    old = _lines(before)
    new = _lines(after)
    old_size = sum(map(len, old))
    new_size = sum(map(len, new))
    has_placeholder = any(_PLACEHOLDER.search(line[-200:]) for line in new.keys() - old.keys())
    share = 3 / 4 if has_placeholder else _GUTTED_SHARE
    if not _is_down_to(share, old_size, new_size):
        return []
    gone = old.keys() - new.keys()
    spared = gone.intersection(accounted_for())
    if not _is_down_to(share, old_size, new_size + sum(map(len, spared))):
        return []
    return [line for line in old if line in gone and line not in spared]


def _is_down_to(share: float, old: int, new: int) -> bool:
    is_emptied = old > 0 and new == 0
    return is_emptied or (new <= old * share and old - new >= LEAST_LOSS)


def body_of(text: str) -> str:
    _, body = stamps.unstamped(text)
    return body


def _lines(text: str) -> dict[str, None]:
    """The distinct lines of a note's body, stripped and in order."""
    return dict.fromkeys(filter(None, map(str.strip, body_of(text).split("\n"))))
