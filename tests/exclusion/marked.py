"""Projects whose texts hold a marker, and finding a marker however it is stored."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import tempfile
import zipfile
import zlib
from pathlib import Path

from tests.checks.support import indexed

PRIVATE = "zqprivate7"
PUBLIC = "xjpublic3"


def notes(marker):
    return indexed({f"n{n}.md": f"# Plan {marker} {n}\nThe {marker} fact {n}.\n" for n in range(4)})


def exclude(home, *folders, more=""):
    """The folders lie below ~/w, unless they are spelled in full."""
    paths = [one if one[0] in "~/" else f"~/w/{one}" for one in map(str, folders)]
    return home.configure(f"exclude = {json.dumps(paths)}\n{more}")


def excluded(home):
    """The excluded stores that are on disk, by their workspace below ~/w or else their name."""
    stores = home.json("status")["stores"]
    names = ((one["path"] or one["name"]) for one in stores if one["excluded_by"])
    return sorted(name.removeprefix(f"{home.work}/") for name in names)


def holders(marker, *places):
    """The files at or below these places that hold a marker, packed or not."""
    files = [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]
    found = []
    for file in files:
        with contextlib.suppress(FileNotFoundError):  # a daemon may be at work
            if any(marker.encode() in content for content in _contents(file)):
                found.append(file)
    return found


def _contents(file):
    raw = file.read_bytes()
    yield raw
    if raw.startswith(b"SQLite format 3"):
        yield from _values(file)
    elif zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.namelist())
    elif file.name == "HEAD" and (file.parent / "objects").is_dir():
        command = ["git", "--git-dir", file.parent, "cat-file", "--batch-all-objects", "--batch"]
        yield subprocess.run(command, capture_output=True, check=True).stdout


def _values(file):
    """Every value of every table of a copy of a database, inflated where it is compressed."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("", "-wal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{file}{suffix}", f"{folder}/copy{suffix}")
        with contextlib.closing(sqlite3.connect(Path(folder, "copy"))) as database:
            database.text_factory = bytes
            query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage"
            for (table,) in database.execute(query).fetchall():
                for row in database.execute(f'SELECT * FROM "{table.decode()}"'):
                    for value in (one for one in row if isinstance(one, bytes)):
                        yield value
                        with contextlib.suppress(zlib.error):
                            yield zlib.decompress(value)
