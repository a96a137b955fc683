"""The entries and the text that a session took out although it was told what would be lost.

The hook may not wait for the index, so each store's record is a file. It holds only digests.
"""

import json
import os
import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from .. import locations
from ..claude.files import MEMORY_INDEX, as_text, encode, read_or_none
from ..disk.digests import digest_of


class _Intent(NamedTuple):
    at: float
    awaited: str | None  # the digest of the MEMORY.md that is yet to be written, if it is


def announce(store: str, notes: Iterable[str], new_text: str) -> None:
    """Record a write before it is made, since a daemon sees it sooner than the hook does.

    The write may never come, so this counts only while MEMORY.md has that very text.
    """
    intent = _Intent(time.time(), _text_digest(new_text))
    _save(store, _load(store) | dict.fromkeys(map(_name_digest, notes), intent))


def confirm(store: str, text: str) -> None:
    """Make the record of an announced write last, now that MEMORY.md has this text."""
    intents = _load(store)
    made = [
        key for key, one in intents.items() if one.awaited and one.awaited == _text_digest(text)
    ]
    if made:
        _save(store, intents | dict.fromkeys(made, _Intent(time.time(), None)))


def announce_gutting(store: str, note: str, new_text: str) -> None:
    """Record that a note is about to be cut down to this text on purpose."""
    _save(store, _load(store) | {_gutting_digest(note, new_text): _Intent(time.time(), None)})


def was_gutted_on_purpose(store: str, note: str, text: str) -> bool:
    return _gutting_digest(note, text) in _load(store)


def are_on_record() -> bool:
    """Whether any store has a record. Most homes have none."""
    return os.path.isdir(_folder())


def times_of(store: str, notes: Collection[str]) -> dict[str, float]:
    """When these notes last lost their entries on purpose, for those that ever did."""
    intents = _load(store)
    if not intents:
        return {}
    content = read_or_none(os.path.join(store, MEMORY_INDEX), follow=True)
    present = None if content is None else _text_digest(as_text(content))
    found = {}
    for note in notes:
        intent = intents.get(_name_digest(note))
        if intent and intent.awaited is None:
            found[note] = intent.at
        elif intent and intent.awaited == present:
            found[note] = time.time()
    return found


def _load(store: str) -> dict[str, _Intent]:
    if not are_on_record():
        return {}
    try:
        saved = dict(json.loads(read_or_none(_file(store)) or b"{}"))
        return {key: _Intent(float(at), awaited) for key, (at, awaited) in saved.items()}
    except (ValueError, TypeError):
        return {}  # the drops then pass for accidents, which loses nothing


def _save(store: str, intents: dict[str, _Intent]) -> None:
    from ..disk import atomic

    locations.make_data_folder()
    locations.make_private(_folder())
    atomic.write(_file(store), json.dumps(intents).encode())


def _folder() -> str:
    return os.path.join(locations.data_folder(), "deliberate")


def _file(store: str) -> str:
    return os.path.join(_folder(), f"{_name_digest(os.path.realpath(store))}.json")


def _name_digest(name: str) -> str:
    return digest_of(encode(name))[:32]


def _gutting_digest(note: str, text: str) -> str:
    from .gutting import body_of  # the client stamps the frontmatter as it writes

    return _name_digest(f"{note}/{_text_digest(body_of(text))}")


def _text_digest(text: str) -> str:
    """A digest that ignores white space, which the client does not write exactly as asked."""
    return digest_of(ascii(text.split()).encode())
