"""Telling a session that goes on after a relink where its memory is now.

Claude Code keeps the instructions with which a session began, and they name the old store.
"""

import contextlib
from collections.abc import Iterator

from ...disk import system
from ...index.read.reader import reader_if_any
from .answers import Answer
from .events import Start


def answer(start: Start) -> Iterator[Answer]:
    if start.source not in ("resume", "fork", "compact"):
        return
    from ...index.read.relinks import Bond
    from ...projects.lineage import Lineage

    with reader_if_any() as reader:
        stores = reader.stores_in(start.store) if reader else []
        relinks = Lineage(reader).into(stores[0].id) if reader and stores else []
    moved_at = max((one.at for one in relinks if one.bond != Bond.COPIED), default=None)
    if moved_at and _began_at(start) < moved_at:
        yield Answer(
            for_model=f"This project has moved, and its memory is now in {start.store}/. If your "
            "instructions name another memory folder, read and write in this one instead."
        )


def _began_at(start: Start) -> float:
    """When the conversation began, or 0 if that is unknown. A fork's file is younger than it is."""
    with contextlib.suppress(OSError):
        if start.transcript and start.source != "fork":
            return (system.birth_time(start.transcript) or 0) / 1e9
    return 0
