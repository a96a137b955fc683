"""What is known about one store's workspace, and the look at the disk that completes it."""

import contextlib
from typing import NamedTuple

from ..claude.names import flatten, is_decodable
from ..claude.settings import own_custom_folder
from ..disk.sighting import Presence, Sighting, sight
from ..disk.view import Disk, Site
from ..locations import is_within
from .decode import Decoder, Decoding
from .search import is_in_trash
from .verdict import Evidence, Reason


class Witness(NamedTuple):
    """A directory at which a store was once judged EXISTING."""

    path: str
    machine: str
    site: Site
    inode: int
    birth: int | None
    remote: str | None = None
    root_commit: str | None = None
    main_checkout: str | None = None
    # What the last search found, once it has left its path.
    found_at: str | None = None
    leads: tuple[str, ...] = ()
    searched_at: float | None = None
    replaced_at: float | None = None  # when another directory arrived at its path
    id: int = 0  # a directory that left its path and came back has one for each time

    @property
    def identity(self) -> tuple[str, str, Site, int, int | None]:
        return self.path, self.machine, self.site, self.inode, self.birth

    @property
    def moved_to(self) -> str | None:
        """A folder in the trash is deleted, but its place is kept to notice when it leaves."""
        return None if self.found_at is None or is_in_trash(self.found_at) else self.found_at

    def is_seen_in(self, sighting: Sighting) -> bool:
        """The very same directory, wherever it is now. Inodes are reused, so birth must agree."""
        return (
            self.birth is not None
            and (self.inode, self.birth) == (sighting.inode, sighting.birth)
            and sighting.site is not None
            and self.site.volume == sighting.site.volume
        )


class Declaration(NamedTuple):
    """What the user said with `resolve`: the workspace is at `path`, or is gone."""

    path: str | None
    gone: bool
    live: list[str] | None = None  # what was alive when it was given, and so cannot contradict it


class Known(NamedTuple):
    """What the index holds."""

    name: str | None  # None where the name says nothing about the workspace
    witnesses: list[Witness]  # newest first
    recorded: list[str]
    declaration: Declaration | None = None
    has_transcript_cwd: bool = False


class Claim(NamedTuple):
    path: str
    evidence: Evidence
    sighting: Sighting
    witness: Witness | None = None


class Facts(NamedTuple):
    known: Known
    claims: list[Claim]
    decoding: Decoding | None  # not needed while a claim is alive, unless there is a declaration
    sightings: dict[str, Sighting]  # of the decoded candidates and the declared path
    sign_of_sharing: str | None = None  # why the store may be another machine's, as a clause


def look(known: Known, disk: Disk, decoder: Decoder) -> Facts:
    """See what stands at each path that a workspace had, or that its store's name could mean."""
    claims = [Claim(w.path, Evidence.WITNESSED, sight(disk, w.path), w) for w in known.witnesses]
    witnessed = {witness.path for witness in known.witnesses}
    claims += [
        Claim(path, Evidence.RECORDED, sight(disk, path))
        for path in known.recorded
        if path not in witnessed
    ]
    live = {claim.sighting.at for claim in claims if claim.sighting.presence is Presence.LIVE}
    decoding = None
    paths = []
    if (len(live) != 1 or known.declaration) and known.name and is_decodable(known.name):
        decoding = _decode(known.name, claims, decoder)
        paths = decoding.live + decoding.missing
    if known.declaration and known.declaration.path:
        paths.append(known.declaration.path)
    return Facts(known, claims, decoding, {path: sight(disk, path) for path in paths})


def without_separated(facts: Facts, store_folder: str, disk: Disk) -> Facts:
    """The facts without those folders of a shared name whose own settings name another store."""
    sightings = {claim.path: claim.sighting for claim in facts.claims}
    if not sightings and facts.decoding:
        sightings = {path: facts.sightings[path] for path in facts.decoding.live}
    if len(sightings) < 2:
        return facts
    separated = set()
    for path, sighting in sightings.items():
        if sighting.presence is Presence.LIVE:
            with contextlib.suppress(OSError):
                folder = disk.ask(path, own_custom_folder, path)
                if folder and not is_within(disk.resolve(store_folder), disk.resolve(folder)):
                    separated.add(path)
    if separated == sightings.keys():
        separated.remove(min(separated))  # a store needs one workspace, even if nothing loads it
    decoding = facts.decoding
    if decoding:
        decoding = decoding._replace(live=[one for one in decoding.live if one not in separated])
    claims = [claim for claim in facts.claims if claim.path not in separated]
    return facts._replace(claims=claims, decoding=decoding)


def _decode(name: str, claims: list[Claim], decoder: Decoder) -> Decoding:
    decoding = decoder.decode(name)
    if any(doubt.reason is Reason.UNREADABLE for doubt in decoding.doubts):
        # A folder that can be passed but not listed must not hide a twin beside a claim.
        for anchor in {c.sighting.at for c in claims if c.sighting.presence is Presence.MISSING}:
            if name.startswith(flatten(anchor) + "-"):
                twins = decoder.decode(name, anchor).live
                decoding.live.extend(twin for twin in twins if twin not in decoding.live)
    return decoding
