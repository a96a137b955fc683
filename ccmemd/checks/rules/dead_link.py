"""Lines of MEMORY.md that point at a note which is not there."""

import os
from collections.abc import Iterator

from ...claude import entries, notes
from ...claude.files import MEMORY_INDEX, is_note_name
from ...claude.places import Kind
from ...index.read.deletions import departures
from ...locations import is_within
from ...text.remedy import Advice, Remedy
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check


@check("dead-link", Severity.WARNING, Aspect.STORE)
def dead_link(checked: CheckedStore) -> Iterator[Problem]:
    text = checked.index_text
    if not text:
        return
    departed = departures(checked.lookups.reader, checked.store.id)
    links = notes.links(text)
    if departed:
        # A bare name may be any project's file, unless it was a note of this store.
        links += [name for name in entries.bare_names(text) if name.target in departed]
    reported = set()
    for link in links:
        if link.target in checked.digests or checked.directory.locate(link.target):
            continue
        file = entries.inside(link.target, checked.folders)
        if file and is_note_name(file) and (file, link.line) not in reported:
            reported.add((file, link.line))
            if not _has_another_finding(checked, file) and _is_nowhere(
                checked, file, was_a_note=file in departed
            ):
                message, remedy = _words(checked, file, departed.get(file))
                yield Problem(message, remedy, MEMORY_INDEX, link.line)


def _has_another_finding(checked: CheckedStore, file: str) -> bool:
    """The link is garbled by its encoding, or the note is behind a broken link or misnamed."""
    if "\ufffd" in file or file in checked.conflict_copies.values():
        return True
    return any(is_within(file, link) for link in checked.broken_symlinks)


def _is_nowhere(checked: CheckedStore, file: str, *, was_a_note: bool) -> bool:
    """The index knows nothing behind a link or in a team store, nor a workspace's own docs."""
    workspace = None if was_a_note else checked.store.path or checked.store.moved_to
    folders = filter(None, (checked.store.notes_folder, workspace))
    return all(checked.lookups.is_missing(os.path.join(folder, file)) for folder in folders)


def _words(checked: CheckedStore, file: str, renamed_to: str | None) -> tuple[str, Advice]:
    store, start = checked.store, f"MEMORY.md points at {file}, which"
    if renamed_to in checked.digests:
        return f"{start} is now {renamed_to}.", f"Change the link to {renamed_to}."
    if any(
        e.file == file and checked.lookups.reader.content(e.digest) is not None
        for e in checked.events
    ):
        remedy = Remedy.run("restore", store.selector, file)
        return f"{start} was deleted. ccmemd has a copy and can restore it.", remedy
    beside = f"{store.folder}/../{file}"
    if store.kind == Kind.PROJECT and not checked.lookups.is_missing(os.path.normpath(beside)):
        return f"{start} lies beside memory/, not inside it.", "Move it into memory/."
    name = os.path.basename(file).casefold()
    if alike := [note for note in checked.notes if os.path.basename(note).casefold() == name]:
        return f"{start} is not there, but {alike[0]} is.", f"Change the link to {alike[0]}."
    return f"{start} is not there. ccmemd has no copy to restore.", checked.removal(file)
