"""What Claude would read in a store, but ccmemd neither keeps, searches nor checks."""

import os
import posixpath
from collections.abc import Iterator

from ...claude import entries, notes, places
from ...claude.files import MEMORY_INDEX, is_note_name
from ...locations import lineage
from ...text.display import short_path
from ..findings import Problem, Scope, SetupProblem, Severity, check
from ..subject import Subject
from ..surroundings import Surroundings

_UNSEEN = "so ccmemd neither keeps nor searches it"
_STORE_AT = "SELECT id FROM v_stores WHERE real_folder = ? AND status != 'REMOVED'"
_HOLDS_NOTES = """
    SELECT 1 FROM v_files WHERE store_id = ?1 AND is_note
    AND (?2 = '.' OR file = ?2 OR substr(file, 1, length(?2) + 1) = ?2 || '/')"""


@check("not-kept", Severity.WARNING, Scope.STORE)
def not_kept(subject: Subject) -> Iterator[Problem]:
    others = [file for file in subject.other_files if file not in subject.conflict_copies]
    linked = _linked(subject, others)
    for file in others:
        if file in subject.symlinks:
            yield from _behind_symlink(subject, file, is_linked=file in linked)
        elif file in linked:
            if _is_in_hidden_folder(file):
                cause, remedy = "lies in a hidden folder", "Move it out of that folder"
            else:
                cause, remedy = "is not named as a note", "If it is a note, save it as a .md file"
            yield Problem(
                f"{linked[file]} leads to it, but it {cause}, {_UNSEEN}.",
                f"{remedy} and change the link. Otherwise back it up yourself.",
                file,
            )


@check("broken-symlink", Severity.WARNING, Scope.STORE)
def broken_symlink(subject: Subject) -> Iterator[Problem]:
    for file, target in subject.broken_symlinks.items():
        message = f"It is a symbolic link to {short_path(target)}, which is not there."
        yield Problem(message, "Point the link at the right place, or delete it.", file)


@check("not-kept", Severity.WARNING, Scope.SETUP)
def custom_folder_not_kept(around: Surroundings) -> Iterator[SetupProblem]:
    for folder, layer in around.custom_folders.items():
        index = f"{folder}/{MEMORY_INDEX}"
        if _is_kept(around, folder) or not around.ask(folder, os.path.isfile, index):
            continue
        if around.ask(folder, places.looks_like_a_store, folder) is False:
            message = (
                f"autoMemoryDirectory names {short_path(folder)}, which has over "
                f"{places.MOST_CUSTOM_NOTES:,} notes or {places.MOST_CUSTOM_FILES:,} files, "
                f"{_UNSEEN}."
            )
            problem = Problem(message, "Give memory a folder of its own.", index)
            yield SetupProblem(layer.root, layer.workspace, problem)


def _behind_symlink(subject: Subject, file: str, *, is_linked: bool) -> Iterator[Problem]:
    around, target = subject.around, subject.symlinks[file]
    if file in subject.broken_symlinks or _is_kept(around, target):
        return
    is_folder = around.ask(target, os.path.isdir, target)
    if is_linked or is_note_name(f"{file}/any.md" if is_folder else file):
        what = "folder" if is_folder else "file"
        message = f"It is a symbolic link to the {what} {short_path(target)}, {_UNSEEN}."
        remedy = f"Put the {what} itself into the store, and link to it from the other place."
        yield Problem(message, remedy, file)


def _is_kept(around: Surroundings, path: str) -> bool:
    """Whether it is a note, or a folder of notes, in any store."""
    return any(
        around.reader.value(_HOLDS_NOTES, store_id, os.path.relpath(path, folder))
        for folder in lineage(path)
        for (store_id,) in list(around.reader.rows(_STORE_AT, folder))
    )


def _is_in_hidden_folder(file: str) -> bool:
    return not is_note_name(posixpath.join(posixpath.dirname(file), "any.md"))


def _linked(subject: Subject, others: list[str]) -> dict[str, str]:
    """Of these files, those to which a note leads, each with that note."""
    found: dict[str, str] = {}
    if not others:
        return found
    directory = entries.Directory([*subject.digests, *others], subject.folders)
    for source in subject.digests:
        text = subject.text(source) or ""
        files = [file for file, _ in directory.mentions(text, source)]
        if source == MEMORY_INDEX:
            files += filter(None, map(directory.locate, entries.bare_words(text)))
        folders = {entries.inside(x.target, subject.folders, source) for x in notes.links(text)}
        files += [f for f in others if f.endswith(".md") and posixpath.dirname(f) in folders]
        for file in files:
            found.setdefault(file, source)
    return found
