"""What a short sentence lays down, in a form that is equal for two ways of saying it.

A claim has a topic, which is the stems of its telling words in any order, and gives one of three
kinds of value: yes or no, a number or a name, or one option of a well-known choice.
"""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..text.words import has_cjk, is_cjk, spaced_words
from . import claim_words as vocabulary

WHETHER = "whether"
NUMBER = "number"
NAME = "name"
YES = "yes"
NO = "no"

_IS_CHOSEN = "is chosen"
_LONGEST = 200  # characters. A longer clause is never said twice in the same words
_MOST_STEMS = 12
_LABEL = re.compile(r"(?i)\W*+(?:rule|note|important|how to apply|decision|convention)\W{0,2}:")
_EXPLANATION = re.compile(
    r"\s(?:[—–]|--?)\s|—|[;；]|,?\s(?:because|since|so that)\s|,\s(?:so|as|it|they|which|to|we)\s"
)
_ASIDE = re.compile(r"\s\((?:[^()\s]++\s){3}[^()]*+\)")
_INSTEAD = re.compile(r"(?i),?\s(?:instead of|rather than)\s|(?:,|\sand|\sbut)\s(?:not|never)\s")
_ONE_WORD = re.compile(r"(?i)\b(?:(snake|kebab)[-_ ](?=case)|(no|not)[-_](?=\w))")
_STOP_DOING = re.compile(r"(?i)^\W*+stop(?= \w+ing\b)")
# Code, an address, or a number that is no part of a name.
_LITERAL = re.compile(
    r"`([^`]++)`|(https?://[^\s,)]*[^\s,).])"
    r"|(?<![A-Za-z\d#_./-])v?(\d++(?:[-.,:]\d++)*+)(?: ?([A-Za-z]++))?"
)
_SIGN_OF_A_LITERAL = re.compile(r"[`:\d]")  # much quicker to look for
_SETTING = re.compile(r"([\w.-]++) ?[=:] ?([\w.]++)")
_ENDINGS = ("ing", "ies", "ied", "ed", "es", "s", "e", "y")


class SentenceClaim(NamedTuple):
    topic: frozenset[str]
    question: str  # WHETHER, NUMBER, NAME, a measure or the name of a choice
    answer: str

    @property
    def size(self) -> float:
        """About how many words its topic has. A Chinese or Japanese word is two characters."""
        return sum(0.5 if len(stem) == 1 and is_cjk(stem) else 1 for stem in self.topic)

    @property
    def is_figure_or_name(self) -> bool:
        return self.answer not in (YES, NO) and self.answer not in vocabulary.CHOICES


class _Term(NamedTuple):
    text: str
    question: str = ""  # the one that it could answer


def claims_of(sentence: str) -> list[SentenceClaim]:
    """The claims of a sentence's main clause. Most sentences have none that could be compared."""
    label = _LABEL.match(sentence)
    clause = _EXPLANATION.split(sentence[label.end() if label else 0 :], maxsplit=1)[0]
    clause = _ASIDE.sub("", clause) if "(" in clause else clause
    if len(clause) > _LONGEST or sentence.rstrip("*_ ").endswith(("?", "？", "؟", ":", "：")):
        return []
    if "~~" in sentence or clause.startswith(("[", '"', "“")):
        return []  # struck out, a task, or somebody's words
    clause = _STOP_DOING.sub("never", clause)
    chosen, *declined = _INSTEAD.split(clause.replace(" over ", " instead of ", "refer" in clause))
    terms = _terms(chosen)
    words = [term.text for term in terms]
    if not words or _tells_of_the_past(words):
        return []
    claims = list(_claims(terms))
    if not vocabulary.ONE_OF_MANY.isdisjoint(words):
        claims = [claim for claim in claims if claim.answer in (YES, NO)]
    if _is_a_title(terms) and not clause.rstrip("*_ ").endswith((".", "!")):
        claims = [claim for claim in claims if claim.question != WHETHER]
    if len(declined) == 1:
        claims += _declined(claims, _terms(declined[0]))
    return claims


