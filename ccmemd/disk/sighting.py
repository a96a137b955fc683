"""What stands at a path, or what stands in its way."""

import os
import re
import stat
import unicodedata
from enum import Enum, auto
from typing import NamedTuple

from . import system
from .view import Asleep, Disk, NoAnswer, Site

# What a file manager or its owner leaves in a mount point while nothing is mounted on it.
_PLACEHOLDER = re.compile(r"(?i)\.DS_Store|\.localized|\.directory|.*(?:not.?|un)mounted.*")


class Presence(Enum):
    LIVE = auto()
    MISSING = auto()
    SYMLINK = auto()
    NOT_A_DIRECTORY = auto()
    UNREADABLE = auto()
    SILENT = auto()
    ASLEEP = auto()


class Sighting(NamedTuple):
    presence: Presence
    at: str  # the directory as spelled on disk; the obstacle; or, if missing, the anchor
    site: Site | None = None
    device: int = 0
    inode: int = 0
    birth: int | None = None
    anchor_is_empty: bool = False
    anchor_is_writable: bool = False
    unmounted: str | None = None  # an fstab mount point above a missing path


def sight(disk: Disk, path: str, tries: int = 3) -> Sighting:
    """Walk down to a path without following links."""
    parent = path.rpartition("/")[0]
    here = parent if parent in disk.plain_folders else ""
    try:
        for name in filter(None, path[len(here) :].split("/")):
            try:
                mode = disk.lstat(f"{here}/{name}").st_mode
            except FileNotFoundError:
                spelling = _other_spelling(disk, here or "/", name)
                if spelling is None:
                    return _missing(disk, path, here or "/")
                name = spelling
                mode = disk.lstat(f"{here}/{name}").st_mode
            here = f"{here}/{name}"
            if not stat.S_ISDIR(mode):
                is_link = stat.S_ISLNK(mode)
                return Sighting(Presence.SYMLINK if is_link else Presence.NOT_A_DIRECTORY, here)
            disk.plain_folders.add(here)
        here = here or "/"
        info = disk.lstat(here)
        birth = disk.ask(here, system.birth_time, here)
        return Sighting(Presence.LIVE, here, disk.site(here), info.st_dev, info.st_ino, birth)
    except Asleep as error:
        return Sighting(Presence.ASLEEP, error.filename)
    except NoAnswer as error:
        return Sighting(Presence.SILENT, error.filename)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and tries > 1:
            # A folder that we had passed through went away, so what the view remembers is stale.
            disk.forget()
            return sight(disk, path, tries - 1)
        return Sighting(Presence.UNREADABLE, here or "/")


def _other_spelling(disk: Disk, folder: str, name: str) -> str | None:
    """The entry that equals a name after Unicode normalisation."""
    entries = disk.entries(folder)  # this raises if the folder cannot be listed
    if name.isascii():
        return None
    wanted = unicodedata.normalize("NFC", name)
    for entry in entries:
        if entry != name and unicodedata.normalize("NFC", entry) == wanted:
            return entry
    return None


def _missing(disk: Disk, path: str, anchor: str) -> Sighting:
    return Sighting(
        Presence.MISSING,
        anchor,
        disk.site(anchor),
        anchor_is_empty=all(map(_PLACEHOLDER.fullmatch, disk.entries(anchor))),
        anchor_is_writable=disk.ask(anchor, os.access, anchor, os.W_OK),
        unmounted=disk.unmounted_above(path),
    )
