"""Finding the turns that hold a text, or that wrote a note, in the agents' logs and the copies."""

import contextlib
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..claude.files import MEMORY_INDEX, encode
from ..claude.names import typed_path
from ..claude.resuming import Bookmark
from ..index.read import Reader
from ..projects.departures import Departures
from ..projects.lineage import Lineage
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
_LONGEST_START = 1000  # characters of a path before its last two folders
_BEFORE_A_PATH = re.compile(r"""[\s"'`=<>|;&(]""")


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
    paths = _StorePaths(reader, erasure)
    files = list(erasure.files or [""])
    names = (encode(f"{tail}{file}") for tail in paths.tails for file in files)
    sought = [max(re.findall(rb"[!#-\[\]-~]+", name), key=len).lower() for name in names]

    def is_about(fact: Fact) -> bool:
        if fact.role is Role.EDIT and fact.text.endswith(f"/{MEMORY_INDEX}"):
            detail = encode(fact.detail)
            if paths.is_named(fact, MEMORY_INDEX) and erasure.without_lines(detail) != detail:
                return True
        moment = fact.at or 0
        names_then = (file for file in files if moment <= erasure.given_up_at.get(file, math.inf))
        if any(paths.is_named(fact, file) for file in names_then):
            return True
        return erasure.is_inside(encode(f"{fact.text}\n{fact.detail}"))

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


class _StorePaths:
    """Tells where a turn names a file of the erased project, and no namesake in another's store."""

    def __init__(self, reader: Reader, erasure: NoteErasure) -> None:
        own = {one for store in erasure.stores for one in (store.folder, store.notes_folder)}
        own |= erasure.former_folders
        # The last two names are the same whether a path is relative or begins with `~` or `$HOME`.
        self.tails = {"/".join([*folder.split("/")[-2:], ""]) for folder in own}
        stores = reader.every_store()
        self._others = {one for store in stores for one in (store.folder, store.notes_folder)} - own
        lineage = Lineage(reader)
        live = lineage.live(erasure.store)
        parted = {one.store_id for one in lineage.strangers_in(live)}
        # By the folder of each store that has served another project too, the path that both had.
        self._reused = {
            store.folder: store.workspace
            for store in stores
            if store.id in parted or store.folder in erasure.former_folders
        }
        self._workspace = live.workspace
        self._departures = Departures(reader)

    def is_named(self, fact: Fact, file: str) -> bool:
        """With no file, whether it names anything in the stores."""
        said = f"{fact.text}\n{fact.detail}"
        for tail in self.tails:
            for match in re.finditer(re.escape(tail + file), said):
                start = said[max(0, match.start() - _LONGEST_START) : match.start()]
                is_edited_file = fact.role is Role.EDIT and match.start() < len(fact.text)
                if not is_edited_file:
                    start = _BEFORE_A_PATH.split(start)[-1]
                is_whole_name = not start or start.endswith("/")
                folder = typed_path(start + tail, fact.cwd or "")
                if is_whole_name and not self._is_anothers(folder or "", fact.at):
                    return True
        return False

    def _is_anothers(self, folder: str, moment: float | None) -> bool:
        path = self._reused.get(folder)
        if path and moment and self._departures.concern(path):
            return self._departures.place_now(path, moment) != self._workspace
        return folder in self._others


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
