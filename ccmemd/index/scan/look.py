"""What a reconcile has found out about one store, as its steps hand it on."""

from dataclasses import dataclass
from typing import Any

from ...classify.facts import Facts, Witness
from ...classify.verdict import Doubt, Evidence, Reason, Status, Verdict
from ...claude.files import Listing
from ...claude.kinds import Kind
from ...claude.places import Place
from .roots import Root

REMOVED = Verdict(Status.REMOVED, Reason.REMOVED)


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
    deleted: tuple[Witness, ...] = ()  # those of them that are gone, and were another project
    excluded_by: str | None = None  # set if none of its notes may be read


def place_of(row: Any, root: Root) -> Place:
    """The place of a store, from its row in the index."""
    return Place(root.path, Kind(row.kind), row.name, row.folder, row.project)


def is_owned(one: Look) -> bool:
    """Whether a store belongs to a workspace."""
    if one.row:
        return bool(one.row.owned)
    return one.place.project is not None or one.place.workspace is not None


def recorded_verdict(row: Any) -> Verdict:
    """The verdict that a store's row holds."""
    return Verdict(
        Status(row.status),
        Reason(row.reason),
        Evidence(row.evidence),
        row.path,
        tuple(row.candidates or ()),
        row.moved_to,
        row.detail or "",
    )
