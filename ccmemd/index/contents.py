"""Kept content: compressed, and stored once however many notes and versions hold it."""

import zlib

from sqlalchemy import Column, Connection, inspect, text

from ..disk.digests import digest_of
from .bulk import driver
from .schema import file_events

_SHORT_NOTE = 4096


def keep(connection: Connection, content: bytes) -> str:
    digest = digest_of(content)
    # Notes are small: more effort or a wider window doubles the time and saves 4 %. A short one
    # has few repeats, and looking for them takes up to half of the time to save a sixth.
    # It also fits into a quarter of the usual working memory, which is quicker to set up.
    if len(content) <= _SHORT_NOTE:
        compressor = zlib.compressobj(level=1, wbits=12, memLevel=6, strategy=zlib.Z_HUFFMAN_ONLY)
    else:
        compressor = zlib.compressobj(level=1, wbits=12)
    row = digest, compressor.compress(content) + compressor.flush()
    driver(connection).execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", row)
    return digest


def version_columns(connection: Connection) -> list[Column[str]]:
    """The columns by which a file event holds a version. An older backup has no withheld ones."""
    present = {column["name"] for column in inspect(connection).get_columns(file_events.name)}
    return [file_events.c[name] for name in ("digest", "withheld") if name in present]


def drop_unreferenced(connection: Connection) -> None:
    holders = [("files", "digest"), ("steps", "before"), ("steps", "after")]
    holders += [("file_events", column.name) for column in version_columns(connection)]
    held = " UNION ".join(f'SELECT "{c}" FROM {t} WHERE "{c}" IS NOT NULL' for t, c in holders)
    connection.execute(text(f"DELETE FROM contents WHERE digest NOT IN ({held})"))
