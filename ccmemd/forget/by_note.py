"""Working out what `forget` will erase, and what it cannot."""

import math
import os
import re
from collections.abc import Iterator

from ..claude import entries, notes
from ..claude.files import MEMORY_INDEX, decode, encode
from ..disk.digests import digest_of
from ..index.read import Reader, Store, kept
from ..index.read.authors import authors_of
from ..notes.instruction_file import marker
from ..notes.references import lines_naming, without_suffixes
from ..notes.versions import History, by_note, lineage_of
from ..projects.lineage import Lineage
from ..text.display import named, short_path
from ..text.remedy import Remedy
from .erasure import Erasure
from .shared_text import MOST_SOUGHT, SHORTEST_TELLING, ByteRange, Giveaways


class NoteErasure(Erasure):
    """Of one note under all its names, or with no `file`, of all: in every store of a project."""

    def __init__(self, reader: Reader, store: Store, file: str | None) -> None:
        self.stores = Lineage(reader).members(store)
        self.folders = {member.folder for member in self.stores}
        history = by_note(sorted(e for member in self.stores for e in reader.events(member.id)))
        events = lineage_of(history, file) if file else [e for h in history.values() for e in h]
        self.store = store
        self.versions = {e.digest: reader.content(e.digest) or b"" for e in events if e.digest}
        subject = f"{file} in" if file else "every note of"
        super().__init__(reader, f"Forget {subject} {store.label}", len(self.versions))
        # Each name, and the last event under it; None for all.
        self.files = {e.file or "": e.id for e in events} | {file: math.inf} if file else None
        parsed = {digest: notes.parse(decode(content)) for digest, content in self.versions.items()}
        bodies = (note.body.strip() for note in parsed.values())
        self.texts = {without_suffixes(encode(b)) for b in bodies if len(b) >= SHORTEST_TELLING}
        # A promoted note's text may have been adapted, but its marker stands above it.
        self.markers = {marker(event.file).encode() for event in events if event.file}
        # The notes that are no longer there, whose names go too.
        self.gone = {f for f in self.files or history if (store.folder, f) not in self.living}
        self.gone.discard(MEMORY_INDEX)
        self.directory = entries.Directory(
            {*history, *self.gone}, (store.folder, store.notes_folder)
        )
        for event in events:
            if event.file and event.digest:
                self.directory.learn_name(event.file, parsed[event.digest].name)
        if any(author.session for author in authors_of(reader, (e.id for e in events)).values()):
            self.remarks.append("The prompts that led to them go too, and their sessions' titles.")
        _explain(reader, self, history, file)

    def is_inside(self, content: bytes) -> bool:
        """Also with links that a merge has rewritten."""
        plain = without_suffixes(content)
        return any(text in plain for text in self.texts)

    def is_quoted_in(self, prompt: str) -> bool:
        return self.is_inside(encode(prompt)) or any(name in prompt for name in self.gone)

    def covers(self, file: str, event_id: float = math.inf) -> bool:
        return self.files is None or event_id <= self.files.get(file, -1)

    def living_in(self, store: Store) -> list[str]:
        """The covered notes that the last scan found in one of the stores."""
        return sorted(f for folder, f in self.living if folder == store.folder and self.covers(f))

    def erases_name(self, folder: str, file: str, event_id: float) -> bool:
        is_own = folder in self.folders and self.covers(file, event_id)
        return is_own and file != MEMORY_INDEX and (folder, file) not in self.living

    def erases_path(self, path: str) -> bool:
        return self._inner(path) in self.gone

    def erases_step(self, path: str, digest: str, content: bytes, is_versioned: bool) -> bool:
        """The note's own steps, and any other that alone holds its text, as a promotion may."""
        inner = self._inner(path)
        if inner is not None and (self.covers(inner) or inner in self.gone):
            return True
        is_index = path in (os.path.realpath(f"{one}/{MEMORY_INDEX}") for one in self.folders)
        if is_index and self.without_lines(content) != content:
            return True
        is_promoted = any(marker in content for marker in self.markers)
        return not is_versioned and (
            digest in self.versions or is_promoted or self.is_inside(content)
        )

    def without_lines(self, index: bytes) -> bytes:
        """A MEMORY.md without its lines for the notes that are gone."""
        if self.files is None or not self.gone:
            return index
        return encode(entries.without_entries(decode(index), self.gone, self.directory))

    def without_names(self, summary: str) -> str:
        for name in (name for name in self.gone if name in summary):
            summary = re.sub(rf"(?<= ){re.escape(name)}(?= |$)", "a forgotten note", summary)
        return summary

    def _inner(self, path: str) -> str | None:
        folders = (f"{store.notes_folder}/" for store in self.stores)
        return next((path.removeprefix(one) for one in folders if path.startswith(one)), None)


