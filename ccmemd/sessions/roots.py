"""Claude Code's roots, and what the index knows, without a scan and without a write."""

import contextlib
import os
import sqlite3
from typing import NamedTuple
from urllib.parse import quote

from ..config import Config
from ..index.read.reader import Reader
from ..index.read.rows import Store
from ..locations import default_root, index_file


class Known(NamedTuple):
    roots: list[str]
    stores: list[Store]


class _Untouched(Reader):
    """Even a read-only connection creates and writes SQLite's -shm file; this one does not."""

    def __init__(self) -> None:
        file = index_file()
        mode = "readonly_shm=1" if os.path.exists(f"{file}-shm") else "immutable=1"
        address = f"file:{quote(os.fsencode(file), safe='')}?mode=ro&{mode}"
        self._connection = sqlite3.connect(address, uri=True, isolation_level=None)


def known(config: Config) -> Known:
    """An index that is missing, outdated or damaged only means that nothing is remembered."""
    with contextlib.suppress(sqlite3.Error, TypeError), _Untouched() as reader:
        return Known(roots_of(config, reader), reader.stores())
    return Known(roots_of(config, None), [])


def roots_of(config: Config, reader: Reader | None) -> list[str]:
    remembered = [root.path for root in reader.roots() if not root.remote] if reader else []
    distinct: dict[str, str] = {}
    for root in config.roots or [*remembered, default_root()]:
        distinct.setdefault(os.path.realpath(root), root)
    return list(distinct.values())
