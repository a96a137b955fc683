"""`relink --separate`: giving each of the folders that share a store a store of its own.

Claude Code derives a store's name from the path, so only `autoMemoryDirectory` can part them.
"""

import json
import os

from ..claude import settings, settings_file
from ..claude.entries import Directory, without_entry
from ..claude.files import MEMORY_INDEX, decode, encode
from ..disk.digests import digest_of
from ..errors import Failure
from ..index.read import Reader, Store, authors
from ..notes.references import is_index
from ..notes.versions import by_note, lineage_of
from ..plans.plan import Plan, State
from ..text.display import count, named, short_path
from .copying import merge_into, notes_in, remark_on_others

# In the root, but outside `projects`, whose folders Claude Code takes for workspaces' own.
_SEPARATED = "project-memory"


def plan_separation(reader: Reader, store: Store) -> Plan:
    """A note goes to the folders whose sessions wrote it, and to all if that is not known."""
    folders = [folder for folder in store.sharers if os.path.isdir(folder)]
    if len(folders) < 2:
        raise Failure(f"{store.label} shares its store with no other folder")
    plan = Plan(f"Separate {store.label}")
    notes, others = notes_in(plan, store.notes_folder)
    writers = _writers(reader, store, notes, set(folders))
    shares = {folder: _share(store, notes, writers, folder) for folder in folders}
    keeper = max(folders, key=lambda folder: len(shares[folder]))
    for folder in folders:
        if folder != keeper:
            own_store = _own_store(store.root, folder)
            merge_into(plan, reader, shares[folder], own_store, {})
            _point_at(plan, folder, own_store)
    for file, state in notes.items():
        kept = shares[keeper].get(file)
        if kept is None:
            plan.remove(f"{store.notes_folder}/{file}")
        else:
            plan.write(f"{store.notes_folder}/{file}", kept.content, state.mtime_ns)
    plan.remarks.append(f"{short_path(keeper)} keeps the store that they shared.")
    remark_on_others(plan, others)
    unknown = [file for file in notes if file not in writers and not is_index(file)]
    if unknown:
        plan.warn(
            f"No transcript says in which folder {count(len(unknown), 'note')} began, so each "
            f"folder gets a copy: {named(unknown)}. `ccmemd note remove` takes one out."
        )
    return plan


def _writers(
    reader: Reader, store: Store, notes: dict[str, State], folders: set[str]
) -> dict[str, set[str]]:
    """The folders whose sessions wrote each note, for the notes whose first writer is known."""
    events = reader.events(store.id)
    sessions = authors.sessions_of(reader, (event.id for event in events))
    folder_of = {event_id: session.directory for event_id, session in sessions.items()}
    history = by_note(events)
    writers = {}
    for file in notes:
        found = [folder_of.get(event.id) for event in lineage_of(history, file)]
        if found and found[0] in folders and not is_index(file):
            writers[file] = {folder for folder in folders if folder in found}
    return writers


def _share(
    store: Store, notes: dict[str, State], writers: dict[str, set[str]], folder: str
) -> dict[str, State]:
    """One folder's notes, with a MEMORY.md that lists no others."""
    foreign = [file for file, folders in writers.items() if folder not in folders]
    share = {file: state for file, state in notes.items() if file not in foreign}
    if MEMORY_INDEX in share:
        directory = Directory(notes, (store.folder, store.notes_folder))
        text = decode(share[MEMORY_INDEX].content)
        for file in foreign:
            text = without_entry(text, file, directory)
        share[MEMORY_INDEX] = share[MEMORY_INDEX]._replace(content=encode(text))
    return share


def _own_store(root: str, workspace: str) -> str:
    """The digest keeps apart what Claude Code's own spelling of the path does not."""
    mark = digest_of(os.fsencode(workspace))[:8]
    return f"{root}/{_SEPARATED}/{os.path.basename(workspace)}-{mark}"


def _point_at(plan: Plan, workspace: str, folder: str) -> None:
    """Name the folder in the workspace's local settings, which its subfolders follow too."""
    path = settings.own_files(workspace)[0]
    plan.found(path)  # so that a change to it stops the plan
    file = settings_file.read(path)
    if file.fault or (plan.read(path) and not file.text):
        cause = file.fault.cause if file.fault else "it cannot be read"
        raise Failure(f"cannot change {short_path(path)}: {cause}", "Nothing was done.")
    values = file.values | {settings_file.DIRECTORY_KEY: folder}
    text = json.dumps(values, indent=2, ensure_ascii=False) + "\n"
    plan.write(path, encode(text), is_shown=not file.text)
