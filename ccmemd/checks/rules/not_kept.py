"""What Claude would read in a store, but ccmemd neither keeps, searches nor checks."""

import os
import posixpath
from collections.abc import Iterator

from ...claude import entries, notes, places
from ...claude.files import LARGEST_KEPT, MEMORY_INDEX, is_hidden, is_note_name
from ...text.display import short_path
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, SetupProblem, Severity, check
from ..lookups import Lookups

_UNSEEN = "so ccmemd neither keeps nor searches it"


@check("not-kept", Severity.WARNING, Aspect.STORE)
def not_kept(checked: CheckedStore) -> Iterator[Problem]:
    others = [file for file in checked.other_files if file not in checked.conflict_copies]
    linked = _linked(checked, others)
    for file in others:
        if file in checked.symlinks:
            yield from _behind_symlink(checked, file, is_linked=file in linked)
        elif file in linked:
            if is_hidden(posixpath.dirname(file)):
                cause = "lies in a hidden folder"
                remedy = "Move it out of that folder"
            else:
                cause = "is not named as a note"
                remedy = "If it is a note, save it as a .md file"
            yield Problem(
                f"{linked[file]} leads to it, but it {cause}, {_UNSEEN}.",
                f"{remedy} and change the link. Otherwise back it up yourself.",
                file,
            )


@check("broken-symlink", Severity.WARNING, Aspect.STORE)
def broken_symlink(checked: CheckedStore) -> Iterator[Problem]:
    for file, target in checked.broken_symlinks.items():
        message = f"It is a symbolic link to {short_path(target)}, which is not there."
        yield Problem(message, "Point the link at the right place, or delete it.", file)


@check("not-kept", Severity.WARNING, Aspect.SETUP)
def custom_folder_not_kept(lookups: Lookups) -> Iterator[SetupProblem]:
    for folder, layer in lookups.custom_folders.items():
        index = f"{folder}/{MEMORY_INDEX}"
        if lookups.is_kept(folder) or not lookups.ask(folder, os.path.isfile, index):
            continue
        if lookups.ask(folder, places.looks_like_a_store, folder) is False:
            message = (
                f"autoMemoryDirectory names {short_path(folder)}, which has over "
                f"{places.MOST_CUSTOM_NOTES:,} notes or {places.MOST_CUSTOM_FILES:,} files, "
                f"{_UNSEEN}."
            )
            problem = Problem(message, "Give memory a folder of its own.", index)
            yield SetupProblem(layer.root, layer.workspace, problem)


def _behind_symlink(checked: CheckedStore, file: str, *, is_linked: bool) -> Iterator[Problem]:
    lookups = checked.lookups
    target = checked.symlinks[file]
    if file in checked.broken_symlinks or lookups.is_kept(target):
        return
    is_folder = lookups.ask(target, os.path.isdir, target)
    could_hold_notes = not is_hidden(file) if is_folder else is_note_name(file)
    if is_linked or could_hold_notes:
        what = "folder" if is_folder else "file"
        message = f"It is a symbolic link to the {what} {short_path(target)}, {_UNSEEN}."
        remedy = f"Put the {what} itself into the store, and link to it from the other place."
        yield Problem(message, remedy, file)


def _linked(checked: CheckedStore, others: list[str]) -> dict[str, str]:
    """Those of these files that a note leads to, each with that note."""
    found: dict[str, str] = {}
    if not others:
        return found
    directory = entries.Directory([*checked.digests, *others], checked.folders)
    by_folder: dict[str | None, list[str]] = {}
    for file in others:
        if file.endswith(".md"):
            by_folder.setdefault(posixpath.dirname(file), []).append(file)
    for source in checked.digests:
        text = checked.text(source) or ""
        files = [file for file, _ in directory.mentions(text, source)]
        if source == MEMORY_INDEX:
            files += filter(None, map(directory.locate, entries.bare_words(text)))
        for link in notes.links(text):  # a link to a folder leads to the Markdown files in it
            files += by_folder.pop(entries.inside(link.target, checked.folders, source), ())
        for file in files:
            found.setdefault(file, source)
    return found


@check("unchecked", Severity.ADVICE, Aspect.STORE)
def unchecked(checked: CheckedStore) -> Iterator[Problem]:
    for file, digest in checked.digests.items():
        if digest:
            continue
        if checked.sizes[file] > LARGEST_KEPT:
            cause = f"larger than {LARGEST_KEPT >> 20} MB"
            remedy = "Split it, or shorten it."
        else:
            cause = "unreadable"
            remedy = "Make it readable."
        yield Problem(f"It is {cause}, so ccmemd does not keep, search or check it.", remedy, file)
