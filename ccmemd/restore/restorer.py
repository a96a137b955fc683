"""Bringing back notes as they were. No note is ever deleted."""

import itertools
import os
import time
from collections.abc import Sequence

from ..classify.verdict import Reason
from ..claude.files import MEMORY_INDEX
from ..errors import Failure
from ..index.read import Event, Reader, Store
from ..index.read.journal import Relink, Stage, created_files
from ..index.read.relinks import Bond
from ..notes.editing import one_or_count
from ..notes.index_merge import shares_a_line, with_numbered_parts
from ..notes.merge_plan import warn_if_cut_off
from ..notes.moved_notes import MovedNotes
from ..notes.overflow import is_overflow_name
from ..notes.references import is_index, lines_naming
from ..notes.text_merge import has_same_lines
from ..notes.versions import (
    WHY_NOT_KEPT,
    bursts,
    events_of_note,
    exists_after,
    find_version,
    history_of,
    version_at,
    without_undone_restores,
)
from ..plans.plan import Plan
from ..projects.exclusion_refusals import require_copies
from ..projects.lineage import Lineage
from ..projects.occupancy import NewPlace, new_place_of_emptied
from ..text.display import count, named, shell_word, short_path
from ..text.remedy import Advice, Remedy
from ..text.times import ago, local


def plan_restoration(
    reader: Reader,
    targets: Sequence[tuple[Store, str | None]],
    version: int | None,
    at: float | None,
) -> Plan:
    """The plan that restores each target, which is a note or, with no file, a whole store."""
    plan = Plan("")
    labels = list({store.label for store, _ in targets})
    for store, file in targets:
        remarks_before = len(plan.remarks)
        warnings_before = len(plan.warnings)
        _Restorer(reader, store, plan).add(file, version, at)
        if len(labels) > 1:
            plan.remarks[remarks_before:] = _naming(store, plan.remarks[remarks_before:])
            plan.warnings[warnings_before:] = _naming(store, plan.warnings[warnings_before:])
    if len(targets) > 1:
        what = count(len(targets), "note") if all(file for _, file in targets) else "notes"
        plan.summary = f"Restore {what} in {one_or_count(labels, 'store')}"
    return plan


def _naming(store: Store, advice: list[Advice]) -> list[Advice]:
    """The same advice, each piece beginning with the store that it is about."""
    remedies = map(Remedy.of, advice)
    return [one._replace(sentence=f"{store.label}: {one.sentence}") for one in remedies]


