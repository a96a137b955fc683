"""Working out what `forget STORE [FILE]` will erase, and what it cannot."""

import math
import os
from collections.abc import Iterator
from typing import NamedTuple

from ..claude import entries, notes
from ..claude.files import MEMORY_INDEX, decode, encode
from ..disk.digests import digest_of
from ..index.read import Event, Reader, Store, excluded, kept
from ..index.read.authors import authors_of
from ..notes.instruction_file import marker
from ..notes.references import lines_naming, without_suffixes
from ..notes.versions import History, by_note, events_of_note
from ..projects.history import events_of
from ..projects.lineage import Lineage
from ..secrets import gate
from ..text.display import named, short_path
from ..text.remedy import Remedy
from .erasure import Erasure, versions_in_words, without_note_names
from .shared_text import MOST_SOUGHT, SHORTEST_TELLING, ByteRange, Giveaways


class NoteErasure(Erasure):
    """The erasure of one note under all its names, or of all notes, in each store of a project."""

    def __init__(self, reader: Reader, store: Store, file: str | None) -> None:
        self.store = store
        lineage = Lineage(reader)
        self.stores = lineage.members(store)
        self.folders = {member.folder for member in self.stores}
        past = _past_of(reader, lineage, store)
        events = past.events
        self._others_events = past.of_others
        # A store that another project has taken over still has the start of this one's history.
        self.former_folders = past.folders - self.folders
        self._own_events = {event.id for event in events}
        withheld = excluded.withheld_digests(reader, [event.id for event in events])
        events = [event._replace(digest=withheld.get(event.id, event.digest)) for event in events]
        history = by_note(events)
        self.files: dict[str, float] | None = None  # each name, and the last event under it
        self.given_up_at: dict[str, float] = {}  # its former names that another note has had since
        if file:
            events = events_of_note(history, file)
            self.files = {event.file or "": event.id for event in events}
            self.files[file] = math.inf
            last_renames = {event.old_file: event for event in events if event.old_file}
            for name, rename in last_renames.items():
                if name != file and history[name][-1].id > rename.id:
                    self.given_up_at[name] = rename.at
        else:
            events = [event for of_a_note in history.values() for event in of_a_note]
        digests = {event.digest for event in events if event.digest}
        self.versions = {digest: reader.content(digest) or b"" for digest in digests}
        subject = f"{file} in" if file else "every note of"
        summary = f"Forget {subject} {store.label}"
        super().__init__(reader, summary, versions_in_words(len(digests)))
        # The notes that are no longer there, whose names go too.
        self.gone = {
            name
            for name in self.files or history
            if (store.folder, name) not in self.living and name != MEMORY_INDEX
        }
        folders = (store.folder, store.notes_folder)
        self.directory = entries.Directory({*history, *self.gone}, folders)
        self.bodies: set[bytes] = set()
        # A promoted note's text may have been adapted, but its marker stands above it.
        self.markers = {marker(event.file).encode() for event in events if event.file}
        self._learn_names_and_bodies(events)
        authors = authors_of(reader, (event.id for event in events))
        if any(author.session for author in authors.values()):
            self.remarks.append("The prompts that led to them go too, and their sessions' titles.")
        _explain(reader, self, history, file)

    def _learn_names_and_bodies(self, events: list[Event]) -> None:
        parsed = {digest: notes.parse(decode(content)) for digest, content in self.versions.items()}
        for note in parsed.values():
            body = note.body.strip()
            if len(body) >= SHORTEST_TELLING:
                self.bodies.add(without_suffixes(encode(body)))
        for event in events:
            if event.file and event.digest:
                self.directory.learn_name(event.file, parsed[event.digest].name)

    def is_inside(self, content: bytes) -> bool:
        """Whether the content holds an erased note's body, even with links that a merge changed."""
        plain = without_suffixes(content)
        return any(body in plain for body in self.bodies)

    def is_quoted_in(self, prompt: str) -> bool:
        return self.is_inside(encode(prompt)) or any(name in prompt for name in self.gone)

    def covers(self, file: str, event_id: float = math.inf) -> bool:
        """Whether the note that had this name at that event, or has it now, is erased."""
        return self.files is None or event_id <= self.files.get(file, -1)

    def covers_in(self, folder: str, file: str, event_id: float) -> bool:
        """The same for a version in any store, which may be another project's."""
        if folder in self.folders:
            return event_id not in self._others_events and self.covers(file, event_id)
        return event_id in self._own_events and self.covers(file, event_id)

    def living_in(self, store: Store) -> list[str]:
        """The covered notes that the last scan found in one of the stores."""
        files = (file for folder, file in self.living if folder == store.folder)
        return sorted(filter(self.covers, files))

    def erases_name(self, folder: str, file: str, event_id: float) -> bool:
        is_own = self.covers_in(folder, file, event_id)
        return is_own and file != MEMORY_INDEX and (folder, file) not in self.living

    def erases_path(self, path: str) -> bool:
        return self._inner(path) in self.gone

    def erases_step(self, path: str, digest: str, content: bytes, is_versioned: bool) -> bool:
        """Whether a step of the journal is the note's own, or alone holds its text."""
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
        return without_note_names(summary, self.gone)

    def _inner(self, path: str) -> str | None:
        """The path from one of the stores' folders, or None if it is in none."""
        folders = (f"{store.notes_folder}/" for store in self.stores)
        return next((path.removeprefix(one) for one in folders if path.startswith(one)), None)


