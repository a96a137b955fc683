"""Finding the turns that hold a text, or that wrote a note, in the agents' logs and the copies."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..claude.files import MEMORY_INDEX, encode
from ..claude.resuming import Bookmark
from ..index.read import Reader
from ..sessions import catalog, kept_files
from ..sessions.logs import open_log
from ..sessions.model import Fact, Log, Role
from ..sessions.reading import read_log, turn_key
from ..sessions.sources import every_source
from ..sessions.sources.claude_code import log_of_copy
from ..text.progress import progress
from .by_note import NoteErasure
from .by_text import TextErasure

_BLOCK = 1 << 20  # bytes


class FoundTurns(NamedTuple):
    keys: set[str]
    sessions: set[str]
    own_files: set[str]  # the agents' files among those that hold them


def holding_text(reader: Reader, erasure: TextErasure) -> FoundTurns:
    # JSON may escape anything else, so a log is sifted by the text's letters and digits alone.
    spellings = [re.findall(rb"[a-z0-9]+", encode(one)) for one in erasure.spellings]

    def may_hold(block: bytes) -> bool:
        return any(all(word in block for word in words) for words in spellings)

    def holders(facts: Iterable[Fact]) -> Iterator[Fact]:
        return (fact for fact in facts if erasure.is_in(f"{fact.text}\n{fact.detail}{fact.title}"))

    return _search(reader, may_hold, holders)


def about_notes(reader: Reader, erasure: NoteErasure) -> FoundTurns:
    """In the sessions that name a note's file: the turns that do, or that quote the note.

    With an edit go the prompt that led to it and the session's titles, as they do from the index.
    """
    folders = {one for store in erasure.stores for one in (store.folder, store.notes_folder)}
    folders |= erasure.former_folders
    # The last two names are the same whether a path begins with `~`, `$HOME` or `/`.
    tails = {"/".join(["", *folder.split("/")[-2:], ""]) for folder in folders}
    paths = [f"{tail}{file}" for tail in tails for file in erasure.files or [""]]
    indexes = tuple(f"{tail}{MEMORY_INDEX}" for tail in tails)
    sought = [max(re.findall(rb"[!#-\[\]-~]+", encode(path)), key=len).lower() for path in paths]

    def is_about(fact: Fact) -> bool:
        said = f"{fact.text}\n{fact.detail}"
        if fact.role is Role.EDIT and fact.text.endswith(indexes):
            detail = encode(fact.detail)
            if erasure.without_lines(detail) != detail:
                return True
        return any(path in said for path in paths) or erasure.is_inside(encode(said))

    def holders(facts: Iterable[Fact]) -> Iterator[Fact]:
        prompt = None
        titles = []
        has_edited = False
        for fact in facts:
            if fact.title:
                titles.append(fact)
            if fact.role is Role.USER and fact.text:
                prompt = fact
            if is_about(fact):
                yield fact
                has_edited |= fact.role is Role.EDIT
                if prompt and fact.role is Role.EDIT:
                    yield prompt
        if has_edited:
            yield from titles

    return _search(reader, lambda block: any(one in block for one in sought), holders)


def _search(
    reader: Reader,
    may_hold: Callable[[bytes], bool],
    holders: Callable[[Iterable[Fact]], Iterable[Fact]],
) -> FoundTurns:
    """`may_hold` is given whole lines in lower case, and spares most logs a reading."""
    roots = catalog.roots_to_read(reader)
    logs = {log.path: log for source in every_source().values() for log in source.logs(roots, [])}
    copies = {file: log_of_copy(file) for file in kept_files.every_copy()}
    logs |= copies
    found = FoundTurns(set(), set(), set())
    with progress("Searching conversations") as report:
        for done, log in enumerate(logs.values(), 1):
            with contextlib.suppress(OSError):  # nothing is taken from a log that cannot be read
                for fact in _holders_in(log, may_hold, holders):
                    found.keys.add(turn_key(log, fact))
                    found.sessions.add(log.session or fact.session)
                    if log.path not in copies:
                        found.own_files.add(log.path)
            report(done, len(logs))
    return found


def _holders_in(
    log: Log,
    may_hold: Callable[[bytes], bool],
    holders: Callable[[Iterable[Fact]], Iterable[Fact]],
) -> Iterator[Fact]:
    files = [log.path, *(part.path for part in log.earlier)]
    if any(may_hold(block) for file in files for block in _blocks_of(file)):
        with read_log(log, Bookmark.of(os.stat(log.path))) as reading:
            for fact in holders(reading.facts_as_logged()):
                yield fact
                # Its copy must lose it too, though redaction may have taken out what is sought.
                kept = kept_files.as_kept(reading.without_passwords(fact))
                yield kept._replace(session=fact.session)


def _blocks_of(file: str) -> Iterator[bytes]:
    with open_log(file) as stream:
        while block := stream.read(_BLOCK):
            yield (block + stream.readline(_BLOCK)).lower()
