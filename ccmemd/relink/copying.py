"""Putting one store's notes into another, by a merge or by making the same link."""

import os

from ..claude.files import MEMORY_INDEX, is_hidden, is_note_name
from ..errors import Failure
from ..index.read import Reader, Store
from ..locations import in_real_folder, is_within
from ..notes import copied_notes
from ..notes.merge_plan import merge
from ..plans.plan import Plan, State, list_notes
from ..projects.lineage import Lineage
from ..text.display import count, named, short_path
from .ancestor import common_ancestor


def copy_notes(
    plan: Plan, reader: Reader, lineage: Lineage, store: Store, destination: str, folder: str
) -> None:
    """Give `folder`, the store of the workspace `destination`, all of a store's notes."""
    target = _link_target(store, destination) if _may_be_a_link(store, folder) else None
    if target is None:
        base = common_ancestor(reader, lineage, store, folder)
        _copy(plan, reader, store, destination, folder, base)
        return
    if os.path.realpath(target) != store.real_folder:
        _copy(plan, reader, store, destination, target, {})
    _link(plan, reader, folder, target)


def workspace_folder(store: Store) -> str | None:
    """The path of a store's notes below its workspace, if it is a link that leads there."""
    projects = os.path.realpath(f"{store.root}/projects")
    real = store.notes_folder
    for workspace in (store.moved_to, store.path) if store.kind.traits.is_default else ():
        if workspace and is_within(real, workspace) and not is_within(projects, workspace):
            return real[len(workspace) :]
    return None


def link_into_workspace(
    plan: Plan, reader: Reader, store: Store, destination: str, folder: str
) -> None:
    """Link a new store to notes that lie inside their workspace, and so moved with it."""
    if _may_be_a_link(store, folder):
        _link(plan, reader, folder, destination + (workspace_folder(store) or ""))


def notes_in(plan: Plan, folder: str) -> tuple[dict[str, State], list[str]]:
    """A folder's notes as they are before the plan, and the names of its other files."""
    files, others = list_notes(folder)
    plan.listed[folder] = files
    states = {file: plan.found(f"{folder}/{file}") for file in files}
    return {file: state for file, state in states.items() if state}, others


def merge_into(
    plan: Plan, reader: Reader, notes: dict[str, State], folder: str, base: dict[str, bytes]
) -> None:
    """Merge notes into a folder. `base` holds those that both last had in common, if any."""
    copied = () if base else copied_notes.standing(reader)
    skipped = merge(plan, notes, folder, copied, base)
    if skipped:
        plan.remarks.append(f"Skipped {count(skipped, 'note')} that the store already has.")


def remark_on_others(plan: Plan, others: list[str]) -> None:
    """Say which of the old store's files stay, since they are not notes."""
    if MEMORY_INDEX in others:
        plan.warn(
            f"The old {MEMORY_INDEX} is a link, so its lines are not copied. Claude Code finds "
            "notes by them: add them to the new one, or make the same link there."
        )
    if others:
        plan.remarks.append(f"Not notes, so left in the old store: {named(others)}")


def _copy(
    plan: Plan, reader: Reader, store: Store, destination: str, folder: str, base: dict[str, bytes]
) -> None:
    if store.folder == store.root:
        raise Failure(f"{store.label} belongs to no workspace, and cannot be relinked")
    notes, others = notes_in(plan, store.notes_folder)
    merge_into(plan, reader, notes, folder, base)
    linked = [file for file in others if _link_again(plan, store, file, destination, folder)]
    remark_on_others(plan, [file for file in others if file not in linked])


def _link_again(plan: Plan, store: Store, file: str, destination: str, folder: str) -> bool:
    """Make a note or a folder that is a link the same link in `folder`, if its name is free."""
    old = f"{store.notes_folder}/{file}"
    new = in_real_folder(f"{folder}/{file}")
    if not os.path.islink(old) or is_hidden(file):
        return False
    written = os.readlink(old)
    target = os.path.normpath(os.path.join(os.path.realpath(os.path.dirname(old)), written))
    if is_within(target, store.notes_folder):
        written = os.path.relpath(target, os.path.dirname(old))  # to the copy of what it led to
    elif store.path and not store.exists and is_within(target, store.path):
        written = target = destination + target[len(store.path) :]
    else:
        written = target
    if not (is_note_name(file) or os.path.isdir(target)):
        return False
    if plan.is_taken(new):
        return os.path.islink(new) and os.readlink(new) == written
    plan.link(new, written)
    return True


def _may_be_a_link(store: Store, folder: str) -> bool:
    """Whether a link can be made in the place of the new store."""
    return is_within(folder, f"{store.root}/projects") and not os.path.islink(folder)


def _link_target(store: Store, destination: str) -> str | None:
    """Where the new store should lead, if the old one is a link that can be made again."""
    projects = os.path.realpath(f"{store.root}/projects")
    real = store.real_folder
    if not store.kind.traits.is_default or not real or real == f"{projects}/{store.name}/memory":
        return None
    inside = workspace_folder(store)
    if inside is not None:
        return destination + inside
    if store.exists:
        return None  # two workspaces would share it
    written = os.readlink(store.folder) if os.path.islink(store.folder) else real
    return written if os.path.isabs(written) else real


def _link(plan: Plan, reader: Reader, folder: str, target: str) -> None:
    if os.path.isdir(folder) and os.listdir(folder):
        # Earlier steps may have taken another project's notes out of it.
        planned = {file: plan.state(f"{folder}/{file}") for file in notes_in(plan, folder)[0]}
        notes = {file: state for file, state in planned.items() if state}
        merge(plan, notes, target, copied_notes.standing(reader))
        aside = f"{folder}-before-relink"
        plan.rename(folder, aside)
        plan.remarks.append(
            f"What was in the new store is merged, and kept in {short_path(aside)}."
        )
    plan.link(folder, target)
