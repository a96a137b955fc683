"""Sentences of one store that give different answers to the same question.

Claims meet in a table by topic, so the time is linear in the text. A false alarm gets a check
switched off, so anything that suggests two different subjects keeps a pair out.
"""

import functools
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from ..claude.files import MEMORY_INDEX, is_archived
from ..disk.digests import digest_of
from ..text.words import spaced, spaced_ascii, spaced_words
from . import claim_words as vocabulary
from .claims import (
    NAME,
    NO,
    SentenceClaim,
    claims_of,
    have_roles_reversed,
    spelled_stems,
    stems_of,
)
from .sentences import Sentence, sentences_of

CODE = "contradiction"
_MOST_ON_A_SIDE = 4  # notes that give one answer. The next are reported when these are settled
_MOST_ANSWERS = 3  # more are a field that each note fills in for itself
_REACH = 200  # characters, within which the words of one clause lie
_DATED = re.compile(r"20\d\d[-_/]?[01]\d[-_/]?[0-3]\d")
_FIELD = re.compile(r"[^:：]{1,40}+[:：]")

Stems = tuple[str, ...]


class Statement(NamedTuple):
    sentence: Sentence
    claim: SentenceClaim


class Contradiction(NamedTuple):
    one: Sentence
    other: Sentence

    @property
    def cause(self) -> str:
        """What a dismissal lasts for: the words of both sentences, wherever they stand."""
        sides = sorted(" ".join(spaced_words(sentence.text)) for sentence in self)
        return digest_of("\n".join(sides).encode())

    def seen_from(self, file: str) -> "Contradiction":
        """The pair with this note's sentence first."""
        return self if self.one.file == file else Contradiction(self.other, self.one)


def contradictions(texts: Mapping[str, str]) -> list[Contradiction]:
    """The contradictions among the notes of a store, which are given by their names."""
    sentences = (sentence for file in sorted(texts) for sentence in _sentences(file, texts))
    return _without_echoes(_among(sentences))


def contradictions_of(
    file: str,
    texts: Mapping[str, str],
    before: str | None = None,
    searched: Mapping[str, str] | None = None,
) -> list[Contradiction]:
    """Those that one note is part of, or has come to be part of since its text was `before`.

    MEMORY.md as a whole is also part of those that its entries repeat.
    Only what has the words for it is parsed. They are looked for in `searched`, if it is given.
    """
    written = _written_since(before or "", file, texts)
    is_whole_index = file == MEMORY_INDEX and before is None
    searched = {**(searched or texts), file: texts[file]}
    pairs = _involving(written, texts, searched, with_repeats=is_whole_index)
    return [pair.seen_from(file) for pair in pairs]


def contradictions_since(
    texts: Mapping[str, str], earlier: Mapping[str, str]
) -> list[Contradiction]:
    """Those that have come since some notes had these earlier texts."""
    written: set[Sentence] = set()
    for file in earlier.keys() & texts.keys():
        written |= _written_since(earlier[file], file, texts)
    return _involving(written, texts, texts, with_repeats=False)


def _written_since(before: str, file: str, texts: Mapping[str, str]) -> set[Sentence]:
    """The sentences of a note that its earlier text did not have."""
    earlier = {sentence.text for sentence in _parsed(file, before)}
    return {sentence for sentence in _sentences(file, texts) if sentence.text not in earlier}


