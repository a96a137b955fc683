"""One store's part in a run: what arrives here, what leaves, and what is held."""

import os
import time
from collections.abc import Collection
from pathlib import PurePosixPath

from ..claude.files import LARGEST_KEPT, is_note_name
from ..disk.digests import digest_of
from ..errors import Failure
from ..notes.mirror_outcome import HoldReason
from ..notes.store_merge import MergeSide, OnConflict, StoreMerge, Write
from ..plans.plan import Plan
from . import bases, holds, layout
from .clone import blob_id
from .layout import Conflict, Snapshot
from .local_store import LocalStore
from .state import Changes, Hold, LocalEdit, Pairing, PendingArrival, keep_other_text


class StoreExchange:
    """Compares a store with its folder of the repository. It raises Refused if that is unsound.

    `ours` and `theirs` are the two sides' blobs. Call `merge`, then `outgoing`, then `record`.
    """

    def __init__(
        self, key: str, pairing: Pairing, local: LocalStore, snapshot: Snapshot, machine: str
    ) -> None:
        self.key = key
        self.pairing = pairing
        self.local = local
        self._snapshot = snapshot
        self._machine = machine
        self.remote = snapshot.store(key)
        self.ours = local.contents.blobs
        self.theirs = self.remote.contents.blobs
        self._texts = {blob: local.texts[file] for file, blob in self.ours.items()}
        self._update_base()
        self.held = self._unusable_notes()

    def read(self, blob: str | None) -> bytes | None:
        """The text of a blob of either side, or of the base."""
        if blob and blob in self._texts:
            return self._texts[blob]
        return self._snapshot.clone.read(blob, LARGEST_KEPT)

    def merge(self, deletions: holds.Deletions) -> StoreMerge:
        """Work out what arrives, and which changes here must not leave.

        A note that cannot be written is left out, and the rest is merged again without it.
        """
        pairing = self.pairing
        left_out = self.held | holds.incoming(pairing, self.ours, self.remote, self.read)
        ours = MergeSide(self.ours, self.local.mtimes.__getitem__)
        theirs = MergeSide(self.theirs, lambda file: self.remote.authorship(file).mtime_ns)
        while True:
            merged = StoreMerge(
                pairing.base, ours, theirs, self.read, OnConflict.KEEP_NEWER, left_out
            )
            obstacles = self._obstacles(merged.writes)
            if not obstacles:
                break
            left_out |= obstacles
        staying = holds.outgoing(pairing, self.ours, left_out, self.read, deletions)
        undone = {file: hold for file, hold in staying.items() if hold.reason is HoldReason.UNDONE}
        undone |= _under_new_names(undone, merged)
        self.held = (staying if pairing.is_sent else {}) | left_out | undone
        return merged

    def add_to(self, plan: Plan, merged: StoreMerge) -> PendingArrival:
        """Add a merge's writes to a plan, and return what to remember until it is applied."""
        conflicts = {conflict.file for conflict in merged.conflicts}
        written: Changes = {}
        undone = self.pairing.undone
        for file, write in merged.ordered_writes():
            self._plan_write(plan, file, write, is_conflict=file in conflicts)
            written[file] = None if write.content is None else blob_id(write.content)
            base = self.pairing.base.get(file)
            if self.ours.get(file) != base:
                # What an earlier undo took out is no edit, and must still be there to put back.
                base = undone.get(file, base)
                self.pairing.merged_edits[file] = LocalEdit(self.ours.get(file), base)
        return PendingArrival(written, self.next_base(merged))

    def next_base(self, merged: StoreMerge) -> Changes:
        """What both sides will have had, once the merge is written here."""
        return {file: self.theirs.get(file) for file in merged.changed_by_them}

    def keep_conflicts(self, merged: StoreMerge) -> None:
        """Save each losing text. This must come before it is overwritten."""
        for conflict in merged.conflicts:
            name = digest_of(os.fsencode(f"{self.key}/{conflict.file}\0") + conflict.other)[:12]
            keep_other_text(name, conflict.other)
            there = self.remote.authorship(conflict.their_file).machine
            kept_from = self._machine if conflict.is_ours_kept else there
            other_from = there if conflict.is_ours_kept else self._machine
            now = int(time.time())
            self.pairing.conflicts[name] = Conflict(conflict.file, kept_from, other_from, now)
            self.pairing.unsent = sorted({*self.pairing.unsent, name})
            self.pairing.settled = [one for one in self.pairing.settled if one != name]

    def outgoing(self) -> Changes:
        """The changes that leave: those that only this side has made, and that nothing holds."""
        if not self.pairing.is_sent:
            return {}
        changes = {
            file: self.ours.get(file)
            for file in (self.ours.keys() | self.theirs.keys()) - self.held.keys()
            if self.ours.get(file) != self.theirs.get(file)
            and self.theirs.get(file) == self.pairing.base.get(file)
        }
        self._hold_what_cannot_leave(changes)
        return {file: blob for file, blob in changes.items() if file not in self.held}

    def deletions_due_at(self, deletions: holds.Deletions) -> float | None:
        """When the deletions here can no longer grow into a wipe. None if that has passed."""
        pairing = self.pairing
        if not pairing.is_sent:
            return None
        gone = holds.gone_from(pairing.base, self.ours)
        undecided = gone - self.held.keys() - pairing.confirmed.keys()
        return deletions.burst_ends_at(pairing.folder, undecided)

    def record(self) -> None:
        """Bring the pairing's holds and conflicts up to date."""
        pairing = self.pairing
        now = time.time()
        began = {(file, hold.reason): hold.since for file, hold in pairing.held.items()}
        pairing.held = {
            file: hold._replace(since=began.get((file, hold.reason)) or now)
            for file, hold in sorted(self.held.items())
        }
        pairing.confirmed = {
            file: blob
            for file, blob in pairing.confirmed.items()
            if self.ours.get(file) != self.theirs.get(file)
        }
        listed = self.remote.conflicts
        pairing.unsent = [name for name in pairing.unsent if name not in listed]
        pairing.settled = [name for name in pairing.settled if name in listed]
        only_here = {name: pairing.conflicts[name] for name in pairing.unsent}
        unsettled = {name: one for name, one in listed.items() if name not in pairing.settled}
        pairing.conflicts = only_here | unsettled

    def _unusable_notes(self) -> dict[str, Hold]:
        """Holds for the notes at or below a path that either side cannot use."""
        faults = self.local.contents.unusable | self.remote.contents.unusable
        files = self.ours.keys() | self.theirs.keys() | self.pairing.base.keys()
        held = {}
        for file in files | set(filter(is_note_name, faults)):
            path = file
            while path and path not in faults:
                path = path.rpartition("/")[0]
            if path in faults:
                held[file] = Hold(HoldReason.UNUSABLE, faults[path])
        return held

    def _hold_what_cannot_leave(self, changes: Changes) -> None:
        """Hold secrets and names that clash, and the rest of any rename that this cuts in two."""
        for file, blob in changes.items():
            hold = holds.for_secret(file, self._texts[blob]) if blob else None
            if hold:
                self.held[file] = hold
        added = changes.keys() - self.theirs.keys()
        deleted = {file for file, blob in changes.items() if not blob}
        staying = self.theirs.keys() - deleted
        new = added - self.held.keys()
        self.held |= holds.for_twins(new, staying)
        self.held |= _file_and_folder(new, staying)
        kept_here = {file: self.held[file] for file in added & self.held.keys()}
        for file, hold in holds.for_old_names(kept_here, self.ours, self.theirs, self.read).items():
            if file in changes:
                self.held.setdefault(file, hold)

    def _update_base(self) -> None:
        """Make the base fit the repository's history, which may have been rewritten."""
        pairing = self.pairing
        clone = self._snapshot.clone
        head = self._snapshot.commit
        generation = self.remote.description.generation if self.remote.description else ""
        is_same_store = generation and generation == pairing.generation
        if pairing.commit and not (is_same_store and self._snapshot.descends_from(pairing.commit)):
            self._keep_conflicts_of(pairing.commit)
            pairing.base = bases.after_rewrite(clone, self.key, pairing, head or "", self.theirs)
        elif head:
            pairing.base |= bases.caught_up(clone, self.key, pairing, head, self.ours, self.theirs)
        if pairing.is_resuming:
            pairing.base = bases.after_standstill(pairing.base, self.ours, self.theirs)
            pairing.is_resuming = False
        pairing.generation = generation
        pairing.commit = head

    def _keep_conflicts_of(self, commit: str) -> None:
        """Save the losing texts of open conflicts that a rewritten repository no longer has."""
        pairing = self.pairing
        for name in pairing.conflicts.keys() - self.remote.conflicts.keys() - set(pairing.unsent):
            text = self.read(f"{commit}:{layout.conflict_path(self.key, name)}")
            if text is not None:
                keep_other_text(name, text)
                pairing.unsent.append(name)

    def _obstacles(self, writes: dict[str, Write]) -> dict[str, Hold]:
        """Holds for the writes that cannot be made here."""
        deleted = {file for file, write in writes.items() if write.content is None}
        found = holds.for_twins(writes.keys() - self.ours.keys(), self.ours.keys() - deleted)
        if found:
            return found
        trial = Plan("")
        for file, write in writes.items():
            path = f"{self.pairing.folder}/{file}"
            try:
                if trial.read(path) != self.local.texts.get(file):
                    raise Failure("it was being changed")
                if os.path.realpath(path) != f"{os.path.realpath(self.pairing.folder)}/{file}":
                    raise Failure("a link here leads elsewhere")
                self._plan_write(trial, file, write)
            except Failure as failure:
                found[file] = Hold(HoldReason.UNUSABLE, failure.cause)
        return found

    def _plan_write(self, plan: Plan, file: str, write: Write, is_conflict: bool = False) -> None:
        path = f"{self.pairing.folder}/{file}"
        machine = self.remote.authorship(write.their_file).machine
        remark = f"from {machine}; a conflict" if is_conflict else f"from {machine}"
        if write.content is None:
            plan.remove(path, remark=remark, origin=machine)
        else:
            # A time from a clock that runs ahead would win every later conflict.
            mtime_ns = min(write.mtime_ns, time.time_ns())
            plan.write(path, write.content, mtime_ns, remark=remark, origin=machine)


def _under_new_names(held: dict[str, Hold], merged: StoreMerge) -> dict[str, Hold]:
    """The holds of notes whose text a merge carries to the name that the other side gave them."""
    return {
        write.their_file: held[file]
        for file, write in merged.writes.items()
        if file in held and write.content is None and write.their_file != file
    }


def _file_and_folder(new: Collection[str], staying: Collection[str]) -> dict[str, Hold]:
    """Holds for new notes where one path would be a note and a folder, of which git keeps one."""
    hold = Hold(HoldReason.UNUSABLE, "it would be both a note and a folder in the repository")
    nested = [file for file in (*new, *staying) if ".md/" in file.lower()]
    held: dict[str, Hold] = {}
    for inner in nested:
        for outer in map(str, PurePosixPath(inner).parents):
            if outer in new or outer in staying:
                held |= {file: hold for file in (inner, outer) if file in new}
    return held
