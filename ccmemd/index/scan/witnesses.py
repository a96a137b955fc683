"""Keeping what was seen of each live workspace."""

import contextlib
import math
import os
import time
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, delete, func, select, update

from ...classify import trails
from ...classify.facts import Witness
from ...classify.verdict import Status
from ...claude import repository
from ...claude.kinds import Kind
from ...disk import system
from ...disk.sighting import Sighting, sight
from ...disk.view import Disk, Site
from ...text.times import DAY
from .. import bulk
from ..database import Index
from ..schema import file_events, scans, spans, stores, witnesses

_COLUMNS = (
    *("store_id", "path", "machine", "mount_point", "volume", "instance", "inode", "birth_ns"),
    *("remote", "root_commit", "main_checkout", "found_at", "leads", "searched_at"),
    *("replaced_at", "id"),
)
_IDENTIFY_SECONDS = 0.05
_FOLLOW_EMPTIED_FOR = 7 * DAY  # as long as a loss is news
_DEFAULT_KINDS = [kind for kind in Kind if kind.traits.is_default]


def load(connection: Connection, store_ids: list[int]) -> dict[int, list[Witness]]:
    """The witnesses of these stores, by store id and newest first."""
    query = select(*(witnesses.c[name] for name in _COLUMNS)).order_by(witnesses.c.id.desc())
    found: dict[int, list[Witness]] = {}
    for row in connection.execute(query.where(witnesses.c.store_id.in_(store_ids))).all():
        store_id, path, machine, point, volume, instance, inode, *rest = row
        site = Site(point, volume, instance)
        witness = Witness(path, machine, site, int(inode), *rest)
        witness = witness._replace(leads=tuple(witness.leads or ()))
        found.setdefault(store_id, []).append(witness)
    return found


def renew(
    connection: Connection,
    store_id: int,
    known: list[Witness],
    away: Sequence[Witness],
    sighting: Sighting,
    disk: Disk,
    now: float,
) -> None:
    """Witness a directory in place of what was seen at its path, except those that are `away`.

    A witness whose mount is absent stays, so that a stub on a bare mount point cannot erase it.
    So does this directory's own from before it left, while another may have notes in the store.
    """
    assert sighting.site
    seen = sighting.at, system.machine_id(), sighting.site, sighting.inode, sighting.birth
    followed = {witness.id for witness in away}
    current = known[0] if known and known[0].identity == seen else None
    seen_at = now
    for old in known:
        is_replaced = old.path == sighting.at and old.site.mount_point in disk.mounts
        if old is current or (old.identity == seen and away):
            at_rest = old._replace(found_at=None, leads=(), searched_at=None)
            if at_rest != old:
                save_trail(connection, at_rest)
        elif (is_replaced and old.id not in followed) or old.is_seen_in(sighting):
            its = witnesses.c.id == old.id
            if old.identity == seen:  # it is back after mere stand-ins, so its stay goes on
                seen_at = connection.scalar(select(witnesses.c.seen_at).where(its)) or now
            connection.execute(delete(witnesses).where(its))
    for old in away:
        if old.replaced_at is None:
            # The disk may date the arrival before a scan that did not see the newcomer yet.
            not_before = _last_change_before(connection, store_id, now)
            scanned_at = connection.scalar(select(func.max(scans.c.at))) or math.inf
            arrived_at = trails.arrival_time(sighting, old, disk, scanned_at)
            replaced_at = min(now, max(not_before, arrived_at))
            bulk.change(connection, witnesses, old.id, {"replaced_at": replaced_at})
    if current is None:
        values = {"store_id": store_id, "path": sighting.at, "machine": system.machine_id()}
        identity = {"inode": str(sighting.inode), "birth_ns": sighting.birth, "seen_at": seen_at}
        bulk.add(connection, witnesses, values | sighting.site._asdict() | identity)


def _last_change_before(connection: Connection, store_id: int, now: float) -> float:
    """When an earlier scan last recorded a change to a store's files, or 0."""
    is_earlier = (file_events.c.store_id == store_id) & (file_events.c.at < now)
    return connection.scalar(select(func.max(file_events.c.at)).where(is_earlier)) or 0