def _involving(
    written: set[Sentence],
    texts: Mapping[str, str],
    searched: Mapping[str, str],
    *,
    with_repeats: bool,
) -> list[Contradiction]:
    """The pairs that have one of these sentences or, `with_repeats`, one that an entry repeats."""
    statements = list(_statements(written))
    entries = {(one.sentence.speaks_for, one.claim) for one in statements if with_repeats}
    giveaways = {stems for one in statements for stems in _giveaways(one.claim)}
    suspects: dict[str, list[Stems]] = {one.sentence.file: [] for one in statements}
    for other, stems in _holders(giveaways, searched):
        suspects.setdefault(other, []).append(stems)

    def telling(note: str, whole: set[str]) -> Iterator[Sentence]:
        for sentence in _sentences(note, texts):
            is_wanted = note in whole or sentence in written
            if is_wanted or _has_any(spaced(sentence.text), suspects[note]):
                yield sentence

    def found_with(whole: set[str]) -> list[Contradiction]:
        notes = sorted(suspects.keys() | whole)
        return _among(sentence for note in notes for sentence in telling(note, whole))

    def is_own(pair: Contradiction) -> bool:
        repeats = ((one.sentence.speaks_for, one.claim) in entries for one in _statements(pair))
        return not written.isdisjoint(pair) or any(repeats)

    own = list(filter(is_own, found_with(set())))
    if any(map(_summaries_in, own)):  # the notes' own sentences may stand in for these
        own = found_with(set().union(*map(_notes_of, own)) & texts.keys())
    return list(filter(is_own, _without_echoes(own)))


def _among(sentences: Iterable[Sentence]) -> list[Contradiction]:
    questions: dict[tuple[frozenset[str], str], dict[str, list[Statement]]] = {}
    for statement in _statements(sentences):
        topic, question, answer = statement.claim
        questions.setdefault((topic, question), {}).setdefault(answer, []).append(statement)
    return [pair for answers in questions.values() for pair in _opposed(answers.values())]


def _giveaways(claim: SentenceClaim) -> list[Stems]:
    """Sets of stems, longest first. A sentence that answers the same question has all of one."""
    stems = sorted(spelled_stems(claim), key=lambda stem: (-len(stem), stem))
    if claim.answer not in vocabulary.CHOICES:
        return [tuple(stems or [" "])]
    options = (word for word, (name, _) in vocabulary.CHOICES.items() if name == claim.question)
    return [(*stems, option[:5]) for option in options]


def _holders(giveaways: set[Stems], texts: Mapping[str, str]) -> Iterator[tuple[str, Stems]]:
    """Each note with each set of stems that stand close together in it."""
    by_longest: dict[str, list[Stems]] = {}
    for stems in giveaways:
        by_longest.setdefault(stems[0], []).append(stems)
    is_ascii = all(map(str.isascii, itertools.chain(*giveaways)))
    for file in texts if giveaways else ():
        text = spaced_ascii(texts[file]) if is_ascii else spaced(texts[file])
        for longest in filter(text.__contains__, by_longest):
            yield from ((file, stems) for stems in by_longest[longest] if _are_close(text, stems))


def _are_close(text: str, stems: Stems) -> bool:
    position = text.find(stems[0]) if _has_any(text, [stems]) else -1
    while position >= 0:
        if _has_any(text[max(0, position - _REACH) : position + _REACH], [stems]):
            return True
        position = text.find(stems[0], position + 1)
    return False


def _has_any(text: str, giveaways: list[Stems]) -> bool:
    return any(all(map(text.__contains__, stems)) for stems in giveaways)


def _sentences(file: str, texts: Mapping[str, str]) -> Iterable[Sentence]:
    """A note's sentences, or none if it is a record of its time."""
    return () if is_archived(file) or _DATED.search(file) else _parsed(file, texts[file])


# Comparing two states of a store meets most notes and sentences several times.
@functools.lru_cache(maxsize=256)
def _parsed(file: str, text: str) -> tuple[Sentence, ...]:
    return tuple(sentences_of(file, text))


_claims_of = functools.lru_cache(maxsize=4096)(claims_of)


@functools.lru_cache(maxsize=16)
def _words_of_headings(above: tuple[str, ...]) -> frozenset[str]:
    return frozenset(spaced_words(" ".join(above)))


def _statements(sentences: Iterable[Sentence]) -> Iterator[Statement]:
    for sentence in sentences:
        # Claude Code cuts the entries that it writes itself, often just after a "not".
        is_cut = sentence.text.endswith(("…", "..."))
        claims = [] if sentence.is_row or is_cut else _claims_of(sentence.text)
        if not claims:
            continue
        above = _words_of_headings(sentence.above)
        if above & vocabulary.NOT_IN_FORCE:
            continue
        if above & vocabulary.WARNING or above & vocabulary.NEGATIONS:
            claims = [claim for claim in claims if claim.answer == NO]
        yield from (Statement(sentence, claim) for claim in claims)


