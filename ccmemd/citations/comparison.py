"""Which cited things a repository once had and has lost, and what became of them."""

import contextlib
import functools
import os
import re
import time
from collections import Counter

from ..claude.files import as_text
from ..claude.repository import run_git
from .cited import Cited, Thing, has_extension, sources_of_import
from .commit_tree import CommitTree, OutOfTime, Unreadable, ask, is_env_file
from .definitions import commands_in
from .fate import Obstacle, Shortfall, ThingFate, WorkspaceLook
from .removals import PastRemoval, Removals
from .tracked_files import WITHOUT_CREDENTIALS, is_unread_source, may_be_called_lost

_MOST_RENAMINGS = 5
_READS_THE_ENVIRONMENT = re.compile(r"(?i)\b(?:get_?)?env(?:iron\w*)?\b")


def compare(
    checkout: str, removals: Removals, tips: list[str], things: list[Thing], seconds: float
) -> WorkspaceLook:
    """Which things were removed, and are in none of the commits `tips`, of which HEAD is first."""
    paths = [thing for thing in things if thing.kind is Cited.PATH]
    others = [thing for thing in things if thing.kind is not Cited.PATH]
    obstacle = removals.obstacle
    fates: dict[Thing, ThingFate] = {}
    try:
        with contextlib.suppress(Unreadable):
            comparison = _Comparison(checkout, removals, tips, time.monotonic() + seconds)
            fates |= comparison.fates_of_paths(paths)
            fates |= comparison.fates_of_definitions(others)
    except OutOfTime:
        if obstacle is not Obstacle.LONG_HISTORY:
            obstacle = Obstacle.LARGE_TREE
    return WorkspaceLook(fates, Shortfall(obstacle, removals.commits_read) if obstacle else None)


