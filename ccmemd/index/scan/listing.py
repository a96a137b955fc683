"""The first step of a reconcile: list the files of a batch of stores."""

import contextlib
import errno
import os
from typing import Any

from sqlalchemy import Connection, select

from ...classify.decode import silent, unreadable
from ...classify.verdict import Doubt, Reason
from ...claude.files import MEMORY_INDEX, Listing, list_files, list_one_file
from ...claude.kinds import INNER_FOLDER
from ...claude.places import SESSION_NOTES, Place, team_place
from ...disk.view import Disk, NoAnswer
from ...text.display import short_path
from ..bulk import driver
from ..schema import stores
from .look import REMOVED, Look, place_of
from .roots import Root

# Unlike `!=`, this uses the index, and so does not read every store for each batch.
_OTHER_KINDS = "SELECT real_folder FROM stores WHERE kind < 'project' OR kind > 'project'"
_NOT_LISTED = Listing([], [""])  # its whole folder is unreadable, so no file counts as deleted


class StoreLister:
    def __init__(self, connection: Connection, active: dict[str, Root], disk: Disk) -> None:
        self._connection = connection
        self._disk = disk
        self._roots = active
        self._roots_by_id = {root.id: root for root in active.values()}
        self._projects: dict[str, str] = {}  # by root, where its `projects` folder really is
        others = driver(connection).execute(_OTHER_KINDS)
        self._inner_stores = {os.fsdecode(folder) for (folder,) in others if folder}

    def list_stores(self, places: list[Place]) -> list[Look]:
        """List these stores, the team stores inside them, and any that share a real folder."""
        for place in places:
            if not place.kind.traits.is_default and place.folder != place.root:
                with contextlib.suppress(OSError):
                    self._inner_stores.add(self._disk.resolve(place.folder))
        looks: dict[str, Look] = {}
        while places:
            folders = stores.c.folder.in_([place.folder for place in places])
            rows = {r.folder: r for r in self._connection.execute(select(stores).where(folders))}
            related = []
            for place in places:
                one = self._list(place, rows.get(place.folder))
                team = self._team_inside(one)
                if team:
                    one = self._list(place, one.row)  # again, without the team's files
                    related.append(team)
                looks[place.folder] = one
            related += self._aliases([looks[place.folder] for place in places])
            places = [place for place in related if place.folder not in looks]
        return [one for one in looks.values() if one.row or one.listing.files or one.trouble]

    def list_place(self, place: Place) -> tuple[str, Listing]:
        """A store's real folder, and the files in it that belong to no other store."""
        real = self._resolve(place)
        if place.folder == place.root:
            return real, self._disk.ask(real, list_one_file, real, SESSION_NOTES)
        return real, self._disk.ask(real, list_files, real, self._others(place, real))

    def _list(self, place: Place, row: Any) -> Look:
        one = Look(place, self._roots[place.root], row, row and row.real_folder, _NOT_LISTED)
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
            if row.mount_point and row.mount_point not in self._disk.mounts:
                detail = f"its notes are on {short_path(row.mount_point)}, which is not mounted"
                one.trouble = Doubt(Reason.OFFLINE, detail)
                one.listing = _NOT_LISTED
        elif not row and one.trouble and not place.kind.traits.is_default and not one.listing.files:
            one.trouble = None  # only a guess at a store, in a folder that cannot be read
        return one

    def list_behind_dead_link(self, one: Look) -> None:
        """Notes that are kept inside a workspace go along when it moves, though the link breaks."""
        if one.verdict.moved_to and one.real_folder:
            real = one.verdict.moved_to + one.real_folder[len(one.row.path) :]
            with contextlib.suppress(OSError):
                if self._disk.ask(real, os.path.isfile, f"{real}/{INNER_FOLDER}/{MEMORY_INDEX}"):
                    self._inner_stores.add(f"{real}/{INNER_FOLDER}")
                listing = self._disk.ask(real, list_files, real, self._inner_stores)
                if listing.files:
                    one.real_folder = real
                    one.listing = listing
                    return
        one.verdict = REMOVED

    def _resolve(self, place: Place) -> str:
        if not place.kind.traits.is_default:
            return self._disk.resolve(place.folder)
        # Nearly every store is two plain folders below `projects`, which is worth a short cut.
        if place.root not in self._projects:
            self._projects[place.root] = self._disk.resolve(f"{place.root}/projects")
        project = f"{self._projects[place.root]}/{place.name}"
        folder = f"{project}/memory"
        if self._disk.is_link(project) or self._disk.is_link(folder):
            return self._disk.resolve(place.folder)
        return folder

    def _others(self, place: Place, real: str) -> set[str]:
        """The folders that may lie inside a store and are stores of their own."""
        if not place.kind.traits.is_placed_by_a_setting:
            return self._inner_stores
        below = stores.c.real_folder.between(f"{real}/", f"{real}0")
        known = self._connection.scalars(select(stores.c.real_folder).where(below))
        return self._inner_stores | set(known)

    def _team_inside(self, one: Look) -> Place | None:
        if not one.place.kind.traits.is_left_by_a_move:
            return None
        if f"{INNER_FOLDER}/{MEMORY_INDEX}" not in (name for name, *_ in one.listing.files):
            return None
        self._inner_stores.add(f"{one.real_folder}/{INNER_FOLDER}")
        return team_place(one.place, f"{one.place.folder}/{INNER_FOLDER}")

    def _aliases(self, looks: list[Look]) -> list[Place]:
        """The other stores that lead to the same real folders through links."""
        reals = stores.c.real_folder.in_([one.real_folder for one in looks])
        columns = (stores.c[name] for name in ("root_id", "kind", "name", "folder", "project"))
        listed = {one.place.folder for one in looks}
        return [
            place_of(row, self._roots_by_id[row.root_id])
            for row in self._connection.execute(select(*columns).where(reals))
            if row.folder not in listed and row.root_id in self._roots_by_id
        ]
