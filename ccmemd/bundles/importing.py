"""Merging each store of a bundle into this machine's store for the same project."""

import os
from collections.abc import Collection
from typing import NamedTuple

from ..checks.making_room import make_room
from ..claude.files import MEMORY_INDEX
from ..errors import Failure
from ..index.read import Reader
from ..index.read.journal import IMPORT_VERB
from ..locations import absolute, is_within
from ..notes import copied_notes
from ..notes.merge_plan import merge
from ..plans.plan import Plan
from ..projects.exclusion import Exclusion
from ..projects.loaded import current_root
from ..projects.occupancy import replaced_store_in
from ..text.display import count, short_path
from ..text.remedy import Remedy
from .format import Packed, read_bundle
from .matching import (
    AWAITS_RELINK,
    Counterpart,
    FoundWorkspace,
    Unplaced,
    WorkspaceFinder,
    counterpart_of,
)
from .project_places import ProjectPlace, local_roots, roots_for
from .round_trip import shared_texts, without_own_twins


class PathMapping(NamedTuple):
    """One `--map OLD=NEW`."""

    old: str
    new: str


def parse_mapping(text: str, here: str) -> PathMapping:
    """Read OLD=NEW. Either path may hold an equals sign, and NEW usually begins with / or ~."""
    at = next((text.index(sign) for sign in ("=/", "=~", "=") if sign in text), 0)
    if not text[:at] or not text[at + 1 :]:
        raise ValueError(f"{text!r} is not OLD=NEW: write, for example, /Users/ada/src=~/src")
    return PathMapping(_normalised(text[:at]), absolute(text[at + 1 :], here))


def plan_import(reader: Reader, file: str, mappings: list[PathMapping]) -> Plan:
    """Plan to merge each store of a bundle whose project is here, and warn of the others."""
    stores = read_bundle(file)
    places = [store.place for store in stores]
    for mapping in mappings:
        if not any(_is_about(mapping, place) for place in places):
            raise Failure(
                f"--map {mapping.old} matches no workspace in the bundle",
                "Run it with --dry-run and without --map to see their paths.",
            )
    plan = Plan(f"{IMPORT_VERB} {short_path(file)}")
    finder = WorkspaceFinder(reader, places)
    copied = copied_notes.standing(reader)
    exclusion = Exclusion(reader)
    unplaced = []
    for store in stores:
        try:
            root = _root_for(reader, store.place, places, mappings)
            found = counterpart_of(
                plan, root, store.place, lambda one: _mapped(one, mappings) or finder.find(one)
            )
            if exclusion.has_destination(found.folder, found.workspace):
                raise Unplaced("its project here is excluded in the config")
            if replaced_store_in(reader, found.folder):
                raise Unplaced(AWAITS_RELINK)
        except Unplaced as why:
            unplaced.append(_advice(store.place, why))
            continue
        _add_store(plan, reader, store, found, copied)
    if unplaced and len(unplaced) == len(stores):
        raise Failure("no workspace of the bundle was found here", *unplaced)
    plan.warnings += unplaced
    return make_room(plan, reader)


def _add_store(
    plan: Plan,
    reader: Reader,
    store: Packed,
    found: Counterpart,
    copied: Collection[tuple[str, str]],
) -> None:
    """Plan the merge of one store of the bundle into its counterpart here."""
    folder = found.folder
    for name in store.notes:
        # A linked MEMORY.md is its owner's set-up. Any other name is the bundle's choice.
        real = os.path.realpath(f"{folder}/{name}")
        if name != MEMORY_INDEX and not is_within(real, os.path.realpath(folder)):
            cause = f"{name} would land outside its store, at {short_path(real)}"
            raise Failure(cause, "Nothing was written.")
    notes = without_own_twins(plan, store.notes, folder)
    base = shared_texts(reader, store._replace(notes=notes), folder)
    new = len(notes) - merge(plan, notes, folder, copied, base)
    plan.remarks.append(f"{found.how}: {new:,} of {count(len(store.notes), 'file')} to bring")


class _NoRoot(Unplaced):
    """The store's root is not here."""


def _root_for(
    reader: Reader, place: ProjectPlace, places: list[ProjectPlace], mappings: list[PathMapping]
) -> str:
    """The root here that a store of the bundle belongs to. It raises Unplaced if none does."""
    roots = local_roots(reader) or [current_root(reader)]
    for mapping in mappings:
        if mapping.old == place.root:
            for root in roots:
                if os.path.realpath(root) == os.path.realpath(mapping.new):
                    return root
            raise Unplaced(f"--map leads to {short_path(mapping.new)}, which is not a root")
    if place.root:
        fitting = roots_for([place], roots)
        if not fitting:
            raise _NoRoot(f"it belongs to the root {place.root}", "Name a root here with")
        return fitting[0]
    # An older bundle names no roots, but shows that it has several by holding a store twice.
    if place.path and places.count(place) > 1 and not _mapped(place, mappings):
        raise Unplaced("the bundle has it from several roots", "To merge them all here, use")
    return current_root(reader)


def _advice(place: ProjectPlace, why: Unplaced) -> Remedy:
    sentence = f"{place.label} was not imported: {why.cause}."
    if not why.request:
        return Remedy(sentence)
    mapping = f"{place.path or place.name}=PATH"
    if isinstance(why, _NoRoot):
        mapping = f"{place.root}=ROOT"
    return Remedy(f"{sentence} {why.request}", (mapping,), program="--map")


def _is_about(mapping: PathMapping, place: ProjectPlace) -> bool:
    return mapping.old == place.root or _rest(place, mapping.old) is not None


def _mapped(place: ProjectPlace, mappings: list[PathMapping]) -> FoundWorkspace | None:
    """The workspace that the longest fitting `--map` leads to."""
    rests = {one: _rest(place, one.old) for one in mappings if one.old != place.root}
    fitting = {one: rest for one, rest in rests.items() if rest is not None}
    if not fitting:
        return None
    longest = min(fitting, key=lambda one: len(fitting[one]))
    path = os.path.normpath(longest.new + fitting[longest])
    if not os.path.isdir(path):
        raise Unplaced(f"--map leads to {short_path(path)}, which is not a folder")
    return FoundWorkspace(path, "--map")


def _rest(place: ProjectPlace, old: str) -> str | None:
    """What follows OLD in the store's path, if OLD is that path, a folder above it or its name."""
    spellings = [place.name, place.path, place.below_home and f"~/{place.below_home}"]
    paths = (_normalised(spelling) for spelling in spellings if spelling)
    return next((path[len(old.rstrip("/")) :] for path in paths if is_within(path, old)), None)


def _normalised(path: str) -> str:
    return os.path.normpath(path.replace("\\", "/"))