def _opposed(sides: Collection[list[Statement]]) -> Iterator[Contradiction]:
    """The pairs among the statements on one question, which are given by their answers."""
    if not 1 < len(sides) <= _MOST_ANSWERS:
        return
    for side, other_side in itertools.combinations(map(_spokesmen, sides), 2):
        shorter, longer = sorted((side[0].claim.answer, other_side[0].claim.answer), key=len)
        if longer.startswith(f"{shorter}."):
            continue  # version 3.11.7 is a 3.11
        for one, other in itertools.product(side, other_side):
            if _have_one_subject(one.claim, one.sentence, other.sentence):
                yield Contradiction(one.sentence, other.sentence)


def _spokesmen(side: list[Statement]) -> list[Statement]:
    """One statement for each of the first few notes on a side: its own, rather than a summary."""
    by_note: dict[str, Statement] = {}
    for statement in sorted(side, key=lambda one: one.sentence.summarised is not None):
        by_note.setdefault(statement.sentence.speaks_for, statement)
    return list(by_note.values())[:_MOST_ON_A_SIDE]


def _have_one_subject(claim: SentenceClaim, one: Sentence, other: Sentence) -> bool:
    """Whether nothing around two sentences with one topic says that they mean different things."""
    is_in_one_note = one.file == other.file and one.speaks_for == other.speaks_for
    are_in_one_list = one.above == other.above and one.summarised == other.summarised
    if is_in_one_note and (one.line == other.line or not are_in_one_list):
        return False
    if is_in_one_note and claim.is_figure_or_name and one.file != MEMORY_INDEX:
        return False  # notes keep running tallies
    around = [stems_of(" ".join([s.speaks_for, *s.above, s.paragraph])) for s in (one, other)]
    for scope in map(stems_of, vocabulary.SCOPES):
        ours, theirs = (scope & stems - claim.topic for stems in around)
        if ours and theirs and ours.isdisjoint(theirs):
            return False
    if not claim.is_figure_or_name:
        return not have_roles_reversed(one.text, other.text)
    ours, theirs = (_subject(sentence) - claim.topic for sentence in (one, other))
    if not is_in_one_note and (ours <= theirs or theirs <= ours):
        return True
    are_fields = _FIELD.match(one.text) and _FIELD.match(other.text)
    names_its_subject = claim.size > (2 if are_fields or claim.question == NAME else 1)
    return names_its_subject and not _are_siblings(one, other)


def _subject(sentence: Sentence) -> frozenset[str]:
    """What the name of a sentence's note and its headings say that it is about."""
    words = spaced_words(" ".join([sentence.speaks_for, *sentence.above]))
    telling = (word for word in words if word not in vocabulary.NO_SUBJECT)
    return stems_of(" ".join(word for word in telling if word[1:] or not word.isascii()))


def _are_siblings(one: Sentence, other: Sentence) -> bool:
    """Whether they stand in places like `billing-service.md` and `auth-service.md`."""
    if one.speaks_for == other.speaks_for:
        return False
    ours, theirs = (spaced_words(sentence.speaks_for[:-3])[-1:] for sentence in (one, other))
    return ours == theirs and not stems_of(" ".join(ours)) <= stems_of(one.text)


def _without_echoes(pairs: Iterable[Contradiction]) -> list[Contradiction]:
    """Each pair once, and those of descriptions and entries only if the notes have no better."""
    by_notes: dict[frozenset[str], dict[str, Contradiction]] = {}
    for pair in pairs:
        by_notes.setdefault(_notes_of(pair), {}).setdefault(pair.cause, pair)
    kept = []
    for found in by_notes.values():
        fewest = min(map(_summaries_in, found.values()))
        kept += [pair for pair in found.values() if _summaries_in(pair) == fewest]
    return kept


def _notes_of(pair: Contradiction) -> frozenset[str]:
    return frozenset(sentence.speaks_for for sentence in pair)


def _summaries_in(pair: Contradiction) -> int:
    return sum(sentence.summarised is not None for sentence in pair)
