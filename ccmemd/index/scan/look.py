"""The first half of a reconcile: look at a batch of stores, and judge them."""

import contextlib
import errno
import functools
import os
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select

from ...classify import trails
from ...classify.decode import Decoder, silent, unreadable
from ...classify.facts import Declaration, Facts, Known, Witness, look, without_separated
from ...classify.likeness import is_copy_of
from ...classify.rules import judge
from ...classify.verdict import Doubt, Evidence, Reason, Status, Verdict, unresolved
from ...claude.files import MEMORY_INDEX, Listing, list_files, list_one_file
from ...claude.kinds import INNER_FOLDER, Kind
from ...claude.places import SESSION_NOTES, Place, team_place
from ...disk.sighting import Presence, sight
from ...disk.sync_tools import SyncTools
from ...disk.view import Disk, NoAnswer
from ...locations import is_within
from ...text.display import short_path
from ..bulk import driver
from ..schema import projects, recorded, stores
from . import witnesses
from .roots import Root

REMOVED = Verdict(Status.REMOVED, Reason.REMOVED)
# Unlike `!=`, this uses the index, and so does not read every store for each batch.
_OTHER_KINDS = "SELECT real_folder FROM stores WHERE kind < 'project' OR kind > 'project'"
_UNOWNED = Verdict(Status.EXISTING, Reason.PRESENT)


@dataclass(slots=True)
class Look:
    place: Place
    root: Root
    row: Any  # the store as last recorded, if it ever was
    real_folder: str | None
    listing: Listing
    trouble: Doubt | None = None  # why the store itself cannot be read
    facts: Facts | None = None
    verdict: Verdict = REMOVED
    traced: tuple[Witness, ...] = ()  # those that have left their path and are still followed


def place_of(row: Any, root: Root) -> Place:
    return Place(root.path, Kind(row.kind), row.name, row.folder, row.project)


