"""Keeping the notes that a project left in a store from being sent as the next project's."""

import os

from ..claude.files import LARGEST_KEPT, as_text, read_or_none
from ..claude.notes import parse
from ..projects import identity
from ..projects.identity import Identity
from .clone import Clone
from .state import MirrorState


def left_in(state: MirrorState, clone: Clone, folder: str, newcomer: Identity | None) -> list[str]:
    """The notes of another project that a store still holds. Once none is left, it is forgotten."""
    left = state.left_notes.get(folder)
    if not left or not newcomer:
        return []
    if left.identity and identity.compare(left.identity, newcomer).is_same:
        return []
    files = [
        file
        for file, blob in sorted(left.notes.items())
        if _keeps_most(clone.read(blob, LARGEST_KEPT), read_or_none(os.path.join(folder, file)))
    ]
    if not files:
        del state.left_notes[folder]
    return files


def _keeps_most(old: bytes | None, new: bytes | None) -> bool:
    """Whether a note is still the old one, and not a new note of the same name."""
    if new is None:
        return False
    if old is None:
        return True
    before = _lines(old)
    return len(before & _lines(new)) > len(before) / 2


def _lines(content: bytes) -> set[str]:
    return {line.strip() for line in parse(as_text(content)).body.splitlines() if line.strip()}
