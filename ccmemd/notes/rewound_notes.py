"""Telling whether deleted notes were taken back by a `/rewind`, which leaves no record itself.

It is one if a session that was open at the time had created all of them, and everything else that
the session created from that turn on has gone too.
"""

import contextlib
import os
from collections.abc import Iterator, Sequence

from ..claude import checkpoints
from ..claude.checkpoints import CreatedFile
from ..claude.files import list_folders, open_regular
from ..claude.transcript_files import written_since
from ..disk.view import Disk
from ..index.read import Event, Store
from ..text.times import HOUR

_LONGEST_IDLE = HOUR
_CLOCK_TOLERANCE = 2.0  # seconds


def were_rewound(store: Store, deletions: Sequence[Event]) -> bool:
    """Whether one rewind accounts for all of these deletions."""
    try:
        return Disk().ask(store.notes_folder, _were_rewound, store, deletions)
    except OSError:  # among others if the folder has gone, which no rewind does
        return False


def _were_rewound(store: Store, deletions: Sequence[Event]) -> bool:
    # A scan may come long after the deletions, whose time the folder still has.
    deleted_at = min(os.stat(store.notes_folder).st_mtime, *(event.at for event in deletions))
    written = [(event.mtime_ns or 0) / 1e9 for event in deletions]
    paths = {f"{store.notes_folder}/{event.file}" for event in deletions}
    active_since = max(max(written) - _CLOCK_TOLERANCE, deleted_at - _LONGEST_IDLE)
    for transcript in _transcripts(store, active_since):
        with contextlib.suppress(OSError), open_regular(transcript, follow=True) as stream:
            began_at = checkpoints.began_at(stream) or 0
            if began_at > min(written) + _CLOCK_TOLERANCE:
                continue
            if _takes_back(checkpoints.created_files(stream), paths, deleted_at):
                return True
    return False


def _transcripts(store: Store, active_since: float) -> Iterator[str]:
    """The transcripts of sessions in the store's workspace, or in a folder below it."""
    projects = f"{store.root}/projects"
    prefix = store.name if store.kind.traits.is_named_after_workspace else ""
    for name in list_folders(projects):
        if name.startswith(prefix):
            for file, _ in written_since(f"{projects}/{name}", int(active_since * 1e9)):
                yield file.path


def _takes_back(created: list[CreatedFile], paths: set[str], deleted_at: float) -> bool:
    real_paths = [os.path.realpath(file.path) for file in created]
    if not paths.issubset(real_paths):
        return False
    turn = next(file.turn for file, path in zip(created, real_paths, strict=True) if path in paths)
    first = [file.turn for file in created].index(turn)
    return not any(_outlived(path, deleted_at) for path in real_paths[first:])


def _outlived(path: str, moment: float) -> bool:
    """Whether a file that was written before that moment is still there."""
    try:
        return os.stat(path).st_mtime < moment
    except OSError:
        return False
