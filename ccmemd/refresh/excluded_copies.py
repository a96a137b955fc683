"""The follower that deals with what was copied of a project before it was excluded.

Search tables can be made again, so they are deleted unasked. Kept conversations and prompts
cannot: they are hidden and listed, for `status` and `forget --excluded`.
"""

import contextlib
import glob
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from .. import config as configuration
from ..errors import Failure
from ..index.read import Reader, excluded
from ..index.read.excluded import Visit
from ..text.times import DAY
from .set_aside import conversations_folder, session_of

if TYPE_CHECKING:
    from ..index.database import Index
    from ..projects.exclusion import Exclusion

_MARK = "excluded_conversations"
_PROGRESS_MARK = "excluded_visits_progress"


class _Progress(NamedTuple):
    """How far the transcripts have been searched for visits."""

    folders: list[str]  # that were excluded then
    at: float
    offsets: dict[str, int]  # of the files that may still grow


def catch_up(index: "Index", *, everything: bool) -> Iterator[None]:
    from ..index.database import set_mark
    from ..projects.exclusion import Exclusion
    from ..projects.reach import is_excluded_copy
    from ..search import derived

    with Reader() as reader:
        has_old_tables = reader.mark(excluded.OUTDATED_TABLES_MARK)
        stamp, _ = reader.mark(_MARK) or ("", [])
        exclusion = Exclusion(reader)
        if exclusion.stamp != stamp:
            with contextlib.suppress(Failure):  # a daemon goes on while its config is broken
                configuration.share_exclusions()
            sessions = set()
            for file in _copies() if exclusion else ():
                if is_excluded_copy(exclusion, file):
                    sessions.add(session_of(file))
                yield
            with index.write() as connection:
                set_mark(connection, _MARK, [exclusion.stamp, sorted(sessions)])
                if not exclusion:
                    set_mark(connection, _PROGRESS_MARK, None)
        if exclusion and (everything or exclusion.stamp != stamp):
            yield from _record_visits(index, reader, exclusion)
    # A search that is under way keeps them until the next scan.
    if has_old_tables and derived.discard_all_text(wait=False):
        with index.write() as connection:
            set_mark(connection, excluded.OUTDATED_TABLES_MARK, None)


def conversations(reader: Reader) -> set[str]:
    """The ids of the excluded sessions of which a copy is still kept."""
    from ..projects.exclusion import Exclusion

    _, sessions = reader.mark(_MARK) or ("", [])
    return {*sessions, *Exclusion(reader).visitors} & set(map(session_of, _copies()))


def _record_visits(index: "Index", reader: Reader, exclusion: "Exclusion") -> Iterator[None]:
    """Find the excluded sessions among those of which a prompt or a copy is kept.

    Neither shows all that its session did, least of all afterwards, so the transcripts are read.
    """
    from ..index.database import set_mark
    from ..index.scan import withholding
    from ..projects.reach import visit_in

    began_at = time.time()
    progress = _Progress(*reader.mark(_PROGRESS_MARK) or ([], 0, {}))
    if not set(exclusion.configured) <= set(progress.folders):
        progress = _Progress([], 0, {})
    kept = {session for session, _, _ in excluded.prompt_places(reader)}
    kept.update(map(session_of, _copies()))
    before = excluded.visits(reader)
    visits: dict[str, Visit] = {session: before[session] for session in kept & before.keys()}
    for file in _transcripts(reader, kept - exclusion.visitors):
        # A minute early, since a file's clock may lag.
        if _changed_at(file) >= progress.at - 60:
            visit = visit_in(exclusion, file, progress.offsets)
            if visit:
                visits[session_of(file)] = visit
            yield
    recent = {
        file: offset
        for file, offset in progress.offsets.items()
        if _changed_at(file) > began_at - DAY
    }
    with index.write() as connection:
        set_mark(connection, excluded.VISITS_MARK, visits)
        set_mark(connection, _PROGRESS_MARK, [exclusion.configured, began_at, recent])
    if visits != before:
        withholding.catch_up(index)


def _transcripts(reader: Reader, sessions: set[str]) -> Iterator[str]:
    from ..claude import transcript_files

    for root in reader.roots() if sessions else ():
        if not root.problem:
            files = transcript_files.in_root(root.path, with_subagents=False)
            yield from (file.path for file in files if file.session in sessions)


def _changed_at(file: str) -> float:
    with contextlib.suppress(OSError):
        return os.stat(file).st_ctime
    return 0


def _copies() -> list[str]:
    return glob.glob(f"{glob.escape(conversations_folder())}/*/*.jsonl")
