"""What one commit of a repository has."""

import fnmatch
import functools
import re
import time
from collections.abc import Iterable, Iterator

from ..claude.files import as_text
from ..claude.repository import run_git
from .cited import Cited, Thing
from .definitions import commands_in, is_used_in, keys_of_package
from .tracked_files import is_unread_source, kind_defined_in, may_keep_alive

_BATCH = 300
_ENV_FILE = re.compile(r"(?i)(?:.*\.)?env[.-](?:example|sample|template|dist|defaults)|.*\.env")
_LARGEST_FILE = 4 << 20


class Unreadable(Exception):
    """Git lacks an object, so nothing can be called gone."""


class OutOfTime(Exception):
    """Git did not answer before the deadline."""


def ask(checkout: str, arguments: list[str], deadline: float, fed: str = "") -> bytes:
    """What git prints. It raises if git fails or is late."""
    output = run_git(checkout, arguments, deadline - time.monotonic(), fed)
    if output.is_late:
        raise OutOfTime
    if output.has_failed:
        raise Unreadable
    return output.printed


def is_env_file(path: str) -> bool:
    return _ENV_FILE.fullmatch(path.rpartition("/")[2]) is not None


def _letters_of(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


class CommitTree:
    """The tracked files of a commit. Questions raise `Unreadable` or `OutOfTime`."""

    def __init__(self, checkout: str, commit: str, deadline: float) -> None:
        self._checkout = checkout
        self._deadline = deadline
        self._blobs: dict[str, str] = {}  # by path
        self._executables: set[str] = set()
        self.submodules: list[str] = []
        self._folder_names: set[str] = set()
        self._by_part: dict[str, list[str]] = {}
        listing = ask(checkout, ["ls-tree", "-r", "-t", "-z", commit], deadline)
        for entry in listing.decode("utf-8", "surrogateescape").split("\0")[:-1]:
            about, _, path = entry.partition("\t")
            mode, kind, identity = about.split()
            self._by_part.setdefault(path.rpartition("/")[2], []).append(path)
            if kind == "blob":
                self._blobs[path] = identity
                if mode == "100755":
                    self._executables.add(path)
            elif kind == "commit":
                self.submodules.append(path)
            else:
                self._folder_names.add(_letters_of(path.rpartition("/")[2]))

    def paths_ending_in(self, path: str) -> list[str]:
        """The files and folders that a path may mean, since a note spells it from any folder."""
        namesakes = self._by_part.get(path.rpartition("/")[2], ())
        return [one for one in namesakes if f"/{one}".endswith(f"/{path}")]

    def has_path(self, path: str) -> bool:
        return path in self.paths_ending_in(path)

    def has_folder_like(self, name: str) -> bool:
        return _letters_of(name) in self._folder_names

    @functools.cached_property
    def has_unread_source(self) -> bool:
        return any(map(is_unread_source, self._blobs))

    @functools.cached_property
    def has_env_file(self) -> bool:
        return any(map(is_env_file, self._by_part))

    def lacking(self, things: Iterable[Thing]) -> set[Thing]:
        """Those of some names and commands that it does not have."""
        things = set(things)
        names = {thing.name for thing in things if thing.kind is Cited.NAME}
        lacking = {Thing(Cited.NAME, name) for name in self._unused(names)}
        for thing in things:
            if thing.kind is not Cited.NAME and not self._has_command(thing):
                lacking.add(thing)
        return lacking

    def _unused(self, names: set[str]) -> set[str]:
        """The names that no code mentions. One that is still used may now come from a library."""
        if names:
            for text in self._texts(Cited.NAME):
                names = {name for name in names if name not in text or not is_used_in(text, name)}
                if not names:
                    break
        return names

    def _has_command(self, thing: Thing) -> bool:
        defined = self._commands[thing.kind]
        patterns = [name.replace("%", "*") for name in defined if "%" in name and name != "%"]
        return thing.name in defined or any(fnmatch.fnmatchcase(thing.name, p) for p in patterns)

    @functools.cached_property
    def _commands(self) -> dict[Cited, set[str]]:
        found: dict[Cited, set[str]] = {}
        for kind in (Cited.MAKE_TARGET, Cited.JUST_RECIPE, Cited.SCRIPT):
            found[kind] = set()
            for text in self._texts(kind):
                found[kind] |= commands_in(text, kind)
                if kind is Cited.SCRIPT:  # `yarn jest` needs no script
                    found[kind] |= keys_of_package(text, "devDependencies")
                    found[kind] |= keys_of_package(text, "dependencies")
        return found

    def _texts(self, kind: Cited) -> Iterator[str]:
        paths = [one for one in self._blobs if may_keep_alive(one, kind, one in self._executables)]
        for start in range(0, len(paths), _BATCH):
            small = self._small_blobs(paths[start : start + _BATCH])
            fed = "".join(f"{blob}\n" for blob, _ in small)
            printed = ask(self._checkout, ["cat-file", "--batch"], self._deadline, fed)
            position = 0
            for _, size in small:
                if time.monotonic() > self._deadline:
                    raise OutOfTime
                position = printed.index(b"\n", position) + 1
                yield as_text(printed[position : position + size])
                position += size + 1

    def _small_blobs(self, paths: list[str]) -> list[tuple[str, int]]:
        """The blobs of those files that are not too large to be code, each with its size."""
        fed = "".join(f"{self._blobs[path]}\n" for path in paths)
        listing = ask(self._checkout, ["cat-file", "--batch-check"], self._deadline, fed).decode()
        small = []
        for path, line in zip(paths, listing.splitlines(), strict=True):
            size = line.rpartition(" ")[2]
            if size.isdigit() and int(size) <= _LARGEST_FILE:
                small.append((self._blobs[path], int(size)))
            elif size == "missing" and kind_defined_in(path):  # a definition may have moved there
                raise Unreadable
        return small
