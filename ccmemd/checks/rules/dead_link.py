"""Lines of MEMORY.md, or of its older entries, that point at a note which is not there."""

import functools
import os
from collections.abc import Iterator
from typing import NamedTuple

from ... import secrets
from ...claude.files import as_text, is_archived
from ...index.read import Event
from ...notes.losses import Cause, Causes
from ...notes.versions import RENAMED_AWAY
from ...secrets.lines import secret_lines
from ...text.remedy import Advice, Remedy
from .. import fixes
from ..checked_store import CheckedStore, is_editable
from ..findings import Aspect, Fix, Problem, Severity, check

_CODE = "dead-link"
_HOW_IT_WENT = {
    Cause.COMMAND: "was removed on purpose.",
    Cause.ARCHIVE: "was moved into a hidden folder.",
    Cause.PURGE: "went with `claude purge`.",
}


@check(_CODE, Severity.WARNING, Aspect.STORE, of_pairs=True)
def dead_link(checked: CheckedStore) -> Iterator[Problem]:
    if not checked.dead_links:
        return
    secret = {source: secret_lines(text) for source, text in checked.entry_lists.items()}
    editable = {source for source, text in checked.entry_lists.items() if is_editable(text)}
    # A fix edits every line that names the note.
    untouchable = {
        file
        for file, line, source in checked.dead_links
        if line in secret[source]
        or source not in editable
        or checked.has_dismissed(_CODE, file, cause=file)
    }
    diagnose = functools.cache(_MissingNotes(checked, untouchable).diagnose)
    for file, line, source in checked.dead_links:
        what_happened, remedy, fix = diagnose(file)
        if not checked.can_edit_index or file in untouchable:
            fix = None
        message = f"{source} points at {file}, which {what_happened}"
        yield Problem(message, remedy, source, line, (file,), fix, cause=file)


class _Diagnosis(NamedTuple):
    what_happened: str
    remedy: Advice
    fix: Fix | None = None


class _MissingNotes:
    """Finds out what became of each missing note. Links are dropped or redirected in one go."""

    def __init__(self, checked: CheckedStore, untouchable: set[str]) -> None:
        self._checked = checked
        self._untouchable = untouchable
        self._to_drop: set[str] = set()
        self._to_redirect: dict[str, str] = {}
        self._drop = Fix(fixes.drop_links, (self._to_drop,))
        self._redirect = Fix(fixes.redirect_links, (self._to_redirect,))
        events = (event for events in checked.history.values() for event in events)
        self._renamed_to = {event.id: event.file or "" for event in events if event.old_file}
        self._by_name: dict[str, list[str]] = {}
        for note in checked.notes:
            self._by_name.setdefault(os.path.basename(note).casefold(), []).append(note)
        last = [checked.history.get(link.file, [])[-1:] for link in checked.dead_links]
        deletions = {event for events in last for event in events if event.event == "deleted"}
        self._causes = Causes(checked.lookups.reader).of(checked.store, sorted(deletions))

    def diagnose(self, file: str) -> _Diagnosis:
        new = self._name_now(file)
        if new:
            return self._moved(file, new, f"is now {new}.")
        return self._from_history(file) or self._beside_the_store(file) or self._by_its_name(file)

    def _name_now(self, file: str) -> str | None:
        """The note that it has become, by one rename or several."""
        passed = set()
        while file not in passed:
            passed.add(file)
            events = self._checked.history.get(file)
            if not events or events[-1].event != RENAMED_AWAY:
                break
            file = self._renamed_to[events[-1].id]
            if file in self._checked.digests:
                return file
        return None

    def _from_history(self, file: str) -> _Diagnosis | None:
        checked = self._checked
        events = checked.history.get(file, [])
        cause = self._causes.get(events[-1].id) if events else None
        if cause and cause in _HOW_IT_WENT:
            return _Diagnosis(_HOW_IT_WENT[cause], checked.removal(file), self._dropping(file))
        for event in reversed(events):
            content = checked.lookups.reader.content(event.digest)
            if content is not None:
                return self._restorable(file, event, content, is_last=event is events[-1])
        return None

    def _restorable(self, file: str, event: Event, content: bytes, *, is_last: bool) -> _Diagnosis:
        # It may have been deleted to be rid of a secret, or have lived on under another name.
        is_safe = is_last and event.event == "deleted" and not secrets.find(as_text(content))
        return _Diagnosis(
            "was deleted. ccmemd has a copy and can restore it.",
            Remedy.run("restore", self._checked.store.selector, file),
            Fix(fixes.restore_note, (file, event)) if is_safe else None,
        )

    def _beside_the_store(self, file: str) -> _Diagnosis | None:
        store = self._checked.store
        beside = os.path.normpath(f"{store.folder}/../{file}")
        if not store.kind.traits.is_default or self._checked.lookups.is_missing(beside):
            return None
        text = self._checked.lookups.text(beside)
        is_safe = text is not None and not secrets.find(text) and not file.startswith("memory/")
        fix = Fix(fixes.take_in_note, (beside, file)) if is_safe else None
        return _Diagnosis("lies beside memory/, not inside it.", "Move it into memory/.", fix)

    def _by_its_name(self, file: str) -> _Diagnosis:
        alike = self._by_name.get(os.path.basename(file).casefold())
        if not alike:
            gone = "is not there. ccmemd has no copy to restore."
            return _Diagnosis(gone, self._checked.removal(file))
        what_happened = f"is not there, but {alike[0]} is."
        if len(alike) > 1:
            return _Diagnosis(what_happened, f"Change the link to {alike[0]}.")
        return self._moved(file, alike[0], what_happened)

    def _moved(self, old: str, new: str, what_happened: str) -> _Diagnosis:
        """The link follows its note, except into an archive, whose notes are not to be listed."""
        if is_archived(new) and not is_archived(old):
            return _Diagnosis(what_happened, "Take its line out.", self._dropping(old))
        return _Diagnosis(what_happened, f"Change the link to {new}.", self._redirecting(old, new))

    def _dropping(self, file: str) -> Fix:
        if file not in self._untouchable:
            self._to_drop.add(file)
        return self._drop

    def _redirecting(self, old: str, new: str) -> Fix:
        if old not in self._untouchable:
            self._to_redirect[old] = new
        return self._redirect
