"""The follower that deals with what was copied of a project before it was excluded.

Search tables can be made again, so they are deleted unasked. Kept conversations cannot: they are
only listed, for `status` and `forget --excluded`.
"""

import contextlib
import glob
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..index.read import Reader, excluded
from .set_aside import conversations_folder

if TYPE_CHECKING:
    from ..index.database import Index
    from ..projects.exclusion import Exclusion

_MARK = "excluded_conversations"


def catch_up(index: "Index") -> Iterator[None]:
    from ..index.database import set_mark
    from ..projects.exclusion import Exclusion
    from ..search import derived

    with Reader() as reader:
        has_old_tables = reader.mark(excluded.OUTDATED_TABLES_MARK)
        stamp, _ = reader.mark(_MARK) or ("", [])
        exclusion = Exclusion(reader)
        if exclusion.stamp != stamp:
            sessions = set()
            for file in _copies("*") if exclusion else ():
                if is_excluded_copy(exclusion, file):
                    sessions.add(os.path.basename(file).removesuffix(".jsonl"))
                yield
            with index.write() as connection:
                set_mark(connection, _MARK, [exclusion.stamp, sorted(sessions)])
    # A search that is under way keeps them until the next scan.
    if has_old_tables and derived.discard_all_text(wait=False):
        with index.write() as connection:
            set_mark(connection, excluded.OUTDATED_TABLES_MARK, None)


def conversations(reader: Reader) -> list[str]:
    """The ids of the excluded sessions of which a copy is still kept."""
    _, sessions = reader.mark(_MARK) or ("", [])
    return [session for session in sessions if _copies(glob.escape(session))]


def is_excluded_copy(exclusion: "Exclusion", file: str) -> bool:
    """Whether a kept conversation is that of an excluded session."""
    from ..claude import fields, jsonl
    from ..claude.files import open_regular

    transcript = ""
    cwd = ""
    paths: set[str] = set()
    began_at = None
    with contextlib.suppress(OSError), open_regular(file) as stream:
        for record in map(jsonl.parse, stream):
            transcript = transcript or fields.text(record.get("transcript"))
            began_at = began_at or fields.moment(record.get("at"))
            cwd = fields.text(record.get("cwd")) or cwd
            paths.update((cwd, fields.text(record.get("store"))))
            if record.get("role") == "edit":
                paths.add(os.path.normpath(os.path.join(cwd, fields.text(record.get("text")))))
    return exclusion.has_session(paths - {""}, transcript, began_at)


def _copies(pattern: str) -> list[str]:
    return glob.glob(f"{glob.escape(conversations_folder())}/*/{pattern}.jsonl")
