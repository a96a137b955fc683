"""Recognising notes that have been here before, so that bringing them back makes no duplicates."""

import itertools
import os
from collections.abc import Mapping

from ..claude.files import decode, encode
from ..disk.digests import digest_of
from ..index.read import Event, Reader, Store
from ..index.read.journal import undone_contents
from ..notes.references import is_copy, without_suffixes
from ..notes.versions import exists_after, history_of
from ..plans.plan import Plan, State
from .format import Packed

_MOST_EARLIER = 20


def earlier_digests(
    reader: Reader, store: Store, notes: Mapping[str, State]
) -> dict[str, list[str]]:
    """For each note, the digests of the texts that it has held before, latest first."""
    history = history_of(reader, store)
    found = {}
    for file, state in notes.items():
        digests = dict.fromkeys(_since_created(history.get(file, [])))
        now = digest_of(state.content)
        earlier = [digest for digest in digests if digest and digest != now]
        if earlier:
            # The present text was not made from one that an undo took back. As the base of a
            # merge, that one would delete its lines from the machine that wrote them.
            undone = undone_contents(reader, f"{store.notes_folder}/{file}")
            earlier = [digest for digest in earlier if digest not in undone]
        found[file] = earlier[:_MOST_EARLIER]
    return found


def shared_texts(reader: Reader, packed: Packed, folder: str) -> dict[str, bytes]:
    """For each note that is here or was retired, the latest text that both machines have had."""
    stores = reader.stores_in(folder)
    found = {}
    history = history_of(reader, stores[0]) if stores else {}
    for file, state in packed.notes.items():
        events = history.get(file)
        if events and (exists_after(events[-1]) or events[-1].on_purpose):
            # What an undo took back may be imported again.
            had = set(_since_created(events))
            had -= undone_contents(reader, os.path.realpath(f"{folder}/{file}"))
            theirs = (digest_of(state.content), *packed.earlier.get(file, ()))
            content = reader.content(next((digest for digest in theirs if digest in had), None))
            if content:
                found[file] = content
    return found


def without_own_twins(plan: Plan, notes: Mapping[str, State], folder: str) -> dict[str, State]:
    """The notes, without each `x-merged.md` that an import there made of this machine's `x.md`."""

    def is_own(file: str) -> bool:
        plain = decode(without_suffixes(encode(file)))
        ours = plan.read(f"{folder}/{plain}") if plain != file and plain in notes else None
        return ours is not None and is_copy(plain, ours, notes[file].content)

    return {file: state for file, state in notes.items() if not is_own(file)}


def _since_created(events: list[Event]) -> list[str | None]:
    """A note's digests, latest first. An earlier note of the same name is another note."""
    before = itertools.takewhile(exists_after, reversed(events[:-1]))
    return [event.digest for event in (*events[-1:], *before)]
