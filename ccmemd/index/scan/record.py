"""The last step of a reconcile: write down what a look found, and only if it is new."""

import contextlib
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from ...classify.facts import Facts
from ...classify.rules import STILL_USED, standing_declaration, still_used
from ...classify.trails import CUT_SHORT
from ...classify.verdict import Reason, Status, Verdict
from ...claude.files import read_regular
from ...claude.settings import memory_folder
from ...disk.digests import fingerprint
from ...disk.sighting import Presence, sight
from ...disk.view import Disk
from ...locations import is_within
from .. import bulk, database
from ..schema import file_events, scans, spans, stores, tallies
from . import changes, witnesses
from .later_use import is_still_used
from .look import Look, is_owned, recorded_verdict
from .own_writes import OwnWrites

_COULD_NOT_LOOK = (Reason.OFFLINE, Reason.UNREADABLE)
_TALLIED = ("file_count", "note_count", "total_size_bytes", "modified_at")
_UPDATE_SPAN = update(spans).where(spans.c.store_id == bindparam("store"), spans.c.until.is_(None))


class VerdictChange(NamedTuple):
    """A store whose verdict, or the paths that it depends on, changed."""

    name: str
    previous: str | None
    verdict: Verdict


class Recorder:
    def __init__(self, connection: Connection, disk: Disk, found_by: str) -> None:
        self._connection = connection
        self._disk = disk
        self._found_by = found_by
        self._own_writes = OwnWrites(connection)
        self._now = database.now(connection)
        self._has_scanned = connection.scalar(select(scans.c.id).limit(1)) is not None

    def record(self, one: Look) -> VerdictChange | None:
        """Write down one look, and return the change if its verdict or evidence is new."""
        row = one.row
        store_id = row.id if row else self._add_store(one)
        values = self._files(one, store_id)
        # This waits for the file events, since the notes of this very look count.
        if one.verdict.reason is Reason.MISSING and is_still_used(self._connection, one):
            one.verdict = still_used(one.verdict)
        judged = self._verdict(one, store_id)
        if one.facts:
            judged |= self._evidence(one, one.facts, store_id)
        if not row or one.real_folder != row.real_folder:
            judged["real_folder"] = one.real_folder
        if one.excluded_by != (row.excluded_by if row else None):
            judged["excluded_by"] = one.excluded_by
        if values or judged:
            bulk.change(self._connection, stores, store_id, values | judged)
        return VerdictChange(one.place.name, row and row.status, one.verdict) if judged else None

    def _add_store(self, one: Look) -> int:
        values = {name: getattr(one.place, name) for name in ("kind", "name", "folder", "project")}
        values |= {"root_id": one.root.id, "owned": is_owned(one)}
        return bulk.add(self._connection, stores, values)

    def _files(self, one: Look, store_id: int) -> dict[str, Any]:
        """Record a store's files and their events, and return its columns to change."""
        row = one.row
        real = one.real_folder
        current = fingerprint((real, *one.listing))
        if row and row.fingerprint == current:
            return {}

        def read(path: str) -> bytes:
            return self._disk.ask(f"{real}/{path}", read_regular, f"{real}/{path}")

        before = changes.indexed(self._connection, store_id) if row else {}
        entries, events, settled = changes.compare(
            self._connection, store_id, before, one.listing, None if one.excluded_by else read
        )
        notes = {file: entry for file, entry in entries.items() if entry.is_note}
        values: dict[str, Any] = {
            "file_count": len(entries),
            "note_count": len(notes),
            "total_size_bytes": sum(entry.size for entry in entries.values()),
            "modified_at": self._own_writes.last_other_write(real or "", notes or entries),
        }
        if events or not row or any(values[name] != getattr(row, name) for name in _TALLIED):
            # The notes that a store already had at first sight are not changes.
            tally = {"store_id": store_id, "at": self._now}
            tally["changes"] = len(events) if row or self._has_scanned else 0
            bulk.add(self._connection, tallies, tally | values)
        # A replaced workspace's new notes are the newcomer's, and do not belong to the original.
        is_replaced = one.verdict.reason is Reason.REPLACED
        is_written = any(event["event"] != "deleted" for event in events)
        if is_written and not is_replaced and not self._shares_folder_with_new_store(one):
            values["relinked_to"] = None  # these changes have not reached the new store
        self._add_events(one, store_id, events, bool(entries))
        if real and one.listing.files:
            values["mount_point"] = self._disk.mount_of(real).point
        return values | {"fingerprint": current if settled else None}

    def _shares_folder_with_new_store(self, one: Look) -> bool:
        """Whether a relink made the new store a link to this one, so that both see each write."""
        if one.row and one.row.relinked_to:
            workspace = one.verdict.moved_to or one.row.relinked_to
            with contextlib.suppress(OSError):
                folder = self._disk.ask(workspace, memory_folder, one.place.root, workspace)
                return is_within(one.real_folder or "", self._disk.resolve(folder))
        return False

    def _add_events(
        self, one: Look, store_id: int, events: list[dict[str, Any]], has_files: bool
    ) -> None:
        had_files = bool(one.row and one.row.file_count)
        if has_files and not had_files:
            events.insert(0, changes.event(None, "created"))
        elif had_files and not has_files:
            events.append(changes.event(None, "deleted"))
        common = {"store_id": store_id, "at": self._now, "found_by": self._found_by}
        bulk.put(self._connection, file_events, [event | common for event in events])

    def _verdict(self, one: Look, store_id: int) -> dict[str, Any]:
        """Record a new verdict in the spans, and return the store's columns to change."""
        row = one.row
        verdict = one.verdict
        if row and verdict.status is Status.REMOVED:
            verdict = verdict._replace(evidence=row.evidence, path=row.path)
        if row and verdict == recorded_verdict(row):
            return {}
        now = max(self._now, row.since or 0) if row else self._now
        values: dict[str, Any] = verdict._asdict() | {"detail": verdict.detail or None}
        orphaned_since = row and row.orphaned_since
        if verdict.status is Status.ORPHANED:
            orphaned_since = orphaned_since or now
        elif verdict.reason not in _COULD_NOT_LOOK:
            orphaned_since = None
        values["orphaned_since"] = orphaned_since
        span = {name: values[name] for name in ("status", "reason", "evidence", "path", "moved_to")}
        span["orphaned_since"] = orphaned_since if verdict.status is Status.ORPHANED else None
        if row and row.status == verdict.status:
            if row.moved_to and verdict.moved_to:
                del span["moved_to"]  # a span is dated by the first move, so it keeps that one
            self._connection.execute(_UPDATE_SPAN, {"store": store_id, **span})
        else:
            if row:
                self._connection.execute(_UPDATE_SPAN, {"store": store_id, "until": now})
            bulk.add(self._connection, spans, {"store_id": store_id, "since": now, **span})
            values["since"] = now
            if verdict.status is Status.EXISTING:
                values["existing_at"] = now
        if row and row.relinked_to and self._outdates_relink(row, verdict):
            values["relinked_to"] = None
        return values

    def _outdates_relink(self, row: Any, verdict: Verdict) -> bool:
        """Whether a new verdict means that the store no longer counts as relinked."""
        if verdict.reason is Reason.PRESENT:
            return bool(row.reason != Reason.PRESENT)
        if row.reason == Reason.REPLACED and verdict.reason is not Reason.REPLACED:
            # The newcomer has gone too.
            later = file_events.c.id > (row.relinked_through or 0)
            written = (
                later & (file_events.c.store_id == row.id) & (file_events.c.event != "deleted")
            )
            if self._connection.scalar(select(file_events.c.id).where(written)):
                return True
        # After a further move, the store that has the copy asks for the relink, if there is one.
        moved_again = verdict.moved_to and row.moved_to not in (None, verdict.moved_to)
        places = [row.relinked_to, row.moved_to]
        return bool(moved_again) and not witnesses.has_a_store(self._connection, places)

    def _evidence(self, one: Look, facts: Facts, store_id: int) -> dict[str, Any]:
        """Record what was seen of the workspace, and return the store's columns to change."""
        self._witness(one, facts, store_id)
        values: dict[str, Any] = {}
        if facts.known.declaration:
            is_contradicted = one.verdict.detail == STILL_USED.detail
            standing = None if is_contradicted else standing_declaration(facts)
            if standing != facts.known.declaration:
                values["declaration"] = standing._asdict() if standing else None
        # The daemon watches these paths too, since a change there could change the verdict.
        paths = [claim.path for claim in facts.claims]
        if facts.decoding and not facts.claims:
            paths += [doubt.at for doubt in facts.decoding.doubts if doubt.at]
        watched = sorted(set(paths) - {one.verdict.path}) or None
        if watched != (one.row.concerns if one.row else None):
            values["concerns"] = watched
        return values

    def _witness(self, one: Look, facts: Facts, store_id: int) -> None:
        known = facts.known.witnesses
        for witness in one.traced:
            if witness not in known:
                witnesses.save_trail(self._connection, witness)
        path = one.verdict.path
        if one.verdict.status is not Status.EXISTING or not path:
            return
        seen = (claim.sighting for claim in facts.claims if claim.sighting.at == path)
        sighting = next(seen, None) or sight(self._disk, path)
        # A directory that was replaced stays known for as long as it is, or may be, found.
        # So does a deleted project, whose notes must not pass for the newcomer's.
        away = [w for w in one.traced if w.moved_to or w.searched_at == CUT_SHORT]
        away += [witness for witness in one.deleted if witness not in away]
        if sighting.presence is Presence.LIVE:
            witnesses.renew(
                self._connection, store_id, known, away, sighting, self._disk, self._now
            )