class _Comparison:
    """A history beside the commits in which a thing must be missing for it to be lost.

    Questions raise `Unreadable` or `OutOfTime`.
    """

    def __init__(self, checkout: str, removals: Removals, tips: list[str], deadline: float) -> None:
        self._checkout = checkout
        self._removals = removals
        self._deadline = deadline
        self._trees = [CommitTree(checkout, tip, deadline) for tip in tips]
        self._head = self._trees[0]
        self._time_of = functools.cache(self._find_time)
        self._written_by = functools.cache(self._find_written)
        self._renamings_in = functools.cache(self._find_renamings)

    def fates_of_paths(self, things: list[Thing]) -> dict[Thing, ThingFate]:
        """The paths that are lost, and with no commit those that name one file of HEAD."""
        fates = {}
        lost = {}
        for thing in things:
            if any(map(self._head.paths_ending_in, sources_of_import(thing.name))):
                continue
            path = _plain_path(thing)
            present = self._head.paths_ending_in(path)
            if len(present) == 1 and has_extension(path):
                fates[thing] = ThingFate(present[0])
            elif not any(one.paths_ending_in(path) for one in self._trees):
                removal = self._removal_of_path(thing)
                if removal:
                    lost[thing] = removal
        ignored = self._ignored([removal.file for removal in lost.values()])
        for thing, removal in lost.items():
            if removal.file not in ignored:
                path = _up_to(_plain_path(thing), removal.file)
                new_path = self._present_path(path, removal.commit)
                fates[thing] = ThingFate(
                    path, removal.commit, self._time_of(removal.commit), new_path
                )
        return fates

    def fates_of_definitions(self, things: list[Thing]) -> dict[Thing, ThingFate]:
        """The names and commands that are lost."""
        lost = {}
        for thing in things:
            removal = self._removals.of_definition(thing)
            if removal and not self._is_in_submodule(removal.file) and not self._is_a_part(thing):
                lost[thing] = removal
        later_names = {thing: self._later_names(thing) for thing in lost}
        lacking = self._head.lacking(set(lost).union(*later_names.values()))
        gone = lacking.intersection(lost)
        for tree in self._trees[1:]:
            gone = tree.lacking(gone)
        untracked = self._only_untracked({lost[thing].file for thing in gone})
        fates = {}
        for thing in gone:
            commit, file, renamed_to = lost[thing]
            may_have_moved = thing.kind is Cited.NAME and not renamed_to
            if file in untracked or (
                may_have_moved and self._may_be_in_an_unread_file(thing, lost[thing])
            ):
                continue
            if thing.kind is not Cited.SCRIPT or self._was_a_script(thing, lost[thing]):
                new_name = next(
                    (one.name for one in later_names[thing] if one not in lacking), None
                )
                fates[thing] = ThingFate(file, commit, self._time_of(commit), new_name)
        return fates

    def _removal_of_path(self, thing: Thing) -> PastRemoval | None:
        path = _plain_path(thing)
        cited = thing.name.removeprefix("./")
        for removal in self._removals.of_path(path):
            old_path = _up_to(path, removal.file)
            if thing.name.endswith("/") and old_path == removal.file:
                continue
            if may_be_called_lost(cited, old_path) and not self._is_in_submodule(removal.file):
                return removal
        return None

    def _is_a_part(self, thing: Thing) -> bool:
        """Whether a name like `DatePicker` lives on as that of a folder, such as `date-picker`."""
        return thing.name[0].isupper() and self._head.has_folder_like(thing.name)

    def _is_in_submodule(self, file: str) -> bool:
        return any(file.startswith(f"{folder}/") for folder in self._head.submodules)

    def _ignored(self, files: list[str]) -> set[str]:
        """The files that were only taken out of git, and that each checkout makes for itself."""
        if not files:
            return set()
        fed = "".join(f"./{file}\0" for file in files)
        query = ["check-ignore", "--no-index", "--stdin", "-z"]
        output = run_git(self._checkout, query, self._deadline - time.monotonic(), fed)
        return {file.removeprefix("./") for file in os.fsdecode(output.printed).split("\0")}

    def _only_untracked(self, files: set[str]) -> set[str]:
        """The files that left git but not the workspace, as generated code does."""
        removed = [file for file in files if not self._head.has_path(file)]
        on_disk = {file for file in removed if os.path.lexists(f"{self._checkout}/{file}")}
        return on_disk | self._ignored(removed)

    def _may_be_in_an_unread_file(self, thing: Thing, removal: PastRemoval) -> bool:
        """Whether a name may live on in `secrets.py`, or as a variable of `.env.example`."""
        if thing.name.isupper() and self._head.has_env_file:
            has_moved = any(map(is_env_file, self._written_by(removal.commit)))
            if has_moved or self._came_from_the_environment(thing, removal):
                return True
        if not self._head.has_unread_source:
            return False
        return any(map(is_unread_source, self._written_by(removal.commit)))

    def _find_written(self, commit: str) -> list[str]:
        """The files that a commit added or changed."""
        query = ["diff-tree", "-r", "-z", "--no-commit-id", "--name-only", "--no-renames"]
        listing = ask(self._checkout, [*query, "--diff-filter=AM", commit, "--"], self._deadline)
        return os.fsdecode(listing).split("\0")

    def _came_from_the_environment(self, thing: Thing, removal: PastRemoval) -> bool:
        text = self._text_before(removal)
        lines = (line for line in text.split("\n") if thing.name in line)
        return "BaseSettings" in text or any(map(_READS_THE_ENVIRONMENT.search, lines))

    def _text_before(self, removal: PastRemoval) -> str:
        """The file as it was before the removal, or nothing if git lacks that."""
        query = ["cat-file", "blob", f"{removal.commit}^:{removal.file}"]
        with contextlib.suppress(Unreadable):
            return as_text(ask(self._checkout, query, self._deadline))
        return ""

    def _was_a_script(self, thing: Thing, removal: PastRemoval) -> bool:
        """Whether a key of package.json stood among the scripts, which a diff does not show."""
        return thing.name in commands_in(self._text_before(removal), Cited.SCRIPT)

    def _later_names(self, thing: Thing) -> list[Thing]:
        names = []
        for _ in range(_MOST_RENAMINGS):
            removal = self._removals.of_definition(thing)
            if not removal or not removal.new_name:
                break
            thing = thing._replace(name=removal.new_name)
            names.append(thing)
        return names

    def _present_path(self, path: str, commit: str) -> str | None:
        """Where a file or a folder is now, if it was moved."""
        for _ in range(_MOST_RENAMINGS):
            moved = self._moved_to(path, commit)
            if moved is None or self._head.has_path(moved):
                return moved
            path = moved
            later = [one for one in self._removals.of_path(path) if one.file.startswith(path)]
            if not later:
                break
            commit = later[0].commit
        return None

    def _moved_to(self, path: str, commit: str) -> str | None:
        """Where a commit took a file, or most of the files of a folder."""
        renamings = self._renamings_in(commit)
        if path in renamings:
            return renamings[path]
        places: Counter[str | None] = Counter()
        for old, new in renamings.items():
            if old.startswith(f"{path}/"):
                inner = old.removeprefix(path)
                places[new.removesuffix(inner) if new and new.endswith(inner) else None] += 1
        return next((place for place, files in places.items() if files > places.total() / 2), None)

    def _find_renamings(self, commit: str) -> dict[str, str | None]:
        """The files that a commit took away, each with its new path if git sees one."""
        query = ["diff-tree", "-r", "-z", "--no-commit-id", "--name-status", "-M", "-l300"]
        query += ["--diff-filter=DR", commit, "--", *WITHOUT_CREDENTIALS]
        found = {}
        with contextlib.suppress(Unreadable):
            fields = iter(os.fsdecode(ask(self._checkout, query, self._deadline)).split("\0")[:-1])
            for status in fields:
                old = next(fields)
                found[old] = next(fields) if status.startswith("R") else None
        return found

    def _find_time(self, commit: str) -> int:
        query = ["rev-list", "--timestamp", "-1", commit, "--"]
        return int(ask(self._checkout, query, self._deadline).split()[0])


def _plain_path(thing: Thing) -> str:
    return thing.name.removeprefix("./").rstrip("/")


def _up_to(cited: str, file: str) -> str:
    """The whole path of the file itself, or of the folder above it, that a note means."""
    end = f"/{file}/".rindex(f"/{cited}/") + len(cited)
    return file[:end]
