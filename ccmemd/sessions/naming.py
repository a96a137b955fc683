"""Which session an argument names."""

from collections.abc import Collection

from ..errors import Failure
from ..text.display import printable, shorten
from ..text.remedy import Remedy, choices

_SHORTEST_PREFIX = 4


def session_named(name: str, known: Collection[str]) -> str:
    """The id of the one session whose id is, or begins with, what was typed."""
    if name in known:
        return name
    start = name.strip("`[] \t\n").lower()
    matches = sorted(one for one in known if one.lower().startswith(start))
    shown = printable(shorten(name, 80))
    if not matches or len(start) < _SHORTEST_PREFIX:
        raise Failure(f"no session has the id {shown}", Remedy("To list them", ("sessions",)))
    if len(matches) > 1:
        raise Failure(f"{shown} begins the ids of several sessions", *choices(matches))
    return matches[0]
