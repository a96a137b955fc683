"""What the user decides: the repository, the projects to send, held changes, and the end."""

import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..errors import Failure
from ..notes.mirror_outcome import HoldReason, Listed, mirror_folder, state_file
from ..notes.references import is_index
from ..projects.loaded import Destination
from ..projects.naming import find_destination, require_on_disk
from ..refresh import opening
from ..text.remedy import Remedy, choices
from . import outcomes
from . import state as states
from .clone import Clone
from .layout import Snapshot, machine_name
from .pairing import stores_taken_by_all
from .state import MirrorState, Pairing
from .transport import Transport, checked_url, shown_url


class Introduction(NamedTuple):
    state: MirrorState
    projects: int  # in the repository already


class Addition(NamedTuple):
    remote: str  # without credentials
    named: list[Destination]
    taken_by_all: list[Destination]
    everything: bool
    key: str | None  # of the waiting project that the named store is


@contextlib.contextmanager
def changing() -> Iterator[MirrorState]:
    with states.locked():
        yield (state := states.load())
        state.save()
        outcomes.current(state).save()
        outcomes.drop_spare_texts(state)


def introduce(url: str, machine: str | None, here: str, *, may_prompt: bool) -> Introduction:
    """Read the repository, and keep nothing."""
    url = checked_url(url, here)
    if states.exists() and (known := states.load().url) != url:
        advice = Remedy("To use another repository, first run", ("mirror", "stop"))
        raise Failure(f"this machine is already mirrored with {shown_url(known)}", advice)
    with tempfile.TemporaryDirectory(prefix="ccmemd-") as folder, Clone(folder) as clone:
        clone.prepare()
        snapshot = Snapshot(clone, Transport(clone, url, may_prompt=may_prompt).fetch())
    default = states.load().machine if states.exists() else os.uname().nodename
    return Introduction(MirrorState(url, machine_name(machine or default)), len(snapshot.trees))


def begin(new: MirrorState) -> None:
    with states.locked():
        if not states.exists():
            shutil.rmtree(mirror_folder(), ignore_errors=True)  # what a killed `stop` left
            new.save()
    with changing() as state:
        state.machine = new.machine


def plan_addition(names: list[str], here: str, *, everything: bool, key: str | None) -> Addition:
    remote = shown_url(states.load().url)
    with opening.open_index(fresh=True) as reader:
        named = [find_destination(reader, name, here) for name in names]
        others = [s for s in stores_taken_by_all(reader) if s.note_count] if everything else []
    for target in named:
        _check_sendable(target, key)
    return Addition(remote, named, list(map(Destination.of, others)), everything, key)


def _check_sendable(target: Destination, key: str | None) -> None:
    if target.store and not key:
        require_on_disk(target.store)
    if target.store and not target.store.kind.traits.is_portable:
        kind = target.store.kind
        raise Failure(f"{target.label} is a {kind} store, which cannot be mirrored alone")
    waiting = [one.key for one in outcomes.current(states.load()).waiting]
    if key and key not in waiting:
        raise Failure(f"no project waits under the name {key}", *choices(waiting))


def add(addition: Addition) -> None:
    with changing() as state:
        state.sends_all |= addition.everything
        for target in addition.named:
            real = os.path.realpath(target.folder)
            paired = [k for k, p in state.pairings.items() if os.path.realpath(p.folder) == real]
            if key := addition.key:
                for other in paired:
                    del state.pairings[other]
                    state.arrivals.pop(other, None)
                name = target.store.name if target.store else target.folder.split("/")[-2]
                place = target.folder, target.root, name, target.label, target.workspace
                state.pairings[key] = Pairing(*place, time.time(), is_sent=True, has_moved=True)
            elif paired:
                state.pairings[paired[0]].is_sent = True
            elif target.folder not in state.chosen:
                state.chosen.append(target.folder)


def within(entries: list[Listed], target: Destination | None) -> list[Listed]:
    return [one for one in entries if target is None or one.folder in target.folders]


def confirmable(target: Destination | None) -> list[Listed]:
    held = within(outcomes.current(states.load()).held, target)
    return [one for one in held if HoldReason(one.reason).is_confirmable]


def confirm(held: Collection[Listed]) -> None:
    """Let these changes travel, as they were when they were held."""
    with changing() as state:
        for pairing, file in _still_held(state, held):
            pairing.confirmed[file] = pairing.held.pop(file).blob


def reject(held: Collection[Listed]) -> None:
    """Have the other side's text put back.

    With the held text as the base, it is the other side that has changed. A MEMORY.md gets no
    base, so that it keeps the entries of both.
    """
    with changing() as state:
        for pairing, file in _still_held(state, held):
            hold = pairing.held.pop(file)
            pairing.advance({file: None if is_index(file) else hold.blob})


def stop() -> None:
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
