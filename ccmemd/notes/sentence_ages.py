"""When a sentence was written, which may be long before its note was last changed."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from ..claude.files import as_text
from ..index.read import Reader
from ..text.times import local
from .contradictions import Contradiction
from .sentences import Sentence
from .versions import History, events_of_note

# A clone or a copy dates all its files within a moment, in an order that means nothing.
_SAME_SECONDS = 1.0


class SentenceAges(NamedTuple):
    """When the two sentences of a contradiction were written."""

    one: float
    other: float

    def in_words(self, one: str, other: str) -> str:
        """A clause that says which is newer, given what to call each."""
        if abs(self.one - self.other) < _SAME_SECONDS:
            return "their dates do not tell which is newer"
        newer = one if self.one > self.other else other
        later = local(max(self))
        earlier = local(min(self))
        if later == earlier:
            return f"the one in {newer} is newer, by less than a minute"
        return f"the one in {newer} is newer ({later}, against {earlier})"


def ages_of(
    pair: Contradiction, changed_at: Callable[[str], float], reader: Reader | None, history: History
) -> SentenceAges:
    """`changed_at` gives a note's own time, for a sentence that no kept version holds."""
    times = []
    for sentence in pair:
        first_seen = _first_seen(reader, history, sentence) if reader else None
        times.append(changed_at(sentence.file) if first_seen is None else first_seen)
    return SentenceAges(*times)


def _first_seen(reader: Reader, history: History, sentence: Sentence) -> float | None:
    """The time of the earliest version since which a note has always held a sentence."""
    words = " ".join(sentence.text.split())
    since = None
    for event in reversed(events_of_note(history, sentence.file)):
        if words not in _words_of(reader, event.digest):
            break
        since = event.written_at
    return since


# Many sentences of one long note may be dated in turn.
@functools.lru_cache(maxsize=32)
def _words_of(reader: Reader, digest: str | None) -> str:
    return " ".join(as_text(reader.content(digest) or b"").split())
