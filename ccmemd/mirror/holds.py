"""What must not travel yet, in either direction."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX, as_text
from ..index.read import Event, Reader
from ..notes.clobbers import earlier_versions, is_clobber
from ..notes.losses import Causes, is_many, recent_losses
from ..notes.mirror_outcome import HoldReason
from ..notes.references import is_index
from ..notes.store_merge import Read, possible_renames
from ..notes.versions import BURST_GAP
from ..secrets import gate
from ..text.display import count, folded
from ..text.times import DAY
from .layout import RemoteStore
from .state import Blobs, Hold, Pairing

UNDONE = Hold(HoldReason.UNDONE, "its arrival was undone here")


class Deletions:
    """What the index knows of how notes went. Without it, no deletion counts as meant."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._in_a_loss: set[int] | None = None

    def retired(self, folder: str, files: Collection[str]) -> set[str]:
        """The notes that were deleted on purpose, in a way that other machines should follow."""
        deleted = [event for event in self._last_events(folder, files) if event.event == "deleted"]
        if not deleted:
            return set()
        causes = Causes(self._reader).of(self._reader.stores_in(folder)[0], deleted)
        return {event.file or "" for event in deleted if causes[event.id].applies_everywhere}

    def burst_ends_at(self, folder: str, files: Collection[str]) -> float | None:
        """None unless these went so lately that a further deletion would be of one burst."""
        if not files or not (stores := self._reader.stores_in(folder)):
            return None
        now, listed = time.time(), {file.file for file in self._reader.files(stores[0].id)}
        moments = [now for file in files if file in listed]  # the index has yet to see them go
        last = self._last_events(folder, files)
        deleted = [event for event in last if event.event == "deleted"]
        moments += [event.at for event in Causes(self._reader).accidents(stores[0], deleted)]
        return max((at + BURST_GAP for at in moments if abs(now - at) < BURST_GAP), default=None)

    def is_in_a_loss(self, folder: str) -> bool:
        """A slow burst, whose first deletions may have travelled already."""
        if self._in_a_loss is None:
            self._in_a_loss = {loss.store.id for loss in recent_losses(self._reader, DAY)}
        return any(store.id in self._in_a_loss for store in self._reader.stores_in(folder))

    def versions_of_index(self, folder: str) -> Iterator[bytes]:
        for store in self._reader.stores_in(folder)[:1]:
            yield from earlier_versions(self._reader, store)

    def _last_events(self, folder: str, files: Collection[str]) -> list[Event]:
        stores = self._reader.stores_in(folder)[:1]
        last = (self._reader.last_event(store.id, file) for store in stores for file in files)
        return [event for event in last if event]


def outgoing(
    pairing: Pairing, ours: Blobs, left_out: Collection[str], read: Read, deletions: Deletions
) -> dict[str, Hold]:
    """A wipe stays held until it is confirmed or mended, however many notes are written since."""
    base = {file: blob for file, blob in pairing.base.items() if file not in left_out}
    earlier = {file: hold.reason for file, hold in pairing.held.items() if not hold.is_incoming}
    held = {
        file: pairing.held[file]._replace(blob=ours.get(file))
        for file, reason in earlier.items()
        if reason is HoldReason.UNDONE and ours.get(file) != pairing.base.get(file)
    }
    gone = gone_from(base, ours) - held.keys() - {f for f, b in pairing.confirmed.items() if not b}
    # An emptied store is held even if a command emptied it, and whatever is written there later.
    if gone and ours.keys() & base.keys():
        retired = deletions.retired(pairing.folder, gone)
        gone -= {file for file in retired if earlier.get(file) is not HoldReason.LOSS}
    is_loss = bool(gone) and (
        is_many(len(gone), len(ours))
        or any(earlier.get(file) is HoldReason.LOSS for file in gone)
        or deletions.is_in_a_loss(pairing.folder)
    )
    versions = deletions.versions_of_index(pairing.folder)
    found = _wipe(base, ours, gone if is_loss else set(), read, "here", versions)
    return _unconfirmed(pairing, dict(found) | held)


