"""The read layer: documented views through plain `sqlite3`, since SQLAlchemy is slow to import."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from typing import Any, Self

from ..errors import Failure
from ..locations import index_file
from .records import Claim, Event, Root, Span, Store, StoredFile
from .values import REVISION, to_sql


class NotReady(Failure):
    """There is no index yet, or it is an older version's."""


def connect(file: str) -> sqlite3.Connection:
    """Read-only, so that it never checkpoints behind the writers' backs."""
    path = "".join(f"%{byte:02x}" for byte in os.fsencode(file))
    return sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=60, isolation_level=None)


def revision_of(connection: sqlite3.Connection) -> str | None:
    if not connection.execute(
        "SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"
    ).fetchall():
        return None
    return next((str(v) for (v,) in connection.execute("SELECT * FROM alembic_version")), None)


def check_revision(revision: str | None) -> str | None:
    if revision is not None and not (len(revision) == 4 and "0001" <= revision <= REVISION):
        raise Failure(
            f"{index_file()} was written by a newer ccmemd (schema {revision}, not {REVISION})",
            "It has not been touched. Upgrade ccmemd to use it.",
        )
    return revision


def is_corruption(error: BaseException) -> bool:
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Reader:
    """One consistent snapshot of the index, until it is closed."""

    def __init__(self) -> None:
        if not os.path.exists(index_file()):
            raise NotReady("there is no index yet", "Run `ccmemd scan` to make one.")
        self._connection = connect(index_file())
        try:
            self._connection.execute("BEGIN")
            if check_revision(revision_of(self._connection)) != REVISION:
                raise NotReady("the index needs an upgrade", "Run `ccmemd scan` to upgrade it.")
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
        """Any query. Names that are not UTF-8 go in and come out as text."""
        bound = [to_sql(value) if isinstance(value, str) else value for value in parameters]
        for row in self._connection.execute(query, bound):
            if bytes in map(type, row):
                row = tuple(os.fsdecode(v) if type(v) is bytes else v for v in row)
            yield row

    def value(self, query: str, *parameters: object) -> Any:
        return next(self.rows(query, *parameters), (None,))[0]

    def stores(self, where: str = "status != 'REMOVED'", *parameters: object) -> list[Store]:
        rows = self.rows(f"SELECT * FROM v_stores WHERE {where} ORDER BY name, root", *parameters)
        return [
            Store._make(
                (
                    *r[:10],
                    json.loads(r[10]) if r[10] else [],
                    *r[11:15],
                    r[15] == 1,
                    r[16] == 1,
                    *r[17:],
                )
            )
            for r in rows
        ]

    def every_store(self) -> list[Store]:
        """Removed ones too."""
        return self.stores("1")

    def store(self, store_id: int) -> Store | None:
        return next(iter(self.stores("id = ?", store_id)), None)

    def spans(self, store_id: int | None = None) -> list[Span]:
        query = f"SELECT * FROM v_spans WHERE {_of(store_id)} ORDER BY since, id"
        return list(map(Span._make, self.rows(query)))

    def events(
        self, store_id: int | None = None, *, since: float = 0, after: int = 0
    ) -> list[Event]:
        query = f"SELECT * FROM v_events WHERE {_of(store_id)} AND at >= ? AND id > ? ORDER BY id"
        return list(map(Event._make, self.rows(query, since, after)))

    def files(self, store_id: int | None = None) -> list[StoredFile]:
        query = f"SELECT * FROM v_files WHERE {_of(store_id)} ORDER BY store_id, file"
        return list(map(StoredFile._make, self.rows(query)))

    def declared_path(self, store_id: int) -> str | None:
        """Where only the user's word ever placed it, even if that folder has gone since."""
        path: str | None = self.value("SELECT declared_path FROM stores WHERE id = ?", store_id)
        return path

    def claims(self, store_id: int) -> list[Claim]:
        query = "SELECT * FROM v_claims WHERE store_id = ? ORDER BY seen_at DESC, path"
        return list(map(Claim._make, self.rows(query, store_id)))

    def roots(self) -> list[Root]:
        return list(map(Root._make, self.rows("SELECT * FROM v_roots")))

    def scanned_at(self) -> float | None:
        latest: float | None = self.value("SELECT at FROM v_scans ORDER BY id DESC LIMIT 1")
        return latest

    def content(self, digest: str | None) -> bytes | None:
        """The kept bytes of a version, if there are any."""
        query = "SELECT data FROM contents WHERE digest = ?"
        row = self._connection.execute(query, (digest,)).fetchone()
        return zlib.decompress(row[0]) if row else None

    def mark(self, name: str) -> Any:
        return json.loads(self.value("SELECT value FROM marks WHERE name = ?", name) or "null")


def _of(store_id: int | None) -> str:
    return "1" if store_id is None else f"store_id = {store_id:d}"