class _Past(NamedTuple):
    events: list[Event]  # of the project, in whichever store
    folders: set[str]  # of those stores
    of_others: set[int]  # the events in its stores that went along with another project


def _past_of(reader: Reader, lineage: Lineage, store: Store) -> _Past:
    live = lineage.live(store)
    own = set(events_of(reader, live, with_copies=True, lineage=lineage))
    in_members = {event for one in lineage.members(live) for event in reader.events(one.id)}
    parted = {one.store_id: one.through for one in sorted(lineage.strangers_in(live))}
    of_others = {
        event
        for event in in_members - own
        if event.store_id in parted and (event.id <= parted[event.store_id] or event.on_purpose)
    }
    stores = list(filter(None, map(reader.store, lineage.sources(live))))
    # The relink that parted two projects deleted this one's notes there, each with a version.
    digests = {event.digest for event in own}
    later = (event for one in stores for event in reader.events(one.id) if event.on_purpose)
    own.update(event for event in later if event.digest and event.digest in digests)
    events = sorted(own | (in_members - of_others))
    return _Past(events, {one.folder for one in stores}, {one.id for one in of_others - own})


def _explain(reader: Reader, erasure: NoteErasure, history: History, file: str | None) -> None:
    if erasure.gone:
        erasure.remarks.append(
            f"A note that is gone loses its name too, in the log and in versions of {MEMORY_INDEX}."
        )
    if not file:
        for inner in reader.team_of(erasure.store):
            erasure.warn("Its team notes are a store of their own", ("forget", inner.selector))
    if erasure.store.is_excluded:  # no scan keeps any of it again
        everything = "To erase the kept conversations of excluded projects too"
        erasure.remarks.append(Remedy(everything, ("forget", "--excluded")))
    else:
        _warn_of_what_is_on_disk(reader, erasure, history, file)
    _warn_of_others(reader, erasure, Giveaways(erasure.versions.values(), erasure.gone))


def _warn_of_what_is_on_disk(
    reader: Reader, erasure: NoteErasure, history: History, file: str | None
) -> None:
    there = [
        name
        for name in erasure.living_in(erasure.store)
        if name in history and os.path.lexists(f"{erasure.store.folder}/{name}")
    ]
    if there and _has_lost_its_secrets(reader, erasure, history, there):
        erasure.remarks.append(f"{named(there)}: holds no secret now, and is kept again as it is.")
    elif there:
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


def _has_lost_its_secrets(
    reader: Reader, erasure: NoteErasure, history: History, files: list[str]
) -> bool:
    """Whether erased versions hold a credential, and these notes as they are now hold none."""
    now = ((file, reader.content(history[file][-1].digest)) for file in files)
    if any(content is None or gate.objection(file, content) for file, content in now):
        return False
    return any(gate.credentials_in("", content) for content in erasure.versions.values())


