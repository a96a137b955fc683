"""Putting notes into a store that may have its own, and losing nothing of either."""

import itertools
import os
import posixpath
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..claude import loading, settings
from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX, as_text
from ..claude.repository import workspace_of
from ..disk.digests import digest_of
from ..locations import is_within
from ..plans.plan import Plan, State
from ..text.display import short_path
from .index_lines import merge_lines
from .references import is_copy, is_index, rewritten, suffixed, wiki_names
from .three_way import is_same_note, merge_index, merge_note

Notes = Mapping[str, State]  # by path inside the store


class _Placement(NamedTuple):
    name: str
    content: bytes | None  # None if there is nothing to write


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


def merge(
    plan: Plan,
    notes: Notes,
    folder: str,
    copied: Collection[tuple[str, str]] = (),
    base: Mapping[str, bytes] | None = None,
) -> int:
    """Returns how many notes the store has already.

    `copied` holds the path and digest of earlier merges' files, which may since be edited.
    `base` is what both sides last had. A note that it has and `notes` lacks was deleted.
    """
    base = base or {}
    indexes = [file for file in notes if _merges_by_line(plan, file, notes[file], folder)]
    places = {
        file: _place(plan, file, notes, folder, copied, base.get(file))
        for file in sorted(notes.keys() - set(indexes))
    }
    renamed = {file: place.name for file, place in places.items() if place.name != file}
    directory, wiki = Directory(notes, ()), _new_wiki_names(notes, renamed)

    def adapted(file: str, content: bytes) -> bytes:
        return rewritten(file, content, directory, renamed, wiki)

    skipped = 0
    for file, (name, content) in places.items():  # notes go before the lines that point at them
        if content is None:
            skipped += 1
            continue
        path, note = f"{folder}/{name}", notes[file]
        is_twin = name != file and plan.read(path) is None
        plan.conflicts += [path] * is_twin
        remarks = [f"a different {file} is there"] * is_twin
        remarks += ["links rewritten"] * (adapted(file, content) != content)
        mtime_ns = note.mtime_ns if content is note.content else None
        plan.write(
            path, adapted(file, content), mtime_ns, mode=note.mode, remark="; ".join(remarks)
        )
    for file in sorted(indexes):
        path, (original, mtime_ns, mode) = f"{folder}/{file}", notes[file]
        content, ours = adapted(file, original), plan.read(path)
        if ours is None:
            remark = "links rewritten" * (content != original)
            plan.write(path, content, mtime_ns, mode=mode, remark=remark)
            continue
        old = adapted(file, base[file]) if file in base else None
        merged = merge_lines(ours, content) if old is None else merge_index(old, ours, content)
        plan.write(path, merged)
        skipped += merged == ours
    for file in sorted(base.keys() - notes.keys()):
        ours = plan.read(path := f"{folder}/{file}")
        if ours is not None and is_same_note(ours, base[file]) and not is_index(file):
            plan.remove(path, remark="it was deleted since")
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
    plan: Plan,
    file: str,
    notes: Notes,
    folder: str,
    copied: Collection[tuple[str, str]],
    base: bytes | None,
) -> _Placement:
    """The name that holds this note or its ancestor already, or else the first that is free."""
    content = notes[file].content
    digest = digest_of(content)
    taken: dict[str, bytes] = {}
    for name in itertools.chain([file], (suffixed(file, n) for n in itertools.count(1))):
        path = f"{folder}/{name}"
        if (name == file or name not in notes) and not os.path.isdir(path):
            if (ours := plan.read(path)) is None:
                break
            if is_copy(file, content, ours) or (os.path.realpath(path), digest) in copied:
                return _Placement(name, None)
            taken[name] = ours
    if base is None:
        return _Placement(name, content)
    if is_same_note(content, base):
        return _Placement(file, None)  # whatever became of it here stands
    if holder := next((one for one, ours in taken.items() if is_copy(file, base, ours)), None):
        return _Placement(holder, content)
    if list(taken) == [file] and (merged := merge_note(base, taken[file], content)) is not None:
        return _Placement(file, None if merged == taken[file] else merged)
    return _Placement(name, content)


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