class Looker:
    def __init__(self, connection: Connection, active: dict[str, Root]) -> None:
        self.disk = Disk()
        self._sync_tools = SyncTools(self.disk)
        self._connection = connection
        self._roots = active
        self._roots_by_id = {root.id: root for root in active.values()}
        self._projects: dict[str, str] = {}
        others = driver(connection).execute(_OTHER_KINDS)
        self._inner_stores = {os.fsdecode(folder) for (folder,) in others if folder}

    def list_stores(self, places: list[Place]) -> list[Look]:
        """List these stores, the team stores inside them, and any that share a real folder."""
        for place in places:
            if place.kind != Kind.PROJECT and place.folder != place.root:
                with contextlib.suppress(OSError):
                    self._inner_stores.add(self.disk.resolve(place.folder))
        looks: dict[str, Look] = {}
        while places := [place for place in places if place.folder not in looks]:
            folders = stores.c.folder.in_([place.folder for place in places])
            rows = {r.folder: r for r in self._connection.execute(select(stores).where(folders))}
            teams = []
            for place in places:
                looks[place.folder] = one = self._list(place, rows.get(place.folder))
                if team := self._team_inside(one):
                    looks[place.folder] = self._list(place, one.row)
                    teams.append(team)
            places = teams + self._aliases([looks[place.folder] for place in places])
        return [one for one in looks.values() if one.row or one.listing.files or one.trouble]

    def judge(self, looks: list[Look], hints: list[str], *, thorough: bool) -> None:
        decoder = Decoder(self.disk, trust_home_devices=True)
        present = [
            one for one in looks if one.listing.files or one.trouble or _is_link_into_workspace(one)
        ]
        lost = []
        for one, known in zip(present, self._load_known(present), strict=True):
            if known is None:
                one.verdict = unresolved(one.trouble) if one.trouble else _UNOWNED
                continue
            one.facts = facts = self._facts(one, known, decoder)
            one.verdict = verdict = judge(facts)
            if one.trouble:
                paths = (verdict.path,) if verdict.path else verdict.candidates
                one.verdict = unresolved(one.trouble, paths, verdict.evidence)
            elif verdict.status is not Status.EXISTING and _is_asleep(one, facts):
                one.verdict, one.facts = recorded_verdict(one.row), None
            elif verdict.reason is Reason.SYMLINK:
                one.verdict = trails.behind_link(facts, verdict, self.disk)
            elif left := _lost_witnesses(one, facts):
                lost.append((one, left))
        if lost:
            self._follow(lost, hints, thorough)
        for one in present:
            if self._has_stranger_since_relink(one):
                moved_to = one.row.relinked_to
                one.verdict = one.verdict._replace(reason=Reason.REPLACED, moved_to=moved_to)
            if not one.listing.files and not one.trouble:
                self._list_behind_dead_link(one)
        _protect_shared_folders([one for one in present if one.verdict is not REMOVED])

    def list_place(self, place: Place) -> tuple[str, Listing]:
        """Its real folder, and the files in it that belong to no other store."""
        real = self._resolve(place)
        if place.folder == place.root:
            return real, self.disk.ask(real, list_one_file, real, SESSION_NOTES)
        return real, self.disk.ask(real, list_files, real, self._others(place, real))

    def _list(self, place: Place, row: Any) -> Look:
        one = Look(place, self._roots[place.root], row, row and row.real_folder, Listing([], [""]))
        try:
            one.real_folder, one.listing = self.list_place(place)
            if one.listing.unreadable:
                one.trouble = unreadable(f"{place.folder}/{one.listing.unreadable[0]}".rstrip("/"))
        except NoAnswer as error:
            one.trouble = silent(error.filename)
        except OSError as error:
            if row or error.errno != errno.ELOOP:
                one.trouble = unreadable(place.folder)
        if row and row.file_count and not one.listing.files and not one.trouble:
            if row.mount_point and row.mount_point not in self.disk.mounts:
                detail = f"its notes are on {short_path(row.mount_point)}, which is not mounted"
                one.trouble, one.listing = Doubt(Reason.OFFLINE, detail), Listing([], [""])
        elif not row and one.trouble and place.kind != Kind.PROJECT and not one.listing.files:
            one.trouble = None  # only a guess at a store, in a folder that cannot be read
        return one

    def _list_behind_dead_link(self, one: Look) -> None:
        """Notes that are kept inside a workspace go along when it moves, though the link breaks."""
        if one.verdict.moved_to and one.real_folder:
            real = one.verdict.moved_to + one.real_folder[len(one.row.path) :]
            with contextlib.suppress(OSError):
                if self.disk.ask(real, os.path.isfile, f"{real}/{INNER_FOLDER}/{MEMORY_INDEX}"):
                    self._inner_stores.add(f"{real}/{INNER_FOLDER}")
                listing = self.disk.ask(real, list_files, real, self._inner_stores)
                if listing.files:
                    one.real_folder, one.listing = real, listing
                    return
        one.verdict = REMOVED

    def _resolve(self, place: Place) -> str:
        if place.kind != Kind.PROJECT:
            return self.disk.resolve(place.folder)
        # Nearly every store is two plain folders below `projects`, which is worth a short cut.
        if place.root not in self._projects:
            self._projects[place.root] = self.disk.resolve(f"{place.root}/projects")
        project = f"{self._projects[place.root]}/{place.name}"
        folder = f"{project}/memory"
        if self.disk.is_link(project) or self.disk.is_link(folder):
            return self.disk.resolve(place.folder)
        return folder

    def _others(self, place: Place, real: str) -> set[str]:
        if place.kind != Kind.CUSTOM:
            return self._inner_stores
        below = stores.c.real_folder.between(f"{real}/", f"{real}0")
        known = self._connection.scalars(select(stores.c.real_folder).where(below))
        return self._inner_stores | set(known)

    def _team_inside(self, one: Look) -> Place | None:
        if not one.place.kind.traits.is_left_by_a_move:
            return None
        if f"{INNER_FOLDER}/{MEMORY_INDEX}" not in [file[0] for file in one.listing.files]:
            return None
        self._inner_stores.add(f"{one.real_folder}/{INNER_FOLDER}")
        return team_place(one.place, f"{one.place.folder}/{INNER_FOLDER}")

    def _aliases(self, looks: list[Look]) -> list[Place]:
        reals = stores.c.real_folder.in_([one.real_folder for one in looks])
        columns = (stores.c[name] for name in ("root_id", "kind", "name", "folder", "project"))
        listed = {one.place.folder for one in looks}
        return [
            place_of(row, self._roots_by_id[row.root_id])
            for row in self._connection.execute(select(*columns).where(reals))
            if row.folder not in listed and row.root_id in self._roots_by_id
        ]

    def _load_known(self, looks: list[Look]) -> list[Known | None]:
        """What the index knows of each store's workspace; None if it has none."""
        execute = self._connection.execute
        names = [one.place.project or one.place.name for one in looks]
        seen = witnesses.load(self._connection, [one.row.id for one in looks if one.row])
        paths: dict[str, list[tuple[int, str]]] = {}
        for name, root_id, path in execute(select(recorded).where(recorded.c.name.in_(names))):
            paths.setdefault(name, []).append((root_id, path))
        with_cwd = select(projects.c.root_id, projects.c.name).where(projects.c.has_cwd)
        has_cwd = {tuple(row) for row in execute(with_cwd.where(projects.c.name.in_(names))).all()}
        result: list[Known | None] = []
        for one, name in zip(looks, names, strict=True):
            if not is_owned(one):
                result.append(None)
                continue
            root, declared = one.root, one.row and one.row.declaration
            # A remote store's sessions are recorded in whichever root ran them.
            mine = [p for r, p in paths.get(name, ()) if r == root.id or root.remote]
            result.append(
                Known(
                    one.place.project,
                    seen.get(one.row.id, []) if one.row else [],
                    list(dict.fromkeys(mine)),
                    Declaration(**declared) if declared else None,
                    (root.id, name) in has_cwd,
                )
            )
        return result

    def _facts(self, one: Look, known: Known, decoder: Decoder) -> Facts:
        """Signs of a sync tool are sought only where the workspace may be missing."""
        facts = look(known, self.disk, decoder)
        if one.place.kind.traits.is_named_after_workspace:
            facts = without_separated(facts, one.place.folder, self.disk)
        if any(claim.sighting.presence is Presence.LIVE for claim in facts.claims):
            return facts
        return facts._replace(shared_through=self._shared_through(one))

    def _shared_through(self, one: Look) -> str | None:
        """What shares a store, or a root that may record its sessions, with other machines."""
        roots = list(self._roots.values()) if one.root.remote else [one.root]
        if any(root.shared for root in roots):
            return "a root in shared_roots"
        folders = [*(root.real_path for root in roots), one.real_folder]
        tools = map(self._sync_tools.sharing, filter(None, folders))
        return next(filter(None, tools), None)

    def _follow(
        self, lost: list[tuple[Look, list[Witness]]], hints: list[str], thorough: bool
    ) -> None:
        wanted = [witness for _, left in lost for witness in left]
        namesakes = witnesses.paths_by_inode(self._connection, wanted)
        parents = functools.cache(lambda: witnesses.parents(self._connection))
        traced = trails.trace(wanted, self.disk, trails.Clues(hints, namesakes, parents, thorough))
        for one, left in lost:
            row = one.row
            followable = [traced[w] for w in left if not self._was_copied_back(one, traced[w])]
            if not followable:
                continue
            one.traced = tuple(followable)
            followed = [w for w in left if w.moved_to == row.moved_to and traced[w].moved_to]
            if followed and traced[followed[0]] in followable and row.reason == Reason.MOVED:
                owner = traced[followed[0]]  # a relink must not change who owns the notes
            else:
                written = max((file[2] for file in one.listing.files), default=0) / 1e9
                owner = trails.owner_of_notes(followable, written)
            others = [witness for witness in followable if witness.identity != owner.identity]
            one.verdict = trails.with_trail(one.verdict, owner, others, one.place, self.disk)

    def _was_copied_back(self, one: Look, witness: Witness) -> bool:
        """A copy in the original's place is the workspace, and the original a backup."""
        if one.verdict.status is Status.EXISTING and witness.moved_to:
            with contextlib.suppress(OSError):
                return self.disk.ask(witness.path, is_copy_of, witness.path, witness.moved_to)
        return False

    def _has_stranger_since_relink(self, one: Look) -> bool:
        """Whether another project has the path of one that was relinked to a clone or a copy."""
        row, path = one.row, one.verdict.path
        if not (row and row.relinked_to and one.facts and one.verdict.reason is Reason.PRESENT):
            return False
        if not one.place.kind.traits.is_named_after_workspace or path in (None, row.relinked_to):
            return False
        is_back = any(c.witness and c.witness.is_seen_in(c.sighting) for c in one.facts.claims)
        if row.reason == Reason.REPLACED or (row.status == Status.ORPHANED and not is_back):
            with contextlib.suppress(OSError):
                if sight(self.disk, row.relinked_to).presence is Presence.LIVE:
                    return not self.disk.ask(row.relinked_to, is_copy_of, path, row.relinked_to)
        return False


