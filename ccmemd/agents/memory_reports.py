"""A note's history and a project's health, as text for a model."""

import os
from collections.abc import Iterator

from ..checks.running import findings_of
from ..claude.files import as_text
from ..claude.settings import switched_off_by
from ..index.read import Event, Reader
from ..notes.versions import RENAMED_AWAY, exists_after, history_of, lineage_of
from ..plans.differences import hunks
from ..projects.loaded import loaded_in
from ..projects.naming import find_store
from ..projects.note_naming import find_note, known_notes
from ..relink.left_behind import reminder, stayed_behind
from ..secrets.conversations import redact
from ..sessions.recall.page import estimate
from ..text.display import count, printable, short_path
from ..text.remedy import Remedy
from ..text.times import ago, local


def note_history(reader: Reader, folder: str, project: str | None, wanted: str, budget: int) -> str:
    """Newest first. Changes that lie beyond the budget are not worked out."""
    store = find_store(reader, project, folder)
    file = find_note(store, known_notes(reader, store), wanted, folder, by_part=True)
    events = lineage_of(history_of(reader, store), file)
    text = f"# {printable(file)} in {store.label}: {count(len(events), 'change')}, newest first\n"
    for before, event in reversed(list(zip([None, *events], events, strict=False))):
        if estimate(text) > budget:
            break
        renamed = f" from {printable(event.old_file)}" if event.old_file else ""
        version = f", version {event.version}" if event.version else ""
        text += f"\n## {event.event}{renamed} {local(event.at)} ({ago(event.at)}){version}\n"
        text += "".join(f"{line}\n" for line in _change(reader, before, event))
    return text


def health(reader: Reader, folder: str) -> str:
    return "\n".join(map(printable, _health(reader, folder)))


def _change(reader: Reader, before: Event | None, event: Event) -> list[str]:
    """Each version is redacted whole, since a diff may hold only the middle of a secret."""
    if event.event == RENAMED_AWAY:
        return []
    if exists_after(event):
        sides = (before if before and exists_after(before) else None, event)
        contents = [reader.content(side.digest) if side else b"" for side in sides]
    else:
        contents = [reader.content(event.digest), b""]
    if None in contents:
        return ["Its content was not kept."]
    old, new = (redact(as_text(c or b"").replace("\r\n", "\n")).text.encode() for c in contents)
    return hunks(old, new, context=1)


def _health(reader: Reader, folder: str) -> Iterator[str]:
    loaded = loaded_in(reader, folder)
    stores = [loaded.store, *reader.team_of(loaded.store)] if loaded.store else []
    stores = [store for store in stores if not store.is_removed]
    notes = count(sum(store.note_count for store in stores), "note")
    yield f"The memory of {loaded.label} is {notes} in {short_path(loaded.folder)}."
    waiting = stayed_behind(reader, folder) if os.path.isdir(folder) else []
    problems = [f"- error: {reminder(*pair)}" for pair in waiting]
    if loaded.store and loaded.store.is_removed:
        gone = Remedy("Its store is gone. To bring it back", ("restore", loaded.store.selector))
        problems.append(f"- error: {gone}")
    if switch := switched_off_by(loaded.root, folder):
        problems.append(f"- warning: Memory is switched off here by {short_path(switch)}.")
    for finding in findings_of(reader, stores, everywhere=False, start=folder):
        place = f"{short_path(finding.file)}:{finding.line}"
        problems.append(f"- {finding.severity} [{finding.code}] {place}: {finding.message}")
        problems.append(f"  Remedy: {finding.remedy}")
    yield from problems or ["Nothing is wrong with it."]
