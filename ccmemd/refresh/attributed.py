"""An index that also knows who made the latest changes."""

from ..index.read import Reader
from . import authorship, daemon_state, opening


def open_with_authors(*, cached: bool) -> Reader:
    """A scan of our own has just looked for them, and a daemon may not have yet."""
    reader = opening.open_index(cached=cached)
    if not daemon_state.read():
        return reader
    reader.close()
    authorship.catch_up_now()
    return Reader()
