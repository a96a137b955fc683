"""Which store a person means."""

import os
import unicodedata

from ..claude.names import encode
from ..claude.places import Kind
from ..claude.settings import memory_folder_in_this_shell
from ..errors import Failure
from ..locations import absolute, default_root
from ..words import shell_word, short_path
from .reader import Reader
from .records import Store

_MOST_LISTED = 12


class NoStore(Failure):
    pass


def find_store(reader: Reader, wanted: str | None) -> Store:
    """By name, workspace, folder or a unique part of one. None is the current folder's store."""
    stores = reader.every_store()
    if wanted is None:
        return _store_here(reader, stores)
    for matches in (_exact(stores, wanted), _partial(stores, wanted)):
        # Several stores can have one workspace. People mean the project's, and one that is there.
        if len({store.workspace or store.name for store in matches}) == 1:
            matches = [s for s in matches if s.kind == Kind.PROJECT] or matches
        matches = [s for s in matches if s.status != "REMOVED"] or matches
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise Failure(f"{wanted} matches {len(matches)} stores:", _listed(matches))
    remedy = _stayed_behind(stores, wanted) or "`ccmemd status --all` lists them."
    raise NoStore(f"no store matches {wanted}", remedy)


def left_behind(stores: list[Store], path: str) -> Store | None:
    """The store that still waits for a relink to this folder."""
    real = os.path.realpath(absolute(path))
    waiting = [s for s in stores if s.needs_relink and s.moved_to == real and s.kind != Kind.TEAM]
    waiting = [store for store in waiting if store.status != "REMOVED"]
    return max(waiting, key=lambda store: store.modified_at or 0, default=None)


def current_root(reader: Reader) -> str:
    """The root that Claude Code would use from this shell, as the index spells it."""
    roots = [root.path for root in reader.roots() if not root.remote]
    real = os.path.realpath(default_root())
    return next((r for r in roots if os.path.realpath(r) == real), roots[0] if roots else real)


def store_at(stores: list[Store], folder: str) -> Store | None:
    real = os.path.realpath(folder)
    exact = (store for store in stores if store.folder == folder)
    return next(exact, None) or next((s for s in stores if s.real_folder == real), None)


def _store_here(reader: Reader, stores: list[Store]) -> Store:
    folder = memory_folder_in_this_shell(current_root(reader), os.getcwd())
    if store := store_at(stores, folder):
        return store
    raise NoStore(
        f"Claude Code has no notes for {short_path(os.getcwd())} yet",
        _stayed_behind(stores, ".") or "Name a store, or list them with `ccmemd status --all`.",
    )


def _stayed_behind(stores: list[Store], path: str) -> str | None:
    if store := left_behind(stores, path):
        return f"Its notes stayed behind at {store.label}:\n  ccmemd relink {store.argument}"
    return None


def _exact(stores: list[Store], wanted: str) -> list[Store]:
    if named := [store for store in stores if store.name == wanted]:
        return named
    if not wanted:
        return []
    for path in dict.fromkeys([absolute(wanted), os.path.realpath(absolute(wanted))]):
        name = encode(path)
        for matches in (
            [s for s in stores if path in (s.folder, s.folder.removesuffix("/memory"))],
            [s for s in stores if (path, name) == (s.workspace, s.name) and s.kind == Kind.PROJECT],
            [s for s in stores if path == s.workspace and s.kind == Kind.PROJECT],
            [s for s in stores if s.name == name and (s.path is None or s.status == "REMOVED")],
            [s for s in stores if path == s.path or (s.path is None and path in s.candidates)],
        ):
            if matches:
                return matches
    return []


def _partial(stores: list[Store], wanted: str) -> list[Store]:
    part = _folded(wanted.rstrip("/"))
    if not part:
        return []
    # A path names a whole folder: ~/work is no way to spell ~/work-2026, nor ./app ~/src/app.
    if wanted.startswith(("/", "~", "./", "../")):
        return []
    if os.path.isdir(wanted):
        return [s for s in stores if _folded(s.workspace or "").endswith(f"/{part}")]
    return [s for s in stores if part in _folded(s.name) or part in _folded(s.workspace or "")]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _listed(stores: list[Store]) -> str:
    labels = [store.label for store in stores]
    lines = [
        f"  {store.argument if labels.count(store.label) == 1 else shell_word(store.folder)}"
        for store in stores[:_MOST_LISTED]
    ]
    if len(stores) > _MOST_LISTED:
        lines.append(f"  and {len(stores) - _MOST_LISTED} more")
    return "\n".join(lines)
