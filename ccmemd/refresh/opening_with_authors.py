"""Opening the index once it knows who made the latest changes."""

from ..index.read import Reader
from . import authorship, daemon_state, opening


def open_with_authors(*, cached: bool) -> Reader:
    """Open the index. A scan of our own finds the authors, but a daemon may not have yet."""
    reader = opening.open_index(cached=cached)
    if not daemon_state.read():
        return reader
    reader.close()
    authorship.catch_up_now()
    return Reader()
