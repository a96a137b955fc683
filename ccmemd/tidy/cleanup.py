"""Which stores may be offered for removal. Nothing here deletes anything."""

import os
import time
from typing import NamedTuple

from .. import secrets
from ..claude import notes
from ..claude.files import MEMORY_INDEX, as_text
from ..claude.places import Kind
from ..claude.settings import memory_folder
from ..disk.sighting import Presence
from ..errors import explain
from ..index.records import Store
from ..times import iso
from ..words import short_path
from .target import Survey, Target


class KeptNote(NamedTuple):
    file: str
    title: str
    size: int


class Removal(NamedTuple):
    store: Store
    target: Target
    seal: str
    witnessed: bool
    notes: list[KeptNote]
    uncopied: list[tuple[str, int]]  # files of the store that `restore` could not bring back
    live_twins: list[str]  # directories that exist and would load these notes
    transcripts_stay: str | None  # why, if they were asked for

    @property
    def takes_project(self) -> bool:
        return self.target.path != self.store.folder

    def as_json(self) -> dict[str, object]:
        store = self.store
        return {
            **_identity(store),
            "evidence": store.evidence,
            "witnessed": self.witnessed,
            "orphaned_since": iso(store.orphaned_since),
            "target": self.target.path,
            "is_link": self.target.link_to is not None,
            "bytes": self.target.size,
            "notes": [note._asdict() for note in self.notes],
            "uncopied": [file for file, _ in self.uncopied],
        }


class Held(NamedTuple):
    store: Store
    why: str  # one word, for scripts
    detail: str

    def as_json(self) -> dict[str, object]:
        return {**_identity(self.store), "why": self.why, "detail": self.detail}


class Proposal(NamedTuple):
    removals: list[Removal]  # longest orphaned first
    held: list[Held]  # every other store that is ORPHANED or UNRESOLVED

    def as_json(self) -> dict[str, object]:
        return {
            "removable": [removal.as_json() for removal in self.removals],
            "held": [held.as_json() for held in self.held],
        }


def propose(survey: Survey, orphaned_for: float, *, with_transcripts: bool) -> Proposal:
    proposal, now = Proposal([], []), time.time()
    for store in sorted(survey.stores, key=lambda store: store.orphaned_since or now):
        if store.status == "EXISTING":
            continue
        outcome: Held | Removal | None = objection(store, survey)
        if outcome is None and not store.is_orphaned_for(orphaned_for, now):
            outcome = Held(store, "recent", "it has not been orphaned for long enough")
        try:
            outcome = outcome or _removal(store, survey, with_transcripts)
        except OSError as error:
            outcome = Held(store, "entangled", explain(error))
        if isinstance(outcome, Held):
            proposal.held.append(outcome)
        else:
            proposal.removals.append(outcome)
    return proposal


def objection(store: Store, survey: Survey) -> Held | None:
    """The one rule for what may never be removed, both when a script is written and when run."""
    if store.status != "ORPHANED":
        return Held(store, store.status.lower(), f"it is {store.status} ({store.reason})")
    if store.pinned:
        return Held(store, "pinned", "it is pinned" + (f": {r}" if (r := store.pin_reason) else ""))
    if store.kind != Kind.PROJECT:
        return Held(store, "kind", f"it is not a project store ({store.kind})")
    if store.moved_to and not (store.relinked_to and _copy_is_there(store, survey)):
        return Held(store, "moved", f"its workspace moved to {short_path(store.moved_to)}")
    return None


def _copy_is_there(store: Store, survey: Survey) -> bool:
    """Otherwise these are the only notes that a living workspace has."""
    assert store.relinked_to
    folder = os.path.realpath(memory_folder(store.root, store.relinked_to))
    return any(other.real_folder == folder and other.note_count for other in survey.stores)


def _removal(store: Store, survey: Survey, with_transcripts: bool) -> Removal | Held:
    target, stay = None, None
    if with_transcripts:
        target = survey.target(os.path.dirname(store.folder))
        stay = survey.obstacle(store, target)
    if target is None or stay:
        target = survey.target(store.folder)
        if obstacle := survey.obstacle(store, target):
            return Held(store, "entangled", obstacle)
    reader = survey.reader
    files = reader.files(store.id)
    kept = [
        KeptNote(file.file, _title(file.file, reader.content(file.digest) or b""), file.size)
        for file in files
        if file.digest
    ]
    return Removal(
        store,
        target,
        survey.seal(store, target),
        any(claim.evidence == "witnessed" for claim in reader.claims(store.id)),
        kept,
        [(file.file, file.size) for file in files if not file.digest],
        [path for path, presence in survey.in_the_way(store) if presence is Presence.LIVE],
        stay,
    )


def _title(file: str, content: bytes) -> str:
    return file if file == MEMORY_INDEX else secrets.redact(notes.title(file, as_text(content)))


def _identity(store: Store) -> dict[str, object]:
    return {"name": store.name, "root": store.root, "path": store.workspace}
