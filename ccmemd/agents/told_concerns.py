"""Which concerns the hook has told of, so that it says each once. It never writes to the index."""

import contextlib
import os

from .. import locations
from ..attention.concern import Concern
from ..disk import locks
from ..disk.digests import digest_of

_MOST_REMEMBERED = 500


def mark_as_told(concern: Concern) -> bool:
    """Record a concern's episode, and return whether it is new. One that cannot be recorded is."""
    folder = concern.store.folder if concern.store else ""
    key = digest_of(ascii([concern.kind.name, folder, concern.episode]).encode())
    with contextlib.suppress(OSError):
        file = os.path.join(locations.make_data_folder(), "told.lock")
        with open(locks.open_private(file), "r+", errors="replace") as stream:
            locks.lock(stream.fileno())
            told = stream.read().split()
            if key in told:
                return False
            stream.seek(0)
            stream.write("\n".join([*told[-_MOST_REMEMBERED:], key]))
            stream.truncate()
    return True
