"""The one thread that reconciles, so that an older look never overwrites a newer one."""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable, Iterator

from ccmemd import config as configuration
from ccmemd.classify.verdict import Reason, Status
from ccmemd.config import Config, UnknownExclusions
from ccmemd.errors import Failure, explain, is_from_below
from ccmemd.index.database import Index
from ccmemd.index.read import Reader
from ccmemd.index.read.reader import NotReady, is_corruption
from ccmemd.index.scan.record import VerdictChange
from ccmemd.index.scan.scanner import Dirty, Scanner
from ccmemd.notices import outbox
from ccmemd.refresh import followers
from ccmemd.refresh.daemon_state import DaemonLock
from ccmemd.text.display import short_path

from . import log_lines, recall_job, watch_targets
from .background import BackgroundJob
from .inbox import Inbox, Request, Work, mark_dirty
from .mirror_job import MirrorJob
from .notice_delivery import NoticeDelivery
from .sd_notify import ServiceManager
from .watcher import Watcher

_RESCAN_WHEN_LIMITED = 15.0
_FIRST_RETRY = 1.0
_LONGEST_RETRY = 30.0
_COPY_SECONDS = 5.0
_SESSION_POLL = 2.0  # people quit a session, and type `claude --continue` at once
_LONGEST_TURN = 1.0
_SHORTEST_GRACE = 1.0  # so that stores which go together are announced together
log = logging.getLogger(__name__)


