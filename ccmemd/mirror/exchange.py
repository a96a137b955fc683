"""A run: fetch, merge what arrived into the stores here, and only then push what is new here.

Each pass starts from the disk and the repository as they are, and passes repeat until one finds
nothing to do. A lost race, or a note written meanwhile, therefore costs only another pass.
"""

import contextlib
import functools
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from ..bundles.format import LARGEST_BUNDLE, Refused
from ..bundles.project_places import ProjectPlace
from ..errors import Failure, explain
from ..index.read import Reader
from ..notes.mirror_outcome import Listed, MirrorOutcome
from ..notes.references import is_index
from ..plans.plan import Plan
from ..projects import identity
from ..text.display import named
from . import arriving, joining, summarising
from . import state as states
from .clone import Clone
from .clone_search import clones_of
from .holds import Deletions
from .layout import Snapshot
from .local_store import LocalStore
from .pairing import Pairer
from .review_exemptions import exempt_files
from .sending import OutgoingCommit
from .state import Changes, MirrorState, PendingPush
from .store_exchange import StoreExchange
from .transport import Transport

_MOST_PASSES = 12


@dataclass
class Exchanged:
    """What a run did, or would do."""

    state: MirrorState
    outcome: MirrorOutcome
    arrived: list[Plan] = field(default_factory=list)
    sent: dict[str, Changes] = field(default_factory=dict)  # by the store's label


def exchange(
    refresh: Callable[[MirrorState, bool], dict[str, str]] = lambda *_: {},
    *,
    dry_run: bool = False,
    may_prompt: bool = False,
    may_search: bool = True,
    is_unattended: bool = False,
) -> Exchanged:
    """Exchange notes with the repository once.

    `refresh` brings the index up to date. It is told whether the repository has news, and
    returns, by folder, the stamps of the stores that it has just listed.
    An unattended run keeps deletions back for as long as they may be the start of a wipe.
    """
    with states.locked():
        try:
            state = states.load()
            with Clone() as clone:
                clone.prepare()
                transport = Transport(clone, state.url, may_prompt=may_prompt)
                head = transport.fetch(state.fetched)
                stamps = refresh(state, head != state.fetched)
                run = _MirrorRun(state, clone, transport, head, dry_run, may_search, is_unattended)
                return run.to_the_end(stamps)
        except Exception as error:
            if not dry_run and states.exists():
                with contextlib.suppress(OSError):
                    summarising.after_failure(explain(error)).save()
            raise


