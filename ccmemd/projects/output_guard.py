"""The guard for every `-o`, which must replace nothing of Claude Code's, Codex's or ours."""

import contextlib
import glob
import os
import re
from collections.abc import Iterator

from .. import config, locations
from ..claude import codex, settings
from ..claude.files import is_never_opened
from ..disk.view import Disk
from ..errors import Failure
from ..index.read import Reader, workspaces
from ..locations import absolute, is_same_file, is_within, path_and_parents
from ..text.display import short_path

_CLAUDES = "Claude Code's files, which this command only reads"
# Recognised by path, as no scan may have seen it. Worktrees below `.claude` are workspaces.
_CLAUDES_SHAPE = re.compile(r"/\.claude/(?!worktrees/)|/projects/-[^/]*/memory/")
# Where a root may have a link to a folder of notes.
_WAYS_TO_STORES = (
    *("projects", "projects/*", "projects/*/memory", "projects/*/memory/team"),
    *("agent-memory", "agent-memory/*", "memory", "team-memory"),
)


def checked_output(reader: Reader, name: str, here: str) -> str:
    """The real path of a file that may be written. Raises for one that may not."""
    named = absolute(name, here)
    real = os.path.realpath(os.path.join(here, os.path.expanduser(name)))
    advice = "Nothing was written. Give -o a file somewhere else."
    whose = _owner(reader, named, real, here)
    if whose:
        raise Failure(f"{short_path(named)} is among {whose}", advice)
    if os.path.isfile(real) and os.stat(real).st_nlink > 1:
        raise Failure(f"{short_path(named)} is a hard link, and may be a note elsewhere", advice)
    return real


def _owner(reader: Reader, named: str, real: str, here: str) -> str | None:
    """Whose files a path is among, in words. None if it is nobody's."""
    if _CLAUDES_SHAPE.search(named) or _CLAUDES_SHAPE.search(real):
        return _CLAUDES
    if is_never_opened(named) or is_never_opened(real):
        return "the files that hold credentials"
    disk = Disk()
    owners = {}
    for folder, whose in _protected(reader, disk, here):
        if is_within(named, folder):
            return whose
        with contextlib.suppress(OSError):
            owners[disk.resolve(folder)] = whose
    for folder, whose in owners.items():
        is_outermost = owners.keys().isdisjoint(list(path_and_parents(folder))[1:])
        with contextlib.suppress(OSError):
            if is_outermost and disk.ask(folder, _holds, folder, real):
                return whose
    return None


def _protected(reader: Reader, disk: Disk, here: str) -> Iterator[tuple[str, str]]:
    yield locations.data_folder(), "ccmemd's own files"
    yield os.path.dirname(locations.config_file()), "ccmemd's own files"
    for folder in (absolute(codex.USUAL_HOME), codex.home()):
        yield folder, "Codex's files"
    for folder in _claudes_folders(reader, disk, here):
        yield folder, _CLAUDES


def _claudes_folders(reader: Reader, disk: Disk, here: str) -> Iterator[str]:
    stores, roots, folders = workspaces.every_place(reader)
    yield from stores
    given = ("~/.claude", locations.default_root(), locations.remote_root())
    for root in roots | {*map(absolute, filter(None, given)), *(config.load().roots or ())}:
        yield root
        with contextlib.suppress(OSError):
            yield from disk.ask(root, _stores_outside, root)
    for workspace in {*folders, *path_and_parents(here)}:
        with contextlib.suppress(OSError):
            custom = disk.ask(workspace, settings.own_custom_folder, workspace)
            # A cloned repository can name any folder, and must not put the whole home off limits.
            if custom and not is_within(workspace, custom):
                yield custom


def _stores_outside(root: str) -> list[str]:
    """The folders that a root's links and settings lead to, whether scanned or not."""
    ways = (path for way in _WAYS_TO_STORES for path in glob.glob(f"{glob.escape(root)}/{way}"))
    return [*filter(os.path.islink, ways), *filter(None, [settings.users_custom_folder(root)])]


def _holds(folder: str, file: str) -> bool:
    """Whether the file is in the folder, or a symbolic link in the folder leads to it."""
    # A bind mount or a disk that ignores case gives one folder several paths.
    if is_within(file, folder) or any(
        is_same_file(above, folder) for above in path_and_parents(file)
    ):
        return True
    if not os.path.exists(file):
        return False  # a new file replaces nothing, which saves the walk
    pending = [folder]
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                elif entry.is_symlink() and is_same_file(entry.path, file):
                    return True
    return False
