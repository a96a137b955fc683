"""Which store an argument names. `here` is the folder that the person stands in."""

import os
from collections.abc import Callable, Iterator, Sequence

from ..claude.files import is_note_name
from ..claude.names import encode
from ..claude.settings import switched_off_by
from ..errors import Failure
from ..index.read import Reader, Store
from ..locations import absolute, is_within
from ..text.display import folded, short_path
from ..text.remedy import Advice, Remedy, choices
from .lineage import Lineage
from .loaded import Destination, current_root, loaded_in


class NoStore(Failure):
    pass


def find_store(reader: Reader, wanted: str | None, here: str, *, literal: bool = False) -> Store:
    """The store with this name, workspace or folder, or a unique part of one. By default, here's.

    An earlier store of a project means its live one, unless `literal` and it alone is named.
    """
    if wanted is None:
        store = loaded_in(reader, here).store
        if store:
            return store
        cause = f"Claude Code has no notes for {short_path(here)} yet"
        raise NoStore(cause, _why_none(reader, here))
    lineage = Lineage(reader)
    for matches in _candidates(reader.every_store(), wanted, here):
        # Several stores can have one workspace. People mean the project's, and one that is there.
        if len({store.workspace or store.name for store in matches}) == 1:
            matches = [s for s in matches if s.kind.traits.is_default] or matches
            matches = [s for s in matches if not s.serves_another_path] or matches
        if not literal or len(matches) > 1:
            matches = list({live.id: live for live in map(lineage.live, matches)}.values())
        matches = [s for s in matches if not s.is_removed] or matches
        if len(matches) == 1:
            return matches[0]
        if matches:
            labels = [store.label for store in matches]
            names = [s.selector if labels.count(s.label) == 1 else s.folder for s in matches]
            raise Failure(f"{wanted} matches {len(matches)} stores:", *choices(names))
    raise NoStore(f"no store matches {wanted}", _why_none(reader, absolute(wanted, here)))


def find_destination(reader: Reader, wanted: str | None, here: str) -> Destination:
    """A store, or the folder in which a live workspace's first note belongs."""
    directory = os.path.realpath(absolute(wanted or ".", here))
    is_folder = wanted is None or (wanted != "" and os.path.isdir(directory))
    # A folder's path must not be taken for a part of some other store's.
    is_path = wanted is None or (is_folder and ("/" in wanted or wanted in (".", "..", "~")))
    stores = reader.every_store()
    is_a_store = any(directory in (s.real_folder, s.folder.removesuffix("/memory")) for s in stores)
    is_a_store = is_a_store and all(store.path != directory for store in stores)
    if wanted is not None and (not is_path or is_a_store):
        try:
            return Destination.of(find_store(reader, wanted, here))
        except NoStore:
            if not is_folder:
                raise
    return loaded_in(reader, directory)


def find_store_and_note(
    reader: Reader, first: str | None, second: str | None, here: str, *, ever_listed: bool = False
) -> tuple[Store, str | None]:
    """What `STORE [NOTE]` names. NOTE alone will do, by its path or in the store here."""
    from .note_naming import find_note, known_notes  # it loads the parsers of notes

    def with_note(store: Store, wanted: str) -> tuple[Store, str]:
        among = known_notes(reader, store, ever_listed=ever_listed)
        return store, find_note(store, among, wanted, here)

    if second is not None:
        return with_note(find_store(reader, first, here), second)
    holder = store_holding(reader, absolute(first, here)) if first else None
    if holder:
        return with_note(*holder)
    try:
        return find_store(reader, first, here), None
    except NoStore as no_store:
        store = loaded_in(reader, here).store
        if not first or not store:
            raise
        try:
            return with_note(store, first)
        except Failure as no_note:
            raise no_note if is_note_name(first) else no_store from None


