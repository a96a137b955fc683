"""Taking content and names out of an index or a backup. The caller's functions say which.

A backup may have an older schema, so no statement uses a column that is newer than the journal.
"""

import json
import math
import zlib
from collections.abc import Callable

from sqlalchemy import ColumnElement, Connection, case, func, select, update

from ...claude.files import decode
from .. import contents
from ..schema import contents as kept
from ..schema import file_events as events
from ..schema import files, operations, steps, stores
from . import reviews

_SIDES = (steps.c.before, steps.c.after)


def drop_text(db: Connection, is_in: Callable[[str], bool]) -> None:
    """Drop every version, side of a step and reason for a pin that holds the text."""
    found = [
        digest for digest, data in db.execute(select(kept)) if is_in(decode(zlib.decompress(data)))
    ]
    doomed = select(func.json_each(json.dumps(found)).table_valued("value"))
    _unkeep_files(db, files.c.digest.in_(doomed))
    for column in (*contents.version_columns(db), *_SIDES):
        db.execute(update(column.table).where(column.in_(doomed)).values({column: None}))
    for reason in db.scalars(select(stores.c.pin_reason)).all():
        if reason and is_in(reason):
            db.execute(update(stores).where(stores.c.pin_reason == reason).values(pin_reason=None))


def drop_versions(db: Connection, folder: str, covers: Callable[[str, float], bool]) -> None:
    """Drop the versions in a store that `covers` takes, by a file's name and an event's id."""
    store = db.scalar(select(stores.c.id).where(stores.c.folder == folder))
    query = select(events.c.id, events.c.file).filter_by(store_id=store).order_by(events.c.id)
    last: dict[str, int] = {}
    for column in contents.version_columns(db):
        for number, file in db.execute(query.where(column.is_not(None))).all():
            last[file] = max(number, last.get(file, 0))
            if covers(file, number):
                db.execute(update(events).filter_by(id=number).values({column: None}))
    # A backup may know the note only under an earlier name.
    for path in db.scalars(select(files.c.path).filter_by(store_id=store)).all():
        if covers(path, last.get(path, math.inf)):
            _unkeep_files(db, files.c.store_id == store, files.c.path == path)


def edit_versions(db: Connection, folder: str, file: str, edit: Callable[[bytes], bytes]) -> None:
    store = db.scalar(select(stores.c.id).where(stores.c.folder == folder))
    past = (events.c.store_id == store) & (events.c.file == file)
    present = (files.c.store_id == store) & (files.c.path == file)
    columns = contents.version_columns(db)
    digests = select(files.c.digest).where(present).union(*(select(c).where(past) for c in columns))
    for old, data in db.execute(select(kept).where(kept.c.digest.in_(digests))).all():
        content = zlib.decompress(data)
        edited = edit(content)
        if edited != content:
            new = contents.keep(db, edited)
            for column in columns:
                db.execute(update(events).where(past, column == old).values({column: new}))
            _unkeep_files(db, present, files.c.digest == old)


def drop_undo_data(db: Connection, erases: Callable[[str, str, bytes, bool], bool]) -> None:
    """`erases` is given a step's path, a digest, its content, and whether a note has it too."""
    versioned = set(db.scalars(select(files.c.digest).union(select(events.c.digest))))
    for side in _SIDES:
        query = select(steps.c.path, kept).join_from(steps, kept, kept.c.digest == side)
        for path, digest, data in db.execute(query).all():
            if erases(path, digest, zlib.decompress(data), digest in versioned):
                this = update(steps).where(steps.c.path == path, side == digest)
                db.execute(this.values({side: None}))


def drop_names(
    db: Connection,
    erases_name: Callable[[str, str, float], bool],
    erases_path: Callable[[str], bool],
    edit_summary: Callable[[str], str],
) -> None:
    """Drop notes' names from the log, the reviews and the journal. One can give its note away."""
    _drop_file_names(db, erases_name)
    reviews.drop_names(db, erases_name)
    _drop_step_paths(db, erases_path)
    _edit_summaries(db, edit_summary)


def _drop_file_names(db: Connection, erases: Callable[[str, str, float], bool]) -> None:
    """A note keeps its history under a name such as forgotten-12.md."""
    folders = {row.id: row.folder for row in db.execute(select(stores.c.id, stores.c.folder))}
    stand_ins: dict[tuple[int, str], str] = {}
    last = {}
    query = select(*events.c["id", "store_id", "file", "old_file"]).order_by(events.c.id)
    for number, store, file, old_file in db.execute(query).all():
        for column, name, suffix in (("file", file, ""), ("old_file", old_file, "-old")):
            last[store, name] = number
            if name and erases(folders[store], name, number):
                new = stand_ins.setdefault((store, name), f"forgotten-{number}{suffix}.md")
                db.execute(update(events).filter_by(id=number).values({column: new}))
    # Only a backup still lists a file that is gone.
    for store, name in db.execute(select(files.c.store_id, files.c.path)).all():
        if erases(folders[store], name, last.get((store, name), math.inf)):
            this = update(files).prefix_with("OR REPLACE").filter_by(store_id=store, path=name)
            db.execute(this.values(path=stand_ins.get((store, name), "forgotten.md")))


def _drop_step_paths(db: Connection, erases: Callable[[str], bool]) -> None:
    stand_in = "/forgotten/note.md"
    blank = update(steps).values(path=stand_in, before=None, after=None, new_folders=None)
    blank = blank.values(source=case((steps.c.source.is_not(None), stand_in)))
    query = select(*steps.c["operation_id", "position", "path", "source", "new_folders"])
    for operation, position, path, source, folders in db.execute(query).all():
        if any(map(erases, filter(None, (path, source, *(folders or ()))))):
            db.execute(blank.filter_by(operation_id=operation, position=position))


def _edit_summaries(db: Connection, edit: Callable[[str], str]) -> None:
    for number, summary in db.execute(select(operations.c.id, operations.c.summary)).all():
        new = edit(summary)
        if new != summary:
            db.execute(update(operations).filter_by(id=number).values(summary=new))


def _unkeep_files(db: Connection, *which: ColumnElement[bool]) -> None:
    """Drop the kept content of files, so that the next scan keeps any that is still on disk."""
    holders = select(files.c.store_id).where(*which)
    db.execute(update(stores).where(stores.c.id.in_(holders)).values(fingerprint=None))
    db.execute(update(files).where(*which).values(digest=None, ctime_ns=0))
