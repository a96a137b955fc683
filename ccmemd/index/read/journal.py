"""The operations that changed a user's files, and their steps."""

import json
from enum import StrEnum
from typing import NamedTuple

from ...text.times import iso
from .reader import Reader
from .relinks import Bond

LAST_APPLIED_MARK = "last_applied_operation"

IMPORT_VERB = "Import"  # with which the summary of an import begins
LATE_TRANSCRIPTS = "Move transcripts by relink.auto: "  # in a summary, before the store's label


class Stage(StrEnum):
    APPLYING = "applying"
    DONE = "done"
    UNDOING = "undoing"
    UNDONE = "undone"


_STATES = {
    Stage.APPLYING: "interrupted",
    Stage.DONE: "done",
    Stage.UNDOING: "half undone",
    Stage.UNDONE: "undone",
}


class Relink(NamedTuple):
    store_id: int
    before: str | None  # the workspace that it was relinked to
    after: str | None
    folder: str | None = None  # of the store that takes the notes; release 1.0.0 did not say
    bond: str = Bond.MOVED
    is_automatic: bool = False
    # For a replaced workspace: its last file event, and the time in which it had the path.
    through: int | None = None
    since: float | None = None
    until: float | None = None


class Operation(NamedTuple):
    id: int
    summary: str
    at: float
    stage: Stage
    relinks: list[Relink]
    is_automatic: bool  # nobody typed a command for it

    @property
    def was_interrupted(self) -> bool:
        return self.stage in (Stage.APPLYING, Stage.UNDOING)

    @property
    def state(self) -> str:
        """Its stage, in the words that a user reads."""
        return _STATES[self.stage]

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "at": iso(self.at),
            "automatic": self.is_automatic,
            "state": self.state.replace(" ", "-"),
            "summary": self.summary,
        }


class StepRow(NamedTuple):
    path: str
    source: str | None = None
    link_to: str | None = None
    mode: int = 0
    before: str | None = None
    before_mtime_ns: int | None = None
    after: str | None = None
    after_mtime_ns: int | None = None
    origin: str | None = None
    needs_no_review: bool = False


def _operations(reader: Reader, condition: str, *values: object, most: int = -1) -> list[Operation]:
    """The operations that meet a condition, newest first."""
    query = f"""SELECT id, summary, at, state, relinks, is_automatic FROM operations
        WHERE {condition} ORDER BY id DESC LIMIT {most}"""
    found = []
    for number, summary, at, stage, relinks, is_automatic in reader.rows(query, *values):
        listed = [Relink(*one) for one in json.loads(relinks or "[]")]
        found.append(Operation(number, summary, at, Stage(stage), listed, bool(is_automatic)))
    return found


def _newest(reader: Reader, condition: str, *values: object) -> Operation | None:
    return next(iter(_operations(reader, condition, *values, most=1)), None)


def all_operations(reader: Reader) -> list[Operation]:
    """Every operation on record, newest first."""
    return _operations(reader, "TRUE")


def operation_by_id(reader: Reader, number: int) -> Operation | None:
    return _newest(reader, "id = ?", number)


def last_operation(reader: Reader, *, asked_for: bool = False) -> Operation | None:
    """The newest operation that is not undone; with `asked_for`, the newest of the user's own."""
    return _newest(reader, "state != 'undone' AND NOT (? AND is_automatic)", asked_for)


def last_applied(reader: Reader) -> Operation | None:
    """The operation that the last plan made, completed or undid. It need not be the newest."""
    return _newest(reader, "id = ?", reader.mark(LAST_APPLIED_MARK))


def standing_after(reader: Reader, number: int) -> list[Operation]:
    """The operations after this one that are not undone, newest first."""
    return _operations(reader, "id > ? AND state != 'undone'", number)


def last_writer(reader: Reader, path: str) -> Operation | None:
    """The newest operation that changed a file and is not undone."""
    condition = "state != 'undone' AND id IN (SELECT operation_id FROM steps WHERE path = ?)"
    return _newest(reader, condition, path)


def steps_of(reader: Reader, operation: int) -> list[StepRow]:
    columns = ", ".join(f'"{name}"' for name in StepRow._fields)
    query = f"SELECT {columns} FROM steps WHERE operation_id = ? ORDER BY position"
    return list(map(StepRow._make, reader.rows(query, operation)))


def created_files(reader: Reader, stage: Stage) -> dict[tuple[str, str], float]:
    """By path and digest, when each file was last created by an operation at this stage."""
    query = """SELECT path, "after", at FROM steps JOIN operations o ON o.id = operation_id
        WHERE state = ? AND "after" IS NOT NULL AND before_mtime_ns IS NULL ORDER BY o.id"""
    return {(path, digest): at for path, digest, at in reader.rows(query, stage)}


def undone_arrivals(reader: Reader) -> dict[float, list[StepRow]]:
    """The steps of each undone operation from another machine, by the time that it began.

    A time, unlike an id, is not given out again by an index that was put back from a backup.
    """
    query = """SELECT o.at, s.path, s."before" FROM operations o
        JOIN steps s ON s.operation_id = o.id WHERE o.state = 'undone' AND s.origin IS NOT NULL"""
    found: dict[float, list[StepRow]] = {}
    for at, path, before in reader.rows(query):
        found.setdefault(at, []).append(StepRow(path, before=before))
    return found


def undone_imports(reader: Reader) -> dict[float, list[StepRow]]:
    """The steps of each undone import, by the time that it began."""
    query = """SELECT o.at, s.path, s."before", s."after" FROM operations o
        JOIN steps s ON s.operation_id = o.id WHERE o.state = 'undone' AND o.summary GLOB ?"""
    found: dict[float, list[StepRow]] = {}
    for at, path, before, after in reader.rows(query, f"{IMPORT_VERB} *"):
        found.setdefault(at, []).append(StepRow(path, before=before, after=after))
    return found


def undone_contents(reader: Reader, path: str) -> set[str]:
    """Digests of what the operations that were undone had written to a file."""
    query = """SELECT s."after" FROM operations o JOIN steps s ON s.operation_id = o.id
        WHERE o.state = 'undone' AND s.path = ?"""
    return {digest for (digest,) in reader.rows(query, path)}


def files_moved_in(reader: Reader) -> dict[str, float]:
    """By path, when an operation that still stands last moved a file there."""
    query = """SELECT path, at FROM steps JOIN operations o ON o.id = operation_id
        WHERE state = ? AND source IS NOT NULL ORDER BY o.id"""
    return dict(reader.rows(query, Stage.DONE))


def last_interrupted(reader: Reader) -> Operation | None:
    """The latest operation or undo, if it has not ended. It may still be running."""
    latest = (last_applied(reader), last_operation(reader))
    return next((one for one in latest if one and one.was_interrupted), None)


def undone_moves(reader: Reader) -> set[str]:
    """The files that an operation had moved away, and its undo has brought back."""
    query = """SELECT source FROM operations o JOIN steps s ON s.operation_id = o.id
        WHERE o.state = 'undone' AND source IS NOT NULL"""
    return {source for (source,) in reader.rows(query)}