def find_targets(reader: Reader, words: Sequence[str], here: str) -> list[tuple[Store, str | None]]:
    """What `STORE [NOTE]...` names. A later word may be a note's path, or another store in full."""
    from .note_naming import find_note, known_notes

    targets = [find_store_and_note(reader, words[0], None, here)]
    store = targets[0][0]
    among = known_notes(reader, store)
    for word in words[1:]:
        try:
            note = find_note(store, among, word, here)
        except Failure as no_note:
            try:
                other, file = find_store_and_note(reader, word, None, here)
            except Failure:
                raise no_note from None
            # A mistyped note must not be taken for a part of some store's name.
            names = (other.name, os.path.basename(other.workspace or ""))
            if other.id == store.id or ("/" not in word and (file or word not in names)):
                raise no_note from None
            targets.append((other, file))
            if file is None:
                store = other
                among = known_notes(reader, other)
        else:
            targets.append((store, note))
    with_notes = {store.id for store, file in targets if file}
    unique = {(s.id, file): (s, file) for s, file in targets if file or s.id not in with_notes}
    return list(unique.values())


def store_holding(reader: Reader, path: str) -> tuple[Store, str] | None:
    """The live store of the project in which a note has or had this path, and the note."""
    stores = reader.every_store() if is_note_name(os.path.basename(path)) else []
    real = os.path.realpath(path)
    holders = [s for s in stores if is_within(path, s.folder) or is_within(real, s.notes_folder)]
    holders = [store for store in holders if store.folder != store.root]
    store = max(holders, key=lambda one: (len(one.notes_folder), one.exists), default=None)
    if store is None:
        return None
    if is_within(path, store.folder):
        file = os.path.relpath(path, store.folder)
    else:
        file = os.path.relpath(real, store.notes_folder)
    return Lineage(reader).live(store), file


def left_behind(stores: list[Store], path: str) -> Store | None:
    """The store that still waits for a relink to this folder."""
    real = os.path.realpath(path)
    waiting = [s for s in stores if s.needs_relink and s.moved_to == real]
    waiting = [s for s in waiting if not s.is_removed and not s.kind.traits.subfolder]
    return max(waiting, key=lambda store: store.modified_at or 0, default=None)


def require_on_disk(store: Store) -> None:
    if store.is_removed:
        remedy = Remedy("To bring its notes back", ("restore", store.selector))
        raise Failure(f"the store of {store.label} is gone", remedy)


def _why_none(reader: Reader, path: str) -> Advice:
    switch = switched_off_by(current_root(reader), path) if os.path.isdir(path) else None
    if switch:
        return f"Memory is switched off there by {short_path(switch)}."
    store = left_behind(reader.stores(), path)
    if store:
        return Remedy(f"Its notes stayed behind at {store.label}", ("relink", store.selector))
    return "Name a store: `ccmemd status --all` lists them."


def _candidates(stores: list[Store], wanted: str, here: str) -> Iterator[list[Store]]:
    """The stores that fit each way of naming one, the most exact first."""
    yield [store for store in stores if store.name == wanted]
    if not wanted:
        return
    typed = absolute(wanted, here)
    for path in dict.fromkeys([typed, os.path.realpath(typed)]):
        name = encode(path)
        own = [s for s in stores if s.kind.traits.is_default]
        yield [s for s in stores if path in (s.folder, s.folder.removesuffix("/memory"))]
        yield [s for s in own if (path, name) == (s.workspace, s.name)]
        yield [s for s in own if path == s.workspace]
        yield [s for s in stores if s.name == name and (s.path is None or s.is_removed)]
        yield [s for s in stores if path == s.path or (s.path is None and path in s.candidates)]
    # A path names a whole folder: ~/work is no way to spell ~/work-2026, nor ./app ~/src/app.
    part = folded(wanted.rstrip("/"))
    if part and not wanted.startswith(("/", "~", "./", "../")):
        yield _with_a_folder(stores, lambda folder: folder.endswith(f"/{wanted.rstrip('/')}"))
        yield _with_a_folder(stores, lambda folder: folded(folder).endswith(f"/{part}"))
        if not os.path.isdir(typed):
            by_folder = _with_a_folder(stores, lambda folder: part in folded(folder))
            by_name = [store for store in stores if part in folded(store.name)]
            yield list({store.id: store for store in by_folder + by_name}.values())


def _with_a_folder(stores: list[Store], fits: Callable[[str], bool]) -> list[Store]:
    """The stores whose workspace fits, or one of the folders that share them."""
    return [store for store in stores if any(map(fits, store.sharers or [store.workspace or ""]))]
