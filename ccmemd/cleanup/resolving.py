"""The same word on several stores at once."""

from collections.abc import Sequence

from ..index.read import Reader, Store
from . import decisions


def resolve_all(
    reader: Reader, stores: Sequence[Store], path: str | None, *, clear: bool
) -> list[Store]:
    """Returns the new verdicts. If the word is refused for one store, it is recorded for none."""
    for store in [] if clear else stores:
        if not decisions.accepts_newcomer(store, path):
            decisions.declaration_for(reader, store, path)
    return [decisions.resolve(reader, store, path, clear=clear) for store in stores]
