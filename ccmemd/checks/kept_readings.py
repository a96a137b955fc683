"""What the slow checks made of a store's notes, so that unchanged notes are not parsed again.

Only hashes and positions are kept, never a note's words.
"""

from collections.abc import Mapping

from ..citations.cited import Citation, citations_at, citations_in, places_of
from ..citations.kept import KeptFile
from ..disk.digests import fingerprint
from ..notes.contradictions import Contradiction, contradictions, contradictions_since
from .checked_store import CheckedStore

_SMALLEST_STORE = 10_000  # bytes. Less is parsed in the time that writing a file takes


def citations_by_note(checked: CheckedStore) -> dict[str, list[Citation]]:
    """What each of the notes to check cites."""
    file = _kept_file(checked, "places")
    kept = file.read()
    places = {}  # by digest
    found = {}
    for note in checked.files_to_check:
        text = checked.text(note)
        digest = checked.digests[note]
        if not text or not digest:
            continue
        if digest in kept:
            found[note] = citations_at(kept[digest], text)
            places[digest] = kept[digest]
        else:
            found[note] = citations_in(text)
            places[digest] = places_of(found[note])
    if checked.differences is None and places.keys() != kept.keys():
        file.write(places)
    return found


def contradictions_in(checked: CheckedStore, texts: Mapping[str, str]) -> list[Contradiction]:
    """A store's contradictions. Most stores have none, and that is kept until a note changes."""
    file = _kept_file(checked, "agreement")
    state = {"notes": fingerprint(sorted(texts.items())).hex()}
    if file.read() == state:
        return []
    if checked.differences is not None:
        return contradictions_since(texts, checked.differences)
    pairs = contradictions(texts)
    if not pairs:
        file.write(state)
    return pairs


def _kept_file(checked: CheckedStore, subject: str) -> KeptFile:
    is_worth_keeping = sum(checked.sizes.values()) >= _SMALLEST_STORE
    return KeptFile(subject, checked.store.notes_folder, is_worth_keeping)
