"""What this machine remembers of the mirror, in one file that owes nothing to the index.

A step that changes notes or the repository is written down here first. After a kill, the next run
looks whether it happened.
"""

import contextlib
import json
import os
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from ..disk import atomic, locks
from ..errors import Failure
from ..locations import make_data_folder, make_private, mirror_folder
from ..notes.mirror_outcome import HoldReason, state_file
from ..projects.identity import Identity
from ..text.display import short_path
from ..text.remedy import Remedy
from .layout import Conflict

_VERSION = 1

Blobs = dict[str, str]  # git's id of each note's content, by its path in the store
Changes = dict[str, str | None]  # the same, with None for a note that is not there


class Standstill(StrEnum):
    """Why a paired project is not exchanged at all."""

    REMOVED = "removed"
    EXCLUDED = "excluded"


class Hold(NamedTuple):
    """Why a change to a note is not exchanged."""

    reason: HoldReason
    why: str
    blob: str | None = None  # the text that waits to travel; None for a deletion
    is_incoming: bool = False
    since: float = 0
    base: str | None = None  # of an undone arrival: the text that both sides had before it


class LocalEdit(NamedTuple):
    """A change here that an arrival was merged with, which undoing the arrival brings back."""

    blob: str | None
    base: str | None


class WorkspaceStamp(NamedTuple):
    """What shows, without asking git, that a workspace may have been replaced."""

    folder: str  # its inode and birth time
    git: str  # the same of its `.git`; empty if it has none
    config: int  # when git's settings last changed


class Accepted(NamedTuple):
    """A workspace as it was when it was last taken for the project."""

    stamp: WorkspaceStamp
    identity: Identity


class LeftNotes(NamedTuple):
    """What a store held when it stopped being a project's."""

    identity: Identity | None
    notes: Blobs


class EarlierStore(NamedTuple):
    """How a pairing stood before a relink, in case that is undone."""

    folder: str
    root: str
    base: Blobs
    commit: str | None
    accepted: Accepted | None = None
    undone: Changes | None = None  # as `Pairing.undone` was


@dataclass
class Pairing:
    """A store here, and the folder in the repository that it is exchanged with."""

    folder: str
    root: str
    name: str
    label: str
    workspace: str | None
    paired_at: float
    is_sent: bool = False
    has_sent_all: bool = False  # the notes from before it was added have left
    accepted: Accepted | None = None
    is_named: bool = False  # the user has said that this is the project
    is_key_ours: bool = False  # this machine chose the key, and did not find it in the repository
    is_place_new: bool = False  # the repository may not know the workspace as it is now
    is_leaving: bool = False  # the repository's folder is being joined to another of this store's
    joined: list[str] = field(default_factory=list)  # the keys that have been joined to this one
    generation: str = ""
    commit: str | None = None  # of the last exchange
    base: Blobs = field(default_factory=dict)  # the last state that both sides had
    at_rest: str = ""  # a stamp of both sides, from when there was last nothing to do
    held: dict[str, Hold] = field(default_factory=dict)
    confirmed: Changes = field(default_factory=dict)
    merged_edits: dict[str, LocalEdit] = field(default_factory=dict)  # the latest of each note
    conflicts: dict[str, Conflict] = field(default_factory=dict)  # by id; not yet settled
    unsent: list[str] = field(default_factory=list)  # conflicts that only this machine has
    settled: list[str] = field(default_factory=list)  # and that the repository may still list
    earlier: list[EarlierStore] = field(default_factory=list)  # the latest last
    # When it was paired with a store that was empty, and so had nothing of an earlier folder.
    found_empty_at: float | None = None
    standstill: Standstill | None = None
    is_resuming: bool = False  # it has stood still since the last exchange

    @property
    def is_in_its_workspace(self) -> bool:
        """Whether it is an agent's store inside a workspace, which `--all` does not take."""
        return bool(self.workspace) and self.folder.startswith(
            f"{self.workspace}/.claude/agent-memory"
        )

    @property
    def undone(self) -> Changes:
        """The notes that are held because their arrival was undone, each with its hold's base."""
        return {
            file: one.base for file, one in self.held.items() if one.reason is HoldReason.UNDONE
        }

    def stand_still(self, why: Standstill) -> None:
        self.standstill = why
        self.is_resuming = True
        self.at_rest = ""

    def describe_again(self) -> None:
        """Have the next exchange tell the repository of the workspace as it is now."""
        self.is_place_new = True
        self.at_rest = ""

    def advance(self, changes: Changes) -> None:
        """Take changes into the state that both sides have had."""
        self.base = {file: blob for file, blob in (self.base | changes).items() if blob}

    def start_afresh(self) -> None:
        """Make the next exchange a first one, which deletes nothing on either side."""
        self.base = {}
        self.held = {}
        self.confirmed = {}
        self.merged_edits = {}
        self.commit = None
        self.at_rest = ""


class PendingPush(NamedTuple):
    """A push that was begun, and may or may not have reached the repository."""

    commit: str
    parent: str | None
    bases: dict[str, Changes]  # by key, once it has landed


class PendingArrival(NamedTuple):
    """What a plan is about to write into one store."""

    written: Changes
    base: Changes  # once all of that is on disk


class LastSearch(NamedTuple):
    """The last search of the whole home for clones of the projects that wait."""

    at: float
    wanted: list[str]  # remotes and root commits
    found: list[str]


