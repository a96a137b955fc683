"""Numbers and paths as people read them."""

import functools
import re
from collections.abc import Sequence

from ..locations import home, is_within

# Controls, direction overrides and the surrogates that stand for bytes that are not UTF-8.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_home = functools.cache(home)


def printable(text: str) -> str:
    """Other people's text on one line, with nothing left that a terminal would act on."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, _escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"
    return match[0].encode("unicode_escape").decode()


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def named(names: Sequence[str], most: int = 10) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return printable(", ".join(names[:most])) + more


def shorten(text: str, length: int) -> str:
    """The text on one line and at most this long, cut between words where there are any."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    cut = text.rfind(" ", length // 2, length)
    return text[: cut if cut > 0 else length - 1] + "…"


def size(number: float) -> str:
    if number < 1024:
        return f"{number:.0f} B"
    for unit in ("KB", "MB", "GB"):
        number /= 1024
        if number < 1024:
            return f"{number:.1f} {unit}"
    return f"{number / 1024:.1f} TB"


def short_path(path: str) -> str:
    if _home() != "/" and is_within(path, _home()):
        return "~" + path[len(_home()) :]
    return path


def shell_word(text: str) -> str:
    """A path or name that can be pasted into a shell."""
    import shlex  # a hook with nothing to say is spared it

    if printable(text) != text:
        raw = text.encode("utf-8", "surrogateescape")
        plain = frozenset(range(32, 127)) - set(b"'\\")
        return "$'" + "".join(chr(b) if b in plain else f"\\x{b:02x}" for b in raw) + "'"
    short = short_path(text)
    if short != text and short != "~":
        return "~/" + shlex.quote(short[2:])
    return shlex.quote(text)


def folded(text: str) -> str:
    """A name in a form that compares equal whatever its letter case and Unicode spelling."""
    import unicodedata  # the hook compares no names

    return unicodedata.normalize("NFC", text).casefold()
