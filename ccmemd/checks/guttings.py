"""Finding the notes that were gutted past the hook: through a shell, or with no plugin."""

import time
from collections.abc import Iterator

from ..claude.files import as_text, in_utf8
from ..index.read import Event, Reader, Store, incident_state
from ..notes import deliberate_drops
from ..notes.gutting import lost_by_gutting
from ..projects.lineage import Lineage
from ..text.times import DAY

_KEPT_FOR = 30 * DAY  # as long as any surface counts something as news
_MOST_KEPT = 1000
_SUSPECT_SHARE = 0.9  # of its bytes. A note that keeps more is not worth opening


class GuttingSearch:
    """Brings `guttings`, as `IncidentState` has them, up to date with each new event."""

    def __init__(self, reader: Reader, lineage: Lineage, guttings: dict[int, int]) -> None:
        self._reader = reader
        self._guttings = guttings
        self._written: dict[int, Store] = {}
        events = incident_state.kept_events(reader, [*guttings, *guttings.values()])
        by_id = {event.id: event for event in events}
        self._whole: dict[tuple[int, str | None], Event] = {}  # by store and note
        for whole, gutting in list(guttings.items()):
            if whole in by_id and gutting in by_id and by_id[gutting].at > time.time() - _KEPT_FOR:
                holder = lineage.holder_of(by_id[gutting])
                store_id = holder.id if holder else by_id[whole].store_id
                self._whole[store_id, by_id[whole].file] = by_id[whole]
            else:
                del guttings[whole]

    def look_at(self, store: Store, event: Event) -> None:
        note = store.id, event.file
        self._written[store.id] = store
        if note in self._whole:
            if not self._is_gutted(store, self._whole[note], event):
                del self._guttings[self._whole.pop(note).id]
        elif event.event == "modified" and len(self._guttings) < _MOST_KEPT:
            before = incident_state.event_before(self._reader, event)
            if before and self._is_gutted(store, before, event) and self._is_news(store, event):
                self._whole[note] = before
                self._guttings[before.id] = event.id

    def drop_those_pasted_elsewhere(self) -> None:
        """A note that is split may be saved before the one that takes its text."""
        for (store_id, file), whole in list(self._whole.items()):
            store = self._written.get(store_id)
            now = self._reader.last_event(store_id, file) if store and file else None
            if store and now and not self._is_gutted(store, whole, now):
                del self._guttings[self._whole.pop((store_id, file)).id]

    def _is_gutted(self, store: Store, whole: Event, now: Event) -> bool:
        if now.event not in ("modified", "created") or not (
            whole.digest and now.digest and now.file
        ):
            return False
        if store.kind.traits.expires or (now.size or 0) > (whole.size or 0) * _SUSPECT_SHARE:
            return False

        def other_notes() -> Iterator[str]:
            files = self._reader.files(store.id)
            return (self._text(file.digest) for file in files if file.file != now.file)

        text = self._text(now.digest)
        if deliberate_drops.was_gutted_on_purpose(store.folder, now.file, text):
            return False
        return bool(lost_by_gutting(now.file, self._text(whole.digest), text, other_notes))

    def _is_news(self, store: Store, event: Event) -> bool:
        """Whether no plan wrote the text, and the note never had it, as it would after a rewind."""
        path = f"{store.notes_folder}/{event.file}"
        planned = incident_state.planned_transitions(self._reader, path)
        if any(event.digest in transition for transition in planned):
            return False
        return not event.size or not incident_state.had_text_before(self._reader, event)

    def _text(self, digest: str | None) -> str:
        return as_text(in_utf8(self._reader.content(digest) or b""))