def incoming(pairing: Pairing, ours: Blobs, store: RemoteStore, read: Read) -> dict[str, Hold]:
    """Only what a person did in the repository: a machine's wipe was confirmed on that machine."""
    theirs, base = store.contents.blobs, pairing.base
    gone = {file for file in gone_from(base, theirs) if file in ours and not store.recorded(file)}
    gone = gone if gone and is_many(len(gone), len(theirs)) else set()
    found = {
        file: hold._replace(is_incoming=True)
        for file, hold in _wipe(base, theirs, gone, read, "in the repository")
        if not store.recorded(file) and ours.get(file) != theirs.get(file)
    }
    return _unconfirmed(pairing, found)


def for_secret(file: str, content: bytes) -> Hold | None:
    """The hold on a note that the gate stops, or None if it may leave."""
    objection = gate.objection(file, content)
    return Hold(HoldReason.SECRET, objection.why) if objection else None


def for_twins(new: Collection[str], staying: Collection[str]) -> dict[str, Hold]:
    """Names that differ only in case or Unicode spelling are one file on many disks."""
    names: dict[str, list[str]] = {}
    for file in sorted({*new, *staying}) if new else ():
        names.setdefault(folded(file), []).append(file)
    return {
        file: Hold(HoldReason.TWIN, f"its name is too much like {others[0]}: rename one of them")
        for file in new
        if (others := [other for other in names[folded(file)] if other != file])
    }


def for_old_names(held: dict[str, Hold], ours: Blobs, theirs: Blobs, read: Read) -> dict[str, Hold]:
    """A rename travels whole or not at all: its deletion alone would take the note away.

    `held` is the new notes that stay here.
    """
    added, found = {file: ours[file] for file in held}, {}
    for file in theirs.keys() - ours.keys() if added else ():
        if names := possible_renames(theirs[file], added, read):
            found[file] = Hold(held[names[0]].reason, "it was renamed, and its new name is held")
    if found:
        directory = Directory(ours.keys() | theirs.keys(), ())
        before, after = (
            dict(directory.mentions(as_text(read(side.get(MEMORY_INDEX)) or b"")))
            for side in (theirs, ours)
        )
        if unlisted := sorted(found.keys() & before.keys() - after.keys()):
            why = "it no longer lists a note whose renaming is held"
            found[MEMORY_INDEX] = found[unlisted[0]]._replace(why=why)
    return found


def gone_from(base: Blobs, now: Blobs) -> set[str]:
    """But for those that only have a new name."""
    added = Counter(blob for file, blob in now.items() if file not in base)
    gone = set()
    for file in sorted(base.keys() - now.keys()):
        added[base[file]] -= 1
        if added[base[file]] < 0:
            gone.add(file)
    return gone


def _wipe(
    base: Blobs, now: Blobs, lost: set[str], read: Read, where: str, versions: Iterable[bytes] = ()
) -> Iterator[tuple[str, Hold]]:
    why = f"{count(len(lost), 'note')} went at once {where}"
    # The entries of lost notes wait with them, or the other machines would keep them unlisted.
    indexes = {f for f in base if lost and is_index(f) and base[f] != now.get(f)}
    for file in lost | indexes:
        yield file, Hold(HoldReason.LOSS, why, now.get(file))
    old, new = base.get(MEMORY_INDEX), now.get(MEMORY_INDEX)
    if old and old != new and not lost:
        before, after = read(old) or b"", read(new) or b""
        if is_clobber(before, after, now.keys(), lambda file: read(now.get(file)), versions):
            why = f"it lost many entries at once {where}"
            yield MEMORY_INDEX, Hold(HoldReason.CLOBBER, why, new)


def _unconfirmed(pairing: Pairing, held: dict[str, Hold]) -> dict[str, Hold]:
    return {f: hold for f, hold in held.items() if pairing.confirmed.get(f, "") != hold.blob}
