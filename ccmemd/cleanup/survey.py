"""What one `rm` would take, as the disk has it now, and whatever else relies on it."""

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from ..classify.decode import Decoder
from ..classify.facts import Known, look
from ..claude.files import Listing, list_files, list_folders
from ..disk.digests import digest_of
from ..disk.sighting import Presence
from ..disk.view import Disk
from ..index.read import Reader, Store
from ..locations import MOST_LINKS, is_within, path_and_parents
from ..projects.last_activity import Activity
from ..projects.project import Projects
from ..text.display import short_path


class RemovalTarget(NamedTuple):
    path: str  # as given to rm
    place: str  # the same, with the links above it resolved
    link_to: str | None  # set if it is a link, which is then all that goes
    listing: Listing

    @property
    def size(self) -> int:
        return sum(length for _, length, *_ in self.listing.files)


class Survey:
    """One look at the disk, shared by all the stores that are asked about."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.stores = reader.stores()
        self._disk = Disk()
        self._decoder = Decoder(self._disk, trust_home_devices=True)
        self._uses = list(self._find_uses())
        self.projects = Projects(reader)
        self.activity = Activity(reader, self._disk)

    def target(self, path: str) -> RemovalTarget:
        """What an `rm` of this path would take."""
        place = self._place(path)
        if stat.S_ISLNK(self._disk.lstat(place).st_mode):
            return RemovalTarget(
                path, place, self._disk.ask(place, os.readlink, place), Listing([], [])
            )
        return RemovalTarget(path, place, None, self._disk.ask(place, list_files, place))

    def obstacle(self, store: Store, target: RemovalTarget) -> str | None:
        """Why removing the target would take more than this store, if it would."""
        if target.listing.unreadable:
            return "part of it cannot be read"
        for point in self._disk.mounts:
            if is_within(point, target.place):
                return f"{short_path(point)} is a mount point"
        for place, folder, why in self._uses:
            if folder != store.folder and is_within(place, target.place):
                return why
        return None

    def in_the_way(self, store: Store) -> list[tuple[str, Presence]]:
        """Whatever stands at a path that the workspace had or could have. Mostly nothing."""
        paths = {claim.path for claim in self.reader.claims(store.id)} | {store.path}
        known = Known(store.name, [], sorted(filter(None, paths)))
        facts = look(known, self._disk, self._decoder)
        sightings = {claim.path: claim.sighting for claim in facts.claims} | facts.sightings
        found = ((path, sighting.presence) for path, sighting in sightings.items())
        return sorted((path, what) for path, what in found if what is not Presence.MISSING)

    def seal(self, store: Store, target: RemovalTarget) -> str:
        """A digest that changes with the files, the index's copies and the workspace's path."""
        copies = [(file.file, file.digest) for file in self.reader.files(store.id)]
        state = (
            self.reader.mark("recovery"),  # an index put back from a backup may have lost a pin
            store.folder,
            store.orphaned_since,
            store.notes_went_to,
            self.in_the_way(store),
            target.path,
            target.place,
            target.link_to,
            sorted(target.listing.files),
            copies,
        )
        return digest_of(ascii(state).encode())[:16]

    def _find_uses(self) -> Iterator[tuple[str, str, str]]:
        """Each place that a store needs, that store's folder, and the need in words."""
        known = {store.folder: store for store in self.stores}
        linked = {
            folder: self._route(folder)
            for folder, plain in self._project_stores()
            if folder not in known or known[folder].real_folder != plain or self._is_link(plain)
        }
        # Where the last scan found each store also covers those that cannot be looked at now.
        for store in self.stores:
            if store.kind.traits.is_default and store.real_folder:
                linked.setdefault(store.folder, []).append(store.real_folder)
        for folder, places in linked.items():
            who = known[folder].label if folder in known else short_path(folder)
            yield from ((place, folder, f"{who} uses it through a link") for place in places)
        for store in self.stores:
            if not store.kind.traits.is_default:
                for place in self._route(store.folder):
                    yield place, store.folder, f"the {store.kind} store {store.name} is inside it"
            elif store.exists and store.path:
                yield store.path, store.folder, f"the workspace {store.label} is inside it"
        folders = {store.id: store for store in self.stores}
        for file in self.reader.files(only_others=True):
            user = folders.get(file.store_id)
            if user and self._is_link(f"{user.folder}/{file.file}"):
                for place in self._route(f"{user.folder}/{file.file}"):
                    yield place, user.folder, f"{user.label} has a link to a file in it"

    def _project_stores(self) -> Iterator[tuple[str, str]]:
        """Each store's folder, and where it would be without links. A new one counts too."""
        for root in self.reader.roots():
            with contextlib.suppress(OSError):
                projects = self._disk.resolve(f"{root.path}/projects")
                for name in self._disk.ask(projects, list_folders, projects):
                    yield f"{root.path}/projects/{name}/memory", f"{projects}/{name}/memory"

    def _is_link(self, path: str) -> bool:
        with contextlib.suppress(OSError):
            return self._disk.is_link(path)
        return False

    def _place(self, path: str) -> str:
        return os.path.join(self._disk.resolve(os.path.dirname(path)), os.path.basename(path))

    def _route(self, path: str) -> list[str]:
        """Every link that is followed on the way to a path, and where it ends."""
        links: list[str] = []
        pending = [path]
        with contextlib.suppress(OSError):
            while pending and len(links) < MOST_LINKS:
                for place in map(self._place, path_and_parents(pending.pop())):
                    if place not in links and self._is_link(place):
                        links.append(place)
                        leads_to = self._disk.ask(place, os.readlink, place)
                        pending.append(os.path.join(os.path.dirname(place), leads_to))
            links.append(self._disk.resolve(path))
        return links
