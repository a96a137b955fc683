"""What each commit of a repository took away. A commit is read once, whatever notes there are."""

import functools
import os
import re
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..claude.repository import run_git
from .cited import Cited, Thing
from .definitions import defined_by
from .fate import Obstacle
from .kept import KeptFile
from .tracked_files import FILES_THAT_DEFINE, files_that_define_among, kind_defined_in

MOST_COMMITS = 20_000
_BATCH = 250
_LEAST_SECONDS = 0.15
_LISTING_SECONDS = 2.0
_SAME_SHARE = 0.6  # of a hunk's lines, for it to be a renaming
_LARGEST_RENAMING = 5000  # characters of a hunk
_DIFF = ["diff-tree", "--stdin", "-r", "--no-commit-id", "--ignore-submodules"]
_OLD_FILE = re.compile(r'^--- "?a/(.*?)"?\t?$', re.MULTILINE)


class PastRemoval(NamedTuple):
    commit: str
    file: str  # the file that went, or in which the definition stood
    new_name: str | None = None  # of a definition


class _Reading(NamedTuple):
    """One of the two passes over the commits."""

    name: str
    arguments: list[str]
    parse: Callable[[str], Any]


class Removals:
    """The removals in the history of one commit, newest first, as far as time allowed."""

    def __init__(self, checkout: str, head: str, seconds: float, may_keep: bool) -> None:
        self._checkout = checkout
        # A commit without a parent removes nothing, and in a shallow clone may get one later.
        query = [
            "rev-list",
            "--min-parents=1",
            "--max-parents=1",
            f"-{MOST_COMMITS + 1}",
            head,
            "--",
        ]
        listing = run_git(checkout, query, max(seconds, _LISTING_SECONDS))
        commits = [one for one in listing.printed.decode().split() if len(one) == len(head)]
        self._commits = commits[:MOST_COMMITS]
        kept = KeptFile.of_history(checkout, may_keep)
        self._read = kept.read()
        # The commits of rebased and deleted branches pile up.
        if len(self._read.get(_FILES.name, ())) > 2 * MOST_COMMITS:
            self._read = {}
        # By commit, the seconds that were too few for it alone.
        self._too_slow: dict[str, float] = self._read.setdefault("too slow", {})
        self._is_changed = False
        self._can_go_on = listing.is_late
        deadline = time.monotonic() + seconds
        self._catch_up(_FILES, deadline - seconds / 2, seconds)
        self._catch_up(_DEFINITIONS, deadline, seconds)
        self.commits_read = sum(
            commit in self._read[_FILES.name] and commit in self._read[_DEFINITIONS.name]
            for commit in self._commits
        )
        self.obstacle = None
        if self._can_go_on:
            self.obstacle = Obstacle.LONG_HISTORY
        elif self.commits_read < len(commits):
            self.obstacle = Obstacle.OUT_OF_REACH
        if self._is_changed:
            kept.write(self._read)

    def of_path(self, path: str) -> list[PastRemoval]:
        """The removed files that a path names, or that lay in a folder which it names."""
        name = path.rpartition("/")[2]
        return [one for one in self._by_part.get(name, ()) if f"/{path}/" in f"/{one.file}/"]

    def of_definition(self, thing: Thing) -> PastRemoval | None:
        """The last removal of a definition."""
        return self._by_definition.get(thing)

    @functools.cached_property
    def _by_part(self) -> dict[str, list[PastRemoval]]:
        found: dict[str, list[PastRemoval]] = {}
        for commit in self._commits:
            for file in self._read[_FILES.name].get(commit, ()):
                removal = PastRemoval(commit, file)
                for part in set(file.split("/")):
                    found.setdefault(part, []).append(removal)
        return found

    @functools.cached_property
    def _by_definition(self) -> dict[Thing, PastRemoval]:
        found = {}
        for commit in reversed(self._commits):
            for file, names in self._read[_DEFINITIONS.name].get(commit, ()):
                kind = kind_defined_in(file) or Cited.NAME
                for name, new_name in names.items():
                    found[Thing(kind, name)] = PastRemoval(commit, file, new_name)
        return found

    def _catch_up(self, reading: _Reading, deadline: float, seconds: float) -> None:
        done = self._read.setdefault(reading.name, {})
        pending = [
            commit
            for commit in self._commits
            if commit not in done and self._too_slow.get(commit, -1) < seconds
        ]
        # Git ends at an object that is missing. A partial clone lacks most, so ever more commits
        # are passed over while it keeps failing.
        to_pass_over = 1
        is_first_try = True
        while pending and time.monotonic() < deadline:
            batch = pending[:_BATCH]
            diffs, has_failed = self._diffs(reading, batch, deadline)
            count = 0
            for commit, diff in zip(batch, diffs, strict=False):
                done[commit] = reading.parse(diff)
                count += 1
                if time.monotonic() > deadline + 2 * _LEAST_SECONDS:
                    break
            if has_failed and count == len(diffs):
                to_pass_over = 1 if diffs else to_pass_over * 2
                unreadable = pending[count : count + max(1, to_pass_over // 8)]
                done.update({commit: [] for commit in unreadable})
                count += len(unreadable)
            elif not diffs and is_first_try:
                self._too_slow[batch[0]] = seconds
            del pending[:count]
            is_first_try = False
            self._is_changed = True
        self._can_go_on |= bool(pending)

    def _diffs(
        self, reading: _Reading, batch: list[str], deadline: float
    ) -> tuple[list[str], bool]:
        """The diffs of the first commits of a batch, and whether git failed at the next."""
        # Git echoes a line that names no commit, which shows that the diff before it is whole.
        mark = f"end-{os.urandom(8).hex()}\n"
        fed = "".join(f"{commit}\n{mark}" for commit in batch)
        arguments = reading.arguments
        if reading is _DEFINITIONS:
            arguments = [*arguments, "--", *self._pathspecs(fed, deadline)]
        # Parsing takes about as long as git, and what is not parsed by the deadline is wasted.
        seconds = max((deadline - time.monotonic()) / 2, _LEAST_SECONDS)
        output = run_git(self._checkout, arguments, seconds, fed)
        return os.fsdecode(output.printed).split(mark)[:-1], output.has_failed

    def _pathspecs(self, fed: str, deadline: float) -> list[str]:
        """The files to read in some commits."""
        query = [*_DIFF, "-z", "--name-only", "--no-renames"]
        listing = run_git(self._checkout, query, (deadline - time.monotonic()) / 10, fed)
        if listing.is_late or listing.has_failed:
            return FILES_THAT_DEFINE
        return files_that_define_among(os.fsdecode(listing.printed))


def _removed_files(diff: str) -> list[str]:
    return diff.split("\0")[:-1]


def _removed_definitions(diff: str) -> list[tuple[str, dict[str, str | None]]]:
    """For each file, the names that it no longer defines, each with its new name if it has one."""
    found = []
    for patch in diff.split("\ndiff --git "):
        header, *hunks = patch.split("\n@@ ")
        old_file = _OLD_FILE.search(header)
        kind = kind_defined_in(old_file[1]) if old_file else None
        if old_file and kind:
            names = dict(_lost_in(hunks, kind))
            if names:
                found.append((old_file[1], names))
    return found


def _lost_in(hunks: list[str], kind: Cited) -> Iterator[tuple[str, str | None]]:
    """The definitions that one file's hunks take out and do not put back."""
    removed = {}
    for hunk in hunks:
        for name in _defined_in(_side(hunk, "-"), kind):
            removed[name] = hunk
    if not removed:
        return
    added = {hunk: _defined_in(_side(hunk, "+"), kind) for hunk in hunks}
    still_there = {name for names in added.values() for name in names}
    for name, hunk in removed.items():
        if name in still_there:
            continue
        if len(hunk) > _LARGEST_RENAMING:
            yield name, None
        else:
            new_names = [new for new in added[hunk] if new not in removed]
            yield name, _renamed_to(name, new_names, hunk)


def _renamed_to(name: str, new_names: list[str], hunk: str) -> str | None:
    """The one new name with which the hunk's old lines read like its new ones."""
    if not 0 < len(new_names) <= 5:
        return None
    old_lines = [line.strip(" ,\r") for line in _side(hunk, "-") if line.strip()]
    new_lines = {line.strip(" ,\r") for line in _side(hunk, "+")}
    own_line = next(line for line in old_lines if name in line)
    fitting = [new for new in new_names if own_line.replace(name, new, 1) in new_lines]
    if len(fitting) != 1:
        return None
    alike = sum(line.replace(name, fitting[0], 1) in new_lines for line in old_lines)
    # A line that holds a value or a command tells by itself. A bare signature does not.
    is_telling = not own_line.endswith((":", "{", "(", "[", ")"))
    return fitting[0] if is_telling or alike >= _SAME_SHARE * len(old_lines) else None


def _side(hunk: str, sign: str) -> list[str]:
    lines = hunk.split("\n")[1:]
    return [line[1:].removeprefix("\ufeff") for line in lines if line.startswith(sign)]


def _defined_in(lines: list[str], kind: Cited) -> list[str]:
    return [name for line in lines for name in defined_by(line, kind)]


# The first needs no file's content, so it is quick, and works in a partial clone.
_FILES = _Reading(
    "files", [*_DIFF, "-z", "--name-only", "--no-renames", "--diff-filter=D"], _removed_files
)
_DEFINITIONS = _Reading(
    "definitions",
    [*_DIFF, "-U0", "--text", "-M", "-l100", "--diff-filter=DMR"],
    _removed_definitions,
)
