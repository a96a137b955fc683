"""Deciding whether to start the process that keeps conversations and embeds text."""

from collections.abc import Callable

from ccmemd import config as configuration
from ccmemd.errors import Failure
from ccmemd.index.read import Reader
from ccmemd.refresh import recall_backlog


def prepare(read_transcripts: Callable[[], None]) -> list[str] | None:
    """Return Python's arguments for the process, or None if it would have nothing to do."""
    try:
        config = configuration.load()  # afresh, so that `setup meaning` needs no reload
    except Failure:
        return None
    if not (config.recall_model or recall_backlog.may_keep(config)):
        return None
    read_transcripts()
    with Reader() as reader:
        stamp = recall_backlog.stamp(reader, config)
    return None if recall_backlog.is_done(stamp) else ["-m", "ccmemd.recall.upkeep", stamp]
