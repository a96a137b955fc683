"""Decoding a store's name against the disk, and the strict rule that needs nothing else."""

import os
import stat
from typing import NamedTuple

from ..claude.names import flatten, is_decodable
from ..disk.view import Disk, NoAnswer
from ..locations import is_within
from ..text.display import short_path
from .verdict import Doubt, Reason, Status, Verdict, unresolved

REMOVABLE_ROOTS = ("/mnt", "/media", "/run/media", "/Volumes")
_REMOVABLE_NAMES = {flatten(root) + "-": root for root in REMOVABLE_ROOTS}
_MOST_TELLING = (Reason.OFFLINE, Reason.UNREADABLE, Reason.SYMLINK, Reason.NOT_A_DIRECTORY)
UNSUPPORTED = Doubt(Reason.UNSUPPORTED_NAME, "the name does not spell out a path")


class Decoding(NamedTuple):
    live: list[str]
    missing: list[str]
    doubts: list[Doubt]


class _EncodedFolder(NamedTuple):
    entries: dict[str, list[str]]  # by their spelling in a store's name
    longest: int  # of those spellings
    has_raw_bytes: bool


class Decoder:
    """Finds the paths that spell a name. Each folder's entries are encoded only once."""

    def __init__(self, disk: Disk, *, trust_home_devices: bool = False) -> None:
        self._disk = disk
        self._trust_home_devices = trust_home_devices
        self._folders: dict[str, _EncodedFolder] = {}

    def decode(self, name: str, start: str = "/") -> Decoding:
        """Walk down from `start`, whose own spelling must begin the name."""
        found = Decoding([], [], [])
        for prefix, root in _REMOVABLE_NAMES.items():
            # /mnt is an ordinary folder itself, whereas the others may be mount points.
            if name.startswith(prefix) or (name + "-" == prefix and root != "/mnt"):
                found.doubts.append(Doubt(Reason.OFFLINE, f"drives come and go under {root}"))
        if name == "-":
            found.live.append("/")
        else:
            top = start.rstrip("/")
            self._walk(top, name[len(flatten(top)) + 1 :], found)
        return found

    def _walk(self, folder: str, rest: str, found: Decoding) -> None:
        here = folder or "/"
        try:
            entries, longest, has_raw_bytes = self._encoded_entries(here)
        except OSError as error:
            found.doubts.append(_failed(here, error))
            return
        if has_raw_bytes:
            detail = f"{short_path(here)} holds a name that is not UTF-8"
            found.doubts.append(Doubt(Reason.AMBIGUOUS, detail))
        matched = False
        for end in _ends_of_first_name(rest, longest):
            for entry in entries.get(rest[:end], ()):
                matched = True
                self._follow(here, f"{folder}/{entry}", rest[end + 1 :], found)
        if not matched and "-" in rest:
            detail = f"nothing in {short_path(here)} matches, and the name fits several paths"
            found.doubts.append(Doubt(Reason.AMBIGUOUS, detail, f"{folder}/{rest}"))
        elif not matched:
            found.missing.append(f"{folder}/{rest}")

    def _follow(self, parent: str, path: str, rest: str, found: Decoding) -> None:
        try:
            info = self._disk.lstat(path)
            crosses = info.st_dev != self._disk.lstat(parent).st_dev
        except OSError as error:
            found.doubts.append(_failed(path, error))
            return
        if not stat.S_ISDIR(info.st_mode):
            found.doubts.append(obstacle(path, is_link=stat.S_ISLNK(info.st_mode)))
            return
        if crosses and not (self._trust_home_devices and is_within(self._disk.home, path)):
            detail = f"{short_path(path)} is another filesystem, and only the name points there"
            found.doubts.append(Doubt(Reason.AMBIGUOUS, detail))
        if rest:
            self._walk(path, rest, found)
        else:
            found.live.append(path)

    def _encoded_entries(self, folder: str) -> _EncodedFolder:
        if folder not in self._folders:
            encoded: dict[str, list[str]] = {}
            has_raw_bytes = False
            for entry in self._disk.entries(folder):
                encoded.setdefault(flatten(entry), []).append(entry)
                if not entry.isascii() and os.fsencode(entry).decode(errors="ignore") != entry:
                    has_raw_bytes = True
            longest = max(map(len, encoded), default=0)
            self._folders[folder] = _EncodedFolder(encoded, longest, has_raw_bytes)
        return self._folders[folder]


def _ends_of_first_name(rest: str, longest: int) -> list[int]:
    """Where the first folder's name could end. A hyphen with nothing after it is no slash."""
    ends = []
    at = rest.find("-", 1, -1)
    while 0 < at <= longest:
        ends.append(at)
        at = rest.find("-", at + 1, -1)
    if 0 < len(rest) <= longest:
        ends.append(len(rest))
    return ends


def obstacle(path: str, *, is_link: bool) -> Doubt:
    if is_link:
        return Doubt(Reason.SYMLINK, f"{short_path(path)} is a symbolic link", path)
    return Doubt(Reason.NOT_A_DIRECTORY, f"{short_path(path)} is not a directory", path)


def unreadable(path: str) -> Doubt:
    return Doubt(Reason.UNREADABLE, f"{short_path(path)} cannot be read", path)


def silent(mount_point: str) -> Doubt:
    return Doubt(Reason.OFFLINE, f"{short_path(mount_point)} does not answer", mount_point)


def _failed(path: str, error: OSError) -> Doubt:
    return silent(error.filename) if isinstance(error, NoAnswer) else unreadable(path)


def strict_verdict(decoding: Decoding) -> Verdict:
    """The verdict by name alone, which is UNRESOLVED unless there is one candidate and no doubt."""
    candidates = tuple(sorted(decoding.live) + sorted(decoding.missing))
    if decoding.doubts:
        return unresolved(_most_telling(decoding.doubts), candidates)
    if len(candidates) != 1:
        return unresolved(Doubt(Reason.AMBIGUOUS, "the name fits several paths"), candidates)
    if decoding.live:
        return Verdict(Status.EXISTING, Reason.PRESENT, path=candidates[0])
    return Verdict(Status.ORPHANED, Reason.MISSING, path=candidates[0])


def _most_telling(doubts: list[Doubt]) -> Doubt:
    for reason in _MOST_TELLING:
        for doubt in doubts:
            if doubt.reason is reason:
                return doubt
    return doubts[0]


def judge_by_name(decoder: Decoder, name: str) -> Verdict:
    return strict_verdict(decoder.decode(name)) if is_decodable(name) else unresolved(UNSUPPORTED)
