"""The plan that brings notes into a store, for relink and import. In a conflict it keeps both."""

import itertools
import os
import posixpath
from collections.abc import Collection, Mapping

from ..claude import loading, settings
from ..claude.entries import Directory, without_entries
from ..claude.files import MEMORY_INDEX, as_text, decode, encode
from ..claude.repository import workspace_of
from ..disk.digests import digest_of
from ..locations import is_within
from ..plans.plan import Plan, State, list_notes
from ..text.display import short_path
from .references import is_copy, rewritten, suffixed, wiki_names
from .store_merge import MergeSide, OnConflict, StoreMerge, is_list
from .text_merge import is_same_note

Notes = Mapping[str, State]  # by path inside the store


def store_for(plan: Plan, root: str, directory: str) -> str:
    """The folder that sessions in a directory load, with a word on anything surprising."""
    folder = settings.memory_folder(root, directory)
    workspace = workspace_of(directory)
    if not is_within(folder, f"{root}/projects"):
        plan.remarks.append(f"autoMemoryDirectory puts that store in {short_path(folder)}.")
    else:
        plan.workspaces.add((root, workspace))
        if workspace != directory:
            plan.remarks.append(
                f"Claude Code keeps the memory of {short_path(directory)} with its repository, "
                f"{short_path(workspace)}."
            )
    switch = settings.switched_off_by(root, directory)
    if switch:
        plan.warn(f"Memory is turned off for {short_path(directory)} by {short_path(switch)}.")
    return folder


def merge(
    plan: Plan,
    notes: Notes,
    folder: str,
    copied: Collection[tuple[str, str]] = (),
    base: Mapping[str, bytes] | None = None,
) -> int:
    """Add the steps that merge notes into a folder, and return how many it has already.

    `copied` holds the path and digest of earlier merges' files, which may since be edited.
    `base` is what both sides last had. A note that it has and `notes` lacks was deleted.
    """
    incoming = _Incoming(plan, notes, folder, copied, base or {})
    skipped = incoming.add_steps()
    if MEMORY_INDEX in notes:
        warn_if_cut_off(plan, folder)
    return skipped


def warn_if_cut_off(plan: Plan, folder: str) -> None:
    loaded = loading.load(as_text(plan.read(f"{folder}/{MEMORY_INDEX}") or b""))
    if loaded.first_dropped is not None:
        plan.warn_of_cut_off(
            folder,
            f"MEMORY.md will pass the load limit of {loading.MOST_LINES} lines or "
            f"{loading.MOST_UNITS:,} characters. Claude Code will not see it from line "
            f"{loaded.first_dropped} on: shorten it afterwards.",
        )