def _mention_its_line(reader: Reader, erasure: NoteErasure, history: History, file: str) -> None:
    store = erasure.store
    if file not in erasure.gone:
        if _is_listed(reader, store, history, file):
            stays = f"Its line in {MEMORY_INDEX} stays in that file's versions. To erase those"
            erasure.remarks.append(Remedy(stays, ("forget", store.selector, MEMORY_INDEX)))
        return
    digest = next((one.digest for one in reader.files(store.id) if one.file == MEMORY_INDEX), None)
    index = reader.content(digest)
    if index and erasure.without_lines(index) != index:
        erasure.warn(
            f"{MEMORY_INDEX} on disk still has its line, which would be kept again by the next "
            "scan. Take the line out with this, then forget the note again",
            ("note", "remove", file, "--store", store.selector),
        )


def _warn_of_others(reader: Reader, erasure: NoteErasure, giveaways: Giveaways) -> None:
    """Warn of other kept content that holds a secret or a line of what is erased."""
    looks_inside = len(erasure.bodies) <= MOST_SOUGHT
    holders: dict[str | None, dict[str, set[str]]] = {}  # by store and file: the kinds of secret
    places: dict[bytes, ByteRange] = {}
    for selector, file, content in _what_stays(reader, erasure):
        shared = giveaways.inside(content)
        digest = digest_of(content)
        is_copy = content and digest in erasure.versions
        if not (shared or is_copy or (looks_inside and erasure.is_inside(content))):
            continue
        secrets = [text for text in shared if text in giveaways.secrets]
        kinds = holders.setdefault(selector, {}).setdefault(file, set())
        kinds.update(giveaways.secrets[text] for text in secrets)
        pointed_at = secrets
        if not secrets and places.keys().isdisjoint(shared):
            pointed_at = shared[:1]  # one line is enough to find this version again
        for text in pointed_at:
            start = content.index(text)
            places.setdefault(text, ByteRange(digest, start, start + len(text)))
    for selector, files in sorted(holders.items(), key=lambda holder: holder[0] or ""):
        _warn_of_holder(erasure, selector, files)
    if places:
        erasure.warn(
            "To erase every version that holds that text, in all stores and undo data, type it "
            "at `ccmemd forget --text -`, or run this, which points at it",
            ("forget", "--text-at", ",".join(map(str, places.values()))),
        )


class _Staying(NamedTuple):
    selector: str | None  # of its store; None for undo data
    file: str
    content: bytes


def _what_stays(reader: Reader, erasure: NoteErasure) -> Iterator[_Staying]:
    """All kept content, as it will be after the erasure."""
    selectors = {store.folder: store.selector for store in reader.every_store()}
    versioned = set()
    for folder, name, file, digest, event_id in kept.versions(reader):
        is_own = folder in erasure.folders | erasure.former_folders
        if digest and not erasure.covers_in(folder, file, event_id or 0):
            versioned.add(digest)
            content = reader.content(digest) or b""
            if is_own and file == MEMORY_INDEX:
                content = erasure.without_lines(content)
            yield _Staying(selectors.get(folder, name), file, content)
    for path, digest in kept.undo_data(reader):
        if not digest or digest in versioned:
            continue
        content = reader.content(digest) or b""
        if content and not erasure.erases_step(path, digest, content, is_versioned=False):
            yield _Staying(None, short_path(path), content)


def _warn_of_holder(erasure: NoteErasure, selector: str | None, files: dict[str, set[str]]) -> None:
    """`files` has the kinds of secret that each file shares with what is erased."""
    kinds = sorted(set().union(*files.values()))
    what = f"the same secret ({', '.join(kinds)})" if kinds else "the same text"
    fact = f"holds {what}, so it stays kept for {named(sorted(files))}."
    if selector is None:
        erasure.warn(f"Undo data {fact}")
        return
    is_own_store = selector == erasure.store.selector
    sentence = f"Another note {fact}" if is_own_store else f"Another store {fact}"
    if len(files) == 1:
        erasure.warn(f"{sentence} To erase that too", ("forget", selector, *files))
    elif is_own_store:
        erasure.warn(sentence)
    else:
        erasure.warn(f"{sentence} To erase that too", ("forget", selector))


def _is_listed(reader: Reader, store: Store, history: History, file: str) -> bool:
    digests = {event.digest for event in history.get(MEMORY_INDEX, ())}
    note = {file: reader.content(history[file][-1].digest) or b""}
    return any(lines_naming(reader.content(digest) or b"", store, note) for digest in digests)
