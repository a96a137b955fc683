"""Bringing the index in line with `exclude`: which stores are out, and hiding their old copies.

A withheld version keeps its content, under a column that no view shows. Taking the folder out of
`exclude` brings it back, and only `forget` erases it.
"""

import json
import math
from collections.abc import Sequence

from sqlalchemy import Connection, func, select, update

from ... import config as configuration
from ...config import Config
from ...projects.exclusion import Exclusion, Ruling, StoreFacts
from .. import bulk, database
from ..database import Index, get_mark, set_mark
from ..read import Reader, excluded, workspaces
from ..read.excluded import Applied
from ..schema import authors, file_events, files, prompts, stores
from ..write import reviews
from .look import Look

# A note that went unchanged while its store was excluded has its last version after all.
_COMPLETE_DELETIONS = """UPDATE file_events AS gone SET digest = (
        SELECT CASE WHEN (size, mtime_ns) = (gone.size, gone.mtime_ns) THEN digest END
        FROM file_events WHERE store_id = gone.store_id AND file = gone.file AND id < gone.id
        ORDER BY id DESC LIMIT 1)
    WHERE store_id = ? AND event = 'deleted' AND digest IS NULL AND withheld IS NULL"""


def catch_up(index: Index, *, may_release: bool = False, only_if_due: bool = False) -> None:
    """Judge every store and kept prompt by the config as it is now.

    An editor leaves the config empty or absent for a moment, so without `may_release` no folder
    is taken off the list. `only_if_due` spares the work unless the list or the sessions' folders
    have changed.
    """
    with index.write() as connection:
        before = Applied.from_json(get_mark(connection, excluded.MARK))
        folders = _folders(before, may_release=may_release)
        if not folders and not before.folders:
            return
        with Reader(index.file) as reader:
            launches = excluded.launch_count(reader)
            if only_if_due and (folders, launches) == (before.folders, before.launches):
                return
            exclusion = Exclusion(reader, Config(exclude=folders))
            has_grown = _judge_stores(connection, reader, exclusion)
            _judge_prompts(connection, reader, exclusion)
            seen = [launch.directory for launch in workspaces.launches(reader)]
            seen += [*folders, *(store.path for store in reader.stores() if store.path)]
            after = Applied(folders, exclusion.traces(seen, database.now(connection)), launches)
        if has_grown or set(folders) - set(before.folders):
            set_mark(connection, excluded.OUTDATED_TABLES_MARK, True)
        if after != before:
            set_mark(connection, excluded.MARK, after)


def mark_excluded(connection: Connection, index_file: str, looks: Sequence[Look]) -> None:
    """Set `excluded_by` on the looks of which no note may be kept, before any is read."""
    applied = Applied.from_json(get_mark(connection, excluded.MARK))
    folders = _folders(applied, may_release=False)
    if not folders:
        return
    with Reader(index_file) as reader:
        exclusion = Exclusion(reader, Config(exclude=folders))
        rulings = exclusion.rulings_for_stores([_facts(one) for one in looks])
    for one, ruling in zip(looks, rulings, strict=True):
        one.excluded_by = _origin_now(ruling) or (one.row.excluded_by if one.row else None)


def _folders(applied: Applied, *, may_release: bool) -> tuple[str, ...]:
    named = configuration.excluded_folders()
    if named is not None and (may_release or set(named) >= set(applied.folders)):
        return named
    return tuple(dict.fromkeys((*applied.folders, *(named or ()))))


def _facts(one: Look) -> StoreFacts:
    verdict = one.verdict
    others = [*verdict.candidates, verdict.moved_to, one.row and one.row.relinked_to]
    others += [witness.moved_to for witness in one.traced]
    path = verdict.path or one.place.workspace
    return StoreFacts(one.place.name, one.place.folder, one.real_folder, path, others)


def _origin_now(ruling: Ruling | None) -> str | None:
    return ruling.origin if ruling and ruling.holds_now else None


def _judge_stores(connection: Connection, reader: Reader, exclusion: Exclusion) -> bool:
    """Withhold and release versions, and return whether any has been withheld anew."""
    every = reader.every_store()
    rulings = exclusion.rulings_for_stores([StoreFacts.of(store) for store in every])
    with_withheld = excluded.last_withheld_events(reader)
    has_grown = False
    for store, ruling in zip(every, rulings, strict=True):
        until = ruling.until if ruling else -math.inf
        may_differ = bool(ruling) or store.folder in with_withheld
        has_hidden_any = may_differ and _withhold(connection, store.id, until)
        has_grown |= has_hidden_any
        origin = _origin_now(ruling)
        if has_hidden_any or origin != store.excluded_by:
            reviews.outdate(connection, [store.id])
        if origin != store.excluded_by:
            # Without its fingerprint and ctimes, the next look reads a released store's notes.
            bulk.change(connection, stores, store.id, {"excluded_by": origin, "fingerprint": None})
            its_files = update(files).where(files.c.store_id == store.id)
            connection.execute(its_files.values(ctime_ns=0))
        if origin:
            kept = update(files).where(files.c.store_id == store.id, files.c.digest.is_not(None))
            connection.execute(kept.values(digest=None))
    return has_grown


def _withhold(connection: Connection, store_id: int, until: float) -> bool:
    """Hide a store's versions up to a time and show the later ones. Returns whether it hid any."""
    events = file_events.c
    its_events = update(file_events).where(events.store_id == store_id)
    is_excluded = func.coalesce(events.mtime_ns, 0) / 1e9 <= until
    to_show = its_events.where(events.withheld.is_not(None), ~is_excluded)
    if connection.execute(to_show.values(digest=events.withheld, withheld=None)).rowcount:
        bulk.driver(connection).execute(_COMPLETE_DELETIONS, (store_id,))
    to_hide = its_events.where(events.digest.is_not(None), is_excluded)
    return bool(connection.execute(to_hide.values(withheld=events.digest, digest=None)).rowcount)


def _judge_prompts(connection: Connection, reader: Reader, exclusion: Exclusion) -> None:
    """Hide the prompts of the sessions that worked in an excluded folder or wrote to its store."""
    writers = select(prompts.c.session).select_from(
        prompts.join(authors, authors.c.prompt_id == prompts.c.id).join(file_events).join(stores)
    )
    wrote = stores.c.excluded_by.is_not(None) | file_events.c.withheld.is_not(None)
    sessions = {*connection.scalars(writers.where(wrote)), *exclusion.visitors}
    for session, directory, at in excluded.prompt_places(reader):
        if exclusion.has_folder(directory, at):
            sessions.add(session)
    listed = func.json_each(json.dumps(sorted(sessions))).table_valued("value")
    is_withheld = prompts.c.session.in_(select(listed))
    changed = update(prompts).where(prompts.c.is_withheld != is_withheld)
    connection.execute(changed.values(is_withheld=is_withheld))
