"""Stores that were begun and not yet seen through, so that a later run can find out."""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from ... import locations
from ...claude import jsonl
from ...disk import locks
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
    descriptor = locks.open_private(os.path.join(locations.make_private(_folder()), "lock"))
    try:
        if not locks.lock(descriptor, wait=False):
            raise Failure("another sync is running", "Wait for it to finish.")
        yield
    finally:
        os.close(descriptor)


def pending() -> dict[str, Intent]:
    """By packet key. A damaged one is passed over: its event id still guards against a repeat."""
    found = {}
    for name in sorted(os.listdir(_folder())):
        if name.endswith(".json"):
            with open(os.path.join(_folder(), name), "rb") as stream:
                saved = jsonl.parse(stream.read())
            with contextlib.suppress(KeyError, TypeError):
                packet = Packet(*saved["packet"])
                found[packet.key] = Intent(packet, saved["attempt"], saved["lines"])
    return found


def note(intent: Intent) -> None:
    """Only what is needed to ask for the packet again: its findings are not kept."""
    saved = intent._replace(packet=intent.packet._replace(thoughts="", outcome=""))
    draft = os.path.join(_folder(), "draft")
    with open(locks.open_private(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), "w") as stream:
        json.dump(saved._asdict(), stream)
        stream.flush()
        os.fsync(stream.fileno())
    os.replace(draft, _file(intent))


def drop(intent: Intent) -> None:
    os.unlink(_file(intent))


def _file(intent: Intent) -> str:
    return os.path.join(_folder(), f"{intent.packet.key}.json")
