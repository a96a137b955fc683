"""Finding this machine's workspace for each store of a bundle, and merging into its store."""

import functools
import os

from ..classify.search import Wanted, search
from ..claude import repository
from ..claude.files import MEMORY_INDEX
from ..claude.places import Kind
from ..disk.view import Disk
from ..errors import Failure
from ..index.read import Reader, workspaces
from ..locations import absolute, home, is_within
from ..notes import copies
from ..notes.merge import merge, store_for
from ..plans.plan import Plan
from ..projects.loaded import current_root
from ..text.display import count, short_path
from ..text.remedy import Remedy
from .exporting import AGENT_KINDS, PORTABLE_KINDS
from .format import Packed, read_bundle

_SEARCH_SECONDS = 5.0
_AGENT_FOLDERS = {Kind.AGENT_PROJECT: "agent-memory", Kind.AGENT_LOCAL: "agent-memory-local"}
_identify = functools.cache(repository.identify)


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
    finder, copied = _Finder(reader, stores), copies.standing(reader)
    unplaced = []
    for store in stores:
        try:
            folder, where = _folder(plan, root, store, mappings, finder)
        except _Unplaced as why:
            sentence = f"{_label(store)} was not imported: {why.args[0]}"
            unplaced.append(Remedy(sentence, why.args[1:], program="--map"))
            continue
        for name in store.notes:
            # A linked MEMORY.md is its owner's set-up. Any other name is the bundle's choice.
            real = os.path.realpath(f"{folder}/{name}")
            if name != MEMORY_INDEX and not is_within(real, os.path.realpath(folder)):
                cause = f"{name} would land outside its store, at {short_path(real)}"
                raise Failure(cause, "Nothing was written.")
        new = len(store.notes) - merge(plan, store.notes, folder, copied)
        plan.remarks.append(f"{where}: {new:,} of {count(len(store.notes), 'note')} to bring")
    if unplaced and len(unplaced) == len(stores):
        raise Failure("no workspace of the bundle was found here", *unplaced)
    plan.warnings += unplaced
    return plan


class _Unplaced(Exception):
    """Why, and then the value for `--map` that would place it, if there is one."""


def _folder(
    plan: Plan, root: str, store: Packed, mappings: list[tuple[str, str]], finder: "_Finder"
) -> tuple[str, str]:
    """Its store here, and how that was found."""
    if store.kind not in PORTABLE_KINDS or (store.kind in AGENT_KINDS) != bool(store.agent):
        raise _Unplaced(f"this ccmemd knows no such {store.kind} store.")
    if store.kind == Kind.AGENT_USER:
        return f"{root}/agent-memory/{store.agent}", f"The agent {store.agent}"
    workspace, sign = _mapped(store, mappings) or finder.find(store)
    workspace = os.path.realpath(workspace)
    here, there = short_path(workspace), _label(store)
    where = f"{here if here == there else f'{there} is {here}'}, by {sign}"
    if store.agent:
        return f"{workspace}/.claude/{_AGENT_FOLDERS[Kind(store.kind)]}/{store.agent}", where
    return store_for(plan, root, workspace), where


def _label(store: Packed) -> str:
    below = store.below_home and os.path.normpath(f"~/{store.below_home}")
    return below or store.path or store.name


def _mapped(store: Packed, mappings: list[tuple[str, str]]) -> tuple[str, str] | None:
    rests = [(rest, new) for old, new in mappings if (rest := _rest(store, old)) is not None]
    if not rests:
        return None
    rest, new = min(rests, key=lambda pair: len(pair[0]))
    if not os.path.isdir(path := os.path.normpath(new + rest)):
        raise _Unplaced(f"--map leads to {short_path(path)}, which is not a folder.")
    return path, "--map"


def _rest(store: Packed, old: str) -> str | None:
    """What follows OLD in the store's path, if OLD is that path, a folder above it or its name."""
    spellings = [store.name, store.path, store.below_home and f"~/{store.below_home}"]
    paths = (_tidy(spelling) for spelling in spellings if spelling)
    return next((path[len(old.rstrip("/")) :] for path in paths if is_within(path, old)), None)


def _tidy(path: str) -> str:
    return os.path.normpath(path.replace("\\", "/"))


class _Finder:
    def __init__(self, reader: Reader, stores: list[Packed]) -> None:
        self._stores = stores
        self._used = {store.path for store in reader.stores() if store.exists and store.path}
        self._used |= {launch.directory for launch in workspaces.launches(reader)}

    def find(self, store: Packed) -> tuple[str, str]:
        """The workspace, and the sign that it was known by."""
        below = store.below_home and os.path.normpath(os.path.join(home(), store.below_home))
        path = below or store.path
        places = [path] if path and os.path.isabs(path) and os.path.isdir(path) else []
        mapping = f"{store.path or store.name}=PATH"
        if store.remote or store.root_commit:
            # Of several clones, the one in the same place is meant, and else the one in use.
            found = (
                _clones(store, places, by_commit=False)
                or _clones(store, self._checkouts, by_commit=False)
                or _clones(store, self._searched, by_commit=False)
                or _clones(store, places, by_commit=True)
                or _clones(store, self._checkouts, by_commit=True)
                or _clones(store, self._searched, by_commit=True)
            )
            if len(found) == 1:
                return found[0], "git identity"
            if found:
                clones = ", ".join(map(short_path, found))
                raise _Unplaced(f"it has several clones here ({clones}). Choose with", mapping)
            # A different repository at the same path is a different project.
            places = [place for place in places if not any(_identify(place))]
        if not places:
            raise _Unplaced("its workspace was not found. Name it with", mapping)
        return places[0], "its path below home" if below else "its path"

    @functools.cached_property
    def _checkouts(self) -> list[str]:
        return [repository.workspace_of(path) for path in self._used if os.path.isdir(path)]

    @functools.cached_property
    def _searched(self) -> list[str]:
        """Clones in which Claude Code has never run."""
        known = [store for store in self._stores if store.remote or store.root_commit]
        wanted = [Wanted("", -1, None, store.remote, store.root_commit) for store in known]
        fences = {point for point in Disk().mounts if not is_within(home(), point)}
        outcome = search(wanted, [home()], fences, _SEARCH_SECONDS)
        return [path for leads in outcome.leads.values() for path in leads]


def _clones(store: Packed, places: list[str], *, by_commit: bool) -> list[str]:
    """A root commit is the weaker sign, since forks share it."""
    checkouts = sorted({repository.workspace_of(p) for p in places if os.path.exists(f"{p}/.git")})
    if by_commit:
        return [p for p in checkouts if store.root_commit and _identify(p)[1] == store.root_commit]
    return [p for p in checkouts if store.remote and repository.remote_of(p) == store.remote]
