"""Notes of several projects that say the same, in nearly the same words.

MinHash picks a few candidates for each note, so the time is linear in the notes.
"""

import functools
import itertools
import re
import zlib
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..claude import notes
from ..claude.files import as_text, read_or_none
from ..index.read import Reader, Store
from ..projects.loaded import current_root
from ..projects.project import Projects
from ..text.words import words_of
from .claims import negations_in
from .overflow import is_overflow_name
from .references import is_index

FEWEST_PROJECTS = 3
_LIKENESS = 0.65  # the share of their words and pairs of words that two notes have in common
_FEWEST_WORDS = 4
_LARGEST = 10_000  # bytes; more is a document, not a lesson
_BANDS = 16
_MOST_IN_BUCKET = 8
_MOST_COMPARED = 4
_CODE = re.compile(r"`([^`\n]+)`")
_IDENTIFIER = re.compile(r"\b[^\W_]*+_\w*+")


class Wording(NamedTuple):
    facts: int  # a hash of its numbers, its code and how often it says no
    shingles: "array[int]"

    def is_like(self, other: "Wording") -> bool:
        return self.first_like([other]) is not None

    def first_like(self, others: "Sequence[Wording]") -> int | None:
        """The position of the first of these that it is like."""
        own: set[int] = set()
        for position, other in enumerate(others):
            if self.facts == other.facts:
                own = own or set(self.shingles)
                shared = len(own.intersection(other.shingles))
                if shared >= _LIKENESS * (len(own) + len(other.shingles) - shared):
                    return position
        return None


class Lesson(NamedTuple):
    store: Store
    file: str
    wording: Wording
    root: str  # whose CLAUDE.md the store's sessions load

    @property
    def project(self) -> str:
        """A key that a store which a move left behind shares with the store at the new place."""
        return self.store.place_now or self.store.folder


def wording_of(body: str) -> Wording | None:
    """What two notes are compared by. None for a note that is too short to compare."""
    words = words_of(body)
    if len(words) < _FEWEST_WORDS:
        return None
    numbers = [word for word in words if not word.isalpha()]
    identifiers = _IDENTIFIER.findall(body.lower()) if "_" in body else []
    facts = numbers, identifiers, sorted(set(_CODE.findall(body))), negations_in(body)
    raw = list(map(str.encode, words))
    single = list(map(zlib.crc32, raw))
    shingles = {*single, *map(zlib.crc32, raw[1:], single)}
    return Wording(zlib.crc32(ascii(facts).encode()), array("I", sorted(shingles, reverse=True)))


def has_words_exchanged(body: str, other: str) -> bool:
    """Whether two words have changed places, as in "pnpm, never npm" and "npm, never pnpm"."""
    ours, theirs = (set(itertools.pairwise(["", *words_of(text)])) for text in (body, other))
    instead: dict[str, list[str]] = {}
    for before, word in theirs - ours:
        instead.setdefault(before, []).append(word)
    replaced = {(word, new) for before, word in ours - theirs for new in instead.get(before, ())}
    return any((new, word) in replaced for word, new in replaced)


def root_of(reader: Reader, store: Store) -> str:
    """The root whose CLAUDE.md a store's sessions load."""
    return current_root(reader) if store.kind.traits.has_root_of_its_own else store.root


def repeated_lessons(reader: Reader) -> list[list[Lesson]]:
    """The groups of notes that several projects have, and that are not promoted for all yet.

    Each group begins with its fullest note, which all the others are like.
    """
    groups: list[list[Lesson]] = []
    buckets: dict[int, list[int]] = {}
    for lesson in sorted(_lessons(reader), key=lambda one: -len(one.wording.shingles)):
        keys = _bands(lesson.root, lesson.wording)
        votes = Counter(number for key in keys for number in buckets.get(key, ()))
        candidates = [groups[number] for number, _ in votes.most_common(_MOST_COMPARED)]
        position = lesson.wording.first_like([group[0].wording for group in candidates])
        if position is not None:
            candidates[position].append(lesson)
            continue
        for key in keys:
            bucket = buckets.setdefault(key, [])
            if len(bucket) < _MOST_IN_BUCKET:
                bucket.append(len(groups))
        groups.append([lesson])
    promoted_in = functools.cache(_promoted_wordings)
    return [
        group
        for group in groups
        if len({one.project for one in group}) >= FEWEST_PROJECTS
        and not any(map(group[0].wording.is_like, promoted_in(group[0].root)))
    ]


def _promoted_wordings(root: str) -> list[Wording]:
    """The wordings of the notes that were promoted into a root's own CLAUDE.md."""
    from .instruction_file import promoted_texts  # its Markdown parser is slow to import

    document = as_text(read_or_none(f"{root}/CLAUDE.md", follow=True) or b"")
    return [wording for wording in map(wording_of, promoted_texts(document)) if wording]


def copies_of(reader: Reader, root: str, body: str) -> list[Lesson]:
    """The notes of a root that say the same as this text."""
    wording = wording_of(body)
    if wording is None:
        return []
    return [one for one in _lessons(reader) if one.root == root and wording.is_like(one.wording)]


def _lessons(reader: Reader) -> Iterator[Lesson]:
    """Every note that could be a lesson."""
    projects = Projects(reader)
    folders = set()
    for store in reader.stores():
        is_copy = projects.holds_old_copies(store)
        # A team's notes are other people's too, and an agent's are not meant for every session.
        if is_copy or not store.kind.traits.is_main_memory or store.notes_folder in folders:
            continue
        folders.add(store.notes_folder)
        root = root_of(reader, store)
        for note in reader.files(store.id):
            if (
                note.size <= _LARGEST
                and not is_index(note.file)
                and not is_overflow_name(note.file)
            ):
                body = notes.body_of(as_text(reader.content(note.digest) or b""))
                wording = wording_of(body)
                if wording:
                    yield Lesson(store, note.file, wording, root)


def _bands(root: str, wording: Wording) -> list[int]:
    """The keys of a note's buckets. One hash is split into bins, and a key is two bins' least."""
    least = {shingle % (2 * _BANDS): shingle for shingle in wording.shingles}
    pairs = ((least.get(band), least.get(band + _BANDS)) for band in range(_BANDS))
    return [hash((root, wording.facts, pair)) for pair in pairs if pair != (None, None)]
