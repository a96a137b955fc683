"""Text that a note gained and lost again between two reviews, which its net change cannot show."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..claude.files import as_text
from ..index.read import Event, Reader
from ..notes.gutting import LEAST_LOSS, body_of
from ..notes.net_changes import NetChange

_MOST_VERSIONS = 20


class Interim(NamedTuple):
    """A version that the note had between the two sides of its change."""

    event: Event
    content: bytes
    next_content: bytes


def interim_versions(reader: Reader, change: NetChange) -> list[Interim]:
    """The latest kept versions that others wrote before the last one, newest first."""
    versions = []
    next_content = change.after or b""
    for event in reversed(change.interim[-_MOST_VERSIONS:]):
        content = reader.content(event.digest)
        if content is not None:
            versions.append(Interim(event, content, next_content))
            next_content = content
    return versions


def overwritten_version(change: NetChange, versions: Sequence[Interim]) -> Interim | None:
    """Of the versions that one write mostly replaced, the one that has most to bring back."""
    if not versions:
        return None
    in_the_diff = _words(change.before or b"") | _words(change.after or b"")
    replaced = []
    for version in versions:
        words = _words(version.content)
        gone = words - _words(version.next_content)
        unseen = gone - in_the_diff
        if len(gone) * 2 < len(words) or not unseen:
            continue
        # A short note counts only if next to nothing is left of it.
        if sum(len(word) + 1 for word in unseen) >= LEAST_LOSS or len(unseen) >= 0.7 * len(words):
            replaced.append((len(unseen), version))
    return max(replaced, key=lambda pair: pair[0])[1] if replaced else None


def _words(content: bytes) -> set[str]:
    """The words of a note's body. In scripts without spaces, each character is one."""
    return set(
        re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", body_of(as_text(content)).lower())
    )
