"""Keeping each store's count of errors and warnings up with the index."""

import json
import time
import zlib
from collections import Counter
from collections.abc import Generator, Iterator, Sequence

from .. import __version__
from ..claude.files import MEMORY_INDEX
from ..index.database import Index
from ..index.read.reader import Reader
from ..index.values import to_sql
from . import running
from .counts import SETUP_MARK
from .findings import Check, Scope, Severity
from .subject import Subject
from .surroundings import Surroundings, seats

_SLICE_SECONDS = 0.035

# All that a store's findings rest on in the index. A listing has no fingerprint until it has
# settled; meanwhile each change adds a tally.
_STAMP = """CAST(printf('%s %s %s %s %s %s %s', ?1,
    CASE WHEN s.fingerprint IS NULL THEN (SELECT max(id) FROM tallies WHERE store_id = s.id)
        ELSE hex(s.fingerprint) END,
    s.status, s.reason, s.path, s.candidates, s.relinked_to) AS BLOB)"""
_OUTDATED = f"""
    SELECT s.id, {_STAMP} FROM stores s LEFT JOIN checkups c ON c.store_id = s.id
    WHERE c.stamp IS NOT {_STAMP} AND s.root_id IN (SELECT id FROM roots WHERE active)"""
# A result for a store that has changed again meanwhile is dropped.
_SAVE = f"""
    INSERT INTO checkups SELECT s.id, {_STAMP}, ?4, ?5, ?6, ?7, CASE WHEN ?8 THEN ?9 END
    FROM stores s WHERE s.id = ?2 AND {_STAMP} = CAST(?3 AS BLOB)
    ON CONFLICT (store_id) DO UPDATE SET stamp = excluded.stamp,
        note_errors = ?4, note_warnings = ?5,
        place_errors = ?6, place_warnings = ?7,
        overflow = CASE WHEN ?8 THEN coalesce(overflow, ?9) WHEN ?8 IS NULL THEN overflow END"""
_SAVE_PLACE = "UPDATE checkups SET place_errors = ?, place_warnings = ? WHERE store_id = ?"
_SAVE_MARK = "INSERT OR REPLACE INTO marks (name, value) VALUES (?, ?)"
_PLACE_COUNTS = """
    SELECT store_id, place_errors, place_warnings FROM checkups
    WHERE place_errors OR place_warnings"""

Row = tuple[object, ...]


def catch_up(index: Index, *, everything: bool) -> Iterator[None]:
    """Recheck the stores that changed; with `everything`, also where every store stands."""
    checks = [c for c in running.every_check() if c.severity is not Severity.ADVICE]
    # Another release, or another set of checks, may count differently.
    edition = zlib.crc32(repr([__version__, *(check[:2] for check in checks)]).encode())
    with Reader() as reader:
        around, clock = Surroundings(reader), _Clock()
        rows: list[Row] = []
        outdated = dict(reader.rows(_OUTDATED, edition))
        for store_id, stamp in outdated.items():
            counts = yield from _check(store_id, around, checks, clock)
            rows.append((edition, store_id, to_sql(stamp), *counts, str(time.time_ns())))
            if clock.is_up():
                _save(index, _SAVE, rows)
                yield from clock.pause()
        _save(index, _SAVE, rows)
        if everything or outdated:
            yield from _check_places(index, around, checks, outdated, clock, everything)
        if everything:
            yield
            _check_setup(index, around, checks)


class _Clock:
    def __init__(self) -> None:
        self._deadline = time.monotonic() + _SLICE_SECONDS

    def is_up(self, grace: float = 0) -> bool:
        return time.monotonic() > self._deadline + grace

    def pause(self) -> Iterator[None]:
        yield
        self._deadline = time.monotonic() + _SLICE_SECONDS


def _check(
    store_id: int, around: Surroundings, checks: list[Check], clock: _Clock
) -> Generator[None, None, Row]:
    store = around.reader.store(store_id)
    if store is None or store.is_removed:
        return 0, 0, 0, 0, False
    subject, counts = Subject(store, around), Counter[Severity]()
    for results in running.check_notes(subject, checks):
        if results:
            counts.update(check.severity for check, _ in results)
        # With a little grace, a small store ends first, and the pause saves what is done.
        if clock.is_up(grace=0.005):
            yield from clock.pause()
    place_checks = running.of_scope(checks, Scope.PLACE)
    place = _count(running.check_place(running.seat_of(store), around, place_checks))
    is_unknown = subject.digests.get(MEMORY_INDEX, "") is None
    overflows = None if is_unknown else subject.loaded.first_dropped is not None
    return counts[Severity.ERROR], counts[Severity.WARNING], *place, overflows


def _check_places(
    index: Index,
    around: Surroundings,
    checks: list[Check],
    done: dict[int, str],
    clock: _Clock,
    everything: bool,
) -> Iterator[None]:
    """These rest on the disk and on other stores, so they change while a store stays the same."""
    reader, place_checks = around.reader, running.of_scope(checks, Scope.PLACE)
    before = {row[0]: row[1:] for row in reader.rows(_PLACE_COUNTS)}
    if everything:
        wanted = seats(reader)
    else:
        folders = f"SELECT real_folder FROM stores WHERE id IN ({', '.join(map(str, done))})"
        wanted = seats(reader, f"real_folder IN ({folders})")
    rows: list[Row] = []
    for seat in wanted:
        if seat.id in done:
            continue
        results = running.check_place(seat, around, place_checks)
        if (results or seat.id in before) and (counts := _count(results)) != before.get(seat.id):
            rows.append((*counts, seat.id))
        if clock.is_up():
            _save(index, _SAVE_PLACE, rows)
            yield from clock.pause()
    _save(index, _SAVE_PLACE, rows)


def _check_setup(index: Index, around: Surroundings, checks: list[Check]) -> None:
    counts = _count(running.check_setup(around, checks))
    if counts != tuple(around.reader.mark(SETUP_MARK) or (0, 0)):
        _save(index, _SAVE_MARK, [(SETUP_MARK, json.dumps(counts))])


def _count(results: Sequence[tuple[Check, object]]) -> tuple[int, int]:
    errors = sum(check.severity is Severity.ERROR for check, _ in results)
    return errors, len(results) - errors


def _save(index: Index, statement: str, rows: list[Row]) -> None:
    if rows:
        with index.write() as connection:
            connection.exec_driver_sql(statement, rows)
        rows.clear()
