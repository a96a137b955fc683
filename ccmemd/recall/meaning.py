"""Recall by meaning: getting a model, embedding passages, and finding those near a question."""

import contextlib
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from .. import locations
from ..disk import locks
from ..errors import Failure
from ..refresh import opening
from ..text.progress import progress
from . import model_files, tables, vectors
from .passages import whole_text
from .rows import rows_of

if TYPE_CHECKING:
    from .embedder import Embedder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_PER_COMMIT = 64
_LOOK_AGAIN_AFTER = 300.0  # seconds, so that what is said during a long run does not wait for it
_NEAREST = 300


def fetch(model: str) -> None:
    """Download a hub model unless it is here already, and prove that it, or a folder, works."""
    model_files.require_extra()
    if not model_files.is_folder(model):
        with contextlib.suppress(Failure):
            _load(model)
            return
        model_files.download(model)
    _load(model)


def embed_pending(model: str, carry_on: Callable[[], bool] = lambda: True) -> int:
    """Embed what has no vector yet, newest first. Returns how many passages that was.

    It saves as it goes, so it can be interrupted at any time and called again.
    """
    embedder, fingerprint = _load(model)
    done = 0
    lock = os.path.join(locations.make_data_folder(), "embedding.lock")
    while carry_on():
        pending = _pending(fingerprint, carry_on)
        if not pending:
            break
        deadline = time.monotonic() + _LOOK_AGAIN_AFTER
        with progress("Embedding") as report:
            for start in range(0, len(pending), _PER_COMMIT):
                batch = pending[start : start + _PER_COMMIT]
                with locks.held(lock):  # for one batch, so that setup and the daemon share the work
                    done += _embed(embedder, fingerprint, batch, carry_on)
                report(start + len(batch), len(pending))
                if time.monotonic() > deadline or not carry_on():
                    break
    return done


def coverage(model: str) -> tuple[int, int]:
    """How many distinct texts are embedded, and of how many, as of the last recall or embedding.

    Quick: it loads no model and reads no transcript.
    """
    fingerprint = model_files.locate(model).fingerprint()
    with tables.open_tables() as connection:
        texts = {digest for (digest,) in connection.execute("SELECT digest FROM passages")}
        return len(texts & vectors.digests(fingerprint)), len(texts)


def remove() -> None:
    """Delete the vectors and every fetched model. A folder of the user's own stays."""
    with tables.open_tables():
        vectors.discard()
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(model_files.downloads_folder())


def similar(
    connection: sqlite3.Connection, model: str, question: str, sources: set[int] | None
) -> dict[int, float]:
    """By row id, the embedded passages of these sources that are nearest, with their cosines."""
    embedder, fingerprint = _load(model)
    among = None
    if sources is not None:
        query = "SELECT digest FROM passages WHERE id BETWEEN ? AND ?"
        among = [digest for one in sources for (digest,) in connection.execute(query, rows_of(one))]
    cosines = embedder.nearest(question, vectors.batches(fingerprint, among), _NEAREST)
    query = "SELECT id, digest FROM passages WHERE digest IN (SELECT value FROM json_each(?))"
    rows = connection.execute(query, [json.dumps(list(cosines))])
    return {row_id: cosines[digest] for row_id, digest in rows}


def are_embedded(connection: sqlite3.Connection, model: str, rows: list[int]) -> bool:
    query = "SELECT DISTINCT digest FROM passages WHERE id IN (SELECT value FROM json_each(?))"
    digests = [digest for (digest,) in connection.execute(query, [json.dumps(rows)])]
    batches = vectors.batches(model_files.locate(model).fingerprint(), digests)
    return sum(map(len, batches)) == len(digests)


def _load(model: str) -> tuple["Embedder", str]:
    model_files.require_extra()
    files = model_files.locate(model)
    # Nothing here uses these threads, and starting them slows the import of numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from . import embedder

    fingerprint = files.fingerprint()
    return embedder.load(files, fingerprint), fingerprint


def _pending(fingerprint: str, carry_on: Callable[[], bool]) -> list[int]:
    with opening.open_index() as reader:
        tables.complete(reader, carry_on)
    with tables.open_tables() as connection:
        embedded = vectors.digests(fingerprint)
        # Notes have no time of their own here, and come first.
        rows = connection.execute("SELECT digest FROM passages ORDER BY at DESC NULLS FIRST")
        return list(dict.fromkeys(digest for (digest,) in rows if digest not in embedded))


def _embed(
    embedder: "Embedder", fingerprint: str, digests: list[int], carry_on: Callable[[], bool]
) -> int:
    """The tables are not locked while the model works, so a text may be forgotten meanwhile."""
    with tables.open_tables() as connection:
        embedded = {row[0] for rows in vectors.batches(fingerprint, digests) for row in rows}
        texts = _texts(connection, [digest for digest in digests if digest not in embedded])
    made = {digest: embedder.embed(text) for digest, text in texts.items()}
    with tables.open_tables() as connection:
        rows = [(digest, made[digest]) for digest in _texts(connection, list(made))]
        if rows and carry_on():
            vectors.save(fingerprint, rows)
    return len(rows)


def _texts(connection: sqlite3.Connection, digests: list[int]) -> dict[int, str]:
    query = "SELECT context, text FROM passages WHERE digest = ? LIMIT 1"
    rows = ((digest, connection.execute(query, [digest]).fetchone()) for digest in digests)
    return {digest: whole_text(*row) for digest, row in rows if row}
