"""The words of a text in any language, as far as plain rules can tell them."""

import functools
import re
import unicodedata

# Hangul, kana and Han. Compiling these ranges is slow, so only text that is not ASCII does it.
CJK_RUN = (
    "([\u1100-\u11ff\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3131-\u318e"
    "\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U000323af]+)"
)
_FIRST_CJK = "\u1100"
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# Turns capitals into small letters and punctuation into spaces, and leaves UTF-8 sequences alone.
_ASCII_FOLDING = bytes(
    byte if byte > 127 or chr(byte).isalnum() else ord(" ") for byte in range(256)
).lower()
FUNCTION_WORDS = frozenset(
    re.split(
        r"\s+",
        """a about after all also an and any are as at be been before but by can could did do does
        for from had has have how i if in into is it its just let me my of on or our please should
        so some than that the their them then there these they this to us was we were what when
        where which who why will with would you your""",
    )
)


def pairs_of(run: str) -> list[str]:
    """Each two neighbouring characters, which stand in for words where no spaces part them."""
    return list(map(str.__add__, run, run[1:]))


def word_list(words: str) -> frozenset[str]:
    """The words of a table that is written as text, with spaces between them."""
    return frozenset(words.split())


def spaced(text: str) -> str:
    """The text in lower case, with spaces for punctuation and around each run of CJK characters.

    `max_age` is two words and `don't` is one. The hook splits whole stores, so ASCII is dealt with
    as bytes, and only the other characters one by one.
    """
    if not text.isascii():
        text = _NOT_ASCII.sub(_plain_run, unicodedata.normalize("NFC", text))
    return text.encode().translate(_ASCII_FOLDING, delete=b"'").decode()


def spaced_ascii(text: str) -> str:
    """Like `spaced`, but with a space for all that is not ASCII, which is ten times as fast."""
    return text.encode("ascii", "replace").translate(_ASCII_FOLDING, delete=b"'").decode()


def spaced_words(text: str) -> list[str]:
    """The words of a text in lower case. A run of CJK characters is one word."""
    return spaced(text).split()


def words_of(text: str) -> list[str]:
    """The words of a text in lower case. CJK text gives its pairs, as it does for a search."""
    words = spaced_words(text)
    if not has_cjk(words):
        return words
    return [piece for word in words for piece in _pieces(word)]


def is_cjk(word: str) -> bool:
    return word >= _FIRST_CJK and re.match(CJK_RUN, word) is not None


def has_cjk(words: list[str]) -> bool:
    return max(words, default="") >= _FIRST_CJK and any(map(is_cjk, words))


def _pieces(word: str) -> list[str]:
    return pairs_of(word) if len(word) > 2 and is_cjk(word) else [word]


def _plain_run(run: re.Match[str]) -> str:
    return _plain(run[0])


@functools.lru_cache(maxsize=10_000)
def _plain(run: str) -> str:
    """Characters that are not ASCII, in lower case, with a space for each that parts words."""
    if not run.isalnum():
        run = "".join(map(_in_a_word, run))
    if max(run, default="") >= _FIRST_CJK:
        run = " ".join(re.split(CJK_RUN, run))
    return run.casefold()


def _in_a_word(character: str) -> str:
    # Marks are left out, since Arabic and Hebrew are written both with and without them.
    if character == "’" or unicodedata.category(character).startswith("M"):
        return ""
    return character if character.isalnum() else " "
