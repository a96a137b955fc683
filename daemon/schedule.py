"""The timer for full rescans."""

from collections.abc import Callable
from datetime import UTC

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler


class Schedule:
    def __init__(self, rescan: Callable[[], None]) -> None:
        self._rescan = rescan
        self._every: float | None = None
        # A local zone can crash it (TZ=UTC+3). The job only leaves a request, so it needs no pool.
        self._scheduler = BackgroundScheduler(timezone=UTC, executors={"default": DebugExecutor()})
        self._scheduler.start()

    def every(self, seconds: float) -> None:
        if seconds != self._every:
            self._every = seconds
            self.restart()

    def restart(self) -> None:
        """Count from now. After the clock is set back, the next run would be that much later."""
        if self._every:
            self._scheduler.add_job(
                self._rescan,
                "interval",
                seconds=self._every,
                id="rescan",
                replace_existing=True,
                coalesce=True,
                misfire_grace_time=None,  # a run missed during suspend is made up
            )

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)
