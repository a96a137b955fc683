"""Two sentences of a store that plainly contradict each other."""

import time
from collections.abc import Iterator

from ...text.display import shorten
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check

_LONGEST_QUOTE = 120
_REMEDY = "Decide which is true, and edit or delete the other line."


@check("contradiction", Severity.ADVICE, Aspect.STORE, of_pairs=True)
def contradiction(checked: CheckedStore) -> Iterator[Problem]:
    """Each pair is reported once, at its newer sentence."""
    # A scan counts no advice, and is spared these.
    from ...notes.sentence_ages import ages_of
    from ...notes.sentences import masked
    from ..kept_readings import contradictions_in

    if not checked.takes_index:
        return  # logs change their minds
    texts = {file: checked.text(file) or "" for file in checked.digests}

    def changed_at(file: str) -> float:
        return checked.mtimes[file] / 1e9 if file in checked.mtimes else time.time()

    for pair in contradictions_in(checked, texts):
        ages = ages_of(pair, changed_at, checked.lookups.reader, checked.history)
        newer, older = pair if ages.one >= ages.other else reversed(pair)
        ours, theirs = (shorten(masked(s, texts[s.file]), _LONGEST_QUOTE) for s in (newer, older))
        which = ages.in_words(pair.one.place, pair.other.place)
        message = f'It says "{ours}", but {older.place} says "{theirs}"; {which}.'
        others = () if older.file == newer.file else (older.file,)
        yield Problem(message, _REMEDY, newer.file, newer.line, others, cause=pair.cause)
