"""Recording what the user decides with `mirror init`, `confirm`, `reject` and `stop`."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..errors import Failure
from ..locations import mirror_folder
from ..notes.mirror_outcome import HoldReason, Listed, state_file
from ..notes.references import is_index
from ..projects.loaded import Destination
from ..refresh import daemon_state, opening
from ..text.remedy import Remedy
from . import state as states
from . import summarising
from .clone import Clone
from .layout import Snapshot, machine_name, notes_path
from .state import MirrorState, Pairing
from .transport import Transport, checked_url, shown_url


class NewMirror(NamedTuple):
    """What `mirror init` would set up."""

    state: MirrorState
    projects: int  # in the repository already


@contextlib.contextmanager
def changing() -> Iterator[MirrorState]:
    """Lend the state for a change, under the mirror's lock, and save it afterwards."""
    with states.locked():
        state = states.load()
        yield state
        state.save()
        summarising.current(state).save()
        summarising.drop_spare_texts(state)


def plan_init(url: str, machine: str | None, here: str, *, may_prompt: bool) -> NewMirror:
    """Check that the repository can be read and used. Nothing is kept."""
    url = checked_url(url, here)
    known = states.load().url if states.exists() else url
    if known != url:
        advice = Remedy("To use another repository, first run", ("mirror", "stop"))
        raise Failure(f"this machine is already mirrored with {shown_url(known)}", advice)
    with tempfile.TemporaryDirectory(prefix="ccmemd-") as folder, Clone(folder) as clone:
        clone.prepare()
        snapshot = Snapshot(clone, Transport(clone, url, may_prompt=may_prompt).fetch())
    default = states.load().machine if states.exists() else os.uname().nodename
    return NewMirror(MirrorState(url, machine_name(machine or default)), len(snapshot.trees))


def begin(new: MirrorState) -> None:
    """Set the mirror up, or give this machine a new name in it."""
    with states.locked():
        if not states.exists():
            shutil.rmtree(mirror_folder(), ignore_errors=True)  # what a killed `stop` left
            new.save()
    with changing() as state:
        state.machine = new.machine
    wake_the_daemon()


def wake_the_daemon() -> None:
    """Ask a running daemon for a scan, after which it runs the mirror."""
    if daemon_state.read():
        opening.rescan()


def within(entries: list[Listed], target: Destination | None) -> list[Listed]:
    """The entries that are about a store, or all of them if none is given."""
    return [one for one in entries if target is None or one.folder in target.folders]


def confirmable(target: Destination | None) -> list[Listed]:
    """The held changes that wait for `confirm` or `reject`."""
    held = within(summarising.current(states.load()).held, target)
    return [one for one in held if HoldReason(one.reason).is_confirmable]


def confirm(held: Collection[Listed]) -> None:
    """Let these changes travel, as they were when they were held."""
    with changing() as state:
        for pairing, file in _still_held(state, held):
            pairing.confirmed[file] = pairing.held.pop(file).blob


def reject(held: Collection[Listed]) -> None:
    """Have the next run take the other side's text, by choosing the base that it merges against.

    An undone arrival gets its old base, so that it is merged with whatever was written since.
    After a wipe the held text is the base, so that it is the other side that has changed; a
    MEMORY.md gets none, so that it keeps the entries of both.
    """
    with changing() as state:
        texts = _texts_in_repository(state, {one.key for one in held})
        for pairing, file in _still_held(state, held):
            hold = pairing.held.pop(file)
            if hold.reason is HoldReason.UNDONE:
                # As a base, a text that never left this machine would be overwritten.
                pairing.advance({file: hold.base if hold.base in texts else None})
            else:
                pairing.advance({file: None if is_index(file) else hold.blob})


def _texts_in_repository(state: MirrorState, keys: Collection[str]) -> set[str | None]:
    """The blobs of every version of these projects' notes."""
    if not state.fetched:
        return set()
    with Clone() as clone:
        histories = [clone.versions(state.fetched, notes_path(key)) for key in keys]
    return {blob for history in histories for blobs in history.values() for blob in blobs}


def has_anything_to_stop() -> bool:
    """Whether there is a mirror, or what a killed `stop` left of one."""
    return os.path.exists(mirror_folder())


def stop() -> None:
    """Delete the mirror's state and clone. The state goes first, in case this is killed."""
    with states.locked():
        with contextlib.suppress(FileNotFoundError):
            os.unlink(state_file())
        shutil.rmtree(mirror_folder(), ignore_errors=True)


def _still_held(state: MirrorState, held: Collection[Listed]) -> Iterator[tuple[Pairing, str]]:
    for one in held:
        pairing = state.pairings.get(one.key)
        if pairing and one.file and one.file in pairing.held:
            pairing.at_rest = ""
            yield pairing, one.file
