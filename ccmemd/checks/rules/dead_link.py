"""Lines of MEMORY.md that point at a note which is not there."""

import os
from collections.abc import Iterator

from ... import secrets
from ...claude import entries, notes
from ...claude.files import MEMORY_INDEX, as_text, is_note_name
from ...claude.kinds import Kind
from ...index.read.deletions import departures
from ...locations import is_within
from ...notes.versions import RENAMED_AWAY
from ...text.remedy import Advice, Remedy
from .. import fixes
from ..checked_store import CheckedStore
from ..findings import Aspect, Fix, Problem, Severity, check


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
    reported, lines = set(), text.split("\n")
    for link in links:
        if link.target in checked.digests or checked.directory.locate(link.target):
            continue
        file = entries.inside(link.target, checked.folders)
        if file and is_note_name(file) and (file, link.line) not in reported:
            reported.add((file, link.line))
            if not _has_another_finding(checked, file) and _is_nowhere(
                checked, file, was_a_note=file in departed
            ):
                message, remedy, fix = _diagnose(checked, file)
                if not checked.can_edit_index or secrets.find(lines[link.line - 1]):
                    fix = None
                yield Problem(message, remedy, MEMORY_INDEX, link.line, fix=fix)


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


def _diagnose(checked: CheckedStore, file: str) -> tuple[str, Advice, Fix | None]:
    store, start = checked.store, f"MEMORY.md points at {file}, which"
    if new := _name_now(checked, file):
        fix = Fix(fixes.redirect_link, (file, new))
        return f"{start} is now {new}.", f"Change the link to {new}.", fix
    events = checked.history.get(file, [])
    if events and events[-1].on_purpose:
        fix = Fix(fixes.drop_link, (file,))
        return f"{start} was removed on purpose.", checked.removal(file), fix
    for event in reversed(events):
        if (content := checked.lookups.reader.content(event.digest)) is not None:
            # It may have been deleted to be rid of a secret, or have lived on under another name.
            is_safe = event is events[-1] and event.event == "deleted"
            is_safe = is_safe and not secrets.find(as_text(content))
            return (
                f"{start} was deleted. ccmemd has a copy and can restore it.",
                Remedy.run("restore", store.selector, file),
                Fix(fixes.restore_note, (file, event)) if is_safe else None,
            )
    beside = os.path.normpath(f"{store.folder}/../{file}")
    if store.kind == Kind.PROJECT and not checked.lookups.is_missing(beside):
        text = checked.lookups.text(beside)
        is_safe = text is not None and not secrets.find(text) and not file.startswith("memory/")
        move = Fix(fixes.take_in_note, (beside, file)) if is_safe else None
        return f"{start} lies beside memory/, not inside it.", "Move it into memory/.", move
    name = os.path.basename(file).casefold()
    if alike := [note for note in checked.notes if os.path.basename(note).casefold() == name]:
        only = Fix(fixes.redirect_link, (file, alike[0])) if len(alike) == 1 else None
        return f"{start} is not there, but {alike[0]} is.", f"Change the link to {alike[0]}.", only
    return f"{start} is not there. ccmemd has no copy to restore.", checked.removal(file), None


def _name_now(checked: CheckedStore, file: str) -> str | None:
    """The note that it has become, by one rename or several."""
    new_names = {e.id: e.file for events in checked.history.values() for e in events if e.old_file}
    for _ in new_names:
        events = checked.history.get(file)
        if not events or events[-1].event != RENAMED_AWAY:
            break
        if (file := new_names[events[-1].id] or "") in checked.digests:
            return file
    return None
