"""Which notes a rewrite of MEMORY.md leaves without an entry, and whether they are many.

`clobbers.py` goes on to ask whether that was an accident. The hook needs only this, and no index.
"""

from collections.abc import Collection

from ..claude.files import is_archived
from .link_graph import LinkGraph

FEWEST = 3  # entries
_ALWAYS_MANY = 10
_LARGE_SHARE = 1 / 3


def is_large_share(lost: Collection[str], listed: Collection[str]) -> bool:
    return len(lost) >= max(FEWEST, _LARGE_SHARE * len(listed))


def no_longer_reached(graph: LinkGraph, unlisted: set[str], after: str) -> set[str]:
    """Those of the unlisted notes whose entries did not move into a note that `after` leads to."""
    return unlisted.intersection(graph.unreached(after)) if unlisted else set()


def many_dropped(graph: LinkGraph, before: str, after: str) -> list[str]:
    """The notes that lose their entries, in the order that they had, or none if they are few.

    Every clobber is such a drop, and so is a large one that was chosen with care.
    """
    mentioned = (file for file, _ in graph.mentions(before) if not is_archived(file))
    listed = dict.fromkeys(mentioned)
    unlisted = listed.keys() - graph.listed_in(after)
    if len(unlisted) < FEWEST:
        return []
    dropped = no_longer_reached(graph, unlisted, after)
    if len(dropped) < _ALWAYS_MANY and not is_large_share(dropped, listed):
        return []
    return [file for file in listed if file in dropped]
