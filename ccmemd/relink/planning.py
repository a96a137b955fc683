"""Copying a store's notes to the store that Claude Code uses for a workspace now."""

import math
import os

from ..classify.verdict import Reason
from ..claude import settings
from ..claude.entries import Directory, without_entry
from ..claude.files import MEMORY_INDEX
from ..claude.places import Kind
from ..disk import system
from ..errors import Failure
from ..index.read import Reader, Store
from ..index.read.journal import Relink
from ..locations import absolute, is_within
from ..notes import copies
from ..notes.merge import merge, store_for
from ..notes.references import decode, encode
from ..plans.plan import Plan, State, list_notes
from ..projects.naming import find_store, left_behind, require_on_disk
from ..text.display import count, named, short_path
from ..text.remedy import Advice, Remedy
from .transcripts import move_transcripts


def store_to_relink(reader: Reader, wanted: str | None, to: str | None, here: str) -> Store | None:
    """People name the new folder too, or stand in it and name nothing."""
    stores, path = reader.stores(), os.path.realpath(absolute(wanted or ".", here))
    has_left = wanted and any(s.moved_to and s.workspace == path for s in stores)
    if to is None and not has_left and (waiting := left_behind(stores, path)):
        return waiting
    return None if wanted is None else find_store(reader, wanted, here)


def relink_one(reader: Reader, store: Store, to: str | None, *, with_sessions: bool) -> Plan:
    destination = _destination(store, to)
    plan = Plan(f"Relink {store.label} to {short_path(destination)}")
    _add(plan, reader, store, destination, with_sessions)
    return plan


def relink_all(reader: Reader, *, with_sessions: bool) -> Plan:
    plan = Plan("Relink every moved store")
    # After two moves both stores lead to one place, and the newer notes should keep their names.
    for store in sorted(reader.stores(), key=lambda store: -(store.modified_at or 0)):
        # Team stores go along inside these, and agents' stores moved with their workspace.
        is_due = store.needs_relink or with_sessions
        if store.moved_to and is_due and store.kind in (Kind.PROJECT, Kind.REMOTE):
            plan.remarks.append(f"{store.label} moved to {short_path(store.moved_to)}.")
            if (
                store.reason == Reason.REPLACED and not store.needs_relink
            ):  # its notes are another's now
                move_transcripts(plan, reader, store, store.moved_to)
            else:
                _add(plan, reader, store, store.moved_to, with_sessions)
    if not plan.remarks:
        plan.remarks.append("No store is waiting for a relink.")
    return plan


def _destination(store: Store, to: str | None) -> str:
    require_on_disk(store)
    if to is None and not (to := store.moved_to or store.relinked_to):
        raise Failure(f"{store.label} is not known to have moved", *_advice(store))
    path = os.path.realpath(to)
    if not to or not os.path.isdir(path):
        raise Failure(f"{short_path(to)!r} is not a folder", "Give --to the workspace's new path.")
    if is_within(path, os.path.realpath(f"{store.root}/projects")):
        raise Failure("--to takes a workspace, not a store", "Name the folder that you work in.")
    return path


def _advice(store: Store) -> list[Advice]:
    places = [path for path in [store.path, *store.candidates] if path and os.path.isdir(path)]
    places = [p for p in places if settings.memory_folder(store.root, p) != store.folder]
    commands = (Remedy.run("relink", store.selector, "--to", path) for path in places or ["PATH"])
    return ["Say where its workspace is now:", *commands]


def _add(plan: Plan, reader: Reader, store: Store, destination: str, with_sessions: bool) -> None:
    folder = store_for(plan, store.root, destination)
    if store.kind == Kind.TEAM:
        folder += "/team"
    is_same = os.path.realpath(folder) == store.real_folder
    heir = None if is_same else _heir(reader, store, destination)
    if is_same:
        plan.remarks.append(f"{short_path(destination)} already uses this store.")
    elif heir is None and (target := _link_target(store, destination, folder)):
        _link(plan, reader, store, folder, target)
    elif heir is None:
        _copy(plan, reader, store, folder, destination)
    elif heir.needs_relink and store.relinked_to != destination:
        went = f"Its notes went to {heir.label}, which has the newer ones"
        plan.remarks.append(Remedy(went, ("relink", heir.selector)))
    else:
        plan.remarks.append("It is already relinked, and has not changed since.")
    inner = reader.team_of(store)
    for one in [store, *inner] if heir is None and (store.moved_to or not is_same) else ():
        if one.relinked_to != destination or reader.has_changed_since_relink(one.id):
            plan.relinks.append(Relink(one.id, one.relinked_to, destination))
    if with_sessions:
        move_transcripts(plan, reader, store, destination)


def _heir(reader: Reader, store: Store, destination: str) -> Store | None:
    """The store that took its notes, and is at the destination or has followed it there.

    Copying again would bring back whatever has been edited or removed in that one since.
    """
    heir = copies.store_used_in(reader, store, store.relinked_to)
    if heir is None or destination not in (store.relinked_to, heir.moved_to, heir.relinked_to):
        return None
    family = [store, *reader.team_of(store)]
    if any(reader.has_changed_since_relink(one.id) for one in family):
        return None
    return heir if copies.anything_survives(reader, store, [heir]) else None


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
        _copy(plan, reader, store, target, None)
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


def _without_newcomers(plan: Plan, reader: Reader, store: Store, notes: dict[str, State]) -> None:
    """Notes that began after another folder took the workspace's path are that folder's own."""
    since = system.birth_time(store.path or "") or math.inf
    earlier = {event.file for event in reader.events(store.id) if (event.mtime_ns or 0) <= since}
    later = [f for f, s in notes.items() if f not in earlier and (s.mtime_ns or 0) > since]
    directory = Directory(notes, (store.folder,))
    for file in later:
        del notes[file]
        if index := notes.get(MEMORY_INDEX):
            text = without_entry(decode(index.content), file, directory)
            notes[MEMORY_INDEX] = index._replace(content=encode(text))
    if later:
        plan.remarks.append(f"Written since {store.label} was replaced, so left: {named(later)}")


def _copy(plan: Plan, reader: Reader, store: Store, folder: str, destination: str | None) -> None:
    if store.folder == store.root:
        raise Failure(f"{store.label} belongs to no workspace, and cannot be relinked")
    notes, others = _notes_in(plan, store.notes_folder)
    if store.reason == Reason.REPLACED and destination == store.moved_to:
        _without_newcomers(plan, reader, store, notes)
    if skipped := merge(plan, notes, folder, copies.standing(reader)):
        plan.remarks.append(f"Skipped {count(skipped, 'note')} that the store already has.")
    if MEMORY_INDEX in others:
        plan.warn(
            f"The old {MEMORY_INDEX} is a link, so its lines are not copied. Claude Code finds "
            "notes by them: add them to the new one, or make the same link there."
        )
    if others:
        plan.remarks.append(f"Not notes, so left in the old store: {named(others)}")
