"""Putting notes into a store that may have its own, and losing nothing of either."""

import hashlib
import itertools
import os
import posixpath
from collections.abc import Collection, Mapping

from ..claude import loading, settings
from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX, as_text
from ..claude.repository import workspace_of
from ..locations import is_within
from ..plans.plan import Plan, State
from ..text.display import short_path
from .index_lines import merge_lines
from .references import is_copy, is_index, rewritten, suffixed, wiki_names

Notes = Mapping[str, State]  # by path inside the store


def store_for(plan: Plan, root: str, directory: str) -> str:
    """The folder that sessions in a directory load, with a word on anything surprising."""
    folder, workspace = settings.memory_folder(root, directory), workspace_of(directory)
    if not is_within(folder, f"{root}/projects"):
        plan.remarks.append(f"autoMemoryDirectory puts that store in {short_path(folder)}.")
    else:
        plan.workspaces.add((root, workspace))
        if workspace != directory:
            plan.remarks.append(
                f"Claude Code keeps the memory of {short_path(directory)} with its repository, "
                f"{short_path(workspace)}."
            )
    if switch := settings.switched_off_by(root, directory):
        plan.warn(f"Memory is turned off for {short_path(directory)} by {short_path(switch)}.")
    return folder


def merge(plan: Plan, notes: Notes, folder: str, copied: Collection[tuple[str, str]] = ()) -> int:
    """Returns how many notes the store has already.

    `copied` holds the path and digest of earlier merges' files, which may since be edited.
    """
    indexes = [file for file in notes if _merges_by_line(plan, file, notes[file], folder)]
    names, missing = {}, []
    for file in sorted(notes.keys() - set(indexes)):
        names[file], is_there = _place(plan, file, notes, folder, copied)
        missing += [] if is_there else [file]
    renamed = {file: name for file, name in names.items() if name != file}
    directory, wiki = Directory(notes, ()), _new_wiki_names(notes, renamed)
    # Notes go before the lines that point at them.
    skipped = len(names) - len(missing)
    for file in [*missing, *sorted(indexes)]:
        original, mtime_ns, mode = notes[file]
        content = rewritten(file, original, directory, renamed, wiki)
        path = f"{folder}/{names.get(file, file)}"
        if (ours := plan.read(path)) is not None:
            plan.write(path, merged := merge_lines(ours, content))
            skipped += merged == ours
            continue
        remarks = [f"a different {file} is there"] * (file in renamed)
        remarks += ["links rewritten"] * (content != original)
        plan.write(path, content, mtime_ns, mode=mode, remark="; ".join(remarks))
    if MEMORY_INDEX in indexes:
        warn_if_cut_off(plan, folder)
    return skipped


def warn_if_cut_off(plan: Plan, folder: str) -> None:
    loaded = loading.load(as_text(plan.read(f"{folder}/{MEMORY_INDEX}") or b""))
    if loaded.first_dropped is not None:
        plan.warn(
            f"MEMORY.md will pass the load limit of {loading.MOST_LINES} lines or "
            f"{loading.MOST_UNITS:,} characters. Claude Code will not see it from line "
            f"{loaded.first_dropped} on: shorten it afterwards."
        )


def _merges_by_line(plan: Plan, file: str, note: State, folder: str) -> bool:
    """Not one saved as UTF-16, whose lines would be mangled: both files are kept then."""
    if not is_index(file):
        return False
    ours = plan.read(f"{folder}/{file}")
    return ours is None or b"\0" not in ours + note.content


def _place(
    plan: Plan, file: str, notes: Notes, folder: str, copied: Collection[tuple[str, str]]
) -> tuple[str, bool]:
    """The first name that is free or that holds this note already, and whether it does."""
    content = notes[file].content
    digest = hashlib.sha256(content).hexdigest()
    name = file
    for number in itertools.count(1):
        path = f"{folder}/{name}"
        if (name == file or name not in notes) and not os.path.isdir(path):
            ours = plan.read(path)
            if ours is None:
                break
            if is_copy(file, content, ours) or (os.path.realpath(path), digest) in copied:
                return name, True
        name = suffixed(file, number)
    return name, False


def _new_wiki_names(notes: Notes, renamed: dict[str, str]) -> dict[str, str]:
    wiki = {
        old: posixpath.basename(name)[:-3]
        for file, name in renamed.items()
        for old in wiki_names(file, notes[file].content)
    }
    for file in notes.keys() - renamed.keys() if wiki else ():
        for kept in wiki_names(file, notes[file].content):
            wiki.pop(kept, None)
    return wiki
