"""Putting one store's notes into another, by a merge or by making the same link."""

import os

from ..classify.verdict import Reason
from ..claude.entries import Directory, without_entry
from ..claude.files import MEMORY_INDEX, decode, encode
from ..claude.kinds import Kind
from ..errors import Failure
from ..index.read import Reader, Store
from ..locations import is_within
from ..notes import copies
from ..notes.merge import merge
from ..plans.plan import Plan, State, list_notes
from ..projects.lineage import Lineage
from ..text.display import count, named, short_path
from .ancestor import common_ancestor
from .newcomers import newcomers_notes, other_project_at


def bring_notes(
    plan: Plan, reader: Reader, lineage: Lineage, store: Store, destination: str, folder: str
) -> None:
    if other := other_project_at(reader, lineage, store, folder):
        plan.warn(
            f"The store of {short_path(destination)} also holds the notes of the project that is "
            f"now at {short_path(other)}. They stay, and sessions load both: once that project "
            "is relinked, take its notes out of this store with `ccmemd note remove`."
        )
    if target := _link_target(store, destination, folder):
        _link(plan, reader, store, folder, target)
        return
    later = []
    if store.reason == Reason.REPLACED and destination == store.moved_to:
        later = newcomers_notes(reader, lineage, store, _notes_in(plan, store.notes_folder)[0])
    _copy(plan, reader, store, folder, common_ancestor(reader, lineage, store, folder), later)


def _link_target(store: Store, destination: str, folder: str) -> str | None:
    """Where the new store should lead, if the old one is a link that can be made again."""
    projects, real = os.path.realpath(f"{store.root}/projects"), store.real_folder
    if store.kind != Kind.PROJECT or not real or real == f"{projects}/{store.name}/memory":
        return None
    if not is_within(folder, f"{store.root}/projects") or os.path.islink(folder):
        return None
    for workspace in (store.moved_to, store.path):
        if workspace and is_within(real, workspace) and not is_within(projects, workspace):
            return destination + real[len(workspace) :]
    if store.exists:
        return None  # two workspaces would share it
    written = os.readlink(store.folder) if os.path.islink(store.folder) else real
    return written if os.path.isabs(written) else real


def _link(plan: Plan, reader: Reader, store: Store, folder: str, target: str) -> None:
    if os.path.realpath(target) != store.real_folder:
        _copy(plan, reader, store, target, {}, [])
    if os.path.isdir(folder) and os.listdir(folder):
        merge(plan, _notes_in(plan, folder)[0], target, copies.standing(reader))
        plan.rename(folder, aside := f"{folder}-before-relink")
        plan.remarks.append(
            f"What was in the new store is merged, and kept in {short_path(aside)}."
        )
    plan.link(folder, target)


def _notes_in(plan: Plan, folder: str) -> tuple[dict[str, State], list[str]]:
    """A folder's notes, and the names of its other files."""
    files, others = list_notes(folder)
    plan.listed[folder] = files
    return {file: state for file in files if (state := plan.found(f"{folder}/{file}"))}, others


def _leave_out(plan: Plan, store: Store, notes: dict[str, State], later: list[str]) -> None:
    directory = Directory(notes, (store.folder,))
    for file in later:
        del notes[file]
        if index := notes.get(MEMORY_INDEX):
            text = without_entry(decode(index.content), file, directory)
            notes[MEMORY_INDEX] = index._replace(content=encode(text))
    if later:
        plan.remarks.append(f"Written since {store.label} was replaced, so left: {named(later)}")


def _copy(
    plan: Plan,
    reader: Reader,
    store: Store,
    folder: str,
    base: dict[str, bytes],
    newcomers: list[str],
) -> None:
    if store.folder == store.root:
        raise Failure(f"{store.label} belongs to no workspace, and cannot be relinked")
    notes, others = _notes_in(plan, store.notes_folder)
    _leave_out(plan, store, notes, newcomers)
    copied = () if base else copies.standing(reader)
    if skipped := merge(plan, notes, folder, copied, base):
        plan.remarks.append(f"Skipped {count(skipped, 'note')} that the store already has.")
    if MEMORY_INDEX in others:
        plan.warn(
            f"The old {MEMORY_INDEX} is a link, so its lines are not copied. Claude Code finds "
            "notes by them: add them to the new one, or make the same link there."
        )
    if others:
        plan.remarks.append(f"Not notes, so left in the old store: {named(others)}")
