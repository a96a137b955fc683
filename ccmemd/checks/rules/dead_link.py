"""Lines of MEMORY.md that point at a note which is not there."""

import os
from collections.abc import Iterator

from ...claude import entries, notes
from ...claude.files import MEMORY_INDEX, is_note_name
from ...claude.places import Kind
from ...locations import is_within
from ...text.display import shell_word
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject

_LAST_KEPT = """
    SELECT 1 FROM v_events e JOIN contents c USING (digest)
    WHERE e.store_id = ? AND e.file = ? LIMIT 1"""
_DEPARTURES = """
    SELECT coalesce(old_file, file), CASE event WHEN 'renamed' THEN file END FROM v_events
    WHERE store_id = ? AND event IN ('deleted', 'renamed') AND file IS NOT NULL ORDER BY id"""


@check("dead-link", Severity.WARNING, Scope.STORE)
def dead_link(subject: Subject) -> Iterator[Problem]:
    text = subject.index_text
    if not text:
        return
    # Where each note that has left went: to a new name, or nowhere.
    departed = dict(subject.around.reader.rows(_DEPARTURES, subject.store.id))
    links = notes.links(text)
    if departed:
        # A bare name may be any project's file, unless it was a note of this store.
        links += [name for name in entries.bare_names(text) if name.target in departed]
    reported = set()
    for link in links:
        if link.target in subject.digests or subject.directory.locate(link.target):
            continue
        file = entries.inside(link.target, subject.folders)
        if file and is_note_name(file) and (file, link.line) not in reported:
            reported.add((file, link.line))
            if not _has_another_finding(subject, file) and _is_nowhere(
                subject, file, was_a_note=file in departed
            ):
                message, remedy = _words(subject, file, departed.get(file))
                yield Problem(message, remedy, MEMORY_INDEX, link.line)


def _has_another_finding(subject: Subject, file: str) -> bool:
    """The link is garbled by its encoding, or the note is behind a broken link or misnamed."""
    if "\ufffd" in file or file in subject.conflict_copies.values():
        return True
    return any(is_within(file, link) for link in subject.broken_symlinks)


def _is_nowhere(subject: Subject, file: str, *, was_a_note: bool) -> bool:
    """The index knows nothing behind a link or in a team store, nor a workspace's own docs."""
    workspace = None if was_a_note else subject.store.path or subject.store.moved_to
    folders = filter(None, (subject.folders[-1], workspace))
    return all(subject.around.is_missing(os.path.join(folder, file)) for folder in folders)


def _words(subject: Subject, file: str, renamed_to: str | None) -> tuple[str, str]:
    store, start = subject.store, f"MEMORY.md points at {file}, which"
    if renamed_to in subject.digests:
        return f"{start} is now {renamed_to}.", f"Change the link to {renamed_to}."
    if subject.around.reader.value(_LAST_KEPT, store.id, file):
        remedy = f"ccmemd restore {store.argument} {shell_word(file)}"
        return f"{start} was deleted. ccmemd has a copy and can restore it.", remedy
    beside = f"{store.folder}/../{file}"
    if store.kind == Kind.PROJECT and not subject.around.is_missing(os.path.normpath(beside)):
        return f"{start} lies beside memory/, not inside it.", "Move it into memory/."
    name = os.path.basename(file).casefold()
    if alike := [note for note in subject.notes if os.path.basename(note).casefold() == name]:
        return f"{start} is not there, but {alike[0]} is.", f"Change the link to {alike[0]}."
    remedy = f"ccmemd note remove {shell_word(file)} --store {store.argument}"
    return f"{start} is not there. ccmemd has no copy to restore.", remedy