class _Restorer:
    """Adds one target's steps to a plan, and sets the plan's summary."""

    def __init__(self, reader: Reader, store: Store, plan: Plan) -> None:
        if store.reason == Reason.OFFLINE and not os.path.isdir(store.folder):
            raise Failure(f"the store of {store.label} is offline: {store.detail}")
        require_copies(reader, store)
        self._reader = reader
        self._store = store
        self._plan = plan
        self._earlier_steps = len(plan.steps)  # those of other targets
        self._history = history_of(reader, store)
        self._new_place = new_place_of_emptied(reader, Lineage(reader), store)
        self._folder = self._new_place.memory if self._new_place else store.folder

    def add(self, file: str | None, version: int | None, at: float | None) -> None:
        if version is not None:
            event = find_version(self._reader, self._store, file, version)
            self._restore_note(file or event.file or "", event)
        elif at is not None:
            self._restore_as_at(file, at)
        elif file is not None:
            self._restore_note(file, self._previous(file))
        else:
            self._restore_latest_loss()
        if self._new_place and len(self._plan.steps) > self._earlier_steps:
            self._hand_over_the_past(self._new_place)

    def _hand_over_the_past(self, place: NewPlace) -> None:
        """Give the emptied store's history to the new one, and leave it to the next project."""
        store = self._store
        plan = self._plan
        if any(relink.store_id == store.id for relink in plan.relinks):
            return
        # Of a path that is taken, it is only known that the notes until their loss were this one's.
        until = store.since if os.path.lexists(store.path or "") else time.time()
        plan.relinks.append(
            Relink(store.id, None, place.workspace, place.memory, Bond.REPLACED, until=until)
        )
        plan.remarks.append(f"{store.label} has moved to {short_path(place.workspace)} since.")

    def _restore_latest_loss(self) -> None:
        plan = self._plan
        plan.summary = f"Restore the latest loss in {self._store.label}"
        self._mention_team()
        self._take_emptied_for_deleted()
        losses = self._accidental_deletions()
        restored = created_files(self._reader, Stage.DONE)
        for burst in bursts(losses):
            lost = {event.file: event for event in reversed(burst) if self._is_lost(event)}
            if lost:
                plan.remarks.append(f"{count(len(lost), 'note')} went {ago(burst[0].at)}.")
                index = self._index_lost_in(burst)
                self._bring_back([e for e in lost.values() if e.file != MEMORY_INDEX], index)
                self._mention_overwritten(burst[-1].at)
                return
            # Run twice, it must not dig up an older deletion.
            if any((self._real_path(event), event.digest) in restored for event in burst):
                break
        older = sorted({event.file or "" for event in losses if self._is_lost(event)})
        plan.remarks.append(
            f"The latest loss has been restored. Deleted before it: {named(older)}."
            if older
            else "No note has gone missing."
        )
        if older:
            plan.remarks.append(self._restoring("To bring one back", older[0]))
        latest = next(bursts(events[-1] for events in self._history.values()), None)
        if latest:
            self._mention_overwritten(latest[-1].at)

    def _previous(self, file: str) -> Event:
        """A deleted note as it last was, and a living one as it was before its last change."""
        *earlier, last = events_of_note(self._history, file)
        if not exists_after(last) or not os.path.lexists(self._path(file)):
            return last
        previous = (e for e in reversed(earlier) if e.digest != last.digest or e.digest is None)
        event = next(previous, None)
        if event is None:
            raise Failure(f"{file} is there, and no earlier version of it is kept")
        return event

    def _restore_as_at(self, file: str | None, moment: float) -> None:
        when = local(moment, "%Y-%m-%d %H:%M:%S")
        remedy = f"`ccmemd log {self._store.argument}` shows what was seen when."
        if file is not None:
            event = version_at(self._history[file], moment)
            event = event or version_at(events_of_note(self._history, file), moment)
            if event is None:
                raise Failure(f"no version of {file} is known from {when}", remedy)
            self._restore_note(file, event)
            return
        versions = {name: version_at(events, moment) for name, events in self._history.items()}
        then = {name: event for name, event in versions.items() if event}
        if not then:
            raise Failure(f"no note of {self._store.label} is known from {when}", remedy)
        plan = self._plan
        plan.summary = f"Restore {self._store.label} as it was at {when}"
        self._mention_team()
        newer = {
            file: self._reader.content(events[-1].digest) or b""
            for file, events in self._history.items()
            if file not in then and file != MEMORY_INDEX and exists_after(events[-1])
        }
        index = self._path(MEMORY_INDEX)
        current = plan.read(index)
        for file, event in sorted(then.items()):
            if event is not self._history[file][-1] or not exists_after(event):
                self._put(file, event)
        if newer:
            plan.remarks.append(f"Newer notes stay: {named(sorted(newer))}")
        old = plan.read(index)
        if newer and current and old is not None and old != current:
            numbers = set().union(*lines_naming(current, self._store, newer).values())
            merged = with_numbered_parts(old, current, numbers)
            if merged != old:
                plan.write(index, merged, remark="with the lines of newer notes")

    def _take_emptied_for_deleted(self) -> None:
        """Rewrite the history so that a note that was emptied counts as deleted."""
        for events in self._history.values():
            last = events[-1]
            full = next((event for event in reversed(events) if event.size), None)
            if full and last.size == 0 and last.event in ("modified", "deleted"):
                held = {name: getattr(full, name) for name in ("version", "digest", "mtime_ns")}
                events[-1] = last._replace(event="deleted", **held)

    def _mention_team(self) -> None:
        for team in self._reader.team_of(self._store):
            own = "Its team notes are a store of their own"
            self._plan.remarks.append(Remedy(own, ("restore", team.selector)))

    def _mention_overwritten(self, since: float) -> None:
        """Name the notes that changed meanwhile, as only a person can tell an edit from a loss."""
        is_restoring = len(self._plan.steps) > self._earlier_steps
        files = sorted(
            file
            for file, (*earlier, last) in self._history.items()
            if earlier
            and last.at >= since
            and last.event in ("modified", "created")
            and earlier[-1].digest not in (None, last.digest)
            and not (is_restoring and file == MEMORY_INDEX)
        )
        if files:
            changed = f"Changed lately, and left alone: {named(files)}. `ccmemd diff` shows how."
            back = f"{changed} To take one back a version"
            self._plan.remarks.append(self._restoring(back, min(files, key=is_index)))

    def _restoring(self, sentence: str, file: str) -> Remedy:
        return Remedy(sentence, ("restore", self._store.selector, file))

    def _last_kept(self, file: str, event: Event) -> Event:
        """The event, or if its content was not kept, the latest one before it whose content was."""
        kept = [e for e in events_of_note(self._history, file) if e.id < event.id and e.digest]
        if event.digest or not kept:
            return event
        self._plan.warn(
            f"The last state of {shell_word(file)} was not kept: it was {WHY_NOT_KEPT}. "
            f"This is an earlier one, from {local(kept[-1].at)}."
        )
        return kept[-1]

    def _restore_note(self, file: str, event: Event) -> None:
        event = self._last_kept(file, event)
        if event.digest is None:
            raise Failure(f"that version of {file} was not kept: it was {WHY_NOT_KEPT}")
        self._plan.summary = f"Restore {file} in {self._store.label} to {event.version}"
        if file == MEMORY_INDEX or os.path.lexists(self._path(file)):
            self._put(file, event)
        else:
            self._bring_back([event._replace(file=file)], None)

    def _bring_back(self, lost: list[Event], index: Event | None) -> None:
        """Restore deleted notes with their entries. `index` is a MEMORY.md that went with them."""
        notes = {}
        for event in sorted(lost, key=lambda event: event.file or ""):
            content = self._put(event.file, event) if event.file else None
            if event.file and content is not None:
                notes[event.file] = content
        path = self._path(MEMORY_INDEX)
        before = self._plan.read(path)
        if index and before is None:
            self._put(MEMORY_INDEX, index)
        elif index:
            self._add_lines(index, None)
        unlisted = set(notes)
        for file in (MEMORY_INDEX, *filter(is_overflow_name, self._history)):
            current = self._plan.read(self._path(file)) or b""
            unlisted -= lines_naming(current, self._store, notes).keys()
        for event in reversed(self._history.get(MEMORY_INDEX, ())):
            if not unlisted:
                break
            content = self._reader.content(event.digest) or b""
            found = lines_naming(content, self._store, {file: notes[file] for file in unlisted})
            if found:
                self._add_lines(event, set().union(*found.values()))
                unlisted -= found.keys()
        if self._plan.read(path) != before:
            warn_if_cut_off(self._plan, self._folder)

    def _add_lines(self, index: Event, numbers: set[int] | None) -> None:
        path = self._path(MEMORY_INDEX)
        old = self._reader.content(index.digest) or b""
        current = self._plan.read(path) or b""
        merged = with_numbered_parts(current, old, numbers)
        if merged != current:
            self._plan.write(path, old if has_same_lines(merged, old) else merged)

    def _put(self, file: str, event: Event) -> bytes | None:
        """Plan to write a version, and return its content. None if that was not kept."""
        event = self._last_kept(file, event)
        content = self._reader.content(event.digest)
        if content is None:
            self._plan.warn(f"{shell_word(file)} cannot be restored: it was {WHY_NOT_KEPT}.")
        else:
            self._plan.write(self._path(file), content, event.mtime_ns, remark=event.version or "")
        return content

    def _accidental_deletions(self) -> list[Event]:
        self._history = without_undone_restores(self._reader, self._store, self._history)
        every = (event for events in self._history.values() for event in events)
        moved = MovedNotes(self._reader)
        store = self._store
        return [
            event
            for event in every
            if event.event == "deleted"
            and not event.on_purpose
            and not (
                event.store_id == store.id
                and moved.explain(store, event.file or "", event.id, event.at)
            )
        ]

    def _index_lost_in(self, burst: list[Event]) -> Event | None:
        """The MEMORY.md that went with these notes, even if a new session has begun another."""
        events = self._history.get(MEMORY_INDEX, [])
        deleted = next((event for event in burst if event.file == MEMORY_INDEX), None)
        if deleted:
            return deleted
        for old, new in itertools.pairwise(events):
            if burst[-1].at <= new.at <= burst[0].at and new.event == "modified":
                before, after = (self._reader.content(e.digest) or b"" for e in (old, new))
                if not shares_a_line(before, after):
                    return old
        return None

    def _is_lost(self, event: Event) -> bool:
        """Whether this deletion is the last that happened to its note."""
        file = event.file or ""
        path = self._path(file)
        is_there = os.path.lexists(path) and os.lstat(path).st_size > 0
        return self._history[file][-1] is event and not is_there

    def _path(self, file: str) -> str:
        return f"{self._folder}/{file}"

    def _real_path(self, event: Event) -> str:
        return os.path.realpath(self._path(event.file or ""))
