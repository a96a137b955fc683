"""Seeing the text that lost a conflict, and settling it."""

import os
from collections.abc import Collection
from typing import NamedTuple

from ..claude.files import LARGEST_KEPT, read_or_none, read_regular
from ..errors import Failure
from ..notes.index_merge import arranged_like
from ..notes.mirror_outcome import Listed
from ..notes.store_merge import is_list
from ..plans.plan import Plan
from ..projects.loaded import Destination
from ..text.remedy import Remedy
from . import state as states
from . import summarising
from .clone import Clone
from .decisions import changing, within
from .layout import conflict_path


class OpenConflict(NamedTuple):
    listed: Listed
    other_from: str
    kept: bytes | None  # the note as it is now
    other: bytes | None


def open_conflicts() -> list[OpenConflict]:
    """Each conflict that nobody has settled, with both of its texts."""
    if not states.exists():
        return []
    state = states.load()
    listed = summarising.current(state).conflicts
    if not listed:
        return []
    found = []
    with Clone() as clone:
        for one in listed:
            pairing = state.pairings[one.key]
            name = one.reason
            try:
                other: bytes | None = read_regular(states.other_text_file(name))
            except FileNotFoundError:
                other = clone.read(f"{pairing.commit}:{conflict_path(one.key, name)}", LARGEST_KEPT)
            kept = read_or_none(f"{one.folder}/{one.file}")
            found.append(OpenConflict(one, pairing.conflicts[name].other_from, kept, other))
    return found


def named_conflicts(target: Destination | None, note: str | None) -> list[OpenConflict]:
    """The open conflicts of a store, or of all. `note` narrows them to a file or to an id."""
    chosen = [
        one
        for one in open_conflicts()
        if within([one.listed], target)
        if note is None or note in (one.listed.file, one.listed.reason)
    ]
    if note and not chosen:
        raise Failure(f"{note} is in no conflict", Remedy.run("mirror", "status"))
    return chosen


def plan_taking_other(conflicts: Collection[OpenConflict]) -> Plan:
    """The plan that puts in place the texts that lost these conflicts."""
    plan = Plan("Mirror: take the other text of a conflict")
    paths = set()
    for listed, _, _, other in conflicts:
        path = f"{listed.folder}/{listed.file}"
        if other is None:
            raise Failure(f"the other text of {listed.file} is no longer in the repository")
        if path in paths:
            raise Failure(f"{listed.file} has several other texts", "Name one by its id.")
        if os.path.realpath(path) != f"{os.path.realpath(listed.folder or '')}/{listed.file}":
            raise Failure(f"{listed.file} is a link here, so nothing was done")
        paths.add(path)
        now = plan.read(path)
        # The two sides' entries were merged, so only wordings and headings are in conflict.
        if now and is_list(listed.file or "") and b"\0" not in now + other:
            other = arranged_like(now, other)
        plan.write(path, other)
    return plan


def settle(conflicts: Collection[Listed]) -> None:
    """Close these conflicts here. The next run tells the other machines."""
    with changing() as state:
        for one in conflicts:
            pairing = state.pairings.get(one.key)
            if pairing and pairing.conflicts.pop(one.reason, None):
                pairing.unsent = [name for name in pairing.unsent if name != one.reason]
                pairing.settled.append(one.reason)
                pairing.at_rest = ""