@dataclass
class MirrorState:
    """The content of `mirror/state.json`."""

    url: str
    machine: str
    sends_all: bool = False
    chosen: list[str] = field(default_factory=list)  # stores' folders, added but not yet paired
    removed_keys: list[str] = field(default_factory=list)
    removed_stores: dict[str, float] = field(default_factory=dict)  # by folder, since when
    left_notes: dict[str, LeftNotes] = field(default_factory=dict)  # by the store's folder
    left: list[str] = field(default_factory=list)  # from release 1.1, until `mend_splits` has run
    fetched: str | None = None
    pairings: dict[str, Pairing] = field(default_factory=dict)  # by key in the repository
    pushes: list[PendingPush] = field(default_factory=list)
    arrivals: dict[str, PendingArrival] = field(default_factory=dict)
    undos_seen: list[float] = field(default_factory=list)  # by when the operation began
    last_search: LastSearch = field(default_factory=lambda: LastSearch(0, [], []))

    @property
    def exchanged(self) -> dict[str, Pairing]:
        """The pairings that are neither removed nor excluded."""
        return {key: one for key, one in self.pairings.items() if not one.standstill}

    def keys_of(self, folder: str) -> list[str]:
        """The keys that a store is paired with."""
        real = os.path.realpath(folder)
        return [key for key, one in self.pairings.items() if os.path.realpath(one.folder) == real]

    def unpair(self, key: str) -> None:
        """Stop exchanging a store with a folder of the repository. No note is touched."""
        pairing = self.pairings.pop(key)
        self.arrivals.pop(key, None)
        if not any(other.folder == pairing.folder for other in self.pairings.values()):
            self.leave(pairing)

    def leave(self, pairing: Pairing) -> None:
        """Remember which notes a project leaves in the store that it has had."""
        # A relink may have led to a workspace that was gone again before it could be looked at.
        seen = [pairing.accepted, *(earlier.accepted for earlier in reversed(pairing.earlier))]
        known = next((accepted.identity for accepted in seen if accepted), None)
        self.left_notes[pairing.folder] = LeftNotes(known, dict(pairing.base))

    def save(self) -> None:
        """Write the state's file, unless it already says the same."""
        fields = vars(self) | {"pairings": {key: vars(one) for key, one in self.pairings.items()}}
        content = json.dumps({"version": _VERSION} | fields).encode()
        with contextlib.suppress(FileNotFoundError), open(state_file(), "rb") as stream:
            if stream.read() == content:
                return
        make_private(mirror_folder())
        atomic.write(state_file(), content)


def other_text_file(conflict_id: str) -> str:
    """Where the text that lost a conflict is kept until the repository has it."""
    return os.path.join(mirror_folder(), "conflicts", f"{conflict_id}.md")


def keep_other_text(conflict_id: str, text: bytes) -> None:
    file = other_text_file(conflict_id)
    make_private(os.path.dirname(file))
    atomic.write(file, text)


def exists() -> bool:
    return os.path.exists(state_file())


def locked() -> contextlib.AbstractContextManager[bool]:
    """Allow one run or decision at a time. No other part of ccmemd waits for this lock."""
    return locks.held(os.path.join(make_data_folder(), "mirror.lock"))


def load() -> MirrorState:
    """Read the state. It fails, with advice, if there is no mirror or the file is damaged."""
    try:
        with open(state_file(), "rb") as stream:
            fields = json.load(stream)
        if fields.pop("version") != _VERSION:
            raise Failure("the mirror was set up by a newer ccmemd", "Upgrade ccmemd to use it.")
        fields["pairings"] = {key: _pairing(one) for key, one in fields["pairings"].items()}
        fields["pushes"] = [PendingPush(*one) for one in fields["pushes"]]
        fields["arrivals"] = {key: PendingArrival(*one) for key, one in fields["arrivals"].items()}
        fields["left_notes"] = {
            folder: LeftNotes(known and Identity(*known), notes)
            for folder, (known, notes) in fields.get("left_notes", {}).items()
        }
        if "last_search" in fields:
            fields["last_search"] = LastSearch(*fields["last_search"])
        return MirrorState(**fields)
    except FileNotFoundError:
        advice = Remedy("Name a private git repository of yours", ("mirror", "init", "URL"))
        raise Failure("there is no mirror on this machine", advice) from None
    except (ValueError, TypeError, KeyError, AttributeError):
        advice = Remedy("No note is harmed. Set the mirror up again, after", ("mirror", "stop"))
        raise Failure(f"{short_path(state_file())} is damaged", advice) from None


def _pairing(fields: dict[str, Any]) -> Pairing:
    fields["held"] = {
        file: Hold(HoldReason(reason), *rest) for file, (reason, *rest) in fields["held"].items()
    }
    edits = fields.get("merged_edits", {})
    fields["merged_edits"] = {file: LocalEdit(*one) for file, one in edits.items()}
    fields["conflicts"] = {name: Conflict(*one) for name, one in fields["conflicts"].items()}
    earlier = [EarlierStore(*one) for one in fields.get("earlier", ())]
    fields["earlier"] = [one._replace(accepted=_accepted(one.accepted)) for one in earlier]
    if fields.get("standstill"):
        fields["standstill"] = Standstill(fields["standstill"])
    fields["accepted"] = _accepted(fields.get("accepted"))
    if "has_moved" in fields:  # written by release 1.1, which described no roots
        del fields["has_moved"]
        fields.pop("checkout", None)
        for file, hold in fields["held"].items():
            if hold.reason is HoldReason.UNDONE:
                fields["held"][file] = hold._replace(base=hold.blob)
        fields |= {"is_place_new": True, "at_rest": "", "has_sent_all": fields["is_sent"]}
    return Pairing(**fields)


def _accepted(fields: Any) -> Accepted | None:
    if not fields:
        return None
    stamp, known = fields
    return Accepted(WorkspaceStamp(*stamp), Identity(*known))
