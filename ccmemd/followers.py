"""What follows a reconcile. Each follower works from the index, so it catches up after a crash."""

from collections.abc import Iterator

from .config import Config
from .index import witnesses
from .index.database import Index


def after_changes(index: Index) -> Iterator[None]:
    yield from witnesses.identify_repositories(index)


def after_scan(index: Index, config: Config) -> Iterator[None]:
    yield from after_changes(index)
