"""What a question asks for: its words, the kind of passage, and the days."""

import itertools
import re
import string
from typing import NamedTuple

from ..search import fts
from ..sessions.model import Role
from ..text.words import FUNCTION_WORDS, pairs_of
from . import identifiers
from .period import NamedPeriod

# `redis/postgres` is two words, while `cache.py`, `max_age` and `don't` stay whole.
_SEPARATOR = re.compile(r'[!"#$%&()*+,/:;<=>?@\[\\\]^`{|}~]')
_POSSESSIVE = re.compile(r"['’]s\b")
_NEGATED = re.compile(r"\w+n['’]t|not|cannot", re.IGNORECASE)
_MOST_WORDS = 40
_SAYING = "say|said|tell|told|ask|asked|want|wanted|request|requested|prefer|instruct|insist"
# English only. A question in another language is ranked without regard to kind.
_CUES = {
    Role.COMMAND: r"\b(?:commands?|one-liner|invocation|flags?|(?:we|you|i|to) (?:run|ran)"
    r"|how (?:did|do|does|can|to|was|were)(?! i (?:want|ask|say)))\b",
    Role.EDIT: r"\b(?:files?|scripts?|modules?|edit(?:ed)?|where (?!did i (?:want|ask|say))\w+)\b",
    Role.ERROR: r"\b(?:errors?|fail\w*|crash\w*|wrong|broke\w*|complain\w*|refused?|rejected"
    r"|stopped|blocked|prevented|warn\w*|exception|traceback"
    r"|(?:not|n['’]t) work\w*|why (?:could|would|did)n['’]t)\b",
    Role.USER: rf"\b(?:(?:i|the user) (?:\w+ )?(?:{_SAYING})|did i"
    r"|my (?:words|instructions?|request|preference|feedback|complaint))\b",
}
# These say what is asked for, and seldom stand in the answer.
_ABOUT_THE_QUESTION = frozenset(
    f"{_SAYING}|command|commands|file|files|error|errors|run|ran|wrong|went|work|called|use|used"
    "|give|gave|get|got|happen|happened|whether|remind|remember|again|earlier|exact|exactly|ever"
    "|decide|decided|write|wrote|change|changed|edit|edited|fail|failed|complain".split("|")
)
# The stemmer does not know these.
_IRREGULAR_VERBS = (
    "begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, "
    "choose chose chosen, find found, forget forgot forgotten, freeze froze frozen, "
    "give gave given, go went gone, hang hung, hide hid hidden, hold held, keep kept, lose lost, "
    "make made, mean meant, meet met, overwrite overwrote overwritten, pay paid, rebuild rebuilt, "
    "rewrite rewrote rewritten, run ran, see saw seen, send sent, spend spent, stick stuck, "
    "take took taken, think thought, throw threw thrown, write wrote written"
)
_FORMS = {form: verb.split() for verb in _IRREGULAR_VERBS.split(",") for form in verb.split()}
_WEIGHT_OF_A_CUE = 0.4
_WEIGHT_OF_A_PART = 0.4
_WEIGHT_OF_A_PAIR = 0.3


class Term(NamedTuple):
    """Something to look for."""

    match: str  # an FTS5 expression
    weight: float = 1
    word: str = ""  # as it was typed, if it is one that an answer should have
    is_capitalised: bool = False  # as the name of a product is, unlike the words around it
    is_identifier: bool = False  # it has several parts, as `roundVat` and `vat.py` have


class Question:
    def __init__(self, text: str) -> None:
        typed, runs = fts.terms([_SEPARATOR.sub(" ", _POSSESSIVE.sub("", text))])
        self._spaced = [word.strip(string.punctuation) for word in typed]
        telling = [word for word in self._spaced if _is_telling(word)]
        # A run of CJK text may be a whole sentence, so its pairs count.
        pairs = [pair for run in runs for pair in pairs_of(run) or [run]]
        self.text = fts.normalised(text)
        self.words = ([*telling, *pairs] or self._spaced)[:_MOST_WORDS]
        self.period = NamedPeriod(text)
        lower = " ".join(text.lower().split())
        self.roles = {role for role, cue in _CUES.items() if re.search(cue, lower)}
        self.terms = self._terms()

    def _terms(self) -> list[Term]:
        """Each word, the parts of each identifier, and each two words that stand side by side."""
        adjacent = [two for two in itertools.pairwise(self._spaced) if set(two) <= set(self.words)]
        terms = [self._term(word, adjacent) for word in self.words]
        for parts in map(_parts, self.words):
            if len(parts) > 1:
                terms += [Term(_spellings(part), _WEIGHT_OF_A_PART) for part in parts]
        terms += [Term(_spellings("_".join(two)), _WEIGHT_OF_A_PAIR) for two in adjacent]
        distinct: dict[str, Term] = {}
        for term in terms:
            distinct.setdefault(term.match.lower(), term)
        return list(distinct.values())[: 2 * _MOST_WORDS]

    def _term(self, word: str, adjacent: list[tuple[str, str]]) -> Term:
        if word not in self._spaced:
            return Term(fts.query([word]))
        lower = word.lower()
        # A word also counts in a compound with its neighbour: "status line" finds "statusline".
        compounds = ["".join(two) for two in adjacent if word in two]
        others = map(fts.phrase, [*compounds, *_FORMS.get(lower, ())])
        match = " OR ".join([_spellings(word), *others])
        if lower in _ABOUT_THE_QUESTION:
            return Term(match, _WEIGHT_OF_A_CUE)
        if lower in self.period.words:
            return Term(match)
        is_capitalised = word[0].isupper() and word != self._spaced[0] and not self.text.isupper()
        return Term(match, 1, word, is_capitalised, is_identifier=len(_parts(word)) > 1)


def _is_telling(word: str) -> bool:
    return word.lower() not in FUNCTION_WORDS and not _NEGATED.fullmatch(word)


def _parts(word: str) -> list[str]:
    return re.findall(r"[^\W_]+", identifiers.parted(word))


def _spellings(word: str) -> str:
    """An expression that matches a name in parts, as it was typed, and as one word."""
    parts = _parts(word)
    as_typed = " ".join(re.findall(r"[^\W_]+", word))
    spellings = dict.fromkeys([" ".join(parts), as_typed, "".join(parts)])
    return " OR ".join(map(fts.phrase, spellings))