def has_newcomers_text(connection: Connection, store_id: int) -> bool:
    """Whether a store has had any new text since a second folder took its workspace's path.

    That counts a copy, which keeps its age, and a note that has gone, which an undo may bring back.
    """
    stays = select(witnesses.c.seen_at, witnesses.c.replaced_at).filter_by(store_id=store_id)
    first, *later = connection.execute(stays.order_by(witnesses.c.id))
    if not later:
        return False
    versions = select(file_events.c.at, file_events.c.mtime_ns, file_events.c.digest).where(
        file_events.c.store_id == store_id,
        file_events.c.at >= first.seen_at,
        file_events.c.file.is_not(None),
        file_events.c.event != "deleted",
    )
    earlier_texts: set[str | None] = set()
    later_texts: set[str | None] = set()
    for at, mtime_ns, digest in connection.execute(versions):
        is_later = at > later[0].seen_at or mtime_ns / 1e9 > (first.replaced_at or math.inf)
        (later_texts if is_later else earlier_texts).add(digest)
    return not later_texts <= earlier_texts


def save_trail(connection: Connection, witness: Witness) -> None:
    trail = {name: getattr(witness, name) for name in ("found_at", "leads", "searched_at")}
    connection.execute(update(witnesses).where(witnesses.c.id == witness.id).values(trail))


def paths_by_inode(connection: Connection, lost: list[Witness]) -> dict[int, list[str]]:
    inodes = witnesses.c.inode.in_([str(witness.inode) for witness in lost])
    query = select(witnesses.c.inode, witnesses.c.path).where(inodes)
    found: dict[int, list[str]] = {}
    for inode, path in connection.execute(query):
        found.setdefault(int(inode), []).append(path)
    return found


def follow_emptied(connection: Connection, disk: Disk) -> None:
    """Search for the workspaces that have left their paths since their stores lost every note.

    A store without files gets no verdict, so nothing else would find where its notes belong.
    """
    was_in_use = (spans.c.status == Status.EXISTING) & (spans.c.until == stores.c.since)
    query = select(stores.c.id).join(spans, spans.c.store_id == stores.c.id)
    query = query.where(
        stores.c.status == Status.REMOVED,
        stores.c.since > time.time() - _FOLLOW_EMPTIED_FOR,
        stores.c.kind.in_(_DEFAULT_KINDS),
        was_in_use,
    )
    emptied = list(connection.scalars(query))
    if not emptied:
        return
    latest = (known[0] for known in load(connection, emptied).values())
    lost = [witness for witness in latest if trails.has_left(witness, sight(disk, witness.path))]
    clues = trails.Clues([], paths_by_inode(connection, lost), lambda: parents(connection), True)
    for before, after in trails.trace(lost, disk, clues).items():
        if after != before:
            save_trail(connection, after)


def has_a_store(connection: Connection, paths: list[str]) -> bool:
    """Whether a project store that is still there was witnessed at one of these."""
    is_there = stores.c.kind.in_(_DEFAULT_KINDS) & (stores.c.status != Status.REMOVED)
    query = select(stores.c.id).join(witnesses).where(witnesses.c.path.in_(paths), is_there)
    return connection.scalar(query) is not None


def parents(connection: Connection) -> list[str]:
    """Every folder in which a workspace was witnessed."""
    return sorted({os.path.dirname(path) for path in connection.scalars(select(witnesses.c.path))})


def identify_repositories(index: Index) -> Iterator[None]:
    """Learn each live workspace's git identity. This runs git, so it follows the reconcile.

    It is learned again for a store whose notes have changed since: daily at most, once it has one.
    """
    learned = witnesses.c.identified_at
    has_none = witnesses.c.remote.is_(None) & witnesses.c.root_commit.is_(None)
    is_due = has_none | (learned < time.time() - DAY)
    outdated = learned.is_(None) | (stores.c.modified_at > learned) & is_due
    query = select(witnesses.c.id, witnesses.c.path).join(stores)
    stands_there = (stores.c.path == witnesses.c.path) & witnesses.c.searched_at.is_(None)
    query = query.where(outdated, stands_there, witnesses.c.found_at.is_(None))
    query = query.where(stores.c.status == Status.EXISTING)
    with index.write() as connection:
        pending = list(connection.execute(query))
    while pending:
        disk = Disk()
        deadline = time.monotonic() + _IDENTIFY_SECONDS
        results = []
        while pending and time.monotonic() < deadline:
            row = pending.pop()
            results.append((row, _identity(row.path, disk)))
        with index.write() as connection:
            for row, identity in results:
                bulk.change(
                    connection, witnesses, row.id, identity | {"identified_at": time.time()}
                )
        yield


def _identity(path: str, disk: Disk) -> dict[str, Any]:
    with contextlib.suppress(OSError):
        if disk.ask(path, os.path.exists, os.path.join(path, ".git")):
            remote, commit = disk.ask(path, repository.identify, path, extra_time=2)
            main = disk.ask(path, repository.named_main_checkout, path)
            identity = {"remote": remote, "root_commit": commit, "main_checkout": main}
            return {name: value for name, value in identity.items() if value}
    return {}
