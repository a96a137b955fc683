"""Notes that Claude is never told of, because MEMORY.md does not lead to them."""

import os
from collections.abc import Iterator

from ...claude import entries, notes
from ...claude.files import MEMORY_INDEX, as_text, read_regular
from ...claude.places import Kind
from ..findings import Problem, Scope, Severity, check
from ..subject import Subject


@check("misnamed-index", Severity.WARNING, Scope.STORE)
def misnamed_index(subject: Subject) -> Iterator[Problem]:
    file = _index_of(subject)
    # A disk that ignores case finds it under either spelling.
    if file != MEMORY_INDEX and subject.around.is_missing(f"{subject.folders[-1]}/{MEMORY_INDEX}"):
        message = f"Claude Code loads only {MEMORY_INDEX}, spelled exactly so, and not {file}."
        yield Problem(message, f"Rename it to {MEMORY_INDEX}.", file)


@check("unindexed", Severity.ADVICE, Scope.STORE)
def unindexed(subject: Subject) -> Iterator[Problem]:
    index = _index_of(subject)
    if not subject.takes_index or not subject.notes:
        return
    if "\0" in subject.index_text:
        return  # not UTF-8, which is a finding of its own
    if subject.digests.get(index):
        message = "No line of MEMORY.md leads to this note."
    elif index in subject.other_files or index in subject.conflict_copies.values():
        return  # a link or a conflict, which has a finding of its own
    elif _stray_text(subject, os.path.dirname(subject.store.folder)) is not None:
        return  # likewise
    elif subject.around.is_missing(f"{subject.folders[-1]}/{index}"):
        message = "The store has no MEMORY.md to lead to this note."
    else:
        return  # unreadable: what it lists is unknown
    reached = _reached(subject, {index, *subject.conflict_copies, *_listed_by_strays(subject)})
    if "\ufffd" in subject.index_text:
        reached.update(file for file in subject.notes if not file.isascii())  # garbled links
    remedy = "Add a line for it to MEMORY.md, or retire it with `ccmemd note remove`."
    yield from (Problem(message, remedy, file) for file in subject.notes if file not in reached)


def _index_of(subject: Subject) -> str:
    if MEMORY_INDEX in subject.digests or not subject.takes_index:
        return MEMORY_INDEX
    return next((f for f in subject.notes if f.lower() == MEMORY_INDEX.lower()), MEMORY_INDEX)


def _listed_by_strays(subject: Subject) -> set[str]:
    """These need no new line, only the misplaced MEMORY.md put right."""
    store = subject.store
    folders = (os.path.dirname(store.folder), f"{store.root}/memory", store.root)
    texts = filter(None, (_stray_text(subject, folder) for folder in folders))
    return {file for text in texts for file, _ in subject.directory.mentions(text)}


def _stray_text(subject: Subject, folder: str) -> str | None:
    if subject.store.kind not in (Kind.PROJECT, Kind.REMOTE):
        return None
    real = subject.around.resolve(folder)
    content = subject.around.ask(real, read_regular, f"{real}/{MEMORY_INDEX}") if real else None
    return None if content is None else as_text(content)


def _reached(subject: Subject, starts: set[str]) -> set[str]:
    """Through other notes too: large stores keep an index for each topic."""
    reached, pending = set(starts), list(starts)
    while pending and not reached.issuperset(subject.notes):
        text = subject.text(source := pending.pop()) or ""
        directory = subject.named_directory if "[[" in text else subject.directory
        found = {file for file, _ in directory.mentions(text, source)}
        paths = {entries.inside(link.target, subject.folders, source) for link in notes.links(text)}
        found.update(file for file in subject.notes if file.rpartition("/")[0] in paths)
        pending += found - reached
        reached |= found
    return reached
