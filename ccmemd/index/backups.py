"""Rotating copies of the index, which holds history that exists nowhere else.

Callers hold the writers' lock.
"""

import contextlib
import glob
import logging
import os
import shutil
import sqlite3
import time
from collections.abc import Callable
from typing import Any

from .. import locations
from ..disk import atomic
from ..text import display, times
from .read.reader import check_revision, connect, is_corruption, revision_of

KEPT = 3  # of each kind
DAILY = "daily"
log = logging.getLogger(__name__)


def existing(index_file: str, kind: str = "*") -> list[str]:
    """Return the backups, newest first. They are numbered, as the clock may be set back."""
    return sorted(glob.glob(f"{glob.escape(_folder(index_file))}/*.{kind}.db"), reverse=True)


def set_aside(index_file: str) -> list[str]:
    return glob.glob(f"{glob.escape(index_file)}.corrupt-*")


def leftovers(index_file: str) -> list[str]:
    """Copies that a killed process left unfinished."""
    data = glob.escape(os.path.dirname(index_file))
    folder = glob.escape(_folder(index_file))
    patterns = (f"{data}/.ccmemd-*", f"{data}/*.recovering*", f"{folder}/.*", f"{folder}/partial")
    return [file for pattern in patterns for file in glob.glob(pattern)]


def make(index_file: str, kind: str) -> None:
    folder = locations.make_private(_folder(index_file))
    numbers = (os.path.basename(file).partition(".")[0] for file in existing(index_file))
    number = max((int(n) for n in numbers if n.isdecimal()), default=0) + 1
    for leftover in leftovers(index_file):
        os.unlink(leftover)
    backup = os.path.join(folder, f"{number:06}.{kind}.db")
    with atomic.replacing(backup) as stream, contextlib.closing(connect(index_file)) as source:
        source.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(stream.name),))
    for old in existing(index_file, DAILY if kind == DAILY else "before-*")[KEPT:]:
        os.unlink(old)


def copy_for(index_file: str, copy: str) -> None:
    """Give a copy of the index copies of the same backups to recover from."""
    if existing(index_file):
        shutil.copytree(_folder(index_file), _folder(copy))


def is_sound(file: str) -> bool:
    try:
        with contextlib.closing(connect(file)) as connection:
            check_revision(revision_of(connection))
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError as error:
        if is_corruption(error):
            return False
        raise
    except UnicodeDecodeError:  # SQLite's complaint quoted the damage
        return False


def recover(index_file: str, prepare: Callable[[str, dict[str, object]], None]) -> None:
    """Set the damaged file aside, and put the newest good backup or an empty file in its place.

    The replacement is prepared first, so that on a full disk everything stays where it was.
    """
    good = (file for file in existing(index_file) if os.path.getsize(file) and is_sound(file))
    backup = next(good, None)
    aside = f"{index_file}.corrupt-{time.time_ns()}"
    facts = {"set_aside": aside, "backup": backup, "was_deleted": not os.path.exists(index_file)}
    for leftover in leftovers(index_file):
        os.unlink(leftover)
    with atomic.replacing(index_file) as replacement:
        if backup:
            shutil.copyfile(backup, replacement.name)
        prepare(replacement.name, {"at": time.time(), **facts})
        for suffix in ("-journal", "-wal", "-shm", ""):
            with contextlib.suppress(FileNotFoundError):
                os.rename(index_file + suffix, aside + suffix)
    what = "deleted" if facts["was_deleted"] else f"damaged and is set aside as {aside}"
    if index_file == locations.index_file():  # not a dry run's copy
        log.error("the index was %s; backup used: %s", what, backup)


def pins_in(damaged: str) -> list[tuple[str, str | None]]:
    """The folder and reason of each pinned store, as far as a damaged index still gives them."""
    pins = []
    query = "SELECT folder, pin_reason FROM stores NOT INDEXED WHERE pinned"
    with (
        contextlib.suppress(sqlite3.Error, UnicodeDecodeError),
        contextlib.closing(connect(damaged)) as connection,
    ):
        for pin in connection.execute(query):  # those before a damaged page count
            pins.append(pin)
    return pins


def describe_recovery(recovery: dict[str, Any]) -> str:
    since = recovery["lost_since"]
    until = times.local(recovery["at"])
    lost = f"from {times.local(since)} to {until}" if since else f"before {until}"
    source = "recovered from a backup" if recovery["backup"] else "made anew, having no backup"
    is_there = not recovery.get("was_deleted")
    text = (
        f"The index was {'damaged' if is_there else 'deleted'} and has been {source}. "
        f"History and versions {lost} are lost; your notes are untouched."
    )
    if is_there:
        text += f" The damaged file is {display.short_path(recovery['set_aside'])}."
    return text


def _folder(index_file: str) -> str:
    return os.path.join(os.path.dirname(index_file), "backups")
