"""The part of the hook that starts the daemon, where no service manager does."""

from collections.abc import Iterator

from ...refresh.on_demand import start_if_wanted
from .answers import Answer
from .events import Start


def answer(_: Start) -> Iterator[Answer]:
    start_if_wanted()
    yield from ()
