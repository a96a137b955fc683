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

from .. import locations, locks, times, words
from .reader import check_revision, connect, is_corruption, revision_of

KEPT = 3  # of each kind
DAILY = "daily"
log = logging.getLogger(__name__)


def existing(index_file: str, kind: str = "*") -> list[str]:
    """Newest first. They are numbered, since the clock may have been set back."""
    return sorted(glob.glob(f"{glob.escape(_folder(index_file))}/*.{kind}.db"), reverse=True)


def set_aside(index_file: str) -> list[str]:
    return glob.glob(f"{glob.escape(index_file)}.corrupt-*")


def make(index_file: str, kind: str) -> None:
    folder = locations.make_private(_folder(index_file))
    numbers = (os.path.basename(file).partition(".")[0] for file in existing(index_file))
    number = max((int(n) for n in numbers if n.isdecimal()), default=0) + 1
    partial = os.path.join(folder, "partial")
    os.close(locks.open_private(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC))
    try:
        with contextlib.closing(connect(index_file)) as source:
            source.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(partial),))
        _settle(partial, os.path.join(folder, f"{number:06}.{kind}.db"))
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(partial)
    for old in existing(index_file, DAILY if kind == DAILY else "before-*")[KEPT:]:
        os.unlink(old)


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
    replacement, aside = f"{index_file}.recovering", f"{index_file}.corrupt-{time.time_ns()}"
    for leftover in glob.glob(f"{glob.escape(replacement)}*"):
        os.unlink(leftover)
    os.close(locks.open_private(replacement))
    if backup:
        shutil.copyfile(backup, replacement)
    facts = {"set_aside": aside, "backup": backup, "was_deleted": not os.path.exists(index_file)}
    prepare(replacement, {"at": time.time(), **facts})
    for suffix in ("-wal", "-shm", ""):
        with contextlib.suppress(FileNotFoundError):
            os.rename(index_file + suffix, aside + suffix)
    _settle(replacement, index_file)
    what = "deleted" if facts["was_deleted"] else f"damaged and is set aside as {aside}"
    log.error("the index was %s; backup used: %s", what, backup)


def describe_recovery(recovery: dict[str, Any]) -> str:
    since, until = recovery["lost_since"], times.local(recovery["at"])
    lost = f"from {times.local(since)} to {until}" if since else f"before {until}"
    source = "recovered from a backup" if recovery["backup"] else "made anew, having no backup"
    is_there = not recovery.get("was_deleted")
    return (
        f"The index was {'damaged' if is_there else 'deleted'} and has been {source}. "
        f"History and versions {lost} are lost; your notes are untouched."
    ) + f" The damaged file is {words.short_path(recovery['set_aside'])}." * is_there


def _folder(index_file: str) -> str:
    return os.path.join(os.path.dirname(index_file), "backups")


def _settle(temporary: str, file: str) -> None:
    with open(temporary, "rb") as stream:
        os.fsync(stream.fileno())
    os.replace(temporary, file)
