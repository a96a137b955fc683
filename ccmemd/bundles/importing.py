"""Merging each store of a bundle into this machine's store for the same project."""

import os

from ..claude.files import MEMORY_INDEX
from ..errors import Failure
from ..index.read import Reader
from ..locations import absolute, is_within
from ..notes import copies
from ..notes.merge import merge
from ..plans.plan import Plan
from ..projects.loaded import current_root
from ..text.display import count, short_path
from ..text.remedy import Remedy
from .format import Packed, read_bundle
from .matching import Unplaced, WorkspaceFinder, folder_for, label_of
from .round_trip import shared_texts, without_own_twins


def parse_mapping(text: str, here: str) -> tuple[str, str]:
    # Either path may hold an equals sign, and NEW usually begins with / or ~.
    at = next((n for n in (text.find("=/"), text.find("=~"), text.find("=")) if n >= 0), 0)
    if not text[:at] or not text[at + 1 :]:
        raise ValueError(f"{text!r} is not OLD=NEW: write, for example, /Users/ada/src=~/src")
    return _tidy(text[:at]), absolute(text[at + 1 :], here)


def plan_import(reader: Reader, file: str, mappings: list[tuple[str, str]]) -> Plan:
    stores = read_bundle(file)
    for old, _ in mappings:
        if not any(_rest(store, old) is not None for store in stores):
            raise Failure(
                f"--map {old} matches no workspace in the bundle",
                "Run it with --dry-run and without --map to see their paths.",
            )
    plan, root = Plan(f"Import {short_path(file)}"), current_root(reader)
    finder, copied = WorkspaceFinder(reader, stores), copies.standing(reader)
    unplaced = []
    for store in stores:
        try:
            folder, _, where = folder_for(
                plan, root, store, lambda one: _mapped(one, mappings) or finder.find(one)
            )
        except Unplaced as why:
            unplaced.append(_advice(store, why))
            continue
        for name in store.notes:
            # A linked MEMORY.md is its owner's set-up. Any other name is the bundle's choice.
            real = os.path.realpath(f"{folder}/{name}")
            if name != MEMORY_INDEX and not is_within(real, os.path.realpath(folder)):
                cause = f"{name} would land outside its store, at {short_path(real)}"
                raise Failure(cause, "Nothing was written.")
        notes = without_own_twins(plan, store.notes, folder)
        new = len(notes) - merge(
            plan, notes, folder, copied, shared_texts(reader, store._replace(notes=notes), folder)
        )
        plan.remarks.append(f"{where}: {new:,} of {count(len(store.notes), 'note')} to bring")
    if unplaced and len(unplaced) == len(stores):
        raise Failure("no workspace of the bundle was found here", *unplaced)
    plan.warnings += unplaced
    return plan


def _advice(store: Packed, why: Unplaced) -> Remedy:
    sentence = f"{label_of(store)} was not imported: {why.cause}."
    mapping = (f"{store.path or store.name}=PATH",) * bool(why.request)
    return Remedy(f"{sentence} {why.request}".strip(), mapping, program="--map")


def _mapped(store: Packed, mappings: list[tuple[str, str]]) -> tuple[str, str] | None:
    rests = [(rest, new) for old, new in mappings if (rest := _rest(store, old)) is not None]
    if not rests:
        return None
    rest, new = min(rests, key=lambda pair: len(pair[0]))
    if not os.path.isdir(path := os.path.normpath(new + rest)):
        raise Unplaced(f"--map leads to {short_path(path)}, which is not a folder")
    return path, "--map"


def _rest(store: Packed, old: str) -> str | None:
    """What follows OLD in the store's path, if OLD is that path, a folder above it or its name."""
    spellings = [store.name, store.path, store.below_home and f"~/{store.below_home}"]
    paths = (_tidy(spelling) for spelling in spellings if spelling)
    return next((path[len(old.rstrip("/")) :] for path in paths if is_within(path, old)), None)


def _tidy(path: str) -> str:
    return os.path.normpath(path.replace("\\", "/"))
