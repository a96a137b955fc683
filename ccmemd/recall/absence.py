"""Telling when the best passages are no answer, since a search always finds something."""

from enum import Enum, auto

from .words import WordMatches

# Cosines. A word that occurs nowhere may be the asker's own for the same thing. A name seldom is.
_CLOSE = 0.43
_CLOSE_WITHOUT_A_NAME = 0.5


class Prospect(Enum):
    FAIR = auto()
    POOR = auto()  # only the best few passages are worth showing
    NONE = auto()


def prospect(words: WordMatches, best_cosine: float | None) -> Prospect:
    """Whether an answer is likely. `best_cosine` is None if meaning cannot tell."""
    lacks_a_name = any(term.is_capitalised for term in words.unknown)
    if best_cosine is None:
        is_hopeless = lacks_a_name and words.best_share() < 0.5
        return Prospect.NONE if is_hopeless else Prospect.FAIR
    if best_cosine >= (_CLOSE_WITHOUT_A_NAME if lacks_a_name else _CLOSE):
        return Prospect.FAIR
    if lacks_a_name or len(words.unknown) > 1:
        return Prospect.NONE
    return Prospect.FAIR if words.best_share() == 1 else Prospect.POOR
