"""Packets that were sent and not yet confirmed, so that a later run can ask about them."""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from ... import locations
from ...claude import files, jsonl
from ...disk import atomic, locks
from ...errors import Failure
from ..model import Record
from .packets import Packet


class Intent(NamedTuple):
    packet: Packet
    attempt: int
    lines: list[Record]  # for the manifest, once the packet can be retrieved


def _folder() -> str:
    return os.path.join(locations.data_folder(), "sync")


@contextlib.contextmanager
def only_sync() -> Iterator[None]:
    locations.make_private(locations.data_folder())
    with locks.held(os.path.join(locations.make_private(_folder()), "lock"), wait=False) as is_ours:
        if not is_ours:
            raise Failure("another sync is running", "Wait for it to finish.")
        yield


def pending() -> dict[str, Intent]:
    """By packet key. A damaged one is passed over: its event id still guards against a repeat."""
    found = {}
    for name in sorted(os.listdir(_folder())):
        if name.endswith(".json"):
            saved = jsonl.parse(files.read_regular(os.path.join(_folder(), name)))
            with contextlib.suppress(KeyError, TypeError):
                packet = Packet(*saved["packet"])
                found[packet.key] = Intent(packet, saved["attempt"], saved["lines"])
    return found


def save(intent: Intent) -> None:
    """Only what is needed to ask for the packet again: its findings are not kept."""
    saved = intent._replace(packet=intent.packet._replace(thoughts="", outcome=""))
    atomic.write(_file(intent), json.dumps(saved._asdict()).encode())


def drop(intent: Intent) -> None:
    os.unlink(_file(intent))


def _file(intent: Intent) -> str:
    return os.path.join(_folder(), f"{intent.packet.key}.json")
