"""Moves of a folder that holds many workspaces."""

import os
import stat
from collections.abc import Iterable
from typing import NamedTuple

from ..classify.decode import Decoder
from ..claude.names import flatten, is_decodable
from ..disk.view import Disk
from ..index.read import Reader, Store
from ..locations import is_within
from ..projects.project import Projects
from ..text.display import count, printable, short_path

_MOST_LISTED = 8


class FolderMove(NamedTuple):
    old: str
    new: str
    stores: list[Store]

    def in_words(self) -> str:
        many = f", with {count(len(self.stores), 'project')}" if len(self.stores) > 1 else ""
        return printable(f"{short_path(self.old)} moved to {short_path(self.new)}{many}")


def group_moves(pairs: Iterable[tuple[Store, str]]) -> list[FolderMove]:
    """The moves, largest first. Workspaces that kept their place below a folder are one."""
    groups: dict[tuple[str, str], list[tuple[Store, str]]] = {}
    for store, destination in pairs:
        old = store.workspace or store.name
        new = destination
        while "/" in old[1:] and "/" in new[1:] and os.path.basename(old) == os.path.basename(new):
            old = os.path.dirname(old)
            new = os.path.dirname(new)
        groups.setdefault((old, new), []).append((store, destination))
    moves = []
    for (old, new), members in groups.items():
        if len(members) == 1:
            [(store, new)] = members
            old = store.workspace or old
        moves.append(FolderMove(old, new, [store for store, _ in members]))
    return sorted(moves, key=lambda move: (-len(move.stores), move.old))


def moves_in_words(pairs: Iterable[tuple[Store, str]]) -> list[str]:
    """A sentence for each of the largest moves, and one for the rest."""
    moves = group_moves(pairs)
    lines = [f"{move.in_words()}." for move in moves[:_MOST_LISTED]]
    rest = moves[_MOST_LISTED:]
    if rest:
        lines.append(f"And {count(sum(len(move.stores) for move in rest), 'more project')}.")
    return lines


def stores_below(
    reader: Reader, old: str, new: str | None
) -> tuple[list[tuple[Store, str]], list[str]]:
    """Each store of a workspace in `old` with its place in `new`, and those that have none there.

    Without `new`, the place is wherever it is known to have moved.
    """
    disk = Disk()
    decoder = Decoder(disk, trust_home_devices=True)
    projects = Projects(reader)
    start = flatten(old)
    pairs = []
    lacking = []
    for store in reader.stores():
        if not store.kind.traits.is_left_by_a_move:
            continue
        if store.workspace and is_within(store.workspace, old):
            places = [new + store.workspace[len(old) :] if new else store.moved_to]
        elif new and not store.workspace and store.name.startswith(f"{start}-"):
            # Its name fits several paths that are gone, but may fit only one that is there.
            name = flatten(new) + store.name[len(start) :]
            places = [*decoder.decode(name, new).live] if is_decodable(name) else []
        else:
            continue
        place = _real_folder(disk, places[0]) if len(places) == 1 and places[0] else None
        if place:
            pairs.append((store, place))
        elif new and store.workspace and projects.counts(store):
            lacking.append(store.label)
    return pairs, lacking


def _real_folder(disk: Disk, path: str) -> str | None:
    """The folder at a path, without links. None if there is none, or if its mount hangs."""
    try:
        real = disk.resolve(path)
        return real if stat.S_ISDIR(disk.lstat(real).st_mode) else None
    except OSError:
        return None
