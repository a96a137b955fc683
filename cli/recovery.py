"""Mending a damaged index that a command runs into, and running it again if that is safe."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from ccmemd.errors import Failure
from ccmemd.index.read.reader import is_corruption

_Result = TypeVar("_Result")
_has_gone_ahead = ContextVar("has_gone_ahead", default=False)


def forbid_a_second_run() -> None:
    """Record that the command is about to change something, which must not happen twice."""
    _has_gone_ahead.set(True)


def run_recovering(command: Callable[[], _Result]) -> _Result:
    _has_gone_ahead.set(False)
    try:
        return command()
    except Exception as error:
        if not is_corruption(error):
            raise
    from ccmemd.refresh.opening import recover

    recover()
    if _has_gone_ahead.get():
        raise Failure(
            "the index was damaged, and has been recovered",
            "The command had gone ahead, so it was not run again, and `undo` may not know of it.",
            "See what it changed before you repeat it.",
        )
    return command()
