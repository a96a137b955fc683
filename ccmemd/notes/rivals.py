"""The notes of a store that speak of the same thing as a new text.

The hook waits on this, so it keeps no index and loads no model. Words weigh by how rare they are
in the store. One pass picks a few candidates, and only those are compared passage by passage.
"""

import itertools
import math
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..claude import notes
from ..claude.files import MEMORY_INDEX, is_archived
from ..text.words import FUNCTION_WORDS, is_cjk, pairs_of, spaced, spaced_ascii, words_of
from .sentences import Sentence, sentences_of

MOST_NAMED = 3
# These were chosen on the tuning half of `benchmarks/rival_notes.py`.
_LEAST_LIKENESS = 0.17
_SHARE_OF_THE_BEST = 0.7  # that a further note must reach
_TITLE_WEIGHT = 2  # of a word in a name or a description, where one in the body has 1
_TITLES_SHARE = 0.45  # what it adds to their likeness if two notes' titles are the same
_IMAGINED_NOTES = 10  # so that a word is rare in a store of two
_IMAGINED_WORDS = 8  # so that two short texts are not alike by chance
_FEWEST_SHARED = 2  # words
_NEARLY_ALL = 0.97
_CANDIDATES = 5
_MOST_SEARCHED = 200_000  # characters of a store. Its longest notes are cut to fit
_LONGEST_COMPARED = 30_000  # characters of one note

Weights = dict[str, float]


class _Rival(NamedTuple):
    file: str
    likeness: float
    line: int | None = None  # in MEMORY.md, each of whose lines stands for itself
    listed: str | None = None  # the note that this line is the entry of

    @property
    def speaks_for(self) -> str:
        return self.listed or self.file


def rivals_of_write(file: str, old: str | None, texts: Mapping[str, str]) -> list[Sentence]:
    """The sentences of other notes that speak of what a write has added, the likest first.

    `texts` is the store after the write, and `old` the note before it, or None if it is new.
    """
    store = {other: text for other, text in texts.items() if other != file}
    if old is None and file != MEMORY_INDEX:
        subject = _Subject(file, _title_and_body(file, texts[file]), store)
    else:
        added = _added_lines(old or "", texts[file])
        if not added.strip():
            return []
        store[file] = old or ""
        subject = _Subject(file, ("", added[:_LONGEST_COMPARED]), store)
    rivals = subject.rivals()
    if file != MEMORY_INDEX:  # lines that are closest to their own note are where they belong
        rivals = list(itertools.takewhile(lambda rival: rival.file != file, rivals))
    if not rivals:
        return []
    from ..claude.entries import Directory

    known = Directory(store, ()).listed_in(texts[file] if file != MEMORY_INDEX else "", file)
    found = (subject.sentence_of(rival) for rival in rivals if rival.speaks_for not in known)
    return [_as_it_is_now(sentence, texts) for sentence in found if sentence]


