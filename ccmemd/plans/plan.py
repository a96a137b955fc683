"""A plan: what will change, and what it was worked out from. Making one changes nothing."""

import os
import stat
from typing import NamedTuple

from ..claude.files import ABSENT, LARGEST_KEPT, is_note, list_files, read_regular, storable
from ..disk.atomic import PRIVATE
from ..errors import Failure, explain
from ..index.read.journal import Relink, StepRow
from ..index.read.reviews import Reviewed
from ..locations import in_real_folder, path_and_parents
from ..text.display import short_path
from ..text.remedy import Advice

LARGEST_READ = 100 << 20
MOST_IN_FULL = 3  # stores; a plan for more is summarised


class State(NamedTuple):
    """A file's content and what must be kept with it."""

    content: bytes
    mtime_ns: int | None  # None for the time of writing
    mode: int


class Change(NamedTuple):
    """A step that creates, replaces or removes a file."""

    path: str  # with links resolved
    named: str  # as the caller knows it
    before: State | None
    after: State | None
    remark: str = ""
    is_shown: bool = False  # every line of the change, even in a new file
    origin: str | None = None


class Move(NamedTuple):
    """A step that renames `source` to `path`."""

    path: str
    source: str
    mtime_ns: int


class LinkStep(NamedTuple):
    """A step that makes or removes a symbolic link."""

    path: str
    target: str
    is_removed: bool = False


Step = Change | Move | LinkStep


class Plan:
    """The steps of one operation, taken in the order they were added. Paths are absolute.

    The summary goes into the journal, which `forget` does not search: keep notes' text out of it.
    An origin is the name of the machine that a change came from. `review` shows such a change,
    and passes over one with no origin as ccmemd's own doing.
    """

    def __init__(self, summary: str, *, origin: str | None = None) -> None:
        self.summary = summary
        self.origin = origin  # of each step that is given none of its own
        self.remarks: list[Advice] = []
        self.warnings: list[Advice] = []
        self.relinks: list[Relink] = []
        self.needs_no_review: set[str] = set()  # real paths of steps that have an origin
        # Real paths whose content the journal must not keep. For `undo`, the plan itself writes
        # what they held elsewhere.
        self.keeps_no_copy: set[str] = set()
        self.reviewed: list[Reviewed] = []  # marked with it, and unmarked by its undo
        self.workspaces: set[tuple[str, str]] = set()  # root and path, for stores that it makes
        self.seen: dict[str, State | None] = {}  # all of it must still hold when applying
        self.listed: dict[str, list[str]] = {}  # and these stores must have just these notes
        self.operation: int | None = None  # set if this completes or undoes one in the journal
        self.undoes = False
        self.also_undoes: list[int] = []  # later operations that only finished that one's work
        self.is_automatic = False  # nobody typed a command for it
        # How this command's summaries begin, if a second run should join an interrupted one.
        self.continues: str | None = None
        self.replaces_steps: list[StepRow] | None = None  # of the operation that it has joined
        self.digest: list[Advice] = []  # shown in place of a long plan's steps and remarks
        self.conflicts: list[str] = []  # notes that were kept twice, since they did not merge
        self.cut_off: dict[str, str] = {}  # stores past the load limit, each with its warning
        self._steps: dict[str, Step] = {}  # by path, with a slash added for a link's
        self._moved: set[str] = set()
        self.new_folders: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._steps or self.relinks or self.operation)

    @property
    def steps(self) -> list[Step]:
        return list(self._steps.values())

    def warn(self, text: Advice) -> None:
        self.warnings.append(text)

    def warn_of_cut_off(self, store: str, text: str) -> None:
        """Warn that a store's MEMORY.md will be too long, in place of any such warning before."""
        self.withdraw_cut_off(store)
        self.cut_off[store] = text
        self.warn(text)

    def withdraw_cut_off(self, store: str) -> None:
        if store in self.cut_off:
            self.warnings.remove(self.cut_off.pop(store))

    def read(self, path: str) -> bytes | None:
        """What the file will hold after the steps so far. None if there will be no file."""
        state = self.state(path)
        return None if state is None else state.content

    def state(self, path: str) -> State | None:
        step = self._steps.get(os.path.realpath(path))
        return step.after if isinstance(step, Change) else self.found(path)

    def write(
        self,
        path: str,
        content: bytes,
        mtime_ns: int | None = None,
        *,
        mode: int | None = None,
        remark: str = "",
        is_shown: bool = False,
        origin: str | None = None,
    ) -> None:
        """Create or replace a file. A replaced one keeps its mode, and a new one is private."""
        if mode is None:
            before = self.found(path)
            mode = before.mode if before else PRIVATE
        self._change(path, State(content, mtime_ns, mode), remark, is_shown, origin)

    def remove(self, path: str, *, remark: str = "", origin: str | None = None) -> None:
        if os.path.islink(path):
            raise Failure(f"{short_path(path)} is a link, and ccmemd removes only regular files")
        self._change(path, None, remark, False, origin)

    def rename(self, source: str, path: str) -> None:
        """Move a file or a folder without reading it. It never replaces anything."""
        source = in_real_folder(source)
        path = in_real_folder(path)
        if self.is_taken(path):
            raise Failure(f"{short_path(path)} is in the way")
        if os.stat(_writable_above(source)).st_dev != os.stat(_writable_above(path)).st_dev:
            raise Failure(f"{short_path(os.path.dirname(path))} is on another filesystem")
        self._moved.add(source)
        self._steps[path] = Move(path, source, os.lstat(source).st_mtime_ns)

    def link(self, path: str, target: str) -> None:
        """Make a link where there is nothing, or an empty folder."""
        path = in_real_folder(path)
        self._make_room(path)
        self._steps[f"{path}/"] = LinkStep(path, target)

    def unlink(self, path: str) -> None:
        self._steps[f"{path}/"] = LinkStep(path, os.readlink(path), is_removed=True)

    def is_taken(self, path: str) -> bool:
        """Whether anything will stand there after the steps so far."""
        link = self._steps.get(f"{path}/")
        if isinstance(link, LinkStep):
            return not link.is_removed
        return path in self._steps or (path not in self._moved and os.path.lexists(path))

    def found(self, path: str) -> State | None:
        """The file as it is on disk, whatever is planned for it."""
        if path not in self.seen:
            self.seen[path] = look_at(path)
        return self.seen[path]

    def _change(
        self, path: str, after: State | None, remark: str, is_shown: bool, origin: str | None
    ) -> None:
        before = self.found(path)
        real = os.path.realpath(path)
        link = self._steps.get(f"{real}/")
        if isinstance(link, LinkStep) and not link.is_removed:
            raise Failure(f"{short_path(real)} would be a file and a link", "Nothing was done.")
        self._steps.pop(real, None)
        if (before and before.content) == (after and after.content):
            return
        is_journalled = self.operation is None and real not in self.keeps_no_copy
        if before and len(before.content) > LARGEST_KEPT and is_journalled:
            raise Failure(
                f"{short_path(real)} is over {LARGEST_KEPT >> 20} MB, too large to keep for undo",
                "Nothing was done. Shorten it or move it away first.",
            )
        self._make_room(real)
        self._steps[real] = Change(real, path, before, after, remark, is_shown, origin)

    def _make_room(self, path: str) -> None:
        """Refuse now what the disk would refuse halfway, once the folders above were made."""
        folders = missing_folders(path)
        longest = os.pathconf(_writable_above(path), "PC_NAME_MAX")
        new_names = [os.path.basename(one) for one in (path, *folders)] if folders else []
        for name in new_names:
            if 0 < longest < len(os.fsencode(name)):
                raise Failure(f"the name {name} is too long for this disk", "Nothing was done.")
        clashes = [folder for folder in folders if folder in self._steps]
        if path in self.new_folders:
            clashes.append(path)
        if clashes:
            cause = f"{short_path(clashes[-1])} would be a file and a folder"
            raise Failure(cause, "Nothing was done.")
        self.new_folders.update(folders)