class _Incoming:
    """The notes that come, each under the name that it will have in the store."""

    def __init__(
        self,
        plan: Plan,
        notes: Notes,
        folder: str,
        copied: Collection[tuple[str, str]],
        base: Mapping[str, bytes],
    ) -> None:
        self._plan = plan
        self._notes = notes
        self._folder = folder
        self._contents: dict[str | None, bytes] = {}  # by digest
        self._names = {file: file for file in notes}
        self._free_names: dict[str, str] = {}  # the name that a note would get beside ours
        self._reserved = set(notes)
        self._present: set[str] = set()  # those that bring nothing new
        # A list that only one side has left was lost, and is neither deleted nor kept away.
        self._base = {
            file: content
            for file, content in base.items()
            if not is_list(file) or (file in notes and self._ours(file) is not None)
        }
        for file in sorted(notes):
            self._find_place(file, copied)

    def add_steps(self) -> int:
        """Write the merge into the plan, and return how many notes bring nothing new."""
        merged = self._merged()
        while self._keep_apart(merged):
            merged = self._merged()
        origins = {name: file for file, name in self._names.items()}
        texts = self._their_texts()
        for name, write in merged.ordered_writes():
            content = write.content
            if content is None:
                self._plan.remove(f"{self._folder}/{name}", remark="it was deleted since")
            elif content == texts.get(name):
                self._copy(origins[name], name, content)
            else:
                self._plan.write(f"{self._folder}/{name}", content)
        for conflict in merged.conflicts:
            self._plan.warn(
                f"The two sides of {conflict.file} disagree. An entry that they word differently "
                "is kept twice, and one that they file differently keeps the heading it has here."
            )
        brought = merged.writes.keys() | {write.their_file for write in merged.writes.values()}
        return len(origins.keys() - brought)

    def _ours(self, name: str) -> bytes | None:
        return self._plan.read(f"{self._folder}/{name}")

    def _find_place(self, file: str, copied: Collection[tuple[str, str]]) -> None:
        """Look for the note, or its base, under each name that an earlier merge may have used."""
        content = self._notes[file].content
        taken: dict[str, bytes] = {}
        for name in itertools.chain([file], (suffixed(file, n) for n in itertools.count(1))):
            path = f"{self._folder}/{name}"
            if (name != file and name in self._reserved) or os.path.isdir(path):
                continue
            ours = self._ours(name)
            if ours is None:
                self._free_names[file] = name
                self._reserved.add(name)  # two long names can be shortened to one
                break
            was_copied = (os.path.realpath(path), digest_of(content)) in copied
            # A list merges again, since its links may have to follow a note to a new name.
            is_whole = name != file or not is_list(file)
            if is_whole and (was_copied or is_copy(file, content, ours)):
                self._names[file] = name
                self._present.add(file)
                return
            taken[name] = ours
        base = self._base.get(file)
        if base is None or is_list(file):
            self._names[file] = file if file in taken else self._free_names[file]
        elif is_same_note(content, base):
            self._present.add(file)  # whatever became of it here stands
        else:
            self._find_base(file, base, taken)

    def _find_base(self, file: str, base: bytes, taken: dict[str, bytes]) -> None:
        holder = next((name for name, ours in taken.items() if is_copy(file, base, ours)), None)
        if holder:
            self._names[file] = holder
            self._base[file] = taken[holder]
        elif list(taken) != [file] and self._free_names[file] != file:
            # Any of several notes here could be the one that has its past.
            self._names[file] = self._free_names[file]
            del self._base[file]

    def _keep_apart(self, merged: StoreMerge) -> bool:
        """Make each note that did not merge a note of its own. False if there is none."""
        conflicts = [conflict for conflict in merged.conflicts if conflict.is_whole]
        for conflict in conflicts:
            if self._base.pop(conflict.base_file, None) is None:
                self._names[conflict.their_file] = self._free_names[conflict.their_file]
        return bool(conflicts)

    def _merged(self) -> StoreMerge:
        theirs = self._their_texts()
        base = self._base_texts()
        names = theirs.keys() | base.keys()
        if any(self._ours(name) is None for name in base) and os.path.isdir(self._folder):
            names.update(list_notes(self._folder)[0])  # it may have been renamed
        found = {name: self._ours(name) for name in names}
        ours = {name: content for name, content in found.items() if content is not None}
        return StoreMerge(
            self._ids(base),
            MergeSide(self._ids(ours), lambda name: 0),
            MergeSide(self._ids(theirs), lambda name: 0),
            self._contents.get,
            OnConflict.KEEP_BOTH,
            left_out=[name for file in self._present for name in (file, self._names[file])],
        )

    def _their_texts(self) -> dict[str, bytes]:
        texts = self._with_new_links({file: note.content for file, note in self._notes.items()})
        return {self._names[file]: content for file, content in texts.items()}

    def _base_texts(self) -> dict[str, bytes]:
        lists = self._with_new_links({f: text for f, text in self._base.items() if is_list(f)})
        # A note that is kept beside ours is new to the store, and so is its entry.
        twins = [name for file, name in self._names.items() if self._is_twin(file, name)]
        directory = Directory(self._names.values(), ())
        if twins:
            for file, content in lists.items():
                lists[file] = encode(without_entries(decode(content), twins, directory))
        return {self._names.get(file, file): text for file, text in (self._base | lists).items()}

    def _is_twin(self, file: str, name: str) -> bool:
        return name != file and name == self._free_names.get(file)

    def _with_new_links(self, texts: Mapping[str, bytes]) -> dict[str, bytes]:
        renamed = {file: name for file, name in self._names.items() if name != file}
        directory = Directory(self._notes, ())
        wiki = _new_wiki_names(self._notes, renamed)
        return {f: rewritten(f, text, directory, renamed, wiki) for f, text in texts.items()}

    def _ids(self, texts: Mapping[str, bytes]) -> dict[str, str]:
        ids = {name: digest_of(content) for name, content in texts.items()}
        self._contents.update({ids[name]: content for name, content in texts.items()})
        return ids

    def _copy(self, file: str, name: str, content: bytes) -> None:
        path = f"{self._folder}/{name}"
        note = self._notes[file]
        remarks = []
        if self._is_twin(file, name):
            self._plan.conflicts.append(path)
            remarks.append(f"a different {file} is there")
        if content != note.content:
            remarks.append("links rewritten")
        self._plan.write(path, content, note.mtime_ns, mode=note.mode, remark="; ".join(remarks))


def _new_wiki_names(notes: Notes, renamed: dict[str, str]) -> dict[str, str]:
    wiki = {
        old: posixpath.basename(name)[:-3]
        for file, name in renamed.items()
        for old in wiki_names(file, notes[file].content)
    }
    if not wiki:
        return wiki
    for file in notes.keys() - renamed.keys():
        for kept in wiki_names(file, notes[file].content):
            wiki.pop(kept, None)
    return wiki