def _explain(reader: Reader, erasure: NoteErasure, history: History, file: str | None) -> None:
    if erasure.gone:
        erasure.remarks.append(
            f"A note that is gone loses its name too, in the log and in versions of {MEMORY_INDEX}."
        )
    for inner in () if file else reader.team_of(erasure.store):
        erasure.warn("Its team notes are a store of their own", "forget", inner.selector)
    living = (f for f in erasure.living_in(erasure.store) if f in history)
    if there := [f for f in living if os.path.lexists(f"{erasure.store.folder}/{f}")]:
        erasure.warn(
            f"{named(there)}: still on disk, and would be kept again by the next scan, as it is "
            "now. If it still holds what must go, edit or delete it, then forget it again."
        )
    for earlier in erasure.stores[:-1]:
        left = erasure.living_in(earlier)
        if left and earlier.real_folder != erasure.store.real_folder:
            erasure.warn(
                f"The earlier store {short_path(earlier.folder)} still has {named(left)} on disk, "
                "which the next scan would keep again. Delete that too, then forget it again."
            )
    if file and file != MEMORY_INDEX:
        _mention_its_line(reader, erasure, history, file)
    _warn_of_others(reader, erasure, Giveaways(erasure.versions.values(), erasure.gone))


def _mention_its_line(reader: Reader, erasure: NoteErasure, history: History, file: str) -> None:
    store = erasure.store
    if file not in erasure.gone:
        if _is_listed(reader, store, history, file):
            stays = f"Its line in {MEMORY_INDEX} stays in that file's versions. To erase those"
            erasure.remarks.append(Remedy(stays, ("forget", store.selector, MEMORY_INDEX)))
        return
    digest = next((f.digest for f in reader.files(store.id) if f.file == MEMORY_INDEX), None)
    if (index := reader.content(digest)) and erasure.without_lines(index) != index:
        erasure.warn(
            f"{MEMORY_INDEX} on disk still has its line, which would be kept again by the next "
            "scan. Take the line out with this, then forget the note again",
            *("note", "remove", file, "--store", store.selector),
        )


def _warn_of_others(reader: Reader, erasure: NoteErasure, giveaways: Giveaways) -> None:
    looks_inside = len(erasure.texts) <= MOST_SOUGHT
    holders: dict[str | None, dict[str, set[str]]] = {}  # by store and file: the kinds of secret
    places: dict[bytes, ByteRange] = {}
    for selector, file, content in _what_stays(reader, erasure):
        shared, digest = giveaways.inside(content), digest_of(content)
        is_copy = content and digest in erasure.versions
        if not (shared or is_copy or looks_inside and erasure.is_inside(content)):
            continue
        secrets = [text for text in shared if text in giveaways.secrets]
        kinds = holders.setdefault(selector, {}).setdefault(file, set())
        kinds.update(giveaways.secrets[text] for text in secrets)
        # One line is enough to find this version again.
        for text in secrets or shared[: places.keys().isdisjoint(shared)]:
            start = content.index(text)
            places.setdefault(text, ByteRange(digest, start, start + len(text)))
    for selector, files in sorted(holders.items(), key=lambda holder: holder[0] or ""):
        _warn_of_holder(erasure, selector, files)
    if places:
        erasure.warn(
            "To erase every version that holds that text, in all stores and undo data, type it "
            "at `ccmemd forget --text -`, or run this, which points at it",
            *("forget", "--text-at", ",".join(map(str, places.values()))),
        )


def _what_stays(reader: Reader, erasure: NoteErasure) -> Iterator[tuple[str | None, str, bytes]]:
    """Content as it will be kept afterwards, with its store (None for undo data) and its file."""
    selectors = {store.folder: store.selector for store in reader.every_store()}
    versioned = set()
    for folder, name, file, digest, event_id in kept.versions(reader):
        is_own = folder in erasure.folders
        if digest and not (is_own and erasure.covers(file, event_id or 0)):
            versioned.add(digest)
            content = reader.content(digest) or b""
            if is_own and file == MEMORY_INDEX:
                content = erasure.without_lines(content)
            yield selectors.get(folder, name), file, content
    for path, digest in kept.undo_data(reader):
        content = b"" if digest in versioned else reader.content(digest) or b""
        if (
            digest
            and content
            and not erasure.erases_step(path, digest, content, is_versioned=False)
        ):
            yield None, short_path(path), content


def _warn_of_holder(erasure: NoteErasure, selector: str | None, files: dict[str, set[str]]) -> None:
    kinds = sorted(set().union(*files.values()))
    what = f"the same secret ({', '.join(kinds)})" if kinds else "the same text"
    where = {None: "Undo data", erasure.store.selector: "Another note"}.get(
        selector, "Another store"
    )
    fact = f"{where} holds {what}, so it stays kept for {named(sorted(files))}."
    if selector is None or len(files) > 1 and selector == erasure.store.selector:
        erasure.warn(fact)
    else:
        erasure.warn(
            f"{fact} To erase that too", "forget", selector, *(files if len(files) == 1 else ())
        )


def _is_listed(reader: Reader, store: Store, history: History, file: str) -> bool:
    digests = {event.digest for event in history.get(MEMORY_INDEX, ())}
    note = {file: reader.content(history[file][-1].digest) or b""}
    return any(lines_naming(reader.content(digest) or b"", store, note) for digest in digests)
