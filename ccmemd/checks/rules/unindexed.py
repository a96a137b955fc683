"""Notes that Claude is never told of, because MEMORY.md does not lead to them."""

import os
from collections.abc import Iterator

from ...claude import entries, notes
from ...claude.files import MEMORY_INDEX, as_text, read_regular
from ...claude.places import Kind
from ..checked_store import CheckedStore
from ..findings import Aspect, Problem, Severity, check


@check("misnamed-index", Severity.WARNING, Aspect.STORE)
def misnamed_index(checked: CheckedStore) -> Iterator[Problem]:
    file = _index_of(checked)
    # A disk that ignores case finds it under either spelling.
    if file != MEMORY_INDEX and checked.lookups.is_missing(
        f"{checked.store.notes_folder}/{MEMORY_INDEX}"
    ):
        message = f"Claude Code loads only {MEMORY_INDEX}, spelled exactly so, and not {file}."
        yield Problem(message, f"Rename it to {MEMORY_INDEX}.", file)


@check("unindexed", Severity.ADVICE, Aspect.STORE)
def unindexed(checked: CheckedStore) -> Iterator[Problem]:
    index = _index_of(checked)
    if not checked.takes_index or not checked.notes:
        return
    if "\0" in checked.index_text:
        return  # not UTF-8, which is a finding of its own
    if checked.digests.get(index):
        message = "No line of MEMORY.md leads to this note."
    elif index in checked.other_files or index in checked.conflict_copies.values():
        return  # a link or a conflict, which has a finding of its own
    elif _stray_text(checked, os.path.dirname(checked.store.folder)) is not None:
        return  # likewise
    elif checked.lookups.is_missing(f"{checked.store.notes_folder}/{index}"):
        message = "The store has no MEMORY.md to lead to this note."
    else:
        return  # unreadable: what it lists is unknown
    reached = _reached(checked, {index, *checked.conflict_copies, *_listed_by_strays(checked)})
    if "\ufffd" in checked.index_text:
        reached.update(file for file in checked.notes if not file.isascii())  # garbled links
    remedy = "Add a line for it to MEMORY.md, or retire it with `ccmemd note remove`."
    yield from (Problem(message, remedy, file) for file in checked.notes if file not in reached)


def _index_of(checked: CheckedStore) -> str:
    if MEMORY_INDEX in checked.digests or not checked.takes_index:
        return MEMORY_INDEX
    return next((f for f in checked.notes if f.lower() == MEMORY_INDEX.lower()), MEMORY_INDEX)


def _listed_by_strays(checked: CheckedStore) -> set[str]:
    """These need no new line, only the misplaced MEMORY.md put right."""
    store = checked.store
    folders = (os.path.dirname(store.folder), f"{store.root}/memory", store.root)
    texts = filter(None, (_stray_text(checked, folder) for folder in folders))
    return {file for text in texts for file, _ in checked.directory.mentions(text)}


def _stray_text(checked: CheckedStore, folder: str) -> str | None:
    if checked.store.kind not in (Kind.PROJECT, Kind.REMOTE):
        return None
    real = checked.lookups.resolve(folder)
    content = checked.lookups.ask(real, read_regular, f"{real}/{MEMORY_INDEX}") if real else None
    return None if content is None else as_text(content)


def _reached(checked: CheckedStore, starts: set[str]) -> set[str]:
    """Through other notes too: large stores keep an index for each topic."""
    reached, pending = set(starts), list(starts)
    while pending and not reached.issuperset(checked.notes):
        text = checked.text(source := pending.pop()) or ""
        directory = checked.named_directory if "[[" in text else checked.directory
        found = {file for file, _ in directory.mentions(text, source)}
        paths = {entries.inside(link.target, checked.folders, source) for link in notes.links(text)}
        found.update(file for file in checked.notes if file.rpartition("/")[0] in paths)
        pending += found - reached
        reached |= found
    return reached
