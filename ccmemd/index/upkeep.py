"""Once a day: thin old records, and back the index up if something changed.

Spans are kept for good, and reports take their numbers from spans, tallies and scans.
"""

import math
import time
from collections.abc import Iterator

from sqlalchemy import Connection, bindparam, delete, select, text

from ..config import Config
from ..disk.digests import fingerprint
from ..text.times import DAY, HOUR, MINUTE
from . import backups, contents
from .database import Index, get_mark, set_mark
from .schema import scans

# With scans kept this close, every day that had a scan still has one, in any time zone.
_WIDEST_SCAN_GAP = 12 * HOUR
# Midnight in every time zone falls on a quarter hour, so daily figures survive the merging.
_QUARTER_HOUR = 15 * MINUTE

# An event that a later one had replaced by the cutoff. A deletion holds a note's last version.
_SUPERSEDED = """
    DELETE FROM file_events AS old WHERE at < :cutoff AND file IS NOT NULL AND event != 'deleted'
    AND (
        EXISTS (SELECT 1 FROM file_events new WHERE new.store_id = old.store_id
            AND new.file = old.file AND new.id > old.id AND new.at < :cutoff)
        OR id IN (SELECT earlier.id FROM file_events new JOIN file_events earlier
            ON earlier.store_id = new.store_id AND earlier.file = new.old_file
            WHERE earlier.id < new.id AND new.at < :cutoff))"""
_LONG_DELETED = """
    DELETE FROM file_events WHERE id IN (
        SELECT earlier.id FROM file_events gone JOIN file_events earlier
        ON earlier.store_id = gone.store_id AND earlier.file = gone.file AND earlier.id <= gone.id
        WHERE gone.event = 'deleted' AND gone.at < :cutoff)"""
_OLD_OPERATIONS = "DELETE FROM operations WHERE at < :cutoff AND state IN ('done', 'undone')"
_OLD_PROMPTS = "DELETE FROM prompts WHERE at < :cutoff"
_UNUSED_PROMPTS = (
    "UPDATE authors SET prompt_id = NULL WHERE prompt_id NOT IN (SELECT id FROM prompts)",
    """DELETE FROM prompts WHERE id NOT IN (
        SELECT prompt_id FROM authors WHERE prompt_id IS NOT NULL)""",
)
_REPEATED_REVIEWS = """DELETE FROM reviews WHERE id NOT IN (
    SELECT max(id) FROM reviews WHERE at < :cutoff GROUP BY store_id, file) AND at < :cutoff"""
_IDLE_READINGS = "DELETE FROM call_readings WHERE mtime_ns / 1e9 < :cutoff"
_READINGS_LAST = 60 * DAY  # a transcript that is resumed after that is read again, once
_QUARTERS = f"""
    SELECT max(id) AS id, sum(changes) AS changes, count(*) AS merged FROM tallies
    WHERE at < :cutoff GROUP BY store_id, CAST(at / {_QUARTER_HOUR} AS INTEGER)"""
_MERGE_TALLIES = (
    f"""UPDATE tallies SET changes = quarter.changes FROM ({_QUARTERS}) AS quarter
    WHERE quarter.id = tallies.id AND quarter.merged > 1""",
    f"DELETE FROM tallies WHERE at < :cutoff AND id NOT IN (SELECT id FROM ({_QUARTERS}))",
)
_WORTH_A_BACKUP = """
    SELECT (SELECT max(id) FROM file_events), (SELECT max(id) FROM spans),
        (SELECT max(seen_at) FROM witnesses), (SELECT max(id) FROM operations),
        (SELECT max(id) FROM reviews), (SELECT max(id) FROM prompts),
        (SELECT hex(group_concat(id || pinned || quote(pin_reason) || quote(declaration)))
            FROM stores WHERE pinned OR declaration IS NOT NULL)"""


def keep_up(index: Index, config: Config) -> Iterator[None]:
    with index.write() as connection:
        last = get_mark(connection, "thinned")
        if _is_due(last):
            # Ages count to the previous clean-up, so one scan under a wrong clock erases nothing.
            if last:
                thin(connection, config, min(last["at"], time.time()))
            set_mark(connection, "thinned", {"at": time.time()})
    yield
    with index.locked():
        with index.write() as connection:
            last = get_mark(connection, "backup")
            if not _is_due(last):
                return
            state = tuple(connection.execute(text(_WORTH_A_BACKUP)).one())
        if any(state) and fingerprint(state).hex() != (last and last["state"]):
            backups.make(index.file, backups.DAILY)
            with index.write() as connection:
                set_mark(
                    connection, "backup", {"at": time.time(), "state": fingerprint(state).hex()}
                )


def thin(connection: Connection, config: Config, now: float) -> None:
    def run(statement: str, keep: float) -> int:
        if keep == math.inf:
            return 0
        return connection.execute(text(statement), {"cutoff": now - keep}).rowcount

    _thin_scans(connection, now - config.retention_scans)
    for statement in _MERGE_TALLIES:
        run(statement, config.retention_scans)
    dropped = run(_SUPERSEDED, config.retention_versions)
    dropped += run(_OLD_OPERATIONS, config.retention_versions)
    if dropped + run(_LONG_DELETED, config.retention_deleted):
        contents.drop_unreferenced(connection)
    run(_OLD_PROMPTS, config.retention_versions)
    for statement in _UNUSED_PROMPTS:
        run(statement, 0)
    run(_REPEATED_REVIEWS, config.retention_versions)
    run(_IDLE_READINGS, _READINGS_LAST)


def _is_due(mark: dict[str, float] | None) -> bool:
    return not mark or abs(time.time() - mark["at"]) >= DAY


def _thin_scans(connection: Connection, cutoff: float) -> None:
    query = select(scans).where(scans.c.at < cutoff).order_by(scans.c.at, scans.c.id)
    old = connection.execute(query).all()
    needless = []
    kept_at = -math.inf
    for scan, following in zip(old, old[1:], strict=False):
        if following.at - kept_at <= _WIDEST_SCAN_GAP:
            needless.append({"needless": scan.id})
        else:
            kept_at = scan.at
    if needless:
        connection.execute(delete(scans).where(scans.c.id == bindparam("needless")), needless)
