"""The steps of a plan that are about excluded projects, whose text the journal must not keep.

A plan that is cut short may have taken a note off the disk before it wrote it elsewhere. So those
texts wait in a folder of their own for as long as the operation is unfinished, and no longer.
A text that the plan replaces for good is left with its own store, where `undo` finds it.
"""

import contextlib
import os
import shutil
from collections.abc import Iterable

from ..claude.files import read_or_none
from ..disk import atomic
from ..disk.digests import digest_of
from ..index.read import Reader
from ..locations import data_folder, is_within, make_private, path_and_parents
from ..projects.exclusion import Exclusion
from ..text.display import named, short_path
from .plan import LARGEST_READ, Change, Plan

_IGNORE_FILE = ".gitignore"


def unkept_changes(reader: Reader, plan: Plan) -> list[Change]:
    """The changes that may hold an excluded project's text.

    If a plan has to do with one at all, those are all that it does not make to another's store.
    """
    exclusion = Exclusion(reader)
    if not exclusion:
        return []
    stores = reader.every_store()
    excluded = {store.notes_folder for store in stores if exclusion.has_store(store)}
    others = {store.notes_folder for store in stores} - excluded
    for relink in plan.relinks:
        if relink.folder:
            is_excluded = relink.store_id in exclusion.store_ids
            is_excluded |= exclusion.has_destination(relink.folder, relink.after)
            (excluded if is_excluded else others).add(os.path.realpath(relink.folder))
            old = reader.store(relink.store_id)
            if old and is_excluded:
                excluded.add(old.notes_folder)

    def is_excluded_path(path: str) -> bool:
        if not excluded.isdisjoint(path_and_parents(path)):
            return True
        return exclusion.has_destination(os.path.dirname(path), None)

    changes = [step for step in plan.steps if isinstance(step, Change)]
    by_folder = {os.path.dirname(path): path for path in map(os.path.realpath, plan.seen)}
    touched = {folder for folder, path in by_folder.items() if is_excluded_path(path)}
    if not touched:
        return []
    return [
        change
        for change in changes
        if os.path.dirname(change.path) in touched
        or others.isdisjoint(path_and_parents(change.path))
    ]


def _replacing_for_good(changes: list[Change]) -> list[Change]:
    """The changes that replace a text which no file will have afterwards."""
    written = {change.after.content for change in changes if change.after}
    return [change for change in changes if change.before and change.before.content not in written]


def say_what_it_means(reader: Reader, plan: Plan) -> None:
    """Say where a plan leaves what it replaces, and if it brings a project under `exclude`."""
    final = [] if plan.undoes else _replacing_for_good(unkept_changes(reader, plan))
    if final:
        folders = named(sorted({short_path(_folder_for_replaced(one.path)) for one in final}))
        plan.remarks.append(
            f"The project is excluded, so `undo` has the old text only in {folders}."
        )
    exclusion = Exclusion(reader)
    for relink in plan.relinks if exclusion and not plan.undoes else ():
        place = relink.after if relink.store_id in exclusion.store_ids else None
        if place and not exclusion.has_folder(place):
            plan.remarks.append(f"{short_path(place)} is then excluded too.")


def hold(operation: int, changes: Iterable[Change]) -> None:
    """Put both texts of each change aside until `release`."""
    for change in changes:
        for state in filter(None, (change.before, change.after)):
            make_private(_unfinished_folder())
            folder = make_private(_folder_of(operation))
            atomic.write(f"{folder}/{digest_of(state.content)}", state.content)


def held(operation: int, digest: str) -> bytes | None:
    return read_or_none(f"{_folder_of(operation)}/{digest}", limit=LARGEST_READ)


def holds_any(operation: int) -> bool:
    return os.path.isdir(_folder_of(operation))


def release(operation: int) -> None:
    shutil.rmtree(_folder_of(operation), ignore_errors=True)


def leave_replaced(operation: int, changes: list[Change]) -> None:
    """Leave each text that these changes replace for good with its own store."""
    for change in _replacing_for_good(changes):
        assert change.before
        file = _replaced_file(operation, change.path, digest_of(change.before.content))
        folder = make_private(os.path.dirname(file))
        # The folder may lie in a repository, and the text may be what was to be kept out of it.
        atomic.write(f"{folder}/{_IGNORE_FILE}", b"*\n")
        atomic.write(file, change.before.content)


def replaced(operation: int, path: str, digest: str) -> bytes | None:
    """The text with this digest that the operation replaced at `path`, if it was left there."""
    content = read_or_none(_replaced_file(operation, path, digest), limit=LARGEST_READ)
    return content if content is not None and digest_of(content) == digest else None


def discard_replaced(operation: int, paths: Iterable[str]) -> None:
    """Delete what an operation left of the files at these paths, once it is undone."""
    for folder in set(map(_folder_for_replaced, paths)):
        with contextlib.suppress(OSError):  # there is none, or other operations' texts stay
            for name in os.listdir(folder):
                if name.startswith(f"{operation}-"):
                    os.unlink(f"{folder}/{name}")
            if os.listdir(folder) == [_IGNORE_FILE]:
                os.unlink(f"{folder}/{_IGNORE_FILE}")
            os.rmdir(folder)


def _replaced_file(operation: int, path: str, digest: str) -> str:
    name = os.path.basename(path).removesuffix(".md")[:40]
    return f"{_folder_for_replaced(path)}/{operation}-{name}-{digest[:12]}.txt"


def _folder_for_replaced(path: str) -> str:
    """Beside a project's store. Inside any other, since its parent may be a repository."""
    for folder in path_and_parents(path):
        # A project's folder is named after a path, so it begins with a hyphen.
        if "/projects/-" in folder and is_within(path, f"{folder}/memory"):
            return f"{folder}/memory-replaced"
    return f"{os.path.dirname(path)}/.replaced"


def _unfinished_folder() -> str:
    return os.path.join(data_folder(), "unfinished")


def _folder_of(operation: int) -> str:
    return f"{_unfinished_folder()}/{operation}"
