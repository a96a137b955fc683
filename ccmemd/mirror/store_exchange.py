"""One store's part in a run: what arrives here, what leaves, and what is held."""

import os
import time
from collections.abc import Collection

from ..claude.files import LARGEST_KEPT, is_note_name
from ..disk.digests import digest_of
from ..errors import Failure
from ..notes.mirror_outcome import HoldReason
from ..notes.store_merge import OnConflict, Side, StoreMerge, Write
from ..plans.plan import Plan
from . import bases, holds, layout
from .clone import blob_id
from .layout import Conflict, Snapshot
from .local_store import LocalStore
from .state import Changes, Hold, LocalEdit, Pairing, PendingArrival, keep_other_text


class StoreExchange:
    """Both sides of a paired store. It raises Refused if the repository's cannot be used."""

    def __init__(
        self, key: str, pairing: Pairing, local: LocalStore, snapshot: Snapshot, machine: str
    ) -> None:
        self.key = key
        self.pairing = pairing
        self.local = local
        self._snapshot = snapshot
        self._machine = machine
        self.remote = snapshot.store(key)
        self.ours, unusable = local.contents
        self.theirs, refused = self.remote.contents
        self._texts = {blob: local.texts[file] for file, blob in self.ours.items()}
        self._rebase()
        faults = unusable | refused
        files = self.ours.keys() | self.theirs.keys() | pairing.base.keys()
        self.held = {
            file: Hold(HoldReason.UNUSABLE, why)
            for file in files | set(filter(is_note_name, faults))
            for path, why in faults.items()
            if path in ("", file) or file.startswith(f"{path}/")
        }

    def read(self, blob: str | None) -> bytes | None:
        """The text that has this id, here or in the repository."""
        if blob and blob in self._texts:
            return self._texts[blob]
        return self._snapshot.clone.read(blob, LARGEST_KEPT)

    def merge(self, deletions: holds.Deletions) -> StoreMerge:
        """Merge the two sides, leaving out each note that is held or cannot be written."""
        pairing = self.pairing
        left_out = self.held
        left_out |= holds.incoming(pairing, self.ours, self.remote, self.read)
        ours = Side(self.ours, self.local.mtimes.__getitem__)
        theirs = Side(self.theirs, lambda file: self.remote.authorship(file).mtime_ns)
        while True:
            merged = StoreMerge(
                pairing.base, ours, theirs, self.read, OnConflict.KEEP_NEWER, left_out
            )
            obstacles = self._obstacles(merged.writes)
            if not obstacles:
                break
            left_out |= obstacles
        staying = holds.outgoing(pairing, self.ours, left_out, self.read, deletions)
        undone = {f: h for f, h in staying.items() if h.reason is HoldReason.UNDONE}
        self.held = (staying if pairing.is_sent else undone) | left_out | undone
        return merged

    def add_to(self, plan: Plan, merged: StoreMerge) -> PendingArrival:
        """Add the merge's writes to a plan, and return what applying them will have done."""
        conflicts = {conflict.file for conflict in merged.conflicts}
        written: Changes = {}
        for file, write in merged.ordered_writes():
            self._plan_write(plan, file, write, is_conflict=file in conflicts)
            written[file] = None if write.content is None else blob_id(write.content)
            edit = LocalEdit(self.ours.get(file), self.pairing.base.get(file))
            if edit.blob != edit.base:
                self.pairing.merged_edits[file] = edit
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
        """The notes that leave. Whatever had to arrive has arrived."""
        changes = {
            file: self.ours.get(file)
            for file in self.ours.keys() | self.theirs.keys()
            if self.ours.get(file) != self.theirs.get(file) == self.pairing.base.get(file)
            if self.pairing.is_sent and file not in self.held
        }
        for file, blob in changes.items():
            hold = holds.for_secret(file, self._texts[blob]) if blob else None
            if hold:
                self.held[file] = hold
        staying = [f for f in self.theirs if f in self.held or changes.get(f, True)]
        new = [f for f in changes.keys() - self.theirs.keys() if f not in self.held]
        self.held |= holds.for_twins(new, staying)
        self.held |= _file_and_folder(new, staying)
        kept_here = {f: self.held[f] for f in changes.keys() - self.theirs.keys() if f in self.held}
        old_names = holds.for_old_names(kept_here, self.ours, self.theirs, self.read)
        self.held = {f: hold for f, hold in old_names.items() if f in changes} | self.held
        return {file: blob for file, blob in changes.items() if file not in self.held}

    def deletions_due_at(self, deletions: holds.Deletions) -> float | None:
        """When the deletions here can no longer grow into a wipe. None if that has passed."""
        pairing = self.pairing
        gone = (
            holds.gone_from(pairing.base, self.ours) - self.held.keys() - pairing.confirmed.keys()
        )
        return deletions.burst_ends_at(pairing.folder, gone) if pairing.is_sent else None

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
        pairing.conflicts = {name: pairing.conflicts[name] for name in pairing.unsent} | {
            name: one for name, one in listed.items() if name not in pairing.settled
        }

    def _rebase(self) -> None:
        """Correct the remembered base, if the repository's history no longer fits it."""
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
        pairing.generation = generation
        pairing.commit = head

    def _keep_conflicts_of(self, commit: str) -> None:
        """Save the losing texts of open conflicts, which a rewritten repository no longer has."""
        pairing = self.pairing
        for name in pairing.conflicts.keys() - self.remote.conflicts.keys() - set(pairing.unsent):
            text = self.read(f"{commit}:{layout.conflict_path(self.key, name)}")
            if text is not None:
                keep_other_text(name, text)
                pairing.unsent.append(name)

    def _obstacles(self, writes: dict[str, Write]) -> dict[str, Hold]:
        """A hold for each of these writes that cannot be made here."""
        new = [file for file in writes if file not in self.ours]
        staying = [f for f in self.ours if f not in writes or writes[f].content is not None]
        found = holds.for_twins(new, staying)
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


def _file_and_folder(new: Collection[str], staying: Collection[str]) -> dict[str, Hold]:
    """Holds for names that would be both a note and a folder, of which git would drop one."""
    hold = Hold(HoldReason.UNUSABLE, "it would be both a note and a folder in the repository")
    nested = [file for file in (*new, *staying) if ".md/" in file.lower()]
    pairs = ((one, two) for one in nested for two in (*new, *staying) if one.startswith(f"{two}/"))
    return {file: hold for pair in pairs for file in pair if file in new}