def starts_of(texts: Mapping[str, str]) -> dict[str, str]:
    """As much of each note as there is time to search while a write waits."""
    starts = {}
    room = _MOST_SEARCHED
    for done, file in enumerate(sorted(texts, key=lambda file: (len(texts[file]), file))):
        starts[file] = texts[file][: room // (len(texts) - done)]
        room -= len(starts[file])
    return starts | {MEMORY_INDEX: texts[MEMORY_INDEX]} if MEMORY_INDEX in texts else starts


def _added_lines(old: str, new: str) -> str:
    """The new lines of a body that are no entries. Nothing, if old ones were changed too."""
    old_lines, new_lines = (notes.parse(text).body.split("\n") for text in (old, new))
    kept = set(new_lines)
    if not kept.issuperset(line for line in old_lines if line.strip()):
        return ""  # a note that is being updated is what is wanted
    earlier = set(old_lines)
    return "\n".join(line for line in new_lines if line not in earlier and ".md)" not in line)


def _as_it_is_now(sentence: Sentence, texts: Mapping[str, str]) -> Sentence:
    """A sentence with the line that it has after the write, which may have moved it down."""
    now = sentences_of(sentence.file, texts[sentence.file]) if sentence.file == MEMORY_INDEX else ()
    return next((one for one in now if one.text == sentence.text), sentence)


class _Subject:
    """What a text is about, by the words that set it apart from the notes of a store."""

    def __init__(self, file: str, text: tuple[str, str], store: Mapping[str, str]) -> None:
        """`text` is the title and the body of what is written to `file`."""
        self._file = file
        self._store = store
        title, body = text
        counts = _counts(title, body)
        self._words = frozenset(counts)
        self._has_pairs = any(map(is_cjk, counts))
        is_ascii = sum(map(str.isascii, counts)) >= _NEARLY_ALL * len(counts)
        self._spaced = spaced_ascii if is_ascii else spaced
        self._shared = {
            other: self._found_in(f"{other[:-3]} {start}")
            for other, start in starts_of(store).items()
            if other != MEMORY_INDEX and not is_archived(other)
        }
        holders = Counter(itertools.chain.from_iterable(self._shared.values()))
        total = len(self._shared) + _IMAGINED_NOTES
        self._rarity = {word: math.log(total / (holders[word] + 1)) for word in counts}
        # Counting every word of the store would take too long, so other words get the usual rarity.
        self._usual_rarity = math.hypot(*self._rarity.values()) / math.sqrt(len(counts) or 1)
        self._weights = self._weighted(counts)
        title_words = _telling(title) or _telling(body[:200])
        self._title_weights = self._weighted(dict.fromkeys(title_words, 1.0))

    def rivals(self) -> list[_Rival]:
        """The few notes and lines of MEMORY.md that are like it, the likest first."""
        found = [_Rival(file, self._likeness(file)) for file in self._candidates()]
        found += self._lines_of_the_index()
        found = [rival for rival in found if rival.listed != self._file]
        best = max((rival.likeness for rival in found), default=0)
        least = max(_LEAST_LIKENESS, _SHARE_OF_THE_BEST * best)
        found = [rival for rival in found if rival.likeness >= least]
        files = {rival.file for rival in found}
        found = [rival for rival in found if rival.listed not in files]
        return sorted(found, key=lambda rival: -rival.likeness)[:MOST_NAMED]

    def sentence_of(self, rival: _Rival) -> Sentence | None:
        """The sentence of a rival that shares most with the text."""
        sentences = sentences_of(rival.file, self._store[rival.file][:_LONGEST_COMPARED])
        if rival.line:
            above = [sentence for sentence in sentences if sentence.line <= rival.line]
            sentences = (one for one in above if one.line == above[-1].line)

        def merit(sentence: Sentence) -> float:
            shared = sum(self._weights[word] for word in self._found_in(sentence.text))
            return shared / math.sqrt(len(sentence.text) + 100)

        return max(sentences, key=merit, default=None)

    def _weighted(self, counts: Weights) -> Weights:
        """What each word adds to a cosine with these counts, if the other text has it once."""
        rarity = {word: self._rarity.get(word, 0) for word in counts}
        padding = self._usual_rarity * math.sqrt(_IMAGINED_WORDS)
        own = (counts[word] * rarity[word] for word in counts)
        length = math.hypot(padding, *own) * self._usual_rarity
        return {word: counts[word] * rarity[word] ** 2 / length for word in counts if length}

    def _found_in(self, text: str) -> frozenset[str]:
        """The words of the subject that a text has, found without listing the text's own."""
        text = self._spaced(text)
        found = self._words.intersection(text.split())
        if self._has_pairs and not text.isascii():
            found |= self._words.intersection(pairs_of(text))
        return found

    def _candidates(self) -> list[str]:
        def promise(file: str) -> float:
            shared = sum(map(self._weights.__getitem__, self._shared[file]))
            return float(shared / (len(self._store[file]) + 200) ** 0.25)

        files = [file for file, words in self._shared.items() if len(words) >= _FEWEST_SHARED]
        return sorted(files, key=promise, reverse=True)[:_CANDIDATES]

    def _likeness(self, file: str) -> float:
        """The cosine with a note or with its best passage, and a share of that of the titles."""
        title, body = _title_and_body(file, self._store[file])
        lines = [_telling(line) for line in body.split("\n") if line]
        title_words = _telling(title)
        whole = _cosine(self._weights, _counted(title_words, itertools.chain(*lines)))
        best_passage = max(map(self._passage_likeness, self._passages(lines)), default=0)
        titles = _cosine(self._title_weights, dict.fromkeys(title_words, 1.0))
        return max(whole, best_passage) + _TITLES_SHARE * titles

    def _passages(self, lines: list[list[str]]) -> Iterator[set[str]]:
        """The words of overlapping runs of lines, each about as long as the text."""
        passage: set[str] = set()
        younger: set[str] = set()
        for line in lines:
            passage.update(line)
            younger.update(line)
            if 2 * len(younger) >= len(self._words):
                yield passage
                yield younger
                passage = set(younger)
                younger = set()
        yield passage

    def _passage_likeness(self, words: set[str]) -> float:
        shared = words & self._words
        if len(shared) < _FEWEST_SHARED:
            return 0
        length = math.sqrt(max(len(words), len(self._words) / 2))
        return sum(map(self._weights.__getitem__, shared)) / length

    def _lines_of_the_index(self) -> Iterator[_Rival]:
        """The lines of MEMORY.md that are like the text, each with the note that it lists."""
        index = self._store.get(MEMORY_INDEX, "")[:_LONGEST_COMPARED]
        for number, line in enumerate(index.split("\n"), 1):
            shared = sum(self._weights[word] for word in self._found_in(line))
            is_promising = shared >= _LEAST_LIKENESS * math.sqrt(len(self._words) / 2)
            if is_promising and not line.startswith("#"):
                listed = next((link.target for link in notes.links(line)), None)
                likeness = self._passage_likeness(set(_telling(line)))
                yield _Rival(MEMORY_INDEX, likeness, number, listed)


def _title_and_body(file: str, text: str) -> tuple[str, str]:
    note = notes.parse(text[:_LONGEST_COMPARED])
    name = posixpath.basename(file)[:-3]
    for kind in notes.TYPES:
        name = name.removeprefix(f"{kind}_").removeprefix(f"{kind}-")
    return " ".join(filter(None, (name, note.name, note.description))), note.body


def _telling(text: str) -> list[str]:
    """A text's words, without those that any note may have, such as the parts of a date."""
    return [
        word
        for word in words_of(text)
        if len(word) > 1
        and word not in FUNCTION_WORDS
        and not (word.isdigit() and (len(word) == 2 or word.startswith("202")))
    ]


def _counts(title: str, body: str) -> Weights:
    return _counted(_telling(title), _telling(body))


def _counted(title: Iterable[str], body: Iterable[str]) -> Weights:
    """How much a note says each word. Saying it again adds less and less."""
    counts = {word: 1 + math.log(times) for word, times in Counter(body).items()}
    for word in set(title):
        counts[word] = counts.get(word, 0) + _TITLE_WEIGHT
    return counts


def _cosine(weights: Weights, counts: Weights) -> float:
    product = sum(weights[word] * counts[word] for word in weights.keys() & counts.keys())
    return product / math.hypot(*counts.values()) if product else 0
