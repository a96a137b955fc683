"""The roots that the index remembers, for a command that does not scan."""

import contextlib
import os
import sqlite3

from ...locations import index_file
from .reader import connect
from .rows import StoredRoot


def remembered_roots() -> list[StoredRoot]:
    """The roots in an index of any version. One that is missing or damaged has none."""
    with contextlib.suppress(sqlite3.Error), contextlib.closing(connect(index_file())) as index:
        rows = index.execute("SELECT path, remote, problem FROM v_roots")
        return [StoredRoot(os.fsdecode(path), *rest) for path, *rest in rows]
    return []
