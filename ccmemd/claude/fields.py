"""Values out of other programs' records, where any field may hold anything."""

import contextlib
import re
from collections.abc import Collection
from datetime import UTC, datetime

from .jsonl import Record

_LATEST = 1e11  # as seconds this is the year 5138, so a larger number is milliseconds
_LONGEST_ID = 200
_SURROGATE = re.compile("[\ud800-\udfff]")


def text(value: object) -> str:
    """A string without half characters, which neither SQLite nor MCP can carry."""
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def identifier(value: object) -> str:
    return text(value).strip()[:_LONGEST_ID]


def table(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[Record]:
    return list(map(table, value)) if isinstance(value, list) else []


def texts_in(value: object, depth: int = 4) -> list[str]:
    """Every string in a value, such as the arguments of a tool that we do not know."""
    if isinstance(value, str):
        return [text(value)]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [found for one in inner for found in texts_in(one, depth - 1)] if depth else []


def moment(value: object) -> float | None:
    """A time that is given in ISO 8601, or in seconds or milliseconds since the epoch."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError, OverflowError):
            parsed = datetime.fromisoformat(value)
            seconds = parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
            return seconds if 0 < seconds < _LATEST else None
    if isinstance(value, int | float) and 1 < value < _LATEST * 1000:
        return value if value < _LATEST else value / 1000
    return None


def blocks(content: object, kinds: Collection[str]) -> list[str]:
    """The texts of a message, whose content is a string or a list of typed blocks."""
    if not isinstance(content, list):
        return [text(content)]
    return [text(b.get("text")) for b in tables(content) if text(b.get("type")) in kinds]


class Injected:
    """Context that a client puts into a message as if somebody had said it."""

    def __init__(self, openings: tuple[str, ...], elements: str) -> None:
        self._openings = openings
        # An element that is never closed runs to the end, which also keeps the search linear.
        self._elements = re.compile(rf"<({elements})(?:\s[^<>]*)?>.*?(?:</\1>|\Z)", re.DOTALL)

    def removed_from(self, texts: list[str]) -> str:
        own = (one for one in texts if not one.lstrip().startswith(self._openings))
        return "\n\n".join(filter(None, (self._elements.sub("", one).strip() for one in own)))
