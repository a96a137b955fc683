"""Text and queries for FTS5 tables. `unicode61` cannot split CJK text, so that goes in as pairs."""

import re
import unicodedata
from collections.abc import Iterable

from ..errors import Failure
from ..text.words import CJK_RUN as CJK_RUN
from ..text.words import pairs_of

TOKENIZE = "tokenize = 'porter unicode61 remove_diacritics 2'"
LONGEST_QUERY = 1000


def normalised(text: str) -> str:
    """Composed, and with nothing that SQLite refuses or takes for the end of a string."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return text.replace("\0", " ")


def searchable(text: str) -> str:
    """What to put in an FTS5 column."""
    text = normalised(text)
    if text.isascii():
        return text
    # The last character also stands alone, so that every character begins a token.
    return re.sub(CJK_RUN, lambda run: f" {_pairs(run[0])} {run[0][-1]} ", text)


def terms(words: Iterable[str]) -> tuple[list[str], list[str]]:
    """The spaced words of a query and its CJK runs."""
    text = normalised(" ".join(words))
    if len(text) > LONGEST_QUERY:
        raise Failure(f"a query can be at most {LONGEST_QUERY:,} characters", "Use fewer words.")
    pieces = [text] if text.isascii() else re.split(CJK_RUN, text)
    spaced = [word for word in " ".join(pieces[::2]).split() if any(map(str.isalnum, word))]
    return list(dict.fromkeys(spaced)), list(dict.fromkeys(pieces[1::2]))


def query(words: Iterable[str], *, any_word: bool = False) -> str:
    """A MATCH expression for all the words, in which nothing that was typed is syntax.

    Without a letter or a digit to look for, it is one that matches nothing.
    """
    spaced, runs = terms(words)
    phrases = [phrase(word) for word in spaced]
    phrases += [phrase(_pairs(run)) if len(run) > 1 else f"{phrase(run)}*" for run in runs]
    return (" OR " if any_word else " ").join(phrases) or '""'


def phrase(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _pairs(run: str) -> str:
    return " ".join(pairs_of(run))
