"""Which changes the mirror holds back, in either direction, and why."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from ..claude.entries import Directory
from ..claude.files import MEMORY_INDEX, as_text
from ..index.read import Event, Reader
from ..notes.clobbers import dropped_on_purpose, earlier_versions, is_clobber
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
        """Until when a further deletion would be of one burst with these. None if that is past."""
        stores = self._reader.stores_in(folder) if files else []
        if not stores:
            return None
        now = time.time()
        listed = {file.file for file in self._reader.files(stores[0].id)}
        moments = [now for file in files if file in listed]  # the index has yet to see them go
        last = self._last_events(folder, files)
        deleted = [event for event in last if event.event == "deleted"]
        moments += [event.at for event in Causes(self._reader).accidents(stores[0], deleted)]
        return max((at + BURST_GAP for at in moments if abs(now - at) < BURST_GAP), default=None)

    def is_in_a_loss(self, folder: str) -> bool:
        """Whether the store lost many notes in the last day, perhaps too slowly for one run."""
        if self._in_a_loss is None:
            self._in_a_loss = {loss.store.id for loss in recent_losses(self._reader, DAY)}
        return any(store.id in self._in_a_loss for store in self._reader.stores_in(folder))

    def versions_of_index(self, folder: str) -> Iterator[bytes]:
        for store in self._reader.stores_in(folder)[:1]:
            yield from earlier_versions(self._reader, store)

    def unlisted_on_purpose(self, folder: str, files: Collection[str]) -> set[str]:
        stores = self._reader.stores_in(folder)
        return dropped_on_purpose(self._reader, stores[0], files) if stores else set()

    def _last_events(self, folder: str, files: Collection[str]) -> list[Event]:
        stores = self._reader.stores_in(folder)[:1]
        last = (self._reader.last_event(store.id, file) for store in stores for file in files)
        return [event for event in last if event]


def outgoing(
    pairing: Pairing, ours: Blobs, left_out: Collection[str], read: Read, deletions: Deletions
) -> dict[str, Hold]:
    """The changes made here that are not sent yet.

    A wipe stays held until it is confirmed or mended, however many notes are written since.
    """
    base = {file: blob for file, blob in pairing.base.items() if file not in left_out}
    earlier = {file: hold.reason for file, hold in pairing.held.items() if not hold.is_incoming}
    held = {
        file: pairing.held[file]._replace(blob=ours.get(file))
        for file, reason in earlier.items()
        if reason is HoldReason.UNDONE and ours.get(file) != pairing.base.get(file)
    }
    held |= _undone_and_renamed(pairing, ours, read)
    held |= _unlisting_what_was_undone(pairing, ours, held, read)
    confirmed_as_gone = {file for file, blob in pairing.confirmed.items() if not blob}
    gone = gone_from(base, ours) - held.keys() - confirmed_as_gone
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
    meant: set[str] = set()
    if base.get(MEMORY_INDEX) != ours.get(MEMORY_INDEX):
        meant = deletions.unlisted_on_purpose(pairing.folder, ours)
    found = _wipe(base, ours, gone if is_loss else set(), read, "here", versions, meant)
    return _unconfirmed(pairing, dict(found) | held)


def incoming(pairing: Pairing, ours: Blobs, store: RemoteStore, read: Read) -> dict[str, Hold]:
    """The changes in the repository that are not taken in yet.

    Only what a person did there is held: a machine's wipe was confirmed on that machine.
    """
    theirs = store.contents.blobs
    base = pairing.base
    gone = {file for file in gone_from(base, theirs) if file in ours and not store.recorded(file)}
    lost = gone if gone and is_many(len(gone), len(theirs)) else set()
    found = {
        file: hold._replace(is_incoming=True)
        for file, hold in _wipe(base, theirs, lost, read, "in the repository")
        if not store.recorded(file) and ours.get(file) != theirs.get(file)
    }
    return _unconfirmed(pairing, found)


def for_secret(file: str, content: bytes) -> Hold | None:
    """The hold on a note that the gate stops, or None if it may leave."""
    objection = gate.objection(file, content)
    return Hold(HoldReason.SECRET, objection.why) if objection else None


def for_twins(new: Collection[str], staying: Collection[str]) -> dict[str, Hold]:
    """The holds on new notes whose names differ from another's only in case or Unicode spelling.

    Such names are one file on many disks.
    """
    if not new:
        return {}
    names: dict[str, list[str]] = {}
    for file in sorted({*new, *staying}):
        names.setdefault(folded(file), []).append(file)
    found = {}
    for file in new:
        others = [other for other in names[folded(file)] if other != file]
        if others:
            why = f"its name is too much like {others[0]}: rename one of them"
            found[file] = Hold(HoldReason.TWIN, why)
    return found


def for_old_names(held: dict[str, Hold], ours: Blobs, theirs: Blobs, read: Read) -> dict[str, Hold]:
    """The holds on the old names of renamed notes whose new names are in `held`.

    A rename travels whole or not at all: its deletion alone would take the note away.
    """
    if not held:
        return {}
    added = {file: ours[file] for file in held}
    found = {}
    for file in theirs.keys() - ours.keys():
        names = possible_renames(theirs[file], added, read)
        if names:
            found[file] = Hold(held[names[0]].reason, "it was renamed, and its new name is held")
    if not found:
        return {}
    directory = Directory(ours.keys() | theirs.keys(), ())

    def listed_in(side: Blobs) -> set[str]:
        return directory.listed_in(as_text(read(side.get(MEMORY_INDEX)) or b""))

    unlisted = sorted(found.keys() & (listed_in(theirs) - listed_in(ours)))
    if unlisted:
        why = "it no longer lists a note whose renaming is held"
        found[MEMORY_INDEX] = found[unlisted[0]]._replace(why=why)
    return found


def gone_from(base: Blobs, now: Blobs) -> set[str]:
    """The notes that were deleted, not counting those that were renamed."""
    added = Counter(blob for file, blob in now.items() if file not in base)
    gone = set()
    for file in sorted(base.keys() - now.keys()):
        added[base[file]] -= 1
        if added[base[file]] < 0:
            gone.add(file)
    return gone


def _undone_and_renamed(pairing: Pairing, ours: Blobs, read: Read) -> dict[str, Hold]:
    """The holds on the new names of undone notes, and on a MEMORY.md that has come to list them."""
    added = {
        file: blob
        for file, blob in ours.items()
        if file not in pairing.base and file not in pairing.undone
    }
    found = {}
    for file in pairing.undone.keys() - ours.keys():
        hold = pairing.held[file]
        # The merge follows a rename by the old name's base, unless the other side deleted that.
        base = None if file in pairing.base else hold.base
        for text in filter(None, {hold.blob, hold.base}):
            for name in possible_renames(text, added, read):
                found[name] = hold._replace(blob=ours[name], base=base)
    index = ours.get(MEMORY_INDEX)
    if found and index != pairing.base.get(MEMORY_INDEX) and MEMORY_INDEX not in pairing.undone:
        mentions = Directory(ours.keys(), ()).mentions(as_text(read(index) or b""))
        if any(file in found for file, _ in mentions):
            found[MEMORY_INDEX] = UNDONE._replace(blob=index, base=pairing.base.get(MEMORY_INDEX))
    return found


def _unlisting_what_was_undone(
    pairing: Pairing, ours: Blobs, held: dict[str, Hold], read: Read
) -> dict[str, Hold]:
    """The holds on lists that have lost the entry of a note which an undo took away only here.

    Such a hold has no base, so that a list that is put back has the entries of both sides.
    """
    missing = pairing.base.keys() & held.keys() - ours.keys()
    if not missing:
        return {}
    directory = Directory(ours.keys() | pairing.base.keys(), ())
    found = {}
    for file in filter(is_index, pairing.base.keys() & ours.keys() - held.keys()):
        before, now = (as_text(read(side[file]) or b"") for side in (pairing.base, ours))
        if missing & directory.listed_in(before) - directory.listed_in(now):
            found[file] = UNDONE._replace(blob=ours[file])
    return found


def _wipe(
    base: Blobs,
    now: Blobs,
    lost: set[str],
    read: Read,
    where: str,
    versions: Iterable[bytes] = (),
    meant: Collection[str] = (),
) -> Iterator[tuple[str, Hold]]:
    """The holds on lost notes and the lists that named them, or on a clobbered MEMORY.md."""
    why = f"{count(len(lost), 'note')} went at once {where}"
    # The entries of lost notes wait with them, or the other machines would keep them unlisted.
    indexes = {file for file in base if lost and is_index(file) and base[file] != now.get(file)}
    for file in lost | indexes:
        yield file, Hold(HoldReason.LOSS, why, now.get(file))
    old = base.get(MEMORY_INDEX)
    new = now.get(MEMORY_INDEX)
    if old and old != new and not lost:
        before = read(old) or b""
        after = read(new) or b""
        if is_clobber(before, after, now.keys(), lambda file: read(now.get(file)), versions, meant):
            why = f"it lost many entries at once {where}"
            yield MEMORY_INDEX, Hold(HoldReason.CLOBBER, why, new)


def _unconfirmed(pairing: Pairing, held: dict[str, Hold]) -> dict[str, Hold]:
    confirmed = pairing.confirmed
    return {file: hold for file, hold in held.items() if confirmed.get(file, "") != hold.blob}
