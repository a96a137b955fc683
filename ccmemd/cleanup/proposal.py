"""Which stores may be offered for removal. Nothing here deletes anything."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from .. import secrets
from ..classify.verdict import Evidence
from ..claude import notes
from ..claude.files import MEMORY_INDEX, as_text
from ..disk import system
from ..disk.sighting import Presence
from ..errors import explain
from ..index.read import Reader, Store, workspaces
from ..locations import home, is_within
from ..notes import copied_notes
from ..text.display import named, short_path
from ..text.times import DAY, iso, local
from .survey import RemovalTarget, Survey

NEVER_WITNESSED = "never witnessed: it may be on an unmounted drive or another machine"
_USUALLY_ORPHANED_FOR = 30 * DAY
_LITTER = (".consolidate-lock", ".DS_Store", "Thumbs.db")  # of Claude Code and of file managers


class Ages(NamedTuple):
    """How long, in seconds, a store must have been orphaned and unused to be listed."""

    orphaned_for: float = 0
    unused_for: float | None = None

    @classmethod
    def with_default(
        cls, orphaned_for: float | None, unused_for: float | None, *, are_named: bool
    ) -> "Ages":
        """The ages asked for. The default holds only if nothing else chooses the stores."""
        if orphaned_for is None:
            orphaned_for = 0 if are_named or unused_for is not None else _USUALLY_ORPHANED_FOR
        return cls(orphaned_for, unused_for)


class KeptNote(NamedTuple):
    file: str
    title: str
    size: int


class Removal(NamedTuple):
    """A store that may be removed, with what a person should know before that."""

    store: Store
    target: RemovalTarget
    seal: str
    last_used: float
    witnessed: bool
    by_word: bool  # it was witnessed where `resolve --at` placed it
    note_count: int  # without MEMORY.md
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
        store = self.store
        found = []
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
            "notes": [note._asdict() | {"file": secrets.redact(note.file)} for note in self.notes],
            "uncopied": [secrets.redact(file) for file, _ in self.uncopied],
            "excluded": store.is_excluded,
            "checks": self.checks(),
        }


class Held(NamedTuple):
    """A store that is not offered for removal, and why."""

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


def propose(
    survey: Survey, ages: Ages, *, with_transcripts: bool, only: Sequence[Store] = ()
) -> Proposal:
    """Sort the stores that are not EXISTING, or `only` those given, into removals and held ones."""
    proposal = Proposal([], [])
    now = time.time()
    chosen = {store.id for store in only}
    if chosen:
        stores = [store for store in survey.stores if store.id in chosen]
    else:
        stores = [store for store in survey.stores if not store.exists]
    for store in sorted(stores, key=lambda store: store.orphaned_since or now):
        outcome: Held | Removal | None = objection(store, survey)
        outcome = outcome or _too_recent(store, survey, ages, now)
        try:
            outcome = outcome or _removal(store, survey, with_transcripts)
        except OSError as error:
            outcome = Held(store, "entangled", explain(error))
        if isinstance(outcome, Removal) and not chosen:
            outcome = _irreplaceable(outcome, survey.reader) or outcome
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
        reason = f": {store.pin_reason}" if store.pin_reason else ""
        return Held(store, "pinned", f"it is pinned{reason}")
    if not store.kind.traits.is_default:
        return Held(store, "kind", f"it is not a project store ({store.kind})")
    if store.moved_to and not _has_a_living_copy(store, survey.reader):
        return Held(store, "moved", f"its workspace moved to {short_path(store.moved_to)}")
    return None


def _too_recent(store: Store, survey: Survey, ages: Ages, now: float) -> Held | None:
    if not store.is_orphaned_for(ages.orphaned_for, now):
        return Held(store, "recent", "it has not been orphaned for long enough")
    if ages.unused_for is None:
        return None
    used_at = survey.activity.last(store)
    if now - used_at < ages.unused_for:
        return Held(store, "used", f"it was last used on {local(used_at, '%Y-%m-%d')}")
    return None


def _irreplaceable(removal: Removal, reader: Reader) -> Held | None:
    """Hold a store whose removal would take the only copy of a file."""
    store = removal.store
    if not is_within(store.notes_folder, removal.target.place):
        return None  # only a link to it goes
    only_copies = {
        file
        for file, size in removal.uncopied
        if size and os.path.basename(file) not in _LITTER
        if not os.path.islink(f"{store.notes_folder}/{file}")
    }
    if only_copies and store.is_relinked:
        only_copies -= copied_notes.surviving(reader, store, _heirs(store, reader))
    if not only_copies:
        return None
    names = named(sorted(map(secrets.redact, only_copies)))
    return Held(store, "no-copy", f"{names} could not be restored")


def _has_a_living_copy(store: Store, reader: Reader) -> bool:
    """Whether a relink brought a store's notes along, and they are still at the new place."""
    if copied_notes.is_shared(store):
        return True
    if not store.is_relinked or reader.has_changed_since_relink(store.id):
        return False
    return copied_notes.anything_survives(reader, store, _heirs(store, reader))


def _heirs(store: Store, reader: Reader) -> list[Store | None]:
    """The store that it was relinked to, and the one after that if the workspace moved again."""
    return [copied_notes.store_used_in(reader, store, p) for p in store.heirs_workspaces]


def _removal(store: Store, survey: Survey, with_transcripts: bool) -> Removal | Held:
    target = None
    transcripts_stay = None
    if with_transcripts:
        target = survey.target(os.path.dirname(store.folder))
        transcripts_stay = survey.obstacle(store, target)
    if target is None or transcripts_stay:
        target = survey.target(store.folder)
        obstacle = survey.obstacle(store, target)
        if obstacle:
            return Held(store, "entangled", obstacle)
    reader = survey.reader
    files = reader.files(store.id)
    declared_path = workspaces.assertion_about(reader, store.id).path
    written_at = None
    not_relinked: set[str] = set()
    if not copied_notes.is_shared(store):
        written_at = reader.last_written(store.id, since=store.orphaned_since)
        if store.is_relinked:
            not_relinked = {file.file for file in files if file.is_note}
            not_relinked -= copied_notes.surviving(reader, store, _heirs(store, reader))
    return Removal(
        store=store,
        target=target,
        seal=survey.seal(store, target),
        last_used=survey.activity.last(store),
        witnessed=any(claim.evidence == Evidence.WITNESSED for claim in reader.claims(store.id)),
        by_word=store.path is not None and store.path == declared_path,
        note_count=survey.projects.notes_in(store),
        notes=[
            KeptNote(file.file, _title(file.file, reader.content(file.digest) or b""), file.size)
            for file in files
            if file.digest
        ],
        uncopied=[(file.file, file.size) for file in files if not file.digest],
        live_twins=[path for path, what in survey.in_the_way(store) if what is Presence.LIVE],
        written_at=written_at,
        not_relinked=sorted(not_relinked),
        transcripts_stay=transcripts_stay,
    )


def _title(file: str, content: bytes) -> str:
    return file if file == MEMORY_INDEX else secrets.redact(notes.title(file, as_text(content)))


def _identity(store: Store) -> dict[str, object]:
    return {"name": store.name, "root": store.root, "path": store.workspace}