class _MirrorRun:
    """The passes of one run, from the first fetch on."""

    def __init__(
        self,
        state: MirrorState,
        clone: Clone,
        transport: Transport,
        head: str | None,
        dry_run: bool,
        may_search: bool,
        is_unattended: bool,
    ) -> None:
        self._state = state
        self._clone = clone
        self._transport = transport
        self._head = head
        self._is_dry = dry_run
        self._may_search = may_search
        self._is_unattended = is_unattended
        self._identify = functools.cache(identity.of_folder)
        self._found: list[str] = []
        self._due_at: float | None = None
        self._waiting: list[Listed] = []
        self._room = LARGEST_BUNDLE
        self._result = Exchanged(state, MirrorOutcome(""))

    def to_the_end(self, stamps: dict[str, str]) -> Exchanged:
        """Repeat passes until nothing arrives or leaves. A dry run makes only one."""
        state = self._state
        obstacle = None
        for _ in range(_MOST_PASSES):
            plan, outgoing = self._look(stamps)
            stamps = {}  # a later pass must list every store again
            if self._is_dry or not (plan or outgoing):
                break
            obstacle = self._apply(plan) if plan else self._push(outgoing)
        else:
            raise obstacle or Failure("notes kept changing, so the exchange is not finished")
        outcome = summarising.after_run(state, self._waiting, time.time())
        self._result.outcome = outcome._replace(due_at=self._due_at)
        if self._is_dry:
            if plan:
                self._result.arrived.append(plan)
            self._note_sent(outgoing)
        else:
            state.save()
            self._result.outcome.save()
            summarising.drop_spare_texts(state)
            self._clone.pack_if_scattered()
        return self._result

    def _look(self, stamps: dict[str, str]) -> tuple[Plan, OutgoingCommit]:
        """Make one pass over the stores, and return what must arrive and what must be sent."""
        state = self._state
        snapshot = Snapshot(self._clone, self._head)
        state.fetched = self._head
        self._due_at = None
        self._learn_of_pushes(snapshot)
        arriving.recover(state, may_write=not self._is_dry)
        plan = Plan("")
        outgoing = OutgoingCommit(snapshot, state.machine, self._identify)
        with Reader() as reader:
            pairer = Pairer(reader, state, snapshot, self._identify)
            pairer.pair(self._search)
            deletions = Deletions(reader)
            # A store that is being joined takes from one folder at a time.
            written: set[str] = set()
            for key, pairing in state.exchanged.items():
                if key in pairer.waiting:
                    continue
                if written and os.path.realpath(pairing.folder) in written:
                    continue
                theirs = f" {snapshot.trees.get(key)} {pairing.is_sent}"
                if stamps.get(pairing.folder, "") + theirs == pairing.at_rest:
                    continue
                local = LocalStore(pairing.folder)
                stamp = local.stamp + theirs
                if stamp == pairing.at_rest or not pairer.is_in_its_root(key):
                    continue
                try:
                    if local.fault:
                        raise Refused(local.fault)
                    is_first = pairing.commit is None
                    store = StoreExchange(key, pairing, local, snapshot, state.machine)
                    takes_in = self._take_in(store, plan, deletions, is_first=is_first)
                except Refused as refusal:
                    pairer.pause(key, str(refusal))
                    continue
                if takes_in:
                    written.add(os.path.realpath(pairing.folder))
                is_busy = self._send(reader, store, outgoing, deletions) or takes_in
                pairing.at_rest = "" if is_busy or not local.is_stamp_sure else stamp
        if not (plan or outgoing or self._is_dry):
            paused = {*pairer.waiting, *state.pairings.keys() - state.exchanged.keys()}
            joining.remove_finished(state, snapshot, outgoing, paused)
        self._waiting = list(pairer.waiting.values())
        machines = sorted({getattr(step, "origin", "") for step in plan.steps})
        plan.summary = f"Mirror: take in notes from {named(machines, 3)}"
        return plan, outgoing

    def _send(
        self, reader: Reader, store: StoreExchange, outgoing: OutgoingCommit, deletions: Deletions
    ) -> bool:
        """Add what leaves a store to the commit, and return whether anything leaves or waits."""
        changes = store.outgoing()
        store.record()
        store.pairing.has_sent_all |= store.pairing.is_sent and not changes
        is_busy = bool(changes or store.pairing.held)
        due_at = store.deletions_due_at(deletions) if self._is_unattended else None
        if due_at:
            changes = {file: blob for file, blob in changes.items() if blob and not is_index(file)}
            self._due_at = min(due_at, self._due_at or due_at)
        return outgoing.add(reader, store, changes) or is_busy

    def _search(self, places: list[ProjectPlace]) -> list[str]:
        if self._may_search:
            self._found = clones_of(places, self._state, is_unattended=self._is_unattended)
            self._may_search = False  # once in a run is enough
        return self._found

    def _take_in(
        self, store: StoreExchange, plan: Plan, deletions: Deletions, *, is_first: bool
    ) -> bool:
        """Add what arrives in a store to the plan, and return whether there was anything."""
        merged = store.merge(deletions)
        pairing = store.pairing
        size = sum(len(version.content or b"") for version in merged.writes.values())
        if size > self._room and self._room < LARGEST_BUNDLE:
            raise Refused(f"a run takes in at most {LARGEST_BUNDLE >> 20} MB: run it again")
        self._room -= size
        if not self._is_dry:
            store.keep_conflicts(merged)
        if not merged.writes:
            pairing.advance(store.next_base(merged))
            return False
        self._state.arrivals[store.key] = store.add_to(plan, merged)
        for file in exempt_files(store, merged, is_first=is_first):
            plan.needs_no_review.add(os.path.realpath(f"{pairing.folder}/{file}"))
        if pairing.workspace and pairing.folder.startswith(f"{pairing.root}/projects/"):
            plan.workspaces.add((pairing.root, pairing.workspace))
        return True

    def _apply(self, plan: Plan) -> Failure | None:
        """Write what arrives. A failure is returned, since another pass may get past it."""
        plan.is_automatic = self._is_unattended
        try:
            arriving.apply_arrivals(plan, self._state)
        except Failure as failure:  # most likely a note was written meanwhile
            return failure
        self._result.arrived.append(plan)
        return None

    def _push(self, outgoing: OutgoingCommit) -> Failure | None:
        """Commit and push. A failure is returned, not raised, if the repository has moved on."""
        state = self._state
        parent = self._head
        commit = self._clone.commit(parent, outgoing.files, state.machine, outgoing.message)
        state.pushes.append(PendingPush(commit, parent, outgoing.notes))
        del state.pushes[:-_MOST_PASSES]
        state.save()
        try:
            self._transport.push(commit)
        except Failure as failure:
            self._head = self._transport.fetch(parent)
            if self._head == parent:
                raise
            return failure
        self._head = commit
        self._note_sent(outgoing)
        return None

    def _learn_of_pushes(self, snapshot: Snapshot) -> None:
        """Note the pushes that have landed. One without an answer may, until the head moves."""
        state = self._state
        for push in state.pushes:
            if push.parent != self._head and snapshot.descends_from(push.commit):
                for key in push.bases.keys() & state.pairings.keys():
                    state.pairings[key].advance(push.bases[key])
                    state.pairings[key].commit = push.commit
        state.pushes = [push for push in state.pushes if push.parent == self._head]

    def _note_sent(self, outgoing: OutgoingCommit) -> None:
        for key, changes in outgoing.notes.items():
            self._result.sent.setdefault(self._state.pairings[key].label, {}).update(changes)
