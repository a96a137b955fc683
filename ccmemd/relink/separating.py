"""`relink --separate`: giving each of the folders that share a store a store of its own.

Claude Code derives a store's name from the path, so only `autoMemoryDirectory` can part them.
"""

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import settings, settings_file, transcript_files, write_calls
from ..claude.entries import Directory, inside, without_entries
from ..claude.files import MEMORY_INDEX, decode, encode, open_regular
from ..disk.digests import digest_of
from ..errors import Failure
from ..index.read import Reader, Store, authors
from ..locations import is_within
from ..notes.overflow import is_overflow_name
from ..notes.references import is_index
from ..notes.versions import by_note, events_of_note
from ..plans.plan import Plan, State
from ..text.display import count, named, short_path
from .copying import merge_into, notes_in, remark_on_others

# In the root, but outside `projects`, whose folders Claude Code takes for workspaces' own.
_SEPARATED = "project-memory"


class _SessionsWrite(NamedTuple):
    file: str
    directory: str | None  # where the session ran
    is_whole: bool  # it made the note, and did not just edit it


def plan_separation(reader: Reader, store: Store) -> Plan:
    """The plan in which a note goes to the folders that wrote it, or to all if that is unknown."""
    folders = [folder for folder in store.sharers if os.path.isdir(folder)]
    if len(folders) < 2:
        raise Failure(f"{store.label} shares its store with no other folder")
    plan = Plan(f"Separate {store.label}")
    notes, others = notes_in(plan, store.notes_folder)
    writers = _writers(reader, store, notes, folders)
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
    reader: Reader, store: Store, notes: dict[str, State], folders: list[str]
) -> dict[str, set[str]]:
    """The folders whose sessions wrote each note, for the notes whose origin is known."""
    writers: dict[str, set[str]] = defaultdict(set)
    has_known_origin = set()
    for write in (*_recorded_writes(reader, store), *_writes_in_transcripts(store)):
        for folder in folders:
            if write.directory and is_within(write.directory, folder):
                writers[write.file].add(folder)
                if write.is_whole:
                    has_known_origin.add(write.file)
    return {
        file: writers[file] for file in notes if file in has_known_origin and not is_index(file)
    }


def _recorded_writes(reader: Reader, store: Store) -> Iterator[_SessionsWrite]:
    """The writes that the index knows a session of, which outlast the transcripts."""
    events = reader.events(store.id)
    sessions = authors.sessions_of(reader, (event.id for event in events))
    history = by_note(events)
    for file in history:
        for event in events_of_note(history, file):
            if event.id in sessions:
                yield _SessionsWrite(file, sessions[event.id].directory, event.event == "created")


def _writes_in_transcripts(store: Store) -> Iterator[_SessionsWrite]:
    """The writes that transcripts record, also those from before the first scan."""
    for transcript in transcript_files.in_project(os.path.dirname(store.folder)):
        with contextlib.suppress(OSError), open_regular(transcript.path, follow=True) as stream:
            outline = write_calls.TranscriptOutline()
            for _ in outline.extend(stream, 0):
                pass
            for call in outline.calls:
                request = write_calls.request_of(stream, call)
                file = request and inside(request.path, (store.folder, store.notes_folder))
                if request and file:
                    yield _SessionsWrite(file, request.directory, request.content is not None)


def _share(
    store: Store, notes: dict[str, State], writers: dict[str, set[str]], folder: str
) -> dict[str, State]:
    """One folder's notes, with a MEMORY.md and its overflow that list no others."""
    foreign = [file for file, folders in writers.items() if folder not in folders]
    share = {file: state for file, state in notes.items() if file not in foreign}
    directory = Directory(notes, (store.folder, store.notes_folder))
    for file, state in share.items():
        if file == MEMORY_INDEX or is_overflow_name(file):
            text = without_entries(decode(state.content), foreign, directory)
            share[file] = state._replace(content=encode(text))
    return share


def _own_store(root: str, workspace: str) -> str:
    """A workspace's new store. The digest keeps apart paths that Claude Code spells alike."""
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
