"""Which stores may be offered for removal. Nothing here deletes anything."""

import os
import time
from typing import NamedTuple

from .. import secrets
from ..classify.verdict import Evidence
from ..claude import notes
from ..claude.files import MEMORY_INDEX, as_text
from ..claude.kinds import Kind
from ..disk import system
from ..disk.sighting import Presence
from ..errors import explain
from ..index.read import Reader, Store, authors, workspaces
from ..locations import home
from ..notes import copies
from ..text.display import named, short_path
from ..text.times import iso, local
from .survey import RemovalTarget, Survey

NEVER_WITNESSED = "never witnessed: it may be on an unmounted drive or another machine"


class Ages(NamedTuple):
    """How long, in seconds, a store must have been orphaned and unused to be listed."""

    orphaned_for: float = 0
    unused_for: float | None = None


class KeptNote(NamedTuple):
    file: str
    title: str
    size: int


class Removal(NamedTuple):
    store: Store
    target: RemovalTarget
    seal: str
    last_used: float
    witnessed: bool
    by_word: bool  # it was witnessed where `resolve --at` placed it
    notes: list[KeptNote]
    uncopied: list[tuple[str, int]]  # files of the store that `restore` could not bring back
    live_twins: list[str]  # directories that exist and would load these notes
    written_at: float | None  # when a note was last written, if since it was orphaned
    not_relinked: list[str]  # notes that the store it was relinked to no longer has
    transcripts_stay: str | None  # why, if they were asked for

    @property
    def takes_project(self) -> bool:
        return self.target.path != self.store.folder

    def checks(self) -> list[str]:
        """Signs that it may still be wanted, for a person to weigh."""
        store, found = self.store, []
        if not self.witnessed:
            found.append(NEVER_WITNESSED)
        if not store.moved_to and system.guarded_folders(home()):
            found.append("macOS guards Documents, Desktop and the like: it may have moved there")
        if self.by_word:
            found.append("only `ccmemd resolve --at` ever placed its workspace there")
        found += [
            f"{short_path(p)} exists, and sessions there load these notes" for p in self.live_twins
        ]
        if self.written_at:
            day = local(self.written_at, "%Y-%m-%d")
            found.append(f"a note was written on {day}, so something may still use it")
        if self.not_relinked:
            found.append(f"the store it was relinked to lacks {named(self.not_relinked)}")
        leads = [] if store.is_relinked else [p for p in store.candidates if p != store.path]
        return found + [
            f"it may live on at {short_path(p)}: see `ccmemd relink --help`" for p in leads
        ]

    def as_json(self) -> dict[str, object]:
        store = self.store
        return {
            **_identity(store),
            "evidence": store.evidence,
            "witnessed": self.witnessed,
            "orphaned_since": iso(store.orphaned_since),
            "last_used": iso(self.last_used),
            "target": self.target.path,
            "is_link": self.target.link_to is not None,
            "bytes": self.target.size,
            "notes": [note._asdict() for note in self.notes],
            "uncopied": [file for file, _ in self.uncopied],
            "checks": self.checks(),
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


def propose(survey: Survey, ages: Ages, *, with_transcripts: bool) -> Proposal:
    proposal, now = Proposal([], []), time.time()
    for store in sorted(survey.stores, key=lambda store: store.orphaned_since or now):
        if store.exists:
            continue
        outcome: Held | Removal | None = objection(store, survey)
        outcome = outcome or _too_recent(store, survey, ages, now)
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
    if not store.is_orphaned:
        return Held(store, store.status.lower(), f"it is {store.status} ({store.reason})")
    if store.pinned:
        return Held(store, "pinned", "it is pinned" + (f": {r}" if (r := store.pin_reason) else ""))
    if store.kind != Kind.PROJECT:
        return Held(store, "kind", f"it is not a project store ({store.kind})")
    if store.moved_to and not _is_relinked(store, survey.reader):
        return Held(store, "moved", f"its workspace moved to {short_path(store.moved_to)}")
    return None


def _too_recent(store: Store, survey: Survey, ages: Ages, now: float) -> Held | None:
    if not store.is_orphaned_for(ages.orphaned_for, now):
        return Held(store, "recent", "it has not been orphaned for long enough")
    if (
        ages.unused_for is not None
        and now - (used := survey.activity.last(store)) < ages.unused_for
    ):
        return Held(store, "used", f"it was last used on {local(used, '%Y-%m-%d')}")
    return None


def _is_relinked(store: Store, reader: Reader) -> bool:
    if copies.is_shared(store):
        return True
    if not store.is_relinked or reader.has_changed_since_relink(store.id):
        return False
    return copies.anything_survives(reader, store, _heirs(store, reader))


def _heirs(store: Store, reader: Reader) -> list[Store | None]:
    """The store that it was relinked to, and the one after that if the workspace moved again."""
    return [copies.store_used_in(reader, store, p) for p in store.heirs_workspaces]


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
    lacking = {file.file for file in files if file.is_note and store.is_relinked}
    if copies.is_shared(store):
        lacking.clear()
    elif lacking:
        lacking -= copies.surviving(reader, store, _heirs(store, reader))
    return Removal(
        store,
        target,
        survey.seal(store, target),
        survey.activity.last(store),
        any(claim.evidence == Evidence.WITNESSED for claim in reader.claims(store.id)),
        store.path is not None and store.path == workspaces.assertion_about(reader, store.id).path,
        kept,
        [(file.file, file.size) for file in files if not file.digest],
        [path for path, presence in survey.in_the_way(store) if presence is Presence.LIVE],
        None
        if copies.is_shared(store)
        else authors.last_arrival(reader, store.id, since=store.orphaned_since),
        sorted(lacking),
        stay,
    )


def _title(file: str, content: bytes) -> str:
    return file if file == MEMORY_INDEX else secrets.redact(notes.title(file, as_text(content)))


def _identity(store: Store) -> dict[str, object]:
    return {"name": store.name, "root": store.root, "path": store.workspace}
