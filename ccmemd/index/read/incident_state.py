"""The clobbers, guttings and credentials on record, and the queries that find them."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from .reader import Reader
from .rows import Event

if TYPE_CHECKING:
    from .journal import Stage

MARK = "guards"

Transition = tuple[str | None, str | None]  # digests before and after; None for no file


class IncidentState(NamedTuple):
    """The incidents on record, by store id. They are only numbers, so `forget` leaves them."""

    through: int  # the last file event that was looked at
    at: float
    clobbers: dict[int, tuple[int, float, int]]  # event, time, notes that have no entry
    new_secrets: dict[int, int]  # the latest event that brought a credential
    kept_secrets: dict[int, float]  # by the event that holds a credential, when it was taken out
    guttings: dict[int, int]  # by the event that holds the whole note, the one that gutted it

    def as_json(self) -> list[Any]:
        return [self.through, self.at, *(list(one.items()) for one in self[2:])]


def state(reader: Reader) -> IncidentState | None:
    saved = reader.mark(MARK)
    if not saved:
        return None
    saved += [()] * (len(IncidentState._fields) - len(saved))  # release 1.1 saved no guttings
    return IncidentState._make([*saved[:2], *map(dict, saved[2:])])


def last_event_id(reader: Reader) -> int:
    return reader.value("SELECT max(id) FROM file_events") or 0


def first_event_id(reader: Reader, store_id: int) -> int:
    return reader.value("SELECT min(id) FROM file_events WHERE store_id = ?", store_id) or 0


def event_before(reader: Reader, event: Event) -> Event | None:
    """The event of the same file that came before this one."""
    query = """SELECT * FROM v_events WHERE store_id = ? AND file = ? AND id < ?
        ORDER BY id DESC LIMIT 1"""
    return next(map(Event._make, reader.rows(query, event.store_id, event.file, event.id)), None)


def had_text_before(reader: Reader, event: Event) -> bool:
    """Whether the file of this event had the same content at an earlier one."""
    query = "SELECT 1 FROM file_events WHERE store_id = ? AND file = ? AND id < ? AND digest = ?"
    return bool(reader.value(query, event.store_id, event.file, event.id, event.digest))


def kept_events(reader: Reader, ids: list[int]) -> list[Event]:
    """The events with these ids whose content has been neither forgotten nor thinned away."""
    query = """SELECT * FROM v_events
        WHERE id IN (SELECT value FROM json_each(?)) AND digest IS NOT NULL ORDER BY id"""
    return list(map(Event._make, reader.rows(query, json.dumps(ids)))) if ids else []


def planned_transitions(reader: Reader, path: str) -> "dict[Transition, Stage]":
    """What plans did to the file at a real path, each with the stage of the latest such plan."""
    query = """SELECT "before", "after", state FROM steps JOIN operations o ON o.id = operation_id
        WHERE path = ? ORDER BY o.id"""
    from .journal import Stage  # the hook reads this module, and has no other use for the journal

    return {(before, after): Stage(stage) for before, after, stage in reader.rows(query, path)}