def _lost_witnesses(one: Look, facts: Facts) -> list[Witness]:
    if not one.row:
        return []
    lost = trails.lost_witnesses(facts, one.verdict, one.row.modified_at or 0)
    if one.verdict.status is Status.EXISTING and not one.row.file_count:
        # A folder that was replaced while the store was empty has no notes in it.
        return [witness for witness in lost if witness.replaced_at]
    return lost


def _is_link_into_workspace(one: Look) -> bool:
    """Whether a project's store was last seen to keep its notes inside its workspace."""
    workspace, real = one.row and one.row.path, one.real_folder
    if not (workspace and real and one.place.project and is_within(real, workspace)):
        return False
    return not is_within(one.root.real_path, workspace)


def is_owned(one: Look) -> bool:
    if one.row:
        return bool(one.row.owned)
    return one.place.project is not None or one.place.workspace is not None


def recorded_verdict(row: Any) -> Verdict:
    words = Status(row.status), Reason(row.reason), Evidence(row.evidence)
    return Verdict(*words, row.path, tuple(row.candidates or ()), row.moved_to, row.detail or "")


def _is_asleep(one: Look, facts: Facts) -> bool:
    """An idle automount says nothing new, so the last verdict stands."""
    if one.row is None or one.row.status in (None, Status.REMOVED):
        return False
    return any(claim.sighting.presence is Presence.ASLEEP for claim in facts.claims)


def _protect_shared_folders(looks: list[Look]) -> None:
    """A folder that a living store reaches through a link is in use, whatever its own name says."""
    in_use = {one.real_folder: one for one in looks if one.verdict.status is not Status.ORPHANED}
    for one in looks:
        verdict, user = one.verdict, in_use.get(one.real_folder)
        if verdict.status is Status.ORPHANED and user and not os.path.islink(one.place.folder):
            other = short_path(user.verdict.path or user.place.name)
            doubt = Doubt(Reason.COLLISION, f"{other} uses these notes through a link")
            paths = tuple(filter(None, (verdict.path, user.verdict.path)))
            one.verdict = unresolved(doubt, paths, verdict.evidence)
