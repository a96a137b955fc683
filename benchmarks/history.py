"""Two years of history for the benchmark home: `python -m benchmarks.history FOLDER`.

Playing them through scans would take hours, so the rows are written straight into the index, as
retention would have left them: a scan every 12 hours but for a few absences, 100 tallies a store,
and drives that come and go. Run `ccmemd scan` in the home first.
"""

import contextlib
import itertools
import random
import sqlite3
import sys
import time
from pathlib import Path

from ccmemd.text.times import DAY, HOUR, MINUTE

DAYS = 730
TALLIES = 100
_ABSENCES = (range(90, 104), range(300, 321), range(555, 560))  # days before now
_REASONS = {"EXISTING": "present", "ORPHANED": "missing", "UNRESOLVED": "offline"}


def add(home: Path) -> None:
    chance = random.Random(2)
    now = time.time()
    scans = [now - step * 12 * HOUR for step in range(DAYS * 2, 14, -1)]
    scans = [at for at in scans if not any((now - at) // DAY in days for days in _ABSENCES)]
    scans += [now - step * 15 * MINUTE for step in range(7 * 96, 0, -1)]
    moments = scans[: -7 * 96] + scans[-7 * 96 :: 48]
    index = home / ".local/share/ccmemd/index.db"
    with contextlib.closing(sqlite3.connect(f"{index.as_uri()}?mode=rw", uri=True)) as db, db:
        stores = db.execute("SELECT id, status, path, note_count, total_size_bytes FROM stores")
        spans = []
        tallies = []
        for store_id, status, path, notes, size in stores.fetchall():
            life = moments[max(0, chance.randrange(-300, len(moments) - TALLIES * 2)) :]
            spans += _spans(chance, store_id, status, path, life)
            busy = life[1 : chance.randrange(TALLIES, len(life))]
            for step, at in enumerate([life[0], *sorted(chance.sample(busy, TALLIES - 1))], 1):
                count = 1 + (notes - 1) * step // TALLIES
                changes = chance.randint(1, 4) * (at > scans[0])
                tallies.append((at, store_id, count, count, size * count // notes, at, changes))
        for table in ("scans", "spans", "tallies"):
            db.execute(f"DELETE FROM {table}")
        db.executemany("INSERT INTO scans (at) VALUES (?)", ((at,) for at in [*scans, now]))
        columns = "since, until, store_id, status, reason, evidence, path, orphaned_since"
        query = f"INSERT INTO spans ({columns}) VALUES (?, ?, ?, ?, ?, 'witnessed', ?, ?)"
        db.executemany(query, sorted(spans, key=lambda span: span[:1]))
        columns = "at, store_id, file_count, note_count, total_size_bytes, modified_at, changes"
        query = f"INSERT INTO tallies ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)"
        db.executemany(query, sorted(tallies))
        db.execute(
            """UPDATE stores SET (since, orphaned_since, existing_at) = (
                SELECT since, orphaned_since, since FROM spans
                WHERE store_id = stores.id AND until IS NULL
            ), modified_at = (SELECT max(at) FROM tallies WHERE store_id = stores.id)"""
        )


def _spans(
    chance: random.Random, store_id: int, last: str, path: str, life: list[float]
) -> list[tuple[object, ...]]:
    """One store in twenty is on a drive that is often away; one in ten was once an orphan."""
    detours = ["UNRESOLVED"] * 40 if store_id % 20 == 0 else ["ORPHANED"] * (chance.random() < 0.1)
    statuses = ["EXISTING", *(status for away in detours for status in (away, "EXISTING"))]
    statuses += [last] * (last != "EXISTING")
    starts = [life[0], *sorted(chance.sample(life[1:], len(statuses) - 1))]
    return [
        (
            *times,
            store_id,
            status,
            _REASONS[status],
            path,
            times[0] if status == "ORPHANED" else None,
        )
        for status, times in zip(statuses, itertools.pairwise([*starts, None]), strict=True)
    ]


if __name__ == "__main__":
    add(Path(sys.argv[1]).resolve())
