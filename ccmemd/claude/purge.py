"""The empty files that `claude purge` leaves in place of the transcripts that it deletes."""

import os

from ..disk.digests import digest_of


def was_purged(root: str, transcript: str) -> bool:
    """Whether the transcript with this file name was purged. False proves nothing.

    A transcript that had expired before the purge leaves no such file, and older clients may
    leave none at all.
    """
    name = digest_of(os.fsencode(transcript))
    return os.path.lexists(f"{root}/state/deleted-transcripts/{name}")