def negations_in(text: str) -> int:
    """How often a text says no."""
    words = spaced_words(text)
    in_cjk = re.findall(vocabulary.CJK_NEGATIONS, text) if has_cjk(words) else []
    return len(in_cjk) + sum(map(vocabulary.NEGATIONS.__contains__, words))


def have_roles_reversed(sentence: str, other: str) -> bool:
    """Whether two things have changed sides, as in "merge A into B" and "merge B into A"."""
    places = {stem: place for place, stem in enumerate(_in_order(other))}
    order = [places[stem] for stem in _in_order(sentence) if stem in places]
    return any(first > second > third for first, second, third in itertools.combinations(order, 3))


def _in_order(sentence: str) -> list[str]:
    words = (term.text for term in _terms(sentence[:_LONGEST]))
    stems = (word if word in vocabulary.DIRECTIONS else _stem(word) for word in words)
    return [stem for stem in dict.fromkeys(stems) if stem and stem not in vocabulary.NEGATIONS]


def stems_of(text: str) -> frozenset[str]:
    """The stems of a text's telling words."""
    return _topic(_words(text))


def spelled_stems(claim: SentenceClaim) -> list[str]:
    """The stems of a claim's topic that any sentence with this topic holds letter for letter."""
    stems = [stem for stem in claim.topic if stem.isalpha() and stem not in _respelled_stems()]
    names = " ".join(stem for stem in claim.topic if stem.startswith("`"))
    return stems + spaced_words(names)


@functools.cache
def _respelled_stems() -> set[str]:
    words = {*vocabulary.SPELLINGS.values(), *vocabulary.OPPOSITES.values()}
    return {*words, *map(_stem, words), "snakecase", "kebabcase"}


def _tells_of_the_past(words: list[str]) -> bool:
    if words[0] in ("always", "never", "do", "dont"):
        return False
    if words[0] == "why" or not vocabulary.PAST.isdisjoint(words):
        return True
    for word, following in itertools.pairwise(words):
        if word in ("i", "we") and following.endswith("ed"):
            return True
        if word == "used" and following == "to":
            return True
    return False


def _is_a_title(terms: list[_Term]) -> bool:
    """Whether these are bare English words, which name a thing and do not say yes to it."""
    return all(
        term.text.isascii() and _stem(term.text) and term.text not in vocabulary.NEGATIONS
        for term in terms
    )


def _claims(terms: list[_Term]) -> Iterator[SentenceClaim]:
    all_terms = len(terms)
    terms = [term for term in terms if term.text not in vocabulary.NEGATIONS]
    negations = all_terms - len(terms)
    topic = _topic(terms)
    if len(topic) > _MOST_STEMS or (negations > 1 and all(map(str.isascii, topic))):
        return  # in English, two of them may as well cancel each other
    if len(topic) > 1 or any(term.question == NAME for term in terms):
        yield SentenceClaim(topic, WHETHER, NO if negations else YES)
    questions = [term.question for term in terms]
    for position, term in enumerate(terms):
        if not term.question or questions.count(term.question) > 1:
            continue
        rest = _topic([*terms[:position], *terms[position + 1 :]], vocabulary.LINKING)
        if term.text in vocabulary.CHOICES:
            rest -= {_stem(word) for word in vocabulary.CHOICES[term.text][1]}
            yield SentenceClaim(rest | {term.text}, _IS_CHOSEN, NO if negations else YES)
            if not negations:
                yield SentenceClaim(rest, term.question, term.text)
        elif rest and not negations and _is_value(terms, position):
            yield SentenceClaim(rest, term.question, term.text)


def _declined(claims: list[SentenceClaim], terms: list[_Term]) -> Iterator[SentenceClaim]:
    """The claim that is made by the end of "use pnpm, not npm"."""
    for claim in claims:
        if len(terms) == 1 and terms[0].question == claim.question and terms[0].text.isalpha():
            yield SentenceClaim(claim.topic | {terms[0].text}, _IS_CHOSEN, NO)