def look_at(path: str) -> State | None:
    """The file as it is on disk now, or None if there is none."""
    try:
        content = read_regular(path, follow=True, limit=LARGEST_READ)
        info = os.stat(path)
    except ABSENT:
        return None
    except OSError as error:
        raise Failure(f"cannot read {explain(error)}", "Nothing was done.") from None
    return State(content, storable(info.st_mtime_ns), stat.S_IMODE(info.st_mode))


def list_notes(folder: str) -> tuple[list[str], list[str]]:
    """A store's notes, and its other files."""
    listing = list_files(folder)
    if listing.unreadable:
        inner = f"{folder}/{listing.unreadable[0]}".rstrip("/")
        raise Failure(f"cannot read {short_path(inner)}", "Nothing was done.")
    files = sorted(listing.files)
    notes = [file[0] for file in files if is_note(file)]
    others = [file[0] for file in files if not is_note(file)]
    return notes, others


def missing_folders(path: str) -> list[str]:
    """The folders above a path that do not exist yet, innermost first."""
    return [
        folder for folder in path_and_parents(os.path.dirname(path)) if not os.path.lexists(folder)
    ]


def _writable_above(path: str) -> str:
    """The nearest existing folder above a path. It raises if that cannot be written to."""
    folder = os.path.dirname([path, *missing_folders(path)][-1])
    if not os.path.isdir(folder):
        raise Failure(f"{short_path(folder)} is not a folder", "Nothing was done.")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise Failure(f"cannot write to {short_path(folder)}", "Nothing was done.")
    return folder
