"""The daemon's log: one line for each thing worth knowing."""

import logging
import os

from ccmemd.classify.verdict import Reason
from ccmemd.index.scan.record import VerdictChange
from ccmemd.text.display import printable, short_path

_SYSLOG_LEVELS = {logging.INFO: 6, logging.WARNING: 4}


class _Line(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # The journal adds the time itself, and reads a priority from the start of a line.
        if os.environ.get("JOURNAL_STREAM"):
            return f"<{_SYSLOG_LEVELS.get(record.levelno, 3)}>{printable(record.message)}"
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {printable(record.message)}"


def start() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Line())
    logging.raiseExceptions = False  # a log on a full disk is no reason for more output
    logging.getLogger().addHandler(handler)
    logging.getLogger("ccmemd").setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)


def describe(change: VerdictChange) -> str:
    verdict = change.verdict
    why = f"moved to {short_path(verdict.moved_to)}" if verdict.moved_to else verdict.reason
    if verdict.reason is Reason.REPLACED:
        why = f"another folder; the first {why}"
    label = short_path(verdict.workspace) if verdict.workspace else change.name
    return f"{label}: {change.previous or 'new'} -> {verdict.status} ({why})"