def _is_value(terms: list[_Term], position: int) -> bool:
    """Whether a number or a name is what its sentence says, and not what it is said of."""
    before = terms[position - 1].text if position else ""
    after = terms[position + 1].text if position + 1 < len(terms) else ""
    if not before or before in vocabulary.NUMBERING or after in vocabulary.TALLIED:
        return False
    if terms[position].question == NAME:
        return position == len(terms) - 1 and before in ("is", "in", "at")
    is_numbered_heading = position == 1 and len(terms) > 3 and terms[position].question == NUMBER
    return not is_numbered_heading


def _terms(clause: str) -> list[_Term]:
    """A clause's words in order, with each number, address and piece of code as one."""
    terms = []
    position = 0
    for literal in _LITERAL.finditer(clause) if _SIGN_OF_A_LITERAL.search(clause) else ():
        terms += _words(clause[position : literal.start()])
        terms += _literal(*literal.groups(""))
        position = literal.end()
    return terms + _words(clause[position:])


def _literal(code: str, address: str, number: str, unit: str) -> list[_Term]:
    if number:
        number = re.sub(r",(?=\d{3}\b)", "", number)
        measure, size = vocabulary.UNITS.get(unit.lower(), ("", 0))
        if measure and re.fullmatch(r"\d+(\.\d+)?", number):
            return [_Term(f"{float(number) * size:.0f}", measure)]
        is_date = number.count("-") == 2  # of an event, of which each note has its own
        return [_Term(number, "" if is_date else NUMBER), *_words(unit)]
    setting = _SETTING.fullmatch(code)
    if setting:
        return _terms(f"{setting[1]} {setting[2]}")
    if code.lower() in vocabulary.CHOICES or code.replace(".", "").isdecimal():
        return _terms(code)
    return [_Term(f"`{(code or address).lower().rstrip('/')}`", NAME)]


def _words(text: str) -> list[_Term]:
    may_be_split = "-" in text or "_" in text or " case" in text.lower()
    words = spaced_words(_ONE_WORD.sub(r"\1\2", text) if may_be_split else text)
    if not text.isascii() and has_cjk(words):
        text = re.sub(vocabulary.CJK_NEGATIONS, " not ", " ".join(words))
        words = re.sub(vocabulary.CJK_FILLERS, " ", text).split()
    return [term for word in words for term in _terms_of_word(word)]


@functools.lru_cache(maxsize=20_000)
def _terms_of_word(word: str) -> Sequence[_Term]:
    word = vocabulary.SPELLINGS.get(word, word)
    if word in vocabulary.OPPOSITES:
        return [_Term("not"), _Term(vocabulary.OPPOSITES[word])]
    if word in vocabulary.NUMBER_WORDS:
        return [_Term(vocabulary.NUMBER_WORDS[word], NUMBER)]
    if word in vocabulary.CHOICES:
        return [_Term(word, vocabulary.CHOICES[word][0])]
    if is_cjk(word):  # a Korean word has its endings after two syllables, and others have no ends
        return [_Term(word[:2])] if "가" <= word[0] <= "힣" else list(map(_Term, word))
    return [_Term(word)]


def _topic(terms: list[_Term], left_out: frozenset[str] = frozenset()) -> frozenset[str]:
    stems = [text if question else _stem(text) for text, question in terms if text not in left_out]
    return frozenset(filter(None, stems))


@functools.lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    """A word without its ending, or nothing if it tells nothing."""
    if word in vocabulary.FILLERS or word in vocabulary.INSISTING:
        return ""
    if not word.isascii():
        return word[: max(3, len(word) - 2)][:6]
    ending = next((one for one in _ENDINGS if word.endswith(one)), "")
    if len(word) - len(ending) >= 3:
        word = word.removesuffix(ending)
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word