class Worker(threading.Thread):
    def __init__(
        self,
        config: Config,
        inbox: Inbox,
        lock: DaemonLock,
        manager: ServiceManager,
        rescan_every: Callable[[float], None],
    ) -> None:
        super().__init__(name="worker", daemon=True)
        self._config = config
        self._inbox = inbox
        self._daemon_lock = lock
        self._manager = manager
        self._rescan_every = rescan_every
        self._index = Index(lock.require_folder)
        self._delivery = NoticeDelivery(self._index)
        self.watcher = Watcher(inbox)
        recall = BackgroundJob("recall", lambda: recall_job.prepare(self._read_transcripts))
        inbox.on_transcript = recall.note_activity
        self._mirror = MirrorJob(lambda: self._config, self._follow_up_soon)
        self.jobs = [recall, self._mirror]  # each hears of every look and rescan
        self._scanner: Scanner | None = None
        self._rescan: Iterator[None] | None = None
        self._following: Iterator[None] | None = None
        self._rescan_at = 0.0  # by the monotonic clock, like the next line's
        self._follow_up_at = self._compare_at = self._transcripts_at = math.inf
        self._started_at = time.time()
        self._busy_transcripts: dict[str, set[str]] = {}
        self._arrivals: list[str] = []
        self._retry_after = _FIRST_RETRY
        self._held_back: list[Work] = []
        self._verdicts_changed = True
        self._must_follow = False
        self._must_verify = True

    def run(self) -> None:
        while True:
            work = self._inbox.take(self._idle_for())
            if Request.STOP in work.requests:
                break
            self._manager.keep_alive()
            try:
                self._step(work)
            except NotReady as error:  # the index was deleted or replaced since the last write
                self._fail(error)
            except UnknownExclusions as error:  # it looks again once the config is mended
                self._fail(error)
            except Failure:
                raise
            except Exception as error:
                self._fail(error)
        self._index.close()

    def _idle_for(self) -> float:
        if self._rescan or self._following or self._must_follow:
            return 0
        wake_at = min(self._rescan_at, self._follow_up_at, self._compare_at, self._transcripts_at)
        return max(0, min(wake_at - time.monotonic(), self._manager.longest_idle))

    def _step(self, work: Work) -> None:
        """Handle the events, and then a part of whatever else is under way."""
        if Request.RELOAD in work.requests:
            self._reload()
        if Request.RESCAN in work.requests:
            self._rescan_at = 0
        if work.dirty or work.replaced:
            self._held_back.append(work)
        began_at = time.monotonic()
        # Until the first scan has read all the evidence, a look could only guess from a name.
        while self._scanner and self._held_back:
            held = self._held_back.pop(0)
            self._look(self._scanner, held.dirty, held.replaced)
            self._note_activity()
        # The rest gets as long as the events took, or a stream of them would starve a rescan.
        turn = min(time.monotonic() - began_at, _LONGEST_TURN)
        if Request.START_JOBS in work.requests and self._scanner:
            for job in self.jobs:
                job.start_if_due()
        if self._rescan is None and time.monotonic() >= self._rescan_at:
            self._rescan = self._scan_everything()
            self._rescan_at = math.inf
            self._following = None
            self._must_follow = False
        if self._rescan:
            self._rescan = _advance(self._rescan, turn)
        elif self._following:
            self._following = _advance(self._following, turn)
        elif self._must_follow:
            self._following = followers.after_changes(self._index)
            self._must_follow = False
        elif time.monotonic() >= self._compare_at:
            self._look_at_replaced()
        elif time.monotonic() >= self._follow_up_at:
            self._follow_up()
        elif time.monotonic() >= self._transcripts_at:
            self._bring_transcripts()
        if self._scanner and self._scanner.is_outdated():
            self._scanner = None
            self._rescan = None
            self._rescan_at = 0

    def _scan_everything(self) -> Iterator[None]:
        number = self._daemon_lock.state.scans_begun + 1
        self._daemon_lock.update(scans_begun=number)
        # So that what `setup` or `undo` has just switched on or off holds without a signal.
        with contextlib.suppress(Failure):
            self._config = configuration.load()
        if self._must_verify:
            self._index.verify()
            self._must_verify = False
        scanner = Scanner(self._index, self._config, self._on_change)
        is_new = self._scanner is None or scanner.roots != self._scanner.roots
        self.watcher.follow(
            watch_targets.find_targets(scanner.roots) if is_new else None, (), mend=True
        )
        if is_new:
            self._scanner = None
        for done, total in scanner.everything():
            self._daemon_lock.update(done=done, total=total)
            yield
        self._scanner = scanner
        self._look(scanner, Dirty(), set(), "scan")
        yield from followers.after_scan(self._index, self._config)
        self._follow_up()
        self._mirror.note_rescan()
        self._note_activity()
        if not self._daemon_lock.state.watching:
            log.info("watching")
        if self._daemon_lock.state.problem:
            log.info("the index is up to date again")
        self._retry_after = _FIRST_RETRY
        self._daemon_lock.update(scans_ended=number, watching=True, problem=None)
        self._manager.ready()

    def _look(
        self, scanner: Scanner, dirty: Dirty, replaced: set[str], found_by: str = "watcher"
    ) -> None:
        """Reconcile, then watch whatever the new verdicts depend on, and look again behind that."""
        while dirty or replaced or self._verdicts_changed:
            if dirty:
                for _ in scanner.some(dirty, found_by):
                    self._manager.keep_alive()
                self._must_follow = True
                is_urgent = self._config.relink_auto and self._verdicts_changed
                grace = max(0 if is_urgent else self._config.notify_grace, _SHORTEST_GRACE)
                self._follow_up_at = min(self._follow_up_at, time.monotonic() + grace)
            if self._config.relink_auto and not dirty.projects <= self.watcher.with_a_store:
                self._arrivals = dirty.hints or self._arrivals
                self._busy_transcripts = {}
                self._transcripts_at = min(self._transcripts_at, time.monotonic() + _SHORTEST_GRACE)
            may_be_proven = dirty.projects & self.watcher.unproven
            dirty = Dirty(hints=dirty.hints)
            if replaced or self._verdicts_changed or may_be_proven:
                self._verdicts_changed = False
                unseen = self.watcher.follow(watch_targets.find_targets(scanner.roots), replaced)
                mark_dirty(dirty, unseen)
                replaced = set()
        self._set_pace()

    def _note_activity(self) -> None:
        for job in self.jobs:
            job.note_activity()

    def _read_transcripts(self) -> None:
        """Bring the index up to date with the transcripts that have caused no look of their own."""
        if not self._scanner:
            return
        projects = self._inbox.take_transcripts()
        if projects:
            self._look(self._scanner, Dirty(projects=projects), set())

    def _set_pace(self) -> None:
        limited = self.watcher.limited
        every = self._config.rescan_every
        if limited and not self._daemon_lock.state.watch_limit_reached:
            log.warning("out of inotify watches: raise fs.inotify.max_user_watches")
        self._daemon_lock.update(watch_limit_reached=limited)
        self._rescan_every(min(every, _RESCAN_WHEN_LIMITED) if limited else every)

    def _look_at_replaced(self) -> None:
        self._compare_at = math.inf
        if self._scanner:
            with Reader() as reader:
                replaced = {s.id for s in reader.stores_with(Status.EXISTING) if s.needs_relink}
            self._look(self._scanner, Dirty(store_ids=replaced), set())

    def _follow_up_soon(self) -> None:
        self._follow_up_at = 0

    def _follow_up(self) -> None:
        """Relink what `relink.auto` allows, and send the notices that are due."""
        self._follow_up_at = math.inf
        scanner = self._scanner
        if scanner:
            settling = self._relink(scanner) if self._config.relink_auto else math.inf
            wait = outbox.post_due(
                self._index,
                self._config,
                look_again=lambda ids: self._look(scanner, Dirty(store_ids=ids), set()),
            )
            self._follow_up_at = time.monotonic() + min(wait, settling)
            self._delivery.send_out(self._config)

    def _relink(self, scanner: Scanner) -> float:
        """Relink the proven moves, and return the seconds until it is worth trying again."""
        from ccmemd.relink.automatic import relink_proven

        try:
            done, wait = relink_proven(self._index, scanner)
        except Failure as failure:
            log.warning("cannot relink: %s", failure.cause)
            return math.inf
        for store, place in done:
            log.info("%s: relinked to %s", store.label, short_path(place))
        self._must_follow |= bool(done)
        self._look(scanner, Dirty(), set())
        self._busy_transcripts = {}
        self._transcripts_at = 0
        return wait

    def _bring_transcripts(self) -> None:
        """Move the transcripts that no relink took: those in use then, and those without notes."""
        from ccmemd.relink import late_transcripts

        is_due = self._config.relink_auto and self._scanner is not None
        self._transcripts_at = math.inf
        if is_due and not late_transcripts.are_all_in_use(self._busy_transcripts):
            try:
                self._read_transcripts()
                self._transcripts_at = math.inf  # this round takes in what was just read
                late = late_transcripts.bring(self._index, self._started_at)
                others = self._follow_folders_without_notes()
                self._busy_transcripts = {
                    root: late.get(root, set()) | others.get(root, set()) for root in late | others
                }
            except (Failure, OSError) as error:
                log.warning("cannot move transcripts: %s", explain(error))
                is_due = False
        if is_due and self._busy_transcripts:
            self._transcripts_at = min(self._transcripts_at, time.monotonic() + _SESSION_POLL)

    def _follow_folders_without_notes(self) -> dict[str, set[str]]:
        """Returns the transcripts that wait for their sessions to end, by root."""
        from ccmemd.relink import without_notes

        assert self._scanner
        followed = without_notes.follow(self._index, self._arrivals)
        if followed.has_other_folders:
            self._verdicts_changed = True
            self._look(self._scanner, Dirty(), set())
        return followed.busy

    def _on_change(self, change: VerdictChange) -> None:
        self._verdicts_changed = True
        if change.verdict.reason is Reason.REPLACED:  # it may be a copy that is not finished yet
            self._compare_at = time.monotonic() + _COPY_SECONDS
        is_news = change.previous or self._scanner or change.verdict.status is not Status.EXISTING
        if is_news and change.previous != change.verdict.status:
            log.info("%s", log_lines.describe(change))

    def _reload(self) -> None:
        try:
            self._config = configuration.load()
        except Failure as failure:
            log.error("keeping the old config: %s", failure.cause)
        else:
            log.info("config reloaded")
            self._rescan_at = 0

    def _fail(self, error: Exception) -> None:
        """Drop all work and schedule a rescan, which makes up for it as nothing is half-written."""
        problem = explain(error)
        state = self._daemon_lock.state
        self._rescan = self._following = self._scanner = None
        self._held_back.clear()
        self._must_follow = False
        self._follow_up_at = math.inf
        self._rescan_at = time.monotonic() + self._retry_after
        self._retry_after = min(2 * self._retry_after, _LONGEST_RETRY)
        if (is_corruption(error) or isinstance(error, NotReady)) and not self._must_verify:
            self._must_verify = True
            self._rescan_at = 0
            return
        if not (state.problem and problem.startswith(state.problem)):
            log.error("cannot update the index: %s", problem, exc_info=not is_from_below(error))
        self._daemon_lock.update(problem=problem, scans_ended=state.scans_begun)
        self._manager.ready()


def _advance(steps: Iterator[None], seconds: float) -> Iterator[None] | None:
    """Take one step, and more until that time has passed. Returns None once they have ended."""
    until = time.monotonic() + seconds
    for _ in steps:
        if time.monotonic() >= until:
            return steps
    return None
