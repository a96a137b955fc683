"""Making a `MirrorOutcome` of the state, for `mirror status`, `status`, `review` and notices."""

import contextlib
import functools
import glob
import os
import time

from ..errors import Failure
from ..notes.mirror_outcome import Listed, MirrorOutcome, read_outcome
from .state import MirrorState, load, other_text_file
from .transport import shown_url


def after_run(state: MirrorState, waiting: list[Listed], at: float | None) -> MirrorOutcome:
    """The outcome of a run that ended at this time, with what the state holds back."""
    held = []
    conflicts = []
    for key, pairing in sorted(state.exchanged.items()):
        listed = functools.partial(Listed, pairing.name, pairing.label, pairing.folder, key)
        for file, hold in pairing.held.items():
            held.append(listed(file, hold.why, hold.reason, hold.since))
        for name, one in pairing.conflicts.items():
            why = f"the text from {one.kept_from} was newer than that from {one.other_from}"
            conflicts.append(listed(one.file, why, name, one.at))
    return MirrorOutcome(shown_url(state.url), at, waiting=waiting, conflicts=conflicts, held=held)


def current(state: MirrorState) -> MirrorOutcome:
    """The last run's outcome, with the holds and conflicts as they are now."""
    last = read_outcome() or MirrorOutcome("")
    waiting = [one for one in last.waiting if not _was_decided(state, one, last.last_run or 0)]
    return after_run(state, waiting, last.last_run)._replace(
        error=last.error,
        failing_since=last.failing_since,
        failures=last.failures,
        due_at=last.due_at,
    )


def _was_decided(state: MirrorState, waiting: Listed, last_run: float) -> bool:
    """Whether a waiting project has been paired, unpaired or removed since the run."""
    if waiting.key in state.removed_keys:
        return True
    pairing = state.pairings.get(waiting.key)
    return pairing.paired_at > last_run if pairing else bool(waiting.folder)


def after_failure(error: str) -> MirrorOutcome:
    """The last outcome, with one more failure."""
    last = read_outcome() or MirrorOutcome("")
    with contextlib.suppress(Failure):
        last = current(load())
    since = last.failing_since if last.failures else time.time()
    return last._replace(error=error, failing_since=since, failures=last.failures + 1)


def drop_spare_texts(state: MirrorState) -> None:
    """Delete the losing texts of conflicts that are settled, or that the repository now holds."""
    needed = {other_text_file(name) for one in state.pairings.values() for name in one.unsent}
    folder = os.path.dirname(other_text_file(""))
    for file in set(glob.glob(f"{glob.escape(folder)}/*.md")) - needed:
        os.unlink(file)
